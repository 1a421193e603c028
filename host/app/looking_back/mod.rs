//! Looking back at a project's runs: what they cost, what went wrong, their logs, and a file for a bug report.

pub mod audit;
pub mod error_zip;
pub mod logs;
pub mod usage;

use crate::base::error::Result;
use crate::client::project::Project;
use crate::client::task::Task;

/// A discarded task has still cost money and left logs, but nobody needs to hear what holds it up.
#[derive(Clone, Copy, PartialEq)]
enum Discarded {
    Included,
    LeftOut,
}

/// The task that the user has named, or else all of the project's.
fn named_or_all(project: &Project, named: Option<Task>, discarded: Discarded) -> Result<Vec<Task>> {
    if let Some(task) = named {
        return Ok(vec![task]);
    }
    let listed = project.list_tasks()?.tasks.into_iter();
    let wanted = listed.filter(|task| discarded == Discarded::Included || !task.discarded);
    wanted.map(|task| project.task_at(task.place)).collect()
}
