//! What the editor's list is made from, and whether it is still up to date.

use crate::base::text;
use crate::discussion::state::Discussion;
use crate::engine::roster;
use crate::model::{
    AnswerConflict, Cycle, CycleId, Duty, EditedItem, EditorFailure, Entry, ItemKind, ProposalList,
    Provenance, Reference, Research, USER, Wording,
};

/// One requirement or scope entry of an analyser.
pub struct Proposal<'a> {
    pub result: &'a Entry<Research>,
    pub wording: Wording,
}

/// The user has already gone over what was proposed before a reopening.
pub fn proposing_cycle(state: &Discussion) -> Option<&Entry<Cycle>> {
    state.last_closed_cycle().filter(|cycle| cycle.seq > state.draft_start())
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

/// The place in the log from which the lists belong to the current draft and its latest research.
pub fn research_end(state: &Discussion) -> u32 {
    state.closes.last().map_or(0, |close| close.seq).max(state.draft_start())
}

pub fn current_list(state: &Discussion) -> Option<&Entry<ProposalList>> {
    state.lists.last().filter(|list| list.seq > research_end(state))
}

/// The place of the last record that a list must take into account. A deferral tells the editor nothing.
pub fn newest_input(state: &Discussion) -> u32 {
    let latest = [
        state.standing_user_answers().map(|(_, answer)| answer.seq).max(),
        state.subjects.last().map(|it| it.seq),
        state.decisions.last().map(|it| it.seq),
        state.closes.last().map(|it| it.seq),
    ];
    latest.into_iter().flatten().max().unwrap_or(0)
}

/// The same with what the editor reads as background. That makes no list stale, since the user would lose their place
/// in the review to each new one. But it is enough for a new list where they ask for one.
pub fn newest_reading(state: &Discussion) -> u32 {
    let background = [
        state.standing_answers().map(|(_, answer)| answer.seq).max(),
        state.materials.last().map(|it| it.seq),
        state.rulings.last().map(|it| it.seq),
    ];
    background.into_iter().flatten().fold(newest_input(state), u32::max)
}

/// The editor's failure at this duty, unless a later cycle or list has made up for it.
pub fn standing_failure(state: &Discussion, duty: Duty) -> Option<&Entry<EditorFailure>> {
    let last_cycle = state.cycles.last().map_or(0, |cycle| cycle.seq);
    let last_list = state.lists.last().filter(|_| duty == Duty::Draft).map_or(0, |list| list.seq);
    let since = last_cycle.max(last_list).max(state.draft_start());
    state.editor_failures.iter().rfind(|failure| failure.duty == duty && failure.seq > since)
}

/// Whether there is something that no editor has worked from, and that the user has not gone over without one.
pub fn editor_is_due(state: &Discussion) -> bool {
    let dealt_with = [
        state.lists.last().map(|it| it.seq),
        state.acceptances.last().map(|it| it.seq),
        standing_failure(state, Duty::Draft).map(|it| it.seq),
        Some(state.draft_start()),
    ];
    let is_new = dealt_with.into_iter().flatten().all(|seq| seq < newest_input(state));
    is_new && !state.closes.is_empty() && !state.is_completed()
}

/// The conflicts that the last list names, as long as the user has corrected none of their answers.
pub fn standing_conflicts(state: &Discussion) -> impl Iterator<Item = &AnswerConflict> {
    let named = state.lists.last().into_iter().flat_map(|list| &list.reply.conflicts);
    named.filter(|it| it.between.len() > 1 && it.between.iter().all(|id| state.stands(*id)))
}
