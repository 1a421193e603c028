//! Runs, in parallel, the invocations that the component says are owed.

pub mod native;
pub mod progress;
pub mod scouting;

use std::fs::File;
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde_json::Value;

use self::progress::Progress;
use crate::app::prepare;
use crate::base::error::Result;
use crate::base::{disk, signals, text};
use crate::client::json::Model;
use crate::client::task::{Task, call};
use crate::runtime;
use crate::runtime::bindings::exported::research::{AttemptEnd, AttemptFailure};
use crate::workers::{Failure, Job, Protection, SCOUT, Spec, Workers};

pub const LOCK_FILE: &str = "runs/discussion/.dispatch.lock";
pub const LOGS: &str = "runs/discussion/logs";
pub const AUDIT_NOTICE: &str = "Nothing stops it from changing files. If any file of the project changes while it \
    works, even by your own editing, its attempt fails, and nothing is reverted.";

/// The only one of its task, so that two commands at once do not pay twice.
pub struct Dispatcher<'a> {
    task: &'a Task,
    workers: Workers,
    progress: &'a dyn Progress,
    cancelled: &'a AtomicBool,
    /// Whether a lead is there to run its own native sessions. If not, those are processes too.
    pub leaves_native: bool,
    _lock: File,
}

pub fn spec_of(worker: &Value) -> Spec {
    Spec { name: worker.text("provider").into(), model: worker.maybe("model").map(String::from) }
}

pub fn serial(begun: &Value) -> Option<u32> {
    begun["serial"].as_u64().map(|serial| serial as u32)
}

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

impl From<Failure> for AttemptFailure {
    fn from(Failure { cause, reason, remedy }: Failure) -> Self {
        Self {
            cause: cause.name().into(),
            reason,
            remedy,
            at_start: cause.at_start(),
            retryable: cause.retryable(),
        }
    }
}

/// A failure is committed with the discussion, where one person's folders mean nothing.
fn without_folders(task: &Task, failure: Failure) -> AttemptFailure {
    let folders = [
        (Some(task.project.root.clone()), "."),
        (disk::home().ok(), "$OKSTRA_HOME"),
        (std::env::home_dir(), "~"),
    ];
    let shorten = |word: &str| {
        let below = |(folder, name): &(Option<PathBuf>, &str)| {
            Some(Path::new(name).join(Path::new(word).strip_prefix(folder.as_ref()?).ok()?))
        };
        folders.iter().find_map(below).map_or(word.into(), |short| short.display().to_string())
    };
    let shortened = |text: String| text.split(' ').map(shorten).collect::<Vec<_>>().join(" ");
    Failure { reason: shortened(failure.reason), remedy: shortened(failure.remedy), ..failure }.into()
}

impl<'a> Dispatcher<'a> {
    /// Waits for as long as another command dispatches for this task.
    pub fn new(task: &'a Task, progress: &'a dyn Progress, cancelled: &'a AtomicBool) -> Result<Self> {
        let (workers, lock) =
            (Workers::load(&disk::home()?, &task.project.root)?, task.files()?.lock_file(LOCK_FILE)?);
        if !disk::try_lock(&lock, LOCK_FILE)? {
            progress.note("Another okstra command is running this discussion's workers. Waiting for it.");
            while !disk::try_lock(&lock, LOCK_FILE)? {
                if cancelled.load(Ordering::Relaxed) {
                    return Err(signals::error());
                }
                std::thread::sleep(Duration::from_millis(20));
            }
        }
        Ok(Self { task, workers, progress, cancelled, leaves_native: true, _lock: lock })
    }

    /// All that a cycle can do without the user. `action` stays `dispatch` when only native sessions remain.
    pub fn research(&self) -> Result<Value> {
        let mut task = self.task.clone();
        loop {
            let mut step = call!(task.write(), research.call_advance())?;
            match step.text("action") {
                "continue" => {
                    prepare::continuation(&task, Vec::new())?;
                    task = task.in_run(None);
                }
                "dispatch" => {
                    let mut dispatched = self.run_owed(false)?;
                    if dispatched.list("results").is_empty() && !dispatched.list("nativeSessions").is_empty()
                    {
                        step["nativeSessions"] = dispatched["nativeSessions"].take();
                        step["next"] = dispatched["next"].take();
                        return Ok(step);
                    }
                }
                _ => return Ok(step),
            }
        }
    }

    /// What `owed` answers, with the `results` of the processes and the `nativeSessions` that are the lead's to run.
    pub fn run_owed(&self, report: bool) -> Result<Value> {
        let mut owed = call!(self.task.read(), research.call_owed(report))?;
        self.task.sync_earlier_writes()?;
        let is_native = |it: &&Value| {
            self.leaves_native && [&it["runner"], &it["openAttempt"]].contains(&&"native-session".into())
        };
        let (native, processes): (Vec<_>, Vec<_>) = owed.list("invocations").iter().partition(is_native);
        for invocation in processes.iter().filter(|invocation| invocation["duty"] != "verify") {
            let (worker, spec) = (invocation["worker"].text("id"), spec_of(&invocation["worker"]));
            if spec.name != SCOUT && self.workers.protection(&spec) == Protection::Audit {
                self.progress.note(&format!(
                    "{worker} runs without a sandbox, under the mutation audit. {AUDIT_NOTICE}"
                ));
            }
        }
        let results = self.run_side_by_side(&processes);
        self.progress.rest();
        let next = native.first().map(|first| native::next_command(self.task, first));
        let native: Value = native.into_iter().cloned().collect();
        (owed["results"], owed["nativeSessions"], owed["next"]) = (results?.into(), native, next.into());
        Ok(owed)
    }

    /// The first runs on this thread, so a lone worker's calls to the system come in one order.
    fn run_side_by_side(&self, invocations: &[&Value]) -> Result<Vec<Value>> {
        for it in invocations {
            self.progress.begin(it.text("id"), it["worker"].text("id"), it.text("duty"));
        }
        let run = |invocation: &&Value| self.run_to_the_end(invocation.text("id"));
        std::thread::scope(|scope| {
            let others: Vec<_> = invocations.iter().skip(1).map(|it| scope.spawn(move || run(it))).collect();
            let first = invocations.first().map(run);
            let others = others.into_iter().map(|it| it.join().unwrap_or_else(|panic| resume_unwind(panic)));
            first.into_iter().chain(others).collect()
        })
    }

    fn run_to_the_end(&self, invocation: &str) -> Result<Value> {
        loop {
            if self.cancelled.load(Ordering::Relaxed) {
                return Err(signals::error());
            }
            let begun = call!(self.task.write(), research.call_begin_attempt(invocation, false))?;
            let end = AttemptEnd { serial: serial(&begun), ..self.attempt(&begun) };
            let finished = call!(self.task.write(), research.call_finish_attempt(invocation, &end))?;
            let outcome = match (finished.text("status"), finished["count"].as_u64()) {
                ("completed", Some(count)) => {
                    text::count(count as usize, if begun["duty"] == "verify" { "verdict" } else { "finding" })
                }
                ("completed", None) => "answered".into(),
                _ if finished["fault"].is("isFinal") => {
                    format!("failed ({})", finished["fault"].text("cause"))
                }
                _ => {
                    self.progress.update(invocation, "trying again");
                    continue;
                }
            };
            self.progress.end(invocation, &outcome, finished["fault"].is_null());
            return Ok(finished);
        }
    }

    fn attempt(&self, begun: &Value) -> AttemptEnd {
        let (spec, started) = (spec_of(&begun["worker"]), Instant::now());
        let end = if spec.name == SCOUT {
            // Scout calls no model, so here a zero is known.
            let end = attempt_end(self.task, scouting::reply(self.task, begun), "in-process");
            let elapsed_ms = Some(started.elapsed().as_millis() as u64);
            AttemptEnd {
                elapsed_ms,
                input_tokens: Some(0),
                output_tokens: Some(0),
                cost_usd: Some(0.0),
                ..end
            }
        } else {
            let job = Job {
                spec: &spec,
                worker_id: begun["worker"].text("id"),
                duty: begun.text("duty"),
                attempt: begun["attempt"].as_u64().unwrap_or(1) as u32,
                instruction: begun.text("instruction"),
            };
            let show = |event: &crate::workers::Event| {
                event.progress().inspect(|line| self.progress.update(begun.text("invocation"), line));
            };
            let attempt = self.workers.run(&job, &show, self.cancelled);
            self.keep(begun, "log", &attempt.log);
            AttemptEnd {
                attempt_limit: self.workers.attempts(&spec),
                elapsed_ms: Some(attempt.elapsed.as_millis() as u64),
                input_tokens: attempt.usage.input_tokens,
                output_tokens: attempt.usage.output_tokens,
                cost_usd: attempt.usage.cost_usd,
                model: attempt.usage.model,
                ..attempt_end(
                    self.task,
                    attempt.reply.map_err(|failure| without_folders(self.task, failure)),
                    attempt.protection.name(),
                )
            }
        };
        if let Ok(reply) = &end.reply {
            self.keep(begun, "reply.txt", reply);
        }
        end
    }

    /// A transcript is for a person who looks into a failure, so losing it must not lose the reply.
    fn keep(&self, begun: &Value, extension: &str, transcript: &str) {
        let masked = runtime::pure(|guest, store| guest.views().call_mask_secrets(store, transcript).map(Ok));
        let path = format!("{LOGS}/{}.{extension}", begun.text("name"));
        if let Err(error) =
            masked.and_then(|masked| self.task.files()?.replace(&path, masked.as_bytes(), false))
        {
            self.progress.note(&format!("A transcript was not kept. {error}"));
        }
    }
}
