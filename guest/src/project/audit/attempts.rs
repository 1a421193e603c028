//! What the ledgers show: attempts that failed, were interrupted or had no sandbox.

use std::collections::{BTreeMap, BTreeSet};

use super::findings::{Findings, Standing, failure_if, finding};
use crate::base::text;
use crate::engine::ledger::{Duties, RunFolder};
use crate::model::{self, Attempt, AttemptStatus, AuditFinding, Grade, Manifest, TaskType};
use crate::store::io::Folder;

/// The `protection` of a worker that only the mutation audit watched.
const AUDITED: &str = "audit";
/// The `protection` of what nothing confined or watched.
pub const UNCONFINED: &str = "none";

/// A ledger of either kind of task, without its reply.
pub struct Invocation {
    pub id: String,
    pub duty: String,
    pub worker: String,
    pub attempts: Vec<Attempt>,
    pub is_finished: bool,
    has_reply: bool,
    task_type: TaskType,
}

/// The oldest first.
pub fn read(folder: &Folder, findings: &mut Findings) -> Vec<Invocation> {
    let mut invocations = of_type::<model::Duty>(folder, TaskType::Discussion, findings);
    for phase in TaskType::PHASES {
        invocations.extend(of_type::<model::lifecycle::Duty>(folder, phase, findings));
    }
    invocations.sort_by_key(|it| it.attempts.first().map(|attempt| attempt.started_at.clone()));
    invocations
}

fn of_type<D: Duties>(folder: &Folder, task_type: TaskType, findings: &mut Findings) -> Vec<Invocation> {
    let runs = RunFolder::of(folder, task_type);
    let ids = findings.readable(runs.invocations()).unwrap_or_default();
    let ledgers = ids.iter().filter_map(|id| findings.readable(runs.load::<D>(id)).flatten());
    let invocations = ledgers.map(|ledger| Invocation {
        is_finished: ledger.reply.is_some()
            || ledger.attempts.last().and_then(|it| it.fault.as_ref()).is_some_and(|fault| fault.is_final),
        has_reply: ledger.reply.is_some(),
        id: ledger.invocation,
        duty: ledger.duty.to_string(),
        worker: ledger.worker.id,
        attempts: ledger.attempts,
        task_type,
    });
    invocations.collect()
}

pub fn audit(
    folder: &Folder,
    invocations: &[Invocation],
    runs: &[Manifest],
    standing: &Standing,
    is_working: bool,
    findings: &mut Findings,
) {
    let mut by_run = BTreeMap::<&str, Vec<(&Invocation, &Attempt)>>::new();
    for invocation in invocations {
        for (serial, attempt) in (1..).zip(&invocation.attempts) {
            by_run.entry(&attempt.run).or_default().push((invocation, attempt));
            let is_the_last = serial == invocation.attempts.len();
            let grade = failure_if(is_the_last && standing.held_up_by.contains(&invocation.id));
            if let Some(found) = of_an_attempt(invocation, attempt, serial, grade, is_working) {
                let log_path = log_of(folder, invocation, serial);
                findings.add(Some(&attempt.run), AuditFinding { log_path, ..found });
            }
        }
    }
    for (run, attempts) in by_run {
        if runs.iter().all(|known| text::fold(&known.path()) != text::fold(run)) {
            let made = text::count(attempts.len(), "attempt");
            let message = format!("{run} is missing or unreadable, and its run made {made}.");
            let remedy = Some("Restore the file from git.".into());
            findings
                .add(None, AuditFinding { remedy, ..finding("manifest-missing", Grade::Advisory, message) });
        }
        if let Some(found) = without_a_sandbox(&attempts) {
            findings.add(Some(run), found);
        }
    }
}

fn of_an_attempt(
    invocation: &Invocation,
    attempt: &Attempt,
    serial: usize,
    grade: Grade,
    is_working: bool,
) -> Option<AuditFinding> {
    let which = format!("Attempt {serial} of {} at `{}`", invocation.worker, invocation.duty);
    let sequel = if invocation.has_reply { ", and a later one succeeded" } else { "" };
    match (attempt.status, &attempt.fault) {
        (AttemptStatus::Completed, _) => None,
        (_, Some(fault)) => {
            let message = format!("{which} failed ({}){sequel}. {}", fault.cause, fault.reason);
            let (cause, remedy) = (Some(fault.cause.clone()), Some(fault.remedy.clone()));
            Some(AuditFinding { cause, remedy, ..finding("attempt-failed", grade, message) })
        }
        (AttemptStatus::Open, _) if attempt.native => {
            let message = format!("{which} is a lead's own session, and has not been linked or abandoned.");
            Some(finding("attempt-open", Grade::Advisory, message))
        }
        (AttemptStatus::Open, _) if is_working => None,
        _ => Some(finding("attempt-interrupted", grade, format!("{which} was interrupted{sequel}."))),
    }
}

/// A host keeps a log under the phase that began last, which need not be the phase of the attempt's own run.
fn log_of(folder: &Folder, invocation: &Invocation, serial: usize) -> Option<String> {
    let places = [invocation.task_type].into_iter().chain(TaskType::PHASES);
    let mut files = places.map(|task_type| format!("runs/{task_type}/logs/{}-{serial}.log", invocation.id));
    files.find(|file| folder.exists(file).unwrap_or(false)).map(|file| folder.shown(&file))
}

fn without_a_sandbox(attempts: &[(&Invocation, &Attempt)]) -> Option<AuditFinding> {
    let described = |(invocation, attempt): &(&Invocation, &Attempt)| match attempt.protection.as_deref()? {
        AUDITED if attempt.native => Some(format!("{} as a lead's own session", invocation.worker)),
        AUDITED => Some(format!("{} under the mutation audit", invocation.worker)),
        UNCONFINED => Some(format!("{} unconfined", invocation.worker)),
        _ => None,
    };
    let workers: Vec<_> = attempts.iter().filter_map(described).collect();
    let (how_many, who) =
        (text::count(workers.len(), "attempt"), text::join(BTreeSet::from_iter(&workers), ", "));
    let message = format!("{how_many} ran without a sandbox: {who}.");
    (!workers.is_empty()).then(|| finding("no-sandbox", Grade::Advisory, message))
}
