//! All that the user has accepted in place of evidence or of protection.

use super::stages::ListedStage;
use crate::base::error::{OkUnlessIo, Result};
use crate::base::text::{code, short_commit};
use crate::engine::ledger::RunFolder;
use crate::lifecycle::session::Session;
use crate::lifecycle::state::Lifecycle;
use crate::lifecycle::state::verification::Verification;
use crate::model::lifecycle::{Duty, Exception, ExceptionKind, Gate, LifecycleEvent, StagePart, Waiver};
use crate::model::{Origin, TaskType};
use crate::report::history::History;

/// The `protection` of what ran without a sandbox.
const UNCONFINED: &str = "none";

pub fn all(
    session: &Session,
    history: &History,
    deciding: Option<&Verification>,
    stages: &[ListedStage],
) -> Result<Vec<Exception>> {
    let state = &session.state;
    // A waiver outlasts its verification, and will count in the next one.
    let is_reviewed = |verification: &&Verification| !verification.reviews.is_empty();
    let judged = deciding.filter(is_reviewed).or(state.verifications.iter().rfind(is_reviewed));
    let mut exceptions = judged.map(|verification| waivers(state, verification, history)).unwrap_or_default();
    exceptions
        .extend(stages.iter().filter(|stage| stage.is_in_the_work()).flat_map(|it| of_a_stage(state, it)));
    exceptions.extend(deciding.and_then(|verification| commits_of_others(state, verification)));
    exceptions.extend(failing_on_the_base(history, state));
    exceptions.extend(no_checks(history, state));
    exceptions.extend(no_sandbox(session, history)?);
    exceptions.sort_by_key(|exception| exception.kind);
    Ok(exceptions)
}

fn exception(kind: ExceptionKind, summary: impl Into<String>) -> Exception {
    Exception { kind, summary: summary.into(), items: Vec::new(), reason: None, by: None }
}

fn waivers(state: &Lifecycle, verification: &Verification, history: &History) -> Vec<Exception> {
    let of_a_waiver = |waiver: &Waiver| {
        let (noun, text) = match &waiver.requirement {
            Some(text) => ("requirement", Some(text.clone())),
            None => {
                let defect = state.defects().find(|it| it.id.as_ref() == Some(&waiver.of));
                ("defect", defect.map(|defect| defect.with_its_place()))
            }
        };
        let record = history.last(|event| matches!(event, LifecycleEvent::Waived(it) if it == waiver));
        Exception {
            items: text.into_iter().collect(),
            reason: Some(waiver.reason.clone()),
            by: record.map(|record| record.origin.clone()),
            ..exception(ExceptionKind::Waived, format!("The {noun} {} is waived.", waiver.of))
        }
    };
    verification.waivers(state).into_iter().map(of_a_waiver).collect()
}

fn of_a_stage(state: &Lifecycle, listed: &ListedStage) -> Vec<Exception> {
    let (stage, is_planned) = (&listed.report.stage, listed.report.part == StagePart::Planned);
    let name = format!("Stage {}{}", stage.id, if is_planned { "" } else { " of an earlier plan" });
    let mut exceptions = Vec::new();
    for allowance in listed.build.iter().flat_map(|build| &build.allowances) {
        let failure = &allowance.failure;
        let quoted = |item: &String| if failure.gate == Gate::Review { item.clone() } else { code(item) };
        let items: Vec<_> = failure.items.iter().map(quoted).collect();
        exceptions.push(Exception {
            items: if items.is_empty() { vec![failure.reason.clone()] } else { items },
            reason: allowance.reason.clone(),
            by: Some(allowance.origin.clone()),
            ..exception(
                ExceptionKind::Allowed,
                format!("{name} was allowed past the gate `{}`.", failure.gate),
            )
        });
    }
    // The user accepts these two by approving the plan.
    let approval: Option<Origin> =
        state.current_plan().filter(|_| is_planned).and_then(|it| it.approval.clone());
    let in_the_plan = |kind, summary: String, reason: &String| Exception {
        reason: Some(reason.clone()),
        by: approval.clone(),
        ..exception(kind, summary)
    };
    if let Some(reason) = stage.no_proof.as_ref().filter(|_| stage.proof.is_none()) {
        exceptions.push(in_the_plan(ExceptionKind::NoProof, format!("{name} has no proof."), reason));
    }
    if let Some(reason) = &stage.changes_tests {
        let summary = format!("{name} may change tests that existed.");
        exceptions.push(in_the_plan(ExceptionKind::ChangedTests, summary, reason));
    }
    exceptions
}

fn commits_of_others(state: &Lifecycle, verification: &Verification) -> Option<Exception> {
    let items: Vec<_> =
        verification.commits_of_others(state).iter().map(|it| code(&short_commit(it))).collect();
    let summary =
        "The branch has commits that were made outside okstra, and that only final verification has judged.";
    (!items.is_empty()).then(|| Exception { items, ..exception(ExceptionKind::OtherCommits, summary) })
}

fn failing_on_the_base(history: &History, state: &Lifecycle) -> Vec<Exception> {
    let resolutions = history.entries(|event| match event {
        LifecycleEvent::Resolved(it)
            if it.allowed.iter().any(|check| state.allowed_checks.contains(check)) =>
        {
            Some(it)
        }
        _ => None,
    });
    let summary = "These fail on the base, and need not pass until final verification.";
    let allowances = resolutions.into_iter().map(|resolution| Exception {
        items: resolution.allowed.iter().map(|check| code(check)).collect(),
        reason: resolution.text.clone(),
        by: Some(resolution.origin),
        ..exception(ExceptionKind::Allowed, summary)
    });
    allowances.collect()
}

fn no_checks(history: &History, state: &Lifecycle) -> Option<Exception> {
    state.confirmed_checks().filter(|confirmed| confirmed.checks.is_empty()).map(|_| Exception {
        by: history.chosen_checks().map(|chosen| chosen.origin),
        ..exception(ExceptionKind::NoChecks, "No check runs the project's own tests.")
    })
}

/// The consent itself is kept on the user's machine. Every other clone knows it by what has run.
fn no_sandbox(session: &Session, history: &History) -> Result<Option<Exception>> {
    let unconfined_command = history.last(|event| match event {
        LifecycleEvent::CommandRan(run) => run.protection == UNCONFINED,
        LifecycleEvent::GateRan(run) => run.result.protection == UNCONFINED,
        _ => false,
    });
    let ledgers =
        RunFolder::of(&session.folder, TaskType::Implementation).ledgers::<Duty>().ok_unless_io()?;
    let executors = ledgers.iter().flatten().filter(|ledger| ledger.duty == Duty::Implement);
    let has_unconfined_executor =
        executors.flat_map(|ledger| &ledger.attempts).any(|it| it.protection.as_deref() == Some(UNCONFINED));
    let is_permitted =
        session.machine.as_ref().is_some_and(|it| it.permits.unconfined.contains(&session.state.task));
    let summary = match (unconfined_command.is_some(), has_unconfined_executor) {
        (true, true) => "Commands and the executor ran without a sandbox, with the user's consent.",
        (true, false) => "Commands ran without a sandbox, with the user's consent.",
        (false, true) => "The executor ran without a sandbox, with the user's consent.",
        (false, false) if is_permitted => {
            "The user has agreed that commands and the executor run without a sandbox."
        }
        (false, false) => return Ok(None),
    };
    Ok(Some(exception(ExceptionKind::NoSandbox, summary)))
}
