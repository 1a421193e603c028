//! `task report`. It only gathers: every verdict in it is that of the lifecycle's own rules.

mod exceptions;
mod stages;
mod timeline;
mod verifications;

use super::history::History;
use crate::base::error::Result;
use crate::base::wit::Call;
use crate::lifecycle::session::{Session, parse};
use crate::lifecycle::state::verification::Verification;
use crate::lifecycle::state::{Exchange, Lifecycle};
use crate::model::lifecycle::{
    AskedQuestion, FixCycle, FixReport, FixStart, LifecycleEvent, Requirement, RequirementReport, Scope,
    TaskReport, TaskStatus,
};
use crate::model::{Entry, Filing};
use crate::store::io::Host;

pub fn show(host: &dyn Host, call: &Call, machine: String) -> Result<TaskReport> {
    let session = Session::read(host, call, Some(parse("machine", &machine)?))?;
    let (state, status, history) = (&session.state, session.status(), History::of(&session)?);
    let (deciding, stages) = (deciding(state, &status), stages::all(state, &status, &history));
    let requirement = |requirement: Requirement| RequirementReport {
        stages: stages
            .iter()
            .filter(|it| it.covers(&requirement))
            .map(|it| it.report.anchor.clone())
            .collect(),
        judgement: deciding.map(|it| verifications::judgement(state, it, &requirement)).unwrap_or_default(),
        requirement,
    };
    // A brief that lists no requirement is reviewed as one.
    let requirements =
        deciding.map_or_else(|| state.requirements(), |it| it.begun.target.requirements.clone());
    let planned = state.current_plan();
    Ok(TaskReport {
        shown_key: state.task.shown(),
        discarded: Filing::read_if_sound(&session.folder)?.discarded.is_some(),
        deciding: deciding.map(|verification| verification.begun.name.clone()),
        requirements: requirements.into_iter().map(requirement).collect(),
        exceptions: exceptions::all(&session, &history, deciding, &stages)?,
        chosen_checks: history.chosen_checks(),
        stages: stages.into_iter().map(|stage| stage.report).collect(),
        verifications: state
            .verifications
            .iter()
            .map(|it| verifications::report(state, it, &history))
            .collect(),
        handoffs: history
            .entries(|event| if let LifecycleEvent::HandedOff(it) = event { Some(it) } else { None }),
        fixes: fixes(&status.fix_cycles, &history),
        brief: state.brief.clone(),
        analysis: state.analysis.clone(),
        discovery: state.discovery.clone(),
        diagnosis: state.diagnosis.clone(),
        questions: state.exchanges.iter().map(question).collect(),
        plan: planned.map(|planned| planned.plan.clone()),
        approval: planned.and_then(|planned| planned.approval.clone()),
        timeline: timeline::of(&state.task, &history),
        status,
    })
}

/// The verdict on somebody else's branch says nothing about the work that a plan has led to.
fn deciding<'a>(state: &'a Lifecycle, status: &TaskStatus) -> Option<&'a Verification> {
    match &status.verification {
        Some(shown) => state.verification(&shown.name),
        None if state.only_reviews.is_some() => {
            state.verifications.iter().rfind(|it| it.begun.target.scope == Scope::Review)
        }
        None => None,
    }
}

fn fixes(cycles: &[FixCycle], history: &History) -> Vec<FixReport> {
    let report = |(cycle, opening): (&FixCycle, Entry<FixStart>)| FixReport {
        id: cycle.id.clone(),
        state: cycle.state,
        about: cycle.about.clone(),
        by: opening.origin,
    };
    history.openings_of(cycles).into_iter().map(report).collect()
}

fn question(exchange: &Exchange) -> AskedQuestion {
    AskedQuestion {
        id: exchange.id.into(),
        question: exchange.question.clone(),
        answer: exchange.answer.clone(),
    }
}
