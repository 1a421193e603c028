//! What a task's tools answer: of its status, only what the present stop needs.

use schemars::JsonSchema;
use serde::Serialize;

use crate::fronts::mcp::answers::{Question, answers};
use crate::fronts::wording::lifecycle as wording;
use crate::model::LinkState;
use crate::model::lifecycle::{CallFailure, ChecksNeed, OpenQuestion, OptionRow, TaskStatus, Wait};

const DETAIL_CHARACTERS: usize = 16_000;

answers! {
    pub struct Standing {
        pub task_key: String,
        /// checks, answer, selection, approval, recovery, impact-review or budget. Null where the user has nothing to decide.
        pub waits_for: Option<String>,
        /// Where the task stands, to tell the user.
        pub summary: String,
        /// To show the user: the proposed commands, a failed command's output, or what a newer revision changes.
        pub details: Option<String>,
        /// The one question to put to the user now.
        pub next_question: Option<Question>,
        /// The directions that the user chooses from.
        pub options: Vec<Direction>,
        pub failures: Vec<FailedCall>,
        pub plan: Option<PlanSummary>,
        /// The calls to models so far.
        pub calls: u32,
        /// With those so far, up to a plan that nobody objects to.
        pub expected_calls: u32,
        pub max_calls: Option<u32>,
        /// Warnings to pass on to the user. Run nothing that they name.
        pub notes: Vec<String>,
        /// Null where no tool goes on, as after the approval.
        pub next_tool: Option<String>,
        /// Where only the user can go on: the command for them, and never you, to run.
        pub for_user: Option<String>,
    }

    pub struct Direction {
        pub number: u32,
        pub title: String,
        pub summary: String,
        /// How much of the requirements it covers.
        pub coverage_percent: u32,
        /// Work that nobody asked for.
        pub beyond: Vec<String>,
        pub risks: Vec<String>,
    }

    pub struct FailedCall {
        pub worker: String,
        pub reason: String,
        /// What the user can do about it. Pass it on, and run nothing that it names.
        pub remedy: String,
    }

    pub struct PlanSummary {
        pub path: String,
        pub digest: String,
        pub approved: bool,
        pub open_objections: u32,
    }

    pub struct Decision {
        /// False when the user did not agree, or could not be asked.
        pub recorded: bool,
        /// What happened, and what to tell the user.
        pub message: String,
        /// When the user could not be asked: the text to show them.
        pub review: Option<String>,
        /// When the user could not be asked: the command for them, and never you, to run.
        pub command: Option<String>,
        #[serde(flatten)]
        pub standing: Standing,
    }

    pub struct PlanText {
        pub task_key: String,
        /// The whole plan's file, from the project's root.
        pub path: String,
        pub digest: String,
        pub approved: bool,
        /// In Markdown. A very long plan is cut, and then says so.
        pub text: String,
        pub next_tool: Option<String>,
    }
}

/// Clients cut or refuse a long answer. `rest` says where the remainder is.
pub fn cut(text: String, most_characters: usize, rest: &str) -> String {
    match text.char_indices().nth(most_characters) {
        Some((end, _)) => format!("{}\n\nThe rest is left out for length. {rest}", &text[..end]),
        None => text,
    }
}

pub fn next_tool(status: &TaskStatus) -> Option<String> {
    let can_be_reviewed = status.impact.as_ref().is_some_and(|it| it.state == LinkState::NeedsImpactReview);
    let tool = match status.waits_for {
        Some(Wait::Checks) if status.checks.needs == Some(ChecksNeed::Mending) => "resolve",
        Some(Wait::Checks) => "confirm_checks",
        Some(Wait::Answer) => "answer_task",
        Some(Wait::Selection) => "select_option",
        Some(Wait::Approval) => "approve_plan",
        Some(Wait::Recovery | Wait::Decision) => "resolve",
        Some(Wait::ImpactReview) if can_be_reviewed => "review_impact",
        Some(Wait::Budget) => "raise_budget",
        None if status.has_work => "run",
        Some(Wait::ImpactReview | Wait::Handoff) | None => return None,
    };
    Some(tool.into())
}

impl From<TaskStatus> for Standing {
    fn from(status: TaskStatus) -> Self {
        let (wait, next_tool) = (status.waits_for, next_tool(&status));
        let details =
            matches!(wait, Some(Wait::Checks | Wait::ImpactReview)).then(|| wording::details(&status));
        let options = if wait == Some(Wait::Selection) { status.options } else { Vec::new() };
        Self {
            task_key: status.task_key.to_string(),
            waits_for: wait.map(|wait| wait.to_string()),
            summary: status.workflow.next_recommended_phase.rationale,
            details: details.filter(|details| !details.is_empty()).map(|details| {
                cut(details, DETAIL_CHARACTERS, "The task's status in a terminal has all of it.")
            }),
            next_question: status.next_question.map(question),
            options: options.into_iter().map(direction).collect(),
            failures: status.failures.into_iter().map(failed_call).collect(),
            plan: status.plan.map(|plan| PlanSummary {
                path: plan.path,
                digest: plan.digest,
                approved: plan.approved,
                open_objections: plan.objections as u32,
            }),
            calls: status.calls,
            expected_calls: status.expected_calls,
            max_calls: status.max_calls,
            notes: Vec::new(),
            for_user: (wait.is_some() && next_tool.is_none()).then_some(status.next),
            next_tool,
        }
    }
}

fn question(OpenQuestion { id, question }: OpenQuestion) -> Question {
    Question {
        id: id.to_string(),
        text: question.text,
        options: question.options,
        recommended: question.recommended,
        split: Vec::new(),
    }
}

fn direction(OptionRow { number, direction, coverage_percent, .. }: OptionRow) -> Direction {
    Direction {
        number: number as u32,
        title: direction.title,
        summary: direction.summary,
        coverage_percent: coverage_percent as u32,
        beyond: direction.beyond,
        risks: direction.risks,
    }
}

fn failed_call(CallFailure { worker, reason, remedy, .. }: CallFailure) -> FailedCall {
    FailedCall { worker, reason, remedy: format!("Tell the user, and run nothing yourself: {remedy}") }
}

impl Decision {
    pub fn recorded(message: &str, status: TaskStatus) -> Self {
        Self { recorded: true, ..Self::not_recorded(message, status) }
    }

    pub fn not_recorded(message: &str, status: TaskStatus) -> Self {
        Self {
            recorded: false,
            message: message.into(),
            review: None,
            command: None,
            standing: status.into(),
        }
    }
}
