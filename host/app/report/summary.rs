//! The sentences with which a task's report opens, which are the same in both formats. Code is in backticks.

use serde::Serialize;

use crate::base::markdown::code_span;
use crate::base::text::{count, join, short_commit};
use crate::model::lifecycle::{
    ChecksSource, Handoff, HandoffAction, RequirementVerdict, Scope, StageState, TaskReport, Verdict,
};

#[derive(Serialize)]
pub struct Summary {
    /// The class that colours the page's first section.
    pub tone: &'static str,
    pub label: &'static str,
    pub lead: String,
    /// Where the task stands, and the command that goes on. A review of a branch has neither.
    pub position: Option<String>,
    pub next: Option<String>,
    pub obstacles: Vec<Obstacle>,
    /// One sentence for each of the report's hand-offs.
    pub handoffs: Vec<String>,
    /// How the project's commands came to be the task's.
    pub consent: Option<&'static str>,
}

/// Something that keeps the work from being accepted.
#[derive(Serialize)]
pub struct Obstacle {
    pub text: String,
    pub items: Vec<String>,
}

impl Summary {
    pub fn of(report: &TaskReport) -> Self {
        let (status, deciding) = (&report.status, report.deciding());
        let (tone, label) = match deciding.and_then(|verification| verification.verdict) {
            Some(Verdict::Accepted) if report.exceptions.is_empty() => ("good", "Accepted"),
            Some(Verdict::Accepted) => ("warn", "Accepted, with exceptions"),
            Some(Verdict::Rejected) => ("bad", "Rejected"),
            None if status.stages.iter().any(|stage| stage.state == StageState::Blocked) => {
                ("bad", "Blocked")
            }
            None => ("plain", "No verdict yet"),
        };
        let is_a_review = deciding.is_some_and(|it| it.scope == Scope::Review);
        let is_over = status.handoff.is_some() && status.waits_for.is_none() && !status.has_work;
        Self {
            tone,
            label,
            lead: lead(report),
            position: (!is_a_review).then(|| status.workflow.next_recommended_phase.rationale.clone()),
            next: (!is_a_review && !is_over).then(|| status.next.clone()),
            obstacles: obstacles(report),
            handoffs: report.handoffs.iter().map(|handoff| of_a_handoff(handoff)).collect(),
            consent: report.chosen_checks.as_ref().map(|chosen| consent(chosen.source)),
        }
    }
}

fn lead(report: &TaskReport) -> String {
    let (stages, requirements) = (&report.status.stages, &report.requirements);
    let Some(verification) = report.deciding().filter(|it| it.verdict.is_some()) else {
        let done = stages.iter().filter(|stage| stage.state == StageState::Done).count();
        return match report.approval {
            Some(_) => format!("{done} of {} done.", count(stages.len(), "stage")),
            None if stages.is_empty() => "The task has no current plan.".into(),
            None => format!("A plan of {} is written, and not approved.", count(stages.len(), "stage")),
        };
    };
    let commit = code_span(&short_commit(&verification.commit));
    if verification.reviewers.is_empty() {
        return format!("A command fails on {commit}, so no requirement was judged.");
    }
    let with = |verdict| requirements.iter().filter(|it| it.judgement.verdict == Some(verdict)).count();
    let waived = Some(with(RequirementVerdict::Waived)).filter(|waived| *waived > 0);
    format!(
        "{} of {} shown to be met by {commit}{}.",
        with(RequirementVerdict::Met),
        count(requirements.len(), "requirement"),
        waived.map(|waived| format!(", and {waived} waived")).unwrap_or_default()
    )
}

fn obstacles(report: &TaskReport) -> Vec<Obstacle> {
    let status = &report.status;
    let findings = report.deciding().into_iter().flat_map(|verification| &verification.findings);
    let mut obstacles: Vec<_> =
        findings.map(|text| Obstacle { text: text.clone(), items: Vec::new() }).collect();
    for stage in status.stages.iter().filter(|stage| stage.state == StageState::Blocked) {
        obstacles.extend(stage.failure.iter().map(|failure| Obstacle {
            text: format!("Stage {} is blocked at the gate `{}`. {}", stage.id, failure.gate, failure.reason),
            items: failure.items.clone(),
        }));
    }
    obstacles.extend(status.failed_merge.iter().map(|merge| Obstacle {
        text: "The stages could not be merged.".into(),
        items: merge.conflicts.clone(),
    }));
    obstacles.extend(status.failures.iter().map(|failure| Obstacle {
        text: format!("{} failed at `{}`. {}", failure.worker, failure.duty, failure.reason),
        items: Vec::new(),
    }));
    obstacles
}

fn of_a_handoff(handoff: &Handoff) -> String {
    let (commit, branch) = (code_span(&short_commit(&handoff.commit)), code_span(&handoff.branch));
    let what = match &handoff.stages[..] {
        [] => format!("The whole task, as {commit},"),
        [stage] => format!("Stage {stage}, as {commit},"),
        stages => format!("The group of the stages {}, as {commit},", join(stages, ", ")),
    };
    let more = match (&handoff.url, &handoff.body_path) {
        (Some(url), _) => format!(" Its pull request is {}.", code_span(url)),
        (None, Some(path)) => format!(" No pull request was opened, and its body is in {}.", code_span(path)),
        (None, None) => String::new(),
    };
    match handoff.action {
        HandoffAction::Keep => format!("{what} was kept on the local branch {branch}."),
        HandoffAction::Push | HandoffAction::Pr => format!("{what} was pushed to {branch}.{more}"),
    }
}

fn consent(source: ChecksSource) -> &'static str {
    match source {
        ChecksSource::Named => "The user named these commands.",
        ChecksSource::Accepted => "These commands were proposed, and the user accepted them.",
        ChecksSource::Project => "The user confirmed these commands for an earlier task of the project.",
        ChecksSource::Declined => "The user agreed to having no checks.",
        ChecksSource::Partial => "The user named these commands, and has yet to confirm the checks.",
    }
}
