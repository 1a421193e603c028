//! When a cycle opens, and what follows a failure.

use super::Outcome;
use crate::error::{Error, Result, words};
use crate::ids::{FailureId, ResultId};
use crate::records::*;
use crate::state::Discussion;
use crate::table::Entry;

words!(Action, "an action" {
    Dispatch = "dispatch",
    AwaitUser = "await-user",
    AwaitParticipant = "await-participant",
    AwaitRecovery = "await-recovery",
    PresentOptions = "present-options",
    PrepareRun = "prepare-run",
    Completed = "completed",
    Continue = "continue",
    Closed = "closed",
});

pub enum Opening<'a> {
    Wait(Action),
    Resume(&'a Entry<'R', Cycle>),
    Open { carried: Vec<ResultId> },
}

/// DS-17, DS-18, DS-21 and DS-22.
pub fn open<'a>(state: &'a Discussion, run: &str, roster: &[Member]) -> Result<Opening<'a>> {
    if state.subjects.is_empty() {
        return Err(Error::new(
            "no-subject",
            "Research starts only after the user has confirmed the subject.",
        )
        .hint(state.task.command("confirm-subject", "--subject 'SUBJECT' --question 'QUESTION'")));
    }
    let run_has_cycle = state.cycles.iter().any(|cycle| cycle.origin.run.as_deref() == Some(run));
    let resumable = state.open_cycle().filter(|cycle| run_has_cycle || cycle.roster == roster);
    Ok(match resumable {
        _ if state.is_completed() => Opening::Wait(Action::Completed),
        _ if state.undecided_failures().next().is_some() => Opening::Wait(Action::AwaitRecovery),
        Some(cycle) => Opening::Resume(cycle),
        // A new roster takes over at once, since questions wait for an open cycle too.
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

/// DS-21 and DS-23.
pub fn recover(state: &Discussion, id: FailureId, choice: Choice) -> Result<Outcome> {
    let failure = state.failures.require(id)?;
    if let Some(stored) = state.recoveries.iter().find(|stored| stored.failure == id) {
        return match stored.choice == choice {
            true => Ok(Outcome::Resent(stored.id.into())),
            false => {
                Err(Error::new("already-chosen", format!("{} chose {} for {id}.", stored.id, stored.choice)))
            }
        };
    }
    if !choices(state, failure).contains(&choice) {
        let (message, other) = match choice {
            Choice::Replace => {
                ("A direct question has one addressee, who cannot be replaced.", Choice::Reduce)
            }
            _ => ("No analyser would remain, and the discussion has had no research yet.", Choice::Replace),
        };
        let command = |choice| state.task.command("recover", format!("--failure {id} --choice {choice}"));
        return Err(Error::new("invalid-choice", message).hint(command(Choice::Retry)).hint(command(other)));
    }
    Ok(Outcome::append(USER, Event::Recovered(Recovery { failure: id, choice })))
}

pub fn choices(state: &Discussion, failure: &Failure) -> Vec<Choice> {
    let Some(cycle) = failure.cycle.and_then(|cycle| state.cycles.by_id(cycle)) else {
        return vec![Choice::Retry, Choice::Reduce];
    };
    let reduced =
        state.cycle_failures(cycle.id).filter(|other| state.choice_for(other.id) == Some(Choice::Reduce));
    let someone_remains = reduced.count() + 1 < cycle.roster.len() || !cycle.carried.is_empty();
    let can_reduce = someone_remains || !state.closes.is_empty();
    [Choice::Retry, Choice::Replace].into_iter().chain(can_reduce.then_some(Choice::Reduce)).collect()
}
