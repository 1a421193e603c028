//! `okstra task`: where a task stands, and the user's decisions at its stops.

use clap::builder::PossibleValuesParser;
use clap::{ArgGroup, Subcommand};

use super::arguments::{Context, TextArg};
use super::task_output::{Named, decided, output};
use crate::app::lifecycle::Cleaned;
use crate::base::error::Result;
use crate::base::text::{count, join, one_line};
use crate::fronts::terminal::output::Output;
use crate::model::lifecycle::{ResolveChoice, Shown};

#[derive(Subcommand)]
pub enum TaskCommand {
    /// Show where a task stands, and what it waits for
    #[command(after_help = "Example:\n  okstra task status limits-api")]
    Status(Named),
    /// Answer the question that a task waits for
    #[command(
        after_help = "Example:\n  okstra task answer limits-api --question QU-0001 --text 'Per API key'"
    )]
    Answer {
        #[command(flatten)]
        task: Named,
        #[arg(long, value_name = "ID")]
        question: String,
        #[command(flatten)]
        text: TextArg,
    },
    /// Choose the direction to plan
    #[command(after_help = "Example:\n  okstra task select limits-api --option 1")]
    Select {
        #[command(flatten)]
        task: Named,
        #[arg(long, value_name = "N")]
        option: u32,
    },
    /// Decide how a blocked task goes on
    #[command(after_help = "Examples:
  okstra task resolve limits-api --choice retry
  okstra task resolve limits-api --stage 2 --choice allow --text 'The changelog belongs to it'")]
    Resolve {
        #[command(flatten)]
        task: Named,
        /// The blocked stage, where there are several
        #[arg(long, value_name = "N")]
        stage: Option<u32>,
        /// Try again what failed, ask for other options, or mend what a verdict rejects; allow what blocks a stage, or a check that fails on the base; or plan anew
        #[arg(long, ignore_case = true, value_parser = PossibleValuesParser::new(ResolveChoice::WORDS))]
        choice: String,
        /// What the workers should know, why you allow it, or a commit message in place of one that git refused
        #[arg(long, allow_hyphen_values = true)]
        text: Option<String>,
        /// Refuse if a blocked stage has not failed exactly this often, as when it was built again after you looked
        #[arg(long, value_name = "N")]
        failures: Option<usize>,
    },
    /// Accept a requirement that is not shown to be met, or a defect
    #[command(group(ArgGroup::new("waived").required(true).args(["requirement", "defect"])))]
    #[command(after_help = "Examples:
  okstra task waive limits-api --requirement N-0003 --reason 'I tried it on staging'
  okstra task waive limits-api --defect D-0001 --reason 'That path is never reached'")]
    Waive {
        #[command(flatten)]
        task: Named,
        #[arg(long, value_name = "ID")]
        requirement: Option<String>,
        #[arg(long, value_name = "ID")]
        defect: Option<String>,
        /// Why you accept it. The pull request and the report show this
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        reason: String,
        /// Refuse if the requirement was last judged in another commit. Give its full id
        #[arg(long, value_name = "ID", conflicts_with = "defect")]
        commit: Option<String>,
    },
    /// Write what was asked, planned, run, seen and waived, with the evidence
    Report(super::task_report::TaskReportCommand),
    /// Keep, push or open a pull request for the commit that was verified
    Handoff(super::handoff::Arguments),
    /// Remove a task's worktrees, unless one has unsaved work. Its branches stay
    #[command(after_help = "Example:\n  okstra task clean limits-api")]
    Clean(Named),
}

fn cleaned(Cleaned { status, removed }: &Cleaned) -> Output {
    let said = if removed.is_empty() {
        "The task has no worktree to remove.".into()
    } else {
        let paths = join(removed.iter().map(|path| format!("\n  {}", one_line(path))), "");
        format!("Removed {}. The branches stay.{paths}", count(removed.len(), "worktree"))
    };
    let mut output = output(status).with("removed", removed);
    output.text = format!("{said}\n\n{}", output.text);
    output
}

impl TaskCommand {
    pub fn run(self, context: &Context) -> Result<Output> {
        Ok(match self {
            Self::Status(task) => output(&task.open(context)?.status()?),
            Self::Answer { task, question, text } => {
                decided(&task.open(context)?.answer(&question, &text.read()?)?, "Your answer is recorded.")
            }
            Self::Select { task, option } => {
                decided(&task.open(context)?.select(option)?, &format!("Option {option} is selected."))
            }
            Self::Resolve { task, stage, choice, text, failures } => {
                let lifecycle = task.open(context)?.having_shown(Shown { failures, commit: None });
                let resolved = lifecycle.resolve(choice.parse()?, text.as_deref(), stage)?;
                decided(&resolved, "Your choice is recorded.")
            }
            Self::Waive { task, requirement, defect, reason, commit } => {
                let lifecycle = task.open(context)?.having_shown(Shown { commit, failures: None });
                let kind = if requirement.is_some() { "requirement" } else { "defect" };
                let id = requirement.or(defect).unwrap_or_default();
                decided(&lifecycle.waive(kind, &id, &reason)?, &format!("{id} is waived."))
            }
            Self::Report(command) => command.run(context)?,
            Self::Handoff(arguments) => arguments.run(context)?,
            Self::Clean(task) => cleaned(&task.open(context)?.clean()?),
        })
    }
}
