//! Runs one attempt: prepares the worker's command, starts it in a sandbox, reads its reply and audits the project.

use std::path::Path;
use std::process::ExitStatus;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{fs, io};

use super::access::{self, Access};
use super::acp::{self, AcpReader, Habits};
use super::command::{self, CommandReader};
use super::launch::{Context, Launch, Reader};
use super::log::Log;
use super::login::Login;
use super::process::{self, OutputSink, Stream};
use super::settings::Timeout;
use super::space::SpaceWatch;
use super::tree::Tree;
use super::{Attempt, Cause, Event, Failure, Job, Protection, Snapshot, Usage, Workers, agents, credentials};
use super::{usage_bounds, usage_file};

/// How long an agent that has given its reply may take to exit.
const EXIT_PATIENCE: Duration = Duration::from_secs(3);
/// How long an agent of the Agent Client Protocol may take to open its session. It is long because `npx` may first
/// download the agent.
const START_PATIENCE: Duration = Duration::from_secs(120);

impl Workers {
    /// Returns once no process of the worker is left. Safe to call from several threads at once.
    pub fn run(&self, job: &Job, on_event: &(dyn Fn(&Event) + Sync), cancelled: &AtomicBool) -> Attempt {
        let started = Instant::now();
        let protection = self.protection_of(job);
        let (mut log, mut usage) = (Log::new(started), Usage::default());
        let mut emit = |event: &Event| {
            if let Event::Usage(reported) = event {
                usage = usage_bounds::keep_within(reported);
            }
            log.record(event);
            on_event(event);
        };
        let mut execute = || {
            refuse_if_cancelled(cancelled)?;
            self.in_context(job, |context| {
                let (launch, reader) = prepare(context)?;
                let timeout = context.settings.timeout(context.is_executor());
                let watch = Watch::new(reader, &mut emit, cancelled, timeout);
                let reply = self.drive(launch, context, watch);
                usage_file::report(context, &mut emit);
                reply
            })
        };
        let reply = match protection {
            Protection::Audit if job.building.is_some() => {
                Err(Failure::cannot_start("the sandbox has stopped working"))
            }
            Protection::Audit => audited(&self.places.working_folder, execute),
            Protection::Bubblewrap | Protection::Landlock | Protection::Seatbelt | Protection::Unconfined => {
                execute()
            }
        };
        if let Err(failure) = &reply {
            log.record(&Event::of_failure(failure));
        }
        Attempt { reply, protection, usage, elapsed: started.elapsed(), log: log.into_text() }
    }

    pub(super) fn in_context<T>(
        &self,
        job: &Job,
        work: impl FnOnce(&Context) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let scratch = self.places.scratch().map_err(Failure::cannot_start)?;
        let context = Context {
            job,
            settings: self.config.settings(&job.spec.name),
            places: &self.places,
            protection: self.protection_of(job),
            scratch: scratch.path(),
            command_timeout: self.config.checks.timeout(),
        };
        fs::create_dir(context.temporary_folder()).map_err(Failure::cannot_start)?;
        work(&context)
    }

    pub(super) fn drive(
        &self,
        launch: Launch,
        context: &Context,
        mut watch: Watch,
    ) -> Result<String, Failure> {
        watch.space = context.is_executor().then(|| self.watch_space(&launch.writable));
        let tree = self.start(&launch, context).map_err(Failure::cannot_start)?;
        watch.login = launch.login;
        let ending = process::converse(tree, launch.input.as_bytes(), &mut watch);
        watch.reconcile_login();
        let reply = watch.conclude(ending).inspect_err(|_| watch.reader.report_the_rest(watch.emit))?;
        if reply.trim().is_empty() {
            return Err(Failure::empty_reply());
        }
        Ok(reply)
    }

    fn start(&self, launch: &Launch, context: &Context) -> io::Result<Tree> {
        let sandbox = self.sandbox_for(context.job);
        let mut words = sandbox.prefix(&self.places, &launch.writable);
        if context.is_executor() {
            sandbox.hide(&mut words, &credentials::sockets());
        }
        words.extend_from_slice(&launch.words);
        let mut command = Tree::gated(&words);
        if context.is_executor() {
            access::withhold_variables(&mut command);
        }
        // This comes second, so that a worker that logs in with a forge's token can be given one.
        command.current_dir(&launch.folder).envs(&context.settings.env);
        for (name, value) in &launch.environment {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        let temporary =
            [context.scratch].into_iter().chain(launch.login.as_deref().and_then(Login::shared_folder));
        Tree::watch(sandbox.spawn(&mut command, &launch.writable)?, temporary)
    }
}

pub(super) fn prepare(context: &Context) -> Result<(Launch, Box<dyn Reader>), Failure> {
    let (mut launch, reader) = launch_and_reader(context)?;
    for entry in &context.settings.writable {
        let path = context.places.writable(entry)?;
        if !path.exists() {
            let named = |cause| Failure::cannot_start(format!("{}: {cause}", path.display()));
            fs::create_dir_all(&path).map_err(named)?;
        }
        launch.writable.push(path);
    }
    if let Some(building) = context.job.building {
        let access = Access::to_build_in(building.worktree, context.places, context.protection)
            .map_err(Failure::cannot_start)?;
        launch.writable.extend(access.writable);
        let caches =
            access.variables.into_iter().filter(|(name, _)| !context.settings.env.contains_key(*name));
        caches.for_each(|(name, folder)| launch.set(name, folder));
    }
    Ok((launch, reader))
}

fn launch_and_reader(context: &Context) -> Result<(Launch, Box<dyn Reader>), Failure> {
    let name = &context.job.spec.name;
    if let Some(words) = &context.settings.command {
        return Ok((command::launch(words, context)?, Box::new(CommandReader::new(context.protection))));
    }
    if let Some(words) = &context.settings.acp {
        let mut launch = command::launch(words, context)?;
        let reader =
            AcpReader::start(&mut launch, context, Habits::USUAL, acp::advice_on_own_agent(context))?;
        return Ok((launch, Box::new(reader)));
    }
    let Some(agent) = agents::named(name) else {
        let remedy = format!("Add it to {}, or replace the worker.", context.places.config_file().display());
        return Err(Failure::new(Cause::Misconfigured, format!("There is no worker `{name}`."), remedy));
    };
    let mut launch = agent.launch(context)?;
    let reader = agent.reader(&mut launch, context)?;
    Ok((launch, reader))
}

/// Fails the attempt if the project changed, whatever its outcome was. The change must be reported now, because a
/// retry or a resume would take the changed files as its baseline.
fn audited(project: &Path, execute: impl FnOnce() -> Result<String, Failure>) -> Result<String, Failure> {
    let before = Snapshot::take(project).map_err(Failure::cannot_start)?;
    let reply = execute();
    let changed = before.changed(project).unwrap_or_else(|_| vec![project.display().to_string()]);
    if changed.is_empty() { reply } else { Err(Failure::changed_files(&changed)) }
}

fn refuse_if_cancelled(cancelled: &AtomicBool) -> Result<(), Failure> {
    if cancelled.load(Ordering::Relaxed) {
        Err(Failure::new(Cause::Cancelled, "The attempt was interrupted.", "Run the command again."))
    } else {
        Ok(())
    }
}

/// Reads a running worker's output, keeps its login up to date, and ends it on a timeout, a full disk or a
/// cancellation.
pub struct Watch<'a> {
    reader: Box<dyn Reader>,
    emit: &'a mut dyn FnMut(&Event),
    cancelled: &'a AtomicBool,
    timeout: Timeout,
    started: Instant,
    deadline: Instant,
    login: Option<Arc<Login>>,
    space: Option<SpaceWatch>,
}

impl<'a> Watch<'a> {
    pub fn new(
        reader: Box<dyn Reader>,
        emit: &'a mut dyn FnMut(&Event),
        cancelled: &'a AtomicBool,
        timeout: Timeout,
    ) -> Self {
        let started = Instant::now();
        let deadline = started + timeout.length;
        Self { reader, emit, cancelled, timeout, started, deadline, login: None, space: None }
    }

    fn conclude(&mut self, ending: Result<ExitStatus, Failure>) -> Result<String, Failure> {
        let status = match ending {
            Err(failure) if failure.cause == Cause::Timeout && self.reader.has_replied() => {
                ExitStatus::default()
            }
            other => other?,
        };
        let full_disk = || self.space.as_ref()?.full_disk().map(|disk| Failure::disk_full(&disk));
        self.reader.finish(status, self.emit).map_err(|failure| full_disk().unwrap_or(failure))
    }

    fn reconcile_login(&mut self) {
        if let Some(Err(cause)) = self.login.as_deref().map(Login::reconcile) {
            (self.emit)(&Event::Notice(format!("The refreshed login could not be saved: {cause}.")));
        }
    }
}

impl OutputSink for Watch<'_> {
    fn output(&mut self, stream: Stream, bytes: &[u8]) -> Result<(), Failure> {
        self.reader.read(stream, bytes, self.emit)
    }

    fn further_input(&mut self) -> Option<Vec<u8>> {
        self.reader.further_input()
    }

    fn tick(&mut self) -> Result<(), Failure> {
        refuse_if_cancelled(self.cancelled)?;
        self.reconcile_login();
        if let Some(disk) = self.space.as_mut().and_then(SpaceWatch::poll) {
            return Err(Failure::disk_full(&disk));
        }
        if self.reader.has_replied() {
            self.deadline = self.deadline.min(Instant::now() + EXIT_PATIENCE);
        }
        let patience = START_PATIENCE.min(self.timeout.length);
        let now = Instant::now();
        if now > self.started + patience
            && let Some(failure) = self.reader.silent_start(patience)
        {
            return Err(failure);
        }
        if now > self.deadline {
            let reason = format!("The worker timed out after {} s.", self.timeout.length.as_secs());
            let remedy = format!("Retry, or raise the worker's `{}` in config.toml.", self.timeout.key);
            return Err(Failure::new(Cause::Timeout, reason, remedy));
        }
        Ok(())
    }
}
