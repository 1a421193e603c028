//! Records the other sides again after the kept one, under new ids and with their own authors and times.

use std::collections::{BTreeMap, VecDeque};

use serde_json::json;

use super::sides::{Mergeable, Side};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::model::{CarryOutcome, Id, Kind, Kinds, Origin, RecordId, RepairReport, TaskKey};
use crate::store::io;
use crate::store::log::{Log, Record};

/// The keys that say what a record is about, the most telling first.
const TELLING_KEYS: [&str; 7] =
    ["text", "subject", "summary", "direction", "followUp", "reason", "revisionId"];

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
}

pub fn conflict(reason: impl Into<String>) -> Error {
    Error::new("conflict", reason)
}

/// Where another side parted from the kept one, and what has become of its records.
pub struct Fork {
    shared: u32,
    kept: u32,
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
        let new = self.ids.get(&old).copied().unwrap_or(Some(old));
        new.ok_or_else(|| conflict(format!("It refers to {old}, which was not carried over.")))
    }

    pub fn remap<K: Kind>(&self, id: &mut Id<K>) -> Result<()> {
        self.new_id((*id).into()).map(|new| id.number = new.number)
    }
}

impl CarryOutcome {
    fn of<E: Kinds>(record: &Record<E>, new_id: Option<RecordId>) -> Self {
        let body = json!(record.event);
        let text = TELLING_KEYS.iter().find_map(|key| body[key].as_str()).unwrap_or_default();
        Self {
            id: record.id,
            new_id,
            kind: record.event.kind().into(),
            author: record.origin.author_name.as_ref().unwrap_or(&record.origin.author).clone(),
            text: text::shorten(&text::one_line(text), 200),
            reason: None,
            hints: Vec::new(),
        }
    }
}

/// A digest of the fields that carrying leaves unchanged, so that a second merge of the branch recognises the record.
fn fingerprint<E: Kinds>(origin: &Origin, event: &E) -> String {
    text::digest(io::compact(&(event.kind(), &origin.author, &origin.at, event)))
}

pub struct Merge<'a, J> {
    judge: &'a mut J,
    log: Log,
    fingerprints: Vec<(String, RecordId)>,
    pub text: String,
    pub report: RepairReport,
}

impl<'a, J: Judge> Merge<'a, J> {
    pub fn of(mut sides: Vec<Side<J::Event>>, kept: usize, task: &TaskKey, judge: &'a mut J) -> Result<Self> {
        let (kept, mut fingerprints) = (sides.remove(kept), Vec::new());
        let text = kept.text();
        let log =
            Log::read_text(&text, task, <J::Event as Kinds>::FILE, &mut |record: Record<J::Event>, _| {
                fingerprints.push((fingerprint(&record.origin, &record.event), record.id));
                judge.evolve(record);
            })?;
        let report =
            RepairReport { kept_side: kept.branch, kept_records: log.count(), ..RepairReport::default() };
        let mut merge = Self { judge, log, fingerprints, text, report };
        for other in &sides {
            merge.carry(other, kept.shared_with(other));
        }
        Ok(merge)
    }

    fn carry(&mut self, other: &Side<J::Event>, shared: usize) {
        let mut fork = Fork {
            shared: shared as u32,
            kept: self.log.count(),
            ids: BTreeMap::new(),
            on_both_sides: Vec::new(),
        };
        let mut known: BTreeMap<String, VecDeque<RecordId>> = BTreeMap::new();
        for (fingerprint, id) in &self.fingerprints[shared..] {
            known.entry(fingerprint.clone()).or_default().push_back(*id);
        }
        for record in other.rows[shared..].iter().map(|row| &row.record) {
            let mut event = record.event.clone();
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
            fork.ids.insert(record.id, self.carry_out(record, ruling));
        }
    }

    /// Returns the id that the record has from now on.
    fn carry_out(&mut self, record: &Record<J::Event>, ruling: Result<Ruling<J::Event>>) -> Option<RecordId> {
        match ruling {
            Ok(Ruling::Carry(event)) => {
                if let Some((origin, prelude)) = self.judge.prelude(&event) {
                    self.report.reopened = self.append(origin, prelude);
                }
                let id = self.append(record.origin.clone(), event);
                self.report.carried.push(CarryOutcome::of(record, id));
                id
            }
            Ok(Ruling::Duplicate(id)) => {
                self.report.duplicates.push(CarryOutcome::of(record, Some(id)));
                Some(id)
            }
            Err(Error { message, hints, .. }) => {
                self.report.not_carried.push(CarryOutcome {
                    reason: Some(message),
                    hints,
                    ..CarryOutcome::of(record, None)
                });
                None
            }
        }
    }

    fn append(&mut self, origin: Origin, event: J::Event) -> Option<RecordId> {
        let (mut records, line) = self.log.extend(vec![(origin, event)]);
        let record = records.pop()?;
        let id = record.id;
        self.text.push_str(&line);
        self.fingerprints.push((fingerprint(&record.origin, &record.event), id));
        self.judge.evolve(record);
        Some(id)
    }
}
