//! One attempt of one worker, from its instruction to its stored reply. Processes and a lead's native sessions
//! take the same path (DS-25, DS-53).

use super::citation::Source;
use super::ledger::{Duties, LedgerOf, RunFolder};
use super::prompts;
use super::reply::Unusable;
use crate::base::error::{Error, Result};
use crate::base::wit::{AttemptEnd, AttemptFailure};
use crate::base::{secrets, text};
use crate::model::{
    Attempt, AttemptFault, AttemptStatus, BegunAttempt, EndedAttempt, FailurePoint, Manifest, OwedInvocation,
    Runner, Usage,
};
use crate::store::io::{Folder, Host};

const INVALID_REPLY: &str = "invalid-reply";
/// The most characters that are stored of a failure's reason, and of its remedy.
const FAULT_CHARACTERS: usize = 2000;

fn runner(is_native: bool) -> Runner {
    if is_native { Runner::NativeSession } else { Runner::Process }
}

pub fn describe_owed<D: Duties>(run: &Manifest, ledger: &LedgerOf<D>) -> OwedInvocation<D> {
    OwedInvocation {
        id: ledger.invocation.clone(),
        duty: ledger.duty,
        worker: ledger.worker.clone(),
        runner: runner(run.is_native(&ledger.worker)),
        open_attempt: ledger.open_attempt().map(|open| runner(open.native)),
    }
}

/// Opens an attempt, unless a native session has one open. The caller holds the lock.
pub fn begin<D: Duties>(
    runs: &RunFolder,
    run: &Manifest,
    now: &str,
    mut ledger: LedgerOf<D>,
    native: bool,
    mut instruction: String,
) -> Result<BegunAttempt<D>> {
    let created = !(native && ledger.open_attempt().is_some_and(|open| open.native));
    if created {
        if let Some(open) = ledger.attempts.last_mut().filter(|attempt| attempt.status == AttemptStatus::Open)
        {
            open.status = AttemptStatus::Interrupted;
        }
        ledger.attempts.push(Attempt {
            run: run.path(),
            native,
            status: AttemptStatus::Open,
            started_at: now.into(),
            finished_at: None,
            protection: None,
            fault: None,
            usage: Usage::default(),
        });
        runs.save::<D>(&ledger)?;
    }
    if let Some(fault) = ledger.last_fault().filter(|fault| fault.cause == INVALID_REPLY) {
        instruction = prompts::retry(&instruction, &fault.reason);
    }
    let name = format!("{}-{}", ledger.invocation, ledger.attempts.len());
    Ok(BegunAttempt {
        instruction_path: runs.keep_instruction(&name, &instruction)?,
        name,
        serial: ledger.attempts.len() as u32,
        attempt: ledger.failed_attempts() + 1,
        created,
        instruction,
        findings: Vec::new(),
        question: None,
        invocation: ledger.invocation,
        duty: ledger.duty,
        worker: ledger.worker,
    })
}

/// Refuses a reply that is well formed, and does not fit what its instruction listed.
pub type Fits<'a, D> = &'a dyn Fn(&<D as Duties>::Reply) -> Result<(), Unusable>;

/// The reply in what a worker printed, or the failure of its attempt.
fn judge<D: Duties>(
    host: &dyn Host,
    duty: D,
    end: &AttemptEnd,
    fits: Fits<D>,
) -> Result<Result<D::Reply, AttemptFailure>> {
    let printed = match &end.reply {
        Ok(printed) => printed,
        Err(failure) => return Ok(Err(failure.clone())),
    };
    let mut source = Source::new(Folder::source(host)?);
    source.root = end.project_root.clone();
    let judged = duty.read_reply(printed, &mut source).and_then(|reply| fits(&reply).map(|()| reply));
    source.finish()?;
    Ok(judged.map_err(|fault| AttemptFailure {
        cause: INVALID_REPLY.into(),
        reason: format!("The reply is unusable: {fault}."),
        remedy: "Retry, or replace the worker. Its instruction ends with the form of a reply.".into(),
        at_start: false,
        retryable: true,
    }))
}

fn stored_fault(failure: &AttemptFailure, is_last_attempt: bool, project_root: &str) -> AttemptFault {
    let stored = |text: &str| {
        text::shorten(&secrets::mask(&text::without_folder(text, project_root)), FAULT_CHARACTERS)
    };
    AttemptFault {
        point: if failure.at_start { FailurePoint::Start } else { FailurePoint::AfterRetries },
        cause: failure.cause.clone(),
        reason: stored(&failure.reason),
        remedy: stored(&failure.remedy),
        is_final: is_last_attempt || !failure.retryable,
    }
}

/// Ends the open attempt with its reply or its failure. It takes the lock itself.
pub fn finish<D: Duties>(
    host: &dyn Host,
    runs: &RunFolder,
    now: &str,
    invocation: &str,
    end: AttemptEnd,
    fits: Fits<D>,
) -> Result<EndedAttempt<D>> {
    let load = || {
        let missing = || Error::new("no-open-attempt", format!("{invocation} has no open attempt."));
        runs.load::<D>(invocation)?.ok_or_else(missing)
    };
    // Citations are checked before the lock is taken, since that reads the source and other workers are finishing too.
    let opened = load()?;
    let judged = judge(host, opened.duty, &end, fits)?;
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
        let message = format!("A later attempt of {invocation} has taken this one's place.");
        return Err(Error::new("no-open-attempt", message));
    }
    let is_last_attempt = ledger.failed_attempts() + 1 >= end.attempt_limit;
    if let Some(attempt) = ledger.attempts.last_mut().filter(|attempt| attempt.status == AttemptStatus::Open)
    {
        (attempt.status, attempt.fault) = match &judged {
            Ok(_) => (AttemptStatus::Completed, None),
            Err(failure) if failure.cause == "cancelled" => (AttemptStatus::Interrupted, None),
            Err(failure) => {
                (AttemptStatus::Failed, Some(stored_fault(failure, is_last_attempt, &end.project_root)))
            }
        };
        let AttemptEnd { elapsed_ms, input_tokens, output_tokens, cost_usd, model, protection, .. } = end;
        attempt.finished_at = Some(now.into());
        attempt.protection = Some(protection);
        attempt.usage = Usage { elapsed_ms, input_tokens, output_tokens, cost_usd, model };
        ledger.reply = judged.ok();
        runs.save::<D>(&ledger)?;
    }
    let attempt = ledger.attempts.pop();
    Ok(EndedAttempt {
        status: attempt.as_ref().map(|attempt| attempt.status),
        fault: attempt.and_then(|attempt| attempt.fault),
        count: ledger.reply.as_ref().and_then(D::count),
        result_path: runs.ledger_path(&ledger.invocation),
        invocation: ledger.invocation,
        duty: ledger.duty,
        worker: ledger.worker,
    })
}
