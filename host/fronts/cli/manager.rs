//! `okstra manager task`.

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use serde_json::{Value, json};

use super::arguments::Context;
use super::output::Output;
use crate::base::error::{Error, Result};
use crate::base::{disk, text};
use crate::client::json::Model;
use crate::client::project::Project;
use crate::fronts::changes::{indented, short_revision};
use crate::home::manager::store::Store;
use crate::home::manager::{BUCKETS, ManagerTask};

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
        let (Self::Task(verb), store) = (self, Store::at(&disk::home()?));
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
                Ok(Output::of(packet, launch))
            }
            Verb::List => Ok(list(&store.list()?)),
        }
    }
}

fn add(context: &Context, store: &Store, named: &ChildArg, brief: Option<&Path>) -> Result<Output> {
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
        let created = task.add(&child, brief);
        let text = format!("{} {} follows {}.", task.name, if created { "now" } else { "already" }, child.key);
        let added = json!({"name": task.name, "taskKey": child.key, "projectRoot": project.root.to_string_lossy(), "created": created});
        Ok(Output::new(added, text).next(task.command("sync", "")))
    })
}

/// `otherwise` is suggested where no child is to be added or launched.
fn status(task: &ManagerTask, otherwise: Option<String>) -> Output {
    let view = task.view();
    let counts = BUCKETS.iter().filter(|(key, _)| view["summary"][key] != 0);
    let counts: Vec<_> = counts.map(|(key, state)| format!("{} {state}", view["summary"][key])).collect();
    let synced = task.synced_at.as_ref().map_or("never synced".into(), |at| format!("as of {at}"));
    let counts = if counts.is_empty() { "no children".into() } else { counts.join(", ") };
    let head = format!("{}, {synced}: {counts}", task.name);
    let text: Vec<_> = [head].into_iter().chain(view.list("children").iter().map(child)).collect();
    let can_start = |it: &&Value| it["state"] == "not-started" && it["briefPath"].is_string();
    let next = match view.list("children").iter().find(can_start) {
        Some(it) => {
            Some(task.command("launch", &format!("--child {}", text::shell_word(it.text("taskKey")))))
        }
        None if task.children.is_empty() => Some(task.command("add", "--child TASK")),
        None => otherwise,
    };
    next.into_iter().fold(Output::new(view, text.join("\n\n")), Output::next)
}

fn child(child: &Value) -> String {
    let discussion = &child["discussion"];
    let kind = if discussion.is_object() { "discussion, " } else { "" };
    let mut lines = vec![
        format!("{}: {kind}{}", child.text("taskKey"), child.text("state")),
        format!("In {}", child.text("projectRoot")),
    ];
    lines.extend(child.maybe("reason").map(indented));
    if child["state"] == "draft" {
        lines.push(format!("Phase: {}", discussion.text("phase")));
    }
    lines.extend(
        discussion["reopened"].maybe("reason").map(|reason| format!("Reopened: {}", indented(reason))),
    );
    lines.extend(
        discussion.list("pendingQuestions").iter().map(|it| {
            format!("{} waits for {}: {}", it.text("id"), it.text("to"), indented(it.text("text")))
        }),
    );
    lines.extend(discussion.list("revisions").iter().map(|it| {
        let reason = it.maybe("changeReason").map(|reason| format!(": {}", indented(reason)));
        format!("Published {}{}", short_revision(it.text("revisionId")), reason.unwrap_or_default())
    }));
    lines.extend(
        discussion.list("links").iter().map(|it| format!("Follow-up {}", super::discussion::headline(it))),
    );
    lines.extend(child["discussionRevisionRef"].maybe("revisionId").map(|pinned| {
        let review = child.maybe("reviewState").map(|state| format!(" ({state})"));
        format!("Pins {pinned}{}", review.unwrap_or_default())
    }));
    if child["state"] == "not-started" && child["briefPath"].is_null() {
        lines.push("It has no run and no brief.".into());
    }
    lines.join("\n  ")
}

fn launch(packet: &Value) -> String {
    let pin = &packet["discussionRevisionRef"];
    let mut lines = vec![format!("{} goes on with {}.", packet.text("taskKey"), packet.text("taskType"))];
    lines.extend(packet.maybe("briefPath").map(|path| format!("Brief  {path}")));
    lines.extend(
        pin.maybe("revisionId").map(|id| format!("Pins   {id}: {}", pin.texts("requirementIds").join(", "))),
    );
    if packet.is("briefPending") {
        lines.push("The brief is pending: `okstra discussion confirm-brief` must come first.".into());
    }
    lines.join("\n  ")
}

fn list(tasks: &[ManagerTask]) -> Output {
    let rows: Vec<_> = tasks
        .iter()
        .map(|it| json!({"name": it.name, "syncedAt": it.synced_at, "summary": it.view()["summary"]}))
        .collect();
    let lines: Vec<_> =
        tasks.iter().map(|it| format!("{}: {}", it.name, text::count(it.children.len(), "task"))).collect();
    let (text, next) = match tasks.first() {
        Some(first) => (lines.join("\n"), first.command("status", "")),
        None => ("There is no manager task yet.".into(), "okstra manager task create NAME".into()),
    };
    Output::new(json!({ "tasks": rows }), text).next(next)
}
