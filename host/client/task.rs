//! One task of a project, and the calls that the component answers about it.

use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::thread;

use jiff::Timestamp;
use serde::de::DeserializeOwned;

use super::FollowUp;
use super::project::Project;
use crate::base::error::{Error, Result};
use crate::model::lifecycle::{Machine, Request};
use crate::model::{CheckedStore, ProjectStatus, TaskKey, TaskList, TaskPlace};
use crate::runtime::bindings::exported::tasks;
use crate::runtime::bindings::{Call, Discussion};
use crate::runtime::folder::{Folder, STORE};
use crate::runtime::locks::Lock;
use crate::runtime::{Called, Grants, Runtime, Store, store};

/// Every part lists the whole store, so many parts would mostly repeat each other.
const MOST_PARTS: usize = 4;

/// `call!(self.write(), inputs.call_decide(text))` calls an export, and parses the read model that it answers.
macro_rules! call {
    ($access:expr, $interface:ident.$export:ident($($argument:expr),* $(,)?)) => {
        $access
            .call(|guest, store, call| guest.$interface().$export(store, call, $($argument),*))
            .and_then(|answer| $crate::client::task::parse(&answer))
    };
}
pub(super) use call;

pub(super) fn parse<Answer: DeserializeOwned>(answer: &str) -> Result<Answer> {
    serde_json::from_str(answer).map_err(|cause| {
        Error::new("component", format!("The component's answer has another shape: {cause}."))
    })
}

pub(super) fn to_json(argument: &impl serde::Serialize) -> String {
    serde_json::json!(argument).to_string()
}

#[derive(Clone)]
pub struct Task {
    pub project: Project,
    pub key: TaskKey,
    folder: String,
    run: Option<String>,
    /// The worktree that its workers read, where that is not the task's own.
    site: Option<PathBuf>,
    /// None takes the time from the clock and the user's name from git.
    signature: Option<Signature>,
}

/// What a program that embeds okstra wants its records to carry.
#[derive(Clone)]
pub struct Signature {
    /// None reads the clock.
    pub time: Option<Timestamp>,
    pub user_name: Option<String>,
}

/// A task, with what the next call may touch.
pub(super) struct Access<'a> {
    task: &'a Task,
    grants: Grants,
    user_name: Option<String>,
}

impl Project {
    fn read<T>(&self, export: impl FnOnce(&Discussion, &mut Store, &str) -> Called<T>) -> Result<T> {
        Runtime::embedded()?.call(self.grants(), |guest, store| export(guest, store, &self.name()))
    }

    /// An existing task; without a name, the project's only discussion.
    pub fn task(&self, typed: Option<&str>) -> Result<Task> {
        Task::new(
            self,
            self.read(|guest, store, name| guest.tasks().call_resolve_task(store, typed, name, false))?,
        )
    }

    pub fn task_or_new(&self, typed: &str) -> Result<Task> {
        self.require_chosen()?;
        Task::new(
            self,
            self.read(|guest, store, name| guest.tasks().call_resolve_task(store, Some(typed), name, true))?,
        )
    }

    /// The task that `run` and the `task` commands mean. It need not exist yet.
    pub fn task_to_run(&self, typed: Option<&str>, request: &Request) -> Result<Task> {
        self.require_chosen()?;
        let request = to_json(request);
        Task::new(
            self,
            self.read(|guest, store, name| guest.lifecycle().call_choose_task(store, typed, name, &request))?,
        )
    }

    pub fn new_task_for(&self, start: &str) -> Result<Task> {
        self.require_chosen()?;
        Task::new(self, self.read(|guest, store, name| guest.tasks().call_name_task(store, start, name))?)
    }

    /// A store that the home folder has already was made on purpose, or by an earlier okstra, and stays usable.
    fn require_chosen(&self) -> Result<()> {
        if self.is_by_accident && !self.has_store() { Err(self.not_chosen()) } else { Ok(()) }
    }

    /// Only the answer says which other projects hold a follow-up, so with such projects it is asked for twice.
    fn read_with_linked_projects<Answer: DeserializeOwned>(
        &self,
        export: impl Fn(&tasks::Guest, &mut Store, &str) -> Called<String>,
        linked_projects: fn(&Answer) -> &Vec<String>,
    ) -> Result<Answer> {
        let ask = |other_projects| {
            let grants = Grants { other_projects, ..self.grants() };
            parse(
                &Runtime::embedded()?
                    .call(grants, |guest, store| export(guest.tasks(), store, &self.name()))?,
            )
        };
        let answer = ask(Vec::new())?;
        if linked_projects(&answer).is_empty() { Ok(answer) } else { ask(linked_projects(&answer).clone()) }
    }

    pub fn status(&self) -> Result<ProjectStatus> {
        self.read_with_linked_projects(
            |tasks, store, name| tasks.call_project_status(store, name),
            |status: &ProjectStatus| &status.linked_projects,
        )
    }

    /// Each core checks a part of the store, in an instance of its own.
    pub fn check(&self, local: bool) -> Result<Vec<CheckedStore>> {
        let parts = thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST_PARTS)) as u32;
        let check = |part| {
            self.read_with_linked_projects(
                |tasks, store, name| tasks.call_check_store(store, name, local, part, parts),
                |checked: &CheckedStore| &checked.linked_projects,
            )
        };
        thread::scope(|scope| {
            let others: Vec<_> = (1..parts).map(|part| scope.spawn(move || check(part))).collect();
            let others =
                others.into_iter().map(|thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic)));
            [check(0)].into_iter().chain(others).collect()
        })
    }

    pub fn list_tasks(&self) -> Result<TaskList> {
        parse(&self.read(|guest, store, name| guest.tasks().call_list_tasks(store, name))?)
    }

    pub fn task_at(&self, TaskPlace { key, folder }: TaskPlace) -> Result<Task> {
        Task::new(self, tasks::Task { key, folder })
    }

    pub fn discussions(&self) -> Result<Vec<Task>> {
        let found = self.read(|guest, store, name| guest.tasks().call_list_discussions(store, name))?;
        found.into_iter().map(|task| Task::new(self, task)).collect()
    }
}

impl Task {
    fn new(project: &Project, found: tasks::Task) -> Result<Self> {
        let is_name = |part| !["", ".", ".."].contains(&part);
        // The component names the folder that it will be granted, so it must not be able to name a wider one.
        match found.folder.split('/').collect::<Vec<_>>()[..] {
            ["tasks", group, task] if is_name(group) && is_name(task) => Ok(Self {
                project: project.clone(),
                key: TaskKey::parse(&found.key)?,
                folder: found.folder,
                run: None,
                site: None,
                signature: None,
            }),
            _ => Err(Error::new("component", format!("{:?} is not a task's folder.", found.folder))),
        }
    }

    /// Records under this run in place of the latest.
    pub fn in_run(self, manifest: Option<&Path>) -> Self {
        let run =
            manifest.map(|path| self.project.relative(path).unwrap_or_else(|| path.display().to_string()));
        Self { run, ..self }
    }

    /// For the calls that are made in one of the task's further worktrees.
    pub fn reading(&self, folder: impl AsRef<Path>) -> Self {
        Self { site: Some(folder.as_ref().into()), ..self.clone() }
    }

    pub fn signed(self, signature: Signature) -> Self {
        Self { signature: Some(signature), ..self }
    }

    /// Where it lies under `.okstra/`, as the disk spells it.
    pub fn folder(&self) -> &str {
        &self.folder
    }

    /// For the few files that the host keeps beside a task's records.
    pub fn files(&self) -> Result<Folder> {
        store::cover_private_files(&self.project.root);
        Folder::in_store(&self.project.root, &self.folder, true)
    }

    /// A resend may find its work done without taking the lock. The command that did the work may have been cut off
    /// before its sync, and taking the lock makes up for that.
    pub fn sync_earlier_writes(&self) -> Result<()> {
        Lock::take(&self.files()?).map(Lock::finish)
    }

    pub(super) fn read(&self) -> Access<'_> {
        Access {
            task: self,
            grants: Grants { task_folder: Some(self.folder.clone()), ..self.project.grants() },
            user_name: None,
        }
    }

    pub(super) fn write(&self) -> Access<'_> {
        let mut access = self.read();
        access.grants.write_as_project = Some(self.key.project.to_string());
        access
    }

    /// For a write whose record has the user as its author.
    pub(super) fn write_as_user(&self) -> Access<'_> {
        let user_name =
            self.signature.as_ref().map_or_else(|| self.project.user_name(), |it| it.user_name.clone());
        Access { user_name, ..self.write() }
    }

    /// For a command that writes one follow-up's brief. A project that only a link names must hold briefs already,
    /// because links come with a cloned repository.
    pub(super) fn write_with_brief(&self, follow_up: &FollowUp) -> Result<Access<'_>> {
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

    pub fn with_projects(mut self, roots: Vec<String>) -> Self {
        self.grants.other_projects = roots;
        self
    }

    /// Citations are checked against what the workers read.
    pub fn in_worktree_of(mut self, machine: &Machine) -> Self {
        let own = machine.worktree.as_ref().map(|worktree| worktree.path.clone().into());
        self.grants.worktree = self.task.site.clone().or(own);
        self
    }

    pub fn with_memory_tool(mut self, program: Option<PathBuf>) -> Self {
        self.grants.memory_tool = program.or_else(|| std::env::current_exe().ok());
        self
    }

    pub fn call<T>(self, export: impl FnOnce(&Discussion, &mut Store, &Call) -> Called<T>) -> Result<T> {
        let now = self.task.signature.as_ref().and_then(|it| it.time).unwrap_or_else(Timestamp::now);
        let call = Call {
            task: self.task.key.to_string(),
            now: format!("{now:.0}"),
            run: self.task.run.clone(),
            user_name: self.user_name,
        };
        Runtime::embedded()?.call(self.grants, |guest, store| export(guest, store, &call))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_component_cannot_name_a_wider_folder_as_its_task() {
        let root = tempfile::tempdir().unwrap();
        let project = Project::find(Some(root.path())).unwrap();
        for folder in
            ["", "briefs", "tasks/main", "tasks//", "tasks/./.", "tasks/../..", "/tasks/main/limits"]
        {
            let task =
                Task::new(&project, tasks::Task { key: "shop:main:limits".into(), folder: folder.into() });
            assert_eq!(task.err().expect(folder).code, "component");
        }
    }
}
