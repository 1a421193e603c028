//! Which invocations a discussion owes. It is derived from the records and the ledgers each time, so a resumed
//! run calls only the workers that had not finished.

use super::convergence::{self, Groups};
use super::ledger::{Duty, Ledger, Reply};
use crate::error::Result;
use crate::ids::{CycleId, QuestionId};
use crate::io::{FORMAT, Folder};
use crate::records::*;
use crate::state::Discussion;
use crate::table::Entry;
use crate::text;

pub struct Invocation {
    pub topic: Topic,
    /// Empty until the first attempt begins.
    pub ledger: Ledger,
}

pub enum Topic {
    Research(CycleId),
    Verify { round: u32, claims: Vec<Claim> },
    Question(QuestionId),
    Report,
}

impl Invocation {
    pub fn load(folder: &Folder, stem: &str, worker: &Member, topic: Topic) -> Result<Self> {
        let duty = match topic {
            Topic::Research(_) => Duty::Research,
            Topic::Verify { .. } => Duty::Verify,
            Topic::Question(_) => Duty::Question,
            Topic::Report => Duty::Report,
        };
        let invocation = format!("{stem}-{duty}-{}", worker.id);
        let stored = Ledger::load(folder, &invocation)?;
        let unstarted = || Ledger {
            format: FORMAT,
            invocation,
            duty,
            worker: worker.clone(),
            attempts: Vec::new(),
            reply: None,
        };
        Ok(Self { topic, ledger: stored.unwrap_or_else(unstarted) })
    }
}

/// DS-22: each retry that the user chose is a new invocation. None while a failure waits, or after another choice.
fn retry_stem<'a>(
    state: &Discussion,
    stem: &str,
    failures: impl Iterator<Item = &'a Entry<'X', Failure>>,
) -> Option<String> {
    let choices: Vec<_> = failures.map(|failure| state.choice_for(failure.id)).collect();
    match choices.last() {
        None => Some(stem.into()),
        Some(Some(Choice::Retry)) => Some(format!("{stem}-retry{}", choices.len())),
        Some(_) => None,
    }
}

/// The research of each analyser that has neither a recorded result nor a standing failure.
pub fn unsettled_research(
    folder: &Folder,
    state: &Discussion,
    cycle: &Entry<'R', Cycle>,
) -> Result<Vec<Invocation>> {
    let results = state.results_of(cycle);
    let unsettled =
        cycle.roster.iter().filter(|member| results.iter().all(|result| result.origin.author != member.id));
    let invocation = |member: &Member| {
        let failures = state.cycle_failures(cycle.id).filter(|failure| failure.worker == member.id);
        let stem = retry_stem(state, &cycle.stem, failures)?;
        Some(Invocation::load(folder, &stem, member, Topic::Research(cycle.id)))
    };
    unsettled.filter_map(invocation).collect()
}

pub fn direct_question(
    folder: &Folder,
    state: &Discussion,
    question: &Entry<'Q', Question>,
) -> Result<Option<Invocation>> {
    let mark = text::short_digest(&text::digest(format!("{}{}", question.origin.at, question.text)), 6);
    let failures = state.failures.iter().filter(|failure| failure.question == Some(question.id));
    let stem = retry_stem(state, &format!("{}-{mark}", question.id), failures);
    let owed = stem.zip(question.addressee.as_ref());
    owed.map(|(stem, worker)| Invocation::load(folder, &stem, worker, Topic::Question(question.id)))
        .transpose()
}

data! {
    /// How far a cycle's convergence has come. Only `groups` is an input; the rest is derived again when needed.
    pub struct ConvergenceState {
        pub format: u32,
        pub cycle: CycleId,
        pub groups: Groups,
        pub rounds_applied: u32,
        pub stop_reason: Option<String>,
        pub findings: Vec<Claim>,
        pub verifier_failures: Vec<VerifierFailure>,
    }
}

impl ConvergenceState {
    pub fn file(cycle: &Cycle) -> String {
        format!("runs/discussion/convergence/{}.json", cycle.stem)
    }
}

pub fn replies<'a>(state: &'a Discussion, cycle: &Entry<'R', Cycle>) -> Vec<(&'a str, &'a ResearchReply)> {
    state.results_of(cycle).into_iter().map(|result| (result.origin.author.as_str(), &result.reply)).collect()
}

pub fn stored_groups(folder: &Folder, cycle: &Cycle) -> Result<Groups> {
    Ok(folder
        .json::<ConvergenceState>(&ConvergenceState::file(cycle))?
        .map(|stored| stored.groups)
        .unwrap_or_default())
}

/// Applies every round whose verifiers have all finished, and returns the invocations of the first that has not.
pub fn converge(
    folder: &Folder,
    state: &Discussion,
    cycle: &Entry<'R', Cycle>,
    groups: Groups,
) -> Result<(ConvergenceState, Vec<Invocation>)> {
    let replies = replies(state, cycle);
    let mut progress = ConvergenceState {
        format: FORMAT,
        cycle: cycle.id,
        findings: convergence::seed(cycle.id, &replies, &groups)?,
        groups,
        rounds_applied: 0,
        stop_reason: None,
        verifier_failures: Vec::new(),
    };
    for round in 1..=cycle.rounds {
        let claims = &mut progress.findings;
        let mut assignments = Vec::new();
        for member in
            cycle.roster.iter().filter(|member| replies.iter().any(|(author, _)| *author == member.id))
        {
            let given: Vec<_> = (0..claims.len())
                .filter(|at| convergence::is_assigned(&claims[*at], round, &member.id))
                .collect();
            if !given.is_empty() {
                let topic =
                    Topic::Verify { round, claims: given.iter().map(|at| claims[*at].clone()).collect() };
                assignments.push((
                    Invocation::load(folder, &format!("{}-round{round}", cycle.stem), member, topic)?,
                    given,
                ));
            }
        }
        if assignments.is_empty() {
            break;
        }
        if assignments.iter().any(|(invocation, _)| !invocation.ledger.is_finished()) {
            return Ok((progress, assignments.into_iter().map(|(invocation, _)| invocation).collect()));
        }
        for (Invocation { ledger, .. }, given) in &assignments {
            let verifier = ledger.worker.id.clone();
            if let Some(Reply::Verdicts(ballots)) = &ledger.reply {
                convergence::count(claims, given, round, &verifier, ballots);
            } else if let Some(fault) = ledger.final_fault() {
                progress.verifier_failures.push(VerifierFailure {
                    verifier,
                    round,
                    reason: fault.reason.clone(),
                });
            }
        }
        progress.rounds_applied = round;
    }
    let contested = progress.findings.iter().any(|claim| claim.classification == Classification::Contested);
    progress.stop_reason = Some(if contested { "round-limit" } else { "nothing-contested" }.into());
    Ok((progress, Vec::new()))
}

/// Research, then verification once the research is settled, and direct questions at any time.
pub fn owed(folder: &Folder, state: &Discussion) -> Result<Vec<Invocation>> {
    let mut invocations = Vec::new();
    if let Some(cycle) = state.open_cycle() {
        invocations = unsettled_research(folder, state, cycle)?;
        let waits = state.undecided_failures().any(|failure| failure.cycle.is_some());
        if invocations.is_empty() && !waits {
            (_, invocations) = converge(folder, state, cycle, stored_groups(folder, cycle)?)?;
        }
    }
    for question in state.direct_questions() {
        invocations.extend(direct_question(folder, state, question)?);
    }
    invocations.retain(|invocation| !invocation.ledger.is_finished());
    Ok(invocations)
}
