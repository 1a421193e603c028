//! `okstra manager task`.

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use serde_json::{Value, json};

use super::arguments::Context;
use crate::base::error::{Error, Result};
use crate::base::{disk, text};
use crate::client::project::Project;
use crate::fronts::terminal::messages;
use crate::fronts::terminal::output::Output;
use crate::fronts::wording::changes::{self, indented, short_revision};
use crate::home::manager::child::{Child, SeenState};
use crate::home::manager::store::Managers;
use crate::home::manager::{LaunchPacket, ManagerTask};
use crate::model::{ChildState, DraftState, Overview};

#[derive(Subcommand)]
pub enum Manager {
    /// A named set of discussions and follow-ups, from any projects
    #[command(subcommand)]
    Task(Verb),
}

#[derive(Subcommand)]
pub enum Verb {
    /// Create a manager task
    #[command(after_help = "Example:\n  okstra manager task create q3")]
    Create { name: String },
    /// Add a discussion, or a follow-up that need not have started
    #[command(
        after_help = "Example:\n  okstra manager task add q3 --child limits-api --child-project-root ../api"
    )]
    Add {
        #[command(flatten)]
        child: ChildArg,
        /// A brief in the child's project to start it from; by default the one that a discussion wrote for it
        #[arg(long, value_name = "PATH")]
        brief: Option<PathBuf>,
    },
    /// Stop following a child. Its project is not touched
    #[command(after_help = "Example:\n  okstra manager task remove q3 --child limits-api")]
    Remove(ChildArg),
    /// Read every child again
    #[command(after_help = "Example:\n  okstra manager task sync q3")]
    Sync { name: String },
    /// Show the children as the last sync found them
    #[command(after_help = "Example:\n  okstra manager task status q3")]
    Status { name: String },
    /// Print what starts a child: its brief, its pinned revision and the command
    #[command(after_help = "Example:\n  okstra manager task launch q3 --child limits-api")]
    Launch(ChildArg),
    /// List the manager tasks
    #[command(after_help = "Example:\n  okstra manager task list")]
    List,
}

#[derive(Args)]
pub struct ChildArg {
    /// The manager task
    name: String,
    /// project:group:task, group:task or task
    #[arg(long, value_name = "TASK")]
    child: String,
    /// The child's project, where it is not the current one
    #[arg(long, value_name = "DIR")]
    child_project_root: Option<PathBuf>,
}

impl ChildArg {
    /// A project that is gone can still be named, so that its child can be removed.
    fn root(&self) -> Option<PathBuf> {
        let typed = self.child_project_root.as_ref()?;
        Some(typed.canonicalize().or_else(|_| std::path::absolute(typed)).unwrap_or(typed.clone()))
    }
}

impl Manager {
    pub fn run(self, context: &Context) -> Result<Output> {
        let (Self::Task(verb), store) = (self, Managers::at(&disk::home()?));
        match verb {
            Verb::Create { name } => {
                let (task, created) = store.create(&name)?;
                let said =
                    if created { "Created the manager task" } else { "There already is a manager task" };
                Ok(Output::new(
                    json!({"name": task.name, "created": created}),
                    format!("{said} {}.", task.name),
                )
                .next(task.command("add", "--child TASK")))
            }
            Verb::Add { child, brief } => add(context, &store, &child, brief.as_deref()),
            Verb::Remove(child) => store.change(&child.name, |task| {
                let key = task.remove(&child.child, child.root().as_deref())?;
                let text = format!("{} no longer follows {key}.", task.name);
                Ok(Output::new(json!({"name": task.name, "taskKey": key}), text)
                    .next(task.command("status", "")))
            }),
            Verb::Sync { name } => store.change(&name, |task| {
                task.sync();
                Ok(status(task, None))
            }),
            Verb::Status { name } => {
                store.load(&name).map(|task| status(&task, Some(task.command("sync", ""))))
            }
            Verb::Launch(child) => {
                let packet =
                    store.change(&child.name, |task| task.launch(&child.child, child.root().as_deref()))?;
                Ok(Output::new(json!(packet), launch(&packet)).next(&packet.next))
            }
            Verb::List => Ok(list(&store.list(&messages::warn)?)),
        }
    }
}

fn add(context: &Context, store: &Managers, named: &ChildArg, brief: Option<&Path>) -> Result<Output> {
    let project = match &named.child_project_root {
        Some(root) => Project::find(Some(root))?,
        None => context.project()?,
    };
    let child = project.task_or_new(&named.child)?;
    let in_project = |path: &Path| {
        project.relative(path).ok_or_else(|| {
            Error::new(
                "invalid-brief",
                format!("{} is not a file of {}.", path.display(), project.root.display()),
            )
        })
    };
    let brief = brief.map(in_project).transpose()?;
    store.change(&named.name, |task| {
        let created = task.add(&child, brief)?;
        let text = format!("{} {} follows {}.", task.name, if created { "now" } else { "already" }, child.key);
        let added = json!({"name": task.name, "taskKey": child.key, "projectRoot": project.root.to_string_lossy(), "created": created});
        Ok(Output::new(added, text).next(task.command("sync", "")))
    })
}

/// Each state that a child can be counted under, with its key in the summary.
const SUMMARY_KEYS: [(ChildState, &str); 6] = [
    (ChildState::Discussion, "discussion"),
    (ChildState::NotStarted, "notStarted"),
    (ChildState::InProgress, "inProgress"),
    (ChildState::Planned, "planned"),
    (ChildState::Done, "done"),
    (ChildState::Unknown, "unknown"),
];

fn count(task: &ManagerTask, state: ChildState) -> usize {
    task.children.iter().filter(|child| child.counted_as() == state).count()
}

fn summary(task: &ManagerTask) -> Value {
    let counts = SUMMARY_KEYS.into_iter().map(|(state, key)| (key, count(task, state)));
    counts.chain([("total", task.children.len())]).collect()
}

/// `otherwise` is suggested where no child is to be added or launched.
fn status(task: &ManagerTask, otherwise: Option<String>) -> Output {
    let counts = SUMMARY_KEYS
        .into_iter()
        .map(|(state, _)| (count(task, state), state))
        .filter(|(count, _)| *count > 0);
    let counts = text::join(counts.map(|(count, state)| format!("{count} {state}")), ", ");
    let synced = task.synced_at.as_ref().map_or("never synced".into(), |at| format!("as of {at}"));
    let head =
        format!("{}, {synced}: {}", task.name, if counts.is_empty() { "no children" } else { &counts });
    let text = text::join([head].into_iter().chain(task.children.iter().map(describe_child)), "\n\n");
    let can_start = |it: &&Child| it.counted_as() == ChildState::NotStarted && it.seen.brief_path.is_some();
    let next = match task.children.iter().find(can_start) {
        Some(it) => Some(task.command("launch", &format!("--child {}", text::shell_word(&it.task_key)))),
        None if task.children.is_empty() => Some(task.command("add", "--child TASK")),
        None => otherwise,
    };
    let json = json!({"name": task.name, "syncedAt": task.synced_at, "children": task.children, "summary": summary(task)});
    next.into_iter().fold(Output::new(json, text), Output::next)
}

fn overview_lines(overview: &Overview) -> Vec<String> {
    let mut lines =
        Vec::from_iter((overview.state == DraftState::Draft).then(|| format!("Phase: {}", overview.phase)));
    lines.extend(
        overview
            .discarded
            .then(|| format!("Discarded. To go on: {}", overview.task_key.command("restore", ""))),
    );
    lines.extend(overview.reopened.as_ref().map(|it| format!("Reopened: {}", indented(&it.reason))));
    lines.extend(
        overview
            .pending_questions
            .iter()
            .map(|it| format!("{} waits for {}: {}", it.id, it.to, indented(&it.text))),
    );
    lines.extend(overview.revisions.iter().map(|it| {
        let reason = it.change_reason.as_ref().map(|reason| format!(": {}", indented(reason)));
        format!("Published {}{}", short_revision(&it.revision_id), reason.unwrap_or_default())
    }));
    lines.extend(overview.links.iter().map(|it| format!("Follow-up {}", changes::headline(it))));
    lines
}

fn describe_child(child: &Child) -> String {
    let seen = &child.seen;
    let kind = if child.is_discussion() { "discussion, " } else { "" };
    let state = match seen.state {
        SeenState::Discussion(state) => state.to_string(),
        SeenState::Other(state) => state.to_string(),
    };
    let mut lines =
        vec![format!("{}: {kind}{state}", child.task_key), format!("In {}", child.project_root.display())];
    lines.extend(seen.reason.as_deref().map(indented));
    lines.extend(seen.workflow.as_ref().map(|it| indented(&it.next_recommended_phase.rationale)));
    lines.extend(seen.overview().into_iter().flat_map(overview_lines));
    lines.extend(seen.discussion_revision_ref.as_ref().map(|pin| {
        let review = seen.review_state.map(|state| format!(" ({state})"));
        format!("Pins {}{}", pin.revision_id, review.unwrap_or_default())
    }));
    if child.counted_as() == ChildState::NotStarted && seen.brief_path.is_none() {
        lines.push("It has no run and no brief.".into());
    }
    lines.join("\n  ")
}

fn launch(packet: &LaunchPacket) -> String {
    let mut lines = vec![format!("{} goes on with {}.", packet.task_key, packet.task_type)];
    lines.extend(packet.brief_path.as_ref().map(|path| format!("Brief  {path}")));
    let pin = packet.discussion_revision_ref.as_ref();
    lines.extend(
        pin.map(|pin| format!("Pins   {}: {}", pin.revision_id, text::join(&pin.requirement_ids, ", "))),
    );
    if packet.brief_pending {
        lines.push("The brief is pending: `okstra discussion confirm-brief` must come first.".into());
    }
    lines.join("\n  ")
}

fn list(tasks: &[ManagerTask]) -> Output {
    let rows: Vec<_> = tasks
        .iter()
        .map(|it| json!({"name": it.name, "syncedAt": it.synced_at, "summary": summary(it)}))
        .collect();
    let lines: Vec<_> =
        tasks.iter().map(|it| format!("{}: {}", it.name, text::count(it.children.len(), "task"))).collect();
    let (text, next) = match tasks.first() {
        Some(first) => (lines.join("\n"), first.command("status", "")),
        None => ("There is no manager task yet.".into(), "okstra manager task create NAME".into()),
    };
    Output::new(json!({ "tasks": rows }), text).next(next)
}
