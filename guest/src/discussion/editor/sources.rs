//! What the editor's list is made from.
//!
//! Format 2 of a revision is built with this, so what it gives for stored records must not change.

use crate::base::text;
use crate::discussion::state::Discussion;
use crate::engine::roster;
use crate::model::requirement_text::split_verify;
use crate::model::{
    AnswerConflict, CycleId, EditedItem, Entry, ItemKind, Provenance, Reference, Research, USER, Wording,
};

/// One requirement or scope entry of an analyser.
pub struct Proposal<'a> {
    pub result: &'a Entry<Research>,
    pub wording: Wording,
}

/// What two items are compared by: the gist of their words, without the way to verify them.
pub fn statement(text: &str) -> String {
    text::gist(split_verify(text).0)
}

/// `P1`, `P2` and so on: the requirements, then what is in scope, then what is excluded.
pub fn proposals(state: &Discussion, cycle: Option<CycleId>) -> Vec<Proposal<'_>> {
    let cycle = cycle.and_then(|id| state.cycles.by_id(id));
    let results = cycle.map(|cycle| state.results_of(cycle)).unwrap_or_default();
    let mut proposals = Vec::new();
    for kind in ItemKind::ALL {
        for &result in &results {
            proposals.extend(of_kind(result, kind).into_iter().map(|wording| Proposal { result, wording }));
        }
    }
    proposals
}

pub fn of_kind(result: &Research, kind: ItemKind) -> Vec<Wording> {
    let bare = |texts: &[String]| texts.iter().map(|text| Wording::bare(kind, text)).collect();
    match kind {
        ItemKind::InScope => bare(&result.reply.in_scope),
        ItemKind::Excluded => bare(&result.reply.excluded),
        ItemKind::Requirement => (result.reply.requirements.iter().cloned())
            .map(|it| Wording {
                kind,
                text: it.text,
                verify: it.verify,
                end_state: it.end_state,
                applies_to: it.applies_to,
            })
            .collect(),
    }
}

pub fn find<'a, 'b>(proposals: &'a [Proposal<'b>], reference: Reference) -> Option<&'a Proposal<'b>> {
    let Reference::Proposal(number) = reference else { return None };
    proposals.get((number as usize).checked_sub(1)?)
}

/// Whose words a result's proposals are. Scout only hands the user's own back.
pub fn writer<'a>(state: &Discussion, result: &'a Entry<Research>) -> &'a str {
    let mut members = state.cycles.by_id(result.cycle).into_iter().flat_map(|cycle| &cycle.roster);
    let is_scout = members.any(|it| it.id == result.origin.author && roster::is_scout(&it.provider));
    if is_scout { USER } else { &result.origin.author }
}

/// The words are the editor's, unless it kept those of a proposal.
pub fn provenance(state: &Discussion, editor: &str, item: &EditedItem, proposals: &[Proposal]) -> Provenance {
    let used: Vec<_> = item.from.iter().filter_map(|reference| find(proposals, *reference)).collect();
    let kept = used.iter().find(|it| text::gist(&it.wording.text) == text::gist(&item.wording.text));
    let mut proposed_by: Vec<String> = Vec::new();
    for author in used.iter().map(|it| &it.result.origin.author) {
        if !proposed_by.contains(author) {
            proposed_by.push(author.clone());
        }
    }
    let worded_by = kept.map_or(editor, |it| writer(state, it.result));
    Provenance { worded_by: Some(worded_by.into()), proposed_by, from: item.from.clone() }
}

/// The conflicts that the last list names, as long as the user has corrected none of their answers.
pub fn standing_conflicts(state: &Discussion) -> impl Iterator<Item = &AnswerConflict> {
    let named = state.lists.last().into_iter().flat_map(|list| &list.reply.conflicts);
    named.filter(|it| it.between.len() > 1 && it.between.iter().all(|id| state.stands(*id)))
}
