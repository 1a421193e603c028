//! What follows a worker's failure.

use crate::base::error::{Error, Result};
use crate::base::wit::{Call, Replacement};
use crate::discussion::outcome::Outcome;
use crate::discussion::session::Session;
use crate::discussion::state::Discussion;
use crate::model::{
    Entry, Event, Failure, FailureId, NextRoster, Recorded, Recovery, RecoveryChoice, Step, USER,
    WorkerChoice,
};
use crate::store::io::Host;

/// DS-21 and DS-23: only the user says what follows a failure, and they say it once.
pub fn choose(state: &Discussion, id: FailureId, choice: RecoveryChoice) -> Result<Outcome> {
    let failure = state.failures.require(id)?;
    if let Some(stored) = state.recoveries.iter().find(|stored| stored.failure == id) {
        return if stored.choice == choice {
            Ok(Outcome::Resent(stored.id.into()))
        } else {
            Err(Error::new("already-chosen", format!("{} chose {} for {id}.", stored.id, stored.choice)))
        };
    }
    if !state.recovery_choices(failure).contains(&choice) {
        let (message, other) = match choice {
            RecoveryChoice::Replace => {
                ("A direct question has one addressee, who cannot be replaced.", RecoveryChoice::Reduce)
            }
            RecoveryChoice::Retry | RecoveryChoice::Reduce => (
                "No analyser would remain, and the discussion has had no research yet.",
                RecoveryChoice::Replace,
            ),
        };
        let command = |choice| state.task.command("recover", format!("--failure {id} --choice {choice}"));
        return Err(Error::new("invalid-choice", message)
            .hint(command(RecoveryChoice::Retry))
            .hint(command(other)));
    }
    Ok(Outcome::append(USER, Event::Recovered(Recovery { failure: id, choice })))
}

/// The last cycle's workers, without those that the user gave up, and with the successors that they named.
fn successors(state: &Discussion, replacements: &[Replacement]) -> Result<Vec<WorkerChoice>> {
    let no_cycle = || Error::new("no-open-cycle", "The discussion has had no research cycle.");
    let cycle = state.cycles.last().ok_or_else(no_cycle)?;
    let mut workers = Vec::new();
    for member in &cycle.roster {
        let stays = WorkerChoice { provider: member.provider.clone(), model: member.model.clone() };
        let Some(failure) = state.cycle_failures(cycle.id).filter(|it| it.worker == member.id).last() else {
            workers.push(stays);
            continue;
        };
        match state.choice_for(failure.id).ok_or_else(|| undecided(state, failure))? {
            RecoveryChoice::Retry => workers.push(stays),
            RecoveryChoice::Reduce => {}
            RecoveryChoice::Replace => {
                let named =
                    replacements.iter().find(|it| it.failure.parse().is_ok_and(|id| failure.id == id));
                workers.extend(
                    named.map(|it| WorkerChoice { provider: it.provider.clone(), model: it.model.clone() }),
                );
            }
        }
    }
    Ok(workers)
}

pub fn undecided(state: &Discussion, failure: &Entry<Failure>) -> Error {
    Error::new(
        "unfinished",
        format!("Failure {} of {} waits for the user's choice.", failure.id, failure.worker),
    )
    .suggest(Step::Recover { failure: failure.id }.of(&state.task))
}

pub fn recover(host: &dyn Host, call: &Call, failure: String, choice: String) -> Result<Recorded> {
    Session::record(host, call, |state, _| choose(state, failure.parse()?, choice.parse()?))
}

pub fn next_roster(host: &dyn Host, call: &Call, replacements: Vec<Replacement>) -> Result<NextRoster> {
    Ok(NextRoster { workers: successors(&Session::read(host, call)?.state, &replacements)? })
}
