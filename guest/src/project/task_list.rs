//! Every task that has left something in the store, whatever its kind.

use crate::base::error::Result;
use crate::base::wit::Task;
use crate::discussion::listing::is_discussion;
use crate::lifecycle::session::has_lifecycle;
use crate::model::{ListedTask, TaskList, TaskPlace};
use crate::store::io::Host;
use crate::store::tasks::{self, FiledTask};

pub fn of(host: &dyn Host, project_name: &str) -> Result<TaskList> {
    let has_begun = |task: &&FiledTask| {
        let has_runs = || task.folder.entries("runs").is_ok_and(|task_types| !task_types.is_empty());
        is_discussion(task) || has_lifecycle(&task.folder) || has_runs()
    };
    let listed = |task: &FiledTask| {
        let Task { key, folder } = task.located();
        ListedTask { place: TaskPlace { key, folder }, discarded: task.filing.discarded.is_some() }
    };
    Ok(TaskList {
        tasks: tasks::of_project(host, project_name)?.iter().filter(has_begun).map(listed).collect(),
    })
}
