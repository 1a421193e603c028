//! The report of a discussion, the validation of a run, and a task's progress.

use serde::{Deserialize, Serialize};

use super::{
    BriefValidation, Confirmation, Content, CycleId, EndStateKind, Entry, Impact, Member, Name, Next,
    NextStep, Origin, Phase, PreviousRevision, Provenance, Publication, QuestionId, RecordId, ResultId,
    RevisionRef, RunName, Standing, TaskKey, TaskType, data, words,
};

words!(RunProblemKind, "a kind of problem" {
    ReportMissing = "report-missing",
    ReportInvalid = "report-invalid",
    PinMismatch = "pin-mismatch",
    PlanChanged = "plan-changed",
    RevisionMismatch = "revision-mismatch",
    ReportStale = "report-stale",
    NarrativeMissing = "narrative-missing",
    CycleUnfinished = "cycle-unfinished",
    DetailedPlan = "implementation-plan",
    PinNotCurrent = "pin-not-current",
    RecordsInvalid = "records-invalid",
    RunUnfinished = "run-unfinished",
    WorkRejected = "work-rejected",
});

words!(TaskState, "a task's progress" {
    Discussion = "discussion",
    NotStarted = "not-started",
    InProgress = "in-progress",
    Planned = "planned",
});

words!(
    /// How a manager counts a task that it follows.
    ChildState, "a child's state" {
    Discussion = "discussion",
    NotStarted = "not-started",
    InProgress = "in-progress",
    Planned = "planned",
    Done = "done",
    Unknown = "unknown",
});

words!(
    /// In the order in which a report lists them.
    OpenPointKind, "a kind of open point" {
    Contested = "contested",
    Refuted = "refuted",
    Unanswered = "unanswered",
    Deferred = "deferred",
    Conflict = "conflict",
    Incomplete = "incomplete",
    NotResearched = "not-researched",
    Unverified = "unverified",
});

/// What a report is about. It is only a reference, because a copy could come to differ from the revision.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "outcome", rename_all = "camelCase", rename_all_fields = "camelCase", deny_unknown_fields)]
pub enum ReportedOutcome {
    Revision { revision_id: String, content_digest: String },
    Draft { draft_version: String },
}

data! {
    pub struct Page {
        pub task_key: TaskKey,
        /// The key with the name that the task has today.
        pub shown_key: String,
        pub discarded: bool,
        pub phase: Phase,
        pub discussion: ReportedOutcome,
        /// Where a host keeps the page: below the task's folder, and from the project's root.
        pub page_file: String,
        pub path: String,
        /// None for a draft.
        pub confirmation: Option<Entry<Confirmation>>,
        pub proposed_direction: Option<String>,
        /// For a reopened draft: what the user confirmed last time.
        pub confirmed_direction: Option<String>,
        pub reopened: Option<PreviousRevision>,
        pub completion_errors: Vec<String>,
        #[serde(flatten)]
        pub content: Content,
        pub requirement_groups: Vec<RequirementGroup>,
        pub analysers: Vec<Member>,
        pub results: Vec<ResultSummary>,
        pub narrative: Option<Narrative>,
        pub revisions: Vec<PublishedRevision>,
        pub links: Vec<Standing>,
        pub unlinked: Vec<Name>,
        pub timeline: Vec<Moment>,
        /// The worker that proposed the confirmed direction. None where the words are the user's, and for a draft.
        pub direction_by: Option<String>,
        pub open_points: Vec<OpenPoint>,
        pub departures: Vec<Departure>,
        pub former_records: Vec<FormerRecord>,
    }

    /// Something that is disputed or that nobody established, in words that need no other record to be understood.
    pub struct OpenPoint {
        pub kind: OpenPointKind,
        pub id: RecordId,
        pub text: String,
        pub remarks: Vec<Remark>,
    }

    pub struct Remark {
        /// What stands before the text, such as "bo objects:" or the question that the text answers.
        pub lead: String,
        pub text: String,
        /// The record that the text is taken from, where that is not the point's own.
        pub id: Option<RecordId>,
    }

    /// The user answered this question with something else than was recommended.
    pub struct Departure {
        pub question: QuestionId,
        pub recommended: Vec<String>,
        /// Whether the analysers recommended different things.
        pub is_split: bool,
    }

    /// A record that no longer counts. Other records still mention it.
    pub struct FormerRecord {
        pub id: RecordId,
        pub text: String,
        /// What became of it, as a sentence.
        pub fate: String,
    }

    /// A follow-up's own requirements; without a label, those of every follow-up.
    pub struct RequirementGroup {
        pub label: Option<Name>,
        pub requirements: Vec<ShownRequirement>,
    }

    pub struct ShownRequirement {
        pub id: RecordId,
        pub statement: String,
        pub verify: Option<String>,
        pub end_state: Option<EndStateKind>,
        #[serde(flatten)]
        pub provenance: Provenance,
        /// Who added it, which for a worker's words is who accepted them.
        #[serde(flatten)]
        pub origin: Origin,
    }

    pub struct ResultSummary {
        pub id: ResultId,
        pub cycle: CycleId,
        pub author: String,
        pub model: Option<String>,
        pub findings: usize,
        pub protection: String,
    }

    /// A publication, and what it changed.
    pub struct PublishedRevision {
        #[serde(flatten)]
        pub publication: Entry<Publication>,
        pub changes: Option<Impact>,
        pub problem: Option<String>,
    }

    pub struct Moment {
        /// A record's kind, or `deferral` or `correction` for those answers and decisions.
        pub kind: String,
        pub ids: Vec<RecordId>,
        /// None for the kinds that the report lists elsewhere. Only those are merged.
        pub detail: Option<String>,
        /// Whose words the requirements or scope entries are. The moment's author accepted them.
        pub worded_by: Vec<String>,
        #[serde(flatten)]
        pub origin: Origin,
    }

    pub struct Narrative {
        pub author: String,
        pub text: String,
    }

    pub struct FinalizedReport {
        #[serde(flatten)]
        pub stored: StoredReport,
        /// Where the host puts the page, below the task's folder.
        pub page_file: String,
        pub page: Page,
    }

    pub struct StoredReport {
        pub task_key: TaskKey,
        pub run_manifest: String,
        pub discussion: ReportedOutcome,
        pub narrative_by: Option<String>,
        pub data_path: String,
        pub html_path: String,
        #[serde(flatten)]
        pub next: Next,
    }

    pub struct RunValidation {
        #[serde(flatten)]
        pub run: RunName,
        pub ok: bool,
        pub failures: Vec<RunProblem>,
        pub advisories: Vec<RunProblem>,
    }

    pub struct RunProblem {
        pub code: RunProblemKind,
        pub message: String,
        pub next: Option<String>,
        pub next_step: Option<NextStep>,
    }

    pub struct TaskProgress {
        pub task_key: TaskKey,
        pub progress: TaskState,
        pub task_type: TaskType,
        pub latest_run: Option<String>,
        pub brief_path: Option<String>,
        pub brief: Option<BriefValidation>,
        /// Only once `run` has begun the task.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub workflow: Option<super::lifecycle::Workflow>,
    }

    pub struct ChildProgress {
        #[serde(flatten)]
        pub task: TaskProgress,
        pub state: ChildState,
        /// Why it is done, or why its state is unknown.
        pub reason: Option<String>,
        /// Why the task cannot start from its brief.
        pub brief_problem: Option<String>,
        /// Null while the state is unknown.
        pub discussion_revision_ref: Option<RevisionRef>,
    }
}
