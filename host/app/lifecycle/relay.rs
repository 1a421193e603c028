//! Passes a task's progress on to a front. It gives each note only once, and says which stage a worker is of.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use crate::app::dispatch::Observer;
use crate::model::lifecycle::StageRow;

pub struct Relay<'a> {
    observer: &'a dyn Observer,
    stage: Option<u32>,
    told: Mutex<BTreeSet<String>>,
}

impl<'a> Relay<'a> {
    pub fn new(observer: &'a dyn Observer, stage: Option<u32>) -> Self {
        Self { observer, stage, told: Mutex::default() }
    }
}

impl Observer for Relay<'_> {
    fn begin(&self, invocation: &str, worker: &str, duty: &str) {
        let label = self.stage.map_or(worker.into(), |stage| format!("stage {stage}: {worker}"));
        self.observer.begin(invocation, &label, duty);
    }

    fn update(&self, invocation: &str, activity: &str) {
        self.observer.update(invocation, activity);
    }

    fn end(&self, invocation: &str, outcome: &str, succeeded: bool) {
        self.observer.end(invocation, outcome, succeeded);
    }

    fn stage_moved(&self, row: &StageRow, doing: &str) {
        self.observer.stage_moved(row, doing);
    }

    /// One stage cannot say that of the others.
    fn all_finished(&self) {
        if self.stage.is_none() {
            self.observer.all_finished();
        }
    }

    fn note(&self, message: &str) {
        if self.told.lock().unwrap_or_else(PoisonError::into_inner).insert(message.into()) {
            self.observer.note(message);
        }
    }
}
