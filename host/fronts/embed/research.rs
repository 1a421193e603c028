//! Research with the embedder's own workers.

use serde_json::Value;

use super::{Discussion, Duty, Job, Recovery};
use crate::app::dispatch::{LOCK_FILE, attempt_end, serial};
use crate::base::disk;
use crate::base::error::Result;
use crate::client::json::Model;
use crate::runtime::bindings::exported::research::{AttemptEnd, AttemptFailure};
use crate::runtime::bindings::exported::tasks::{DiscussionRun, Worker};

const ATTEMPTS: u32 = 2;

type Work<'a> = &'a (dyn Fn(&Job) -> Result<String, String> + Sync);

impl Discussion {
    /// Records the start input, and names one to five workers.
    ///
    /// `input` is a description, an http(s) URL, or a file's path from the project's root. To change only the
    /// workers of a discussion that exists, pass its [`key`](Self::key).
    pub fn start(&self, input: &str, workers: &[&str]) -> Result<()> {
        let worker = |name: &&str| Worker { provider: name.to_string(), model: None };
        self.prepare(input, workers.iter().map(worker).collect(), 1)
    }

    /// Researches and refutes until the cycle closes or needs the user. The [`draft`](Self::draft) then shows the
    /// claims, and the questions and failures that wait.
    ///
    /// `worker` returns the reply to a job, or the reason why there is none, which becomes a
    /// [`Failure`](super::Failure). The jobs of one step run on a thread each. A reply of the wrong form is asked
    /// for once more, with the fault named in the instruction. No sandbox holds `worker`: keeping it from writing
    /// to the project is up to you.
    pub fn research(&self, worker: impl Fn(&Job) -> Result<String, String> + Sync) -> Result<()> {
        let _dispatching =
            disk::wait_for_lock(self.task.files()?.lock_file(LOCK_FILE)?, "the workers' lock")?;
        let owed = || {
            self.call(self.task.read(), |guest, store, call| guest.research().call_owed(store, call, false))
        };
        loop {
            let step = self
                .call(self.task.write(), |guest, store, call| guest.research().call_advance(store, call))?;
            match step.text("action") {
                "continue" => {
                    self.prepare(self.key(), Vec::new(), owed()?["rounds"].as_u64().unwrap_or(1) as u32)?
                }
                "dispatch" => self.attempt_all(owed()?.list("invocations"), &worker)?,
                _ => return Ok(()),
            }
        }
    }

    /// Records what the user chose after a failure. Call [`research`](Self::research) again to go on.
    pub fn recover(&self, failure_id: &str, recovery: Recovery) -> Result<()> {
        let choice = match recovery {
            Recovery::Retry => "retry",
            Recovery::Replace => "replace",
            Recovery::Reduce => "reduce",
        };
        self.record(|guest, store, call| guest.research().call_recover(store, call, failure_id, choice))
            .map(drop)
    }

    fn prepare(&self, start: &str, workers: Vec<Worker>, rounds: u32) -> Result<()> {
        let run = DiscussionRun {
            start: start.into(),
            workers,
            default_workers: Vec::new(),
            report_writer: None,
            lead: Some("external".into()),
            rounds,
        };
        self.record(|guest, store, call| guest.tasks().call_prepare_discussion(store, call, &run)).map(drop)
    }

    fn attempt_all(&self, invocations: &[Value], worker: Work<'_>) -> Result<()> {
        std::thread::scope(|scope| {
            let threads: Vec<_> = invocations
                .iter()
                .map(|it| scope.spawn(move || self.attempt(it.text("id"), worker)))
                .collect();
            threads
                .into_iter()
                .try_for_each(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    }

    fn attempt(&self, invocation: &str, worker: Work<'_>) -> Result<()> {
        let begun = self.call(self.task.write(), |guest, store, call| {
            guest.research().call_begin_attempt(store, call, invocation, false)
        })?;
        let job = Job {
            worker: begun["worker"].text("provider").into(),
            worker_id: begun["worker"].text("id").into(),
            duty: match begun.text("duty") {
                "research" => Duty::Research,
                "verify" => Duty::Verify,
                _ => Duty::Question,
            },
            instruction: begun.text("instruction").into(),
        };
        let reply = worker(&job).map_err(|reason| AttemptFailure {
            cause: "no-reply".into(),
            reason,
            remedy: "Retry, or replace the worker.".into(),
            at_start: false,
            retryable: false,
        });
        let end = AttemptEnd {
            serial: serial(&begun),
            attempt_limit: ATTEMPTS,
            ..attempt_end(&self.task, reply, "in-process")
        };
        self.record(|guest, store, call| guest.research().call_finish_attempt(store, call, invocation, &end))
            .map(drop)
    }
}
