//! `worker`: running the invocations of a cycle, for a lead that drives it itself.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::arguments::{Context, TaskArg};
use crate::app::dispatch::installed::{AUDIT_NOTICE, Installed};
use crate::app::dispatch::{Dispatched, Dispatcher, native};
use crate::base::error::Result;
use crate::base::{signals, text};
use crate::client::Work;
use crate::client::task::Task;
use crate::fronts::terminal::messages;
use crate::fronts::terminal::output::Output;
use crate::fronts::terminal::progress::Presentation;
use crate::model::{AttemptStatus, Duty, EndedAttempt, OwedInvocation, Step, Versioned};

const REPLY_LIMIT: u64 = 16 << 20;

#[derive(Subcommand)]
pub enum Worker {
    /// Run, in parallel, every invocation that is owed: research, direct questions, the merge, verification
    #[command(after_help = "Example:\n  okstra worker dispatch limits --dry-run")]
    Dispatch {
        #[command(flatten)]
        task: TaskArg,
        /// List the invocations, and run none
        #[arg(long)]
        dry_run: bool,
        #[arg(long, value_enum, default_value_t)]
        presentation: Presentation,
    },
    /// Open an attempt that the lead runs as its own session, and print its instruction's path
    #[command(after_help = "Example:\n  okstra worker record-dispatch limits --worker claude-analyser")]
    RecordDispatch(NativeAttemptArgs),
    /// Close that attempt with the session's reply
    #[command(
        after_help = "Example:\n  okstra worker link-result limits --worker claude-analyser --file - < reply.json"
    )]
    LinkResult {
        #[command(flatten)]
        session: NativeAttemptArgs,
        /// The reply, or - for stdin. Keep the file outside the project, where it would count as a change
        #[arg(long, value_name = "PATH", alias = "result")]
        file: PathBuf,
    },
    /// Close that attempt as a failure
    #[command(
        after_help = "Example:\n  okstra worker abandon-attempt limits --worker claude-analyser --reason 'It timed out'"
    )]
    AbandonAttempt {
        #[command(flatten)]
        session: NativeAttemptArgs,
        #[arg(long, allow_hyphen_values = true, default_value = "The lead abandoned the session.")]
        reason: String,
    },
}

#[derive(Args)]
pub struct NativeAttemptArgs {
    #[command(flatten)]
    task: TaskArg,
    /// The worker's id or, where it owes several replies, the invocation's
    #[arg(long, visible_alias = "invocation", value_name = "ID")]
    worker: String,
}

fn ended(attempt: &EndedAttempt<Duty>) -> String {
    match &attempt.fault {
        Some(fault) => format!("{} failed: {}\n  {}", attempt.worker.id, fault.reason, fault.remedy),
        None => format!("{} replied: {}", attempt.worker.id, attempt.result_path),
    }
}

/// The command that records what an attempt gave.
fn step_after(attempt: Option<&EndedAttempt<Duty>>) -> Step {
    if attempt.is_some_and(|attempt| attempt.duty == Duty::Draft) { Step::Propose } else { Step::Research }
}

fn owed_line(invocation: &OwedInvocation<Duty>) -> String {
    format!("{} owes a {} reply, as a {}.", invocation.worker.id, invocation.duty, invocation.runner)
}

fn rows_or_nothing(rows: impl Iterator<Item = String>) -> String {
    Some(text::join(rows, "\n")).filter(|rows| !rows.is_empty()).unwrap_or("No invocation is owed.".into())
}

fn list_owed(task: &Task) -> Result<Output> {
    let owed = task.owed(Work::Cycle)?;
    let next = if owed.invocations.is_empty() {
        task.key.command("status", "")
    } else {
        Step::Dispatch.of(&task.key).command()
    };
    Ok(Output::of(&owed, rows_or_nothing(owed.invocations.iter().map(owed_line))).next(next))
}

fn dispatch(task: &Task, presentation: Presentation) -> Result<Output> {
    let (crew, observer) = (Installed::load(task)?, presentation.observer());
    let dispatcher = Dispatcher::waiting(task.clone(), &crew, &*observer, signals::flag())?;
    let Dispatched { owed, results, native_sessions } =
        dispatcher.leaving_native_sessions().run_next_step()?;
    let text = rows_or_nothing(results.iter().map(ended).chain(native_sessions.iter().map(owed_line)));
    let next = native_sessions
        .first()
        .map_or(step_after(results.last()).of(&task.key), |first| native::next_step(task, first));
    let results: Vec<_> = results.iter().map(Versioned::new).collect();
    Ok(Output::of(&owed, text)
        .with("results", results)
        .with("nativeSessions", native_sessions)
        .next_step(&next.into()))
}

fn ended_output(task: &Task, attempt: &EndedAttempt<Duty>) -> Output {
    Output::of(attempt, ended(attempt)).next(step_after(Some(attempt)).of(&task.key).command())
}

impl Worker {
    pub fn run(self, context: &Context) -> Result<Output> {
        match self {
            Self::Dispatch { task, dry_run: true, .. } => list_owed(&context.task(&task)?),
            Self::Dispatch { task, presentation, .. } => dispatch(&context.task(&task)?, presentation),
            Self::RecordDispatch(session) => {
                let task = context.task(&session.task)?;
                let begun = native::record_dispatch(&task, &session.worker)?;
                messages::warn(&format!("A native session has only the mutation audit. {AUDIT_NOTICE}"));
                let next = Step::LinkResult { invocation: begun.invocation.clone() }.of(&task.key);
                Ok(Output::of(
                    &begun,
                    format!("Give the session this instruction: {}", begun.instruction_path),
                )
                .next_step(&next.into()))
            }
            Self::LinkResult { session, file } => {
                let task = context.task(&session.task)?;
                let attempt =
                    native::link_result(&task, &session.worker, text::read_argument(&file, REPLY_LIMIT)?)?;
                Ok(ended_output(&task, &attempt).failing_if(attempt.status != Some(AttemptStatus::Completed)))
            }
            Self::AbandonAttempt { session, reason } => {
                let task = context.task(&session.task)?;
                Ok(ended_output(&task, &native::abandon(&task, &session.worker, reason)?))
            }
        }
    }
}
