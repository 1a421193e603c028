//! Where a task stands once it is repaired.

use std::collections::BTreeSet;

use super::preview::Preview;
use crate::base::error::{OkUnlessIo, Result};
use crate::base::wit::Call;
use crate::discussion::state::Discussion;
use crate::followup::views;
use crate::model::lifecycle::LifecycleEvent;
use crate::model::{CarryOutcome, Event, LinkEvent, LogEnd, RepairedState, TaskKey};
use crate::project::check;
use crate::store::io::Folder;
use crate::store::log::{Log, Record};
use crate::store::merge::rows::Mergeable;
use crate::store::tasks::task_folder;

pub fn after(preview: &Preview, call: &Call, discussion: &Discussion) -> Result<RepairedState> {
    let (task, folder) = task_folder(preview, call)?;
    let ends = [
        log_end::<Event>(&folder, &task)?,
        log_end::<LinkEvent>(&folder, &task)?,
        log_end::<LifecycleEvent>(&folder, &task)?,
    ];
    let check = check::task(preview, call, false)?;
    Ok(RepairedState {
        phase: discussion.phase(),
        missing_run_files: missing_run_files(&folder, discussion)?,
        log_ends: ends.into_iter().flatten().collect(),
        follow_ups: views::links(preview, call)?.links,
        problems: check.problems,
        passes_check: check.ok,
    })
}

/// A revert deletes the files of a run together with its records, and only the records are put back.
fn missing_run_files(folder: &Folder, discussion: &Discussion) -> Result<Vec<String>> {
    let runs = discussion.starts.iter().map(|start| &start.origin);
    let runs = runs.chain(discussion.cycles.iter().map(|cycle| &cycle.origin)).flat_map(|origin| &origin.run);
    let results = discussion.results.iter().map(|result| &result.path);
    let votes = discussion.closes.iter().map(|close| &close.state_path);
    let (task_folder, mut missing) = (discussion.task.path(""), Vec::new());
    for path in runs.chain(results).chain(votes).collect::<BTreeSet<_>>() {
        if let Some(file) = path.strip_prefix(&task_folder)
            && matches!(folder.exists(file).ok_unless_io()?, Some(false))
        {
            missing.push(path.clone());
        }
    }
    Ok(missing)
}

/// None for a log without records.
fn log_end<E: Mergeable>(folder: &Folder, task: &TaskKey) -> Result<Option<LogEnd>> {
    let mut last = None;
    let log = Log::read(folder, task, &mut |record: Record<E>, _| last = Some(record))?;
    Ok(last.map(|last| LogEnd {
        path: folder.shown(E::FILE),
        records: log.count(),
        last: CarryOutcome::of(&last, Some(last.id)),
    }))
}
