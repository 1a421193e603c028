//! The verbs that read a discussion.

use clap::Subcommand;
use serde_json::{Value, json};

use crate::app::publish::registration_trouble;
use crate::base::error::Result;
use crate::client::json::Model;
use crate::client::task::{Task, call};
use crate::fronts::changes::{indented, short_revision};
use crate::fronts::cli::arguments::{Context, TaskArg};
use crate::fronts::cli::output::Output;

#[derive(Subcommand)]
pub enum Verb {
    /// Show where a discussion stands, and what it waits for
    #[command(after_help = "Example:\n  okstra discussion status limits")]
    Status(TaskArg),
    /// Show the draft, as every participant reads it
    #[command(after_help = "Example:\n  okstra discussion draft limits")]
    Draft(TaskArg),
    /// Show the draft, and every research result in full
    #[command(after_help = "Example:\n  okstra discussion record limits")]
    Record(TaskArg),
    /// List the project's discussions
    #[command(after_help = "Example:\n  okstra discussion list")]
    List,
    /// Show what a manager reads: state, revisions and follow-ups, by reference
    #[command(after_help = "Example:\n  okstra discussion overview limits --json")]
    Overview(TaskArg),
}

fn status(task: &Task, status: &Value) -> String {
    let mut lines = vec![format!("{}: {}", status.text("taskKey"), status.text("phase"))];
    lines.extend(status.maybe("subject").map(|subject| format!("Subject: {}", indented(subject))));
    lines.extend(
        status
            .maybe("latestRevisionId")
            .map(|revision| format!("Latest revision: {}", short_revision(revision))),
    );
    lines.push(format!("Draft version: {}", status.text("draftVersion")));
    let question = &status["nextQuestion"];
    if let Some(id) = question.maybe("id") {
        lines.push(format!(
            "\nQuestion {id}, 1 of {}: {}",
            status["openQuestions"],
            indented(question.text("text"))
        ));
        lines.extend(
            (1..)
                .zip(question.texts("options"))
                .map(|(number, option)| format!("  {number}. {}", indented(option))),
        );
    }
    if !status.list("completionErrors").is_empty() {
        lines.push(format!(
            "\nBefore it can be published:\n  {}",
            status.texts("completionErrors").join("\n  ")
        ));
    }
    lines.extend(
        status
            .list("memoryRegistration")
            .iter()
            .filter_map(|registration| registration_trouble(task, registration)),
    );
    lines.join("\n")
}

/// One discussion's damage does not hide the others.
fn list(tasks: &[Task]) -> Output {
    let row = |task: &Task| match task.status() {
        Ok(it) => {
            json!({"taskKey": task.key, "phase": it["phase"], "subject": it["subject"], "latestRevisionId": it["latestRevisionId"]})
        }
        Err(error) => json!({"taskKey": task.key, "phase": "unknown", "reason": error.message}),
    };
    let rows: Vec<_> = tasks.iter().map(row).collect();
    let line = |it: &Value| {
        format!(
            "{}: {}\n  {}\n",
            it.text("taskKey"),
            it.text("phase"),
            indented(it.maybe("reason").unwrap_or(it.text("subject")))
        )
    };
    let (text, next) = match tasks {
        [] => ("This project has no discussion yet.".into(), "okstra discuss 'THE IDEA'"),
        _ => (rows.iter().map(line).collect::<String>(), "okstra discuss"),
    };
    Output::new(json!({ "discussions": rows }), text).next(next)
}

impl Verb {
    pub fn run(self, context: &Context) -> Result<Output> {
        Ok(match self {
            Self::Status(task) => {
                let task = context.task(&task)?;
                Output::of(task.status()?, |model| status(&task, model))
            }
            Self::Draft(task) => {
                Output::of(call!(context.task(&task)?.write(), views.call_draft())?, |draft| {
                    format!("{}\nDraft version: {}", draft.text("text"), draft.text("draftVersion"))
                })
            }
            Self::Record(task) => {
                Output::of(call!(context.task(&task)?.write(), views.call_record())?, |record| {
                    let result = |it: &Value| {
                        format!(
                            "\n## Result {} by {}\n\n{:#}\n",
                            it.text("id"),
                            it.text("author"),
                            it["reply"]
                        )
                    };
                    record.text("text").to_string()
                        + &record.list("results").iter().map(result).collect::<String>()
                })
            }
            Self::List => list(&context.project()?.discussions()?),
            Self::Overview(task) => {
                let task = context.task(&task)?;
                let overview = call!(task.read().with_linked_projects()?, views.call_overview())?;
                Output::of(overview, |overview| {
                    let head = format!(
                        "{}: {} ({})",
                        overview.text("taskKey"),
                        overview.text("state"),
                        overview.text("phase")
                    );
                    let questions = overview
                        .list("pendingQuestions")
                        .iter()
                        .map(|it| format!("{} waits for {}", it.text("id"), it.text("to")));
                    let revisions = overview.list("revisions").iter().map(|it| {
                        format!("{} {}", short_revision(it.text("revisionId")), it.text("contentDigest"))
                    });
                    let links = overview.list("links").iter().map(super::links::headline);
                    [head]
                        .into_iter()
                        .chain(questions)
                        .chain(revisions)
                        .chain(links)
                        .collect::<Vec<_>>()
                        .join("\n")
                })
                .next(task.command("status", ""))
            }
        })
    }
}
