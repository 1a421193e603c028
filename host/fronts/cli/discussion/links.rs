//! The verbs that show what a newer revision means for the follow-ups.

use clap::Subcommand;
use serde_json::{Value, json};

use crate::base::error::Result;
use crate::base::text;
use crate::client::json::Model;
use crate::client::task::{Task, call};
use crate::fronts::changes::{self, indented, short_revision};
use crate::fronts::cli::arguments::{Context, TaskArg};
use crate::fronts::cli::output::Output;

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
    /// The CI gate: fail when records do not verify, or a change to a follow-up has not been reviewed
    #[command(after_help = "Example, over every discussion:\n  okstra discussion check")]
    Check {
        #[command(flatten)]
        task: TaskArg,
        /// Pass over follow-ups in other projects
        #[arg(long)]
        local: bool,
    },
}

pub fn headline(link: &Value) -> String {
    let pinned =
        link.maybe("revisionId").map(|id| format!(", pinned to {}", short_revision(id))).unwrap_or_default();
    let affected = match (link["state"] == "needs-impact-review", link.is("affected")) {
        (false, _) => "",
        (true, true) => ", affected",
        (true, false) => ", not affected",
    };
    format!("{}: {}{pinned}{affected}", changes::link_name(link), link.text("state"))
}

fn standing(link: &Value, with_changes: bool) -> String {
    let project = link.maybe("targetProjectRoot").map(|root| format!(" in {root}")).unwrap_or_default();
    let place = match link.maybe("briefPath") {
        Some(brief) => format!("Task {}, brief {brief}{project}", link.text("target")),
        None => link.texts("paths").join("\n  "),
    };
    let mut lines = vec![headline(link), place];
    lines.extend(link.maybe("reason").map(indented));
    if with_changes {
        lines.extend(changes::lines(&link["changes"], true));
    }
    let next = link.texts("next");
    lines.extend(
        next.iter()
            .enumerate()
            .map(|(place, command)| format!("{} {command}", if place == 0 { "Next:" } else { "     " })),
    );
    lines.join("\n  ") + "\n"
}

fn links(task: &Task, model: &Value) -> String {
    let unlinked = |label: &&str| {
        format!(
            "{label}: no brief yet\n  Next: {}\n",
            task.command("follow-up-brief", &format!("--follow-up {}", text::shell_word(label)))
        )
    };
    let rows: Vec<_> = model
        .list("links")
        .iter()
        .map(|link| standing(link, false))
        .chain(model.texts("unlinked").iter().map(unlinked))
        .collect();
    match (rows.is_empty(), model["latestRevisionId"].is_null()) {
        (false, _) => rows.join("\n"),
        (true, true) => format!("{} has no revision yet.\n\nNext: {}", task.key, task.command("status", "")),
        (true, false) => format!(
            "{} has no follow-up.\n\nNext: {}",
            task.key,
            task.command("follow-up-brief", "--follow-up implementation")
        ),
    }
}

fn impact(impact: &Value) -> String {
    let (from, to) = (short_revision(impact.text("from")), short_revision(impact.text("to")));
    let whom = impact
        .maybe("followUp")
        .map(|label| format!(": {label} is {}affected", if impact.is("affected") { "" } else { "not " }));
    let lines = Some(changes::lines(impact, false).join("\n")).filter(|lines| !lines.is_empty());
    format!(
        "From {from} to {to}{}\n\n{}",
        whom.unwrap_or_default(),
        lines.as_deref().unwrap_or("Nothing changed.")
    )
}

/// A discussion that cannot be read fails the gate, and the others are still checked.
fn check(tasks: &[Task], local: bool) -> Output {
    let checked = |task: &Task| {
        let access = task.read().with_linked_projects();
        access.and_then(|access| call!(access, follow_ups.call_check(local))).unwrap_or_else(|error| {
            let problems: Vec<_> = [error.message].into_iter().chain(error.hints).collect();
            json!({"taskKey": task.key, "ok": false, "problems": problems, "failing": [], "passing": 0})
        })
    };
    let results: Vec<_> = tasks.iter().map(checked).collect();
    let failure = |result: &Value| {
        let problems = result.texts("problems").into_iter().map(|problem| format!("{problem}\n"));
        let rows: Vec<_> =
            problems.chain(result.list("failing").iter().map(|link| standing(link, true))).collect();
        format!("FAILED {}\n{}\n", result.text("taskKey"), rows.join("\n"))
    };
    let failures: Vec<_> = results.iter().filter(|result| !result.is("ok")).map(failure).collect();
    let passing = results.iter().filter_map(|result| result["passing"].as_u64()).sum::<u64>() as usize;
    let summary = format!(
        "Checked {}: {} failed. {} in order.",
        text::count(tasks.len(), "discussion"),
        failures.len(),
        text::count(passing, "follow-up")
    );
    Output::new(json!({"ok": failures.is_empty(), "discussions": results}), failures.concat() + &summary)
        .failing_if(!failures.is_empty())
}

impl Verb {
    pub fn run(self, context: &Context) -> Result<Output> {
        Ok(match self {
            Self::Links(task) => {
                let task = context.task(&task)?;
                Output::of(task.links()?, |model| links(&task, model))
            }
            Self::Impact { task, from, to, follow_up } => {
                let task = context.task(&task)?;
                let model = call!(
                    task.read(),
                    follow_ups.call_impact(from.as_deref(), to.as_deref(), follow_up.as_deref())
                )?;
                Output::of(model, impact).next(task.command("links", ""))
            }
            Self::Check { task, local } => check(&context.tasks(&task)?, local),
        })
    }
}
