//! Finds the task that a person means, among the folders of a project's store.

use super::io::{Folder, Host};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::base::wit::{Call, Scope, Task};
use crate::model::lifecycle::LifecycleEvent;
use crate::model::{Event, Filing, Kinds, Name, TaskKey, TypedKey};

pub const DEFAULT_GROUP: &str = "main";
const HEADER_BYTES: u32 = 1024;

/// The project's id, and whether it is stored. Where it is not, the first write will store this one.
pub fn project_id(store: &Folder, folder_name: &str) -> Result<(Name, bool)> {
    #[derive(serde::Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Project {
        project_id: Name,
    }
    let name_the_remedy = |error: Error| {
        if error.code == "damaged" {
            Error::damaged(error.message)
                .hint("After a merge, keep either side: git checkout --ours .okstra/project.json")
        } else {
            error
        }
    };
    Ok(match store.json::<Project>("project.json").map_err(name_the_remedy)? {
        Some(project) => (project.project_id, true),
        None => (Name::nearest(folder_name, "project"), false),
    })
}

/// Every task with its folder, whose name may be in another Unicode form than the key.
fn all(store: &Folder, project: &Name) -> Result<Vec<(TaskKey, String)>> {
    let named = |path: &str| -> Result<Vec<_>> {
        Ok(store
            .entries(path)?
            .into_iter()
            .filter_map(|entry| Some((Name::parse(&entry).ok()?, format!("{path}/{entry}"))))
            .collect())
    };
    let mut tasks = Vec::new();
    for (group, group_folder) in named("tasks")? {
        let key = |task| TaskKey::new(project.clone(), group.clone(), task);
        tasks.extend(named(&group_folder)?.into_iter().map(|(task, folder)| (key(task), folder)));
    }
    Ok(tasks)
}

/// Two clones can each begin a discussion under their own folder's name before they meet, and only one `project.json`
/// survives the merge. So a task keeps the project id of its first record.
fn as_recorded(store: &Folder, (key, folder): (TaskKey, String)) -> (TaskKey, String) {
    // A log that cannot be read is reported by whoever opens it, and must not hide the other tasks.
    let recorded = recorded_key(&store.below(&folder)).ok().flatten();
    let project = recorded.map_or(key.project, |recorded| recorded.project);
    (TaskKey::new(project, key.group, key.task), folder)
}

pub fn recorded_key(folder: &Folder) -> Result<Option<TaskKey>> {
    let start = match folder.chunk(Event::FILE, 0, HEADER_BYTES)? {
        Some(start) => Some(start),
        None => folder.chunk(LifecycleEvent::FILE, 0, HEADER_BYTES)?,
    };
    let (start, _) = start.unwrap_or_default();
    // A name holds no quote or backslash, so the key stands in the line as it is.
    let key_in = |line: &str| TaskKey::parse(line.split_once(r#""task":""#)?.1.split_once('"')?.0).ok();
    Ok(key_in(&String::from_utf8_lossy(&start)))
}

/// This runs once for each follow-up of a store, so it only compares the names and parses none.
pub fn find_folder(store: &Folder, key: &TaskKey) -> Result<Option<Folder>> {
    for group in store.entries("tasks")?.iter().filter(|entry| key.group.is(entry)) {
        if let Some(task) = store.entries(&format!("tasks/{group}"))?.iter().find(|entry| key.task.is(entry))
        {
            return Ok(Some(store.below(&format!("tasks/{group}/{task}"))));
        }
    }
    Ok(None)
}

fn located((key, folder): (TaskKey, String)) -> Task {
    Task { key: key.to_string(), folder }
}

pub fn new_task(key: TaskKey) -> Task {
    let folder = format!("tasks/{}/{}", key.group, key.task);
    located((key, folder))
}

/// A task of the store, and how the user has filed it.
pub struct FiledTask {
    pub key: TaskKey,
    pub folder: Folder,
    pub filing: Filing,
    /// Whether a merge has brought in another task with the name that this one was given. It then goes by its key.
    pub has_lost_its_name: bool,
    path: String,
}

impl FiledTask {
    /// Every name that finds it.
    pub fn names(&self) -> impl Iterator<Item = &Name> {
        [&self.key.task].into_iter().chain(&self.filing.names)
    }

    pub fn located(&self) -> Task {
        located((self.key.clone(), self.path.clone()))
    }
}

pub fn filed(store: &Folder, project: &Name) -> Result<Vec<FiledTask>> {
    let file = |task| {
        let (key, path) = as_recorded(store, task);
        let folder = store.below(&path);
        // Like a log that cannot be read, this must not hide the other tasks.
        let filing = Filing::read(&folder).unwrap_or_default();
        FiledTask { key, folder, filing, has_lost_its_name: false, path }
    };
    let mut tasks: Vec<_> = all(store, project)?.into_iter().map(file).collect();
    for place in 0..tasks.len() {
        let Some(name) = tasks[place].filing.names.last().cloned() else { continue };
        let holders = tasks.iter().filter(|task| task.names().any(|taken| *taken == name)).count();
        let task = &mut tasks[place];
        task.has_lost_its_name = holders > 1 && name != task.key.task;
        task.key = task.key.clone().named((!task.has_lost_its_name).then_some(name));
    }
    Ok(tasks)
}

pub fn of_project(host: &dyn Host, project_name: &str) -> Result<Vec<FiledTask>> {
    let store = Folder::store(host, None)?;
    filed(&store, &project_id(&store, project_name)?.0)
}

pub fn task_folder(host: &dyn Host, call: &Call) -> Result<(TaskKey, Folder)> {
    let task = TaskKey::parse(&call.task)?;
    let folder = Folder::open(host, Scope::Task, task.path(""))?;
    let Some(name) = Filing::read_if_sound(&folder)?.names.pop() else { return Ok((task, folder)) };
    let tasks = filed(&Folder::store(host, None)?, &task.project)?;
    let has_lost_it = tasks.iter().any(|other| other.key.has_place_of(&task) && other.has_lost_its_name);
    Ok((task.named((!has_lost_it).then_some(name)), folder))
}

pub fn resolve(host: &dyn Host, typed: &str, project_name: &str, may_be_new: bool) -> Result<Task> {
    let (store, mut wanted) = (Folder::store(host, None)?, TypedKey::parse(typed)?);
    let ((stored, is_stored), named) = (project_id(&store, project_name)?, wanted.project.take());
    let project = named.clone().filter(|_| !is_stored).unwrap_or(stored);
    let tasks = all(&store, &project)?;
    let recorded = |task: &(TaskKey, String)| as_recorded(&store, task.clone());
    if let Some(named) = named.filter(|named| *named != project)
        && !tasks.iter().any(|task| recorded(task).0.project == named)
    {
        return Err(Error::new(
            "unknown-task",
            format!("{typed} names the project {named}, and this is {project}."),
        )
        .hint("Use --project-root for a task of another project."));
    }
    let mut matches: Vec<_> =
        tasks.iter().filter(|(key, _)| wanted.matches(key)).map(recorded).map(located).collect();
    if matches.is_empty() {
        let is_in_group =
            |task: &FiledTask| wanted.group.as_ref().is_none_or(|group| *group == task.key.group);
        let is_meant = |task: &&FiledTask| is_in_group(task) && task.filing.names.contains(&wanted.task);
        matches.extend(filed(&store, &project)?.iter().filter(is_meant).map(FiledTask::located));
    }
    if !matches.is_empty() {
        return only(matches, &format!("{typed} matches several tasks"));
    }
    if !may_be_new {
        return Err(Error::new("unknown-task", format!("This project has no task {typed}."))
            .hint("okstra discussion list"));
    }
    let group = match wanted.group {
        Some(group) => {
            tasks.into_iter().map(|(key, _)| key.group).find(|known| *known == group).unwrap_or(group)
        }
        None => group_of_brief(&store, &wanted.task)?.map_or_else(|| Name::parse(DEFAULT_GROUP), Ok)?,
    };
    Ok(new_task(TaskKey::new(project, group, wanted.task)))
}

/// A follow-up that has not started yet is known only by its brief.
fn group_of_brief(store: &Folder, task: &Name) -> Result<Option<Name>> {
    let mut holders = groups_with_a_brief(store, task)?;
    Ok(holders.pop().filter(|_| holders.is_empty()))
}

pub fn groups_with_a_brief(store: &Folder, task: &Name) -> Result<Vec<Name>> {
    let mut holders = Vec::new();
    for group in store.entries("briefs")?.iter().filter_map(|entry| Name::parse(entry).ok()) {
        if store.exists(&format!("briefs/{group}/{task}.md"))? {
            holders.push(group);
        }
    }
    Ok(holders)
}

pub fn only(mut tasks: Vec<Task>, several: &str) -> Result<Task> {
    if tasks.len() > 1 {
        let keys = text::join(tasks.iter().map(|task| &task.key), ", ");
        return Err(Error::new("ambiguous-task", format!("{several}: {keys}.")).hint("Name one of them."));
    }
    tasks.pop().ok_or_else(|| {
        Error::new("unknown-task", "This project has no discussion yet.").hint("okstra discuss 'THE IDEA'")
    })
}
