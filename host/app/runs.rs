//! Keeps the run index up to date. It is one person's convenience, so its trouble is only a warning.

use jiff::Timestamp;

use crate::base::disk;
use crate::base::error::{Result, Warn};
use crate::client::task::Task;
use crate::home::run_index::{RunIndex, RunStatus, Started, TaskLock};
use crate::model::RunName;
use crate::model::lifecycle::{PhaseState, RunRow};

fn update(
    task: &Task,
    run: &RunName,
    warn: Warn,
    change: impl FnOnce(&RunIndex, &TaskLock, &Started) -> Result<()>,
) {
    let started = Started {
        task_key: task.key.to_string(),
        task_type: run.task_type.to_string(),
        sequence: run.sequence,
        project_root: task.project.root.clone(),
        run_manifest: run.run_manifest.clone(),
    };
    let changed = disk::home().and_then(|home| {
        let index = RunIndex::at(&home);
        change(&index, &index.lock_task(&started.task_key)?, &started)
    });
    if let Err(error) = changed {
        warn(&format!("The run index was not updated. {error}"));
    }
}

pub fn note_start(task: &Task, run: &RunName, warn: Warn) {
    update(task, run, warn, |index, held, started| index.record_start(held, started, Timestamp::now()));
}

pub fn note_end(task: &Task, run: &RunName, passed: bool, warn: Warn) {
    update(task, run, warn, |index, held, started| index.settle(held, started, passed, Timestamp::now()));
}

pub fn note_publication(task: &Task, run: &RunName, warn: Warn) {
    update(task, run, warn, |index, held, started| index.complete_earlier(held, started, Timestamp::now()));
}

/// One step of a lifecycle ends at most one run and begins one, so the last two are all that can have changed.
pub fn note_phases(task: &Task, runs: &[RunRow], warn: Warn) {
    for run in &runs[runs.len().saturating_sub(2)..] {
        let status = match run.state {
            PhaseState::Completed => RunStatus::Completed,
            PhaseState::Skipped => RunStatus::Aborted,
            PhaseState::NotStarted | PhaseState::InProgress | PhaseState::Blocked => RunStatus::Running,
        };
        update(task, &run.name, warn, |index, held, started| {
            index.mirror(held, started, status, Timestamp::now())
        });
    }
}
