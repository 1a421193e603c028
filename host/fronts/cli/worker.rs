//! `worker` and `convergence`: the steps of a cycle, for a lead that drives them itself.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde_json::Value;

use super::arguments::{Context, TaskArg};
use super::output::Output;
use crate::app::dispatch::progress::Presentation;
use crate::app::dispatch::{AUDIT_NOTICE, Dispatcher, native};
use crate::base::error::Result;
use crate::base::{signals, text};
use crate::client::json::Model;
use crate::client::task::call;

const REPLY_LIMIT: u64 = 16 << 20;

#[derive(Subcommand)]
pub enum Worker {
    /// Run, in parallel, every invocation that is owed: research, direct questions, verification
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
    RecordDispatch(Session),
    /// Close that attempt with the session's reply
    #[command(
        after_help = "Example:\n  okstra worker link-result limits --worker claude-analyser --file - < reply.json"
    )]
    LinkResult {
        #[command(flatten)]
        session: Session,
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
        session: Session,
        #[arg(long, allow_hyphen_values = true, default_value = "The lead abandoned the session.")]
        reason: String,
    },
}

#[derive(Args)]
pub struct Session {
    #[command(flatten)]
    task: TaskArg,
    /// The worker's id or, where it owes several replies, the invocation's
    #[arg(long, visible_alias = "invocation", value_name = "ID")]
    worker: String,
}

fn ended(attempt: &Value) -> String {
    let (worker, fault) = (attempt["worker"].text("id"), &attempt["fault"]);
    match fault.maybe("reason") {
        Some(reason) => format!("{worker} failed: {reason}\n  {}", fault.text("remedy")),
        None => format!("{worker} replied: {}", attempt.text("resultPath")),
    }
}

fn planned(invocation: &Value) -> String {
    format!(
        "{} owes a {} reply, as a {}.",
        invocation["worker"].text("id"),
        invocation.text("duty"),
        invocation.text("runner")
    )
}

fn rows_or_nothing(rows: impl Iterator<Item = String>) -> String {
    Some(rows.collect::<Vec<_>>().join("\n"))
        .filter(|rows| !rows.is_empty())
        .unwrap_or("No invocation is owed.".into())
}

impl Worker {
    pub fn run(self, context: &Context) -> Result<Output> {
        let (task, attempt) = match self {
            Self::Dispatch { task, dry_run: true, .. } => {
                let task = context.task(&task)?;
                let owed = call!(task.read(), research.call_owed(false))?;
                let next = match owed.list("invocations") {
                    [] => task.command("status", ""),
                    _ => format!("okstra worker dispatch {}", task.shell_word()),
                };
                let listed = |owed: &Value| rows_or_nothing(owed.list("invocations").iter().map(planned));
                return Ok(Output::of(owed, listed).next(next));
            }
            Self::Dispatch { task, presentation, .. } => {
                let task = context.task(&task)?;
                let mut dispatched =
                    Dispatcher::new(&task, &*presentation.progress(), signals::flag())?.run_owed(false)?;
                if dispatched["next"].is_null() {
                    dispatched["next"] = task.command("research", "").into();
                }
                return Ok(Output::of(dispatched, |it| {
                    rows_or_nothing(
                        it.list("results")
                            .iter()
                            .map(ended)
                            .chain(it.list("nativeSessions").iter().map(planned)),
                    )
                }));
            }
            Self::RecordDispatch(session) => {
                let begun = native::record_dispatch(&context.task(&session.task)?, &session.worker)?;
                text::warn(format!("A native session has only the mutation audit. {AUDIT_NOTICE}"));
                return Ok(Output::of(begun, |begun| {
                    format!("Give the session this instruction: {}", begun.text("instructionPath"))
                }));
            }
            Self::LinkResult { session, file } => {
                let task = context.task(&session.task)?;
                let attempt =
                    native::link_result(&task, &session.worker, text::read_argument(&file, REPLY_LIMIT)?)?;
                let failed = attempt["status"] != "completed";
                (task, Output::of(attempt, ended).failing_if(failed))
            }
            Self::AbandonAttempt { session, reason } => {
                let task = context.task(&session.task)?;
                let attempt = native::abandon(&task, &session.worker, reason)?;
                (task, Output::of(attempt, ended))
            }
        };
        Ok(attempt.next(task.command("research", "")))
    }
}

#[derive(Subcommand)]
pub enum Convergence {
    /// Group the settled findings
    #[command(after_help = "Example:\n  okstra convergence seed limits --groups groups.json")]
    Seed {
        #[command(flatten)]
        task: TaskArg,
        /// Your own grouping: {"groups": [["claude-analyser:1", "codex-analyser:3"]]}
        #[arg(long, value_name = "PATH")]
        groups: Option<PathBuf>,
    },
    /// Show which verifier gets which findings in the next round
    #[command(after_help = "Example:\n  okstra convergence plan-round limits")]
    PlanRound(TaskArg),
    /// Count the verdicts of the round that was dispatched
    #[command(after_help = "Example:\n  okstra convergence apply-round limits")]
    ApplyRound(TaskArg),
    /// End the rounds
    #[command(after_help = "Example:\n  okstra convergence finalize limits")]
    Finalize(TaskArg),
    /// Check the stored state against the workers' stored replies
    #[command(after_help = "Example:\n  okstra convergence validate limits")]
    Validate(TaskArg),
}

impl Convergence {
    pub fn run(self, context: &Context) -> Result<Output> {
        let (step, task, groups) = match self {
            Self::Seed { task, groups } => ("seed", task, groups),
            Self::PlanRound(task) => ("plan-round", task, None),
            Self::ApplyRound(task) => ("apply-round", task, None),
            Self::Finalize(task) => ("finalize", task, None),
            Self::Validate(task) => ("validate", task, None),
        };
        let (task, groups) =
            (context.task(&task)?, groups.map(|path| text::read_argument(&path, text::LIMIT)).transpose()?);
        let state = call!(task.write(), research.call_converge(step, groups.as_deref()))?;
        let failed = state["ok"] == false;
        let finding = |it: &Value| {
            format!(
                "{} {}: {}",
                it.text("finding"),
                it.text("classification"),
                crate::fronts::changes::indented(it.text("summary"))
            )
        };
        let assignment = |it: &Value| {
            format!(
                "Round {}: {} verifies {}",
                it["round"],
                it.text("verifier"),
                it.texts("findings").join(", ")
            )
        };
        let output = Output::of(state, |state| {
            let rows = state
                .list("findings")
                .iter()
                .map(finding)
                .chain(state.list("assignments").iter().map(assignment));
            let verdict = state.is("ok").then(|| "The state is valid.".to_string());
            let rows = rows.chain(state.texts("problems").into_iter().map(String::from)).chain(verdict);
            rows.chain([format!("State: {}", state.text("statePath"))]).collect::<Vec<_>>().join("\n")
        });
        Ok(output.failing_if(failed))
    }
}
