//! Runs, side by side, the invocations that the component says are owed. Every front and the library use it, each with
//! its own [`Crew`] and [`Observer`].

pub mod attempts;
pub mod installed;
pub mod native;
pub mod scouting;

use std::fs::File;
use std::sync::atomic::AtomicBool;

use crate::base::disk;
use crate::base::error::Result;
use crate::client::task::Task;
use crate::client::{AttemptEnd, AttemptFailure, Work};
use crate::model::lifecycle::StageRow;
use crate::model::{
    Action, Advanced, BegunAttempt, Duty, EndedAttempt, Member, Owed, OwedInvocation, Proposed, Runner,
};

pub const LOCK_FILE: &str = "runs/discussion/.dispatch.lock";
/// Where transcripts and audits are kept, below the task's folder.
pub const LOGS: &str = "runs/discussion/logs";

/// Whoever does the attempts: the workers of this machine, or those of a program that embeds okstra.
pub trait Crew: Sync {
    fn attempt(
        &self,
        task: &Task,
        begun: &BegunAttempt<Duty>,
        observer: &dyn Observer,
        cancelled: &AtomicBool,
    ) -> AttemptEnd;
    /// Prepares the run that the next cycle needs, and returns the task under it.
    fn next_run(&self, task: Task, observer: &dyn Observer) -> Result<Task>;
    /// What the user must know before this worker runs.
    fn caution(&self, _worker: &Member) -> Option<String> {
        None
    }
}

/// Is told what the workers do. Each method is given the id of its invocation.
pub trait Observer: Sync {
    fn begin(&self, _invocation: &str, _worker: &str, _duty: &str) {}
    fn update(&self, _invocation: &str, _activity: &str) {}
    fn end(&self, _invocation: &str, _outcome: &str, _succeeded: bool) {}
    /// A stage's state or gate has changed. `doing` is a few words, such as the command that runs, and is empty once
    /// this command has left the stage. Each stage is reported from a thread of its own.
    fn stage_moved(&self, _row: &StageRow, _doing: &str) {}
    /// No worker runs any more.
    fn all_finished(&self) {}
    /// Something that the user must know, however quiet the presentation.
    fn note(&self, message: &str);
}

/// A task has one at a time, so that two commands at once do not pay for the same work twice.
pub struct Dispatcher<'a> {
    task: Task,
    crew: &'a dyn Crew,
    observer: &'a dyn Observer,
    cancelled: &'a AtomicBool,
    leaves_native_sessions: bool,
    stops_for_the_editor: bool,
    _lock: File,
}

pub struct Dispatched {
    pub owed: Owed,
    pub results: Vec<EndedAttempt<Duty>>,
    /// The invocations that are the lead's to run.
    pub native_sessions: Vec<OwedInvocation<Duty>>,
}

pub struct Drafted {
    pub proposed: Proposed,
    /// The editor's invocation, where it is the lead's to run.
    pub native_sessions: Vec<OwedInvocation<Duty>>,
}

pub struct Researched {
    pub advanced: Advanced,
    /// The editor's failed merge, where the dispatcher was asked to stop for one.
    pub failed_merge: Option<EndedAttempt<Duty>>,
    /// The invocations that the lead must run before the cycle can go on. With any, the action is `dispatch`.
    pub native_sessions: Vec<OwedInvocation<Duty>>,
}

/// The end of an attempt that reports no usage, and is not repeated.
pub fn attempt_end(task: &Task, reply: Result<String, AttemptFailure>, protection: &str) -> AttemptEnd {
    AttemptEnd {
        serial: None,
        reply,
        protection: protection.into(),
        project_root: task.project.root.to_string_lossy().into(),
        attempt_limit: 1,
        elapsed_ms: None,
        input_tokens: None,
        output_tokens: None,
        cost_usd: None,
        model: None,
    }
}

impl<'a> Dispatcher<'a> {
    /// Waits for as long as another command dispatches for this task, or until it is cancelled.
    pub fn waiting(
        task: Task,
        crew: &'a dyn Crew,
        observer: &'a dyn Observer,
        cancelled: &'a AtomicBool,
    ) -> Result<Self> {
        let lock = attempts::wait_for_turn(&task, LOCK_FILE, "discussion", observer, cancelled)?;
        Ok(Self {
            task,
            crew,
            observer,
            cancelled,
            leaves_native_sessions: false,
            stops_for_the_editor: false,
            _lock: lock,
        })
    }

    /// For a caller that has no way to cancel. It waits only a bounded time for another dispatcher.
    pub fn uncancellable(task: Task, crew: &'a dyn Crew, observer: &'a dyn Observer) -> Result<Self> {
        static NEVER: AtomicBool = AtomicBool::new(false);
        let lock = disk::wait_for_lock(task.files()?.lock_file(LOCK_FILE)?, "the workers' lock")?;
        Ok(Self {
            task,
            crew,
            observer,
            cancelled: &NEVER,
            leaves_native_sessions: false,
            stops_for_the_editor: false,
            _lock: lock,
        })
    }

    /// For a command of a lead that runs its own native sessions. Without this, those are run as processes too.
    pub fn leaving_native_sessions(self) -> Self {
        Self { leaves_native_sessions: true, ..self }
    }

    /// For a front that can ask the user whether to try a failed merge again, before the verifiers are paid for.
    pub fn stopping_for_the_editor(self) -> Self {
        Self { stops_for_the_editor: true, ..self }
    }

    /// Has the editor write its list, unless that is up to date.
    pub fn propose(self) -> Result<Drafted> {
        let mut proposed = self.task.propose(true)?;
        while proposed.more.action == Action::Dispatch {
            let Dispatched { results, native_sessions, .. } = self.run_owed(Work::Cycle)?;
            if results.is_empty() && !native_sessions.is_empty() {
                return Ok(Drafted { proposed, native_sessions });
            }
            proposed = self.task.propose(false)?;
        }
        Ok(Drafted { proposed, native_sessions: Vec::new() })
    }

    /// What is owed now and, after a merge, the verification that waited for it. So a lead needs no more dispatches
    /// with an editor than without one.
    pub fn run_next_step(&self) -> Result<Dispatched> {
        let mut first = self.run_owed(Work::Cycle)?;
        if first.results.iter().any(|ended| ended.duty == Duty::Merge) {
            let second = self.run_owed(Work::Cycle)?;
            first.owed.invocations.retain(|it| first.results.iter().any(|ended| ended.invocation == it.id));
            first.owed.invocations.extend(second.owed.invocations);
            first.results.extend(second.results);
            first.native_sessions = second.native_sessions;
        }
        Ok(first)
    }

    /// Does all that a cycle can do without the user.
    pub fn research(mut self) -> Result<Researched> {
        loop {
            let advanced = self.task.advance()?;
            if advanced.more.action == Action::Continue {
                self.task = self.crew.next_run(self.task.clone(), self.observer)?;
                continue;
            }
            if advanced.more.action != Action::Dispatch {
                return Ok(Researched { advanced, failed_merge: None, native_sessions: Vec::new() });
            }
            let Dispatched { results, native_sessions, .. } = self.run_owed(Work::Cycle)?;
            if results.is_empty() && !native_sessions.is_empty() {
                return Ok(Researched { advanced, failed_merge: None, native_sessions });
            }
            let failed_merge = results.into_iter().find(|it| it.duty == Duty::Merge && it.fault.is_some());
            if self.stops_for_the_editor && failed_merge.is_some() {
                return Ok(Researched { advanced, failed_merge, native_sessions });
            }
        }
    }

    pub fn run_owed(&self, work: Work) -> Result<Dispatched> {
        let owed = self.task.owed(work)?;
        self.task.sync_earlier_writes()?;
        let is_run_by_lead = |it: &OwedInvocation<Duty>| {
            self.leaves_native_sessions
                && (it.runner == Runner::NativeSession || it.open_attempt == Some(Runner::NativeSession))
        };
        let (native_sessions, own): (Vec<_>, Vec<_>) =
            owed.invocations.iter().cloned().partition(is_run_by_lead);
        // A verifier has researched just before, and the user was cautioned then.
        let not_yet_cautioned = own.iter().filter(|invocation| invocation.duty != Duty::Verify);
        not_yet_cautioned
            .filter_map(|it| self.crew.caution(&it.worker))
            .for_each(|caution| self.observer.note(&caution));
        let results = self.run_side_by_side(&own);
        self.observer.all_finished();
        Ok(Dispatched { owed, results: results?, native_sessions })
    }

    fn run_side_by_side(&self, invocations: &[OwedInvocation<Duty>]) -> Result<Vec<EndedAttempt<Duty>>> {
        let attempt = |invocation: &str| {
            let begun = self.task.begin_attempt(invocation, Runner::Process)?;
            let end = self.crew.attempt(&self.task, &begun, self.observer, self.cancelled);
            self.task.finish_attempt(invocation, &AttemptEnd { serial: Some(begun.serial), ..end })
        };
        attempts::side_by_side(invocations, self.observer, self.cancelled, &attempt).into_iter().collect()
    }
}

impl attempts::Counted for Duty {
    fn noun(&self) -> &'static str {
        match self {
            Self::Verify => "verdict",
            Self::Merge => "group",
            Self::Draft => "requirement",
            Self::Research | Self::Question | Self::Report => "finding",
        }
    }
}
