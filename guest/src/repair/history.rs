//! Finds the records that git has and a log lacks. Whoever resolves a conflict by taking one side's file leaves a sound
//! log, and nothing in it shows that the other side's records are gone.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::error::Result;
use crate::base::wit::LogsAtCommit;
use crate::model::{CarryOutcome, Event, Kinds, OnlyInGit};
use crate::store::io::{Folder, STORED_LIMIT};
use crate::store::log::{Line, Record};
use crate::store::merge::rows::Mergeable;

/// How many records there are of each kind and wording. They are compared by those, because a repair changes a record's
/// id and references, and counts the same words from two authors once.
type Counts = BTreeMap<(String, String), u32>;

fn records_in<E: Mergeable>(text: &str) -> impl Iterator<Item = CarryOutcome> {
    let mut seen = BTreeSet::new();
    let lines = text.lines().map(|line| line.trim_start_matches('\u{feff}').trim_ascii());
    let parsed = lines.filter(move |line| seen.insert(*line)).flat_map(|line| Line::parse(line, String::new));
    parsed.map(|line| line.record).map(|record: Record<E>| CarryOutcome::of(&record, None))
}

/// Returns the records of `text` that were not accounted for until now.
fn account_for<E: Mergeable>(text: &str, accounted_for: &mut Counts) -> Vec<CarryOutcome> {
    let (mut in_text, mut new) = (Counts::new(), Vec::new());
    for record in records_in::<E>(text) {
        let likeness = (record.kind.clone(), record.text.clone());
        let count = in_text.entry(likeness.clone()).or_default();
        let known = accounted_for.entry(likeness).or_default();
        *count += 1;
        if count > known {
            *known += 1;
            new.push(record);
        }
    }
    new
}

/// The records that the log has neither before its repair nor after it. Each is listed once, under the first commit
/// that has it.
pub fn only_in_git<E: Mergeable>(
    folder: &Folder,
    mended: &Folder,
    commits: &[LogsAtCommit],
) -> Result<Vec<OnlyInGit>> {
    if commits.is_empty() {
        return Ok(Vec::new());
    }
    let mut accounted_for = Counts::new();
    for version in [folder, mended] {
        let bytes = version.bytes(E::FILE, STORED_LIMIT)?.unwrap_or_default();
        account_for::<E>(&String::from_utf8_lossy(&bytes), &mut accounted_for);
    }
    let mut found = Vec::new();
    for LogsAtCommit { commit, records, links } in commits {
        let lines = if E::FILE == Event::FILE { records } else { links };
        let records = account_for::<E>(lines, &mut accounted_for);
        if !records.is_empty() {
            found.push(OnlyInGit { path: folder.shown(E::FILE), commit: commit.clone(), records });
        }
    }
    Ok(found)
}
