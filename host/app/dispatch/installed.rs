//! The workers of this machine as a crew: agents, the user's own commands, and scout.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use super::{Crew, LOGS, Observer, attempt_end, scouting};
use crate::app::{prepare, team};
use crate::base::disk;
use crate::base::error::Result;
use crate::client::task::Task;
use crate::client::{AttemptEnd, AttemptFailure};
use crate::model::{BegunAttempt, Duty, Member};
use crate::workers::secrets::Masker;
use crate::workers::{Building, Event, Failure, Job, Protection, SCOUT, Spec, Workers};

pub const AUDIT_NOTICE: &str = "Nothing stops it from changing files. If any file of the project changes while it \
    works, even by your own editing, its attempt fails, and nothing is reverted.";

pub struct Installed(pub Workers);

/// What a task's call has beside its instruction. A discussion's has none of it.
#[derive(Clone, Copy, Default)]
pub struct Placement<'a> {
    pub stage: Option<u32>,
    pub building: Option<Building<'a>>,
}

impl Installed {
    pub fn load(task: &Task) -> Result<Self> {
        Ok(Self(Workers::load(&disk::home()?, &task.project.root)?))
    }

    /// One attempt of a worker that is not scout. `logs` is the folder for its transcript, below the task's.
    pub fn run_process(
        &self,
        task: &Task,
        begun: &BegunAttempt<impl Display + Sync>,
        placement: Placement,
        logs: &str,
        observer: &dyn Observer,
        cancelled: &AtomicBool,
    ) -> AttemptEnd {
        let (spec, duty) = (Spec::from(&begun.worker), begun.duty.to_string());
        let job = Job {
            spec: &spec,
            worker_id: &begun.worker.id,
            duty: &duty,
            attempt: begun.attempt,
            instruction: &begun.instruction,
            stage: placement.stage,
            building: placement.building,
        };
        let masker = self.0.masker();
        let wants_pane = self.0.wants_panes() || team::is_asked_for_panes();
        let pane = wants_pane.then(|| team::show(task, &job, &masker, &|note| observer.note(note))).flatten();
        let show = |event: &Event| {
            pane.iter().for_each(|pane| pane.record(event));
            event
                .progress()
                .inspect(|line| observer.update(&begun.invocation, &masker.mask_own_values(line)));
        };
        let attempt = self.0.run(&job, &show, cancelled);
        if let Some(pane) = pane {
            pane.end(attempt.reply.as_ref().err());
        }
        keep_transcript(task, &format!("{logs}/{}.log", begun.name), &attempt.log, &masker, observer);
        if let Ok(reply) = &attempt.reply {
            keep_transcript(task, &format!("{logs}/{}.reply.txt", begun.name), reply, &masker, observer);
        }
        let masked =
            |failure: Failure| Failure { reason: masker.mask_if_possible(&failure.reason), ..failure };
        let reply = attempt.reply.map_err(|failure| without_folders(task, masked(failure)));
        AttemptEnd {
            attempt_limit: self.0.attempts(&spec),
            elapsed_ms: Some(attempt.elapsed.as_millis() as u64),
            input_tokens: attempt.usage.input_tokens,
            output_tokens: attempt.usage.output_tokens,
            cost_usd: attempt.usage.cost_usd,
            model: attempt.usage.model,
            ..attempt_end(task, reply, attempt.protection.name())
        }
    }
}

impl Crew for Installed {
    fn attempt(
        &self,
        task: &Task,
        begun: &BegunAttempt<Duty>,
        observer: &dyn Observer,
        cancelled: &AtomicBool,
    ) -> AttemptEnd {
        if begun.worker.provider != SCOUT {
            return self.run_process(task, begun, Placement::default(), LOGS, observer, cancelled);
        }
        let end = run_scout(task, || scouting::reply(task, begun));
        if let Ok(reply) = &end.reply {
            keep_transcript(
                task,
                &format!("{LOGS}/{}.reply.txt", begun.name),
                reply,
                &self.0.masker(),
                observer,
            );
        }
        end
    }

    fn next_run(&self, task: Task, observer: &dyn Observer) -> Result<Task> {
        prepare::continuation(task, Vec::new(), &|warning| observer.note(warning))
    }

    fn caution(&self, worker: &Member) -> Option<String> {
        let is_audited = worker.provider != SCOUT && self.0.protection(&worker.into()) == Protection::Audit;
        is_audited.then(|| {
            format!("{} runs without a sandbox, under the mutation audit. {AUDIT_NOTICE}", worker.id)
        })
    }
}

impl From<&Member> for Spec {
    fn from(member: &Member) -> Self {
        Self { name: member.provider.clone(), model: member.model.clone() }
    }
}

/// Scout calls no model, so its tokens and its cost are known to be zero.
pub fn run_scout(task: &Task, search: impl FnOnce() -> Result<String>) -> AttemptEnd {
    let started = Instant::now();
    let reply = search().map_err(|error| AttemptFailure {
        cause: error.code,
        reason: error.message,
        remedy: "Retry once the project can be read.".into(),
        at_start: true,
        retryable: false,
    });
    let end = attempt_end(task, reply, "in-process");
    let elapsed_ms = Some(started.elapsed().as_millis() as u64);
    AttemptEnd { elapsed_ms, input_tokens: Some(0), output_tokens: Some(0), cost_usd: Some(0.0), ..end }
}

/// A transcript is for a person who looks into a failure, so losing it must not lose the reply.
pub fn keep_transcript(task: &Task, file: &str, transcript: &str, masker: &Masker, observer: &dyn Observer) {
    let write = |masked: String| task.files()?.replace(file, masked.as_bytes(), false);
    if let Err(error) = masker.mask(transcript).and_then(write) {
        observer.note(&format!("A transcript was not kept. {error}"));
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
        // Where the variable is not set, `~/.okstra` says more.
        (std::env::var_os("OKSTRA_HOME").and(disk::home().ok()), "$OKSTRA_HOME"),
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
