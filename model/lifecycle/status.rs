//! Where a task stands, and what the exports of its lifecycle answer.

use std::collections::BTreeMap;

use super::{
    Base, CallFailure, Category, Checks, CommandRole, CommandRun, Defect, Direction, Gate, GateFailure,
    Handoff, Merge, Permits, Plan, Question, Requirement, RequirementVerdict, Roster, Scope, Verdict, Waiver,
    Work,
};
use crate::model::{Id, RecordedPlan, RunName, Standing, TaskKey, TaskType, data, words};

words!(Wait, "something to wait for" {
    Checks = "checks",
    Answer = "answer",
    Selection = "selection",
    Approval = "approval",
    Decision = "decision",
    Recovery = "recovery",
    ImpactReview = "impact-review",
    Budget = "budget",
    Handoff = "handoff",
});

words!(PhaseState, "a phase's state" {
    NotStarted = "not-started",
    InProgress = "in-progress",
    Blocked = "blocked",
    Completed = "completed",
    Skipped = "skipped",
});

words!(Readiness, "a pointer's status" {
    Ready = "ready",
    Pending = "pending",
    Blocked = "blocked",
    Terminal = "terminal",
});

words!(StageState, "a stage's state" {
    Waiting = "waiting",
    Ready = "ready",
    Active = "active",
    Blocked = "blocked",
    Done = "done",
});

words!(FixState, "a fix cycle's state" { Open = "open", Closed = "closed" });

words!(
    /// Why a task waits for `checks`.
    ChecksNeed, "a need" {
        /// The user has not confirmed the commands, or not on this machine.
        Confirmation = "confirmation",
        /// The machine has no sandbox.
        ConsentToNoSandbox = "consent-to-no-sandbox",
        /// A command fails on the base.
        Mending = "mending",
    }
);

data! {
    pub struct TaskStatus {
        pub task_key: TaskKey,
        pub waits_for: Option<Wait>,
        pub workflow: Workflow,
        pub next_question: Option<OpenQuestion>,
        pub options: Vec<OptionRow>,
        pub stages: Vec<StageRow>,
        pub branch: Option<String>,
        /// The commit that the task's branch is at.
        pub head: Option<String>,
        /// Null until final verification.
        pub verdict: Option<Verdict>,
        pub requirements: Vec<RequirementRow>,
        /// Null until the hand-off.
        pub handoff: Option<Handoff>,
        pub fix_cycles: Vec<FixCycle>,
        /// Every attempt of a model so far.
        pub calls: u32,
        /// The command that goes on.
        pub next: String,
        pub other_ways_on: Vec<String>,
        /// Whether `run` would get further without the user.
        pub has_work: bool,

        pub subject: Option<String>,
        pub category: Option<Category>,
        pub roster: Option<Roster>,
        /// With those so far: up to a plan that nobody objects to, and once that is approved, up to the verdict.
        pub expected_calls: u32,
        pub max_calls: Option<u32>,
        pub base: Option<Base>,
        pub worktree: Option<String>,
        pub checks: ChecksStatus,
        /// Those that wait for the user.
        pub failures: Vec<CallFailure>,
        /// The follow-up's standing, while the task waits for `impact-review`.
        pub impact: Option<Standing>,
        pub plan: Option<PlanRow>,
        pub runs: Vec<RunRow>,
        /// The one that `verdict` is of.
        pub verification: Option<VerificationRow>,
        /// The merge of stages that failed, while the task waits for that `decision`.
        pub failed_merge: Option<Merge>,
    }

    pub struct Workflow {
        /// Null before the first.
        pub current_phase: Option<TaskType>,
        pub phase_states: BTreeMap<TaskType, PhaseState>,
        pub last_completed_phase: Option<TaskType>,
        pub awaiting_approval: bool,
        pub next_recommended_phase: Pointer,
    }

    pub struct Pointer {
        pub phase: Option<TaskType>,
        pub status: Readiness,
        /// Where the task stands, in a sentence or two.
        pub rationale: String,
    }

    pub struct OpenQuestion {
        pub id: Id<Question>,
        #[serde(flatten)]
        pub question: Question,
    }

    pub struct OptionRow {
        pub number: usize,
        #[serde(flatten)]
        pub direction: Direction,
        /// Covered requirements over all of them.
        pub coverage_percent: usize,
        /// Covered requirements over those and the work beyond them.
        pub scope_precision_percent: usize,
        pub selected: bool,
    }

    pub struct StageRow {
        pub id: u32,
        pub title: String,
        pub state: StageState,
        /// The gate that it is at, or that blocks it.
        pub gate: Option<Gate>,
        pub worktree: Option<String>,
        pub branch: Option<String>,
        pub commit: Option<String>,
        /// The last gate that it failed, until it is done.
        pub failure: Option<GateFailure>,
        /// How often a gate has failed.
        pub failures: usize,
        /// Whether `task resolve --choice allow` would end its block.
        pub can_be_allowed: bool,
    }

    pub struct RequirementRow {
        #[serde(flatten)]
        pub requirement: Requirement,
        pub stages: Vec<u32>,
        pub verdict: Option<RequirementVerdict>,
        /// Why it is not shown to be met, or why it is waived.
        pub reasons: Vec<String>,
    }

    pub struct VerificationRow {
        pub name: String,
        pub scope: Scope,
        pub commit: String,
        pub stages: Vec<u32>,
        pub commands: Vec<CommandRun>,
        pub reviewers: Vec<String>,
        /// The grounded ones that are not waived.
        pub defects: Vec<Defect>,
        pub waivers: Vec<Waiver>,
    }

    pub struct FixCycle {
        /// Such as `FC-0001`.
        pub id: String,
        pub state: FixState,
        pub about: String,
    }

    pub struct ChecksStatus {
        /// The confirmed commands, or else the proposed ones.
        #[serde(flatten)]
        pub commands: Checks,
        pub confirmed: bool,
        pub needs: Option<ChecksNeed>,
        /// The folders of the checkout that a confirmation also links into the worktree.
        pub links: Vec<String>,
        /// The latest result of each command on the base.
        pub results: Vec<CommandRun>,
        /// The checks that may fail on the base.
        pub allowed: Vec<String>,
    }

    pub struct PlanRow {
        pub path: String,
        /// What an approval is of.
        pub digest: String,
        pub approved: bool,
        pub objections: usize,
    }

    pub struct RunRow {
        #[serde(flatten)]
        pub name: RunName,
        /// `skipped` where another run took its place before it had a result.
        pub state: PhaseState,
    }

    /// The answer of an export that records what the user says.
    pub struct Decided {
        pub status: TaskStatus,
        /// False for a resend.
        pub created: bool,
        /// The host stores these in place of the ones that it gave.
        pub permits: Permits,
        pub warnings: Vec<String>,
    }

    pub struct ApprovedPlan {
        #[serde(flatten)]
        pub decided: Decided,
        pub run: RecordedPlan,
        /// The amendment that this approval lets the host complete.
        pub work: Option<Work>,
    }

    pub struct Proceeding {
        /// None where the task has gone as far as it can without the user.
        pub work: Option<Work>,
        pub status: TaskStatus,
    }

    pub struct ShownPlan {
        pub task_key: TaskKey,
        pub plan_path: String,
        pub approved: bool,
        pub digest: String,
        /// The whole plan, in Markdown.
        pub text: String,
        /// The approval screen: the same without each stage's steps.
        pub overview: String,
        /// None for prose from `plan add`.
        #[serde(flatten)]
        pub plan: Option<Plan>,
        pub checks: Option<Checks>,
    }

    pub struct ReplayedLifecycle {
        pub status: TaskStatus,
        pub problems: Vec<String>,
    }
}

impl ChecksStatus {
    pub fn has_failed_setup(&self) -> bool {
        self.results.iter().any(|run| !run.passed && run.of.role == CommandRole::Setup)
    }
}
