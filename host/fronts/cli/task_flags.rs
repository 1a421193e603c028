//! The flags that `run` and `review` share, all of which the task remembers.

use std::path::PathBuf;

use clap::Args;

use crate::app::lifecycle::Flags;
use crate::model::lifecycle::ANY_CRITIC;

#[derive(Args)]
pub struct TaskFlags {
    /// The brief to start from. A follow-up finds its own
    #[arg(long, value_name = "PATH", conflicts_with = "about")]
    brief: Option<PathBuf>,
    /// What to do, for work that has had no discussion
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    about: Option<String>,

    /// An analyser: claude, codex, gemini, grok, kimi, antigravity, opencode, copilot, scout or one from config.toml, as NAME[:MODEL]. One to five
    #[arg(long, value_name = "SPEC", help_heading = "Workers")]
    worker: Vec<String>,
    /// The worker that writes the options and the plan; by default the first analyser
    #[arg(long, value_name = "SPEC", help_heading = "Workers")]
    editor: Option<String>,
    /// The worker that builds the stages; by default the first analyser
    #[arg(long, value_name = "SPEC", help_heading = "Workers")]
    executor: Option<String>,
    /// Have a worker look for what the analysis has missed: the last analyser, SPEC, or none
    #[arg(long, value_name = "SPEC", num_args = 0..=1, default_missing_value = ANY_CRITIC, help_heading = "Workers")]
    critic: Option<String>,
    /// Stop when the task has made this many calls in all
    #[arg(long, value_name = "N", help_heading = "Workers")]
    max_calls: Option<u32>,

    /// A command that runs the project's tests. Without one, `run` proposes them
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

impl From<TaskFlags> for Flags {
    fn from(typed: TaskFlags) -> Self {
        Self {
            brief: typed.brief,
            about: typed.about,
            workers: typed.worker,
            editor: typed.editor,
            executor: typed.executor,
            critic: typed.critic,
            max_calls: typed.max_calls,
            checks: typed.check,
            lints: typed.lint,
            setup: typed.setup,
            accept_checks: typed.accept_checks,
            no_checks: typed.no_checks,
            sandbox: (typed.sandbox || typed.no_sandbox).then_some(typed.sandbox),
            ..Self::default()
        }
    }
}
