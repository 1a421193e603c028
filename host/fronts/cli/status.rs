//! `okstra status`.

use clap::Args;

use crate::app::publish;
use crate::base::error::Result;
use crate::base::{git, text};
use crate::client::project::Project;
use crate::fronts::terminal::messages;
use crate::fronts::terminal::output::Output;
use crate::model::{Attention, Event, Kinds, TaskKind, TaskRow};
use crate::runtime::folder::STORE;
use crate::runtime::store;

const SUBJECT_WIDTH: usize = 80;

#[derive(Args)]
#[command(after_help = "Example:\n  okstra status")]
pub struct Arguments {
    /// List the discarded discussions too
    #[arg(long)]
    all: bool,
}

fn heading(attention: Attention) -> &'static str {
    match attention {
        Attention::WaitsForUser => "Waiting for you",
        Attention::Damaged => "Damaged",
        Attention::UnderWay => "Under way",
        Attention::Settled => "Settled",
        Attention::Discarded => "Discarded",
    }
}

fn describe(row: &TaskRow) -> String {
    let group = Some(&row.task_key.group).filter(|group| group.as_str() != "main");
    let group = group.map(|group| format!("{group}:")).unwrap_or_default();
    let kind = if row.kind == TaskKind::FollowUp { " (follow-up)" } else { "" };
    let subject = text::one_line(row.subject.as_deref().unwrap_or_default());
    let title = format!("{group}{}{kind}  {}", row.name, console::truncate_str(&subject, SUBJECT_WIDTH, "…"));
    format!("  {}\n    {}\n    Next: {}\n", title.trim_end(), text::one_line(&row.summary), row.next)
}

/// At the top of a monorepo the tasks are in the packages.
fn without_tasks(project: &Project) -> (String, String) {
    let nested: Vec<_> = project.nested().iter().filter_map(|it| project.relative(&it.root)).collect();
    match nested.first() {
        Some(first) => (
            format!("This folder has no task of its own. These have a store: {}.", nested.join(", ")),
            format!(
                "okstra status --project-root {}",
                text::shell_word(&project.root.join(first).to_string_lossy())
            ),
        ),
        None => ("This project has no task yet.".into(), "okstra discuss 'THE IDEA'".into()),
    }
}

fn warn_if_ignored(project: &Project, rows: &[TaskRow]) {
    let Some(discussion) = rows.iter().find(|row| row.kind == TaskKind::Discussion) else { return };
    let task = discussion.task_key.clone().named(Some(discussion.name.clone()));
    let Some(rule) = git::rule_that_ignores(&project.root, &[&task.path(Event::FILE)]) else { return };
    // Who keeps the store out of git on purpose is told when they publish, and need not hear it every day.
    if rule.pattern.contains(STORE) || git::rule_that_ignores(&project.root, &[STORE]).is_some() {
        return;
    }
    let remedy = if store::has_a_rule_about_the_store(&project.root) {
        "Narrow that rule, as from tasks/ to /tasks/.".into()
    } else {
        format!("To update .okstra/.gitignore, run: {}", task.command("repair", ""))
    };
    messages::warn(&format!("{} {remedy}", publish::will_not_be_committed(&rule)));
}

fn warn_of_private_files(project: &Project) {
    let committed = store::committed_private_files(&project.root);
    if !committed.is_empty() {
        messages::warn(&format!(
            "git tracks files of okstra's that are one person's, such as prompts and logs. To stop that, run in the \
             project's root: git rm --cached -- {}",
            text::join(committed.iter().map(|pathspec| text::shell_word(pathspec)), " ")
        ));
    }
}

impl Arguments {
    pub fn run(self, project: &Project) -> Result<Output> {
        // This is the first command that many run after an upgrade, and the next may be a change of branch.
        store::cover_private_files(&project.root);
        let mut status = project.status()?;
        if Project::find(None).ok().is_none_or(|here| here.root != project.root) {
            let flag = format!(" --project-root {}", text::shell_word(&project.root.to_string_lossy()));
            status.tasks.iter_mut().for_each(|row| row.next.push_str(&flag));
        }
        warn_of_private_files(project);
        if status.tasks.is_empty() {
            let (text, next) = without_tasks(project);
            return Ok(Output::of(&status, text).with("discarded", 0).next(next));
        }
        warn_if_ignored(project, &status.tasks);
        let discarded = status.tasks.iter().filter(|row| row.attention == Attention::Discarded).count();
        status.tasks.retain(|row| self.all || row.attention != Attention::Discarded);
        let section = |rows: &[TaskRow]| {
            format!("{}\n{}", heading(rows[0].attention), rows.iter().map(describe).collect::<String>())
        };
        let mut parts: Vec<_> =
            status.tasks.chunk_by(|a, b| a.attention == b.attention).map(section).collect();
        if discarded > 0 && !self.all {
            parts.push(format!(
                "Not shown: {}. See: okstra status --all",
                text::count(discarded, "discarded discussion")
            ));
        }
        let nested: Vec<_> =
            project.committed_nested().iter().filter_map(|it| project.relative(&it.root)).collect();
        if !nested.is_empty() {
            parts.push(format!(
                "These folders have tasks of their own: {}. See: okstra status --project-root DIR",
                nested.join(", ")
            ));
        }
        Ok(Output::of(&status, parts.join("\n")).with("discarded", discarded))
    }
}
