//! Mends a task after a git merge. Everything is worked out before the first write, so a refusal changes nothing.

use super::links::LinkRecords;
use super::mended::Mended;
use super::records::Records;
use super::{choice, files};
use crate::base::error::{Error, Result};
use crate::base::wit::Call;
use crate::discussion::state::Discussion;
use crate::model::{
    Branch, Event, Kinds, LinkEvent, Origin, RepairReport, Repaired, RepairedFile, RepairedLog, TaskKey, USER,
};
use crate::store::io::{Folder, Host, STORED_LIMIT};
use crate::store::log::{Log, Record};
use crate::store::merge::carry::{Judge, Merge};
use crate::store::merge::sides::{self, Mergeable, Side};
use crate::store::tasks::task_folder;

struct Broken<E> {
    original: Vec<u8>,
    sides: Vec<Side<E>>,
}

/// None for a sound log.
fn broken<E: Mergeable>(folder: &Folder, task: &TaskKey) -> Result<Option<Broken<E>>> {
    let Err(damage) = Log::read::<E>(folder, task, &mut |_, _| {}) else { return Ok(None) };
    let Some(original) = folder.bytes(E::FILE, STORED_LIMIT)? else { return Err(damage) };
    match sides::split(&original, task, &folder.shown(E::FILE))? {
        sides if sides.is_empty() => Err(damage),
        sides => Ok(Some(Broken { original, sides })),
    }
}

fn mend<J: Judge>(
    log: Broken<J::Event>,
    kept: usize,
    task: &TaskKey,
    judge: &mut J,
) -> Result<(Mended, RepairReport)> {
    let Merge { text, report, .. } = Merge::of(log.sides, kept, task, judge)?;
    if text.len() > STORED_LIMIT {
        return Err(Error::new("too-large", "The mended log would be over the limit of 256 MiB."));
    }
    Ok((Mended { file: <J::Event as Kinds>::FILE.into(), original: log.original, text }, report))
}

pub fn repair(host: &dyn Host, call: &Call, dry_run: bool) -> Result<Repaired> {
    let _lock = (!dry_run).then(|| host.lock()).transpose()?;
    let (task, folder) = task_folder(host, call)?;
    let origin =
        Origin { author: USER.into(), author_name: call.user_name.clone(), at: call.now.clone(), run: None };
    let (mut records, mut logs) = (Records { state: Discussion::new(&task), origin }, Vec::new());
    if let Some(log) = broken::<Event>(&folder, &task)? {
        let kept = choice::kept_side(&log.sides, &folder, &task)?;
        logs.push(mend(log, kept, &task, &mut records)?);
    } else {
        Log::read(&folder, &task, &mut |record: Record<Event>, _| records.evolve(record))?;
    }
    let branch = logs.first().and_then(|(_, report)| report.kept_side).unwrap_or(Branch::Ours);
    if let Some(log) = broken::<LinkEvent>(&folder, &task)? {
        let mut links = LinkRecords::new(&records.state);
        let kept = links.kept_side(&log.sides, branch);
        logs.push(mend(log, kept, &task, &mut links)?);
    }
    let files = files::settle(&folder, branch)?;
    if !dry_run {
        // `records.jsonl` comes last: it says which branch is kept, should an interruption call for a second run.
        for mended in files.iter().rev().chain(logs.iter().rev().map(|(mended, _)| mended)) {
            folder.create(&mended.saved_as(), &mended.original)?;
            folder.replace(&mended.file, &mended.text)?;
        }
    }
    let located = |mended: &Mended| RepairedFile {
        path: folder.shown(&mended.file),
        saved_as: folder.shown(&mended.saved_as()),
    };
    Ok(Repaired {
        task_key: task,
        dry_run,
        sound: logs.is_empty() && files.is_empty(),
        logs: logs
            .into_iter()
            .map(|(mended, report)| RepairedLog { file: located(&mended), report })
            .collect(),
        files: files.iter().map(located).collect(),
    })
}
