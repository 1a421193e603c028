//! `okstra run`.

use std::io::IsTerminal;
use std::path::PathBuf;

use clap::Args;
use clap::builder::PossibleValuesParser;

use super::arguments::Context;
use super::task::output;
use crate::app::lifecycle::{Flags, Lifecycle};
use crate::base::error::{Error, Result};
use crate::base::signals;
use crate::fronts::run::converse;
use crate::fronts::terminal::messages;
use crate::fronts::terminal::output::Output;
use crate::fronts::terminal::progress::Presentation;
use crate::fronts::wording::lifecycle::{forecast, ways_on};
use crate::model::TaskType;
use crate::model::lifecycle::{ANY_CRITIC, Category};

#[derive(Args)]
#[command(
    after_help = "Run it again to go on after a stop, a Ctrl-C or a crash. The task remembers its flags.

Examples:
  okstra run limits-api
  okstra run --about 'The export loses its last page' --check 'make test'"
)]
pub struct Arguments {
    /// A follow-up, or a name for a new task. Leave it out for the project's only one
    task: Option<String>,
    /// The brief to start from. A follow-up finds its own
    #[arg(long, value_name = "PATH", conflicts_with = "about")]
    brief: Option<PathBuf>,
    /// What to do, for work that has had no discussion
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    about: Option<String>,
    /// Skip the phases before this one, or go back to it. No approval is skipped
    #[arg(long, value_name = "PHASE", ignore_case = true, value_parser = PossibleValuesParser::new(&TaskType::WORDS[1..]))]
    from: Option<String>,
    /// The commit to start from; by default the one that is checked out
    #[arg(long, value_name = "REF")]
    base_ref: Option<String>,
    /// The kind of work, which names the branch; by default discovery decides
    #[arg(long, value_name = "CATEGORY", ignore_case = true, value_parser = PossibleValuesParser::new(Category::WORDS))]
    work_category: Option<String>,

    /// An analyser: claude, codex, gemini, scout or one from config.toml, as NAME[:MODEL]. One to five
    #[arg(long, value_name = "SPEC", help_heading = "Workers")]
    worker: Vec<String>,
    /// The worker that writes the options and the plan; by default the first analyser
    #[arg(long, value_name = "SPEC", help_heading = "Workers")]
    editor: Option<String>,
    /// The worker that will build the stages; by default the first analyser
    #[arg(long, value_name = "SPEC", help_heading = "Workers")]
    executor: Option<String>,
    /// Have a worker look for what the analysis has missed: the last analyser, SPEC, or none
    #[arg(long, value_name = "SPEC", num_args = 0..=1, default_missing_value = ANY_CRITIC, help_heading = "Workers")]
    critic: Option<String>,
    /// Stop when the task has made this many calls in all
    #[arg(long, value_name = "N", help_heading = "Workers")]
    max_calls: Option<u32>,

    /// A command that runs the project's tests. Without one, discovery proposes them
    #[arg(long, value_name = "CMD", help_heading = "Checks")]
    check: Vec<String>,
    /// A linter, a formatter's check or a coverage threshold. '' drops the task's lints
    #[arg(long, value_name = "CMD", help_heading = "Checks")]
    lint: Vec<String>,
    /// The command that installs what the checks need into a fresh checkout. '' drops it
    #[arg(long, value_name = "CMD", help_heading = "Checks")]
    setup: Option<String>,
    /// Agree to the proposed commands, for this project
    #[arg(long, help_heading = "Checks")]
    accept_checks: bool,
    /// Agree to having no checks
    #[arg(long, conflicts_with_all = ["check", "lint", "accept_checks"], help_heading = "Checks")]
    no_checks: bool,
    /// Agree to running this task's commands without a sandbox
    #[arg(long, help_heading = "Checks")]
    no_sandbox: bool,
    /// Take --no-sandbox back
    #[arg(long, conflicts_with = "no_sandbox", help_heading = "Checks")]
    sandbox: bool,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Output> {
        let flags = Flags {
            brief: self.brief,
            about: self.about,
            workers: self.worker,
            editor: self.editor,
            executor: self.executor,
            critic: self.critic,
            category: self.work_category,
            max_calls: self.max_calls,
            base_ref: self.base_ref,
            checks: self.check,
            lints: self.lint,
            setup: self.setup,
            accept_checks: self.accept_checks,
            no_checks: self.no_checks,
            sandbox: (self.sandbox || self.no_sandbox).then_some(self.sandbox),
            from: self.from,
        };
        let (lifecycle, started) =
            Lifecycle::start(&context.project()?, self.task.as_deref(), &flags, &messages::warn)?;
        forecast(&started).inspect(|forecast| messages::tell(forecast));
        let (observer, resume) =
            (Presentation::Live.observer(), started.task_key.lifecycle_command("run", ""));
        let name_the_way_on =
            |error: Error| if error.code == "interrupted" { error.hint(&resume) } else { error };
        let can_be_seen = std::io::stdout().is_terminal() || std::io::stderr().is_terminal();
        if context.json || !std::io::stdin().is_terminal() || !can_be_seen {
            let status =
                lifecycle.go_on(flags.accept_checks, &*observer, signals::flag()).map_err(name_the_way_on)?;
            return Ok(output(&status));
        }
        let status = converse(&lifecycle, flags.accept_checks, &*observer).map_err(name_the_way_on)?;
        // The user has just seen what the task waits for.
        Ok(match status.waits_for {
            Some(_) => Output::of(
                &status,
                format!("\nThe task waits as it is. Go on with: {resume}\n\n{}", ways_on(&status)),
            ),
            None => Output::of(&status, format!("\n{}", output(&status).text)),
        })
    }
}
