//! What an audit gathers, before it is sorted by run.

use std::collections::BTreeSet;

use crate::base::error::Result;
use crate::base::text;
use crate::model::{AuditFinding, AuditedRun, Grade, Manifest, TaskKey};
use crate::project::damage;

/// What a task's log says about its runs and invocations today. Runs are named by their folded paths.
#[derive(Default)]
pub struct Standing {
    /// The invocations whose last attempt has failed or was interrupted, and that the task cannot do without.
    pub held_up_by: BTreeSet<String>,
    /// Those that have work left, which waits for no decision and which no command is doing.
    pub abandoned_runs: BTreeSet<String>,
    /// Those that have published a revision, and so owe a final report.
    pub publishing_runs: BTreeSet<String>,
    /// The command that goes on with the task.
    pub next: Option<String>,
}

pub struct Findings {
    task: TaskKey,
    /// Each with the folded path of its run's manifest, where it belongs to a run.
    found: Vec<(Option<String>, AuditFinding)>,
}

pub fn finding(code: &str, grade: Grade, message: impl Into<String>) -> AuditFinding {
    let (code, message) = (code.into(), message.into());
    AuditFinding { code, grade, message, cause: None, remedy: None, log_path: None, next: None }
}

pub fn failure_if(holds_the_task_up: bool) -> Grade {
    if holds_the_task_up { Grade::Failure } else { Grade::Advisory }
}

impl Findings {
    pub fn new(task: &TaskKey) -> Self {
        Self { task: task.clone(), found: Vec::new() }
    }

    pub fn add(&mut self, run: Option<&str>, finding: AuditFinding) {
        self.found.push((run.map(text::fold), finding));
    }

    pub fn count_of_failures(&self) -> usize {
        self.found.iter().filter(|(_, finding)| finding.grade == Grade::Failure).count()
    }

    /// Turns an error into a finding. Several parts of an audit may stumble over one file, which is told of once.
    pub fn readable<T>(&mut self, read: Result<T>) -> Option<T> {
        let error = match read {
            Ok(value) => return Some(value),
            Err(error) => error,
        };
        if self.found.iter().all(|(_, earlier)| earlier.message != error.message) {
            let (advice, command) = damage::advice_and_command(&error);
            let unreadable = AuditFinding {
                cause: Some(error.code),
                remedy: Some(advice).filter(|advice| !advice.is_empty()),
                next: Some(command.unwrap_or_else(|| self.task.command("repair", "--dry-run"))),
                ..finding("unreadable", Grade::Failure, error.message)
            };
            self.add(None, unreadable);
        }
        None
    }

    /// The findings that belong to none of these runs, and each run with its own.
    pub fn by_run(mut self, runs: &[Manifest]) -> (Vec<AuditFinding>, Vec<AuditedRun>) {
        let with_its_findings = |run: &Manifest| {
            let path = Some(text::fold(&run.path()));
            let own = self.found.extract_if(.., |(of, _)| *of == path).map(|(_, finding)| finding);
            AuditedRun { run: run.name(), ok: true, findings: own.collect() }
        };
        let runs = runs.iter().map(with_its_findings).collect();
        (self.found.into_iter().map(|(_, finding)| finding).collect(), runs)
    }
}
