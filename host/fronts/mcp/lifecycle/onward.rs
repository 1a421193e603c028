//! The tool that goes on from where a task stands, and the arguments that keep it to the same part of the task.

use schemars::JsonSchema;
use serde::Serialize;

use super::background::{Course, Order, Part};
use crate::model::LinkState;
use crate::model::lifecycle::{ChecksNeed, StageState, TaskStatus, Wait};

const RUN: &str = "run";
const HAND_OFF: &str = "hand_off";
const RESOLVE: &str = "resolve";

#[derive(Default, Serialize, JsonSchema)]
pub struct NextArguments {
    task: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    stage: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stages: Option<Vec<u32>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    review: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    jobs: Option<u32>,
}

pub struct Onward {
    pub next_tool: Option<&'static str>,
    pub next_arguments: Option<NextArguments>,
}

impl Onward {
    pub fn of(status: &TaskStatus, course: &Course, is_working: bool) -> Self {
        let has_failed = course.job.as_ref().is_some_and(|job| job.has_untold_failure());
        let next_tool =
            if is_working || has_failed { Some(RUN) } else { tool_for(status, &course.order.part) };
        Self { next_tool, next_arguments: next_tool.map(|tool| arguments_of(tool, status, &course.order)) }
    }
}

fn tool_for(status: &TaskStatus, part: &Part) -> Option<&'static str> {
    let can_be_reviewed = status.impact.as_ref().is_some_and(|it| it.state == LinkState::NeedsImpactReview);
    Some(match status.waits_for {
        Some(Wait::Checks) if status.checks.needs == Some(ChecksNeed::Mending) => RESOLVE,
        Some(Wait::Checks) => "confirm_checks",
        Some(Wait::Answer) => "answer_task",
        Some(Wait::Selection) => "select_option",
        Some(Wait::Approval) => "approve_plan",
        Some(Wait::Recovery | Wait::Decision) => RESOLVE,
        Some(Wait::ImpactReview) if can_be_reviewed => "review_impact",
        Some(Wait::Budget) => "raise_budget",
        Some(Wait::Handoff) => HAND_OFF,
        None if status.has_work => return tool_for_work(status, part),
        Some(Wait::ImpactReview) | None => return None,
    })
}

/// The other stages still have work when the one that was asked for has none, but the user did not ask for them.
fn tool_for_work(status: &TaskStatus, part: &Part) -> Option<&'static str> {
    let is_approved = status.plan.as_ref().is_some_and(|plan| plan.approved);
    let asked_for = status.stages.iter().find(|row| is_approved && *part == Part::Stage(row.id));
    match asked_for.map(|row| row.state) {
        Some(StageState::Done | StageState::Waiting) => None,
        Some(StageState::Blocked) => Some(RESOLVE),
        Some(StageState::Ready | StageState::Active) | None => Some(RUN),
    }
}

fn arguments_of(tool: &str, status: &TaskStatus, order: &Order) -> NextArguments {
    let task = format!("{}:{}", status.task_key.group, status.task_key.task);
    let mut arguments =
        NextArguments { task, jobs: order.jobs.filter(|_| tool == RUN), ..Default::default() };
    match (&order.part, tool) {
        (Part::Stage(id), RUN) => arguments.stage = Some(*id),
        (Part::Stages(ids), RUN | HAND_OFF) => arguments.stages = Some(ids.clone()),
        (Part::Review(branch), RUN) => arguments.review = Some(branch.head.commit.clone()),
        _ => {}
    }
    arguments
}
