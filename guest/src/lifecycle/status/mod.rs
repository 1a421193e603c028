//! Where a task stands, as a read model. It reads no ledger.

mod forecast;
mod position;
mod workflow;

use self::position::Position;
use super::baseline;
use super::outside::Outside;
use super::route::{self, Due, Stop};
use super::state::{Lifecycle, Planned, Run};
use crate::model::lifecycle::{
    ChecksNeed, ChecksStatus, Direction, Machine, OpenQuestion, OptionRow, PlanRow, Requirement,
    RequirementRow, RunRow, Stage, StageRow, StageState, TaskStatus,
};
use crate::model::{Plan, TaskKey};

/// All that a status is derived from.
pub struct View<'a> {
    pub state: &'a Lifecycle,
    pub outside: &'a Outside,
    pub machine: Option<&'a Machine>,
}

pub fn of(view: &View) -> TaskStatus {
    let View { state, outside, machine } = *view;
    let due = route::due(state, outside, machine);
    let stop = if let Due::Stop(stop) = due { Some(stop) } else { None };
    let position = Position::of(view, &due);
    let (settings, planned) = (state.settings.as_ref(), state.current_plan());
    let question = state.open_question().filter(|_| stop == Some(Stop::Answer));
    let worktree = machine.and_then(|machine| machine.worktree.as_ref());
    // Another clone's branch may have had a suffix here.
    let branch = worktree.and_then(|worktree| worktree.branch.clone()).or(state.branch.clone());
    TaskStatus {
        task_key: state.task.clone(),
        waits_for: position.waits_for,
        workflow: workflow::of(state, &position),
        next_question: question.map(|it| OpenQuestion { id: it.id, question: it.question.clone() }),
        options: options(state),
        stages: planned.map(stages).unwrap_or_default(),
        head: branch.as_ref().and(state.base.as_ref()).map(|base| base.commit.clone()),
        branch,
        verdict: None,
        requirements: state.requirements().into_iter().map(|it| requirement(it, planned)).collect(),
        handoff: None,
        fix_cycles: Vec::new(),
        calls: state.calls,
        next: position.next,
        other_ways_on: position.other_ways_on,
        has_work: stop.is_none(),
        subject: state.brief.as_ref().map(|brief| brief.subject.clone()),
        category: state.category(),
        roster: settings.map(|settings| settings.roster.clone()),
        expected_calls: state.calls + forecast::remaining_calls(state),
        max_calls: settings.and_then(|settings| settings.max_calls),
        base: state.base.clone(),
        worktree: worktree.map(|worktree| worktree.path.clone()),
        checks: checks(view, stop),
        failures: state.failures.clone(),
        impact: outside.awaited_review().cloned(),
        plan: planned.map(|planned| PlanRow {
            path: plan_path(&state.task, planned),
            digest: planned.plan.digest(),
            approved: planned.approval.is_some(),
            objections: planned.plan.objections().count(),
        }),
        runs: state.runs.iter().map(|run| run_row(&state.task, run)).collect(),
    }
}

pub fn plan_path(task: &TaskKey, planned: &Planned) -> String {
    task.path(&Plan::file(planned.sequence))
}

fn run_row(task: &TaskKey, run: &Run) -> RunRow {
    RunRow { name: run.manifest(task).name(), state: run.state }
}

fn options(state: &Lifecycle) -> Vec<OptionRow> {
    let Some((_, offer)) = state.current_offer() else { return Vec::new() };
    let row = |(number, direction): (usize, &Direction)| {
        let covered = direction.covers.len();
        OptionRow {
            number,
            coverage_percent: percent(covered, offer.requirement_count),
            scope_precision_percent: percent(covered, covered + direction.beyond.len()),
            selected: state.selected == Some(number),
            direction: direction.clone(),
        }
    };
    (1..).zip(&offer.options).map(row).collect()
}

/// To the nearest, except that only the whole is 100.
fn percent(part: usize, whole: usize) -> usize {
    let rounded = (200 * part + whole).checked_div(2 * whole).unwrap_or(0);
    if part < whole { rounded.min(99) } else { rounded }
}

fn stages(planned: &Planned) -> Vec<StageRow> {
    let row = |stage: &Stage| {
        let can_begin = planned.approval.is_some() && stage.depends_on.is_empty();
        StageRow {
            id: stage.id,
            title: stage.title.clone(),
            state: if can_begin { StageState::Ready } else { StageState::Waiting },
            gate: None,
            worktree: None,
            branch: None,
            commit: None,
        }
    };
    planned.plan.map.stages.iter().map(row).collect()
}

fn requirement(requirement: Requirement, planned: Option<&Planned>) -> RequirementRow {
    let stages = planned.map(|planned| planned.plan.map.stages_covering(&requirement.id)).unwrap_or_default();
    RequirementRow { requirement, stages, verdict: None }
}

fn checks(View { state, machine, .. }: &View, stop: Option<Stop>) -> ChecksStatus {
    let needs = if let Some(Stop::Checks(need)) = stop { Some(need) } else { None };
    ChecksStatus {
        commands: baseline::offered(state, *machine),
        confirmed: state.confirmed_checks().is_some() && needs != Some(ChecksNeed::Confirmation),
        needs,
        links: machine.map(|machine| machine.sync_folders.clone()).unwrap_or_default(),
        results: baseline::results(state).into_iter().cloned().collect(),
        allowed: state.allowed_checks.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::percent;

    #[test]
    fn a_percentage_is_rounded_and_only_the_whole_is_a_hundred() {
        let parts = [(2, 3), (1, 3), (299, 300), (3, 3), (0, 0)];
        assert_eq!(parts.map(|(part, whole)| percent(part, whole)), [67, 33, 99, 100, 0]);
    }
}
