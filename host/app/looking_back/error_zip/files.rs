//! Which of the store's files a bug report takes. Only places that okstra itself writes are looked at.

use std::cmp::Reverse;
use std::fs;
use std::time::SystemTime;

use crate::client::project::Project;
use crate::model::TaskType;
use crate::runtime::folder::{Folder, STORE};
use crate::runtime::store::PROJECT_FILE;

/// A folder below a task's, with the starts of the names that are taken from it. A repair's backup begins as its log does.
const OF_THE_TASK: [(&str, &[&str]); 4] = [
    ("", &["task-manifest.json", "filing.json"]),
    ("/discussion", &["records.jsonl", "links.jsonl", "input.md"]),
    ("/discussion/revisions", &["revision-"]),
    ("/lifecycle", &["records.jsonl"]),
];

/// A folder below `runs/PHASE`, with the endings of the names that are taken from it.
const OF_A_PHASE: [(&str, &[&str]); 8] = [
    ("manifests", &[".json"]),
    ("inputs", &[".md"]),
    ("plans", &[".md"]),
    ("worker-results", &[".json"]),
    ("convergence", &[".json"]),
    ("reports", &[".data.json"]),
    ("prompts", &[".md"]),
    ("logs", &[".log", ".reply.txt"]),
];

pub struct StoredFile {
    /// From the store.
    pub path: String,
    changed: Option<SystemTime>,
}

#[derive(Default)]
pub struct Found {
    pub files: Vec<StoredFile>,
    /// Each folder that cannot be listed, from the project's root, and why.
    pub unreadable: Vec<(String, String)>,
}

pub fn task_folders(store: &Folder) -> Vec<String> {
    let below = |folder: &str| {
        let names = store.entries(folder).unwrap_or_default();
        Vec::from_iter(names.iter().map(|name| format!("{folder}/{name}")))
    };
    let mut folders: Vec<_> = below("tasks").iter().flat_map(|group| below(group)).collect();
    folders.sort();
    folders
}

pub fn of_tasks(project: &Project, store: &Folder, task_folders: &[String]) -> Found {
    let mut found = Found::default();
    let mut take = |folder: String, is_wanted: &dyn Fn(&str) -> bool| match store.entries(&folder) {
        Ok(names) => {
            let paths = names.iter().filter(|name| is_wanted(name)).map(|name| format!("{folder}/{name}"));
            found.files.extend(paths.map(|path| StoredFile::at(project, path)));
        }
        Err(error) => {
            // A symlink hides every folder below it, and is told of once.
            let path = format!("{STORE}/{folder}");
            if !found.unreadable.iter().any(|(told, _)| path.starts_with(&format!("{told}/"))) {
                found.unreadable.push((path, error.message));
            }
        }
    };
    for task in task_folders {
        for (folder, starts) in OF_THE_TASK {
            take(format!("{task}{folder}"), &|name| starts.iter().any(|start| name.starts_with(start)));
        }
        take(format!("{task}/lifecycle/logs"), &|name| name.ends_with(".log"));
        for phase in TaskType::all() {
            for (folder, endings) in OF_A_PHASE {
                let is_wanted =
                    |name: &str| !name.starts_with('.') && endings.iter().any(|it| name.ends_with(it));
                take(format!("{task}/runs/{phase}/{folder}"), &is_wanted);
            }
        }
    }
    found.files.push(StoredFile::at(project, PROJECT_FILE.into()));
    found
}

impl StoredFile {
    fn at(project: &Project, path: String) -> Self {
        let metadata = fs::symlink_metadata(project.root.join(STORE).join(&path));
        Self { changed: metadata.and_then(|it| it.modified()).ok(), path }
    }
}

impl Found {
    pub fn last_change(&self, task_folder: &str) -> Option<SystemTime> {
        self.files.iter().filter(|file| file.path.starts_with(task_folder)).filter_map(|it| it.changed).max()
    }

    /// What does not fit is left out from the end. So the logs that the audit names come first, with their prompts and
    /// replies; then the records; and then the other transcripts, the newest first.
    pub fn sort_by_worth(&mut self, named_logs: &[&str]) {
        let attempts: Vec<_> = named_logs.iter().map(|log| attempt_of(log)).collect();
        self.files.sort_by_cached_key(|file| {
            let is_a_transcript = matches!(file.path.rsplit('/').nth(1), Some("logs" | "prompts"));
            let is_named = is_a_transcript && attempts.contains(&attempt_of(&file.path));
            (!is_named, is_a_transcript, Reverse(file.changed), file.path.clone())
        });
    }
}

/// What the names of one attempt's files share.
fn attempt_of(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    [".log", ".reply.txt", ".md"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name)
}
