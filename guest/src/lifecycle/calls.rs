//! The start and the end of one attempt of a task's worker.

use super::consult::{self, Consulted, Invocation, Subject};
use super::due::{Due, Inquiry};
use super::session::{OKSTRA, Session};
use super::state::Lifecycle;
use super::{instruction, plan, replies};
use crate::base::error::{Error, Result};
use crate::base::wit::{AttemptEnd, Call};
use crate::discussion::editor::replies::{Listed, check_grouping};
use crate::engine::ledger::RunFolder;
use crate::engine::reply::Unusable;
use crate::engine::{attempts, roster};
use crate::model::lifecycle::{CallList, Duty, LifecycleEvent, Reply, StageMap, WorkerCall};
use crate::model::{BegunAttempt, EndedAttempt, TaskType};
use crate::store::io::Host;
use crate::store::tasks::task_folder;

fn find_owed(session: &Session, inquiry: &Inquiry, id: &str) -> Result<Option<Invocation>> {
    let Consulted::Owed(owed) = consult::consult(session, inquiry)? else { return Ok(None) };
    Ok(owed.into_iter().find(|it| it.ledger.invocation == id && !it.ledger.is_finished()))
}

pub fn begin(host: &dyn Host, call: &Call, id: String, machine: String) -> Result<BegunAttempt<Duty>> {
    let mut session = Session::write(host, call, &machine)?;
    let not_owed = || Error::new("not-owed", format!("No call {id} is owed."));
    let Due::Consult(inquiry) = session.due() else { return Err(not_owed()) };
    let run = inquiry.run(&session.state).map(|run| run.manifest(&session.state.task));
    let (Invocation { subject, ledger }, run) =
        find_owed(&session, &inquiry, &id)?.zip(run).ok_or_else(not_owed)?;
    let instruction = instruction::of(&session, &subject)?;
    if !roster::is_scout(&ledger.worker.provider) {
        if session.state.calls_left() == 0 {
            return Err(Error::new("budget", "The task has made all the calls that --max-calls allows."));
        }
        let called = WorkerCall { invocation: id, duty: ledger.duty, worker: ledger.worker.id.clone() };
        session.add(OKSTRA, LifecycleEvent::Called(called));
    }
    session.save()?;
    let runs = consult::run_folder(&session.folder, &session.state, run.task_type);
    attempts::begin(&runs, &run, &call.now, ledger, false, instruction)
}

fn require_valid(map: &StageMap, state: &Lifecycle) -> Result<(), Unusable> {
    let map = map.clone().with_ids_of(&state.requirements());
    plan::validity::fault(&map, &state.requirements_to_plan()).map_or(Ok(()), Err)
}

pub fn finish(host: &dyn Host, call: &Call, id: String, end: AttemptEnd) -> Result<EndedAttempt<Duty>> {
    let session = Session::as_logged(host, call, None)?;
    let state = &session.state;
    // The user may have sent the task elsewhere meanwhile, and the attempt must still be closed.
    let run = state.runs.iter().rfind(|run| run.has_invocation(&id));
    let run = run.ok_or_else(|| Error::new("no-open-attempt", format!("{id} has no open attempt.")))?;
    let runs = consult::run_folder(&session.folder, state, run.begun.phase);
    let is_a_merge = runs.load::<Duty>(&id)?.is_some_and(|ledger| ledger.duty == Duty::Merge);
    let subject =
        if is_a_merge { find_owed(&session, &Inquiry::Phase, &id)?.map(|owed| owed.subject) } else { None };
    let fits = |reply: &Reply| match (reply, &subject) {
        (Reply::Plan { map, .. }, _) => require_valid(map, state),
        (Reply::Review(reply), _) => {
            replies::review::require_complete(reply, state.under_review_in(&run.begun))
        }
        // A command worker may group questions too, as it does in a discussion. They are not used here.
        (Reply::Grouping(grouping), Some(Subject::Merge(listed))) => check_grouping(
            grouping,
            &Listed { findings: listed.len(), questions: usize::MAX, alternatives: usize::MAX },
        ),
        _ => Ok(()),
    };
    attempts::finish(host, &runs, &call.now, &id, end, &fits)
}

/// Where the call names a run, only the attempts that were made under it.
pub fn list(host: &dyn Host, call: &Call) -> Result<CallList> {
    let (task_key, folder) = task_folder(host, call)?;
    let mut invocations = Vec::new();
    for phase in TaskType::PHASES {
        invocations.extend(RunFolder::of(&folder, phase).ledgers::<Duty>()?);
    }
    for ledger in &mut invocations {
        ledger.reply = None;
        ledger.attempts.retain(|attempt| call.run.as_ref().is_none_or(|run| attempt.run == *run));
    }
    invocations.retain(|ledger| !ledger.attempts.is_empty());
    Ok(CallList { task_key, invocations })
}
