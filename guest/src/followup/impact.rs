//! What changed between two revisions, and why.

use std::collections::BTreeSet;

use crate::base::{names, text};
use crate::discussion::state::Discussion;
use crate::model::{
    Change, Changes, DirectionChange, EndStateKind, Impact, Item, Name, RecordId, Revision, ScopeKind,
    WithdrawalNote,
};

/// Pairing compares every removed entry with every added one, so it stops at a size that nobody would read.
const MOST_PAIRINGS: usize = 250_000;

impl Change {
    fn new(id: impl Into<RecordId>, text: String) -> Self {
        Self { id: id.into(), text, applies_to: None, end_state: None, withdrawal: None, replaced_by: None }
    }

    fn of_item(item: &Item) -> Self {
        let end_state = item.end_state.filter(|end_state| *end_state != EndStateKind::Expected);
        Self { applies_to: item.applies_to.clone(), end_state, ..Self::new(item.id, item.text.clone()) }
    }

    /// What two entries are compared by. The id is left out, since the same words under a new id ask for no new work.
    fn meaning(&self) -> (String, Option<String>, Option<EndStateKind>) {
        (self.text.trim().into(), self.applies_to.as_ref().map(Name::to_string), self.end_state)
    }
}

impl Changes {
    fn between(old: Vec<Change>, new: Vec<Change>) -> Self {
        let [before, after] =
            [&old, &new].map(|side| side.iter().map(Change::meaning).collect::<BTreeSet<_>>());
        let (carried, added) = new.into_iter().partition(|change| before.contains(&change.meaning()));
        Self {
            binding: false,
            added,
            carried,
            removed: old.into_iter().filter(|change| !after.contains(&change.meaning())).collect(),
        }
    }

    /// Marks a section that binds follow-ups, and says why each of its entries went and what took its place.
    fn into_binding(mut self, state: &Discussion) -> Self {
        self.binding = true;
        for removed in &mut self.removed {
            let withdrawal = state.withdrawals.iter().find(|withdrawal| withdrawal.item == removed.id);
            removed.withdrawal = withdrawal.map(|it| WithdrawalNote {
                id: it.id,
                author: it.origin.author.clone(),
                reason: it.reason.clone(),
            });
        }
        if self.removed.len().saturating_mul(self.added.len()) <= MOST_PAIRINGS {
            self.pair_replacements();
        }
        self
    }

    fn pair_replacements(&mut self) {
        let words = |side: &[Change]| -> Vec<BTreeSet<String>> {
            side.iter().map(|change| names::words(&change.text).map(text::fold).collect()).collect()
        };
        let (old_words, new_words) = (words(&self.removed), words(&self.added));
        let is_the_only_pair = self.removed.len() == 1 && self.added.len() == 1;
        let mut pairs = Vec::new();
        for (old, removed) in self.removed.iter().enumerate() {
            for (new, _) in
                self.added.iter().enumerate().filter(|(_, added)| added.applies_to == removed.applies_to)
            {
                let (old_words, new_words) = (&old_words[old], &new_words[new]);
                let shared_percent = 200 * old_words.intersection(new_words).count()
                    / (old_words.len() + new_words.len()).max(1);
                if shared_percent >= 40 || is_the_only_pair {
                    pairs.push((std::cmp::Reverse(shared_percent), old, new));
                }
            }
        }
        pairs.sort();
        let mut taken = BTreeSet::new();
        for (_, old, new) in pairs {
            if self.removed[old].replaced_by.is_none() && taken.insert(new) {
                self.removed[old].replaced_by = Some(self.added[new].id);
            }
        }
    }

    pub fn changed(&self) -> impl Iterator<Item = &Change> {
        self.removed.iter().chain(&self.added)
    }
}

fn decisions(revision: &Revision) -> Vec<Change> {
    let answers = revision
        .user_answers()
        .map(|(question, answer)| Change::new(answer.id, format!("{} {}", question.text, answer.text)));
    revision
        .decisions
        .iter()
        .map(|decision| Change::new(decision.id, decision.text.clone()))
        .chain(answers)
        .collect()
}

impl Impact {
    pub fn between(state: &Discussion, from: &Revision, to: &Revision, label: Option<&Name>) -> Self {
        let compare = |list: &dyn Fn(&Revision) -> Vec<Change>| Changes::between(list(from), list(to));
        let scope = |kind| {
            compare(&|revision| revision.scope_for(kind, label).map(Change::of_item).collect())
                .into_binding(state)
        };
        let requirements =
            compare(&|revision| revision.requirements_for(label).map(Change::of_item).collect())
                .into_binding(state);
        let (in_scope, excluded) = (scope(ScopeKind::InScope), scope(ScopeKind::Excluded));
        let direction = (!text::same(&from.direction, &to.direction))
            .then(|| DirectionChange { from: from.direction.clone(), to: to.direction.clone() });
        // The nth reopening follows the nth revision.
        let span = from.sequence.min(to.sequence)..from.sequence.max(to.sequence);
        let reopenings = state.reopens.iter().filter(|reopen| span.contains(&reopen.id.number));
        let mut impact = Self {
            from: from.revision_id.clone(),
            to: to.revision_id.clone(),
            follow_up: label.cloned(),
            affected: direction.is_some(),
            reasons: reopenings.map(|reopen| reopen.reason.clone()).collect(),
            direction,
            requirements,
            in_scope,
            excluded,
            decisions: compare(&decisions),
            disagreements: compare(&|revision| {
                let rows = revision.disagreements.iter();
                rows.map(|it| Change::new(it.id, format!("{} ({})", it.summary, it.classification))).collect()
            }),
            unverified_scope: compare(&|revision| {
                revision.unverified_scope.iter().map(|it| Change::new(it.id, it.text.clone())).collect()
            }),
        };
        let has_binding_change = |section: &&Changes| section.binding && section.changed().next().is_some();
        impact.affected |= impact.sections().iter().any(has_binding_change);
        impact
    }

    fn sections(&self) -> [&Changes; 6] {
        [
            &self.requirements,
            &self.in_scope,
            &self.excluded,
            &self.decisions,
            &self.disagreements,
            &self.unverified_scope,
        ]
    }
}
