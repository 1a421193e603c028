//! Tells whose each line of a log is, where no marker says so.
//!
//! Its `seq` does: a record that takes an earlier one's place starts a branch.

use std::rc::Rc;

use super::rows::{Mergeable, Row, Rows};
use crate::base::text;
use crate::model::RecordId;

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

pub struct Tangle<E> {
    pub sides: Vec<Rows<E>>,
    /// The sides that lack a record, each with the rows before and after it.
    pub gapped_sides: Vec<Rows<E>>,
    /// Each record that comes right after a missing one.
    pub missing_before: Vec<RecordId>,
    /// The side that took the line before.
    current: usize,
    is_past_gap: bool,
}

impl<E: Mergeable> Tangle<E> {
    pub fn new() -> Self {
        Self {
            sides: vec![Vec::new()],
            gapped_sides: Vec::new(),
            missing_before: Vec::new(),
            current: 0,
            is_past_gap: false,
        }
    }

    /// False when the row continues no side.
    pub fn take(&mut self, row: &Rc<Row<E>>) -> bool {
        if let Some(side) = self.gapped_sides.last_mut().filter(|_| self.is_past_gap)
            && side.last().is_some_and(|last| last.record.seq.checked_add(1) == Some(row.record.seq))
        {
            side.push(row.clone());
            return true;
        }
        // A confirmation belongs to the branch whose lines give its draft version. If none does, it is placed by its
        // `seq` alone, and `verify` reports it.
        let is_placed = self.place(row, follows_and_confirms) || self.place(row, follows);
        self.is_past_gap &= !is_placed;
        is_placed
    }

    /// Takes a row that continues no side as the first one after a gap.
    pub fn take_after_gap(&mut self, row: &Rc<Row<E>>) {
        let (id, seq) = (row.record.id, row.record.seq);
        let could_precede = |earlier: &&Rc<Row<E>>| {
            earlier.record.seq < seq
                && (earlier.record.id.prefix != id.prefix || earlier.record.id.number < id.number)
        };
        match self.gapped_sides.last_mut().filter(|side| side.iter().all(|earlier| could_precede(&earlier))) {
            Some(side) => side.push(row.clone()),
            None => {
                let before = self.sides[self.current].iter().take_while(could_precede);
                self.gapped_sides.push(before.chain([row]).cloned().collect());
            }
        }
        self.missing_before.push(id);
        self.is_past_gap = true;
    }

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
