//! One attempt of one worker, from its instruction to its stored reply. Processes and a lead's native sessions
//! take the same path (DS-25, DS-53).

use serde_json::json;

use super::cycles::{instruction_file, research_instruction};
use crate::bindings::exports::okstra::discussion::research::{AttemptEnd, AttemptFailure};
use crate::error::{Error, Result, Tolerant};
use crate::io::{Folder, Host, STORED_LIMIT};
use crate::records::Stage;
use crate::research::citation::Source;
use crate::research::ledger::{self, Attempt, AttemptFault, Duty, Ledger, Reply, Status, Usage};
use crate::research::work::{self, Invocation, Topic};
use crate::research::{instruction, reply};
use crate::runs::Manifest;
use crate::session::{Call, Session, task_folder};
use crate::{secrets, text, views};

const INVALID_REPLY: &str = "invalid-reply";

/// The narrative belongs to one draft version, so a changed draft owes a new one.
pub fn report_invocation(session: &Session, run: &Manifest) -> Result<Option<Invocation>> {
    let stem = format!("run{:03}-{}", run.sequence, text::short_digest(&session.log.version(), 6));
    run.report_writer
        .as_ref()
        .map(|writer| Invocation::load(&session.folder, &stem, writer, Topic::Report))
        .transpose()
}

fn owed_in(session: &Session, run: &Manifest, report: bool) -> Result<Vec<Invocation>> {
    match report {
        true => {
            Ok(report_invocation(session, run)?.into_iter().filter(|it| !it.ledger.is_finished()).collect())
        }
        false => work::owed(&session.folder, &session.state),
    }
}

pub fn owed(host: &dyn Host, call: &Call, report: bool) -> Result<String> {
    let session = Session::read(host, call)?;
    let run = session.run()?;
    let runner = |native| if native { "native-session" } else { "process" };
    let describe = |Invocation { ledger, .. }: &Invocation| {
        let (planned, open) =
            (runner(run.is_native(&ledger.worker)), ledger.open_attempt().map(|open| runner(open.native)));
        json!({"id": ledger.invocation, "duty": ledger.duty, "worker": ledger.worker, "runner": planned, "openAttempt": open})
    };
    let invocations: Vec<_> = owed_in(&session, &run, report)?.iter().map(describe).collect();
    Ok(views::model(
        &json!({"runManifest": run.path(), "workers": run.workers, "rounds": run.rounds, "invocations": invocations}),
    ))
}

fn instruction_for(session: &Session, topic: &Topic) -> Result<String> {
    let state = &session.state;
    Ok(match topic {
        Topic::Research(id) => {
            // Every analyser reads the words of the cycle's opening. Prompts are not committed, so a clone has none.
            let cycle = state.cycles.require(*id)?;
            let stored =
                session.folder.text(&instruction_file(&cycle.stem), STORED_LIMIT).if_sound()?.flatten();
            let intact = stored.filter(|stored| text::digest(stored) == cycle.instruction_digest);
            intact.unwrap_or_else(|| research_instruction(state, &cycle.carried))
        }
        Topic::Verify { round, claims } => instruction::verify(state, *round, claims),
        Topic::Question(id) => instruction::question(state, &state.questions.require(*id)?.text),
        Topic::Report => instruction::report(state),
    })
}

pub fn begin(host: &dyn Host, call: &Call, id: String, native: bool) -> Result<String> {
    let session = Session::write(host, call)?;
    let run = session.run()?;
    let mut owed = owed_in(&session, &run, false)?.into_iter().chain(owed_in(&session, &run, true)?);
    let Invocation { topic, mut ledger } =
        owed.find(|invocation| invocation.ledger.invocation == id).ok_or_else(|| {
            Error::new("not-owed", format!("No invocation {id} is owed."))
                .hint(format!("okstra worker dispatch {} --dry-run", session.state.task.shell_word()))
        })?;
    let created = !(native && ledger.open_attempt().is_some_and(|open| open.native));
    if created {
        if let Some(open) = ledger.attempts.last_mut().filter(|attempt| attempt.status == Status::Open) {
            open.status = Status::Interrupted;
        }
        ledger.attempts.push(Attempt {
            run: run.path(),
            native,
            status: Status::Open,
            started_at: call.now.clone(),
            finished_at: None,
            protection: None,
            fault: None,
            usage: Usage::default(),
        });
        ledger.save(&session.folder)?;
    }
    let mut instruction = instruction_for(&session, &topic)?;
    if let Some(fault) = ledger.last_fault().filter(|fault| fault.cause == INVALID_REPLY) {
        instruction = instruction::retry(&instruction, &fault.reason);
    }
    let name = format!("{id}-{}", ledger.attempts.len());
    let file = format!("runs/discussion/prompts/{name}.md");
    session.folder.cache(&file, &instruction)?;
    let (findings, question) = match &topic {
        Topic::Verify { claims, .. } => (claims.iter().map(|claim| &claim.finding).collect(), None),
        Topic::Question(id) => (Vec::new(), Some(&session.state.questions.require(*id)?.text)),
        Topic::Research(_) | Topic::Report => (Vec::new(), None),
    };
    Ok(views::model(&json!({
        "invocation": id,
        "name": name,
        "duty": ledger.duty,
        "worker": ledger.worker,
        "serial": ledger.attempts.len(),
        "attempt": ledger.failed_attempts() + 1,
        "created": created,
        "instruction": instruction,
        "instructionPath": session.state.task.path(&file),
        "findings": findings,
        "question": question,
    })))
}

fn judge(
    host: &dyn Host,
    duty: Duty,
    printed: &str,
    project_root: &str,
) -> Result<Result<Reply, AttemptFailure>> {
    let mut source = Source::new(Folder::source(host)?);
    source.root = project_root.into();
    let judged = match duty {
        Duty::Research => reply::research(printed, &mut source).map(|reply| Reply::Research(Box::new(reply))),
        Duty::Verify => reply::ballots(printed, &mut source).map(Reply::Verdicts),
        Duty::Question | Duty::Report => {
            reply::prose(&text::without_folder(printed, project_root)).map(Reply::Text)
        }
    };
    source.finish()?;
    Ok(judged.map_err(|fault| AttemptFailure {
        cause: INVALID_REPLY.into(),
        reason: format!("The reply is unusable: {fault}."),
        remedy: "Retry, or replace the worker. Its instruction ends with the form of a reply.".into(),
        at_start: false,
        retryable: true,
    }))
}

pub fn finish(host: &dyn Host, call: &Call, id: String, end: AttemptEnd) -> Result<String> {
    let (_, folder) = task_folder(host, call)?;
    let load = || {
        Ledger::load(&folder, &id)?
            .ok_or_else(|| Error::new("no-open-attempt", format!("{id} has no open attempt.")))
    };
    // Citations are checked before the lock is taken, since that reads the source and other workers are finishing too.
    let opened = load()?;
    let judged = match &end.reply {
        Ok(printed) => judge(host, opened.duty, printed, &end.project_root)?,
        Err(failure) => Err(failure.clone()),
    };
    let is_native = opened.open_attempt().is_some_and(|attempt| attempt.native);
    if let Some(unusable) =
        judged.as_ref().err().filter(|failure| failure.cause == INVALID_REPLY && is_native)
    {
        return Err(Error::new(INVALID_REPLY, &unusable.reason)
            .hint("Show the worker this message and link its new reply, or abandon the attempt."));
    }

    let _lock = host.lock()?;
    let mut ledger = load()?;
    if end.serial.is_some_and(|serial| serial as usize != ledger.attempts.len()) {
        return Err(Error::new(
            "no-open-attempt",
            format!("A later attempt of {id} has taken this one's place."),
        ));
    }
    if ledger.open_attempt().is_none() {
        return Ok(ended(&folder, &ledger));
    }
    let is_last = ledger.failed_attempts() + 1 >= end.attempt_limit;
    let stored =
        |text: &str| text::shorten(&secrets::mask(&text::without_folder(text, &end.project_root)), 2000);
    let (status, fault) = match &judged {
        Ok(_) => (Status::Completed, None),
        Err(failure) if failure.cause == "cancelled" => (Status::Interrupted, None),
        Err(AttemptFailure { cause, reason, remedy, at_start, retryable }) => {
            let stage = if *at_start { Stage::Start } else { Stage::AfterRetries };
            let is_final = is_last || !retryable;
            (
                Status::Failed,
                Some(AttemptFault {
                    stage,
                    cause: cause.clone(),
                    reason: stored(reason),
                    remedy: stored(remedy),
                    is_final,
                }),
            )
        }
    };
    let AttemptEnd { elapsed_ms, input_tokens, output_tokens, cost_usd, model, protection, .. } = end;
    if let Some(attempt) = ledger.attempts.last_mut() {
        (attempt.status, attempt.fault) = (status, fault);
        (attempt.finished_at, attempt.protection) = (Some(call.now.clone()), Some(protection));
        attempt.usage = Usage { elapsed_ms, input_tokens, output_tokens, cost_usd, model };
    }
    ledger.reply = judged.ok();
    ledger.save(&folder)?;
    Ok(ended(&folder, &ledger))
}

fn ended(folder: &Folder, ledger: &Ledger) -> String {
    let count = match &ledger.reply {
        Some(Reply::Research(reply)) => Some(reply.findings.len()),
        Some(Reply::Verdicts(ballots)) => Some(ballots.len()),
        _ => None,
    };
    let attempt = ledger.attempts.last();
    views::model(&json!({
        "invocation": ledger.invocation,
        "duty": ledger.duty,
        "worker": ledger.worker,
        "status": attempt.map(|attempt| attempt.status),
        "fault": attempt.map(|attempt| &attempt.fault),
        "count": count,
        "resultPath": folder.shown(&Ledger::file(&ledger.invocation)),
    }))
}

pub fn ledgers(folder: &Folder) -> Result<Vec<Ledger>> {
    let names = folder.entries(ledger::FOLDER)?;
    names.iter().filter_map(|name| Ledger::load(folder, name.strip_suffix(".json")?).transpose()).collect()
}

pub fn list(host: &dyn Host, call: &Call) -> Result<String> {
    let (task, folder) = task_folder(host, call)?;
    let invocations: Vec<_> =
        ledgers(&folder)?.into_iter().map(|ledger| Ledger { reply: None, ..ledger }).collect();
    Ok(views::model(&views::models::AttemptList { task_key: task, invocations }))
}
