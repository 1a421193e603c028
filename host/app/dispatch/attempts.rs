//! What the calls of a discussion and of a task have in common: whose turn it is, and attempts until the last.

use std::fmt::Display;
use std::fs::File;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::Observer;
use crate::base::error::{Error, Result};
use crate::base::{disk, text};
use crate::client::task::Task;
use crate::model::{AttemptStatus, EndedAttempt, OwedInvocation};

/// A duty whose reply lists things.
pub trait Counted: Display + Send + Sync {
    fn noun(&self) -> &'static str;
}

/// Begins one attempt of an invocation, has it made, and finishes it.
pub type Attempt<'a, D> = &'a (dyn Fn(&str) -> Result<EndedAttempt<D>> + Sync);

/// Waits for as long as another command holds this lock of the task, or until it is cancelled. `whose` is what the
/// task is to the user.
pub fn wait_for_turn(
    task: &Task,
    lock_file: &str,
    whose: &str,
    observer: &dyn Observer,
    cancelled: &AtomicBool,
) -> Result<File> {
    let lock = task.files()?.lock_file(lock_file)?;
    if !disk::try_lock(&lock, lock_file)? {
        observer.note(&format!("Another okstra command is running this {whose}'s workers. Waiting for it."));
        while !disk::try_lock(&lock, lock_file)? {
            refuse_if_cancelled(cancelled)?;
            std::thread::sleep(Duration::from_millis(20));
        }
    }
    Ok(lock)
}

pub fn refuse_if_cancelled(cancelled: &AtomicBool) -> Result<()> {
    if cancelled.load(Ordering::Relaxed) { Err(Error::interrupted()) } else { Ok(()) }
}

/// The last attempt of each invocation. The first runs on this thread: a lone worker then needs no other, and its
/// system calls come in a fixed order, which the fault tests rely on.
pub fn side_by_side<D: Counted>(
    invocations: &[OwedInvocation<D>],
    observer: &dyn Observer,
    cancelled: &AtomicBool,
    attempt: Attempt<D>,
) -> Vec<Result<EndedAttempt<D>>> {
    for it in invocations {
        observer.begin(&it.id, &it.worker.id, &it.duty.to_string());
    }
    let run = |invocation: &OwedInvocation<D>| loop {
        refuse_if_cancelled(cancelled)?;
        let ended = attempt(&invocation.id)?;
        match final_outcome(&ended) {
            None => observer.update(&invocation.id, "trying again"),
            Some(outcome) => {
                observer.end(&invocation.id, &outcome, ended.fault.is_none());
                return Ok(ended);
            }
        }
    };
    std::thread::scope(|scope| {
        let others: Vec<_> = invocations.iter().skip(1).map(|it| scope.spawn(move || run(it))).collect();
        let first = invocations.first().map(run);
        let others = others.into_iter().map(|it| it.join().unwrap_or_else(|panic| resume_unwind(panic)));
        first.into_iter().chain(others).collect()
    })
}

/// None where another attempt is owed.
fn final_outcome(ended: &EndedAttempt<impl Counted>) -> Option<String> {
    if ended.status != Some(AttemptStatus::Completed) {
        return ended
            .fault
            .as_ref()
            .filter(|fault| fault.is_final)
            .map(|fault| format!("failed ({})", fault.cause));
    }
    Some(ended.count.map_or("answered".into(), |count| text::count(count, ended.duty.noun())))
}
