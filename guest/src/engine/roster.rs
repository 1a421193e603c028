//! Who takes part in a run, and under which id.

use crate::base::error::{Error, Result};
use crate::base::text;
use crate::base::wit::Worker;
use crate::model::{Member, Name};

const MOST_ANALYSERS: usize = 5;
const MOST_ROUNDS: u32 = 3;
const SCOUT: &str = "scout";

/// DS-2. `authors` are the earlier workers whose results are carried over. Each keeps its id if it stays, and nobody
/// else takes one of theirs, so that those results stay with their authors (DS-22).
pub fn analysers(
    mut workers: Vec<Worker>,
    earlier_roster: &[Member],
    authors: &[&str],
) -> Result<Vec<Member>> {
    if !(1..=MOST_ANALYSERS).contains(&workers.len()) {
        let message =
            format!("A roster has 1 to {MOST_ANALYSERS} analysers, and this one has {}.", workers.len());
        return Err(Error::new("invalid-roster", message));
    }
    // A second scout would find the same places, and make them look agreed.
    let mut has_scout = false;
    workers.retain(|it| !is_scout(&it.provider) || !std::mem::replace(&mut has_scout, true));
    let has_result = |id: &str| authors.contains(&id);
    let mut roster: Vec<Member> = Vec::new();
    for Worker { provider, model } in workers {
        Name::parse(&provider)?;
        let is_free = |id: &str| roster.iter().all(|member| member.id != id);
        let survivor = earlier_roster.iter().find(|old| {
            (&old.provider, &old.model) == (&provider, &model) && has_result(&old.id) && is_free(&old.id)
        });
        let mut ids = (1..).map(|n| {
            if n == 1 { format!("{provider}-analyser") } else { format!("{provider}-analyser-{n}") }
        });
        let id = survivor.map(|old| old.id.clone()).or_else(|| ids.find(|id| is_free(id) && !has_result(id)));
        roster.push(Member { id: id.unwrap_or_default(), provider, model });
    }
    Ok(roster)
}

pub fn report_writer(Worker { provider, model }: Worker) -> Result<Member> {
    Ok(Member { id: format!("{}-report-writer", Name::parse(&provider)?), provider, model })
}

pub fn editor(worker: Worker) -> Result<Member> {
    in_role(worker, "editor")
}

/// A worker in a role that needs a model.
pub fn in_role(Worker { provider, model }: Worker, role: &str) -> Result<Member> {
    if is_scout(&provider) {
        let message = format!("Scout searches and does not reason, so it cannot be the {role}.");
        return Err(Error::new("invalid-roster", message));
    }
    Ok(Member { id: format!("{}-{role}", Name::parse(&provider)?), provider, model })
}

pub fn require_rounds(rounds: u32) -> Result<u32> {
    if (1..=MOST_ROUNDS).contains(&rounds) {
        return Ok(rounds);
    }
    Err(Error::new(
        "invalid-roster",
        format!("A cycle has 1 to {MOST_ROUNDS} rounds of refutation, not {rounds}."),
    ))
}

pub fn is_scout(provider: &str) -> bool {
    text::fold(provider) == SCOUT
}

/// A worker by its id, or by its provider's name where only one has it.
pub fn find<'a>(roster: &'a [Member], typed: &str) -> Result<&'a Member> {
    let name = text::fold(typed.trim());
    let of_provider: Vec<_> = roster.iter().filter(|member| text::fold(&member.provider) == name).collect();
    let by_id = roster.iter().find(|member| text::fold(&member.id) == name);
    by_id.or(of_provider.first().copied().filter(|_| of_provider.len() == 1)).ok_or_else(|| {
        let ids = text::join(roster.iter().map(|member| &member.id), ", ");
        Error::new("unknown-author", format!("{typed:?} is not a worker of this run. Its workers: {ids}."))
    })
}
