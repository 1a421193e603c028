//! `run-audit`. The component judges. The host adds what only it can know: whether a command is at work.

use serde::Serialize;

use super::{Discarded, named_or_all};
use crate::app::{dispatch, lifecycle};
use crate::base::disk;
use crate::base::error::Result;
use crate::client::project::Project;
use crate::client::task::Task;
use crate::model::{TaskAudit, TaskKey};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RunAudit {
    /// No task has a failure.
    pub ok: bool,
    /// Those with a failure come first.
    pub tasks: Vec<TaskAudit>,
    /// The tasks whose workers a command is running, so that their findings may yet change.
    pub working: Vec<TaskKey>,
}

/// Without a task, it covers all that are not discarded.
pub fn of(project: &Project, named: Option<Task>) -> Result<RunAudit> {
    let (mut tasks, mut working) = (Vec::new(), Vec::new());
    for task in named_or_all(project, named, Discarded::LeftOut)? {
        let is_working = is_working(&task);
        let audit = task.audit_runs(is_working)?;
        working.extend(is_working.then(|| audit.task_key.clone()));
        tasks.push(audit);
    }
    tasks.sort_by_key(|task| task.ok);
    Ok(RunAudit { ok: tasks.iter().all(|task| task.ok), tasks, working })
}

pub(super) fn is_working(task: &Task) -> bool {
    [dispatch::LOCK_FILE, lifecycle::WHILE_RUNNING].into_iter().any(|lock| is_held(task, lock))
}

/// A lock that cannot be opened, as in a read-only checkout, is taken for free. None is made where there was none.
fn is_held(task: &Task, lock: &str) -> bool {
    let probe = || -> Result<bool> {
        let files = task.files()?;
        Ok(files.read(lock, 0, 0)?.is_some() && !disk::try_lock(&files.lock_file(lock)?, lock)?)
    };
    probe().unwrap_or(false)
}
