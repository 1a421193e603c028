//! `validate-run`, for a discussion's run, a follow-up's, and that of a lifecycle's phase.

use super::outcome::{FinalReport, report_file};
use super::{detailed_plan, phase_run, progress};
use crate::base::error::Result;
use crate::base::text;
use crate::base::wit::Call;
use crate::discussion::research::work;
use crate::discussion::session::{self, Session};
use crate::engine::ledger::LedgerOf;
use crate::engine::runs;
use crate::followup::prepare;
use crate::lifecycle;
use crate::model::{
    AttemptStatus, Duty, Manifest, ReportedOutcome, RunProblem, RunProblemKind, RunValidation, Step,
    WorkerReply,
};
use crate::store::io::{Folder, Host};
use crate::store::tasks::task_folder;

pub fn validate(host: &dyn Host, call: &Call) -> Result<RunValidation> {
    let (task, folder) = task_folder(host, call)?;
    let is_named =
        |run: &Manifest| call.run.as_ref().is_none_or(|path| text::fold(path) == text::fold(&run.path()));
    let (run, problems) = match session::named_or_latest_run(&folder, &task, call.run.as_deref()) {
        Ok(run) => {
            let problems = of_discussion(&Session::read(host, call)?, &run)?;
            (run, problems)
        }
        Err(refusal) if ["no-run", "wrong-run"].contains(&refusal.code.as_str()) => {
            if let Some(validated) = of_a_phase(host, call)? {
                validated
            } else {
                let run = progress::follow_up_runs(&folder)?.into_iter().rfind(is_named).ok_or(refusal)?;
                let problems = of_follow_up(host, call, &folder, &run);
                (run, problems)
            }
        }
        Err(error) => return Err(error),
    };
    let (failures, advisories): (Vec<_>, Vec<_>) =
        problems.into_iter().partition(|it| it.code.fails_the_run());
    Ok(RunValidation { run: run.name(), ok: failures.is_empty(), failures, advisories })
}

fn of_discussion(session: &Session, run: &Manifest) -> Result<Vec<RunProblem>> {
    let (state, mut problems) = (&session.state, of_report(session, run)?);
    if let Some(cycle) = state.unclosed_cycle().filter(|cycle| cycle.origin.run == Some(run.path())) {
        let message = format!("Research cycle {} is not closed.", cycle.id);
        problems.push(RunProblemKind::CycleUnfinished.found(message, Some(Step::Research.of(&state.task))));
    }
    let is_of_run = |ledger: &&LedgerOf<Duty>| {
        ledger
            .attempts
            .iter()
            .any(|attempt| attempt.status == AttemptStatus::Completed && attempt.run == run.path())
    };
    let run_folder = work::run_folder(&session.folder);
    for ledger in run_folder.ledgers::<Duty>()?.iter().filter(is_of_run) {
        if let Some(why) = ledger.reply.as_ref().and_then(|reply| detailed_plan::recognise(&own_words(reply)))
        {
            let (worker, duty) = (&ledger.worker.id, ledger.duty);
            let path = run_folder.ledger_path(&ledger.invocation);
            let message = format!(
                "The {duty} reply of {worker} reads as a detailed implementation plan: {why}. See {path}."
            );
            problems.push(RunProblemKind::DetailedPlan.found(message, None));
        }
    }
    Ok(problems)
}

fn of_report(session: &Session, run: &Manifest) -> Result<Vec<RunProblem>> {
    let (task, file) = (&session.state.task, report_file(run, "data.json"));
    let path = session.folder.shown(&file);
    let finalize = || {
        Some(Step::FinalizeReport { run_manifest: session.call.run.as_ref().map(|_| run.path()) }.of(task))
    };
    let report = match session.folder.json::<FinalReport>(&file) {
        Ok(Some(report)) if text::fold(&report.run_manifest) == text::fold(&run.path()) => report,
        Ok(Some(_)) => {
            return Ok(vec![
                RunProblemKind::ReportInvalid.found(format!("{path} is of another run."), finalize()),
            ]);
        }
        Ok(None) => {
            return Ok(vec![RunProblemKind::ReportMissing.found(format!("{path} is missing."), finalize())]);
        }
        Err(error) if error.code == "damaged" => {
            return Ok(vec![RunProblemKind::ReportInvalid.found(error.message, finalize())]);
        }
        Err(error) => return Err(error),
    };
    let mut problems = Vec::new();
    if let Some(mismatch) = report.discussion.mismatch(session) {
        problems.push(RunProblemKind::RevisionMismatch.found(mismatch, Some(Step::Verify.of(task))));
    } else if report.discussion != ReportedOutcome::of(session) {
        problems.push(
            RunProblemKind::ReportStale.found("The discussion has gone on since its report.", finalize()),
        );
    }
    if let Some(writer) = run.report_writer.as_ref().filter(|_| report.narrative.is_none()) {
        problems.push(
            RunProblemKind::NarrativeMissing
                .found(format!("The report has no narrative by {}.", writer.id), None),
        );
    }
    Ok(problems)
}

/// A reply without its citations, which are the project's words.
fn own_words(reply: &WorkerReply) -> String {
    match reply {
        WorkerReply::Text(text) => text.clone(),
        WorkerReply::Grouping(_) => String::new(),
        WorkerReply::List(list) => {
            text::join(list.items.iter().map(|it| &it.wording.text).chain(&list.direction), "\n")
        }
        WorkerReply::Verdicts(ballots) => text::join(ballots.iter().map(|ballot| &ballot.reason), "\n"),
        WorkerReply::Research(reply) => {
            let texts = (reply.findings.iter().map(|finding| &finding.summary))
                .chain(reply.questions.iter().map(|question| &question.text))
                .chain(reply.requirements.iter().map(|requirement| &requirement.text))
                .chain(&reply.in_scope)
                .chain(&reply.alternatives)
                .chain(&reply.direction);
            text::join(texts, "\n")
        }
    }
}

/// None where the run that is meant is not in a lifecycle's log, as that of a plan from `plan add` is not.
fn of_a_phase(host: &dyn Host, call: &Call) -> Result<Option<(Manifest, Vec<RunProblem>)>> {
    let session = lifecycle::session::Session::as_logged(host, call, None)?;
    let Some(run) = phase_run::named_or_latest(&session.state, call) else { return Ok(None) };
    let logged = run.manifest(&session.state.task);
    // Only the stored manifest names a plan's file.
    let stored = runs::at_path(&session.folder, &logged.task_key, logged.task_type, &logged.path())?;
    let manifest = stored.unwrap_or(logged);
    let mut problems = of_follow_up(host, call, &session.folder, &manifest);
    // The log's own check would find a changed plan a second time.
    if problems.iter().all(|problem| problem.code != RunProblemKind::PlanChanged) {
        problems.extend(phase_run::problems_of_the_log(&session)?);
    }
    problems.extend(phase_run::problems(&session, run)?);
    Ok(Some((manifest, problems)))
}

fn of_follow_up(host: &dyn Host, call: &Call, folder: &Folder, run: &Manifest) -> Vec<RunProblem> {
    let mut problems = Vec::new();
    if let Some(pin) = &run.pin {
        let links = Some(Step::ShowLinks.of(&pin.task));
        match prepare::check_pin(host, call, &run.task_key, pin) {
            Ok(checked) => problems
                .extend(checked.warning.map(|warning| RunProblemKind::PinNotCurrent.found(warning, links))),
            Err(error) => problems.push(RunProblemKind::PinMismatch.found(error.message, links)),
        }
    }
    if let Some(Err(error)) = run.plan.as_ref().map(|plan| plan.text(folder, run.sequence, &run.task_key)) {
        problems.push(
            RunProblemKind::PlanChanged
                .found(error.message, Some(Step::AddPlan { is_amendment: false }.of(&run.task_key))),
        );
    }
    problems
}
