//! The loop: ask the component what is due, do it, and ask again.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use super::calls::Calls;
use super::commands::Shell;
use super::relay::Relay;
use super::repeats::Repeats;
use super::{Flags, Lifecycle};
use crate::app::dispatch::Observer;
use crate::app::dispatch::attempts::refuse_if_cancelled;
use crate::app::worktree::aftermath::Patience;
use crate::app::worktree::committing::WantedCommit;
use crate::app::worktree::own::Wanted;
use crate::app::worktree::stages::WantedStage;
use crate::base::error::{Error, Result};
use crate::client::task::Task;
use crate::client::{FollowUp, Rewrite};
use crate::home::checkouts::Purpose;
use crate::model::lifecycle::{ChecksNeed, Machine, Outcome, Proceeding, StageState, TaskStatus, Work};
use crate::model::{Name, TaskKey};
use crate::workers::Workers;

/// How far one command takes a task.
#[derive(Clone, Copy)]
pub struct Going {
    /// The user's consent, given beforehand, to the checks that discovery will propose.
    pub accepts_checks: bool,
    /// So many stages are built side by side.
    pub jobs: usize,
    /// Builds only this stage, and verifies nothing.
    pub stage: Option<StageChoice>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StageChoice {
    /// The first that is ready and that no other command has.
    Auto,
    Id(u32),
}

impl Default for Going {
    fn default() -> Self {
        Self { accepts_checks: false, jobs: 1, stage: None }
    }
}

fn is_built(status: &TaskStatus) -> bool {
    let is_approved = status.plan.as_ref().is_some_and(|plan| plan.approved);
    is_approved && !status.stages.is_empty() && status.stages.iter().all(|row| row.state == StageState::Done)
}

impl Lifecycle<'_> {
    /// Does all that the task can do without the user.
    pub fn go_on(
        &self,
        going: &Going,
        observer: &dyn Observer,
        cancelled: &AtomicBool,
    ) -> Result<TaskStatus> {
        let (observer, _running) = (&Relay::new(observer, None), self.mark_as_running()?);
        if self.repository.is_ok() && self.file.digest().is_none() {
            // A verdict names its checkout, which has no id before the first change.
            self.file.change(|_| Ok(()))?;
        }
        let (mut going, mut repeats) = (*going, Repeats::default());
        loop {
            let turn = self.wait_for_the_task(observer, cancelled)?;
            let Proceeding { work, status } = self.tidily(None, cancelled, || {
                self.work_up_to_stages(&mut going, &mut repeats, observer, cancelled)
            })?;
            // Each stage has a lock of its own, so that another command can build the next.
            drop(turn);
            self.tidy_after_done_stages(&status, cancelled)?;
            let stages = if let Some(Work::Stages { stages }) = work { stages } else { Vec::new() };
            let built = match going.stage {
                Some(StageChoice::Id(id)) if !status.stages.is_empty() => {
                    self.build_named(id, observer, cancelled)
                }
                _ if stages.is_empty() => return Ok(status),
                Some(_) => self.build_first_free(&stages, observer, cancelled),
                None => self.build_side_by_side(stages, going.jobs, observer, cancelled),
            };
            observer.all_finished();
            built?;
            if going.stage.is_some() {
                return self.status();
            }
        }
    }

    /// Returns at a stop, or where stages are to be built.
    fn work_up_to_stages(
        &self,
        going: &mut Going,
        repeats: &mut Repeats,
        observer: &dyn Observer,
        cancelled: &AtomicBool,
    ) -> Result<Proceeding> {
        loop {
            refuse_if_cancelled(cancelled)?;
            if let Some(status) = going.stage.map(|_| self.status()).transpose()?.filter(is_built) {
                return Ok(Proceeding { work: None, status });
            }
            let machine = self.machine()?;
            let proceeding = self.proceed(&machine)?;
            proceeding.work.iter().try_for_each(|work| repeats.count(work))?;
            match &proceeding.work {
                None if going.accepts_checks
                    && proceeding.status.checks.needs == Some(ChecksNeed::Confirmation) =>
                {
                    going.accepts_checks = false;
                    self.adjust(&Flags { accept_checks: true, ..Flags::default() })?;
                }
                None | Some(Work::Stages { .. }) => return Ok(proceeding),
                Some(work) => self.perform(work, &machine, &proceeding.status, observer, cancelled)?,
            }
        }
    }

    pub(super) fn proceed(&self, machine: &Machine) -> Result<Proceeding> {
        self.task.proceed(machine).inspect(|proceeding| self.note_phases(&proceeding.status))
    }

    /// Removes the disposable worktrees of a stage, or those of none, afterwards. It does so first too, since a killed
    /// command may have left them in any state.
    pub(super) fn tidily<T>(
        &self,
        stage: Option<u32>,
        cancelled: &AtomicBool,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let Ok(worktrees) = self.worktrees() else { return work() };
        worktrees.recover(stage, &Patience { deadline: &|| self.check_timeout(), cancelled })?;
        worktrees.discard_disposable(stage)?;
        let result = work();
        if let Err(error) = worktrees.discard_disposable(stage) {
            self.warn_of_what_stays(&error);
        }
        result
    }

    /// A kill may have come between a stage's last record and its tidying, and no lane takes up a stage that is done.
    fn tidy_after_done_stages(&self, status: &TaskStatus, cancelled: &AtomicBool) -> Result<()> {
        let known = self.file.read()?;
        let disposable = known.worktrees_of(&self.task.key).filter(|it| it.purpose.is_disposable());
        let is_done =
            |id: &u32| status.stages.iter().any(|row| row.id == *id && row.state == StageState::Done);
        for stage in disposable.filter_map(|it| it.purpose.stage()).filter(is_done) {
            if let Some(_lock) = self.take_stage(stage)?
                && let Err(error) = self.tidily(Some(stage), cancelled, || Ok(()))
            {
                refuse_if_cancelled(cancelled)?;
                self.warn_of_what_stays(&error);
            }
        }
        Ok(())
    }

    fn warn_of_what_stays(&self, error: &Error) {
        (self.warn)(&format!("A worktree that is no longer needed stays for now. {error}"));
    }

    pub(super) fn perform(
        &self,
        work: &Work,
        machine: &Machine,
        status: &TaskStatus,
        observer: &dyn Observer,
        cancelled: &AtomicBool,
    ) -> Result<()> {
        // The outcome is of the machine as it was when the work was given.
        let record =
            |outcome: Option<Outcome>| match outcome.map(|it| self.task.record_work(work, &it, machine)) {
                // The user may have decided something meanwhile.
                Some(Err(error)) if error.code != "not-owed" => Err(error),
                _ => Ok(()),
            };
        let done = self.outcome_of(work, machine, status, observer, cancelled).and_then(record);
        observer.all_finished();
        // Ctrl-C also ends git, whose complaint would hide the cause.
        done.or_else(|error| refuse_if_cancelled(cancelled).and(Err(error)))
    }

    /// None for work that the component learns of in another way.
    fn outcome_of(
        &self,
        work: &Work,
        machine: &Machine,
        status: &TaskStatus,
        observer: &dyn Observer,
        cancelled: &AtomicBool,
    ) -> Result<Option<Outcome>> {
        let nothing = |()| None;
        match work {
            Work::Worktree { base, at, branch, linked } => {
                let wanted = Wanted { base, at: at.as_deref(), branch: branch.as_deref(), linked };
                self.worktrees()?.arrange(&wanted).map(nothing)
            }
            Work::Command { command, confined } => self
                .run_on_the_base(command, &Shell { confined: *confined, observer, cancelled }, machine)
                .map(nothing),
            Work::Calls { calls, topic, site } => {
                let calls =
                    Calls { owed: calls, topic, site: site.as_ref(), phase: status.workflow.current_phase };
                self.make_calls(&calls, machine, observer, cancelled).map(nothing)
            }
            Work::CompleteAmendment { discussion, follow_up } => {
                self.complete_amendment(discussion, follow_up).map(nothing)
            }
            Work::Stages { .. } => Err(Error::new("component", "Stages are due within a stage.")),
            Work::StageWorktree { worktree, stage, start, branch, linked, restore } => {
                let wanted = WantedStage {
                    name: worktree,
                    stage: *stage,
                    start,
                    branch,
                    linked,
                    restore: restore.as_deref(),
                };
                self.worktrees()?.arrange_stage(&wanted).map(nothing)
            }
            Work::Checkout { worktree, stage, commit, tree, linked } => {
                let purpose = Purpose::Disposable { name: worktree.clone(), stage: *stage };
                self.worktrees()?.check_out(purpose, commit, tree, linked).map(nothing)
            }
            Work::Gate { worktree, command, confined, uses_build_cache, .. } => {
                let shell = Shell { confined: *confined, observer, cancelled };
                self.run_gate(worktree, command, &shell, *uses_build_cache).map(Outcome::Ran).map(Some)
            }
            Work::ListChanges { worktree, start, .. } => {
                self.worktrees()?.changed_files(worktree, start).map(Outcome::Changes).map(Some)
            }
            Work::Snapshot { worktree, start, paths, .. } => {
                self.worktrees()?.snapshot(worktree, start, paths).map(Outcome::Trees).map(Some)
            }
            Work::Commit { worktree, start, tree, message, hooks_of, replaces, .. } => {
                let wanted = WantedCommit { worktree, start, tree, message, replaces: replaces.as_deref() };
                self.commit(&wanted, hooks_of, observer, cancelled).map(Some)
            }
            Work::Merge(order) => self.merge(order, observer, cancelled).map(Some),
            Work::TryReverts { head, commits, .. } => {
                self.worktrees()?.revertible(head, commits).map(Outcome::Revertible).map(Some)
            }
        }
    }

    pub(super) fn workers_in(&self, folder: &Path) -> Result<Workers> {
        Workers::load(&self.home, &self.task.project.root)?.sharing(&self.shared.sandbox).working_in(folder)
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
