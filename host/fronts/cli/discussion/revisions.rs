//! The verbs that publish a revision, and that read or check one.

use std::path::PathBuf;

use clap::Subcommand;

use super::recorded_output;
use crate::app::drift::drift;
use crate::app::publish;
use crate::base::error::Result;
use crate::base::text;
use crate::client::Confirmation;
use crate::client::task::Task;
use crate::fronts::cli::arguments::{Context, TaskArg};
use crate::fronts::terminal::messages;
use crate::fronts::terminal::output::Output;
use crate::fronts::wording::changes::{indented, short_revision};
use crate::model::{
    Channel, Drift, DriftReport, MemorySync, NewRevision, RecheckedCitation, Registration, RegistrationState,
    RevisionList, Step, Verification, Written,
};

#[derive(Subcommand)]
pub enum Verb {
    /// Publish the draft that the user has read, as an immutable revision
    #[command(
        after_help = "Example:\n  okstra discussion confirm-completion limits --draft-version sha256:... \\\n    --direction 'A token bucket' --risk-confirmation 'I accept the open points'"
    )]
    ConfirmCompletion {
        #[command(flatten)]
        task: TaskArg,
        /// As `status` or `draft` showed it
        #[arg(long, value_name = "VERSION")]
        draft_version: String,
        #[arg(long, allow_hyphen_values = true)]
        direction: String,
        /// The user's words on the disagreements and on what is unverified
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        risk_confirmation: String,
        /// The program that registers the revision in the Memory Book; by default this one
        #[arg(long, value_name = "PATH")]
        okstra_cli: Option<PathBuf>,
    },
    /// Start a new draft that carries the latest revision's requirements and scope
    #[command(
        after_help = "Example:\n  okstra discussion reopen limits --reason 'The database cannot take 100'"
    )]
    Reopen {
        #[command(flatten)]
        task: TaskArg,
        #[arg(long, value_name = "REV")]
        revision: Option<String>,
        #[arg(long, allow_hyphen_values = true)]
        reason: String,
    },
    /// List the revisions
    #[command(after_help = "Example:\n  okstra discussion revisions limits")]
    Revisions(TaskArg),
    /// Print a revision's bytes, after checking its digest
    #[command(after_help = "Example:\n  okstra discussion revision-show limits --revision 1")]
    RevisionShow {
        #[command(flatten)]
        task: TaskArg,
        #[arg(long, value_name = "REV")]
        revision: Option<String>,
    },
    /// Replay the records, and rebuild every revision byte for byte
    #[command(after_help = "Example:\n  okstra discussion verify limits")]
    Verify {
        #[command(flatten)]
        task: TaskArg,
        /// Write a changed or missing revision file again from the records, and keep the changed one beside it
        #[arg(long)]
        restore: bool,
    },
    /// Check whether the latest revision's evidence is still true of the source
    #[command(after_help = "Example:\n  okstra discussion drift limits")]
    Drift(TaskArg),
    /// Register pending revisions in the Memory Book
    #[command(after_help = "Example:\n  okstra discussion memory-sync limits")]
    MemorySync {
        #[command(flatten)]
        task: TaskArg,
        #[arg(long, value_name = "REV")]
        revision: Option<String>,
        /// Your own summary, in place of one that was refused
        #[arg(long, value_name = "PATH")]
        summary_file: Option<PathBuf>,
        /// The program that registers them; by default this one
        #[arg(long, value_name = "PATH")]
        okstra_cli: Option<PathBuf>,
    },
}

fn confirm(task: &Task, confirmation: &Confirmation, okstra_cli: Option<PathBuf>) -> Result<Output> {
    let concluded = publish::confirm(task, confirmation, okstra_cli, &messages::warn)?;
    messages::warn_of_registrations(&task.key, &concluded.memory_registration);
    let Written { created, next, more: NewRevision { revision_id, path, content_digest }, .. } =
        &concluded.published;
    let verb = if *created { "Published" } else { "Already published:" };
    Ok(Output::of(&concluded, format!("{verb} {revision_id}\n  {path}\n  {content_digest}")).next_step(next))
}

fn revisions(list: &RevisionList) -> Output {
    let task = &list.task_key;
    if list.revisions.is_empty() {
        return Output::of(list, format!("{task} has no revision yet.")).next(task.command("status", ""));
    }
    let lines = list
        .revisions
        .iter()
        .map(|it| format!("{}  {}\n  {}\n", it.revision_id, it.origin.at, it.content_digest));
    Output::of(list, lines.collect::<String>()).next(task.command("revision-show", ""))
}

fn verified(verification: &Verification) -> Output {
    let Verification { task_key, ok, problems, records, revisions, restored } = verification;
    let restored: String =
        restored.iter().map(|file| format!("Wrote {file} again from the records.\n")).collect();
    if *ok {
        let text = format!(
            "{restored}{task_key} is sound. Records: {records}. Revisions rebuilt byte for byte: {revisions}."
        );
        Output::of(verification, text).next(task_key.command("status", ""))
    } else {
        let history = format!("git log --patch -- {}", text::shell_word(&task_key.path("discussion")));
        let text =
            format!("{restored}{}\nChanged records can only be restored from git.", problems.join("\n"));
        Output::of(verification, text).next(history).failing_if(true)
    }
}

fn drifted(task: &Task, report: &DriftReport) -> Output {
    let line = |it: &RecheckedCitation| {
        let then = it.line.map(|line| format!(":{line}")).unwrap_or_default();
        let now = match (it.current_path.as_deref().map(indented), it.current_line) {
            (Some(path), Some(line)) => format!(" to {path}:{line}"),
            (Some(path), None) => format!(", and the file is now {path}"),
            (None, Some(line)) => format!(" to line {line}"),
            (None, None) => String::new(),
        };
        let [path, quote, summary] = [&it.path, &it.quote, &it.summary].map(|text| indented(text));
        format!("\n\n{path}{then} {}{now}\n  Quoted: {quote}\n  For {}: {summary}", it.state, it.claim)
    };
    let rows: Vec<_> = report.evidence.iter().filter(|it| it.state != Drift::Intact).map(line).collect();
    let (intact, all) = (report.evidence.len() - rows.len(), text::count(report.evidence.len(), "citation"));
    let reopen = (!report.ok).then(|| task.key.command("reopen", "--reason 'WHAT CHANGED'"));
    Output::of(report, format!("{}: {intact} of {all} intact.{}", report.revision_id, rows.concat()))
        .next_command(reopen)
        .failing_if(!report.ok)
}

fn synced(sync: &MemorySync) -> Output {
    let line = |it: &Registration| {
        let registered = || {
            format!(
                "{} is registered as {}.",
                short_revision(&it.revision_id),
                it.entry_id.as_deref().unwrap_or_default()
            )
        };
        messages::registration_trouble(&sync.task_key, it).unwrap_or_else(registered) + "\n"
    };
    let text = match sync.memory_registration.as_slice() {
        [] => format!("{} has no revision yet.", sync.task_key),
        registrations => registrations.iter().map(line).collect(),
    };
    let ok = sync.memory_registration.iter().all(|it| it.state == RegistrationState::Registered);
    Output::of(sync, text).with("ok", ok).failing_if(!ok)
}

impl Verb {
    pub fn run(self, context: &Context) -> Result<Output> {
        Ok(match self {
            Self::ConfirmCompletion { task, draft_version, direction, risk_confirmation, okstra_cli } => {
                let confirmation =
                    Confirmation { draft_version, direction, risk_confirmation, channel: Channel::Command };
                confirm(&context.task(&task)?, &confirmation, okstra_cli)?
            }
            Self::Reopen { task, revision, reason } => {
                // A person first wants to see what the new draft has carried over.
                recorded_output(
                    &context.task(&task)?.reopen(revision.as_deref(), &reason)?.leading_to(Step::ShowDraft),
                )
            }
            Self::Revisions(task) => revisions(&context.task(&task)?.revisions()?),
            Self::RevisionShow { task, revision } => {
                Output::verbatim(context.task(&task)?.revision_text(revision.as_deref())?)
            }
            Self::Verify { task, restore } => {
                let task = context.task(&task)?;
                verified(&if restore { task.restore_revisions()? } else { task.verify()? })
            }
            Self::Drift(task) => {
                let task = context.task(&task)?;
                drifted(&task, &drift(&task)?)
            }
            Self::MemorySync { task, revision, summary_file, okstra_cli } => {
                let task = context.task(&task)?;
                let summary = summary_file.map(|path| text::read_argument(&path, text::LIMIT)).transpose()?;
                synced(&task.sync_memory(revision.as_deref(), summary.as_deref(), okstra_cli)?)
            }
        })
    }
}
