//! Finds a project's discussions.

use crate::base::error::Result;
use crate::base::wit::Task;
use crate::model::{Event, Kinds, LinkEvent, Revision};
use crate::store::io::Host;
use crate::store::tasks;

pub fn list(host: &dyn Host, project_name: &str) -> Result<Vec<Task>> {
    // A task that cannot be opened, or has lost its log, is listed too, so that `check` does not pass over it.
    let traces = [Event::FILE, LinkEvent::FILE, &Revision::file(1)].map(String::from);
    tasks::list(host, project_name, |folder| traces.iter().any(|file| folder.exists(file).unwrap_or(true)))
}

/// The task that a person typed, or else the project's only discussion.
pub fn resolve(host: &dyn Host, typed: Option<&str>, project_name: &str, may_be_new: bool) -> Result<Task> {
    match typed {
        Some(typed) => tasks::resolve(host, typed, project_name, may_be_new),
        None => tasks::only(list(host, project_name)?, "This project has several discussions"),
    }
}
