//! Opening, settling and closing a cycle, and collecting the answer to a direct question.

use super::opening::{self, Opening};
use super::work::{self, ConvergenceState, Invocation, Topic};
use super::{editing, instruction, recovery};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::base::wit::Call;
use crate::discussion::editor::freshness;
use crate::discussion::outcome::Outcome;
use crate::discussion::session::Session;
use crate::discussion::state::Discussion;
use crate::engine::ledger::{LedgerOf, RunFolder};
use crate::engine::questions;
use crate::model::{
    Action, Advance, Advanced, Answer, Basis, Close, Cycle, CycleClaims, CycleClosed, CycleOpened,
    CycleOpening, CycleSettled, Duty, Entry, Event, Failure, LEADER, Manifest, NothingMore, Recorded,
    Research, SettledResult, Settlement, Step, WorkerReply,
};
use crate::store::io::{self, Host};
use crate::store::log::Record;

/// The action, and whether a cycle was recorded.
fn open_in(session: &mut Session, run: &Manifest) -> Result<(Action, bool)> {
    let state = &session.state;
    let carried = match opening::open(state, &run.path(), &run.workers)? {
        Opening::Wait(action) => return Ok((action, false)),
        Opening::Resume(_) => return Ok((Action::Dispatch, false)),
        Opening::Open { carried } => carried,
    };
    let stem = session.cycle_stem();
    let instruction = instruction::research(state, &carried);
    let instruction_path = work::run_folder(&session.folder)
        .keep_instruction(&instruction::research_name(&stem), &instruction)?;
    let cycle = Cycle {
        inputs: state.research_inputs(),
        roster: run.workers.clone(),
        carried,
        rounds: run.rounds,
        instruction_path,
        instruction_digest: text::digest(instruction),
        stem,
        editor: run.editor.clone(),
    };
    session.commit(run, vec![(LEADER.into(), Event::CycleOpened(cycle))])?;
    Ok((Action::Dispatch, true))
}

pub fn open(host: &dyn Host, call: &Call) -> Result<CycleOpened> {
    let mut session = Session::write(host, call)?;
    let run = session.run()?;
    let (action, created) = open_in(&mut session, &run)?;
    let cycle = session.state.open_cycle().filter(|_| action == Action::Dispatch);
    let record = cycle.map(|cycle| session.stored(cycle.id)).transpose()?;
    let instruction_path = cycle.map(|cycle| cycle.instruction_path.clone());
    let opened = session.answer(record, created, CycleOpening { action, instruction_path });
    Ok(match action {
        Action::Dispatch | Action::AwaitParticipant => opened.leading_to(Step::Dispatch),
        Action::PrepareRun | Action::Continue => opened.leading_to(Step::PrepareContinuation),
        Action::AwaitUser
        | Action::AwaitRecovery
        | Action::PresentOptions
        | Action::Completed
        | Action::Closed => opened,
    })
}

fn require_open(state: &Discussion) -> Result<&Entry<Cycle>> {
    state.require_draft()?;
    state.open_cycle().ok_or_else(|| {
        Error::new("no-open-cycle", "No research cycle is open.").hint(state.task.command("cycle-open", ""))
    })
}

/// DS-25: refuses while an attempt is open, or was never made.
pub fn require_finished(state: &Discussion, invocations: &[Invocation]) -> Result<()> {
    let unfinished: Vec<_> =
        invocations.iter().map(|it| &it.ledger).filter(|ledger| !ledger.is_finished()).collect();
    let describe = |ledger: &&LedgerOf<Duty>| match ledger.open_attempt() {
        Some(_) => format!("{} has an open {} attempt", ledger.worker.id, ledger.duty),
        None => format!("{} still owes its {} reply", ledger.worker.id, ledger.duty),
    };
    if unfinished.is_empty() {
        Ok(())
    } else {
        Err(Error::new("unfinished", text::join(unfinished.iter().map(describe), "; ") + ".")
            .suggest(Step::Dispatch.of(&state.task)))
    }
}

/// The record that a finished invocation becomes: a failure is never a result (DS-21).
fn outcome(runs: &RunFolder, Invocation { topic, ledger }: Invocation) -> Option<(String, Event)> {
    let (cycle, question) = match topic {
        Topic::Research(cycle) => (Some(cycle), None),
        Topic::Question(question) => (None, Some(question)),
        Topic::Verify { .. } | Topic::Report | Topic::Merge(_) | Topic::Draft => return None,
    };
    let worker = ledger.worker.id.clone();
    if let Some(fault) = ledger.final_fault().cloned() {
        let (point, attempts) = (fault.point, ledger.failed_attempts());
        let failure = Failure {
            cycle,
            question,
            worker,
            point,
            attempts,
            cause: fault.cause,
            reason: fault.reason,
            remedy: fault.remedy,
        };
        return Some((LEADER.into(), Event::Failed(failure)));
    }
    let event = match ledger.reply? {
        WorkerReply::Research(reply) => Event::Researched(Research {
            cycle: cycle?,
            path: runs.ledger_path(&ledger.invocation),
            protection: ledger.attempts.last()?.protection.clone().unwrap_or_default(),
            reply: *reply,
        }),
        WorkerReply::Text(text) => Event::Answered(Answer {
            question: question?,
            text,
            basis: Basis::OwnWords,
            supersedes: None,
            reason: None,
        }),
        WorkerReply::Verdicts(_) | WorkerReply::Grouping(_) | WorkerReply::List(_) => return None,
    };
    Some((worker, event))
}

fn record_outcomes(
    session: &mut Session,
    run: &Manifest,
    invocations: Vec<Invocation>,
) -> Result<Vec<Record<Event>>> {
    let runs = work::run_folder(&session.folder);
    let batch = invocations.into_iter().filter_map(|invocation| outcome(&runs, invocation)).collect();
    session.commit(run, batch)
}

/// Records the replies that have come in, before a new roster takes the open cycle's place.
pub fn keep_finished_research(session: &mut Session) -> Result<()> {
    let Some(cycle) = session.state.open_cycle() else { return Ok(()) };
    let mut invocations = work::unsettled_research(&session.folder, &session.state, cycle)?;
    invocations.retain(|invocation| invocation.ledger.reply.is_some());
    let run = session.run()?;
    record_outcomes(session, &run, invocations).map(drop)
}

pub fn settle(host: &dyn Host, call: &Call) -> Result<CycleSettled> {
    let mut session = Session::write(host, call)?;
    let (run, cycle) = (session.run()?, require_open(&session.state)?.clone());
    let invocations = work::unsettled_research(&session.folder, &session.state, &cycle)?;
    require_finished(&session.state, &invocations)?;
    let created = !record_outcomes(&mut session, &run, invocations)?.is_empty();
    let results = session.state.results_of(&cycle).into_iter();
    let results = results.map(|it| SettledResult {
        id: it.id,
        worker: it.origin.author.clone(),
        path: it.path.clone(),
    });
    let failures = session.state.undecided_failures().cloned().collect();
    let settled =
        session.answer((), created, Settlement { cycle: cycle.id, results: results.collect(), failures });
    Ok(if settled.more.failures.is_empty() { settled.leading_to(Step::Dispatch) } else { settled })
}

pub fn collect_answer(host: &dyn Host, call: &Call, question: String) -> Result<Recorded> {
    let mut session = Session::write(host, call)?;
    let (run, state) = (session.run()?, &session.state);
    let question = state.questions.require(question.parse()?)?;
    if question.addressee.is_none() {
        return Err(Error::new(
            "not-addressee",
            format!("{} was put to the user, not to a participant.", question.id),
        ));
    }
    let answered = state.answer_to(question.id).map(|answer| answer.id.into());
    let failed = state
        .failures
        .iter()
        .rfind(|failure| failure.question == Some(question.id))
        .map(|failure| failure.id.into());
    let invocations = Vec::from_iter(
        work::direct_question(&session.folder, state, question)?.filter(|_| answered.is_none()),
    );
    if let Some(stored) = answered.or(failed).filter(|_| invocations.is_empty()) {
        return session.carry_out(&run, Outcome::Resent(stored));
    }
    require_finished(state, &invocations)?;
    let records = record_outcomes(&mut session, &run, invocations)?;
    let unusable = || Error::damaged("The stored reply is not an answer to the question.");
    Ok(session.answer(session.stored(records.first().ok_or_else(unusable)?.id)?, true, NothingMore {}))
}

/// The open cycle, once every analyser's research has been recorded and every failure has its choice.
pub fn require_settled<'a>(session: &'a Session) -> Result<&'a Entry<Cycle>> {
    let (state, cycle) = (&session.state, require_open(&session.state)?);
    if let Some(failure) = state.undecided_failures().find(|failure| failure.cycle.is_some()) {
        return Err(recovery::undecided(state, failure));
    }
    let unsettled = work::unsettled_research(&session.folder, state, cycle)?;
    require_finished(state, &unsettled)?;
    if unsettled.is_empty() {
        Ok(cycle)
    } else {
        Err(Error::new("unfinished", "The research has not been settled.")
            .hint(state.task.command("settle", "")))
    }
}

/// DS-19: claims and questions are added, and nothing of the user's is touched.
fn close_in(session: &mut Session, run: &Manifest) -> Result<()> {
    let (state, folder, cycle) = (&session.state, &session.folder, require_settled(session)?);
    let leads_groups = work::stored_groups(folder, cycle)?;
    let merge = work::merge(folder, state, cycle)?.filter(|_| leads_groups.is_none());
    let (progress, verifications) = work::converge(folder, state, cycle, leads_groups)?;
    require_finished(state, &verifications)?;
    let (state_file, state_text) = (ConvergenceState::file(cycle), io::pretty(&progress));
    folder.replace(&state_file, &state_text)?;
    let grouping = merge.as_ref().and_then(Invocation::grouping);
    let proposed = work::by_author(state, cycle, |reply| &reply.questions);
    let proposed =
        grouping.map_or_else(|| questions::in_turns(&proposed), |it| questions::as_edited(&proposed, it));
    let (queued, unasked_questions) = questions::queue(editing::new_questions(state, proposed));
    let close = Close {
        cycle: cycle.id,
        state_path: state.task.path(&state_file),
        state_digest: text::digest(state_text),
        stop_reason: progress.stop_reason.unwrap_or_default(),
        verifier_failures: progress.verifier_failures,
        unasked_questions,
        alternatives: grouping.map(|it| editing::merged_alternatives(state, cycle, it)).unwrap_or_default(),
    };
    let claims =
        progress.findings.into_iter().map(|claim| (claim.origin_author.clone(), Event::Claimed(claim)));
    let batch = (merge.as_ref().and_then(editing::failure).into_iter().chain(claims))
        .chain([(LEADER.into(), Event::CycleClosed(close))])
        .chain(queued.into_iter().map(editing::ask))
        .collect();
    session.commit(run, batch).map(drop)
}

pub fn close(host: &dyn Host, call: &Call) -> Result<CycleClosed> {
    let mut session = Session::write(host, call)?;
    let run = session.run()?;
    let created = session.state.unclosed_cycle().is_some() || session.state.closes.is_empty();
    if created {
        close_in(&mut session, &run)?;
    }
    let (state, close) = (&session.state, session.state.closes.last());
    let claims = state.claims.iter().filter(|claim| close.is_some_and(|close| close.cycle == claim.cycle));
    let record = close.map(|close| session.stored(close.id)).transpose()?;
    Ok(session.answer(record, created, CycleClaims { claims: claims.cloned().collect() }))
}

fn advance_in(session: &mut Session, run: &Manifest) -> Result<Action> {
    let mut direct = Vec::new();
    for question in session.state.direct_questions() {
        direct.extend(work::direct_question(&session.folder, &session.state, question)?);
    }
    record_outcomes(session, run, direct)?;
    let (action, _) = open_in(session, run)?;
    if let Some(cycle) = session.state.open_cycle() {
        let research = work::unsettled_research(&session.folder, &session.state, cycle)?;
        if require_finished(&session.state, &research).is_ok() {
            record_outcomes(session, run, research)?;
        }
    }
    let state = &session.state;
    Ok(match action {
        _ if state.undecided_failures().next().is_some() => Action::AwaitRecovery,
        _ if !work::owed(&session.folder, state, run)?.is_empty() => Action::Dispatch,
        Action::Dispatch => close_in(session, run).map(|()| Action::Closed)?,
        // After a replacement the cycle waits, because the user must name the new roster.
        Action::PrepareRun if state.pending_cycle().is_none() => Action::Continue,
        wait => wait,
    })
}

pub fn advance(host: &dyn Host, call: &Call) -> Result<Advanced> {
    let mut session = Session::write(host, call)?;
    let (run, before) = (session.run()?, session.log.count());
    let action = advance_in(&mut session, &run)?;
    let failures = session.state.undecided_failures().cloned().collect();
    let editor_failure = freshness::standing_failure(&session.state, Duty::Merge).cloned();
    Ok(session.answer((), session.log.count() > before, Advance { action, failures, editor_failure }))
}
