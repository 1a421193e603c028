//! The verbs that read a discussion.

use clap::Subcommand;
use serde_json::json;

use crate::app::recall;
use crate::base::error::Result;
use crate::base::text;
use crate::client::task::Task;
use crate::fronts::cli::arguments::{Context, TaskArg};
use crate::fronts::terminal::messages;
use crate::fronts::terminal::output::Output;
use crate::fronts::wording::changes::{self, indented, short_revision};
use crate::fronts::wording::proposals;
use crate::model::{Overview, ShownDraft, Status};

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

fn describe_status(status: &Status) -> String {
    let key = status.named_key();
    let mut lines = vec![format!("{}: {}", key.shown(), status.phase)];
    if status.discarded {
        lines.push(format!("It is discarded. To go on with it: {}", key.command("restore", "")));
    }
    lines.extend(status.subject.as_ref().map(|subject| format!("Subject: {}", indented(subject))));
    lines.extend(
        status.latest_revision_id.as_ref().map(|id| format!("Latest revision: {}", short_revision(id))),
    );
    lines.push(format!("Draft version: {}", status.draft_version));
    if let Some(question) = &status.next_question {
        lines.push(format!(
            "\nQuestion {}, 1 of {}: {}",
            question.id,
            status.open_questions,
            indented(&question.text)
        ));
        lines.extend(
            (1..).zip(&question.options).map(|(number, option)| format!("  {number}. {}", indented(option))),
        );
    }
    if !status.completion_errors.is_empty() {
        lines.push(format!("\nBefore it can be published:\n  {}", status.completion_errors.join("\n  ")));
    }
    if !status.cautions.is_empty() {
        lines.push("\nBefore you confirm:".into());
        lines.extend(status.cautions.iter().map(|caution| format!("  {} {}", caution.id, caution.text)));
    }
    lines.extend(
        status
            .memory_registration
            .iter()
            .filter_map(|it| messages::registration_trouble(&status.task_key, it)),
    );
    lines.join("\n")
}

fn describe_draft(ShownDraft { draft, text, .. }: &ShownDraft) -> String {
    let mut parts = vec![text.trim_end().into()];
    let failures = draft.editor.iter().flat_map(|editor| &editor.failures);
    parts.extend(failures.map(|failure| format!("## Editor\n\n{}", proposals::editor_failure(failure))));
    if draft.proposals.edited_by.is_some() && draft.proposals.wait_for_the_user() {
        parts.push(format!("## Proposed, and not yet accepted\n\n{}", proposals::listing(&draft.proposals)));
    }
    format!("{}\n\nDraft version: {}", parts.join("\n\n"), draft.draft_version)
}

fn describe_overview(overview: &Overview) -> String {
    let discarded = if overview.discarded { ", discarded" } else { "" };
    let head = format!("{}: {} ({}){discarded}", overview.task_key, overview.state, overview.phase);
    let questions = overview.pending_questions.iter().map(|it| format!("{} waits for {}", it.id, it.to));
    let revisions = overview
        .revisions
        .iter()
        .map(|it| format!("{} {}", short_revision(&it.revision_id), it.content_digest));
    let links = overview.links.iter().map(changes::headline);
    text::join([head].into_iter().chain(questions).chain(revisions).chain(links), "\n")
}

/// One discussion's damage does not hide the others.
fn list(tasks: &[Task]) -> Output {
    let row = |task: &Task| match task.status() {
        Ok(ref status @ Status { ref name, phase, ref subject, ref latest_revision_id, .. }) => (
            format!(
                "{}: {phase}\n  {}\n",
                status.named_key().shown(),
                indented(subject.as_deref().unwrap_or_default())
            ),
            json!({
                "taskKey": task.key,
                "name": name,
                "phase": phase,
                "subject": subject,
                "latestRevisionId": latest_revision_id,
            }),
        ),
        Err(error) => (
            format!("{}: unknown\n  {}\n", task.key, indented(&error.message)),
            json!({"taskKey": task.key, "phase": "unknown", "reason": error.message}),
        ),
    };
    let (lines, rows): (String, Vec<_>) = tasks.iter().map(row).unzip();
    let json = json!({ "discussions": rows });
    if tasks.is_empty() {
        Output::new(json, "This project has no discussion yet.").next("okstra discuss 'THE IDEA'")
    } else {
        Output::new(json, lines).next("okstra discuss")
    }
}

impl Verb {
    pub fn run(self, context: &Context) -> Result<Output> {
        Ok(match self {
            Self::Status(task) => {
                let status = recall::checked_status(&context.task(&task)?)?;
                Output::of(&status, describe_status(&status)).next_step(&status.next)
            }
            Self::Draft(task) => {
                let shown = context.task(&task)?.renewed_draft()?;
                Output::of(&shown, describe_draft(&shown)).next_step(&shown.draft.next)
            }
            Self::Record(task) => {
                let shown = context.task(&task)?.full_record()?;
                let results = shown.results.iter().flatten();
                let results = results.map(|it| {
                    format!("\n## Result {} by {}\n\n{:#}\n", it.id, it.origin.author, json!(it.reply))
                });
                Output::of(&shown, shown.text.clone() + &results.collect::<String>())
                    .next_step(&shown.draft.next)
            }
            Self::List => {
                context.refuse_run_manifest()?;
                list(&context.project()?.discussions()?)
            }
            Self::Overview(task) => {
                let overview = context.task(&task)?.overview()?;
                Output::of(&overview, describe_overview(&overview))
                    .next(overview.task_key.command("status", ""))
            }
        })
    }
}
