//! One task of a project, and the calls that the component answers about it.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::base::error::{Error, Result};
use crate::base::text;
use crate::client::project::Project;
use crate::runtime::bindings::exported::follow_ups::FollowUp;
use crate::runtime::bindings::exported::tasks;
use crate::runtime::bindings::{Call, Discussion};
use crate::runtime::folder::{Folder, STORE};
use crate::runtime::locks::Lock;
use crate::runtime::{Called, Grants, Runtime, Store};

/// `call!(task.write(), inputs.call_decide(text))` calls an export, and parses the read model that it answers.
macro_rules! call {
    ($access:expr, $interface:ident.$export:ident($($argument:expr),* $(,)?)) => {
        $access
            .call(|guest, store, call| guest.$interface().$export(store, call, $($argument),*))
            .and_then(|model| $crate::client::json::parse(&model))
    };
}
pub(crate) use call;

#[derive(Clone)]
pub struct Task {
    pub project: Project,
    pub key: String,
    folder: String,
    run: Option<String>,
}

/// A task, with what the next call may touch.
pub struct Access<'a> {
    task: &'a Task,
    grants: Grants,
    user_name: Option<String>,
}

impl Task {
    pub fn new(project: &Project, found: tasks::Task) -> Result<Self> {
        // The component names the folder that it will be granted, so it must not be able to name a wider one.
        match found.folder.split('/').collect::<Vec<_>>()[..] {
            ["tasks", group, task] if !group.is_empty() && !task.is_empty() => {
                Ok(Self { project: project.clone(), key: found.key, folder: found.folder, run: None })
            }
            _ => Err(Error::new("component", format!("{:?} is not a task's folder.", found.folder))),
        }
    }

    /// Records under this run in place of the latest.
    pub fn in_run(self, manifest: Option<&Path>) -> Self {
        let run =
            manifest.map(|path| self.project.relative(path).unwrap_or_else(|| path.display().to_string()));
        Self { run, ..self }
    }

    pub fn project_id(&self) -> &str {
        self.key.split(':').next().unwrap_or_default()
    }

    pub fn shell_word(&self) -> String {
        text::shell_word(&self.key)
    }

    /// An `okstra discussion` command about this task, ready to paste.
    pub fn command(&self, verb: &str, flags: &str) -> String {
        format!("okstra discussion {verb} {} {flags}", self.shell_word()).trim_end().into()
    }

    /// For the few files that the host keeps beside a task's records.
    pub fn files(&self) -> Result<Folder> {
        Folder::in_store(&self.project.root, &self.folder, true)
    }

    /// For a resend that finds its work done without the lock: the command that did it may have been cut off.
    pub fn sync_earlier_writes(&self) -> Result<()> {
        Lock::take(&self.files()?).map(Lock::finish)
    }

    pub fn read(&self) -> Access<'_> {
        Access {
            task: self,
            grants: Grants { task_folder: Some(self.folder.clone()), ..self.project.grants() },
            user_name: None,
        }
    }

    pub fn write(&self) -> Access<'_> {
        let mut access = self.read();
        access.grants.write_as_project = Some(self.project_id().into());
        access
    }

    /// For a write whose record has the user as its author.
    pub fn write_as_user(&self) -> Access<'_> {
        Access { user_name: self.project.user_name(), ..self.write() }
    }

    pub fn status(&self) -> Result<Value> {
        call!(self.read(), views.call_status())
    }

    pub fn draft(&self) -> Result<Value> {
        call!(self.read(), views.call_draft())
    }

    pub fn links(&self) -> Result<Value> {
        call!(self.read().with_linked_projects()?, follow_ups.call_links())
    }

    /// For a command that writes one follow-up's brief. A project that only a link names must hold briefs already,
    /// because links come with a cloned repository.
    pub fn write_brief(&self, follow_up: &FollowUp) -> Result<Access<'_>> {
        let mut access = self.write_as_user().with_linked_projects()?;
        let others = &mut access.grants.other_projects;
        others.retain(|root| self.project.root.join(root).join(STORE).join("briefs").is_dir());
        others.extend(follow_up.project.as_ref().map(|project| project.root.clone()));
        access.grants.write_briefs = true;
        Ok(access)
    }
}

impl Access<'_> {
    pub fn with_linked_projects(mut self) -> Result<Self> {
        self.grants.other_projects = self
            .task
            .read()
            .call(|guest, store, call| guest.follow_ups().call_linked_projects(store, call))?;
        Ok(self)
    }

    pub fn with_memory_tool(mut self, program: Option<PathBuf>) -> Self {
        self.grants.memory_tool = program.or_else(|| std::env::current_exe().ok());
        self
    }

    pub fn call<T>(self, export: impl FnOnce(&Discussion, &mut Store, &Call) -> Called<T>) -> Result<T> {
        let now = format!("{:.0}", jiff::Timestamp::now());
        let call =
            Call { task: self.task.key.clone(), now, run: self.task.run.clone(), user_name: self.user_name };
        Runtime::embedded()?.call(self.grants, |guest, store| export(guest, store, &call))
    }
}
