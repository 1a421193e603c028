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

/// The discussions that are not discarded.
pub fn list(host: &dyn Host, project_name: &str) -> Result<Vec<Task>> {
    let is_listed = |task: &&FiledTask| task.filing.discarded.is_none() && is_discussion(task);
    Ok(tasks::of_project(host, project_name)?.iter().filter(is_listed).map(FiledTask::located).collect())
}

/// The task that a person typed, or else the project's only discussion.
pub fn resolve(host: &dyn Host, typed: Option<&str>, project_name: &str, may_be_new: bool) -> Result<Task> {
    match typed {
        Some(typed) => tasks::resolve(host, typed, project_name, may_be_new),
        None => {
            tasks::only(list(host, project_name)?, "This project has several discussions").map_err(|error| {
                let has_discarded = tasks::of_project(host, project_name)
                    .is_ok_and(|tasks| tasks.iter().any(|task| task.filing.discarded.is_some()));
                if error.code == "unknown-task" && has_discarded {
                    Error::new(
                        "unknown-task",
                        "Every discussion of this project is discarded, so name the one that you mean.",
                    )
                    .hint("okstra status --all")
                } else {
                    error
                }
            })
        }
    }
}
