//! What `check` covers in a project, so that it never passes only because it found nothing.

use super::briefs;
use crate::base::error::Result;
use crate::base::wit::Task;
use crate::discussion::listing::is_discussion;
use crate::followup::links::Links;
use crate::lifecycle::session::has_lifecycle;
use crate::model::{CheckScope, TaskPlace};
use crate::store::io::{Folder, Host};
use crate::store::tasks::{self, FiledTask};

pub fn of(host: &dyn Host, project_name: &str) -> Result<CheckScope> {
    let store = Folder::store(host, None)?;
    let (project, _) = tasks::project_id(&store, project_name)?;
    let tasks = tasks::filed(&store, &project)?;
    let discussions: Vec<_> = tasks.iter().filter(|task| is_discussion(task)).collect();
    let briefs = briefs::unlinked(&store, &project, &discussions)?;
    let elsewhere = briefs.iter().filter(|brief| brief.is_pinned_elsewhere(&discussions));
    let checked = discussions.iter().filter(|task| task.filing.discarded.is_none() || has_follow_ups(task));
    let is_run = |task: &&FiledTask| {
        task.filing.discarded.is_none() && has_lifecycle(&task.folder) && !is_discussion(task)
    };
    Ok(CheckScope {
        discussions: checked.map(|task| place(task)).collect(),
        lifecycles: tasks.iter().filter(is_run).map(place).collect(),
        problems: briefs.iter().filter_map(|brief| brief.problem.clone()).collect(),
        pinned_elsewhere: elsewhere.map(|brief| brief.path.clone()).collect(),
    })
}

fn place(task: &FiledTask) -> TaskPlace {
    let Task { key, folder } = task.located();
    TaskPlace { key, folder }
}

/// Discarding must not become a way past the gate, so links that cannot be read count as follow-ups.
fn has_follow_ups(task: &FiledTask) -> bool {
    Links::read(&task.folder, &task.key).ok().is_none_or(|links| {
        links.current().iter().any(|link| links.retirement(&link.of).is_none())
            || links.exports().iter().any(|export| links.export_retirement(&export.of).is_none())
    })
}
