//! Mends a task after a git merge, revert or cherry-pick. Everything is worked out before the first write, so a
//! refusal changes nothing.

use super::history;
use super::lifecycle::{self, LifecycleRecords};
use super::links::LinkRecords;
use super::mended::Mended;
use super::preview::Preview;
use super::records::Records;
use super::{adoptions, choice, files, revisions, state};
use crate::base::error::{Error, Result};
use crate::base::wit::{Call, LogsAtCommit};
use crate::discussion::state::Discussion;
use crate::followup::links::Links;
use crate::lifecycle::session::{is_started, renew_derived_files};
use crate::lifecycle::state::Lifecycle;
use crate::model::lifecycle::LifecycleEvent;
use crate::model::{
    Branch, Event, Kinds, LinkEvent, Origin, RepairReport, Repaired, RepairedFile, RepairedLog, TaskKey, USER,
};
use crate::store::io::{Folder, Host, STORED_LIMIT};
use crate::store::log::{Log, Record};
use crate::store::merge::carry::{Judge, Merge};
use crate::store::merge::rows::Mergeable;
use crate::store::merge::sides::{self, Gaps, Split};
use crate::store::tasks::task_folder;

struct Broken<E> {
    original: Vec<u8>,
    split: Split<E>,
}

fn take_apart<E: Mergeable>(folder: &Folder, task: &TaskKey, gaps: Gaps) -> Result<Broken<E>> {
    let original = folder.bytes(E::FILE, STORED_LIMIT)?.unwrap_or_default();
    let split = sides::split(&original, task, &folder.shown(E::FILE), gaps)?;
    Ok(Broken { original, split })
}

/// None for a log that can be read.
fn broken<E: Mergeable>(folder: &Folder, task: &TaskKey, gaps: Gaps) -> Result<Option<Broken<E>>> {
    let Err(damage) = Log::read::<E>(folder, task, &mut |_, _| {}) else { return Ok(None) };
    match take_apart(folder, task, gaps)? {
        log if log.split.is_tangled => Ok(Some(log)),
        _ => Err(damage),
    }
}

/// The log of links also needs mending where it can be read but lacks an adoption.
fn broken_links(folder: &Folder, task: &TaskKey, gaps: Gaps) -> Result<Option<Broken<LinkEvent>>> {
    match broken(folder, task, gaps)? {
        None if !adoptions::lost(&Links::read(folder, task)?).is_empty() => {
            take_apart(folder, task, gaps).map(Some)
        }
        log => Ok(log),
    }
}

fn mend<J: Judge>(
    log: Broken<J::Event>,
    kept: usize,
    task: &TaskKey,
    judge: &mut J,
) -> Result<(Mended, RepairReport)> {
    let Merge { text, report, .. } = Merge::of(&log.split, kept, task, judge)?;
    if text.len() > STORED_LIMIT {
        return Err(Error::new("too-large", "The mended log would be over the limit of 256 MiB."));
    }
    Ok((Mended { file: <J::Event as Kinds>::FILE.into(), original: log.original, text }, report))
}

pub fn repair(host: &dyn Host, call: &Call, dry_run: bool) -> Result<Repaired> {
    with_history(host, call, dry_run, false, Vec::new())
}

pub fn with_history(
    host: &dyn Host,
    call: &Call,
    dry_run: bool,
    without_missing: bool,
    commits: Vec<LogsAtCommit>,
) -> Result<Repaired> {
    let _lock = (!dry_run).then(|| host.lock()).transpose()?;
    let (task, folder) = task_folder(host, call)?;
    let gaps = if without_missing { Gaps::Close } else { Gaps::Refuse };
    let origin =
        Origin { author: USER.into(), author_name: call.user_name.clone(), at: call.now.clone(), run: None };
    let (mut records, mut logs) = (Records { state: Discussion::new(&task), origin }, Vec::new());
    if let Some(log) = broken::<Event>(&folder, &task, gaps)? {
        let kept = choice::kept_side(&log.split, &folder, &task)?;
        logs.push(mend(log, kept, &task, &mut records)?);
    } else {
        Log::read(&folder, &task, &mut |record: Record<Event>, _| records.evolve(record))?;
    }
    if let Some(log) = broken::<LifecycleEvent>(&folder, &task, gaps)? {
        let kept = lifecycle::kept_side(&log.split.sides);
        logs.push(mend(log, kept, &task, &mut LifecycleRecords::new(Lifecycle::new(&task)))?);
    }
    let branch = logs.first().and_then(|(_, report)| report.kept_side).unwrap_or(Branch::Ours);
    if let Some(log) = broken_links(&folder, &task, gaps)? {
        let mut links = LinkRecords::new(&records.state);
        let kept = links.kept_side(&log.split.sides, branch);
        logs.push(mend(log, kept, &task, &mut links)?);
    }
    let files = files::settle(&folder, branch)?;
    // `records.jsonl` comes last: it says which branch is kept, should an interruption call for a second run.
    let mended = || files.iter().rev().chain(logs.iter().rev().map(|(mended, _)| mended));
    let texts = || mended().map(|mended| (&mended.file, &mended.text));
    let (_, mended_folder) = task_folder(&Preview::new(host, texts()), call)?;
    let rebuilt = revisions::missing(&mended_folder, &records.state)?;

    let preview = Preview::new(host, texts().chain(rebuilt.iter().map(|it| (&it.file, &it.text))));
    let state = state::after(&preview, call, &records.state)?;
    let mut only_in_git = history::only_in_git::<Event>(&folder, &mended_folder, &commits)?;
    only_in_git.extend(history::only_in_git::<LinkEvent>(&folder, &mended_folder, &commits)?);

    if !dry_run {
        for revision in &rebuilt {
            folder.create(&revision.file, revision.text.as_bytes())?;
        }
        for mended in mended() {
            folder.create(&mended.saved_as(), &mended.original)?;
            folder.replace(&mended.file, &mended.text)?;
        }
        // A plan's manifest must not go on saying "approved" where the other branch's rejection has won.
        if is_started(&folder)? {
            renew_derived_files(host, call)?;
        }
    }
    let located = |mended: &Mended| RepairedFile {
        path: folder.shown(&mended.file),
        saved_as: folder.shown(&mended.saved_as()),
    };
    Ok(Repaired {
        task_key: task,
        dry_run,
        sound: logs.is_empty() && files.is_empty() && rebuilt.is_empty(),
        logs: logs
            .into_iter()
            .map(|(mended, report)| RepairedLog { file: located(&mended), report })
            .collect(),
        files: files.iter().map(located).collect(),
        rebuilt: rebuilt.iter().map(|revision| folder.shown(&revision.file)).collect(),
        only_in_git,
        state,
    })
}
