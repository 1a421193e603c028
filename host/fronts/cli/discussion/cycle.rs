//! The verbs of a research cycle.

use clap::Subcommand;
use serde_json::Value;

use super::recorded;
use crate::app::dispatch::Dispatcher;
use crate::app::dispatch::progress::Presentation;
use crate::app::prepare;
use crate::base::error::Result;
use crate::base::{signals, text};
use crate::client::json::Model;
use crate::client::task::call;
use crate::fronts::cli::arguments::{Context, TaskArg};
use crate::fronts::cli::output::Output;

#[derive(Subcommand)]
pub enum Verb {
    /// Do all that a cycle can without the user: research, refute, close, queue the questions
    #[command(after_help = "Example:\n  okstra discussion research limits")]
    Research {
        #[command(flatten)]
        task: TaskArg,
        /// Continue with these analysers, as after choosing to replace one
        #[arg(long, value_name = "SPEC")]
        worker: Vec<String>,
        #[arg(long, value_enum, default_value_t)]
        presentation: Presentation,
    },
    /// Open a research cycle, or say what it waits for
    #[command(after_help = "Example:\n  okstra discussion cycle-open limits")]
    CycleOpen(TaskArg),
    /// Record each analyser's result or failure
    #[command(after_help = "Example:\n  okstra discussion settle limits")]
    Settle(TaskArg),
    /// Record a worker's answer to a direct question
    #[command(after_help = "Example:\n  okstra discussion collect-answer limits --question Q-0002")]
    CollectAnswer {
        #[command(flatten)]
        task: TaskArg,
        #[arg(long, value_name = "ID")]
        question: String,
    },
    /// Record the verified claims, and queue the workers' questions
    #[command(after_help = "Example:\n  okstra discussion cycle-close limits")]
    CycleClose(TaskArg),
    /// Choose what follows a worker's failure
    #[command(after_help = "Example:\n  okstra discussion recover limits --failure X-0001 --choice retry")]
    Recover {
        #[command(flatten)]
        task: TaskArg,
        #[arg(long, value_name = "ID")]
        failure: String,
        /// retry, replace (with another worker) or reduce (go on without it)
        #[arg(long)]
        choice: String,
    },
}

fn failures(step: &Value) -> String {
    let line = |it: &Value| {
        format!(
            "\n{}: {} failed. {}\n  {}",
            it.text("id"),
            it.text("worker"),
            it.text("reason"),
            it.text("remedy")
        )
    };
    step.list("failures").iter().map(line).collect()
}

fn action(step: &Value) -> String {
    let said = match step.text("action") {
        "closed" => "The cycle is closed. `okstra discussion draft` shows its claims.",
        "dispatch" => "The cycle is open, and its workers owe their replies.",
        "await-user" => "A question waits for your answer.",
        "await-participant" => "A question waits for a participant's answer.",
        "await-recovery" => "A failure waits for your choice: retry, replace or reduce.",
        "present-options" => "Nothing has changed since the last cycle, so nothing is researched again.",
        "prepare-run" => "The next cycle needs a new run.",
        _ => "The discussion is completed.",
    };
    format!("{said}{}", failures(step))
}

impl Verb {
    pub fn run(self, context: &Context) -> Result<Output> {
        Ok(match self {
            Self::Research { task, worker, presentation } => {
                let mut task = context.task(&task)?;
                if !worker.is_empty() {
                    prepare::continuation(&task, worker)?;
                    task = task.in_run(None);
                }
                Output::of(
                    Dispatcher::new(&task, &*presentation.progress(), signals::flag())?.research()?,
                    action,
                )
            }
            Self::CycleOpen(task) => {
                Output::of(call!(context.task(&task)?.write(), research.call_cycle_open())?, action)
            }
            Self::Settle(task) => {
                Output::of(call!(context.task(&task)?.write(), research.call_settle())?, |settled| {
                    format!(
                        "{} has {}.{}",
                        settled.text("cycle"),
                        text::count(settled.list("results").len(), "result"),
                        failures(settled)
                    )
                })
            }
            Self::CollectAnswer { task, question } => Output::of(
                call!(context.task(&task)?.write(), research.call_collect_answer(&question))?,
                |collected| {
                    let record = &collected["record"];
                    format!(
                        "{}\n\n{}",
                        recorded(collected),
                        record.maybe("text").unwrap_or(record.text("reason"))
                    )
                },
            ),
            Self::CycleClose(task) => {
                Output::of(call!(context.task(&task)?.write(), research.call_cycle_close())?, recorded)
            }
            Self::Recover { task, failure, choice } => Output::of(
                call!(context.task(&task)?.write_as_user(), research.call_recover(&failure, &choice))?,
                recorded,
            ),
        })
    }
}
