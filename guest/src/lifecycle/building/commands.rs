//! Gets the result of a command on one tree: from the log, or by asking the host for a checkout, a set-up and a run.

use crate::lifecycle::view::View;
use crate::model::lifecycle::{Command, CommandRole, CommandRun, GateRun, Work};

/// A disposable worktree, and the commands that have run for its owner.
pub struct Bench<'a> {
    pub view: View<'a>,
    pub owner: &'a str,
    pub worktree: String,
    pub stage: Option<u32>,
    /// The commit that the trees were made from.
    pub commit: &'a str,
    pub setup: Option<&'a String>,
    pub runs: &'a [GateRun],
}

/// Why a command has no result yet.
pub enum NoResult<'a> {
    Due(Work),
    FailedSetup(&'a CommandRun),
}

impl<'a> Bench<'a> {
    pub fn command(&self, role: CommandRole, command: &str, tree: &str) -> Command {
        let after_setup = self.setup.filter(|_| role != CommandRole::Setup).cloned();
        Command { role, command: command.into(), tree: tree.into(), after_setup }
    }

    pub fn recorded(&self, command: &Command) -> Option<&'a GateRun> {
        self.runs.iter().find(|run| run.result.of == *command)
    }

    /// None where the worktree holds this tree.
    pub fn checkout(&self, tree: &str) -> Option<Work> {
        let (linked, worktree) =
            (self.view.linked_folders(), self.view.machine?.further_worktree(&self.worktree));
        let is_ready = worktree.is_some_and(|it| it.tree.as_deref() == Some(tree) && it.linked == linked);
        let (worktree, commit) = (self.worktree.clone(), self.commit.into());
        (!is_ready).then(|| Work::Checkout { worktree, stage: self.stage, commit, tree: tree.into(), linked })
    }

    /// The next step towards running `command`. `will_do` says whether a set-up that ran on another tree still holds.
    pub fn towards(&self, command: Command, will_do: &dyn Fn(&str) -> bool) -> NoResult<'a> {
        let setup = self.setup.map(|setup| self.command(CommandRole::Setup, setup, &command.tree));
        if let Some(failed) = setup.as_ref().and_then(|it| self.recorded(it)).filter(|run| !run.result.passed)
        {
            return NoResult::FailedSetup(&failed.result);
        }
        let worktree = self.view.machine.and_then(|machine| machine.further_worktree(&self.worktree));
        let is_set_up = worktree.is_some_and(|worktree| {
            let holds = |tree: &String| *tree == command.tree || will_do(tree);
            worktree.setup.as_ref() == self.setup && worktree.set_up_on.as_ref().is_some_and(holds)
        });
        NoResult::Due(self.checkout(&command.tree).unwrap_or_else(|| Work::Gate {
            owner: self.owner.into(),
            worktree: self.worktree.clone(),
            command: setup.filter(|_| !is_set_up).unwrap_or(command),
            confined: self.view.is_confined(),
            // A verification compiles from nothing, so that no artefact of an executor's can decide it.
            uses_build_cache: self.stage.is_some(),
        }))
    }
}
