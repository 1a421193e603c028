//! `okstra task`: where a task stands, and the user's decisions at its stops.

use clap::Subcommand;
use clap::builder::PossibleValuesParser;

use super::arguments::{Context, TextArg};
use crate::app::lifecycle::Lifecycle;
use crate::base::error::Result;
use crate::fronts::terminal::messages;
use crate::fronts::terminal::output::Output;
use crate::fronts::wording::lifecycle as wording;
use crate::model::lifecycle::{Decided, ResolveChoice, TaskStatus};

#[derive(clap::Args)]
pub struct Named {
    /// project:group:task, group:task or task. Leave it out for the project's only one
    pub task: Option<String>,
}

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
    #[command(after_help = "Example:\n  okstra task resolve limits-api --choice retry")]
    Resolve {
        #[command(flatten)]
        task: Named,
        /// Try again what failed, or ask for other options; allow a check to fail on the base, as the task is to mend it; or plan anew
        #[arg(long, ignore_case = true, value_parser = PossibleValuesParser::new(ResolveChoice::WORDS))]
        choice: String,
        /// What the workers should know, or why you allow it
        #[arg(long, allow_hyphen_values = true)]
        text: Option<String>,
    },
}

pub fn output(status: &TaskStatus) -> Output {
    Output::of(status, format!("{}\n\n{}", wording::status(status), wording::ways_on(status)))
}

/// The status, after a line that says what was recorded.
pub fn decided(decided: &Decided, recorded: &str) -> Output {
    let mut output = output(&decided.status).with("created", decided.created);
    let resent = if decided.created { "" } else { " That was so already." };
    output.text = format!("{recorded}{resent}\n\n{}", output.text);
    output
}

impl Named {
    pub fn open(&self, context: &Context) -> Result<Lifecycle<'static>> {
        Lifecycle::open(&context.project()?, self.task.as_deref(), &messages::warn)
    }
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
            Self::Resolve { task, choice, text } => {
                let resolved = task.open(context)?.resolve(choice.parse()?, text.as_deref())?;
                decided(&resolved, "Your choice is recorded.")
            }
        })
    }
}
