//! What a host tells the component about its machine, and the work that the component gives it.

use super::{Base, Checks, Command, Duty};
use crate::model::{Name, OwedInvocation, TaskKey, data};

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
        pub has_sandbox: bool,
        pub permits: Permits,
        /// The project's `worktreeSyncDirs` that the checkout has.
        pub sync_folders: Vec<String>,
        pub rule_packs: Vec<RulePack>,
    }

    /// The task's worktree, as the host last left it.
    pub struct Worktree {
        pub path: String,
        /// The commit that it was made from.
        pub base: String,
        pub branch: Option<String>,
        pub linked: Vec<String>,
        /// The set-up that has passed in it.
        pub setup: Option<String>,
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

    pub struct Topic {
        pub subject: String,
        pub description: String,
    }
}

/// What the host must do before it calls `proceed` again.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Work {
    /// Bring the task's worktree to this state. A branch whose name is taken gets a suffix.
    Worktree { base: String, branch: Option<String>, linked: Vec<String> },
    /// Run it in the worktree, and report with `record-command`.
    Command { command: Command, confined: bool },
    /// Make these calls, side by side. `topic` is for a worker that searches and reads no instruction.
    Calls { calls: Vec<OwedInvocation<Duty>>, topic: Topic },
    /// Call `complete-amendment` in this discussion, with the task as the follow-up's target.
    CompleteAmendment { discussion: TaskKey, follow_up: Name },
}

impl Machine {
    pub fn has_git(&self) -> bool {
        self.head.is_some() || self.has_repository
    }
}
