//! Runs, who takes part in them, and what preparing one answers.

use super::{Invalid, Name, Next, Phase, RecordId, TaskKey, data, text, words};

words!(
    /// A discussion, and then the phases in their order.
    TaskType, "a task type" {
        Discussion = "discussion",
        Discovery = "requirements-discovery",
        ErrorAnalysis = "error-analysis",
        OptionSelection = "implementation-option-selection",
        Planning = "implementation-planning",
        Implementation = "implementation",
        FinalVerification = "final-verification",
        Handoff = "release-handoff",
    }
);

impl TaskType {
    /// The types that `prepare` makes runs of. It starts no worker.
    pub const PREPARED: [Self; 3] = [Self::Discussion, Self::Discovery, Self::Planning];
    pub const PHASES: [Self; 7] = [
        Self::Discovery,
        Self::ErrorAnalysis,
        Self::OptionSelection,
        Self::Planning,
        Self::Implementation,
        Self::FinalVerification,
        Self::Handoff,
    ];

    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Discussion].into_iter().chain(Self::PHASES)
    }

    pub fn parse_prepared(typed: &str) -> Result<Self, Invalid> {
        typed.parse().ok().filter(|parsed| Self::PREPARED.contains(parsed)).ok_or_else(|| {
            let choices = text::join(Self::PREPARED, ", ");
            Invalid::new("usage", format!("{typed:?} is not a task type. Choose from: {choices}."))
        })
    }
}

words!(Lead, "a supported lead" {
    Terminal = "terminal",
    ClaudeCode = "claude-code",
    Codex = "codex",
    Gemini = "gemini",
    External = "external",
});

data! {
    /// A worker in a roster.
    #[derive(PartialEq)]
    pub struct Member {
        pub id: String,
        pub provider: String,
        pub model: Option<String>,
    }

    pub struct Manifest {
        pub format: u32,
        pub task_key: TaskKey,
        pub task_type: TaskType,
        pub sequence: u32,
        pub created_at: String,
        pub lead: Lead,
        pub workers: Vec<Member>,
        pub report_writer: Option<Member>,
        pub rounds: u32,
        pub input_path: Option<String>,
        #[serde(rename = "discussionRevisionRef")]
        pub pin: Option<BriefPin>,
        pub plan: Option<Plan>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub editor: Option<Member>,
        /// The user named the editor or turned it off, so the next run keeps that whatever its roster.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub editor_is_chosen: bool,
        /// For a run that `okstra run` began: the stem by which the lifecycle's log knows it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub lifecycle_stem: Option<String>,
    }

    pub struct Plan {
        pub path: String,
        pub digest: String,
        pub approved: bool,
        pub approved_at: Option<String>,
        pub approved_by: Option<String>,
    }

    pub struct BriefPin {
        pub task: TaskKey,
        pub revision_id: String,
        pub content_digest: String,
        pub follow_up: Name,
        pub requirement_ids: Vec<RecordId>,
    }

    /// A brief's pin as a run's inputs hold it (DS-37).
    pub struct RevisionRef {
        pub task: TaskKey,
        pub revision_id: String,
        pub content_digest: String,
        pub requirement_ids: Vec<RecordId>,
    }

    /// What names a run in an answer.
    pub struct RunName {
        pub task_key: TaskKey,
        pub task_type: TaskType,
        pub sequence: u32,
        pub run_manifest: String,
    }

    pub struct PreparedRun {
        #[serde(flatten)]
        pub name: RunName,
        pub input_path: Option<String>,
        pub workers: Vec<Member>,
    }

    pub struct PreparedDiscussion {
        #[serde(flatten)]
        pub run: PreparedRun,
        pub editor: Option<Member>,
        pub run_inputs: DiscussionInputs,
        /// For the user to see.
        pub warnings: Vec<String>,
        pub phase: Phase,
        #[serde(flatten)]
        pub next: Next,
    }

    pub struct DiscussionInputs {
        pub discussion_start: String,
        pub workers: Vec<Member>,
        pub report_writer: Option<Member>,
        pub lead: Lead,
    }

    pub struct PreparedFollowUp {
        #[serde(flatten)]
        pub run: PreparedRun,
        pub run_inputs: FollowUpInputs,
        pub warnings: Vec<String>,
    }

    pub struct FollowUpInputs {
        pub task_brief: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub discussion_revision_ref: Option<RevisionRef>,
    }

    pub struct RecordedPlan {
        #[serde(flatten)]
        pub run: PreparedRun,
        pub plan_path: String,
        pub approved: bool,
        pub created: bool,
    }
}

impl BriefPin {
    pub fn revision_ref(&self) -> RevisionRef {
        let Self { task, revision_id, content_digest, requirement_ids, .. } = self.clone();
        RevisionRef { task, revision_id, content_digest, requirement_ids }
    }
}
