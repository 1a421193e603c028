//! Takes a log that git has merged apart into the logs of its branches.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::markers::{self, Numbered};
use super::rows::{Mergeable, Row, Rows};
use super::tangle::Tangle;
use crate::base::error::{Error, Result};
use crate::model::{Branch, RecordId, TaskKey};
use crate::store::log::{Line, Log, is_conflict_marker, is_torn};

/// More branches than anybody merges without repairing in between.
const MOST_SIDES: usize = 16;

pub struct Side<E> {
    /// None where the log had no markers.
    pub branch: Option<Branch>,
    pub rows: Rows<E>,
}

impl<E> Side<E> {
    pub fn text(&self) -> String {
        self.rows.iter().map(|row| row.raw.as_str()).collect()
    }

    pub fn events(&self) -> impl Iterator<Item = &E> {
        self.rows.iter().map(|row| &row.record.event)
    }

    /// How many records the two had before they parted.
    pub fn shared_with(&self, other: &Self) -> usize {
        self.rows.iter().zip(&other.rows).take_while(|(one, other)| one.line() == other.line()).count()
    }
}

/// What to do about a log from which a record is missing.
#[derive(Clone, Copy, PartialEq)]
pub enum Gaps {
    Refuse,
    /// The records after it are recorded again.
    Close,
}

/// A log, taken apart.
pub struct Split<E> {
    /// Each branch's log, ours first. One that is only the start of another is left out.
    pub sides: Vec<Side<E>>,
    /// The sides that lack a record. Their records can be carried, but never kept byte for byte.
    pub gapped_sides: Vec<Side<E>>,
    pub missing_before: Vec<RecordId>,
    /// The rows of batches that lack their end.
    pub cut_off: Rows<E>,
    /// How many records every side begins with.
    pub shared: usize,
    /// False when the bytes hold one plain log, so that no work of git's explains a fault in them.
    pub is_tangled: bool,
    ancestor_lines: BTreeSet<String>,
}

impl<E> Split<E> {
    /// Whether one side is without this row because a revert or a cherry-pick left it out. The ancestor's lines say
    /// so exactly. Without them, it may be true of any row past the end of a side that added nothing.
    pub fn is_left_out(&self, row: &Row<E>) -> bool {
        if self.ancestor_lines.is_empty() {
            self.sides.len() == 1 && self.gapped_sides.is_empty()
        } else {
            self.ancestor_lines.contains(row.line())
        }
    }

    fn add_side(&mut self, side: Side<E>) {
        if self.sides.iter().all(|other| other.shared_with(&side) < side.rows.len()) {
            self.sides.retain(|other| other.shared_with(&side) < other.rows.len());
            self.sides.push(side);
        }
    }
}

pub fn split<E: Mergeable>(bytes: &[u8], task: &TaskKey, shown_as: &str, gaps: Gaps) -> Result<Split<E>> {
    let text = String::from_utf8_lossy(bytes);
    let has_markers = text.lines().any(is_conflict_marker);
    let branches = if has_markers { &[Some(Branch::Ours), Some(Branch::Theirs)][..] } else { &[None] };
    let (mut found, mut gapped_sides, mut missing_before) = (Vec::new(), Vec::new(), Vec::new());
    for &branch in branches {
        let lines = markers::lines_of(bytes, branch.unwrap_or(Branch::Ours)).ok_or_else(|| {
            beyond_repair(format!("{shown_as} has a conflict that lacks its ======= line."))
        })?;
        let tangle = untangle(lines, task, shown_as, gaps)?;
        found.extend(tangle.sides.into_iter().map(|rows| Side { branch, rows }));
        gapped_sides.extend(tangle.gapped_sides.into_iter().map(|rows| Side { branch, rows }));
        missing_before.extend(tangle.missing_before);
    }
    missing_before.dedup();
    let mut split = Split {
        sides: Vec::new(),
        is_tangled: found.len() + gapped_sides.len() > 1,
        shared: found.iter().chain(&gapped_sides).map(|side| side.shared_with(&found[0])).min().unwrap_or(0),
        gapped_sides,
        missing_before,
        cut_off: Vec::new(),
        ancestor_lines: markers::ancestor_lines(&text).map(|line| line.trim_ascii().into()).collect(),
    };
    for mut side in found {
        // A batch that a crash cut short was never part of its log.
        let whole = Log::read_text::<E>(&side.text(), task, shown_as, &mut |_, _| {})?.count() as usize;
        split.cut_off.extend(side.rows.drain(whole..));
        split.shared = split.shared.min(whole);
        split.add_side(side);
    }
    let (sides, gapped_sides) = (&split.sides, &split.gapped_sides);
    let other_rows = || sides.iter().chain(gapped_sides).flat_map(|side| &side.rows);
    split.cut_off.retain(|row| other_rows().all(|other| other.line() != row.line()));
    Ok(split)
}

fn beyond_repair(message: String) -> Error {
    Error::damaged(message).hint(
        "Nothing was changed. Undo the edit, or get the conflict back with `git checkout --merge` and the file's path.",
    )
}

fn untangle<E: Mergeable>(
    lines: Vec<Numbered>,
    task: &TaskKey,
    shown_as: &str,
    gaps: Gaps,
) -> Result<Tangle<E>> {
    let (mut tangle, mut raw) = (Tangle::new(), String::new());
    for (number, bytes) in lines {
        let place = || format!("{shown_as}, line {number},");
        // A crash can leave NULs after a record that is whole.
        let stored = String::from_utf8_lossy(bytes).replace('\0', "");
        let line = stored.trim_start_matches('\u{feff}').trim_ascii();
        if line.is_empty() {
            raw.push_str(&stored);
            continue;
        }
        let record = match Line::<E>::parse(line, place) {
            Err(_) if is_torn(bytes.trim_ascii()) => continue,
            Ok(_) if str::from_utf8(bytes).is_err() => {
                return Err(beyond_repair(format!("{} is not UTF-8.", place())));
            }
            parsed => parsed?.record,
        };
        raw.extend([stored.as_str(), if stored.ends_with('\n') { "" } else { "\n" }]);
        let row = Rc::new(Row { record, raw: std::mem::take(&mut raw) });
        if !tangle.take(&row) {
            if gaps == Gaps::Refuse {
                let id = row.record.id;
                return Err(beyond_repair(format!(
                    "{} holds {id}, which continues no branch: a record before it is missing or edited.",
                    place()
                ))
                .hint(format!(
                    "If you took that record out on purpose, as for a revert or a cherry-pick: {}",
                    task.command("repair", "--without-missing")
                )));
            }
            tangle.take_after_gap(&row);
        }
        if tangle.sides.len() + tangle.gapped_sides.len() > MOST_SIDES {
            return Err(beyond_repair(format!("{shown_as} is over the limit of {MOST_SIDES} branches.")));
        }
    }
    Ok(tangle)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Channel, Confirmation, Decision, Event, Origin};

    fn task() -> TaskKey {
        TaskKey::parse("shop:main:limits").unwrap()
    }

    /// A log with a decision for each letter, and a confirmation for `!`.
    fn branch(letters: &str) -> Vec<String> {
        let mut log = Log::empty(&task(), String::new());
        let line = |letter: char| {
            let event = match letter {
                '!' => Event::Confirmed(Confirmation {
                    draft_version: log.version(),
                    direction: "Go".into(),
                    risk_confirmation: "Accepted".into(),
                    channel: Channel::Command,
                    revision_format: None,
                }),
                _ => Event::Decided(Decision { text: letter.into(), supersedes: None, reason: None }),
            };
            let origin = Origin { author: "user".into(), author_name: None, at: "now".into(), run: None };
            log.extend(vec![(origin, event)]).1
        };
        letters.chars().map(line).collect()
    }

    fn sides_of(parts: &[&[String]]) -> Result<Vec<String>> {
        let split = split::<Event>(parts.concat().concat().as_bytes(), &task(), "log", Gaps::Refuse)?;
        Ok(split.sides.iter().map(Side::text).collect())
    }

    #[test]
    fn three_branches_in_a_row_come_apart() {
        let [one, two, three] = ["oab", "oc", "odef"].map(branch);
        assert_eq!(
            sides_of(&[&one, &two[1..], &three[1..]]).unwrap(),
            [one, two, three].map(|it| it.concat())
        );
    }

    #[test]
    fn lines_that_git_wrote_once_belong_to_both_branches() {
        let [ours, theirs] = ["oaxyb", "ocxyd"].map(branch);
        let sides = sides_of(&[&ours[..2], &theirs[1..2], &ours[2..], &theirs[4..]]).unwrap();
        assert_eq!(sides, [ours.concat(), theirs.concat()]);
    }

    #[test]
    fn a_confirmation_goes_to_the_branch_that_it_confirmed() {
        let [ours, theirs] = ["oaxy!", "ocxy"].map(branch);
        assert_eq!(sides_of(&[&ours[..2], &theirs[1..2], &ours[2..]]).unwrap()[0], ours.concat());
    }

    #[test]
    fn lines_that_are_there_twice_are_one_branch() {
        let log = branch("oab");
        assert_eq!(sides_of(&[&log, &log[1..]]).unwrap(), [log.concat()]);
    }

    #[test]
    fn a_missing_record_is_not_papered_over() {
        let [ours, theirs] = ["oa", "obcd"].map(branch);
        let error = sides_of(&[&ours, &theirs[1..2], &theirs[3..]]).unwrap_err();
        assert!(error.message.starts_with("log, line 4, holds D-0004"), "{}", error.message);
    }
}
