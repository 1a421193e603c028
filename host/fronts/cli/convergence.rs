//! `convergence`: the rounds of refutation, for a lead that drives them itself.

use std::path::PathBuf;

use clap::Subcommand;

use super::arguments::{Context, TaskArg};
use crate::base::error::Result;
use crate::base::text;
use crate::fronts::terminal::output::Output;
use crate::fronts::wording::changes::indented;
use crate::model::{Converged, ConvergenceCommand, ConvergenceProgress, ConvergenceValidation};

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

fn progressed(progress: &ConvergenceProgress) -> Output {
    let findings = progress
        .findings
        .iter()
        .map(|it| format!("{} {}: {}", it.finding, it.classification, indented(&it.summary)));
    let assignments = progress
        .assignments
        .iter()
        .map(|it| format!("Round {}: {} verifies {}", it.round, it.verifier, it.findings.join(", ")));
    let lines = findings.chain(assignments).chain([format!("State: {}", progress.state_path)]);
    Output::of(progress, text::join(lines, "\n")).next_step(&progress.next)
}

fn validated(validation: &ConvergenceValidation) -> Output {
    let outcome = if validation.ok { "The state is valid.".into() } else { validation.problems.join("\n") };
    Output::of(validation, format!("{outcome}\nState: {}", validation.state_path)).failing_if(!validation.ok)
}

impl Convergence {
    pub fn run(self, context: &Context) -> Result<Output> {
        let (command, task, groups) = match self {
            Self::Seed { task, groups } => (ConvergenceCommand::Seed, task, groups),
            Self::PlanRound(task) => (ConvergenceCommand::PlanRound, task, None),
            Self::ApplyRound(task) => (ConvergenceCommand::ApplyRound, task, None),
            Self::Finalize(task) => (ConvergenceCommand::Finalize, task, None),
            Self::Validate(task) => (ConvergenceCommand::Validate, task, None),
        };
        let task = context.task(&task)?;
        let groups = groups.map(|path| text::read_argument(&path, text::LIMIT)).transpose()?;
        Ok(match task.converge(command, groups.as_deref())? {
            Converged::Progress(progress) => progressed(&progress),
            Converged::Validated(validation) => validated(&validation),
        })
    }
}
