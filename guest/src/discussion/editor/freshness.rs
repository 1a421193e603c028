//! Which research and which list belong to the draft as it is now, and whether the editor has work to do.

use crate::discussion::state::Discussion;
use crate::model::{Cycle, Duty, EditorFailure, Entry, ProposalList};

/// The user has already gone over what was proposed before a reopening.
pub fn proposing_cycle(state: &Discussion) -> Option<&Entry<Cycle>> {
    state.last_closed_cycle().filter(|cycle| cycle.seq > state.draft_start())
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
