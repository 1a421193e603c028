//! Attempts that a lead runs as its own sessions (DS-25). No sandbox of ours holds them, so they are audited.

use super::{LOGS, attempt_end};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::client::task::Task;
use crate::client::{AttemptFailure, Work};
use crate::model::{BegunAttempt, Duty, EndedAttempt, NextStep, OwedInvocation, Runner, Step};
use crate::workers::{Failure, Protection, Snapshot};

/// What the lead does next about one of its own sessions.
pub fn next_step(task: &Task, owed: &OwedInvocation<Duty>) -> NextStep {
    let (invocation, is_open) = (owed.id.clone(), owed.open_attempt == Some(Runner::NativeSession));
    if is_open { Step::LinkResult { invocation } } else { Step::RecordDispatch { invocation } }.of(&task.key)
}

/// The owed invocation with this id, or the only one of the worker with this id. A reply must never land in
/// another invocation than its own, so nothing is guessed.
fn find(task: &Task, named: &str, must_be_open: bool) -> Result<String> {
    let owed = [task.owed(Work::Cycle)?.invocations, task.owed(Work::Report)?.invocations].concat();
    task.sync_earlier_writes()?;
    let found =
        owed.iter().filter(|it| text::same_name(&it.id, named) || text::same_name(&it.worker.id, named));
    let found = found.filter(|it| !must_be_open || it.open_attempt == Some(Runner::NativeSession));
    let listing = format!("okstra worker dispatch {} --dry-run", task.key.shell_word());
    match found.map(|invocation| invocation.id.as_str()).collect::<Vec<_>>()[..] {
        [id] => Ok(id.into()),
        [] if must_be_open => Err(Error::new(
            "no-open-attempt",
            format!("{named} has no open attempt: it has ended, or was never dispatched."),
        )
        .hint(listing)),
        [] => Err(Error::new("not-owed", format!("Nothing is owed by {named}.")).hint(listing)),
        ref several => {
            Err(Error::new("ambiguous", format!("{named} owes several replies: {}.", several.join(", ")))
                .hint("Name one with --invocation."))
        }
    }
}

fn snapshot_file(invocation: &str) -> String {
    format!("{LOGS}/{invocation}.audit.json")
}

pub fn record_dispatch(task: &Task, named: &str) -> Result<BegunAttempt<Duty>> {
    let (id, files) = (find(task, named, false)?, task.files()?);
    let begun = task.begin_attempt(&id, Runner::NativeSession)?;
    if begun.created || files.read(&snapshot_file(&id), 0, 0)?.is_none() {
        let snapshot = serde_json::to_vec(&Snapshot::take(&task.project.root)?)
            .expect("a snapshot has only string keys");
        files.replace(&snapshot_file(&id), &snapshot, true)?;
    }

    Ok(begun)
}

pub fn link_result(task: &Task, named: &str, reply: String) -> Result<EndedAttempt<Duty>> {
    let id = find(task, named, true)?;
    let stored = task.files()?.read(&snapshot_file(&id), 0, u32::MAX)?;
    let snapshot: Snapshot =
        stored.and_then(|(bytes, _)| serde_json::from_slice(&bytes).ok()).ok_or_else(|| {
            Error::new("no-open-attempt", format!("{id} was not dispatched here, so it cannot be audited."))
                .hint(Step::RecordDispatch { invocation: id.clone() }.of(&task.key).command())
        })?;
    let changed = snapshot.changed(&task.project.root)?;
    finish(
        task,
        &id,
        if changed.is_empty() { Ok(reply) } else { Err(Failure::changed_files(&changed).into()) },
    )
}

pub fn abandon(task: &Task, named: &str, reason: String) -> Result<EndedAttempt<Duty>> {
    let remedy = "Retry, or replace the worker.".into();
    finish(
        task,
        &find(task, named, true)?,
        Err(AttemptFailure { cause: "abandoned".into(), reason, remedy, at_start: false, retryable: false }),
    )
}

fn finish(task: &Task, id: &str, reply: Result<String, AttemptFailure>) -> Result<EndedAttempt<Duty>> {
    task.finish_attempt(id, &attempt_end(task, reply, Protection::Audit.name()))
}
