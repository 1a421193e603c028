//! `validate-run`. A finding's kind decides whether it fails the run; its wording never does.

use serde_json::json;

use super::assembly::{Block, FinalReport, report_file};
use super::{detailed_plan, progress};
use crate::commands::{attempts, prepare};
use crate::error::{Result, words};
use crate::io::{Folder, Host};
use crate::records::data;
use crate::research::ledger::{Ledger, Reply, Status};
use crate::runs::{self, Manifest};
use crate::session::{Call, Session, task_folder};
use crate::{text, views};

words!(Kind, "a kind of finding" {
    ReportMissing = "report-missing",
    ReportInvalid = "report-invalid",
    PinMismatch = "pin-mismatch",
    PlanChanged = "plan-changed",
    RevisionMismatch = "revision-mismatch",
    ReportStale = "report-stale",
    NarrativeMissing = "narrative-missing",
    CycleUnfinished = "cycle-unfinished",
    DetailedPlan = "implementation-plan",
    PinNotCurrent = "pin-not-current",
});

impl Kind {
    /// A failure leaves the run's reader with nothing to rely on. §8 makes a revision mismatch an advisory:
    /// every command that reads the revision refuses it by itself.
    fn fails_the_run(self) -> bool {
        match self {
            Self::ReportMissing | Self::ReportInvalid | Self::PinMismatch | Self::PlanChanged => true,
            Self::RevisionMismatch
            | Self::ReportStale
            | Self::NarrativeMissing
            | Self::CycleUnfinished
            | Self::DetailedPlan
            | Self::PinNotCurrent => false,
        }
    }

    fn found(self, message: impl Into<String>, next: Option<String>) -> Finding {
        Finding { code: self, message: message.into(), next }
    }
}

data! {
    struct Finding {
        code: Kind,
        message: String,
        next: Option<String>,
    }
}

pub fn validate(host: &dyn Host, call: &Call) -> Result<String> {
    let (task, folder) = task_folder(host, call)?;
    let is_named =
        |run: &Manifest| call.run.as_ref().is_none_or(|path| text::fold(path) == text::fold(&run.path()));
    let (run, findings) = match runs::discussion_run(&folder, &task, call.run.as_deref()) {
        Ok(run) => {
            let findings = of_discussion(&Session::read(host, call)?, &run)?;
            (run, findings)
        }
        Err(refusal) if ["no-run", "wrong-run"].contains(&refusal.code.as_str()) => {
            let run = progress::follow_up_runs(&folder)?.into_iter().rfind(is_named).ok_or(refusal)?;
            let findings = of_follow_up(host, call, &folder, &run);
            (run, findings)
        }
        Err(error) => return Err(error),
    };
    let (failures, advisories): (Vec<_>, Vec<_>) =
        findings.into_iter().partition(|it| it.code.fails_the_run());
    Ok(views::model(&json!({
        "taskKey": task,
        "taskType": run.task_type,
        "sequence": run.sequence,
        "runManifest": run.path(),
        "ok": failures.is_empty(),
        "failures": failures,
        "advisories": advisories,
    })))
}

fn of_discussion(session: &Session, run: &Manifest) -> Result<Vec<Finding>> {
    let (state, mut findings) = (&session.state, of_report(session, run)?);
    if let Some(cycle) = state.unclosed_cycle().filter(|cycle| cycle.origin.run == Some(run.path())) {
        let message = format!("Research cycle {} is not closed.", cycle.id);
        findings.push(Kind::CycleUnfinished.found(message, Some(state.task.command("research", ""))));
    }
    let is_of_run = |ledger: &&Ledger| {
        ledger.attempts.iter().any(|attempt| attempt.status == Status::Completed && attempt.run == run.path())
    };
    for ledger in attempts::ledgers(&session.folder)?.iter().filter(is_of_run) {
        if let Some(why) = ledger.reply.as_ref().and_then(|reply| detailed_plan::recognise(&own_words(reply)))
        {
            let (worker, duty) = (&ledger.worker.id, ledger.duty);
            let path = session.folder.shown(&Ledger::file(&ledger.invocation));
            let message = format!(
                "The {duty} reply of {worker} reads as a detailed implementation plan: {why}. See {path}."
            );
            findings.push(Kind::DetailedPlan.found(message, None));
        }
    }
    Ok(findings)
}

fn of_report(session: &Session, run: &Manifest) -> Result<Vec<Finding>> {
    let (task, file) = (&session.state.task, report_file(run, "data.json"));
    let path = session.folder.shown(&file);
    let named_run =
        session.call.run.as_ref().map(|_| format!(" --run-manifest {}", text::shell_word(&run.path())));
    let finalize = || {
        Some(format!("okstra report finalize {}{}", task.shell_word(), named_run.as_deref().unwrap_or("")))
    };
    let report = match session.folder.json::<FinalReport>(&file) {
        Ok(Some(report)) if text::fold(&report.run_manifest) == text::fold(&run.path()) => report,
        Ok(Some(_)) => {
            return Ok(vec![Kind::ReportInvalid.found(format!("{path} is of another run."), finalize())]);
        }
        Ok(None) => return Ok(vec![Kind::ReportMissing.found(format!("{path} is missing."), finalize())]),
        Err(error) if error.code == "damaged" => {
            return Ok(vec![Kind::ReportInvalid.found(error.message, finalize())]);
        }
        Err(error) => return Err(error),
    };
    let mut findings = Vec::new();
    if let Some(mismatch) = report.discussion.mismatch(session) {
        findings.push(Kind::RevisionMismatch.found(mismatch, Some(task.command("verify", ""))));
    } else if report.discussion != Block::of(session) {
        findings.push(Kind::ReportStale.found("The discussion has gone on since its report.", finalize()));
    }
    if let Some(writer) = run.report_writer.as_ref().filter(|_| report.narrative.is_none()) {
        findings.push(
            Kind::NarrativeMissing.found(format!("The report has no narrative by {}.", writer.id), None),
        );
    }
    Ok(findings)
}

/// A reply without its citations, which are the project's words.
fn own_words(reply: &Reply) -> String {
    match reply {
        Reply::Text(text) => text.clone(),
        Reply::Verdicts(ballots) => text::join(ballots.iter().map(|ballot| &ballot.reason), "\n"),
        Reply::Research(reply) => {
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

fn of_follow_up(host: &dyn Host, call: &Call, folder: &Folder, run: &Manifest) -> Vec<Finding> {
    let mut findings = Vec::new();
    if let Some(pin) = &run.pin {
        let links = Some(pin.task.command("links", ""));
        match prepare::check_pin(host, call, &run.task_key, pin) {
            Ok(checked) => {
                findings.extend(checked.warning.map(|warning| Kind::PinNotCurrent.found(warning, links)))
            }
            Err(error) => findings.push(Kind::PinMismatch.found(error.message, links)),
        }
    }
    if let Some(Err(error)) = run.plan.as_ref().map(|plan| plan.text(folder, run.sequence, &run.task_key)) {
        findings.push(Kind::PlanChanged.found(error.message, error.hints.into_iter().next()));
    }
    findings
}
