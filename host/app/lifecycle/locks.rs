//! Who may work on what. The operating system holds each lock, so a kill releases it.

use std::fs::File;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use super::Lifecycle;
use crate::app::dispatch::Observer;
use crate::app::dispatch::attempts::{refuse_if_cancelled, wait_for_turn};
use crate::base::disk;
use crate::base::error::{Error, Result};

/// For all of a task's work but its stages.
const OF_THE_TASK: &str = "lifecycle/.run.lock";
/// Every command that works on the task shares it.
pub const WHILE_RUNNING: &str = "lifecycle/locks/running";
pub const POLL: Duration = Duration::from_millis(20);
const SHORTEST_POLL: Duration = Duration::from_millis(1);

fn of_stage(stage: u32) -> String {
    format!("lifecycle/locks/stage-{stage}")
}

impl Lifecycle<'_> {
    pub(super) fn wait_for_the_task(&self, observer: &dyn Observer, cancelled: &AtomicBool) -> Result<File> {
        wait_for_turn(&self.task, OF_THE_TASK, "task", observer, cancelled)
    }

    pub(super) fn wait_for_stage(
        &self,
        stage: u32,
        observer: &dyn Observer,
        cancelled: &AtomicBool,
    ) -> Result<File> {
        wait_for_turn(&self.task, &of_stage(stage), "stage", observer, cancelled)
    }

    /// None where another command has it.
    pub(super) fn take_stage(&self, stage: u32) -> Result<Option<File>> {
        self.take(&of_stage(stage))
    }

    pub(super) fn mark_as_running(&self) -> Result<File> {
        let lock = self.task.files()?.lock_file(WHILE_RUNNING)?;
        lock.lock_shared().map_err(Error::io("lock", Path::new(WHILE_RUNNING))).map(|()| lock)
    }

    /// None while a command is running. One that starts later waits.
    pub(super) fn keep_from_running(&self) -> Result<Option<File>> {
        self.take(WHILE_RUNNING)
    }

    fn take(&self, name: &str) -> Result<Option<File>> {
        let lock = self.task.files()?.lock_file(name)?;
        Ok(disk::try_lock(&lock, name)?.then_some(lock))
    }

    /// The checks of a checkout's worktrees may share a port or a database, and its commits a terminal.
    pub(super) fn wait_for_other_checks(
        &self,
        on_waiting: &dyn Fn(),
        cancelled: &AtomicBool,
    ) -> Result<File> {
        let lock = disk::open_lock(&self.file.beside("checks.lock"))?;
        let started = Instant::now();
        while !disk::try_lock(&lock, "the checks' lock")? {
            refuse_if_cancelled(cancelled)?;
            on_waiting();
            // Many turns are over in a few milliseconds, and a long one is not worth a look so often.
            std::thread::sleep((started.elapsed() / 8).clamp(SHORTEST_POLL, POLL));
        }
        Ok(lock)
    }
}
