//! Finds the task that a person means, among the folders of a project's store.

use crate::bindings::exports::okstra::discussion::tasks::Task;
use crate::error::{Error, Result};
use crate::followup::links::LinkEvent;
use crate::io::{Folder, Host};
use crate::log::Kinds;
use crate::names::{self, Name, TaskKey, TypedKey};
use crate::records::Event;
use crate::revision::Revision;
use crate::text;

const DEFAULT_GROUP: &str = "main";
const SLUG_WORDS: usize = 4;
const FILLER: &[&str] = &[
    "a", "an", "the", "to", "of", "for", "in", "on", "at", "and", "or", "we", "i", "our", "is", "be", "it",
    "should", "want", "need", "please", "let", "s", "how", "can", "do", "that", "with", "after", "before",
    "when", "from", "by", "each",
];

/// The stored id, else the one that the first write will store.
pub fn project_id(store: &Folder, folder_name: &str) -> Result<(Name, bool)> {
    #[derive(serde::Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Project {
        project_id: Name,
    }
    Ok(match store.json::<Project>("project.json")? {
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
        let key = |task| TaskKey { project: project.clone(), group: group.clone(), task };
        tasks.extend(named(&group_folder)?.into_iter().map(|(task, folder)| (key(task), folder)));
    }
    Ok(tasks)
}

pub fn find_folder(store: &Folder, key: &TaskKey) -> Result<Option<Folder>> {
    Ok(all(store, &key.project)?
        .iter()
        .find(|(found, _)| found == key)
        .map(|(_, folder)| store.below(folder)))
}

fn located((key, folder): (TaskKey, String)) -> Task {
    Task { key: key.to_string(), folder }
}

fn unborn(key: TaskKey) -> Task {
    let folder = format!("tasks/{}/{}", key.group, key.task);
    located((key, folder))
}

pub fn list_discussions(host: &dyn Host, project_name: &str) -> Result<Vec<Task>> {
    let store = Folder::store(host, None)?;
    let tasks = all(&store, &project_id(&store, project_name)?.0)?.into_iter();
    // What cannot be opened, or has lost its log, is listed too, so that `check` does not pass over it.
    let traces = [Event::FILE, LinkEvent::FILE, &Revision::file(1)].map(String::from);
    let is_discussion =
        |folder: &str| traces.iter().any(|file| store.below(folder).exists(file).unwrap_or(true));
    Ok(tasks.filter(|(_, folder)| is_discussion(folder)).map(located).collect())
}

pub fn resolve(host: &dyn Host, typed: Option<&str>, project_name: &str, may_be_new: bool) -> Result<Task> {
    let Some(typed) = typed else {
        return only(list_discussions(host, project_name)?, "This project has several discussions");
    };
    let (store, wanted) = (Folder::store(host, None)?, TypedKey::parse(typed)?);
    let project = match (project_id(&store, project_name)?, &wanted.project) {
        ((stored, true), Some(named)) if stored != *named => {
            return Err(Error::new(
                "unknown-task",
                format!("{typed} names the project {named}, and this is {stored}."),
            )
            .hint("Use --project-root for a task of another project."));
        }
        ((_, false), Some(named)) => named.clone(),
        ((project, _), _) => project,
    };
    let tasks = all(&store, &project)?;
    let matches: Vec<_> = tasks.iter().filter(|(key, _)| wanted.matches(key)).cloned().map(located).collect();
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
    Ok(unborn(TaskKey { project, group, task: wanted.task }))
}

/// A follow-up that has not started yet is known only by its brief.
fn group_of_brief(store: &Folder, task: &Name) -> Result<Option<Name>> {
    let groups = store.entries("briefs").unwrap_or_default();
    let mut holders =
        groups.iter().filter(|group| store.exists(&format!("briefs/{group}/{task}.md")).unwrap_or(false));
    holders.next().filter(|_| holders.next().is_none()).map(|group| Name::parse(group)).transpose()
}

fn only(mut tasks: Vec<Task>, several: &str) -> Result<Task> {
    if tasks.len() > 1 {
        let keys = text::join(tasks.iter().map(|task| &task.key), ", ");
        return Err(Error::new("ambiguous-task", format!("{several}: {keys}.")).hint("Name one of them."));
    }
    tasks.pop().ok_or_else(|| {
        Error::new("unknown-task", "This project has no discussion yet.").hint("okstra discuss 'THE IDEA'")
    })
}

pub fn name_after(host: &dyn Host, start: &str, project_name: &str) -> Result<Task> {
    let store = Folder::store(host, None)?;
    let (project, _) = project_id(&store, project_name)?;
    // A path or a URL is named by its last part, without the extension.
    let start = start.trim().trim_end_matches('/');
    let last_part = start.rsplit('/').next().and_then(|file| file.split('.').next());
    let telling = last_part.filter(|_| !start.contains(char::is_whitespace)).unwrap_or(start);
    let words = names::words(telling).filter(|word| !FILLER.contains(&text::fold(word).as_str()));
    let slug = Name::slug(words.take(SLUG_WORDS), "discussion");
    let taken = all(&store, &project)?;
    let mut task = slug.clone();
    for number in 2.. {
        if taken.iter().all(|(key, _)| key.task != task) {
            break;
        }
        task = Name::parse(&format!("{slug}-{number}"))?;
    }
    Ok(unborn(TaskKey { project, group: Name::parse(DEFAULT_GROUP)?, task }))
}
