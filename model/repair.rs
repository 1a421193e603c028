//! What `repair` did, or would do.

use super::{Phase, RecordId, Standing, TaskKey, data, words};

words!(Branch, "a side of a merge" { Ours = "ours", Theirs = "theirs" });

data! {
    pub struct Repaired {
        pub task_key: TaskKey,
        pub dry_run: bool,
        /// Whether nothing needed a repair.
        pub sound: bool,
        pub logs: Vec<RepairedLog>,
        pub files: Vec<RepairedFile>,
        /// The revision files that were missing, and are built again from the records.
        pub rebuilt: Vec<String>,
        pub only_in_git: Vec<OnlyInGit>,
        pub state: RepairedState,
    }

    /// Records that git has at one commit, and that the log was already without before the repair.
    pub struct OnlyInGit {
        pub path: String,
        /// As git names it, such as `HEAD`.
        pub commit: String,
        pub records: Vec<CarryOutcome>,
    }

    /// What `draft`, `links` and `check` find after the repair.
    pub struct RepairedState {
        pub phase: Phase,
        pub log_ends: Vec<LogEnd>,
        pub follow_ups: Vec<Standing>,
        pub problems: Vec<String>,
        pub passes_check: bool,
        /// Files of runs that the records name, and that are not there.
        pub missing_run_files: Vec<String>,
    }

    pub struct LogEnd {
        pub path: String,
        pub records: u32,
        pub last: CarryOutcome,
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
        /// The kept side's records since the sides parted, but for those in `not_taken_out`.
        pub stayed: Vec<CarryOutcome>,
        /// Records that stay although one side left them out, as a revert or a cherry-pick does.
        pub not_taken_out: Vec<CarryOutcome>,
        /// Records that stay in the log and no longer count, because of one that was added.
        pub overruled: Vec<CarryOutcome>,
        /// Records that an earlier repair left out while it kept their effect.
        pub recovered: Vec<CarryOutcome>,
        /// Each record that came right after a missing one.
        pub missing_before: Vec<RecordId>,
    }

    /// What became of one record.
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
