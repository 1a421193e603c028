//! The records of building a stage. Each names its `build`: one stage, as one plan defines it.

use super::{CommandRun, PhaseRun};
use crate::model::{data, words};

words!(
    /// What a stage must pass, in order.
    Gate, "a gate" {
        Executor = "executor",
        NoChange = "no-change",
        OutOfPlan = "out-of-plan",
        ProofBefore = "proof-before",
        ProofAfter = "proof-after",
        Checks = "checks",
        OldTests = "old-tests",
        Review = "review",
        Commit = "commit",
    }
);

words!(ChangeKind, "a kind of change" { Added = "added", Modified = "modified", Deleted = "deleted" });

data! {
    #[derive(PartialEq)]
    pub struct Commit {
        pub commit: String,
        pub tree: String,
    }

    pub struct StageStart {
        /// A digest of the stage, its requirements and all that it rests on. A later plan that has the same keeps it.
        pub build: String,
        pub stage: u32,
        /// The name of its worktree.
        pub worktree: String,
        pub start: Commit,
        pub phase_run: PhaseRun,
    }

    pub struct ExecutorReply {
        pub is_blocked: bool,
        pub summary: String,
        pub reason: Option<String>,
    }

    pub struct Implementation {
        pub build: String,
        #[serde(flatten)]
        pub reply: ExecutorReply,
    }

    pub struct ChangedFile {
        /// From the project's root. One that is elsewhere in the repository begins with `../`.
        pub path: String,
        pub change: ChangeKind,
    }

    /// How the stage's worktree differs from its start, without what the project's own commands leave behind.
    pub struct Changes {
        pub build: String,
        /// The `id` of the worktree in which they were seen.
        pub seen_in: String,
        pub files: Vec<ChangedFile>,
        /// How many there are. `files` lists only so many.
        pub count: usize,
    }

    /// The stage's start with some of its changes, each as a git tree or as the paths that make one.
    pub struct Mixes<T> {
        pub new: T,
        pub old_code_new_tests: T,
        pub new_code_old_tests: T,
        /// Only the changes that a set-up reads.
        pub manifests: T,
    }

    pub struct Snapshot {
        pub build: String,
        pub trees: Mixes<String>,
    }

    /// A command of a stage or of a verification.
    pub struct GateRun {
        /// The build, or the name of the verification.
        pub owner: String,
        #[serde(flatten)]
        pub result: CommandRun,
        /// The tree on which the worktree's set-up had run.
        pub set_up_on: Option<String>,
    }

    /// Why git made no commit.
    pub struct CommitRefusal {
        /// The `pre-commit` hook objects to the files, and not to the message, the identity or the signature.
        pub is_about_the_files: bool,
        pub ending: String,
        pub output: String,
        pub log_path: Option<String>,
    }

    pub struct CommitAttempt {
        pub build: String,
        /// The tree that was to be committed. A hook may have made another of it.
        pub asked: String,
        pub made: Option<Commit>,
        pub refusal: Option<CommitRefusal>,
    }

    pub struct GateFailure {
        pub build: String,
        pub gate: Gate,
        pub reason: String,
        /// The files or the objections that it is about.
        pub items: Vec<String>,
        /// The last lines of its command.
        pub output: String,
        pub log_path: Option<String>,
        /// The user must decide. Otherwise it goes back to the executor.
        pub blocks: bool,
    }

    pub struct StageEnd {
        pub build: String,
        #[serde(flatten)]
        pub made: Commit,
        pub branch: Option<String>,
    }

    pub struct Merge {
        pub of: Vec<String>,
        pub made: Option<Commit>,
        /// The files that git could not merge.
        pub conflicts: Vec<String>,
        pub refusal: Option<CommitRefusal>,
    }
}
