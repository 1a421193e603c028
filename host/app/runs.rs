//! Keeps the run index up to date. It is one person's convenience, so its trouble is only a warning.

use jiff::Timestamp;

use crate::base::disk;
use crate::base::error::{Result, Warn};
use crate::client::task::Task;
use crate::home::run_index::{RunIndex, RunStatus, Started, TaskLock};
use crate::model::lifecycle::{PhaseState, RunRow};
use crate::model::{RunName, TaskType};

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

/// The runs of a lifecycle, as this command has last told the index of them.
#[derive(Default)]
pub struct NotedPhases(Vec<RunRow>);

impl NotedPhases {
    /// Up to a plan, one step ends at most one run and begins one. After it, several stages' runs can be open at once.
    pub fn note(&mut self, task: &Task, runs: &[RunRow], warn: Warn) {
        let of_building = runs.iter().rev().take_while(|run| run.name.task_type > TaskType::Planning).count();
        let is_known = |run: &RunRow| {
            self.0.iter().any(|it| it.name.run_manifest == run.name.run_manifest && it.state == run.state)
        };
        let is_recent = |place: usize| !self.0.is_empty() || place + of_building + 2 >= runs.len();
        for (_, run) in runs.iter().enumerate().filter(|(place, run)| is_recent(*place) && !is_known(run)) {
            let status = match run.state {
                PhaseState::Completed => RunStatus::Completed,
                PhaseState::Skipped => RunStatus::Aborted,
                PhaseState::NotStarted | PhaseState::InProgress | PhaseState::Blocked => RunStatus::Running,
            };
            update(task, &run.name, warn, |index, held, started| {
                index.mirror(held, started, status, Timestamp::now())
            });
        }
        self.0 = runs.into();
    }
}
