//! `run-audit`: what went wrong in a task's runs, and what of it still holds the task up.
//!
//! It is wanted most when the store is damaged, so a file that cannot be read is a finding, and the rest is still read.

mod attempts;
mod discussion;
mod findings;
mod lifecycle;

use self::findings::{Findings, Standing, finding};
use super::verifying;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::base::wit::Call;
use crate::lifecycle::session::has_lifecycle;
use crate::model::{
    AuditFinding, AuditedRun, Grade, Manifest, RunProblem, RunProblemKind, TaskAudit, TaskType,
};
use crate::report::validation;
use crate::store::io::{Folder, Host};
use crate::store::tasks::task_folder;

/// `is_working` says that a command is running the task's workers, so that what is unfinished was not interrupted.
pub fn of(host: &dyn Host, call: &Call, is_working: bool) -> Result<TaskAudit> {
    let (task, folder) = task_folder(host, call)?;
    let whole_task = &Call { run: None, ..call.clone() };
    let mut findings = Findings::new(&task);
    let problems = findings.readable(verifying::verify(host, whole_task)).map(|verified| verified.problems);
    for problem in problems.into_iter().flatten() {
        let invalid = finding(RunProblemKind::RecordsInvalid.word(), Grade::Failure, problem);
        findings.add(None, AuditFinding { next: Some(task.command("verify", "")), ..invalid });
    }

    let mut runs = stored_runs(&folder, &mut findings);
    let invocations = attempts::read(&folder, &mut findings);
    let mut standing = Standing::default();
    if has_lifecycle(&folder) {
        let audited = lifecycle::audit(host, whole_task, is_working, &invocations, &mut runs, &mut findings);
        standing = findings.readable(audited).unwrap_or_default();
    } else if runs.iter().any(|run| run.task_type == TaskType::Discussion) {
        let audited = discussion::standing(host, whole_task, is_working, &invocations);
        standing = findings.readable(audited).unwrap_or_default();
    }
    runs.sort_by(|one, other| one.created_at.cmp(&other.created_at));
    attempts::audit(&folder, &invocations, &runs, &standing, is_working, &mut findings);
    validate(host, whole_task, &runs, &standing, &mut findings);

    let (of_the_task, mut runs) = findings.by_run(&runs);
    if let Some(path) = &call.run {
        runs.retain(|run| text::fold(&run.run.run_manifest) == text::fold(path));
        if runs.is_empty() {
            return Err(Error::new("wrong-run", format!("{path} is not the manifest of a run of {task}."))
                .hint("Leave --run-manifest out to audit every run."));
        }
    }
    Ok(concluded(TaskAudit { task_key: task, ok: true, findings: of_the_task, runs, next: None }, standing))
}

/// A store that is unsound is mended first, since the task's own next step may be refused until then.
fn concluded(audit: TaskAudit, standing: Standing) -> TaskAudit {
    let failures: Vec<_> = audit.all_findings().filter(|it| it.grade == Grade::Failure).collect();
    let ok = failures.is_empty();
    let next = failures.iter().find_map(|it| it.next.clone()).or(standing.next).filter(|_| !ok);
    let judged =
        |run: AuditedRun| AuditedRun { ok: run.findings.iter().all(|it| it.grade != Grade::Failure), ..run };
    TaskAudit { ok, next, runs: audit.runs.into_iter().map(judged).collect(), ..audit }
}

fn stored_runs(folder: &Folder, findings: &mut Findings) -> Vec<Manifest> {
    let mut runs = Vec::new();
    for task_type in TaskType::all() {
        let manifests = folder.below(&format!("runs/{task_type}/manifests"));
        let names = findings.readable(folder.entries(&format!("runs/{task_type}/manifests")));
        let is_a_manifest = |name: &&String| name.starts_with("run-manifest-") && name.ends_with(".json");
        for name in names.iter().flatten().filter(is_a_manifest) {
            runs.extend(findings.readable(manifests.json::<Manifest>(name)).flatten());
        }
    }
    runs
}

/// Adds what `validate-run` finds. It takes each run for finished, so some of that is no fault of a run that is not.
fn validate(host: &dyn Host, call: &Call, runs: &[Manifest], standing: &Standing, findings: &mut Findings) {
    let mut told = Vec::new();
    // Several runs can share a problem, such as their pin's. The latest of them gets it.
    for (age, run) in runs.iter().rev().enumerate() {
        let path = run.path();
        let validated = validation::validate(host, &Call { run: Some(path.clone()), ..call.clone() });
        let Some(validated) = findings.readable(validated) else { continue };
        let failures = validated.failures.into_iter().map(|problem| (Grade::Failure, problem));
        let advisories = validated.advisories.into_iter().map(|problem| (Grade::Advisory, problem));
        for (grade, RunProblem { code, message, next, .. }) in failures.chain(advisories) {
            let is_a_fault = match code {
                RunProblemKind::ReportMissing => standing.publishing_runs.contains(&text::fold(&path)),
                RunProblemKind::ReportStale => age == 0,
                RunProblemKind::CycleUnfinished | RunProblemKind::RunUnfinished => {
                    standing.abandoned_runs.contains(&text::fold(&path))
                }
                // The audit has these already, from the whole log and with the commands that failed.
                RunProblemKind::RecordsInvalid | RunProblemKind::WorkRejected => false,
                _ => true,
            };
            if is_a_fault && !told.contains(&message) {
                told.push(message.clone());
                findings.add(Some(&path), AuditFinding { next, ..finding(code.word(), grade, message) });
            }
        }
    }
}
