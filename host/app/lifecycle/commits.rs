//! A stage's commit and the merge of stages, in which git acts as the user and so may refuse.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::Lifecycle;
use super::commands::{Shell, log_stem};
use crate::app::dispatch::Observer;
use crate::app::worktree::committing::{Committer, WantedCommit};
use crate::base::error::Result;
use crate::home::checkouts::KnownWorktree;
use crate::model::lifecycle::{CommandRole, CommitRefusal, MergeOrder, Outcome};
use crate::workers::Workers;

impl Lifecycle<'_> {
    pub(super) fn commit(
        &self,
        wanted: &WantedCommit,
        hooks_of: &str,
        observer: &dyn Observer,
        cancelled: &AtomicBool,
    ) -> Result<Outcome> {
        let _turn = self.wait_for_other_checks(&|| {}, cancelled)?;
        let outcome = self.worktrees()?.commit(wanted, &self.committer(hooks_of, cancelled)?)?;
        Ok(self.with_log(outcome, &log_stem(Some(wanted.worktree), "commit"), observer))
    }

    pub(super) fn merge(
        &self,
        order: &MergeOrder,
        observer: &dyn Observer,
        cancelled: &AtomicBool,
    ) -> Result<Outcome> {
        let _turn = self.wait_for_other_checks(&|| {}, cancelled)?;
        let shell = Shell { confined: order.confined, observer, cancelled };
        let set_up = |worktree: &KnownWorktree, command: &str| {
            let ran = self.run_shell(worktree, CommandRole::Setup, command, &shell)?;
            let log = self.keep_log(&log_stem(worktree.purpose.name(), "setup"), &ran.output, observer).path;
            if !ran.passed {
                observer.note(&format!(
                    "The set-up fails on the merge of stages ({}). Its output is in {log}.",
                    ran.ending
                ));
            }
            worktree.mend_git_file().map(|()| ran.passed)
        };
        let outcome =
            self.worktrees()?.merge(order, &self.committer(&order.hooks_of, cancelled)?, &set_up)?;
        Ok(self.with_log(outcome, &log_stem(None, "merge"), observer))
    }

    fn committer<'a>(&self, hooks_of: &'a str, cancelled: &'a AtomicBool) -> Result<Committer<'a>> {
        Ok(Committer { hooks_of, deadline: self.check_timeout()?, cancelled })
    }

    /// A hook often runs the project's tests, so git has as long as a check.
    pub(super) fn check_timeout(&self) -> Result<Duration> {
        Ok(Workers::load(&self.home, &self.task.project.root)?.check_timeout())
    }

    fn with_log(&self, outcome: Outcome, stem: &str, observer: &dyn Observer) -> Outcome {
        let Outcome::Refused(refusal) = outcome else { return outcome };
        let logged = self.keep_log(stem, &refusal.output, observer);
        Outcome::Refused(CommitRefusal { output: logged.end, log_path: Some(logged.path), ..refusal })
    }
}
