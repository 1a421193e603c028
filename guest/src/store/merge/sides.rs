//! Takes a merged log apart into the logs of its branches.
//!
//! Where no marker says whose a line is, its `seq` does: a record that takes an earlier one's place starts a branch.

use std::rc::Rc;

use super::markers::{self, Numbered};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::model::{Branch, Kinds, TaskKey};
use crate::store::log::{Line, Log, Record, is_conflict_marker, is_torn};

/// More branches than anybody merges without repairing in between.
const MOST_SIDES: usize = 16;

pub trait Mergeable: Kinds + Clone {
    /// The digest of the lines before this record, where it holds one.
    fn confirms(&self) -> Option<&str> {
        None
    }
}

pub struct Row<E> {
    pub record: Record<E>,
    /// As it was stored: with its line end, and the blank lines before it.
    raw: String,
}

impl<E> Row<E> {
    fn line(&self) -> &str {
        self.raw.trim_start_matches('\u{feff}').trim_ascii()
    }
}

type Rows<E> = Vec<Rc<Row<E>>>;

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

/// Returns each branch's log, ours first. A log that is only the start of another is dropped. The list is empty when
/// no merge explains the bytes.
pub fn split<E: Mergeable>(bytes: &[u8], task: &TaskKey, shown_as: &str) -> Result<Vec<Side<E>>> {
    let has_markers = String::from_utf8_lossy(bytes).lines().any(is_conflict_marker);
    let branches = if has_markers { &[Some(Branch::Ours), Some(Branch::Theirs)][..] } else { &[None] };
    let mut found = Vec::new();
    for &branch in branches {
        let lines = markers::lines_of(bytes, branch.unwrap_or(Branch::Ours)).ok_or_else(|| {
            beyond_repair(format!("{shown_as} has a conflict that lacks its ======= line."))
        })?;
        found.extend(untangle(lines, shown_as)?.into_iter().map(|rows| Side { branch, rows }));
    }
    if found.len() < 2 {
        return Ok(Vec::new());
    }
    let mut sides: Vec<Side<E>> = Vec::new();
    for mut side in found {
        // A batch that a crash cut short was never part of its log.
        let whole = Log::read_text::<E>(&side.text(), task, shown_as, &mut |_, _| {})?.count();
        side.rows.truncate(whole as usize);
        if sides.iter().all(|other| other.shared_with(&side) < side.rows.len()) {
            sides.retain(|other| other.shared_with(&side) < other.rows.len());
            sides.push(side);
        }
    }
    Ok(sides)
}

fn beyond_repair(message: String) -> Error {
    Error::damaged(message).hint(
        "Nothing was changed. Undo the edit, or get the conflict back with `git checkout --merge` and the file's path.",
    )
}

fn untangle<E: Mergeable>(lines: Vec<Numbered>, shown_as: &str) -> Result<Vec<Rows<E>>> {
    let (mut tangle, mut raw) = (Tangle { sides: vec![Vec::new()], current: 0 }, String::new());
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
        // A confirmation belongs to the branch whose lines give its draft version. If none does, it is placed by its
        // `seq` alone, and `verify` reports it.
        if !tangle.place(&row, follows_and_confirms) && !tangle.place(&row, follows) {
            let id = row.record.id;
            return Err(beyond_repair(format!(
                "{} holds {id}, which continues no branch: a record before it is missing or edited.",
                place()
            )));
        }
        if tangle.sides.len() > MOST_SIDES {
            return Err(beyond_repair(format!("{shown_as} is over the limit of {MOST_SIDES} branches.")));
        }
    }
    Ok(tangle.sides)
}

fn follows<E: Mergeable>(before: &[Rc<Row<E>>], row: &Row<E>) -> bool {
    let id = row.record.id;
    let previous = before.iter().rfind(|earlier| earlier.record.id.prefix == id.prefix);
    row.record.seq as usize == before.len() + 1
        && id.number == previous.map_or(0, |earlier| earlier.record.id.number) + 1
}

fn follows_and_confirms<E: Mergeable>(before: &[Rc<Row<E>>], row: &Row<E>) -> bool {
    let version = || text::digest(text::join(before.iter().map(|earlier| earlier.line()), "\n"));
    follows(before, row) && row.record.event.confirms().is_none_or(|confirmed| confirmed == version())
}

type Fits<E> = fn(&[Rc<Row<E>>], &Row<E>) -> bool;

struct Tangle<E> {
    sides: Vec<Rows<E>>,
    /// The side that took the line before.
    current: usize,
}

impl<E> Tangle<E> {
    fn place(&mut self, row: &Rc<Row<E>>, fits: Fits<E>) -> bool {
        let side = (self.likeliest().find(|side| fits(&self.sides[*side], row)))
            .or_else(|| self.share_lines(row, fits))
            .or_else(|| self.fork(row, fits));
        if let Some(side) = side {
            self.sides[side].push(row.clone());
            self.current = side;
        }
        side.is_some()
    }

    fn likeliest(&self) -> impl Iterator<Item = usize> + use<E> {
        [self.current].into_iter().chain((0..self.sides.len()).rev())
    }

    /// Git writes lines that both branches have only once, after the second branch's own. What follows them is the
    /// first branch's again, so the current side has taken lines that are not its own.
    fn share_lines(&mut self, row: &Row<E>, fits: Fits<E>) -> Option<usize> {
        let (current, before) = (self.current, (row.record.seq as usize).checked_sub(1)?);
        let taken = &self.sides[current];
        let first = (0..current).rfind(|side| self.sides[*side].len() < before && before <= taken.len())?;
        let own = self.sides[first].len();
        let whole = [&self.sides[first][..], &taken[own..]].concat();
        let (side, preceding, left) = if before == taken.len() {
            (first, &whole[..], own)
        } else {
            (current, &taken[..before], before)
        };
        if !fits(preceding, row) || !(own..whole.len()).all(|at| fits(&whole[..at], &whole[at])) {
            return None;
        }
        self.sides[first] = whole;
        self.sides[current].truncate(left);
        Some(side)
    }

    fn fork(&mut self, row: &Row<E>, fits: Fits<E>) -> Option<usize> {
        let before = (row.record.seq as usize).checked_sub(1)?;
        let mut stems = self.likeliest().filter_map(|side| self.sides[side].get(..before));
        let stem = stems.find(|stem| fits(stem, row))?.to_vec();
        self.sides.push(stem);
        Some(self.sides.len() - 1)
    }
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
        let sides = split::<Event>(parts.concat().concat().as_bytes(), &task(), "log")?;
        Ok(sides.iter().map(Side::text).collect())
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
