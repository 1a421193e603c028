//! The verbs that show what a newer revision means for the follow-ups.

use clap::Subcommand;

use crate::base::error::Result;
use crate::base::text;
use crate::fronts::cli::arguments::{Context, TaskArg};
use crate::fronts::terminal::output::Output;
use crate::fronts::wording::changes::{self, indented, short_revision};
use crate::model::{DEFAULT_LABEL, Impact, LinkList, Standing};

#[derive(Subcommand)]
pub enum Verb {
    /// Show each follow-up's state, read back from its brief
    #[command(after_help = "Example:\n  okstra discussion links limits")]
    Links(TaskArg),
    /// Show what changed between two revisions, and why
    #[command(after_help = "Example:\n  okstra discussion impact limits --follow-up api")]
    Impact {
        #[command(flatten)]
        task: TaskArg,
        /// By default the follow-up's pin, or else the revision before
        #[arg(long, value_name = "REV")]
        from: Option<String>,
        /// By default the latest
        #[arg(long, value_name = "REV")]
        to: Option<String>,
        /// Leave out the other follow-ups' requirements
        #[arg(long, value_name = "LABEL")]
        follow_up: Option<String>,
    },
}

pub fn standing(link: &Standing, with_changes: bool) -> String {
    let project = link.target_project_root.as_ref().map(|root| format!(" in {root}")).unwrap_or_default();
    let place = match link.target.as_ref().zip(link.brief_path.as_ref()) {
        Some((target, brief)) => format!("Task {target}, brief {brief}{project}"),
        None => link.paths.join("\n  "),
    };
    let mut lines = vec![changes::headline(link), place];
    lines.extend(link.reason.as_deref().map(indented));
    lines
        .extend(link.changes.iter().filter(|_| with_changes).flat_map(|impact| changes::lines(impact, true)));
    let labels = ["Next:"].into_iter().chain(std::iter::repeat("     "));
    lines.extend(labels.zip(&link.next).map(|(label, command)| format!("{label} {command}")));
    lines.join("\n  ") + "\n"
}

fn links(list: &LinkList) -> String {
    let task = &list.task_key;
    let brief_for =
        |label: &str| task.command("follow-up-brief", format!("--follow-up {}", text::shell_word(label)));
    let unlinked = list
        .unlinked
        .iter()
        .map(|label| format!("{label}: no brief yet\n  Next: {}\n", brief_for(label.as_str())));
    let rows: Vec<_> = list.links.iter().map(|link| standing(link, false)).chain(unlinked).collect();
    if !rows.is_empty() {
        rows.join("\n")
    } else if list.latest_revision_id.is_none() {
        format!("{task} has no revision yet.\n\nNext: {}", task.command("status", ""))
    } else {
        format!("{task} has no follow-up.\n\nNext: {}", brief_for(DEFAULT_LABEL))
    }
}

fn describe_impact(impact: &Impact) -> String {
    let (from, to) = (short_revision(&impact.from), short_revision(&impact.to));
    let not = if impact.affected { "" } else { "not " };
    let whom =
        impact.follow_up.as_ref().map(|label| format!(": {label} is {not}affected")).unwrap_or_default();
    let lines = Some(changes::lines(impact, false).join("\n")).filter(|lines| !lines.is_empty());
    format!("From {from} to {to}{whom}\n\n{}", lines.as_deref().unwrap_or("Nothing changed."))
}

impl Verb {
    pub fn run(self, context: &Context) -> Result<Output> {
        Ok(match self {
            Self::Links(task) => {
                let list = context.task(&task)?.links()?;
                Output::of(&list, links(&list))
            }
            Self::Impact { task, from, to, follow_up } => {
                let task = context.task(&task)?;
                let impact = task.impact(from.as_deref(), to.as_deref(), follow_up.as_deref())?;
                Output::of(&impact, describe_impact(&impact)).next(task.key.command("links", ""))
            }
        })
    }
}
