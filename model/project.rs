//! What the exports answer about a whole project, and about how its tasks are filed.

use super::lifecycle::ReplayedLifecycle;
use super::{CheckReport, Name, Replayed, Standing, TaskKey, data, words};

words!(
    /// In the order in which the tasks are listed.
    Attention, "a kind of attention" {
        /// The user must answer, choose or confirm.
        WaitsForUser = "waits-for-user",
        Damaged = "damaged",
        /// Work has begun or can begin, and no decision holds it up.
        UnderWay = "under-way",
        Settled = "settled",
        Discarded = "discarded",
    }
);

words!(TaskKind, "a kind of task" {
    Discussion = "discussion",
    FollowUp = "follow-up",
    /// It was started from a description or a brief that no discussion has made.
    Standalone = "standalone",
});

data! {
    /// A task's `filing.json`. It is apart from the records, so that tidying up changes no draft and no revision.
    #[derive(Default)]
    pub struct Filing {
        pub format: u32,
        /// Every name that the task was given, the latest last. Each still finds it.
        pub names: Vec<Name>,
        pub discarded: Option<Discarded>,
    }

    pub struct Discarded {
        pub at: String,
        pub by: Option<String>,
        pub reason: Option<String>,
    }

    /// The answer of `discard`, `restore` and `rename`.
    pub struct Refiled {
        pub task_key: TaskKey,
        pub name: Name,
        pub discarded: bool,
        /// False when the task was filed like this before.
        pub created: bool,
        /// The briefs and exports that are pinned to the discussion and not retired.
        pub follow_ups: Vec<Standing>,
        /// Why the follow-ups could not be read.
        pub follow_ups_unknown: Option<String>,
    }

    pub struct ProjectStatus {
        pub tasks: Vec<TaskRow>,
        /// The roots of the other projects that hold a follow-up. Its state is unknown unless the host grants them.
        pub linked_projects: Vec<String>,
    }

    pub struct TaskRow {
        pub task_key: TaskKey,
        /// The last part of the key, or what the task was renamed to.
        pub name: Name,
        pub kind: TaskKind,
        pub attention: Attention,
        /// A discussion's phase, or how far a follow-up has come; `unknown` for a damaged task.
        pub phase: String,
        pub subject: Option<String>,
        /// Where it stands, as a sentence.
        pub summary: String,
        /// The command that goes on.
        pub next: String,
    }

    /// What `check` finds in one store.
    pub struct CheckedStore {
        /// Every discussion, less those that are discarded and have no follow-up left.
        pub discussions: Vec<CheckReport>,
        /// Every task that `run` has begun, less those that are discarded.
        pub lifecycles: Vec<CheckReport>,
        /// Briefs that no discussion here vouches for, although one should.
        pub problems: Vec<String>,
        /// Briefs whose discussion is in another project, which is where they are checked.
        pub pinned_elsewhere: Vec<String>,
        /// The other projects that hold a follow-up. Unless their stores were granted, such a follow-up is `unknown`.
        pub linked_projects: Vec<String>,
    }

    /// What `replay` answers depends on the log that it is given.
    #[serde(untagged)]
    pub enum AnyReplayed {
        Discussion(Box<Replayed>),
        Lifecycle(Box<ReplayedLifecycle>),
    }

    pub struct TaskList {
        pub tasks: Vec<ListedTask>,
    }

    pub struct ListedTask {
        #[serde(flatten)]
        pub place: TaskPlace,
        pub discarded: bool,
    }

    pub struct TaskPlace {
        pub key: String,
        pub folder: String,
    }
}

impl CheckReport {
    /// For a task that could not be checked at all, from the error that says why.
    pub fn unreadable(task: &TaskKey, message: String, hints: Vec<String>) -> Self {
        let problems = [vec![message], hints].concat();
        Self { task_key: task.clone(), ok: false, problems, failing: Vec::new(), passing: 0 }
    }
}
