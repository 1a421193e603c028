//! One attempt of one worker, from its instruction to its stored reply. Processes and a lead's native sessions
//! take the same path (DS-25, DS-53).

use super::citation::Source;
use super::ledger::{Duties, LedgerOf, RunFolder};
use super::prompts;
use super::reply::{self, REPLY_LIMIT, Unusable, WrittenVerdict};
use crate::base::error::{Error, Result};
use crate::base::wit::{AttemptEnd, AttemptFailure};
use crate::base::{secrets, text};
use crate::model::{
    Attempt, AttemptFault, AttemptStatus, BegunAttempt, EndedAttempt, FailurePoint, Manifest, OwedInvocation,
    Poll, Runner, Usage,
};
use crate::store::io::{Folder, Host};

const INVALID_REPLY: &str = "invalid-reply";
/// The most characters that are stored of a failure's reason, and of its remedy.
const FAULT_CHARACTERS: usize = 2000;
/// So much of a reason is left for what is wrong with a reply, beside the path of the saved reply.
const UNUSABLE_CHARACTERS: usize = 1500;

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
    let name = ledger.attempt_name();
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

/// What an attempt gave.
enum Outcome<R> {
    Reply(R),
    /// A verifier's entries, which have yet to be added to those of its earlier attempts.
    Verdicts(Vec<WrittenVerdict>),
    Unusable(Unusable),
    Failure(AttemptFailure),
}

fn read<D: Duties>(
    host: &dyn Host,
    ledger: &LedgerOf<D>,
    end: &AttemptEnd,
    fits: Fits<D>,
) -> Result<Outcome<D::Reply>> {
    let printed = match &end.reply {
        Ok(printed) => printed,
        Err(failure) => return Ok(Outcome::Failure(failure.clone())),
    };
    let mut source = Source::new(Folder::source(host)?);
    source.root = end.project_root.clone();
    let read = if ledger.poll.is_some() {
        reply::verdicts(printed, &mut source).map(Outcome::Verdicts)
    } else {
        ledger
            .duty
            .read_reply(printed, &mut source)
            .and_then(|reply| fits(&reply).map(|()| Outcome::Reply(reply)))
    };
    source.finish()?;
    Ok(read.unwrap_or_else(Outcome::Unusable))
}

/// Adds a verifier's entries to its poll. Unread ones are asked for again where `may_ask_again`, and else stay in the
/// poll, from where they become risks.
fn gather<D: Duties>(
    ledger: &mut LedgerOf<D>,
    written: &[WrittenVerdict],
    may_ask_again: bool,
) -> Result<D::Reply, Unusable> {
    let poll = ledger.poll.as_mut().ok_or("its verdicts were not asked for")?;
    poll.add(written);
    if let Some(fault) = poll.fault().filter(|_| may_ask_again) {
        return Err(fault);
    }
    let ballots = std::mem::take(&mut poll.ballots);
    ledger.poll.take_if(|poll| poll.unread.is_empty());
    Ok(D::reply_of(ballots))
}

/// Saves an unusable reply, and words its failure.
fn invalid_reply(runs: &RunFolder, name: &str, end: &AttemptEnd, fault: &str) -> Result<AttemptFailure> {
    let mut reason = format!("The reply is unusable: {}.", text::shorten(fault, UNUSABLE_CHARACTERS));
    if let Some(printed) = end.reply.as_ref().ok().filter(|printed| printed.len() <= REPLY_LIMIT) {
        reason += &format!(" The reply is saved as {}.", runs.keep_reply(name, printed)?);
    }
    Ok(AttemptFailure {
        cause: INVALID_REPLY.into(),
        reason,
        remedy: "Retry, or replace the worker. Its instruction ends with the form of a reply.".into(),
        at_start: false,
        retryable: true,
    })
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

/// Ends the open attempt. A native session's stays open after an unusable reply, for its lead to link another.
fn close<D: Duties>(
    runs: &RunFolder,
    ledger: &mut LedgerOf<D>,
    now: &str,
    end: AttemptEnd,
    outcome: Outcome<D::Reply>,
) -> Result<()> {
    const LINK_AGAIN: &str = "Show the worker this message and link its new reply, or abandon the attempt.";
    let is_native = ledger.open_attempt().is_some_and(|attempt| attempt.native);
    let is_last_attempt = ledger.failed_attempts() + 1 >= end.attempt_limit;
    let name = ledger.attempt_name();
    let failure_of = |fault: Unusable| invalid_reply(runs, &name, &end, &fault);
    let judged = match outcome {
        Outcome::Reply(reply) => Ok(reply),
        Outcome::Failure(failure) => Err(failure),
        Outcome::Unusable(fault) => Err(failure_of(fault)?),
        Outcome::Verdicts(written) => {
            // A native session has one attempt, within which it is asked again once.
            let was_answered = ledger.poll.as_ref().is_some_and(Poll::was_answered);
            match gather::<D>(ledger, &written, if is_native { !was_answered } else { !is_last_attempt }) {
                Ok(reply) => Ok(reply),
                Err(fault) if is_native => {
                    let failure = failure_of(fault)?;
                    runs.save::<D>(ledger)?;
                    return Err(Error::new(INVALID_REPLY, failure.reason).hint(LINK_AGAIN).hint(
                        "The other verdicts count either way. What is still unread then is listed as a risk.",
                    ));
                }
                Err(fault) => Err(failure_of(fault)?),
            }
        }
    };
    let (status, fault) = match &judged {
        Ok(_) => (AttemptStatus::Completed, None),
        Err(failure) if failure.cause == INVALID_REPLY && is_native => {
            return Err(Error::new(INVALID_REPLY, &failure.reason).hint(LINK_AGAIN));
        }
        Err(failure) if failure.cause == "cancelled" => (AttemptStatus::Interrupted, None),
        Err(failure) => {
            (AttemptStatus::Failed, Some(stored_fault(failure, is_last_attempt, &end.project_root)))
        }
    };
    if let Some(attempt) = ledger.attempts.last_mut() {
        let AttemptEnd { elapsed_ms, input_tokens, output_tokens, cost_usd, model, protection, .. } = end;
        (attempt.status, attempt.fault) = (status, fault);
        attempt.finished_at = Some(now.into());
        attempt.protection = Some(protection);
        attempt.usage = Usage { elapsed_ms, input_tokens, output_tokens, cost_usd, model };
    }
    ledger.reply = judged.ok();
    runs.save::<D>(ledger)
}

/// Ends the open attempt with its reply or its failure. It takes the lock itself.
///
/// A verifier's reply is held against the findings that it was given, and does not go through `fits`.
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
    let outcome = read(host, &load()?, &end, fits)?;

    let _lock = host.lock()?;
    let mut ledger = load()?;
    if end.serial.is_some_and(|serial| serial as usize != ledger.attempts.len()) {
        let message = format!("A later attempt of {invocation} has taken this one's place.");
        return Err(Error::new("no-open-attempt", message));
    }
    if ledger.open_attempt().is_some() {
        close(runs, &mut ledger, now, end, outcome)?;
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
