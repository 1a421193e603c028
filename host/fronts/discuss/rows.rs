//! The numbered rows of the review: what the draft has, and what is proposed.

use super::Facilitator;
use crate::app::dispatch::scouting;
use crate::model::{ItemKind, ProposedWithdrawal, Provenance, RecordId, Wording};
use crate::workers::{SCOUT, scout};

#[derive(Clone)]
pub enum Source {
    /// It is in the draft, so a change is recorded at once.
    Draft(RecordId),
    /// It is in the draft, and the editor would take it out.
    Withdrawal(ProposedWithdrawal),
    /// The entry of the draft's `proposals` with this number.
    Proposal(u32),
    /// It is made from the user's own words, by scout or for the lack of any proposal.
    Suggestion,
}

#[derive(Clone)]
pub struct Row {
    pub source: Source,
    pub as_offered: Wording,
    /// With the user's changes.
    pub wording: Wording,
    pub provenance: Provenance,
    pub is_dropped: bool,
}

impl Row {
    /// None for what is only proposed.
    pub fn item(&self) -> Option<RecordId> {
        match &self.source {
            Source::Draft(id) => Some(*id),
            Source::Withdrawal(withdrawal) => Some(withdrawal.item),
            Source::Proposal(_) | Source::Suggestion => None,
        }
    }
}

impl Facilitator {
    /// Scout proposes from the user's own words, so it is asked again now that there are answers.
    pub(super) fn scouts_proposals(&self) -> Vec<Wording> {
        let (content, draft) = (&self.draft.content, &self.draft);
        let has_scout =
            content.cycles.last().is_some_and(|cycle| cycle.roster.iter().any(|it| it.provider == SCOUT));
        if !has_scout || draft.reopened.is_some() || draft.proposals.edited_by.is_some() {
            return Vec::new();
        }
        let scout::Proposals { requirements, in_scope, excluded } =
            scout::proposals(&scouting::request(content));
        let requirements = requirements.into_iter().map(|it| Wording {
            verify: it.verify,
            end_state: it.end_state,
            ..Wording::bare(ItemKind::Requirement, it.text)
        });
        requirements
            .chain(in_scope.into_iter().map(|text| Wording::bare(ItemKind::InScope, text)))
            .chain(excluded.into_iter().map(|text| Wording::bare(ItemKind::Excluded, text)))
            .collect()
    }

    pub(super) fn was_reviewed_before(&self) -> bool {
        self.draft.reopened.is_some() || self.bookmark.has_accepted
    }

    fn was_answered(&self, wording: &Wording) -> bool {
        self.bookmark
            .answered_proposals
            .iter()
            .any(|(kind, text)| (*kind, text) == (wording.kind, &wording.text))
    }

    fn offered_row(&self, source: Source, as_offered: Wording, provenance: Provenance) -> Row {
        let changed = self.bookmark.changed.iter().rfind(|(old, _)| *old == as_offered);
        let is_reworded = changed.is_some_and(|(old, new)| old.text != new.text);
        let provenance =
            Provenance { worded_by: provenance.worded_by.filter(|_| !is_reworded), ..provenance };
        Row {
            source,
            wording: changed.map_or(&as_offered, |(_, new)| new).clone(),
            is_dropped: self.bookmark.dropped.contains(&as_offered) || self.was_answered(&as_offered),
            as_offered,
            provenance,
        }
    }

    /// The requirements first. A dropped row keeps its place, so that the other numbers stay.
    pub(super) fn rows(&self) -> Vec<Row> {
        let (proposals, mut rows) = (&self.draft.proposals, Vec::new());
        for item in self.draft.content.items() {
            let withdrawal = proposals.withdraw.iter().find(|it| it.item == item.id);
            rows.push(Row {
                source: withdrawal.cloned().map_or(Source::Draft(item.id), Source::Withdrawal),
                as_offered: item.wording(),
                wording: item.wording(),
                provenance: item.provenance.clone(),
                is_dropped: withdrawal.is_some() && !self.bookmark.kept.contains(&item.id),
            });
        }
        let says_the_same =
            |one: &Wording, other: &Wording| (one.kind, &one.text) == (other.kind, &other.text);
        let from_scout = self.scouts_proposals();
        for entry in &proposals.entries {
            let mut row = self.offered_row(
                Source::Proposal(entry.number),
                entry.wording.clone(),
                entry.provenance.clone(),
            );
            // Scout has since learnt from the answers how its requirement is verified.
            if let Some(newer) =
                from_scout.iter().find(|it| says_the_same(it, &row.wording) && row.wording == row.as_offered)
            {
                row.wording = newer.clone();
            }
            rows.push(row);
        }
        for suggestion in from_scout {
            if !self.was_answered(&suggestion)
                && !rows.iter().any(|row| says_the_same(&row.as_offered, &suggestion))
            {
                rows.push(self.offered_row(Source::Suggestion, suggestion, Provenance::default()));
            }
        }
        // What the user reworded in an earlier list is not lost with that list.
        for (old, _) in self.bookmark.changed.iter().filter(|(old, new)| old.text != new.text) {
            if rows.iter().all(|row| row.as_offered != *old) {
                rows.push(self.offered_row(Source::Suggestion, old.clone(), Provenance::default()));
            }
        }
        for kind in ItemKind::ALL {
            if rows.iter().all(|row| row.wording.kind != kind) {
                let fallback = Wording::bare(kind, kind.fallback(&self.draft));
                rows.push(self.offered_row(Source::Suggestion, fallback, Provenance::default()));
            }
        }
        // What the user adds on the way comes last, so that the numbers of the first list shift less.
        let is_first_list = !self.was_reviewed_before();
        rows.sort_by_key(|row| (row.wording.kind, is_first_list && row.item().is_some()));
        rows
    }
}
