//! Whose words a recorded item is, and when they were written.
//!
//! `accept` stores that in the record. But a lead may also copy a proposal into `add-requirement`, and the records of
//! format 1 say nothing about it. So a text that a worker wrote earlier counts as that worker's.
//!
//! Format 2 of a revision is built with this, so what it gives for stored records must not change.

use std::collections::BTreeMap;

use super::sources;
use crate::discussion::state::Discussion;
use crate::model::{EndStateKind, Entry, ItemKind, Provenance, Requirement, ScopeEntry, USER, Wording};

#[derive(Clone)]
pub struct Authored {
    pub provenance: Provenance,
    pub end_state: Option<EndStateKind>,
    /// The writer knew the records before this place in the log.
    pub written_at: u32,
}

/// What workers have proposed, by kind and statement, each with the place of the record that holds it.
pub struct Authorship(BTreeMap<(ItemKind, String), Vec<(u32, Authored)>>);

impl Authorship {
    pub fn of(state: &Discussion) -> Self {
        let mut known = Self(BTreeMap::new());
        for result in state.results.iter() {
            let provenance = Provenance {
                worded_by: Some(sources::writer(state, result).into()),
                proposed_by: vec![result.origin.author.clone()],
                from: Vec::new(),
            };
            let opened = state.cycles.by_id(result.cycle).map_or(result.seq, |cycle| cycle.seq);
            for wording in ItemKind::ALL.into_iter().flat_map(|kind| sources::of_kind(result, kind)) {
                known.add(result.seq, &wording, provenance.clone(), opened);
            }
        }
        for list in state.lists.iter() {
            let proposals = sources::proposals(state, list.cycle);
            for item in &list.reply.items {
                let provenance = sources::provenance(state, &list.origin.author, item, &proposals);
                known.add(list.seq, &item.wording, provenance, list.seq);
            }
        }
        known
    }

    fn add(&mut self, seq: u32, wording: &Wording, provenance: Provenance, written_at: u32) {
        let authored = Authored { provenance, end_state: wording.end_state, written_at };
        let key = (wording.kind, sources::statement(&wording.text));
        self.0.entry(key).or_default().push((seq, authored));
    }

    pub fn of_requirement(&self, record: &Entry<Requirement>) -> Authored {
        let found = self.find(ItemKind::Requirement, &record.text, record.seq, &record.provenance);
        Authored { end_state: record.end_state.or(found.end_state), ..found }
    }

    pub fn of_scope_entry(&self, record: &Entry<ScopeEntry>) -> Authored {
        self.find(record.scope_kind.into(), &record.text, record.seq, &record.provenance)
    }

    fn find(&self, kind: ItemKind, text: &str, seq: u32, stored: &Provenance) -> Authored {
        let same_words = self.0.get(&(kind, sources::statement(text))).into_iter().flatten();
        let earlier =
            same_words.filter(|(proposed, _)| *proposed < seq).max_by_key(|(proposed, _)| *proposed);
        let own = Provenance { worded_by: Some(USER.into()), ..Provenance::default() };
        let mut found = earlier
            .map_or(Authored { provenance: own, end_state: None, written_at: seq }, |(_, it)| it.clone());
        if stored.worded_by.is_some() {
            found = Authored { provenance: stored.clone(), end_state: None, ..found };
        }
        if found.provenance.worded_by.as_deref() == Some(USER) {
            found.written_at = seq;
        }
        found
    }
}
