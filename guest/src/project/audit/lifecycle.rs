//! What a lifecycle's log shows: failed checks, gates and verdicts, and which calls still hold the task up.

use super::attempts::{Invocation, UNCONFINED};
use super::findings::{Findings, Standing, failure_if, finding};
use crate::base::error::Result;
use crate::base::text::{self, code};
use crate::base::wit::Call;
use crate::lifecycle::session::Session;
use crate::lifecycle::state::{Lifecycle, Run};
use crate::model::lifecycle::{
    ChecksNeed, CommandRun, PhaseRun, PhaseState, Readiness, TaskStatus, Verdict, Wait,
};
use crate::model::{AuditFinding, Grade, Manifest, RunProblemKind};
use crate::store::io::{Folder, Host};

struct Audit<'a> {
    state: &'a Lifecycle,
    status: &'a TaskStatus,
    folder: &'a Folder,
    findings: &'a mut Findings,
}

/// Adds to `runs` those that only the log still knows.
pub fn audit(
    host: &dyn Host,
    call: &Call,
    is_working: bool,
    invocations: &[Invocation],
    runs: &mut Vec<Manifest>,
    findings: &mut Findings,
) -> Result<Standing> {
    let session = Session::read(host, call, None)?;
    let (state, status) = (&session.state, &session.status());
    let failures_before = findings.count_of_failures();
    let mut audit = Audit { state, status, folder: &session.folder, findings };
    audit.missing_files(invocations, runs);
    audit.checks_on_the_base();
    audit.gates();
    audit.verifications();
    audit.commands_without_a_sandbox();
    if audit.findings.count_of_failures() == failures_before && state.failures.is_empty() {
        audit.other_block();
    }

    let is_abandoned = |run: &&Run| run.state == PhaseState::InProgress && status.has_work && !is_working;
    let abandoned: Vec<_> = state.runs.iter().filter(is_abandoned).collect();
    let is_owed =
        |it: &&Invocation| !it.is_finished && abandoned.iter().any(|run| run.has_invocation(&it.id));
    let owed = invocations.iter().filter(is_owed).map(|it| it.id.clone());
    Ok(Standing {
        held_up_by: state.failures.iter().map(|failure| failure.invocation.clone()).chain(owed).collect(),
        abandoned_runs: abandoned.iter().map(|run| text::fold(&run.manifest(&state.task).path())).collect(),
        next: Some(status.next.clone()),
        ..Standing::default()
    })
}

impl Audit<'_> {
    fn add(&mut self, run: Option<&PhaseRun>, finding: AuditFinding) {
        let run = run.and_then(|named| self.state.runs.iter().rfind(|run| run.begun.stem == named.stem));
        let path = run.map(|run| run.manifest(&self.state.task).path());
        self.findings.add(path.as_deref(), finding);
    }

    /// Logs are not committed, so a clone has records that name logs which it never had.
    fn log_here(&self, recorded: &Option<String>) -> Option<String> {
        let file = recorded.as_ref()?.strip_prefix(&self.state.task.path(""))?;
        recorded.clone().filter(|_| self.folder.exists(file).unwrap_or(false))
    }

    fn failed_command(&self, run: &CommandRun, place: &str, grade: Grade) -> AuditFinding {
        let (role, command) = (run.of.role.label(), code(&run.of.command));
        let message = format!("{role} {command} failed {place} ({}).", run.ending);
        AuditFinding { log_path: self.log_here(&run.log_path), ..finding("check-failed", grade, message) }
    }

    fn missing_files(&mut self, invocations: &[Invocation], runs: &mut Vec<Manifest>) {
        let state = self.state;
        for run in &state.runs {
            let logged = run.manifest(&state.task);
            if runs.iter().all(|stored| text::fold(&stored.path()) != text::fold(&logged.path())) {
                let message = format!("{} is missing or unreadable.", logged.path());
                self.add(Some(&run.begun), finding("manifest-missing", Grade::Advisory, message));
                runs.push(logged);
            }
            for id in run.invocations.iter().filter(|id| invocations.iter().all(|it| it.id != **id)) {
                let message = format!("The log has the call {id}, and its ledger is missing or unreadable.");
                self.add(Some(&run.begun), finding("ledger-missing", Grade::Advisory, message));
            }
        }
    }

    fn checks_on_the_base(&mut self) {
        let checks = &self.status.checks;
        for run in checks.results.iter().filter(|run| !run.passed) {
            let must_be_mended =
                checks.needs == Some(ChecksNeed::Mending) && !checks.allowed.contains(&run.of.command);
            let failed = self.failed_command(run, "on the base", failure_if(must_be_mended));
            self.add(None, failed);
        }
    }

    fn gates(&mut self) {
        let state = self.state;
        for build in &state.builds {
            let is_planned = state.slots().iter().any(|slot| slot.key == build.begun.build);
            for (serial, failure) in (1..).zip(&build.failures) {
                let blocks = is_planned && build.is_blocked && serial == build.failures.len();
                let sequel = if build.done.is_some() { ", and was finished later" } else { "" };
                let (stage, gate, reason) = (build.stage.id, failure.gate, &failure.reason);
                let message = format!("Stage {stage} failed the gate `{gate}`{sequel}. {reason}");
                let failed = AuditFinding {
                    cause: Some(gate.to_string()),
                    log_path: self.log_here(&failure.log_path),
                    ..finding("gate-failed", failure_if(blocks), message)
                };
                self.add(Some(&build.begun.phase_run), failed);
            }
        }
    }

    fn verifications(&mut self) {
        let state = self.state;
        let last_review = state.verifications.last().filter(|_| state.only_reviews.is_some());
        let deciding =
            self.status.verification.as_ref().map(|it| &it.name).or(last_review.map(|it| &it.begun.name));
        for rejected in state.verifications.iter().filter(|it| it.verdict(state) == Some(Verdict::Rejected)) {
            let (run, grade) =
                (&rejected.begun.phase_run, failure_if(deciding == Some(&rejected.begun.name)));
            let message = format!("The verdict is `rejected`. {}", rejected.findings(state).join(" "));
            self.add(Some(run), finding(RunProblemKind::WorkRejected.word(), grade, message));
            for command in rejected.failed_commands() {
                let failed = self.failed_command(command, "in the verification", grade);
                self.add(Some(run), failed);
            }
        }
    }

    fn commands_without_a_sandbox(&mut self) {
        let state = self.state;
        let of_builds = state.builds.iter().flat_map(|build| &build.runs);
        let of_gates =
            of_builds.chain(state.verifications.iter().flat_map(|it| &it.runs)).map(|run| &run.result);
        if state.command_runs.iter().chain(of_gates).any(|run| run.protection == UNCONFINED) {
            let message = "The project's commands ran without a sandbox.";
            self.add(None, finding("no-sandbox", Grade::Advisory, message));
        }
    }

    /// Such as a merge that failed, or a budget that is used up. A newer revision to review is nothing that went wrong.
    fn other_block(&mut self) {
        let pointer = &self.status.workflow.next_recommended_phase;
        if pointer.status == Readiness::Blocked && self.status.waits_for != Some(Wait::ImpactReview) {
            let blocked = finding("blocked", Grade::Failure, &pointer.rationale);
            self.add(None, blocked);
        }
    }
}
