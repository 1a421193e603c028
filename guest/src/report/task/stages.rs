//! Each stage that is planned or was begun, with what its gates have seen.

use crate::lifecycle::state::Lifecycle;
use crate::lifecycle::state::build::Build;
use crate::model::lifecycle::{
    CommandRole, CommandRun, LifecycleEvent, Requirement, Stage, StagePart, StageReport, StageState,
    TaskStatus,
};
use crate::report::history::History;

pub struct ListedStage<'a> {
    pub report: StageReport,
    /// None until it has begun.
    pub build: Option<&'a Build>,
}

impl ListedStage<'_> {
    pub fn is_in_the_work(&self) -> bool {
        self.report.part != StagePart::SetAside
    }

    /// An earlier stage may have been built for another requirement with the same id.
    pub fn covers(&self, requirement: &Requirement) -> bool {
        match self.report.part {
            StagePart::Planned => self.report.stage.covers.contains(&requirement.id),
            StagePart::Kept => self.build.is_some_and(|build| build.requirements.contains(requirement)),
            StagePart::SetAside => false,
        }
    }
}

pub fn all<'a>(state: &'a Lifecycle, status: &TaskStatus, history: &History) -> Vec<ListedStage<'a>> {
    let (slots, mut stages) = (state.slots(), Vec::new());
    for slot in &slots {
        let row = status.stages.iter().find(|row| row.id == slot.stage.id);
        let report = StageReport {
            state: row.map(|row| row.state),
            gate: row.and_then(|row| row.gate),
            ..unbuilt(format!("stage-{}", slot.stage.id), slot.stage, StagePart::Planned)
        };
        stages.push(ListedStage { report, build: slot.build });
    }
    let earlier = state.builds.iter().filter(|build| slots.iter().all(|slot| slot.key != build.begun.build));
    for (number, build) in (1..).zip(earlier) {
        let part =
            if state.integrated.contains(&build.begun.build) { StagePart::Kept } else { StagePart::SetAside };
        let report = StageReport {
            state: build.done.as_ref().map(|_| StageState::Done),
            ..unbuilt(format!("earlier-stage-{number}"), &build.stage, part)
        };
        stages.push(ListedStage { report, build: Some(build) });
    }
    for stage in &mut stages {
        if let Some(build) = stage.build {
            add_evidence(&mut stage.report, build, history);
            stage.report.fix_cycle = fix_cycle_of(build, status, history);
        }
    }
    stages
}

fn unbuilt(anchor: String, stage: &Stage, part: StagePart) -> StageReport {
    StageReport {
        anchor,
        stage: stage.clone(),
        part,
        fix_cycle: None,
        state: None,
        gate: None,
        commit: None,
        rounds: 0,
        reply: None,
        changes: Vec::new(),
        proof_before: None,
        proof_after: None,
        checks: Vec::new(),
        old_tests: Vec::new(),
        review: None,
        failures: Vec::new(),
    }
}

fn add_evidence(report: &mut StageReport, build: &Build, history: &History) {
    [report.proof_before, report.proof_after] = build.proof_runs().map(|run| run.cloned());
    if let Some(trees) = build.snapshots.last() {
        report.checks = checks_on(build, &trees.new);
        if trees.new_code_old_tests != trees.new {
            report.old_tests = checks_on(build, &trees.new_code_old_tests);
        }
    }
    report.commit = build.done.as_ref().map(|done| done.made.commit.clone());
    report.rounds = build.rounds;
    report.reply = build.reply.clone();
    report.changes = build.changes.iter().flat_map(|changes| changes.files.clone()).collect();
    report.review = build.reviews.last().cloned();
    report.failures = history.entries(|event| match event {
        LifecycleEvent::GateFailed(failure) if failure.build == build.begun.build => Some(failure),
        _ => None,
    });
}

fn checks_on(build: &Build, tree: &str) -> Vec<CommandRun> {
    let is_a_check = |run: &&CommandRun| matches!(run.of.role, CommandRole::Check | CommandRole::Lint);
    build
        .runs
        .iter()
        .map(|run| &run.result)
        .filter(is_a_check)
        .filter(|run| run.of.tree == tree)
        .cloned()
        .collect()
}

fn fix_cycle_of(build: &Build, status: &TaskStatus, history: &History) -> Option<String> {
    let start = history
        .last(|event| matches!(event, LifecycleEvent::StageBegun(it) if it.build == build.begun.build))?;
    let mut openings = history.openings_of(&status.fix_cycles).into_iter();
    openings.rfind(|(_, opening)| opening.seq < start.seq).map(|(cycle, _)| cycle.id.clone())
}
