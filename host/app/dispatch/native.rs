//! Attempts that a lead runs as its own sessions (DS-25). No sandbox of ours holds them, so they are audited.

use serde_json::Value;

use super::{LOGS, attempt_end};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::client::json::Model;
use crate::client::task::{Task, call};
use crate::runtime::bindings::exported::research::AttemptFailure;
use crate::workers::{Failure, Protection, Snapshot};

pub fn next_command(task: &Task, invocation: &Value) -> String {
    let (key, id) = (
        task.shell_word(),
        text::shell_word(invocation.maybe("invocation").unwrap_or(invocation.text("id"))),
    );
    match invocation["openAttempt"] == "native-session" || invocation["instruction"].is_string() {
        true => format!("okstra worker link-result {key} --invocation {id} --file REPLY"),
        false => format!("okstra worker record-dispatch {key} --invocation {id}"),
    }
}

/// The owed invocation with this id, or the only one of the worker with this id. A reply must never land in
/// another invocation than its own, so nothing is guessed.
fn find(task: &Task, named: &str, must_be_open: bool) -> Result<String> {
    let owed = [false, true].map(|report| call!(task.read(), research.call_owed(report)));
    let owed = owed.into_iter().collect::<Result<Vec<_>>>()?;
    task.sync_earlier_writes()?;
    let is_named = |it: &&Value| {
        [it.text("id"), it["worker"].text("id")].iter().any(|name| text::same_name(name, named))
    };
    let found = owed.iter().flat_map(|owed| owed.list("invocations")).filter(is_named);
    let found = found.filter(|it| !must_be_open || it["openAttempt"] == "native-session");
    let listing = format!("okstra worker dispatch {} --dry-run", task.shell_word());
    match found.map(|invocation| invocation.text("id")).collect::<Vec<_>>()[..] {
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

pub fn record_dispatch(task: &Task, named: &str) -> Result<Value> {
    let (id, files) = (find(task, named, false)?, task.files()?);
    let mut begun = call!(task.write(), research.call_begin_attempt(&id, true))?;
    if begun.is("created") || files.read(&snapshot_file(&id), 0, 0)?.is_none() {
        let snapshot = serde_json::to_vec(&Snapshot::take(&task.project.root)?)
            .expect("a snapshot has only string keys");
        files.replace(&snapshot_file(&id), &snapshot, true)?;
    }
    begun["next"] = next_command(task, &begun).into();
    Ok(begun)
}

pub fn link_result(task: &Task, named: &str, reply: String) -> Result<Value> {
    let id = find(task, named, true)?;
    let stored = task.files()?.read(&snapshot_file(&id), 0, u32::MAX)?;
    let snapshot: Snapshot =
        stored.and_then(|(bytes, _)| serde_json::from_slice(&bytes).ok()).ok_or_else(|| {
            Error::new("no-open-attempt", format!("{id} was not dispatched here, so it cannot be audited."))
                .hint(format!(
                    "okstra worker record-dispatch {} --invocation {}",
                    task.shell_word(),
                    text::shell_word(&id)
                ))
        })?;
    let changed = snapshot.changed(&task.project.root)?;
    finish(
        task,
        &id,
        if changed.is_empty() { Ok(reply) } else { Err(Failure::changed_files(&changed).into()) },
    )
}

pub fn abandon(task: &Task, named: &str, reason: String) -> Result<Value> {
    let remedy = "Retry, or replace the worker.".into();
    finish(
        task,
        &find(task, named, true)?,
        Err(AttemptFailure { cause: "abandoned".into(), reason, remedy, at_start: false, retryable: false }),
    )
}

fn finish(task: &Task, id: &str, reply: Result<String, AttemptFailure>) -> Result<Value> {
    call!(task.write(), research.call_finish_attempt(id, &attempt_end(task, reply, Protection::Audit.name())))
}
