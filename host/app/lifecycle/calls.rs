//! Makes the calls that a task owes, side by side.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use super::Lifecycle;
use crate::app::dispatch::attempts::{self, Counted};
use crate::app::dispatch::installed::{Installed, Placement, run_scout};
use crate::app::dispatch::{Crew, Observer};
use crate::base::error::Result;
use crate::client::AttemptEnd;
use crate::client::task::Task;
use crate::model::lifecycle::{Duty, Machine, Site, Topic};
use crate::model::{BegunAttempt, OwedInvocation, TaskType};
use crate::workers::{Building, SCOUT, scout};

impl Counted for Duty {
    fn noun(&self) -> &'static str {
        match self {
            Self::Verify => "verdict",
            Self::Merge => "group",
            Self::Options => "option",
            Self::Plan => "stage",
            Self::Implement => "change",
            Self::Review => "verdict",
            Self::Research | Self::Critique | Self::Discover | Self::Diagnose => "finding",
        }
    }
}

pub struct Calls<'a> {
    pub owed: &'a [OwedInvocation<Duty>],
    pub topic: &'a Topic,
    pub site: Option<&'a Site>,
    pub phase: Option<TaskType>,
}

impl Lifecycle<'_> {
    pub(super) fn make_calls(
        &self,
        calls: &Calls,
        machine: &Machine,
        observer: &dyn Observer,
        cancelled: &AtomicBool,
    ) -> Result<()> {
        let Some(site) = calls.site else {
            if machine.worktree.is_some() {
                self.untouched_worktree()?;
            }
            let folder =
                machine.worktree.as_ref().map_or(self.task.project.root.as_path(), |it| it.path.as_ref());
            let crew = Installed(self.workers_in(folder)?);
            let placement = Placement::default();
            return Calling {
                calls,
                task: &self.task,
                crew,
                machine,
                folder,
                placement,
                observer,
                cancelled,
            }
            .make();
        };
        let worktrees = self.worktrees()?;
        let worktree = worktrees.named(Some(&site.worktree))?;
        let folder = &worktrees.repository.project_in(&worktree.folder);
        let diff =
            site.diff_from.as_ref().zip(site.tree.as_ref()).map(|(from, tree)| worktrees.diff(from, tree));
        let machine = &Machine { diff: diff.transpose()?, ..machine.clone() };
        let is_building = calls.owed.iter().any(|call| call.duty == Duty::Implement);
        let building =
            is_building.then_some(Building { worktree: &worktree.folder, confined: site.confined });
        let (task, crew) = (&self.task.reading(folder), Installed(self.workers_in(folder)?));
        let placement = Placement { stage: site.stage, building };
        let calling = Calling { calls, task, crew, machine, folder, placement, observer, cancelled };
        worktree.mend_git_file()?;
        if !is_building {
            return calling.make();
        }
        let made = worktrees.with_build_cache(&worktree, || calling.make());
        // The user may have deleted the worktree meanwhile, and it is then made anew.
        if worktree.is_usable() { made.and(worktree.mend_git_file()) } else { made }
    }
}

struct Calling<'a> {
    calls: &'a Calls<'a>,
    task: &'a Task,
    crew: Installed,
    machine: &'a Machine,
    /// Where the workers start.
    folder: &'a Path,
    placement: Placement<'a>,
    observer: &'a dyn Observer,
    cancelled: &'a AtomicBool,
}

impl Calling<'_> {
    fn make(&self) -> Result<()> {
        // An executor is never under the audit, which these cautions are about.
        let readers = self.calls.owed.iter().filter(|call| call.duty != Duty::Implement);
        readers
            .filter_map(|call| self.crew.caution(&call.worker))
            .for_each(|caution| self.observer.note(&caution));
        let attempt = |invocation: &str| {
            let begun = self.task.begin_call(invocation, self.machine)?;
            let project_root = self.folder.to_string_lossy().into();
            let end = AttemptEnd { serial: Some(begun.serial), project_root, ..self.attempt(&begun) };
            self.task.finish_call(invocation, &end, self.machine)
        };
        let endings = attempts::side_by_side(self.calls.owed, self.observer, self.cancelled, &attempt);
        for (call, ended) in self.calls.owed.iter().zip(endings) {
            match ended {
                // A retry has used the budget up, or the user has decided something meanwhile. `proceed` knows which.
                Err(error) if matches!(error.code.as_str(), "budget" | "not-owed") => {
                    self.observer.end(&call.id, "left for later", false);
                }
                ended => drop(ended?),
            }
        }
        Ok(())
    }

    fn attempt(&self, begun: &BegunAttempt<Duty>) -> AttemptEnd {
        if begun.worker.provider == SCOUT {
            let Topic { subject, description } = self.calls.topic.clone();
            let request =
                scout::Request { subject, descriptions: vec![description], ..scout::Request::default() };
            return run_scout(self.task, || scout::research(self.folder, &request));
        }
        let logs = format!("runs/{}/logs", self.calls.phase.unwrap_or(TaskType::Discovery));
        self.crew.run_process(self.task, begun, self.placement, &logs, self.observer, self.cancelled)
    }
}
