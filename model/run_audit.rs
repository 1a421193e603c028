//! What went wrong in a task's runs.

use super::{RunName, TaskKey, data, words};

words!(Grade, "a grade" {
    /// It still holds the task up, or leaves a reader with nothing to rely on.
    Failure = "failure",
    /// The task has got past it, or it is only worth knowing.
    Advisory = "advisory",
});

data! {
    pub struct TaskAudit {
        pub task_key: TaskKey,
        /// No finding is a failure.
        pub ok: bool,
        /// Those that belong to no one run.
        pub findings: Vec<AuditFinding>,
        /// The oldest first, with those that have no finding.
        pub runs: Vec<AuditedRun>,
        /// The command that deals with the failures. Null where there is none.
        pub next: Option<String>,
    }

    pub struct AuditedRun {
        #[serde(flatten)]
        pub run: RunName,
        pub ok: bool,
        pub findings: Vec<AuditFinding>,
    }

    pub struct AuditFinding {
        pub code: String,
        pub grade: Grade,
        pub message: String,
        /// For a failed attempt, such as `timeout`.
        pub cause: Option<String>,
        pub remedy: Option<String>,
        /// From the project's root. Null also where the log is not on this machine.
        pub log_path: Option<String>,
        /// A command for this finding alone.
        pub next: Option<String>,
    }
}

impl TaskAudit {
    pub fn all_findings(&self) -> impl Iterator<Item = &AuditFinding> {
        self.findings.iter().chain(self.runs.iter().flat_map(|run| &run.findings))
    }
}
