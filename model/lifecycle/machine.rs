//! What a host tells the component about its machine.

use super::{Base, Checks, Commit, ForeignBranch};
use crate::model::{TaskKey, data};

data! {
    /// Facts that differ from clone to clone, and so are in no log. Every key may be left out. A host that gives
    /// neither `head` nor `hasRepository` is asked for no worktree and no command.
    #[derive(Default)]
    #[serde(default)]
    pub struct Machine {
        /// The commit that the user has checked out.
        pub head: Option<Base>,
        /// The host can make a worktree although there is no `head`, as on a branch that has no commit yet.
        pub has_repository: bool,
        pub worktree: Option<Worktree>,
        /// The task's branch, also where its worktree is gone.
        pub branch: Option<Branch>,
        /// Those of its stages, gates and verifications.
        pub further_worktrees: Vec<FurtherWorktree>,
        /// Tells this checkout from every other.
        pub checkout: Option<String>,
        pub focus: Option<Focus>,
        pub shown: Shown,
        /// What a reviewer is to see, for `begin-call`.
        pub diff: Option<String>,
        pub has_sandbox: bool,
        pub permits: Permits,
        /// The project's `worktreeSyncDirs` that the checkout has.
        pub sync_folders: Vec<String>,
        pub rule_packs: Vec<RulePack>,
    }

    /// What the user saw when they decided. `resolve` and `waive` refuse a task that has moved on from it.
    #[derive(Default)]
    #[serde(default)]
    pub struct Shown {
        /// How often the blocked stage had failed. It is 0 where no stage was blocked.
        pub failures: Option<usize>,
        /// The commit that the verdict was about.
        pub commit: Option<String>,
    }

    /// The task's worktree, as the host last left it.
    pub struct Worktree {
        pub path: String,
        /// The commit that it was made from.
        pub base: String,
        /// The later commit that it was last brought to.
        #[serde(default)]
        pub at: Option<String>,
        pub branch: Option<String>,
        pub linked: Vec<String>,
        /// The set-up that has passed in it.
        pub setup: Option<String>,
    }

    pub struct Branch {
        pub name: String,
        /// The base that it was made for.
        pub base: String,
        /// Where it is now, whoever has moved it.
        pub head: Commit,
    }

    pub struct FurtherWorktree {
        pub name: String,
        /// Another each time that it is made.
        pub id: String,
        pub path: String,
        pub branch: Option<String>,
        /// What a disposable one holds. None after a command that failed or was interrupted.
        pub tree: Option<String>,
        pub linked: Vec<String>,
        /// The set-up that has passed in it, and the tree on which it ran.
        pub setup: Option<String>,
        pub set_up_on: Option<String>,
    }

    /// The part of the task that a call is about. Without one it is about the whole.
    pub enum Focus {
        /// The building of one stage. A host has one stage in focus in one place at a time.
        Stage(u32),
        /// The verification of these stages, with all that they depend on.
        Group(Vec<u32>),
        Review(ForeignBranch),
    }

    /// What the user has allowed in one project on this machine. The host keeps it outside the project, because a log
    /// can come with a clone.
    #[derive(Default, PartialEq)]
    #[serde(default)]
    pub struct Permits {
        /// The checks that the project's next task starts with.
        pub project_checks: Option<Checks>,
        pub commands: Vec<String>,
        pub linked_folders: Vec<String>,
        /// The digests of approved plans.
        pub plans: Vec<String>,
        /// The tasks whose commands run without a sandbox.
        pub unconfined: Vec<TaskKey>,
    }

    pub struct RulePack {
        pub name: String,
        pub text: String,
    }
}

impl Machine {
    pub fn has_git(&self) -> bool {
        self.head.is_some() || self.has_repository
    }

    pub fn further_worktree(&self, name: &str) -> Option<&FurtherWorktree> {
        self.further_worktrees.iter().find(|worktree| worktree.name == name)
    }
}
