//! The records of `links.jsonl`. It is a log of its own, so that linking never changes the draft version.

use super::{HasFormat, IntentId, Invalid, Name, RecordId, RequirementId, TaskKey, data, kinds, words};

kinds!(LinkEvent in "discussion/links.jsonl" {
    Linked(Link) = "L" "link",
    IntentConfirmed(Intent) = "C" "intent",
    Applied(Apply) = "Y" "apply",
    Amended(Amendment) = "Z" "amendment",
    Retired(Retirement) = "G" "retirement",
    Exported(Export) = "H" "export",
    ExportKept(ExportKeep) = "I" "export-keep",
    ExportRetired(ExportRetirement) = "J" "export-retirement",
});

impl HasFormat for LinkEvent {
    fn format(&self) -> u32 {
        1
    }
}

words!(EndStateKind, "a kind of end state" { Expected = "EB", Preserved = "PB", Outcome = "EO" });

words!(ApplyChoice, "a choice" { Keep = "keep", Adopt = "adopt" });

words!(ApplyResult, "a result" { Kept = "kept", Adopted = "adopted", Routed = "routed-to-plan-amendment" });

words!(ExportFormat, "an export format" { OpenSpec = "openspec", SpecKit = "speckit", Madr = "madr" });

data! {
    /// One follow-up: a label's work, as one task of one project.
    #[cfg_attr(test, schemars(description = ""))]
    pub struct Target {
        pub follow_up: Name,
        pub target: TaskKey,
        /// None for the discussion's own project, so that the project can move.
        pub target_project_root: Option<String>,
    }

    pub struct Link {
        #[serde(flatten)]
        pub of: Target,
        pub brief_path: String,
        pub brief_digest: String,
        pub revision_id: String,
        pub content_digest: String,
        pub requirement_ids: Vec<RecordId>,
        pub end_states: Vec<EndState>,
    }

    pub struct EndState {
        pub requirement: RequirementId,
        pub kind: EndStateKind,
        /// A way to observe the requirement that the revision does not give. The user must confirm it.
        pub how: Option<String>,
        pub confirmed_by: Option<IntentId>,
    }

    pub struct Intent {
        #[serde(flatten)]
        pub of: Target,
        pub requirement_ids: Vec<RequirementId>,
    }

    pub struct Apply {
        #[serde(flatten)]
        pub of: Target,
        pub previous_revision_id: String,
        pub revision_id: String,
        /// Two branches can publish one revision id, and a choice holds only for the text that the user saw.
        pub content_digest: String,
        pub choice: ApplyChoice,
        pub result: ApplyResult,
        /// The latest plan when the adoption was routed. Only a later one can amend it.
        pub plan_report: Option<String>,
        pub plan_report_seq: u32,
    }

    pub struct Amendment {
        #[serde(flatten)]
        pub of: Target,
        pub previous_revision_id: String,
        pub revision_id: String,
        pub apply: RecordId,
        pub plan_report: String,
        pub plan_report_seq: u32,
        /// Changed requirements whose ids the approved plan does not mention.
        pub unmentioned_requirements: Vec<RecordId>,
    }

    pub struct Retirement {
        #[serde(flatten)]
        pub of: Target,
        pub reason: String,
    }

    /// One export of a discussion: a format, and one follow-up or the whole revision.
    #[derive(PartialEq)]
    pub struct ExportTarget {
        pub export_format: ExportFormat,
        pub follow_up: Option<Name>,
    }

    pub struct Export {
        #[serde(flatten)]
        pub of: ExportTarget,
        pub files: Vec<ExportedFile>,
        pub revision_id: String,
        pub content_digest: String,
        pub requirement_ids: Vec<RecordId>,
    }

    #[derive(PartialEq)]
    pub struct ExportedFile {
        pub path: String,
        pub digest: String,
    }

    /// The user has seen a newer revision, and leaves the export on the previous one.
    pub struct ExportKeep {
        #[serde(flatten)]
        pub of: ExportTarget,
        pub previous_revision_id: String,
        pub revision_id: String,
        pub content_digest: String,
    }

    pub struct ExportRetirement {
        #[serde(flatten)]
        pub of: ExportTarget,
        pub reason: String,
    }
}
impl ExportTarget {
    pub fn parse(format: &str, label: Option<&str>) -> Result<Self, Invalid> {
        Ok(Self { export_format: format.parse()?, follow_up: label.map(Name::parse).transpose()? })
    }
}
