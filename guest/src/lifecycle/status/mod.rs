//! Where a task stands, as a read model. It reads no ledger.

mod building;
mod forecast;
mod position;
mod stops;
mod workflow;

use self::position::Position;
use super::baseline;
use super::due::{Due, Stop};
use super::route;
use super::state::{Lifecycle, Planned, Run};
use super::verifying;
use super::view::View;
use crate::model::lifecycle::{
    ChecksNeed, ChecksStatus, Direction, OpenQuestion, OptionRow, PlanRow, RunRow, TaskStatus, Workflow,
};
use crate::model::{Plan, TaskKey};

pub fn of(view: View) -> TaskStatus {
    let View { state, outside, machine } = view;
    let (due, verification) = (route::of_the_task(view), verifying::shown(view));
    let stop = if let Due::Stop(stop) = due { Some(stop) } else { None };
    let position = Position::of(view, &due);
    let (settings, planned) = (state.settings.as_ref(), state.current_plan());
    let question = state.open_question().filter(|_| stop == Some(Stop::Answer));
    let worktree = machine.and_then(|machine| machine.worktree.as_ref());
    let branch = view.existing_branch();
    TaskStatus {
        task_key: state.task.clone(),
        waits_for: position.waits_for,
        workflow: workflow::of(view, verification, &position),
        next_question: question.map(|it| OpenQuestion { id: it.id, question: it.question.clone() }),
        options: options(state),
        stages: building::stages(view),
        head: branch.as_ref().and(view.head()).map(|head| head.commit),
        branch,
        verdict: verification.and_then(|verification| verification.verdict(state)),
        requirements: building::requirements(view, verification),
        handoff: verification.and_then(|verification| state.handoff_of(&verification.begun.target)).cloned(),
        fix_cycles: building::fix_cycles(state),
        calls: state.calls,
        next: position.next,
        other_ways_on: position.other_ways_on,
        has_work: stop.is_none(),
        subject: state.brief.as_ref().map(|brief| brief.subject.clone()),
        category: state.category(),
        roster: settings.map(|settings| settings.roster.clone()),
        expected_calls: state.calls + forecast::remaining_calls(view),
        max_calls: settings.and_then(|settings| settings.max_calls),
        base: state.base.clone(),
        worktree: worktree.map(|worktree| worktree.path.clone()),
        checks: checks(view, stop),
        failures: state.failures.clone(),
        impact: outside.awaited_review().cloned(),
        plan: planned.map(|planned| PlanRow {
            path: plan_path(&state.task, planned),
            digest: planned.digest.clone(),
            approved: planned.approval.is_some(),
            objections: planned.plan.objections().count(),
        }),
        runs: state.runs.iter().map(|run| run_row(&state.task, run)).collect(),
        verification: verification.map(|verification| building::verification(state, verification)),
        failed_merge: stop
            .filter(|stop| matches!(stop, Stop::Merge | Stop::Stage))
            .and_then(|_| view.failed_merge())
            .cloned(),
    }
}

/// That part of the status alone. Every write needs it, and the rest has a row for each stage and each run.
pub fn workflow_of(view: View) -> Workflow {
    workflow::of(view, verifying::shown(view), &Position::of(view, &route::of_the_task(view)))
}

/// The command that goes on with the task: `run`, or `review` where only that has been asked for.
pub fn resume_command(view: View) -> String {
    view.told("", &[("run", "")]).ways_on.concat()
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

fn checks(View { state, machine, .. }: View, stop: Option<Stop>) -> ChecksStatus {
    let needs = if let Some(Stop::Checks(need)) = stop { Some(need) } else { None };
    ChecksStatus {
        commands: baseline::offered(state, machine),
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
