//! The gate for CI, over one task or over all that a store holds.

use std::collections::BTreeSet;

use super::briefs;
use crate::base::error::{Error, Result};
use crate::base::wit::Call;
use crate::discussion::listing::is_discussion;
use crate::discussion::publication::replay as discussion;
use crate::followup::links::Links;
use crate::followup::views;
use crate::lifecycle::replay as lifecycle;
use crate::lifecycle::session::has_lifecycle;
use crate::model::{CheckReport, CheckedStore, Filing, Standing, TaskKey};
use crate::store::io::{Folder, Host};
use crate::store::tasks::{self, FiledTask, task_folder};

/// `local` passes over the follow-ups in other projects.
pub fn task(host: &dyn Host, call: &Call, local: bool) -> Result<CheckReport> {
    let (task, folder) = task_folder(host, call)?;
    Ok(report(host, call, &task, folder, local)?.0)
}

/// With the other projects that hold one of its follow-ups.
fn report(
    host: &dyn Host,
    call: &Call,
    task: &TaskKey,
    folder: Folder,
    local: bool,
) -> Result<(CheckReport, Vec<String>)> {
    let (session, mut problems) = discussion::verified_in(host, call, task, folder.clone())?;
    let standings = views::of_briefs_and_exports(&session, local)?;
    problems.extend(lifecycle::verified_in(host, call, task, folder)?.1);
    let linked_projects = standings.iter().filter_map(|it| it.target_project_root.clone()).collect();
    let (failing, passing): (Vec<_>, Vec<_>) = standings.into_iter().partition(Standing::fails_check);
    let ok = problems.is_empty() && failing.is_empty();
    Ok((
        CheckReport { task_key: task.clone(), ok, problems, failing, passing: passing.len() },
        linked_projects,
    ))
}

/// One of the equal parts into which a host has cut the check of a store.
#[derive(Clone, Copy)]
pub struct Part {
    index: u64,
    count: u64,
}

impl Part {
    pub fn new(index: u32, count: u32) -> Result<Self> {
        if index >= count {
            return Err(Error::new(
                "usage",
                format!("There is no part {index} among {count}, counted from 0."),
            ));
        }
        Ok(Self { index: index.into(), count: count.into() })
    }

    fn of<T>(self, all: &[T]) -> &[T] {
        let start_of = |index: u64| (all.len() as u64 * index / self.count) as usize;
        &all[start_of(self.index)..start_of(self.index + 1)]
    }
}

/// It also looks at the briefs that no discussion tracks, so that it never passes only because it found nothing.
pub fn store(host: &dyn Host, project_name: &str, local: bool, part: Part) -> Result<CheckedStore> {
    let store = Folder::store(host, None)?;
    let (project, _) = tasks::project_id(&store, project_name)?;
    let tasks = tasks::filed(&store, &project)?;
    let (discussions, others): (Vec<_>, Vec<_>) = tasks.iter().partition(|task| is_discussion(task));
    let briefs = if part.index == 0 { briefs::unlinked(&store, &project, &discussions)? } else { Vec::new() };
    let elsewhere = briefs.iter().filter(|brief| brief.is_pinned_elsewhere(&discussions));

    let mut linked_projects = BTreeSet::new();
    let mut check = |task: &&FiledTask| {
        let (report, linked) = report_or_failure(host, task, local);
        linked_projects.extend(linked);
        report
    };
    let is_kept = |task: &FiledTask| task.filing.discarded.is_none();
    let checked = part.of(&discussions).iter().filter(|task| is_kept(task) || has_follow_ups(task));
    let begun = part.of(&others).iter().filter(|task| is_kept(task) && has_lifecycle(&task.folder));
    Ok(CheckedStore {
        discussions: checked.map(&mut check).collect(),
        lifecycles: begun.map(&mut check).collect(),
        problems: briefs.iter().filter_map(|brief| brief.problem.clone()).collect(),
        pinned_elsewhere: elsewhere.map(|brief| brief.path.clone()).collect(),
        linked_projects: linked_projects.into_iter().collect(),
    })
}

/// A task that cannot be read fails the gate, and the others are still checked.
fn report_or_failure(host: &dyn Host, task: &FiledTask, local: bool) -> (CheckReport, Vec<String>) {
    let call = Call { task: task.key.to_string(), now: String::new(), run: None, user_name: None };
    let checked = Filing::read_if_sound(&task.folder)
        .and_then(|_| report(host, &call, &task.key, task.folder.clone(), local));
    checked
        .unwrap_or_else(|error| (CheckReport::unreadable(&task.key, error.message, error.hints), Vec::new()))
}

/// Discarding must not become a way past the gate, so links that cannot be read count as follow-ups.
fn has_follow_ups(task: &FiledTask) -> bool {
    Links::read(&task.folder, &task.key).ok().is_none_or(|links| {
        links.current().iter().any(|link| links.retirement(&link.of).is_none())
            || links.exports().iter().any(|export| links.export_retirement(&export.of).is_none())
    })
}
