//! The report of a task: what was asked, planned, run, seen and waived. And the final report of one phase's run.

use super::{
    Analysis, Assessment, Brief, ChangedFile, ChosenChecks, CommandRun, Defect, Diagnosis, Discovery,
    ExecutorReply, FixState, Gate, GateFailure, Handoff, PhaseState, Plan, Question, Requirement,
    RequirementVerdict, Review, Scope, Stage, StageState, TaskStatus, Verdict,
};
use crate::model::{Entry, Next, Origin, RecordId, ReportedOutcome, RunName, data, words};

words!(
    /// What a stage has to do with the work as it is now.
    StagePart, "a stage's part" {
        /// The current plan has it.
        Planned = "planned",
        /// An earlier plan or fix cycle had it, and the task's branch still holds its commit.
        Kept = "kept",
        /// An earlier plan had it, and the task's branch does not hold it.
        SetAside = "set-aside",
    }
);

words!(
    /// In the order in which a report lists them.
    ExceptionKind, "a kind of exception" {
        Waived = "waived",
        Allowed = "allowed",
        NoProof = "no-proof",
        ChangedTests = "changed-tests",
        OtherCommits = "other-commits",
        NoChecks = "no-checks",
        NoSandbox = "no-sandbox",
    }
);

data! {
    pub struct TaskReport {
        /// The key with the name that the task has today.
        pub shown_key: String,
        pub discarded: bool,
        pub status: TaskStatus,
        /// The name of the verification whose verdict holds for the work as it is. For a task that is only used for
        /// reviews of branches, that is the latest of those.
        pub deciding: Option<String>,
        pub requirements: Vec<RequirementReport>,
        pub exceptions: Vec<Exception>,
        /// The user's latest choice of the project's commands.
        pub chosen_checks: Option<Entry<ChosenChecks>>,
        /// Those of the current plan come first.
        pub stages: Vec<StageReport>,
        /// The oldest first, with the reviews of branches that others wrote.
        pub verifications: Vec<VerificationReport>,
        pub handoffs: Vec<Entry<Handoff>>,
        pub fixes: Vec<FixReport>,
        pub brief: Option<Brief>,
        pub analysis: Option<Analysis>,
        pub discovery: Option<Discovery>,
        pub diagnosis: Option<Diagnosis>,
        pub questions: Vec<AskedQuestion>,
        /// The current one, and who approved it.
        pub plan: Option<Plan>,
        pub approval: Option<Origin>,
        pub timeline: Vec<Happening>,
    }

    pub struct RequirementReport {
        #[serde(flatten)]
        pub requirement: Requirement,
        /// The anchors of the stages that cover it, without those that are set aside.
        pub stages: Vec<String>,
        /// That of the deciding verification.
        #[serde(flatten)]
        pub judgement: Judgement,
    }

    /// What one verification makes of one requirement.
    #[derive(Default)]
    pub struct Judgement {
        /// Null until the reviewers have replied.
        pub verdict: Option<RequirementVerdict>,
        /// Why the reviewers have not shown it to be met.
        pub doubts: Vec<String>,
        /// The user's reason.
        pub waiver: Option<String>,
        pub assessments: Vec<SignedAssessment>,
    }

    pub struct SignedAssessment {
        pub reviewer: String,
        #[serde(flatten)]
        pub assessment: Assessment,
    }

    /// Something that the user has accepted in place of evidence or of protection.
    pub struct Exception {
        pub kind: ExceptionKind,
        /// okstra's own sentence.
        pub summary: String,
        /// The requirement, defect, files, objections or commands that it is about.
        pub items: Vec<String>,
        pub reason: Option<String>,
        /// Null where no record says who accepted it.
        pub by: Option<Origin>,
    }

    pub struct StageReport {
        /// Tells it from the stages of other plans that had the same id.
        pub anchor: String,
        #[serde(flatten)]
        pub stage: Stage,
        pub part: StagePart,
        /// The id of the fix cycle in which it began.
        pub fix_cycle: Option<String>,
        /// Null for a stage that was set aside before it was done.
        pub state: Option<StageState>,
        /// The gate that it is at, or that blocks it.
        pub gate: Option<Gate>,
        pub commit: Option<String>,
        /// How many replies the executor has given, and its last.
        pub rounds: u32,
        pub reply: Option<ExecutorReply>,
        pub changes: Vec<ChangedFile>,
        /// The proof on the old code with the new tests, and on the new code.
        pub proof_before: Option<CommandRun>,
        pub proof_after: Option<CommandRun>,
        /// The project's commands on the new code, with the new tests and with the old ones.
        pub checks: Vec<CommandRun>,
        pub old_tests: Vec<CommandRun>,
        /// The latest.
        pub review: Option<Review>,
        pub failures: Vec<Entry<GateFailure>>,
    }

    pub struct VerificationReport {
        pub name: String,
        pub scope: Scope,
        pub begun_at: Option<String>,
        pub commit: String,
        /// The name of a reviewed branch.
        pub branch: Option<String>,
        /// The reviewers saw the difference from this commit.
        pub base: String,
        pub stages: Vec<StageInVerification>,
        /// Null until it has ended. It takes today's waivers into account.
        pub verdict: Option<Verdict>,
        /// All that keeps it from being accepted.
        pub findings: Vec<String>,
        pub commands: Vec<CommandRun>,
        pub reviewers: Vec<String>,
        pub requirements: Vec<JudgedRequirement>,
        pub defects: Vec<DefectReport>,
    }

    pub struct StageInVerification {
        pub id: u32,
        pub commit: String,
        /// Null where that was not tried.
        pub reverts_cleanly: Option<bool>,
    }

    pub struct JudgedRequirement {
        #[serde(flatten)]
        pub requirement: Requirement,
        #[serde(flatten)]
        pub judgement: Judgement,
    }

    pub struct DefectReport {
        pub reviewer: String,
        #[serde(flatten)]
        pub defect: Defect,
        /// Without a true citation it is only advice.
        pub is_grounded: bool,
        /// The user's reason.
        pub waiver: Option<String>,
    }

    pub struct FixReport {
        pub id: String,
        pub state: FixState,
        /// The bug, in the user's words.
        pub about: String,
        pub by: Origin,
    }

    pub struct AskedQuestion {
        pub id: RecordId,
        #[serde(flatten)]
        pub question: Question,
        pub answer: Option<String>,
    }

    pub struct Happening {
        pub id: RecordId,
        pub kind: String,
        /// okstra's own sentence.
        pub summary: String,
        /// What the user or a worker said with it.
        pub detail: Option<String>,
        #[serde(flatten)]
        pub origin: Origin,
    }

    /// The answer of `finalize-report` for a run of a phase.
    pub struct FinalizedRun {
        #[serde(flatten)]
        pub run: RunName,
        pub state: PhaseState,
        /// The revision that the run's brief pins.
        pub discussion: Option<ReportedOutcome>,
        pub data_path: String,
        pub html_path: String,
        /// Where the host puts the task's report, below the task's folder.
        pub page_file: String,
        #[serde(flatten)]
        pub next: Next,
    }
}

impl TaskReport {
    pub fn deciding(&self) -> Option<&VerificationReport> {
        self.verifications.iter().rfind(|verification| Some(&verification.name) == self.deciding.as_ref())
    }

    pub fn stages_of<'a>(
        &'a self,
        requirement: &'a RequirementReport,
    ) -> impl Iterator<Item = &'a StageReport> {
        self.stages.iter().filter(|stage| requirement.stages.contains(&stage.anchor))
    }
}
