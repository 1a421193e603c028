//! Builds stages, each in a lane of its own: a loop that has that stage in focus and holds its lock.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::AtomicBool;
use std::sync::mpsc;
use std::thread;

use super::commands::label;
use super::locks::POLL;
use super::relay::Relay;
use super::repeats::Repeats;
use super::{Lifecycle, Shared};
use crate::app::dispatch::Observer;
use crate::app::dispatch::attempts::refuse_if_cancelled;
use crate::base::error::Result;
use crate::client::task::Task;
use crate::model::lifecycle::{Duty, Focus, Proceeding, StageRow, StageState, Work};

impl Lifecycle<'_> {
    pub(super) fn build_named(
        &self,
        stage: u32,
        observer: &dyn Observer,
        cancelled: &AtomicBool,
    ) -> Result<()> {
        let _lock = self.wait_for_stage(stage, observer, cancelled)?;
        if build(&self.task, &self.shared, stage, observer, cancelled)?
            .is_some_and(|row| row.state == StageState::Waiting)
        {
            observer.note(&format!("Stage {stage} cannot begin yet."));
        }
        Ok(())
    }

    pub(super) fn build_first_free(
        &self,
        stages: &[u32],
        observer: &dyn Observer,
        cancelled: &AtomicBool,
    ) -> Result<()> {
        for stage in stages {
            // Another command may have finished the stage since it was named.
            if let Some(_lock) = self.take_stage(*stage)?
                && self.stages_with_work()?.contains(stage)
            {
                return build(&self.task, &self.shared, *stage, observer, cancelled).map(drop);
            }
        }
        observer.note("Each stage that is ready is being built by another okstra command.");
        Ok(())
    }

    fn stages_with_work(&self) -> Result<Vec<u32>> {
        let work = self.proceed(&self.machine()?)?.work;
        Ok(if let Some(Work::Stages { stages }) = work { stages } else { Vec::new() })
    }

    /// A lane that ends makes room for the next stage, which may have waited for it. After an error no lane begins,
    /// and those that have begun go on to their end.
    pub(super) fn build_side_by_side(
        &self,
        mut ready: Vec<u32>,
        jobs: usize,
        observer: &dyn Observer,
        cancelled: &AtomicBool,
    ) -> Result<()> {
        let (task, shared, mut begun) = (&self.task, &self.shared, BTreeSet::new());
        let (report, endings) = mpsc::channel();
        thread::scope(|scope| {
            let mut lanes = 0;
            while !ready.is_empty() || lanes > 0 {
                refuse_if_cancelled(cancelled)?;
                for stage in ready.iter().copied() {
                    if lanes < jobs.max(1)
                        && let Some(lock) = self.take_stage(stage)?
                    {
                        begun.insert(stage);
                        lanes += 1;
                        let lane = move || {
                            let _lock = lock;
                            build(task, shared, stage, observer, cancelled)
                        };
                        scope.spawn(|| drop(report.send(catch_unwind(AssertUnwindSafe(lane)))));
                    }
                }
                if lanes == 0 {
                    observer.note("Another okstra command is building this task's stages. Waiting for it.");
                }
                // Another command tells nobody when it lets go of a stage, so the wait has an end.
                if let Ok(ended) = endings.recv_timeout(POLL) {
                    lanes -= 1;
                    match ended.unwrap_or_else(|panic| resume_unwind(panic)) {
                        // The user has had the task planned again meanwhile.
                        Err(error) if error.code == "no-such-stage" => {}
                        built => drop(built?),
                    }
                    ready = self.stages_with_work()?;
                }
                ready.retain(|stage| !begun.contains(stage));
            }
            Ok(())
        })
    }
}

/// Takes one stage as far as it goes, and returns its last row. Hold its lock.
fn build(
    task: &Task,
    shared: &Shared,
    stage: u32,
    observer: &dyn Observer,
    cancelled: &AtomicBool,
) -> Result<Option<StageRow>> {
    let observer = &Relay::new(observer, Some(stage));
    let warn = |warning: &str| observer.note(warning);
    let lane = Lifecycle { shared: shared.clone(), ..Lifecycle::of(task.clone(), &warn)? }
        .focused(Focus::Stage(stage));
    let (mut row, mut repeats) = (None, Repeats::default());
    let built = lane.tidily(Some(stage), cancelled, || {
        loop {
            refuse_if_cancelled(cancelled)?;
            let machine = lane.machine()?;
            let Proceeding { work, status } = lane.proceed(&machine)?;
            row = status.stages.iter().find(|row| row.id == stage).cloned();
            let Some(work) = work else { return Ok(()) };
            repeats.count(&work)?;
            row.iter().for_each(|row| observer.stage_moved(row, &doing(&work)));
            lane.perform(&work, &machine, &status, observer, cancelled)?;
        }
    });
    row.iter().for_each(|row| observer.stage_moved(row, ""));
    built.map(|()| row)
}

fn doing(work: &Work) -> String {
    match work {
        Work::Gate { command, .. } | Work::Command { command, .. } => return label(&command.command),
        Work::Calls { calls, .. } if calls.iter().any(|call| call.duty == Duty::Implement) => "implementing",
        Work::Calls { .. } => "reviewing",
        Work::ListChanges { .. } | Work::Snapshot { .. } => "reading its changes",
        Work::Commit { .. } => "committing",
        Work::Merge(_) => "merging",
        _ => "preparing a worktree",
    }
    .into()
}
