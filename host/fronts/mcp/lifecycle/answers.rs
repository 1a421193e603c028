//! What a task's tools answer: of its status, only what the present stop needs.

use schemars::JsonSchema;
use serde::Serialize;

use super::background::Course;
use super::onward::{NextArguments, Onward};
use crate::fronts::mcp::actions::Call;
use crate::fronts::mcp::answers::{Question, answers};
pub use crate::fronts::mcp::calls::answered;
use crate::fronts::wording::{lifecycle as wording, verdict};
use crate::model::lifecycle::{CallFailure, OpenQuestion, OptionRow, StageRow, StageState, TaskStatus, Wait};

const WORKING: &str = "The work goes on. Call run again to follow it, or stop to end it.";

answers! {
    pub struct Standing {
        pub task_key: String,
        /// The work goes on in the server.
        pub working: bool,
        /// The workers and commands that run now.
        pub doing: Vec<String>,
        /// checks, answer, selection, approval, decision, recovery, impact-review, budget or handoff. Null where the user has nothing to decide.
        pub waits_for: Option<String>,
        /// Where the task stands, to tell the user.
        pub summary: String,
        /// To show the user: proposed commands, what failed and why, a verdict's findings, or what a revision changes.
        pub details: Option<String>,
        /// The one question to put to the user now.
        pub next_question: Option<Question>,
        /// The directions that the user chooses from.
        pub options: Vec<Direction>,
        pub failures: Vec<FailedCall>,
        pub plan: Option<PlanSummary>,
        pub stages: Vec<Stage>,
        pub branch: Option<String>,
        /// accepted or rejected, of the stages or the branch that run last named, or else of the task.
        pub verdict: Option<String>,
        /// What was kept or sent, with the pull request's address.
        pub handoff: Option<String>,
        /// The calls to models so far.
        pub calls: u32,
        /// With those so far, up to a plan, and after its approval up to the verdict.
        pub expected_calls: u32,
        pub max_calls: Option<u32>,
        /// Warnings to pass on to the user. Run nothing that they name.
        pub notes: Vec<String>,
        /// Null where no tool goes on, as after the hand-off.
        pub next_tool: Option<String>,
        /// Pass these to nextTool.
        pub next_arguments: Option<NextArguments>,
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

    pub struct Stage {
        pub id: u32,
        pub title: String,
        pub state: String,
        pub gate: Option<String>,
        pub commit: Option<String>,
        /// Why a gate last failed.
        pub failure: Option<String>,
    }

    /// It also has every key of task_status's answer.
    pub struct Decision {
        #[serde(flatten)]
        pub said: Said,
        // Spelt out for each tool, its schema would be half of the catalogue.
        #[serde(flatten)]
        #[schemars(skip)]
        pub standing: Standing,
    }

    pub struct Said {
        /// False when the user did not agree, or could not be asked.
        pub recorded: bool,
        /// What happened, and what to tell the user.
        pub message: String,
        /// When the user could not be asked: the text to show them.
        pub review: Option<String>,
        /// When the user could not be asked: the command for them, and never you, to run.
        pub command: Option<String>,
    }
}

/// The other stops have keys of their own.
fn has_details(status: &TaskStatus) -> bool {
    matches!(status.waits_for, Some(Wait::Checks | Wait::ImpactReview | Wait::Decision))
        || status.verdict.is_some()
        || status.stages.iter().any(|stage| stage.state == StageState::Blocked)
}

impl Standing {
    pub fn of(status: TaskStatus, course: &Course, is_working: bool) -> Self {
        let (wait, job) = (status.waits_for.filter(|_| !is_working), course.job.as_deref());
        let Onward { next_tool, next_arguments } = Onward::of(&status, course, is_working);
        let details = has_details(&status).then(|| wording::details(&status));
        let options = if wait == Some(Wait::Selection) { status.options } else { Vec::new() };
        let way_on = (wait.is_some() && next_tool.is_none()).then_some(status.next);
        // Such a way on is about the task's brief, and its arguments are not those of a task's tools.
        let advice = way_on.as_deref().and_then(Call::for_command).filter(Call::has_an_action);
        let mut notes = job.map(|job| job.take_notes()).unwrap_or_default();
        notes.extend(advice.as_ref().map(|call| format!("If the user agrees: {call}")));
        Self {
            task_key: status.task_key.to_string(),
            working: is_working,
            doing: job.map(|job| job.doing()).unwrap_or_default(),
            waits_for: wait.map(|wait| wait.to_string()),
            summary: if is_working {
                WORKING.into()
            } else {
                status.workflow.next_recommended_phase.rationale
            },
            details: details.filter(|details| !details.is_empty()),
            next_question: status.next_question.map(question),
            options: options.into_iter().map(direction).collect(),
            failures: status.failures.into_iter().map(failed_call).collect(),
            plan: status.plan.map(|plan| PlanSummary {
                path: plan.path,
                digest: plan.digest,
                approved: plan.approved,
                open_objections: plan.objections as u32,
            }),
            stages: status.stages.into_iter().map(stage).collect(),
            branch: status.branch,
            verdict: status.verdict.map(|verdict| verdict.to_string()),
            handoff: status.handoff.as_ref().map(verdict::handoff),
            calls: status.calls,
            expected_calls: status.expected_calls,
            max_calls: status.max_calls,
            notes,
            for_user: way_on.filter(|_| advice.is_none()),
            next_tool: next_tool.map(String::from),
            next_arguments,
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

fn stage(StageRow { id, title, state, gate, commit, failure, .. }: StageRow) -> Stage {
    let (gate, failure) = (gate.map(|gate| gate.to_string()), failure.map(|failure| failure.reason));
    Stage { id, title, state: state.to_string(), gate, commit, failure }
}

impl Said {
    pub fn recorded(message: &str) -> Self {
        Self { recorded: true, ..Self::not_recorded(message) }
    }

    pub fn not_recorded(message: &str) -> Self {
        Self { recorded: false, message: message.into(), review: None, command: None }
    }
}
