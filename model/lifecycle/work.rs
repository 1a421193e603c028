//! The work that the component gives a host, and what the host reports of it.

use super::{ChangedFile, Command, CommandRun, Commit, CommitRefusal, Duty, Mixes};
use crate::model::{Name, OwedInvocation, TaskKey, data};

/// What the host must do before it calls `proceed` again. `worktree` is always one of the task's further worktrees, by
/// its name. The kinds from `gate` on are reported with `record-work`.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Work {
    /// Bring the task's worktree to this state. A branch whose name is taken gets a suffix. With `at`, the branch is
    /// fast-forwarded to that commit.
    Worktree {
        base: String,
        at: Option<String>,
        branch: Option<String>,
        linked: Vec<String>,
    },
    /// Run it in the task's worktree, and report with `record-command`.
    Command {
        command: Command,
        confined: bool,
    },
    /// Make these calls, side by side. `topic` is for a worker that searches and reads no instruction.
    Calls {
        calls: Vec<OwedInvocation<Duty>>,
        topic: Topic,
        site: Option<Site>,
    },
    /// Call `complete-amendment` in this discussion, with the task as the follow-up's target.
    CompleteAmendment {
        discussion: TaskKey,
        follow_up: Name,
    },
    /// These stages have work. For each, go through `proceed` with that stage as the machine's `focus`.
    Stages {
        stages: Vec<u32>,
    },
    /// Make a stage's worktree, on a branch of its own. `restore` is the tree that it last held, if git still has that.
    StageWorktree {
        worktree: String,
        stage: u32,
        start: String,
        branch: String,
        linked: Vec<String>,
        restore: Option<String>,
    },
    /// Bring a disposable worktree to `tree`, with nothing in it but that and what its set-up made. Where `commit` has
    /// another tree, it is the parent of a commit on no branch.
    Checkout {
        worktree: String,
        stage: Option<u32>,
        commit: String,
        tree: String,
        linked: Vec<String>,
    },

    /// Run a command. In a disposable worktree, its changes to tracked files are then undone.
    Gate {
        owner: String,
        worktree: String,
        command: Command,
        confined: bool,
        uses_build_cache: bool,
    },
    /// List the files that differ from the commit `start`.
    ListChanges {
        build: String,
        worktree: String,
        start: String,
    },
    /// Make each tree from `start` and these of the worktree's files.
    Snapshot {
        build: String,
        worktree: String,
        start: String,
        paths: Mixes<Vec<String>>,
    },
    /// Commit `tree` as the user, with the hooks of the commit `hooks_of`. A commit that is there already will do.
    /// `replaces` is amended, if it is still the last.
    Commit {
        build: String,
        worktree: String,
        start: String,
        tree: String,
        message: String,
        hooks_of: String,
        replaces: Option<String>,
    },
    Merge(MergeOrder),
    /// Find which of these commits can be taken out of `head` without a conflict.
    TryReverts {
        verification: String,
        head: String,
        commits: Vec<String>,
    },
}

data! {
    pub struct Topic {
        pub subject: String,
        pub description: String,
    }

    /// Where calls are made that are not made in the task's own worktree. Grant it as `source`.
    pub struct Site {
        pub worktree: String,
        /// For `OKSTRA_STAGE`.
        pub stage: Option<u32>,
        /// False where the user has agreed that the executor works without a sandbox.
        pub confined: bool,
        /// For `begin-call`, put the difference from this commit to `tree` into the machine's `diff`.
        pub diff_from: Option<String>,
        pub tree: Option<String>,
    }

    /// Make one commit that holds all of `commits`, on no branch. A conflict leaves nothing behind.
    pub struct MergeOrder {
        pub commits: Vec<String>,
        pub message: String,
        pub hooks_of: String,
        pub stage: Option<u32>,
        /// A conflict in one of these files is settled by running `setup`, which makes it anew.
        pub lock_files: Vec<String>,
        pub setup: Option<String>,
        pub confined: bool,
        pub linked: Vec<String>,
    }

    /// What came of a piece of work.
    pub enum Outcome {
        Ran(CommandRun),
        Changes(Vec<ChangedFile>),
        Trees(Mixes<String>),
        Committed(Commit),
        Refused(CommitRefusal),
        Conflicts(Vec<String>),
        Revertible(Vec<String>),
    }

    /// What the user asks of `task handoff`.
    pub struct HandoffRequest {
        pub action: super::HandoffAction,
        /// The branch that the pull request is to go into.
        pub base: Option<String>,
        pub title: Option<String>,
        pub body: Option<String>,
        /// The commit that the user was shown.
        pub commit: Option<String>,
    }

    /// Exactly what a hand-off sends.
    pub struct HandoffOrder {
        pub action: super::HandoffAction,
        pub commit: String,
        /// For a group of stages, the host makes this branch. A name that is taken gets a suffix.
        pub branch: String,
        pub stages: Vec<u32>,
        pub base: Option<String>,
        /// The commit that the task started from, whose hooks apply.
        pub base_commit: String,
        pub title: String,
        pub body: String,
        /// The last hand-off of the same stages.
        pub earlier: Option<super::Handoff>,
    }

    /// What differs from its last commit in one of the task's worktrees.
    pub struct UnsavedWork {
        pub path: String,
        pub files: Vec<ChangedFile>,
    }
}
