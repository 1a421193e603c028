//! What `repair` did, or would do.

use super::{RecordId, TaskKey, data, words};

words!(Branch, "a side of a merge" { Ours = "ours", Theirs = "theirs" });

data! {
    pub struct Repaired {
        pub task_key: TaskKey,
        pub dry_run: bool,
        /// Whether nothing needed a repair.
        pub sound: bool,
        pub logs: Vec<RepairedLog>,
        pub files: Vec<RepairedFile>,
    }

    pub struct RepairedFile {
        pub path: String,
        /// Where its bytes from before the repair are kept.
        pub saved_as: String,
    }

    pub struct RepairedLog {
        #[serde(flatten)]
        pub file: RepairedFile,
        #[serde(flatten)]
        pub report: RepairReport,
    }

    #[derive(Default)]
    pub struct RepairReport {
        pub kept_side: Option<Branch>,
        pub kept_records: u32,
        /// The reopening that let a completed discussion take the records.
        pub reopened: Option<RecordId>,
        pub carried: Vec<CarryOutcome>,
        pub duplicates: Vec<CarryOutcome>,
        pub not_carried: Vec<CarryOutcome>,
    }

    /// What became of one record of a side that was not kept.
    pub struct CarryOutcome {
        /// The id that it had on its own branch.
        pub id: RecordId,
        pub new_id: Option<RecordId>,
        pub kind: String,
        pub author: String,
        pub text: String,
        pub reason: Option<String>,
        pub hints: Vec<String>,
    }
}
