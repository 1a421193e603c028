//! Takes a task as far as it can go without the host, and names the work that the host must do next.

use super::building::schedule;
use super::consult::{Consulted, Invocation, consult};
use super::due::{Due, Inquiry, Stop};
use super::session::{OKSTRA, Session};
use crate::base::error::{Error, Result};
use crate::base::wit::Call;
use crate::engine::{attempts, roster};
use crate::model::TaskType;
use crate::model::lifecycle::{
    BudgetReached, CallFailure, Focus, LifecycleEvent, Proceeding, StageStart, Topic, VerificationStart, Work,
};
use crate::store::io::Host;

pub fn proceed(host: &dyn Host, call: &Call, machine: String) -> Result<Proceeding> {
    let mut session = Session::write(host, call, &machine)?;
    require_usable_focus(&session)?;
    let work = loop {
        match session.due() {
            Due::Stop(Stop::NoRepository) => {
                session.save()?;
                let status = session.status();
                return Err(Error::new("no-repository", status.workflow.next_recommended_phase.rationale)
                    .hint(status.next));
            }
            Due::Start | Due::Stop(_) | Due::Idle => break None,
            Due::Work(work) => break Some(work),
            Due::Record(event) => session.add(OKSTRA, *event),
            Due::BeginPhase => {
                let run = session.begin_run(session.state.phase)?;
                session.add(OKSTRA, LifecycleEvent::PhaseBegun(run));
            }
            Due::BeginStage { build, stage, start } => {
                let phase_run = session.begin_run(TaskType::Implementation)?;
                let worktree = session.state.worktree_for(stage, &start);
                session.add(
                    OKSTRA,
                    LifecycleEvent::StageBegun(StageStart { build, stage, worktree, start, phase_run }),
                );
            }
            Due::BeginVerification(target) => {
                let begun = VerificationStart {
                    name: format!("v{}", session.state.verifications.len() + 1),
                    target: *target,
                    checkout: session.machine.as_ref().and_then(|machine| machine.checkout.clone()),
                    phase_run: session.begin_run(TaskType::FinalVerification)?,
                };
                session.add(OKSTRA, LifecycleEvent::VerificationBegun(begun));
            }
            Due::Consult(inquiry) => match consult(&session, &inquiry)? {
                Consulted::Concluded(batch) => {
                    batch.into_iter().for_each(|(author, event)| session.add(&author, event))
                }
                Consulted::Owed(owed) => {
                    if let Some(calls) = calls_or_stop(&mut session, &inquiry, owed) {
                        break Some(calls);
                    }
                }
            },
        }
        // A plan's text is rendered when it is saved, and must show the state that it was written in.
        session.save()?;
    };
    session.save()?;
    Ok(Proceeding { work, status: session.status() })
}

/// Before there is a plan, any stage may yet be in it.
fn require_usable_focus(session: &Session) -> Result<()> {
    let ids = match session.view().focus() {
        Some(Focus::Stage(id)) => vec![id],
        Some(Focus::Group(ids)) => schedule::require_separable(&session.state, &ids).map(|()| ids)?,
        Some(Focus::Review(_)) | None => return Ok(()),
    };
    let slots = session.state.slots();
    ids.into_iter().filter(|_| !slots.is_empty()).try_for_each(|id| schedule::find(&slots, id).map(drop))
}

/// The calls that the budget allows. Where there is none to make, it adds the records that stop the task.
fn calls_or_stop(session: &mut Session, inquiry: &Inquiry, owed: Vec<Invocation>) -> Option<Work> {
    let state = &session.state;
    let (failed, mut open): (Vec<_>, Vec<_>) = owed.into_iter().partition(|it| it.ledger.is_finished());
    let mut left = state.calls_left();
    open.retain(|it| {
        roster::is_scout(&it.ledger.worker.provider)
            || left.checked_sub(1).inspect(|less| left = *less).is_some()
    });
    if let Some((run, brief)) = inquiry.run(state).zip(state.brief.as_ref()).filter(|_| !open.is_empty()) {
        let manifest = run.manifest(&state.task);
        let calls = open.iter().map(|it| attempts::describe_owed(&manifest, &it.ledger)).collect();
        return Some(Work::Calls {
            calls,
            topic: Topic { subject: brief.subject.clone(), description: brief.text.clone() },
            site: inquiry.site(session.view()),
        });
    }
    if failed.is_empty() {
        session.add(OKSTRA, LifecycleEvent::BudgetReached(BudgetReached { max_calls: state.calls }));
    }
    for Invocation { ledger, .. } in failed {
        let Some(fault) = ledger.final_fault().cloned() else { continue };
        let failure = CallFailure {
            invocation: ledger.invocation,
            duty: ledger.duty,
            worker: ledger.worker.id,
            attempts: ledger.attempts.len(),
            cause: fault.cause,
            reason: fault.reason,
            remedy: fault.remedy,
        };
        session.add(OKSTRA, LifecycleEvent::Failed(failure));
    }
    None
}
