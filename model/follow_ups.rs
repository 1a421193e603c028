//! What the exports answer about briefs, exports and their pins.

use super::{
    ApplyResult, BriefPin, EndStateKind, ExportFormat, LinkRecorded, Name, NextStep, RecordId, TaskKey,
    WithdrawalId, data, words,
};

words!(LinkState, "a follow-up's state" {
    Current = "current",
    NeedsImpactReview = "needs-impact-review",
    Kept = "kept",
    AmendmentPending = "amendment-pending",
    Retired = "retired",
    Unknown = "unknown",
});

words!(
    /// After `export` the host must export the latest revision.
    ExportResult, "a result" { Kept = "kept", Export = "export" }
);

data! {
    /// Of a brief, or of an export, which has a format and paths in place of a target.
    pub struct Standing {
        /// Null for the export of a whole revision.
        pub follow_up: Option<Name>,
        pub target: Option<TaskKey>,
        pub target_project_root: Option<String>,
        pub brief_path: Option<String>,
        pub export_format: Option<ExportFormat>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub paths: Vec<String>,
        pub state: LinkState,
        /// The revision that the brief pins. Like `affected`, it is null when that is unknown.
        pub revision_id: Option<String>,
        pub affected: Option<bool>,
        pub reason: Option<String>,
        pub has_plan: Option<bool>,
        pub plan_revision_id: Option<String>,
        pub amended_plan: Option<String>,
        pub amendment_record: Option<RecordId>,
        pub changes: Option<Impact>,
        /// The commands that would move it on.
        pub next: Vec<String>,
        /// The same as data. Empty where only git can mend a file.
        #[serde(default)]
        pub next_steps: Vec<NextStep>,
    }

    pub struct LinkList {
        pub task_key: TaskKey,
        pub latest_revision_id: Option<String>,
        pub links: Vec<Standing>,
        /// The latest revision's labels that have no brief.
        pub unlinked: Vec<Name>,
    }

    /// Of one discussion.
    pub struct CheckReport {
        pub task_key: TaskKey,
        pub ok: bool,
        pub problems: Vec<String>,
        pub failing: Vec<Standing>,
        pub passing: usize,
    }

    pub struct Impact {
        pub from: String,
        pub to: String,
        pub follow_up: Option<Name>,
        /// Whether its requirements, the scope or the direction changed.
        pub affected: bool,
        /// The reason of each reopening between the two.
        pub reasons: Vec<String>,
        pub direction: Option<DirectionChange>,
        pub requirements: Changes,
        pub in_scope: Changes,
        pub excluded: Changes,
        pub decisions: Changes,
        pub disagreements: Changes,
        pub unverified_scope: Changes,
    }

    pub struct DirectionChange {
        pub from: String,
        pub to: String,
    }

    pub struct Changes {
        /// Whether a change here makes a follow-up affected.
        pub binding: bool,
        pub added: Vec<Change>,
        pub removed: Vec<Change>,
        pub carried: Vec<Change>,
    }

    pub struct Change {
        pub id: RecordId,
        pub text: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub applies_to: Option<Name>,
        /// Only where it is not new behaviour.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub end_state: Option<EndStateKind>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub withdrawal: Option<WithdrawalNote>,
        /// The added entry that most resembles this removed one.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub replaced_by: Option<RecordId>,
    }

    pub struct WithdrawalNote {
        pub id: WithdrawalId,
        pub author: String,
        pub reason: String,
    }

    #[derive(Default)]
    pub struct BriefValidation {
        pub ok: bool,
        pub problems: Vec<String>,
        pub pending: bool,
        pub pin: Option<BriefPin>,
    }

    pub struct WrittenBrief {
        pub brief_path: String,
        pub target: TaskKey,
        pub revision_id: String,
        /// Whether it has intent-check rows that the user has not confirmed.
        pub pending: bool,
    }

    /// What the user is asked to accept in a pending brief.
    pub struct IntentChecks {
        pub brief_path: String,
        /// Of the brief that has these checks.
        pub brief_digest: String,
        pub checks: Vec<IntentCheck>,
    }

    pub struct IntentCheck {
        pub requirement: RecordId,
        pub text: String,
        /// The way to observe it that the brief adds.
        pub how: String,
    }

    pub struct AppliedChoice {
        pub result: ApplyResult,
        pub brief_path: String,
        pub target: TaskKey,
    }

    pub struct CompletedAmendment {
        pub brief_path: String,
        pub unmentioned_requirements: Vec<RecordId>,
    }

    /// The files that the host must write, without those that are as they should be.
    pub struct RenderedExport {
        pub format: ExportFormat,
        pub revision_id: String,
        pub files: Vec<RenderedFile>,
        /// The main file of the last export, where this one goes to another folder.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub left_behind: Option<String>,
    }

    pub struct RenderedFile {
        /// From the project's root.
        pub path: String,
        pub text: String,
    }

    pub struct RecordedExport {
        pub format: ExportFormat,
        pub paths: Vec<String>,
        pub revision_id: String,
    }

    pub struct KeptExport {
        pub result: ExportResult,
        pub format: ExportFormat,
        pub revision_id: String,
    }

    #[serde(untagged)]
    pub enum ExportChoice {
        Kept(Box<LinkRecorded<KeptExport>>),
        #[serde(rename_all = "camelCase")]
        Adopted { result: ExportResult, revision_id: String },
    }
}
