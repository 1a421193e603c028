//! Finds a project's discussions.

use crate::base::error::{Error, Result};
use crate::base::wit::Task;
use crate::model::{Event, Kinds, LinkEvent, Revision};
use crate::store::io::Host;
use crate::store::tasks::{self, FiledTask};

/// A task that cannot be opened, or has lost its log, counts too, so that `check` does not pass over it.
pub fn is_discussion(task: &FiledTask) -> bool {
    let traces = [Event::FILE, LinkEvent::FILE, &Revision::file(1)].map(String::from);
    traces.iter().any(|file| task.folder.exists(file).unwrap_or(true))
}

fn not_discarded(tasks: &[FiledTask]) -> Vec<Task> {
    let is_listed = |task: &&FiledTask| task.filing.discarded.is_none() && is_discussion(task);
    tasks.iter().filter(is_listed).map(FiledTask::located).collect()
}

/// The discussions that are not discarded.
pub fn list(host: &dyn Host, project_name: &str) -> Result<Vec<Task>> {
    Ok(not_discarded(&tasks::of_project(host, project_name)?))
}

/// The task that a person typed, or else the project's only discussion.
pub fn resolve(host: &dyn Host, typed: Option<&str>, project_name: &str, may_be_new: bool) -> Result<Task> {
    if let Some(typed) = typed {
        return tasks::resolve(host, typed, project_name, may_be_new);
    }
    let all = tasks::of_project(host, project_name)?;
    let listed = not_discarded(&all);
    if listed.is_empty() && all.iter().any(|task| task.filing.discarded.is_some()) {
        let message = "Every discussion of this project is discarded, so name the one that you mean.";
        return Err(Error::new("unknown-task", message).hint("okstra status --all"));
    }
    tasks::only(listed, "This project has several discussions")
}
