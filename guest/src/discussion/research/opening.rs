//! When a cycle opens.

use crate::base::error::{Error, Result};
use crate::discussion::state::Discussion;
use crate::model::{Action, Cycle, Entry, Member, ResultId, Step};

pub enum Opening<'a> {
    Wait(Action),
    Resume(&'a Entry<Cycle>),
    Open { carried: Vec<ResultId> },
}

/// A cycle waits for open questions and failures, and needs new inputs and a run of its own (DS-17, DS-18, DS-21, DS-22).
pub fn open<'a>(state: &'a Discussion, run: &str, roster: &[Member]) -> Result<Opening<'a>> {
    if state.subjects.is_empty() {
        return Err(Error::new(
            "no-subject",
            "Research starts only after the user has confirmed the subject.",
        )
        .suggest(Step::ConfirmSubject.of(&state.task)));
    }
    let run_has_cycle = state.cycles.iter().any(|cycle| cycle.origin.run.as_deref() == Some(run));
    let resumable = state.open_cycle().filter(|cycle| run_has_cycle || cycle.roster == roster);
    Ok(match resumable {
        _ if state.is_completed() => Opening::Wait(Action::Completed),
        _ if state.undecided_failures().next().is_some() => Opening::Wait(Action::AwaitRecovery),
        Some(cycle) => Opening::Resume(cycle),
        // A new roster may take over an open cycle while questions wait, because they did not block that cycle either.
        _ if state.open_cycle().is_some() => Opening::Open { carried: carried(state, roster) },
        _ if state.user_questions().next().is_some() => Opening::Wait(Action::AwaitUser),
        _ if state.direct_questions().next().is_some() => Opening::Wait(Action::AwaitParticipant),
        _ if state.pending_cycle().is_none() && !state.inputs_changed() => {
            Opening::Wait(Action::PresentOptions)
        }
        _ if run_has_cycle => Opening::Wait(Action::PrepareRun),
        _ => Opening::Open { carried: carried(state, roster) },
    })
}

/// Finished work is not paid for twice. A worker that stays researches again only when the inputs have changed.
fn carried(state: &Discussion, roster: &[Member]) -> Vec<ResultId> {
    let Some(cycle) = state.unclosed_cycle() else { return Vec::new() };
    let same_inputs = cycle.inputs == state.research_inputs();
    let stays = |author: &str| roster.iter().any(|member| member.id == author);
    let results = state.results_of(cycle).into_iter();
    results.filter(|result| same_inputs || !stays(&result.origin.author)).map(|result| result.id).collect()
}
