//! One run of a lifecycle's phase: its final report, and what can be wrong with it. The log is its evidence, so the
//! report only refers to the records, and a run is sound without one.

use super::history::History;
use super::outcome::report_file;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::base::wit::Call;
use crate::lifecycle::replay;
use crate::lifecycle::session::Session;
use crate::lifecycle::state::{Lifecycle, Run};
use crate::model::lifecycle::{FinalizedRun, LifecycleEvent, PhaseRun, PhaseState, Verdict};
use crate::model::{
    FORMAT, Manifest, RecordId, ReportedOutcome, RunProblem, RunProblemKind, Step, TaskType, data,
};
use crate::store::io::{self, Host};
use crate::store::log::Record;

data! {
    #[derive(PartialEq)]
    struct PhaseReport {
        format: u32,
        task_type: TaskType,
        run_manifest: String,
        state: PhaseState,
        /// The revision that the run's brief pins.
        discussion: Option<ReportedOutcome>,
        records: Vec<RecordId>,
        records_digest: String,
    }
}

/// The run that the call names, or else the one that began last.
pub fn named_or_latest<'a>(state: &'a Lifecycle, call: &Call) -> Option<&'a Run> {
    let is_named = |run: &&Run| {
        call.run.as_ref().is_none_or(|path| text::fold(path) == text::fold(&run.manifest(&state.task).path()))
    };
    state.runs.iter().rfind(is_named)
}

pub fn finalize(host: &dyn Host, call: &Call) -> Result<FinalizedRun> {
    let session = Session::locked(host, call, None)?;
    let task = &session.state.task;
    let run = named_or_latest(&session.state, call).ok_or_else(|| match &call.run {
        Some(path) => {
            Error::new("wrong-run", format!("{path} is not the manifest of a run that {task} has begun."))
                .hint("Leave --run-manifest out to use the task's latest run.")
        }
        None => Error::new("no-run", format!("No phase of {task} has begun."))
            .hint(task.lifecycle_command("run", "")),
    })?;
    let (manifest, report) = (run.manifest(task), PhaseReport::of(&session, run)?);
    let (data_file, page_file) = (report_file(&manifest, "data.json"), report_file(&manifest, "html"));
    session.folder.replace_json(&data_file, &report)?;
    Ok(FinalizedRun {
        run: manifest.name(),
        state: report.state,
        discussion: report.discussion,
        data_path: task.path(&data_file),
        html_path: task.path(&page_file),
        page_file,
        next: Step::ValidateRun.of(task).into(),
    })
}

impl PhaseReport {
    fn of(session: &Session, run: &Run) -> Result<Self> {
        let (state, history) = (&session.state, History::of(session)?);
        let run_manifest = run.manifest(&state.task).path();
        let is_its_own = |record: &&Record<LifecycleEvent>| match &record.event {
            LifecycleEvent::Called(call) => run.has_invocation(&call.invocation),
            LifecycleEvent::Failed(failure) => run.has_invocation(&failure.invocation),
            other => match run_named_by(state, other) {
                Some(named) => named.stem == run.begun.stem,
                None if matches!(other, LifecycleEvent::HandedOff(_)) => {
                    follows_the_start_of(run, record, &history)
                }
                None => record.origin.run.as_ref() == Some(&run_manifest),
            },
        };
        let records: Vec<_> = history.records.iter().filter(is_its_own).collect();
        let bodies: Vec<_> = records.iter().map(|record| &record.event).collect();
        Ok(Self {
            format: FORMAT,
            task_type: run.begun.phase,
            state: run.state,
            discussion: run.pin.as_ref().map(|pin| ReportedOutcome::Revision {
                revision_id: pin.revision_id.clone(),
                content_digest: pin.content_digest.clone(),
            }),
            records: records.iter().map(|record| record.id).collect(),
            records_digest: text::digest(io::compact(&bodies)),
            run_manifest,
        })
    }
}

/// A hand-off is recorded together with the start of its run.
fn follows_the_start_of(run: &Run, record: &Record<LifecycleEvent>, history: &History) -> bool {
    let start =
        history.last(|event| matches!(event, LifecycleEvent::PhaseBegun(it) if it.stem == run.begun.stem));
    start.is_some_and(|start| start.seq + 1 == record.seq)
}

/// Stages run side by side, so the run that was open when a record was written need not be its own.
fn run_named_by<'a>(state: &'a Lifecycle, event: &'a LifecycleEvent) -> Option<&'a PhaseRun> {
    match event {
        LifecycleEvent::PhaseBegun(run) => Some(run),
        LifecycleEvent::StageBegun(start) => Some(&start.phase_run),
        LifecycleEvent::VerificationBegun(start) => Some(&start.phase_run),
        LifecycleEvent::Resolved(resolution) => state.run_of_owner(resolution.of.as_ref()?),
        step => state.run_of_owner(step.owner()?),
    }
}

/// The records that okstra would not have written, as `discussion verify` finds them.
pub fn problems_of_the_log(session: &Session) -> Result<Vec<RunProblem>> {
    let (_, faults) = replay::verified(session.host, session.call)?;
    let problem =
        |fault| RunProblemKind::RecordsInvalid.found(fault, Some(Step::Verify.of(&session.state.task)));
    Ok(faults.into_iter().map(problem).collect())
}

pub fn problems(session: &Session, run: &Run) -> Result<Vec<RunProblem>> {
    let state = &session.state;
    let mut problems = Vec::from_iter(problem_of_the_report(session, run, &run.manifest(&state.task))?);
    let with_a_verb =
        |problem, verb| RunProblem { next: Some(state.task.lifecycle_command(verb, "")), ..problem };
    if run.state != PhaseState::Completed {
        let message = match run.state {
            PhaseState::Skipped => "Another run took its place before it had a result.",
            _ => "The run has no result yet.",
        };
        problems.push(with_a_verb(RunProblemKind::RunUnfinished.found(message, None), "task status"));
    }
    let verification = state.verifications.iter().rfind(|it| it.begun.phase_run.stem == run.begun.stem);
    if let Some(rejected) = verification.filter(|it| it.verdict(state) == Some(Verdict::Rejected)) {
        let message = format!("Its verdict is `rejected`. {}", rejected.findings(state).join(" "));
        problems.push(with_a_verb(RunProblemKind::WorkRejected.found(message, None), "task report"));
    }
    Ok(problems)
}

fn problem_of_the_report(session: &Session, run: &Run, manifest: &Manifest) -> Result<Option<RunProblem>> {
    let file = report_file(manifest, "data.json");
    let (kind, message) = match session.folder.json::<PhaseReport>(&file) {
        Ok(None) => return Ok(None),
        Ok(Some(report)) if text::fold(&report.run_manifest) != text::fold(&manifest.path()) => {
            (RunProblemKind::ReportInvalid, format!("{} is of another run.", session.folder.shown(&file)))
        }
        Ok(Some(report)) if report == PhaseReport::of(session, run)? => return Ok(None),
        Ok(Some(_)) => {
            (RunProblemKind::ReportStale, "The run's records are no longer those of its report.".into())
        }
        Err(error) if error.code == "damaged" => (RunProblemKind::ReportInvalid, error.message),
        Err(error) => return Err(error),
    };
    let finalize = Step::FinalizeReport { run_manifest: Some(manifest.path()) };
    Ok(Some(kind.found(message, Some(finalize.of(&session.state.task)))))
}
