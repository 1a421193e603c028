//! Each final verification and each review of a branch, with all that its verdict rests on.

use crate::engine::citation::is_grounded;
use crate::lifecycle::state::Lifecycle;
use crate::lifecycle::state::verification::Verification;
use crate::model::lifecycle::{
    Assessment, DefectReport, JudgedRequirement, Judgement, LifecycleEvent, Requirement, RequirementVerdict,
    Scope, SignedAssessment, StageInVerification, VerificationReport, VerifiedStage,
};
use crate::report::history::History;

pub fn judgement(state: &Lifecycle, verification: &Verification, requirement: &Requirement) -> Judgement {
    let Some(verdict) = verification.verdict_on(state, requirement) else { return Judgement::default() };
    let waiver = verification
        .waiver_of_requirement(state, requirement)
        .filter(|_| verdict == RequirementVerdict::Waived);
    let signed = |(reviewer, assessment): (&String, &Assessment)| SignedAssessment {
        reviewer: reviewer.clone(),
        assessment: assessment.clone(),
    };
    Judgement {
        verdict: Some(verdict),
        doubts: verification.doubts(requirement),
        waiver: waiver.map(|waiver| waiver.reason.clone()),
        assessments: verification.assessments(&requirement.id).map(signed).collect(),
    }
}

pub fn report(state: &Lifecycle, verification: &Verification, history: &History) -> VerificationReport {
    let (name, target) = (&verification.begun.name, &verification.begun.target);
    let start =
        history.last(|event| matches!(event, LifecycleEvent::VerificationBegun(it) if it.name == *name));
    let stage = |stage: &VerifiedStage| StageInVerification {
        id: stage.id,
        commit: stage.commit.clone(),
        reverts_cleanly: verification.revertible.as_ref().map(|clean| clean.contains(&stage.commit)),
    };
    let judged = |requirement: &Requirement| JudgedRequirement {
        requirement: requirement.clone(),
        judgement: judgement(state, verification, requirement),
    };
    VerificationReport {
        name: name.clone(),
        scope: target.scope,
        begun_at: start.map(|record| record.origin.at.clone()),
        commit: target.head.commit.clone(),
        branch: branch_at(&target.head.commit, history).filter(|_| target.scope == Scope::Review),
        base: target.base.clone(),
        stages: target.stages.iter().map(stage).collect(),
        verdict: verification.verdict(state),
        findings: verification.findings(state),
        commands: verification.runs.iter().map(|run| run.result.clone()).collect(),
        reviewers: verification.reviews.iter().map(|review| review.reviewer.clone()).collect(),
        requirements: target.requirements.iter().map(judged).collect(),
        defects: defects(state, verification),
    }
}

fn branch_at(commit: &str, history: &History) -> Option<String> {
    let asked = history.entries(|event| match event {
        LifecycleEvent::ReviewAsked(branch) if branch.head.commit == commit => Some(branch),
        _ => None,
    });
    asked.last()?.head.name.clone()
}

fn defects(state: &Lifecycle, verification: &Verification) -> Vec<DefectReport> {
    let mut defects = Vec::new();
    for review in &verification.reviews {
        defects.extend(review.reply.defects.iter().map(|defect| DefectReport {
            reviewer: review.reviewer.clone(),
            defect: defect.clone(),
            is_grounded: is_grounded(&defect.evidence),
            waiver: verification.waiver_of_defect(state, defect).map(|waiver| waiver.reason.clone()),
        }));
    }
    defects
}
