//! Records the other sides again after the kept one, under new ids and with their own authors and times.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::rows::Mergeable;
use super::sides::{Side, Split};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::model::{CarryOutcome, Id, Kind, Kinds, Origin, RecordId, RepairReport, TaskKey};
use crate::store::io;
use crate::store::log::{Log, Record};

pub enum Ruling<E> {
    Carry(E),
    /// This record says the same already.
    Duplicate(RecordId),
}

/// What one log's records mean.
pub trait Judge {
    type Event: Mergeable;

    fn evolve(&mut self, record: Record<Self::Event>);
    /// Puts the new ids in place of those that the record refers to.
    fn remap(event: &mut Self::Event, fork: &Fork) -> Result<()>;
    /// An error says why the record cannot be carried over.
    fn judge(&self, origin: &Origin, event: Self::Event, fork: &Fork) -> Result<Ruling<Self::Event>>;
    /// A record that must come before this one.
    fn prelude(&self, _event: &Self::Event) -> Option<(Origin, Self::Event)> {
        None
    }
    /// A record of the log that stops counting once this one is added, and why.
    fn overruled_by(&self, event: &Self::Event) -> Option<(RecordId, String)>;
    /// The command that undoes what a record of the log did.
    fn undoing(&self, _id: RecordId) -> Option<String> {
        None
    }
    /// Records that the log lacks although it holds their effect.
    fn lost(&self) -> Vec<(Origin, Self::Event)> {
        Vec::new()
    }
}

pub fn conflict(reason: impl Into<String>) -> Error {
    Error::new("conflict", reason)
}

/// Where another side parted from the kept one, and what has become of its records.
pub struct Fork {
    shared: u32,
    kept: u32,
    shared_ids: BTreeSet<RecordId>,
    ids: BTreeMap<RecordId, Option<RecordId>>,
    on_both_sides: Vec<RecordId>,
}

impl Fork {
    /// Whether the record at this place is one that the other side never saw.
    pub fn is_unseen(&self, seq: u32) -> bool {
        (self.shared + 1..=self.kept).contains(&seq)
    }

    /// Whether both branches wrote this record independently.
    pub fn is_on_both_sides(&self, id: RecordId) -> bool {
        self.on_both_sides.contains(&id)
    }

    pub fn new_id(&self, old: RecordId) -> Result<RecordId> {
        match self.ids.get(&old) {
            Some(Some(new)) => Ok(*new),
            Some(None) => Err(conflict(format!("It refers to {old}, which was not carried over."))),
            None if self.shared_ids.contains(&old) => Ok(old),
            None => Err(conflict(format!("It refers to {old}, which is missing."))),
        }
    }

    pub fn remap<K: Kind>(&self, id: &mut Id<K>) -> Result<()> {
        self.new_id((*id).into()).map(|new| id.number = new.number)
    }
}

/// A digest of the fields that carrying leaves unchanged, so that a second merge of the branch recognises the record.
fn fingerprint<E: Kinds>(origin: &Origin, event: &E) -> String {
    text::digest(io::compact(&(event.kind(), &origin.author, &origin.at, event)))
}

pub struct Merge<'a, J: Judge> {
    judge: &'a mut J,
    log: Log,
    /// The mended log so far, each record with its fingerprint.
    records: Vec<(String, Record<J::Event>)>,
    pub text: String,
    pub report: RepairReport,
}

impl<'a, J: Judge> Merge<'a, J> {
    pub fn of(split: &Split<J::Event>, kept: usize, task: &TaskKey, judge: &'a mut J) -> Result<Self> {
        let others = split.sides.iter().enumerate().filter(|(place, _)| *place != kept).map(|(_, side)| side);
        let (kept, mut records) = (&split.sides[kept], Vec::new());
        let text = kept.text();
        let log =
            Log::read_text(&text, task, <J::Event as Kinds>::FILE, &mut |record: Record<J::Event>, _| {
                records.push((fingerprint(&record.origin, &record.event), record.clone()));
                judge.evolve(record);
            })?;
        let mut report = RepairReport {
            kept_side: kept.branch,
            kept_records: log.count(),
            missing_before: split.missing_before.clone(),
            ..RepairReport::default()
        };
        for row in &kept.rows[split.shared..] {
            let list = if split.is_left_out(row) { &mut report.not_taken_out } else { &mut report.stayed };
            list.push(CarryOutcome::of(&row.record, Some(row.record.id)));
        }
        report.not_carried.extend(split.cut_off.iter().map(|row| {
            CarryOutcome::of(&row.record, None)
                .because("It was written together with a record that is missing.")
        }));
        let mut merge = Self { judge, log, records, text, report };
        for other in others.chain(&split.gapped_sides) {
            merge.carry(split, other, kept.shared_with(other));
        }
        for (origin, event) in merge.judge.lost() {
            let record = merge.append(origin, event);
            merge.report.recovered.push(CarryOutcome::of(&record, Some(record.id)));
        }
        for outcome in &mut merge.report.not_taken_out {
            outcome.hints.extend(outcome.new_id.and_then(|id| merge.judge.undoing(id)));
        }
        Ok(merge)
    }

    fn carry(&mut self, split: &Split<J::Event>, other: &Side<J::Event>, shared: usize) {
        let mut fork = Fork {
            shared: shared as u32,
            kept: self.log.count(),
            shared_ids: other.rows[..shared].iter().map(|row| row.record.id).collect(),
            ids: BTreeMap::new(),
            on_both_sides: Vec::new(),
        };
        let mut known: BTreeMap<String, VecDeque<RecordId>> = BTreeMap::new();
        for (fingerprint, record) in &self.records[shared..] {
            known.entry(fingerprint.clone()).or_default().push_back(record.id);
        }
        for row in &other.rows[shared..] {
            let (record, mut event) = (&row.record, row.record.event.clone());
            let ruling = J::remap(&mut event, &fork).and_then(|()| {
                if let Some(id) =
                    known.get_mut(&fingerprint(&record.origin, &event)).and_then(VecDeque::pop_front)
                {
                    return Ok(Ruling::Duplicate(id));
                }
                let ruling = self.judge.judge(&record.origin, event, &fork)?;
                if let Ruling::Duplicate(id) = ruling {
                    fork.on_both_sides.push(id);
                }
                Ok(ruling)
            });
            let is_carried = matches!(ruling, Ok(Ruling::Carry(_)));
            let new_id = self.carry_out(record, ruling);
            if is_carried && split.is_left_out(row) {
                self.report.not_taken_out.push(CarryOutcome::of(record, new_id));
            }
            fork.ids.insert(record.id, new_id);
        }
    }

    /// Returns the id that the record has from now on.
    fn carry_out(&mut self, record: &Record<J::Event>, ruling: Result<Ruling<J::Event>>) -> Option<RecordId> {
        match ruling {
            Ok(Ruling::Carry(event)) => {
                if let Some((origin, prelude)) = self.judge.prelude(&event) {
                    self.report.reopened = Some(self.append(origin, prelude).id);
                }
                let id = self.append(record.origin.clone(), event).id;
                self.report.carried.push(CarryOutcome::of(record, Some(id)));
                Some(id)
            }
            Ok(Ruling::Duplicate(id)) => {
                self.report.duplicates.push(CarryOutcome::of(record, Some(id)));
                Some(id)
            }
            Err(Error { message, hints, .. }) => {
                let outcome = CarryOutcome::of(record, None).because(message);
                self.report.not_carried.push(CarryOutcome { hints, ..outcome });
                None
            }
        }
    }

    fn append(&mut self, origin: Origin, event: J::Event) -> Record<J::Event> {
        if let Some((id, reason)) = self.judge.overruled_by(&event) {
            let overruled = self.records.iter().filter(|(_, record)| record.id == id);
            let outcomes = overruled.map(|(_, record)| CarryOutcome::of(record, Some(id)).because(&reason));
            self.report.overruled.extend(outcomes);
        }
        let (mut records, line) = self.log.extend(vec![(origin, event)]);
        let record = records.remove(0);
        self.text.push_str(&line);
        self.records.push((fingerprint(&record.origin, &record.event), record.clone()));
        self.judge.evolve(record.clone());
        record
    }
}
