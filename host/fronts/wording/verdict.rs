//! What a verification has found, and what became of it, in plain lines.

use super::building::failed_command;
use crate::base::text::{join, short_commit};
use crate::model::lifecycle::{
    Defect, Handoff, HandoffAction, RequirementRow, RequirementVerdict, Scope, TaskStatus, Verdict,
    VerificationRow, Waiver,
};
use crate::model::{Check, Citation};

/// Each command, requirement and defect, with why it stands in the way. Empty before there is a verdict.
pub fn findings(status: &TaskStatus) -> Vec<String> {
    let Some(verification) = status.verification.as_ref().filter(|_| status.verdict.is_some()) else {
        return Vec::new();
    };
    let failed = verification.commands.iter().filter(|run| !run.passed);
    let mut lines: Vec<_> = failed.flat_map(failed_command).collect();
    if !lines.is_empty() && verification.reviewers.is_empty() {
        lines.push("No requirement is reviewed while a command fails.".into());
    }
    lines.extend(status.requirements.iter().flat_map(requirement));
    lines.extend(verification.defects.iter().map(defect));
    lines
        .extend(verification.waivers.iter().filter(|waiver| waiver.requirement.is_none()).map(waived_defect));
    lines
}

fn row(id: &str, verdict: &str, text: &str) -> String {
    format!("{id}  {verdict:<6}  {text}")
}

/// Empty for one that this verification has not judged.
fn requirement(judged: &RequirementRow) -> Vec<String> {
    let Some(verdict) = judged.verdict else { return Vec::new() };
    let head = row(&judged.requirement.id, &verdict.to_string(), &judged.requirement.text);
    let reasons = judged.reasons.iter().filter(|_| verdict != RequirementVerdict::Met);
    [head].into_iter().chain(reasons.map(|reason| format!("  {reason}"))).collect()
}

fn defect(defect: &Defect) -> String {
    let is_true = |citation: &&Citation| matches!(citation.check, Check::Confirmed | Check::Moved);
    let place = defect.evidence.iter().find(is_true).map(|citation| format!(" ({})", citation.place()));
    let text = format!("{}{}", defect.summary, place.unwrap_or_default());
    row(defect.id.as_deref().unwrap_or_default(), "defect", &text)
}

fn waived_defect(waiver: &Waiver) -> String {
    row(&waiver.of, "waived", &waiver.reason)
}

fn stages(ids: &[u32]) -> String {
    format!("{} {}", if ids.len() == 1 { "stage" } else { "stages" }, join(ids, ", "))
}

/// Such as "accepted at 0123456789; 3 of 3 commands passed".
pub fn summary(verdict: Verdict, verification: &VerificationRow) -> String {
    let part = if verification.scope == Scope::Stages {
        format!(" ({})", stages(&verification.stages))
    } else {
        String::new()
    };
    let commands =
        match (verification.commands.iter().filter(|run| run.passed).count(), verification.commands.len()) {
            (_, 0) => "no command ran".into(),
            (passed, all) => format!("{passed} of {all} commands passed"),
        };
    format!("{verdict} at {}{part}; {commands}", short_commit(&verification.commit))
}

pub fn handoff(handoff: &Handoff) -> String {
    let (commit, branch) = (short_commit(&handoff.commit), &handoff.branch);
    let part =
        if handoff.stages.is_empty() { String::new() } else { format!(" ({})", stages(&handoff.stages)) };
    let sent = match handoff.action {
        HandoffAction::Keep => format!("{commit}{part} is kept on {branch}"),
        HandoffAction::Push | HandoffAction::Pr => format!("{commit}{part} is pushed to {branch}"),
    };
    match (&handoff.url, &handoff.body_path) {
        (Some(url), _) => format!("{sent}: {url}"),
        (None, Some(path)) => format!("{sent}; the pull request's body is in {path}"),
        (None, None) => sent,
    }
}
