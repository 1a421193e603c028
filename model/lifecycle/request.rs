//! What the user asks of `run`.

use super::{Base, Category, ForeignBranch};
use crate::model::{TaskType, WorkerChoice, data};

/// In place of the critic's provider, it leaves the choice to okstra.
pub const ANY_CRITIC: &str = "auto";

data! {
    /// Every key may be left out, and what the task remembers then stays.
    #[derive(Default)]
    #[serde(default)]
    pub struct Request {
        pub brief: Option<GivenBrief>,
        pub about: Option<String>,
        pub workers: Vec<WorkerChoice>,
        /// For a task that has no roster yet.
        pub default_workers: Vec<WorkerChoice>,
        /// The provider `none` turns off the merge.
        pub editor: Option<WorkerChoice>,
        /// The editor of the user's configuration, for a task that has no roster yet.
        pub default_editor: Option<WorkerChoice>,
        pub executor: Option<WorkerChoice>,
        /// The provider `none` turns the critic off, and `auto` takes the last analyser.
        pub critic: Option<WorkerChoice>,
        pub rounds: Option<u32>,
        pub category: Option<Category>,
        pub max_calls: Option<u32>,
        pub base: Option<Base>,
        pub checks: Vec<String>,
        /// One empty text clears them.
        pub lints: Vec<String>,
        /// An empty text clears it.
        pub setup: Option<String>,
        pub accept_checks: bool,
        pub no_checks: bool,
        /// False is the user's consent to running commands unconfined, and true takes it back.
        pub sandbox: Option<bool>,
        pub from: Option<TaskType>,
        /// Enters a finished task again, for the bug in `about`.
        pub fix_cycle: bool,
        /// For `okstra review`.
        pub review: Option<ForeignBranch>,
    }

    pub struct GivenBrief {
        /// From the project's root, or the file's bare name where it lies outside.
        pub path: String,
        pub text: String,
    }
}
