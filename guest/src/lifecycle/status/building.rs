//! The rows of a status that follow an approval: stages, verdicts and fixes.

use crate::lifecycle::building::gates;
use crate::lifecycle::building::schedule::{self, Standing};
use crate::lifecycle::state::Lifecycle;
use crate::lifecycle::state::slots::Slot;
use crate::lifecycle::state::verification::Verification;
use crate::lifecycle::view::View;
use crate::model::lifecycle::{
    FixCycle, FixState, Focus, Requirement, RequirementRow, RequirementVerdict, StageRow, StageState,
    VerificationRow,
};

pub fn stages(view: View) -> Vec<StageRow> {
    let slots = view.state.slots();
    slots.iter().map(|slot| stage(view, &slots, slot)).collect()
}

fn stage<'a>(view: View<'a>, slots: &[Slot<'a>], slot: &Slot<'a>) -> StageRow {
    let is_approved = view.state.current_plan().is_some_and(|planned| planned.approval.is_some());
    let state = match schedule::standing(view, slots, slot) {
        Standing::Done => StageState::Done,
        _ if !is_approved => StageState::Waiting,
        Standing::Waiting => StageState::Waiting,
        Standing::Blocked | Standing::Unmergeable(_) => StageState::Blocked,
        Standing::Due(_) if slot.build.is_some() => StageState::Active,
        Standing::Due(_) => StageState::Ready,
    };
    let (build, unfinished) = (slot.build, slot.build.filter(|build| build.done.is_none()));
    let worktree = build.and_then(|build| view.machine?.further_worktree(&build.begun.worktree));
    let done = build.and_then(|build| build.done.as_ref());
    StageRow {
        id: slot.stage.id,
        title: slot.stage.title.clone(),
        state,
        gate: unfinished
            .map(|build| build.block().map_or_else(|| gates::next(view, build).0, |block| block.gate)),
        worktree: worktree.map(|worktree| worktree.path.clone()),
        branch: worktree.and_then(|it| it.branch.clone()).or(done.and_then(|done| done.branch.clone())),
        commit: done.map(|done| done.made.commit.clone()),
        failure: unfinished.and_then(|build| build.failures.last()).cloned(),
        failures: view.state.failures_of_stage(slot.stage.id),
        can_be_allowed: build.is_some_and(|build| build.can_be_allowed()),
    }
}

pub fn requirements(view: View, verification: Option<&Verification>) -> Vec<RequirementRow> {
    let (state, is_a_review) = (view.state, matches!(view.focus(), Some(Focus::Review(_))));
    let row = |requirement: Requirement| {
        let verdict = verification.and_then(|verification| verification.verdict_on(state, &requirement));
        let reasons = verification.map_or_else(Vec::new, |verification| {
            let waiver = verification.waiver_of_requirement(state, &requirement);
            let waiver = waiver.filter(|_| verdict == Some(RequirementVerdict::Waived));
            waiver.map(|it| it.reason.clone()).into_iter().chain(verification.doubts(&requirement)).collect()
        });
        let planned = state.current_plan().filter(|_| !is_a_review);
        let stages =
            planned.map(|planned| planned.plan.map.stages_covering(&requirement.id)).unwrap_or_default();
        RequirementRow { requirement, stages, verdict, reasons }
    };
    if is_a_review { state.requirements_or_the_brief() } else { state.requirements() }
        .into_iter()
        .map(row)
        .collect()
}

pub fn verification(state: &Lifecycle, verification: &Verification) -> VerificationRow {
    let target = &verification.begun.target;
    VerificationRow {
        name: verification.begun.name.clone(),
        scope: target.scope,
        commit: target.head.commit.clone(),
        stages: target.stages.iter().map(|stage| stage.id).collect(),
        commands: verification.runs.iter().map(|run| run.result.clone()).collect(),
        reviewers: verification.reviews.iter().map(|review| review.reviewer.clone()).collect(),
        defects: verification.open_defects(state).cloned().collect(),
        waivers: verification.waivers(state).into_iter().cloned().collect(),
    }
}

pub fn fix_cycles(state: &Lifecycle) -> Vec<FixCycle> {
    let rows = (1..).zip(&state.fix_cycles).map(|(number, fix): (u32, _)| FixCycle {
        id: format!("FC-{number:04}"),
        state: if fix.is_closed { FixState::Closed } else { FixState::Open },
        about: fix.about.clone(),
    });
    rows.collect()
}
