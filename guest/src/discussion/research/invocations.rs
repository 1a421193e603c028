//! The exports by which a host runs a discussion's workers: what is owed, and the start and end of an attempt.

use super::work::{self, Invocation, Topic};
use super::{editing, editor_instruction, instruction};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::base::wit::{AttemptEnd, Call};
use crate::discussion::session::{self, Session};
use crate::engine::attempts;
use crate::model::{AttemptList, BegunAttempt, Duty, EndedAttempt, Manifest, Owed, WorkerReply};
use crate::store::io::Host;
use crate::store::tasks;

/// The narrative belongs to one draft version, so a changed draft owes a new one.
pub fn report_invocation(session: &Session, run: &Manifest) -> Result<Option<Invocation>> {
    let stem = format!("run{:03}-{}", run.sequence, text::short_digest(&session.log.version(), 6));
    let load = |writer| Invocation::load(&session.folder, &stem, writer, Topic::Report);
    run.report_writer.as_ref().map(load).transpose()
}

fn owed_in(session: &Session, run: &Manifest, report: bool) -> Result<Vec<Invocation>> {
    if report {
        Ok(report_invocation(session, run)?.into_iter().filter(|it| !it.ledger.is_finished()).collect())
    } else {
        work::owed(&session.folder, &session.state, run)
    }
}

pub fn owed(host: &dyn Host, call: &Call, report: bool) -> Result<Owed> {
    let session = Session::read(host, call)?;
    let run = session.run()?;
    let owed = owed_in(&session, &run, report)?;
    let invocations = owed.iter().map(|it| attempts::describe_owed(&run, &it.ledger)).collect();
    Ok(Owed {
        run_manifest: run.path(),
        workers: run.workers,
        editor: run.editor,
        rounds: run.rounds,
        invocations,
    })
}

fn instruction_for(session: &Session, topic: &Topic) -> Result<String> {
    let state = &session.state;
    Ok(match topic {
        Topic::Research(id) => {
            // Every analyser reads the words that were written when the cycle opened, where those are still there.
            let cycle = state.cycles.require(*id)?;
            let kept = work::run_folder(&session.folder)
                .kept_instruction(&instruction::research_name(&cycle.stem))?;
            let intact = kept.filter(|kept| text::digest(kept) == cycle.instruction_digest);
            intact.unwrap_or_else(|| instruction::research(state, &cycle.carried))
        }
        Topic::Verify { round, findings } => instruction::verify(state, *round, findings),
        Topic::Question(id) => instruction::question(state, &state.questions.require(*id)?.text),
        Topic::Report => instruction::report(state),
        Topic::Merge(id) => editor_instruction::merge(state, state.cycles.require(*id)?),
        Topic::Draft => editor_instruction::draft(state),
    })
}

pub fn begin(host: &dyn Host, call: &Call, id: String, native: bool) -> Result<BegunAttempt<Duty>> {
    let session = Session::write(host, call)?;
    let run = session.run()?;
    let mut owed = owed_in(&session, &run, false)?.into_iter().chain(owed_in(&session, &run, true)?);
    let Invocation { topic, ledger } =
        owed.find(|invocation| invocation.ledger.invocation == id).ok_or_else(|| {
            Error::new("not-owed", format!("No invocation {id} is owed."))
                .hint(format!("okstra worker dispatch {} --dry-run", session.state.task.shell_word()))
        })?;
    let (runs, instruction) = (work::run_folder(&session.folder), instruction_for(&session, &topic)?);
    let mut begun = attempts::begin(&runs, &run, &call.now, ledger, native, instruction)?;
    match topic {
        Topic::Verify { findings, .. } => {
            begun.findings = findings.into_iter().map(|it| it.finding).collect()
        }
        Topic::Question(id) => begun.question = Some(session.state.questions.require(id)?.text.clone()),
        Topic::Research(_) | Topic::Report | Topic::Merge(_) | Topic::Draft => {}
    }
    Ok(begun)
}

pub fn finish(host: &dyn Host, call: &Call, id: String, end: AttemptEnd) -> Result<EndedAttempt<Duty>> {
    let (_, folder) = tasks::task_folder(host, call)?;
    let runs = work::run_folder(&folder);
    let is_editors =
        runs.load::<Duty>(&id)?.is_some_and(|ledger| matches!(ledger.duty, Duty::Merge | Duty::Draft));
    let state = is_editors.then(|| Session::read(host, call)).transpose()?.map(|session| session.state);
    let fits =
        |reply: &WorkerReply| state.as_ref().map_or(Ok(()), |state| editing::check_reply(state, reply));
    attempts::finish(host, &runs, &call.now, &id, end, &fits)
}

/// Where the call names a run, only the attempts that were made under it.
pub fn list(host: &dyn Host, call: &Call) -> Result<AttemptList> {
    let (task, folder) = tasks::task_folder(host, call)?;
    let mut invocations = work::run_folder(&folder).ledgers::<Duty>()?;
    invocations.iter_mut().for_each(|ledger| ledger.reply = None);
    if let Some(path) = &call.run {
        let run = session::named_or_latest_run(&folder, &task, Some(path))?.path();
        invocations.iter_mut().for_each(|ledger| ledger.attempts.retain(|attempt| attempt.run == run));
        invocations.retain(|ledger| !ledger.attempts.is_empty());
    }
    Ok(AttemptList { task_key: task, invocations })
}
