//! A lifecycle as one call sees it: the call folds the log, adds records, and saves them as one batch.

use std::any::Any;

use serde::de::DeserializeOwned;

use super::derived;
use super::due::Due;
use super::outside::Outside;
use super::route;
use super::state::Lifecycle;
use super::status;
use super::view::View;
use crate::base::error::{Error, OkUnlessIo, Result};
use crate::base::text;
use crate::base::wit::Call;
use crate::model::lifecycle::{Decided, LifecycleEvent, Machine, PhaseRun, TaskStatus};
use crate::model::{Filing, Kinds, Origin, TaskKey, TaskType, USER};
use crate::store::io::{Folder, Host};
use crate::store::log::{Log, Record};
use crate::store::tasks::task_folder;

/// The author of the records that are neither the user's nor a worker's.
pub const OKSTRA: &str = "okstra";

pub struct Session<'a> {
    pub host: &'a dyn Host,
    pub call: &'a Call,
    pub folder: Folder,
    /// With the records that are not saved yet.
    pub state: Lifecycle,
    pub outside: Outside,
    pub machine: Option<Machine>,
    pub log: Log,
    unsaved: Vec<(Origin, LifecycleEvent)>,
    _lock: Option<Box<dyn Any>>,
}

/// Reads an argument that crosses as JSON.
pub fn parse<T: DeserializeOwned>(what: &str, json: &str) -> Result<T> {
    serde_json::from_str(json)
        .map_err(|cause| Error::new("usage", format!("The {what} is not usable: {cause}.")))
}

pub fn is_started(task_folder: &Folder) -> Result<bool> {
    task_folder.exists(LifecycleEvent::FILE)
}

/// For a listing. A log that cannot be opened counts too, so that nothing passes over it.
pub fn has_lifecycle(task_folder: &Folder) -> bool {
    is_started(task_folder).unwrap_or(true)
}

pub fn fold(folder: &Folder, task: &TaskKey) -> Result<(Lifecycle, Log)> {
    let mut state = Lifecycle::new(task);
    let log = Log::read(folder, task, &mut |record: Record<_>, _| state.evolve(record.origin, record.event))?;
    Ok((state, log))
}

/// Reads a task whose folder is at hand, as far as that does not depend on a machine.
pub fn read_in<T>(host: &dyn Host, task: &TaskKey, folder: &Folder, read: fn(View) -> T) -> Result<T> {
    let call = Call { task: task.to_string(), now: String::new(), run: None, user_name: None };
    let mut session = Session::as_logged_in(host, &call, task, folder.clone(), None)?;
    session.catch_up()?;
    Ok(read(session.view()))
}

/// For a caller that holds the lock and has rewritten the log.
pub fn renew_derived_files(host: &dyn Host, call: &Call) -> Result<()> {
    let Session { folder, state, .. } = Session::as_logged(host, call, None)?;
    // The pinned discussion may be waiting for a repair of its own.
    let outside = Outside::read(host, call, &folder, &state).ok_unless_io()?.unwrap_or_default();
    derived::renew(&folder, &state, &outside)
}

pub fn task_status(host: &dyn Host, call: &Call, machine: String) -> Result<TaskStatus> {
    Ok(Session::read(host, call, Some(parse("machine", &machine)?))?.status())
}

impl<'a> Session<'a> {
    pub(super) fn as_logged_in(
        host: &'a dyn Host,
        call: &'a Call,
        task: &TaskKey,
        folder: Folder,
        machine: Option<Machine>,
    ) -> Result<Self> {
        let (state, log) = fold(&folder, task)?;
        let outside = Outside::default();
        Ok(Self { host, call, folder, state, outside, machine, log, unsaved: Vec::new(), _lock: None })
    }

    /// The log alone, for a caller that adds to it before it catches up.
    pub fn as_logged(host: &'a dyn Host, call: &'a Call, machine: Option<Machine>) -> Result<Self> {
        let (task, folder) = task_folder(host, call)?;
        Self::as_logged_in(host, call, &task, folder, machine)
    }

    /// It takes no lock, and saves nothing.
    pub fn read(host: &'a dyn Host, call: &'a Call, machine: Option<Machine>) -> Result<Self> {
        let mut session = Self::as_logged(host, call, machine)?;
        session.catch_up()?;
        Ok(session)
    }

    /// Like [`Self::as_logged`], under the task's lock.
    pub fn locked(host: &'a dyn Host, call: &'a Call, machine: Option<Machine>) -> Result<Self> {
        let lock = host.lock()?;
        let session = Self { _lock: Some(lock), ..Self::as_logged(host, call, machine)? };
        if Filing::read_if_sound(&session.folder)?.discarded.is_some() {
            let task = &session.state.task;
            let message = format!("{} is discarded.", task.shown());
            return Err(Error::new("discarded", message).hint(task.command("restore", "")));
        }
        Ok(session)
    }

    /// For a task that is started. `machine` is the JSON that the host gave.
    pub fn write(host: &'a dyn Host, call: &'a Call, machine: &str) -> Result<Self> {
        // Taking the lock makes the task's folder, so this refusal must come before it.
        let (task, folder) = task_folder(host, call)?;
        if !is_started(&folder)? {
            let message = format!("{} has not been run yet.", task.shown());
            return Err(Error::new("not-started", message).hint(task.lifecycle_command("run", "")));
        }
        let mut session = Self::locked(host, call, Some(parse("machine", machine)?))?;
        session.catch_up()?;
        Ok(session)
    }

    /// Adds what has happened outside the log, so that no status and no decision rests on an outdated plan.
    pub fn catch_up(&mut self) -> Result<()> {
        self.outside = Outside::read(self.host, self.call, &self.folder, &self.state)?;
        while let Due::Record(event) = self.due() {
            self.add(OKSTRA, *event);
        }
        Ok(())
    }

    pub fn view(&self) -> View<'_> {
        View { state: &self.state, outside: &self.outside, machine: self.machine.as_ref() }
    }

    pub fn due(&self) -> Due {
        route::due(self.view())
    }

    /// Writes the manifest of a new run, which the caller then records.
    pub fn begin_run(&self, phase: TaskType) -> Result<PhaseRun> {
        let (state, now) = (&self.state, &self.call.now);
        // Two branches number their runs alike, and the mark keeps their ledgers apart.
        let mark = text::short_digest(&text::digest(self.log.version() + now), 6);
        let stem = format!("run{:03}-{mark}", state.runs.len() + 1);
        let sequence = derived::next_sequence(&self.folder, state, phase)?;
        let run = state.new_run(PhaseRun { phase, sequence, stem }, now.clone());
        derived::write_run(&self.folder, state, &run).map(|()| run.begun)
    }

    pub fn add(&mut self, author: &str, event: LifecycleEvent) {
        let of_its_owner = event.owner().and_then(|owner| self.state.run(self.state.run_of_owner(owner)?));
        let origin = Origin {
            author: author.into(),
            author_name: self.call.user_name.clone().filter(|_| author == USER),
            at: self.call.now.clone(),
            run: of_its_owner.or(self.state.open_run()).map(|run| run.manifest(&self.state.task).path()),
        };
        self.state.evolve(origin.clone(), event.clone());
        self.unsaved.push((origin, event));
    }

    /// Appends what was added, whole or not at all, and then renews the files that are derived from the log. A resend
    /// therefore completes what an interruption left.
    pub fn save(&mut self) -> Result<()> {
        if !self.unsaved.is_empty() {
            self.log.append(&self.folder, std::mem::take(&mut self.unsaved))?;
        }
        derived::renew(&self.folder, &self.state, &self.outside)
    }

    pub fn status(&self) -> TaskStatus {
        status::of(self.view())
    }

    /// Saves what the user has decided, and what follows from it.
    pub fn decided(&mut self, warnings: Vec<String>) -> Result<Decided> {
        let created = self.unsaved.iter().any(|(origin, _)| origin.author == USER);
        self.catch_up()?;
        self.save()?;
        let permits = self.machine.as_ref().map(|machine| machine.permits.clone()).unwrap_or_default();
        Ok(Decided { status: self.status(), created, permits, warnings })
    }
}
