//! Makes the calls that a task owes, side by side.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use super::Lifecycle;
use crate::app::dispatch::attempts::{self, Counted};
use crate::app::dispatch::installed::{Installed, run_scout};
use crate::app::dispatch::{Crew, Observer};
use crate::base::error::Result;
use crate::client::AttemptEnd;
use crate::client::task::Task;
use crate::model::lifecycle::{Duty, Machine, Topic};
use crate::model::{BegunAttempt, OwedInvocation, TaskType};
use crate::workers::{SCOUT, scout};

impl Counted for Duty {
    fn noun(&self) -> &'static str {
        match self {
            Self::Verify => "verdict",
            Self::Merge => "group",
            Self::Options => "option",
            Self::Plan => "stage",
            Self::Research | Self::Critique | Self::Discover | Self::Diagnose => "finding",
        }
    }
}

impl Lifecycle<'_> {
    /// The user is cautioned once about each worker. `cautioned` holds what they were told.
    pub(super) fn crew(
        &self,
        machine: &Machine,
        calls: &[OwedInvocation<Duty>],
        cautioned: &mut Vec<String>,
        observer: &dyn Observer,
    ) -> Result<Installed> {
        if machine.worktree.is_some() {
            self.worktree_at_the_base()?;
        }
        let crew = Installed(self.workers(machine)?);
        for caution in calls.iter().filter_map(|call| crew.caution(&call.worker)) {
            if !cautioned.contains(&caution) {
                observer.note(&caution);
                cautioned.push(caution);
            }
        }
        Ok(crew)
    }
}

pub struct Calls<'a> {
    pub task: &'a Task,
    pub crew: Installed,
    pub machine: &'a Machine,
    pub topic: Topic,
    pub phase: Option<TaskType>,
}

impl Calls<'_> {
    pub fn make(
        &self,
        calls: &[OwedInvocation<Duty>],
        observer: &dyn Observer,
        cancelled: &AtomicBool,
    ) -> Result<()> {
        let attempt = |invocation: &str| {
            let begun = self.task.begin_call(invocation, self.machine)?;
            let end = self.attempt(&begun, observer, cancelled);
            let project_root = self.working_folder().to_string_lossy().into();
            self.task.finish_call(
                invocation,
                &AttemptEnd { serial: Some(begun.serial), project_root, ..end },
                self.machine,
            )
        };
        for ended in attempts::side_by_side(calls, observer, cancelled, &attempt) {
            match ended {
                // A retry has used the budget up, or the user has decided something meanwhile. `proceed` knows which.
                Err(error) if matches!(error.code.as_str(), "budget" | "not-owed") => {}
                ended => drop(ended?),
            }
        }
        Ok(())
    }

    fn working_folder(&self) -> &Path {
        self.machine.worktree.as_ref().map_or(&self.task.project.root, |worktree| worktree.path.as_ref())
    }

    fn attempt(
        &self,
        begun: &BegunAttempt<Duty>,
        observer: &dyn Observer,
        cancelled: &AtomicBool,
    ) -> AttemptEnd {
        if begun.worker.provider == SCOUT {
            let Topic { subject, description } = self.topic.clone();
            let request =
                scout::Request { subject, descriptions: vec![description], ..scout::Request::default() };
            return run_scout(self.task, || scout::research(self.working_folder(), &request));
        }
        let logs = format!("runs/{}/logs", self.phase.unwrap_or(TaskType::Discovery));
        self.crew.run_process(self.task, begun, &logs, observer, cancelled)
    }
}
