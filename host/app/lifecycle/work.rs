//! The loop: ask the component what is due, do it, and ask again.

use std::sync::atomic::AtomicBool;

use super::calls::Calls;
use super::{Flags, Lifecycle};
use crate::app::dispatch::Observer;
use crate::app::dispatch::attempts::{refuse_if_cancelled, wait_for_turn};
use crate::app::runs;
use crate::app::worktree::{Wanted, Worktrees};
use crate::base::error::Result;
use crate::client::task::Task;
use crate::client::{FollowUp, Rewrite};
use crate::model::lifecycle::{ChecksNeed, Machine, Proceeding, TaskStatus, Work};
use crate::model::{Name, TaskKey};
use crate::workers::Workers;

const LOCK_FILE: &str = "lifecycle/.run.lock";

impl Lifecycle<'_> {
    /// Does all that the task can do without the user. `accepts_checks` is their consent, given beforehand, to the
    /// checks that discovery will propose.
    pub fn go_on(
        &self,
        mut accepts_checks: bool,
        observer: &dyn Observer,
        cancelled: &AtomicBool,
    ) -> Result<TaskStatus> {
        let _turn = wait_for_turn(&self.task, LOCK_FILE, "task", observer, cancelled)?;
        let mut cautioned = Vec::new();
        loop {
            refuse_if_cancelled(cancelled)?;
            let machine = self.machine()?;
            let Proceeding { work, status } = self.task.proceed(&machine)?;
            runs::note_phases(&self.task, &status.runs, self.warn);
            let done = match work {
                Some(Work::Worktree { base, branch, linked }) => {
                    let wanted = Wanted { base: &base, branch: branch.as_deref(), linked: &linked };
                    self.worktrees().and_then(|worktrees| worktrees.arrange(&self.task.key, &wanted))
                }
                Some(Work::Command { command, confined }) => {
                    self.run_command(command, confined, &machine, observer, cancelled)
                }
                Some(Work::Calls { calls, topic }) => {
                    let crew = self.crew(&machine, &calls, &mut cautioned, observer)?;
                    let phase = status.workflow.current_phase;
                    Calls { task: &self.task, crew, machine: &machine, topic, phase }
                        .make(&calls, observer, cancelled)
                }
                Some(Work::CompleteAmendment { discussion, follow_up }) => {
                    self.complete_amendment(&discussion, &follow_up)
                }
                None if accepts_checks && status.checks.needs == Some(ChecksNeed::Confirmation) => {
                    accepts_checks = false;
                    self.adjust(&Flags { accept_checks: true, ..Flags::default() }).map(drop)
                }
                None => return Ok(status),
            };
            observer.all_finished();
            // Ctrl-C also ends git, whose complaint would hide the cause.
            done.or_else(|error| refuse_if_cancelled(cancelled).and(Err(error)))?;
        }
    }

    fn worktrees(&self) -> Result<Worktrees<'_>> {
        let repository = self.repository.as_ref().map_err(Clone::clone)?;
        Ok(Worktrees { repository, file: &self.file, home: &self.home, warn: self.warn })
    }

    /// They start in the task's worktree, where it has one.
    pub(super) fn workers(&self, machine: &Machine) -> Result<Workers> {
        let workers = Workers::load(&self.home, &self.task.project.root)?;
        match &machine.worktree {
            Some(worktree) => workers.working_in(worktree.path.as_ref()),
            None => Ok(workers),
        }
    }

    /// The discussion, and the follow-up by which it knows this task.
    pub fn follow_up_in(&self, discussion: &TaskKey, label: &Name) -> Result<(Task, FollowUp)> {
        let discussion =
            self.task.project.task(Some(&format!("{}:{}", discussion.group, discussion.task)))?;
        let target = format!("{}:{}", self.task.key.group, self.task.key.task);
        Ok((discussion, FollowUp { target: Some(target), ..FollowUp::labelled(label) }))
    }

    pub(super) fn complete_amendment(&self, discussion: &TaskKey, label: &Name) -> Result<()> {
        let (discussion, which) = self.follow_up_in(discussion, label)?;
        discussion.complete_amendment(&which, &Rewrite::PLAIN).map(drop)
    }
}
