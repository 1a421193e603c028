//! One attempt from end to end: prepare, confine, converse, audit.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::command::{self, CommandReader};
use super::config::Settings;
use super::log::Log;
use super::places::Places;
use super::process::{self, Observer, Stream};
use super::tree::Tree;
use super::{Attempt, Cause, Event, Failure, Job, Protection, Snapshot, Usage, Workers};

pub const REPLY_LIMIT: usize = 16 << 20;

/// What a kind of worker needs to know to prepare its launch.
pub struct Context<'a> {
    pub job: &'a Job<'a>,
    pub settings: &'a Settings,
    pub places: &'a Places,
    pub protection: Protection,
    /// Writable, private, and gone after the attempt.
    pub scratch: &'a Path,
}

pub struct Launch {
    pub words: Vec<OsString>,
    /// `None` removes an inherited variable.
    pub environment: Vec<(&'static str, Option<OsString>)>,
    pub folder: PathBuf,
    pub input: String,
    pub writable: Vec<PathBuf>,
}

impl Launch {
    pub fn new(program: PathBuf, context: &Context) -> Self {
        let job = context.job;
        Self {
            words: vec![program.into()],
            environment: vec![
                ("TMPDIR", Some(context.scratch.into())),
                ("OKSTRA_WORKER_ID", Some(job.worker_id.into())),
                ("OKSTRA_WORKER_DUTY", Some(job.duty.into())),
                ("OKSTRA_WORKER_ATTEMPT", Some(job.attempt.to_string().into())),
                ("OKSTRA_WORKER_MODEL", job.spec.model.as_ref().map(Into::into)),
            ],
            folder: context.places.project.clone(),
            input: job.instruction.into(),
            writable: vec![context.scratch.into()],
        }
    }

    pub fn args(&mut self, words: impl IntoIterator<Item = impl Into<OsString>>) {
        self.words.extend(words.into_iter().map(Into::into));
    }
}

/// Turns a kind of worker's output into events, and at the end into its reply.
pub trait Reader {
    fn read(&mut self, stream: Stream, bytes: &[u8], emit: &mut dyn FnMut(&Event)) -> Result<(), Failure>;
    fn finish(&mut self, status: ExitStatus, emit: &mut dyn FnMut(&Event)) -> Result<String, Failure>;
}

impl Workers {
    /// Returns once no process of the worker is left. Safe to call from several threads at once.
    pub fn run(&self, job: &Job, on_event: &(dyn Fn(&Event) + Sync), cancelled: &AtomicBool) -> Attempt {
        let started = Instant::now();
        let protection = self.protection(job.spec);
        let (mut log, mut usage) = (Log::new(started), Usage::default());
        let mut emit = |event: &Event| {
            if let Event::Usage(reported) = event {
                usage = reported.clone();
            }
            log.record(event);
            on_event(event);
        };
        let mut execute = || self.execute(job, &mut emit, cancelled);
        let reply = match protection {
            Protection::Audit => audited(&self.places.project, execute),
            _ => execute(),
        };
        if let Err(failure) = &reply {
            log.record(&Event::Notice(format!("{}: {}", failure.cause.name(), failure.reason)));
        }
        Attempt { reply, protection, usage, elapsed: started.elapsed(), log: log.into_text() }
    }

    fn execute(
        &self,
        job: &Job,
        emit: &mut dyn FnMut(&Event),
        cancelled: &AtomicBool,
    ) -> Result<String, Failure> {
        refuse_if_cancelled(cancelled)?;
        let scratch = self.places.scratch().map_err(Failure::cannot_start)?;
        let settings = self.config.settings(&job.spec.name);
        let protection = self.protection(job.spec);
        let context = Context { job, settings, places: &self.places, protection, scratch: scratch.path() };
        let (mut launch, mut reader): (_, Box<dyn Reader>) = match &settings.command {
            Some(words) => (command::launch(words, &context)?, Box::new(CommandReader::new(protection))),
            None => return Err(Failure::cannot_start("it has no `command`")),
        };
        for entry in &settings.writable {
            let path = self.places.writable(entry)?;
            if !path.exists() {
                let named = |cause| Failure::cannot_start(format!("{}: {cause}", path.display()));
                fs::create_dir_all(&path).map_err(named)?;
            }
            launch.writable.push(path);
        }

        let tree = self.start(&launch, &context).map_err(Failure::cannot_start)?;
        let timeout = settings.timeout();
        let mut watch = Watch { reader: reader.as_mut(), emit, cancelled, started: Instant::now(), timeout };
        let status = process::converse(tree, launch.input.as_bytes(), &mut watch)?;
        let reply = reader.finish(status, emit)?;
        if reply.trim().is_empty() {
            return Err(Failure::empty_reply());
        }
        Ok(reply)
    }

    fn start(&self, launch: &Launch, context: &Context) -> std::io::Result<Tree> {
        let sandbox = self.sandbox_of(context.job.spec);
        let mut words = sandbox.prefix(&self.places, &launch.writable);
        words.extend_from_slice(&launch.words);
        let mut command = Tree::gated(&words);
        command.current_dir(&launch.folder).envs(&context.settings.env);
        for (name, value) in &launch.environment {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        Tree::watch(sandbox.spawn(&mut command, &launch.writable)?, context.scratch)
    }
}

/// A change outweighs any other outcome: a retry or a resume would no longer see it.
fn audited(project: &Path, execute: impl FnOnce() -> Result<String, Failure>) -> Result<String, Failure> {
    let before = Snapshot::take(project).map_err(Failure::cannot_start)?;
    let reply = execute();
    let changed = before.changed(project).unwrap_or_else(|_| vec![project.display().to_string()]);
    if changed.is_empty() { reply } else { Err(Failure::changed_files(&changed)) }
}

fn refuse_if_cancelled(cancelled: &AtomicBool) -> Result<(), Failure> {
    match cancelled.load(Ordering::Relaxed) {
        true => Err(Failure::new(Cause::Cancelled, "The attempt was interrupted.", "Run the command again.")),
        false => Ok(()),
    }
}

struct Watch<'a> {
    reader: &'a mut dyn Reader,
    emit: &'a mut dyn FnMut(&Event),
    cancelled: &'a AtomicBool,
    started: Instant,
    timeout: Duration,
}

impl Observer for Watch<'_> {
    fn output(&mut self, stream: Stream, bytes: &[u8]) -> Result<(), Failure> {
        self.reader.read(stream, bytes, self.emit)
    }

    fn tick(&mut self) -> Result<(), Failure> {
        refuse_if_cancelled(self.cancelled)?;
        if self.started.elapsed() > self.timeout {
            let reason = format!("The worker timed out after {} s.", self.timeout.as_secs());
            let remedy = "Retry, or raise the worker's `timeout-seconds` in config.toml.";
            return Err(Failure::new(Cause::Timeout, reason, remedy));
        }
        Ok(())
    }
}
