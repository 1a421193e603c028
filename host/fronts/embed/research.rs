//! Research with the embedder's own workers.

use std::panic::resume_unwind;
use std::sync::atomic::AtomicBool;

use super::{Discussion, Duty, Job, Recovery};
use crate::app::dispatch::{Crew, Dispatcher, Observer, attempt_end};
use crate::base::error::Result;
use crate::client::task::Task;
use crate::client::{AttemptEnd, AttemptFailure, DiscussionRun, EditorChoice, Work, Worker};
use crate::model::{self, BegunAttempt, Lead, RecoveryChoice};

const ATTEMPTS: u32 = 2;

impl Discussion {
    /// Records the start input, and names one to five workers.
    ///
    /// `input` is a description, an http(s) URL, or a file's path from the project's root. To change only the
    /// workers of a discussion that exists, pass its [`key`](Self::key). A path that names no file is taken as a
    /// description, and [`Draft::warnings`](super::Draft::warnings) says so.
    pub fn start(&self, input: &str, workers: &[&str]) -> Result<()> {
        prepare(&self.signed()?, input, workers, None, 1)
    }

    /// [`start`](Self::start), with an editor: the worker that merges the findings during
    /// [`research`](Self::research), and writes one list in [`propose`](Self::propose). Later runs keep it.
    pub fn start_with_editor(&self, input: &str, workers: &[&str], editor: &str) -> Result<()> {
        prepare(&self.signed()?, input, workers, Some(editor), 1)
    }

    /// Has the editor write one list from the proposals and the user's answers, unless its list is up to date. Call it
    /// again after further answers, or after the editor has failed, which is no error.
    ///
    /// The [`draft`](Self::draft) then shows what is proposed, for the user to [`accept`](Self::accept).
    pub fn propose(&self, worker: impl Fn(&Job) -> Result<String, String> + Sync) -> Result<()> {
        Dispatcher::uncancellable(self.signed()?, &OwnWorkers(worker), &Silent)?.propose().map(drop)
    }

    /// Researches and refutes until the cycle closes or needs the user. The [`draft`](Self::draft) then shows the
    /// claims, and the questions and failures that wait.
    ///
    /// `worker` returns the reply to a job, or the reason why there is none, which becomes a
    /// [`Failure`](super::Failure). Each job runs on a thread of its own. A reply of the wrong form is asked
    /// for once more, with the fault named in the instruction. No sandbox holds `worker`: keeping it from writing
    /// to the project is up to you.
    pub fn research(&self, worker: impl Fn(&Job) -> Result<String, String> + Sync) -> Result<()> {
        Dispatcher::uncancellable(self.signed()?, &OwnWorkers(worker), &Silent)?.research().map(drop)
    }

    /// Records what the user chose after a failure. Call [`research`](Self::research) again to go on.
    pub fn recover(&self, failure_id: &str, recovery: Recovery) -> Result<()> {
        let choice = match recovery {
            Recovery::Retry => RecoveryChoice::Retry,
            Recovery::Replace => RecoveryChoice::Replace,
            Recovery::Reduce => RecoveryChoice::Reduce,
        };
        self.signed()?.recover(failure_id, choice).map(drop)
    }
}

/// Unlike the command, the library reads no configuration and keeps no run index.
fn prepare(task: &Task, start: &str, workers: &[&str], editor: Option<&str>, rounds: u32) -> Result<()> {
    let worker = |name: &str| Worker { provider: name.into(), model: None };
    let lead = Some(Lead::External.to_string());
    let run = DiscussionRun {
        start: start.into(),
        workers: workers.iter().copied().map(worker).collect(),
        default_workers: Vec::new(),
        report_writer: None,
        lead,
        rounds,
    };
    task.prepare_with_editor(
        &run,
        &EditorChoice { named: editor.map(worker), configured: None, agents: Vec::new() },
    )
    .map(drop)
}

/// The embedder's function, as the crew of a dispatcher.
struct OwnWorkers<F>(F);

impl<F: Fn(&Job) -> Result<String, String> + Sync> Crew for OwnWorkers<F> {
    fn attempt(
        &self,
        task: &Task,
        begun: &BegunAttempt<model::Duty>,
        _: &dyn Observer,
        _: &AtomicBool,
    ) -> AttemptEnd {
        let job = Job {
            worker: begun.worker.provider.clone(),
            worker_id: begun.worker.id.clone(),
            duty: match begun.duty {
                model::Duty::Research => Duty::Research,
                model::Duty::Verify => Duty::Verify,
                model::Duty::Question => Duty::Question,
                model::Duty::Merge => Duty::Merge,
                model::Duty::Draft => Duty::Draft,
                model::Duty::Report => unreachable!("research never dispatches the report's writer"),
            },
            instruction: begun.instruction.clone(),
        };
        // The caller's thread may belong to an async runtime, on which `worker` could not block.
        let joined = std::thread::scope(|scope| scope.spawn(|| self.0(&job)).join());
        let reply = joined.unwrap_or_else(|panic| resume_unwind(panic)).map_err(|reason| AttemptFailure {
            cause: "no-reply".into(),
            reason,
            remedy: "Retry, or replace the worker.".into(),
            at_start: false,
            retryable: false,
        });
        AttemptEnd { attempt_limit: ATTEMPTS, ..attempt_end(task, reply, "in-process") }
    }

    fn next_run(&self, task: Task, _: &dyn Observer) -> Result<Task> {
        prepare(&task, &task.key.to_string(), &[], None, task.owed(Work::Cycle)?.rounds)?;
        Ok(task)
    }
}

/// The embedder sees every job itself, and a library prints nothing.
struct Silent;

impl Observer for Silent {
    fn note(&self, _: &str) {}
}
