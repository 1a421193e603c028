//! The runs of every project, under `OKSTRA_HOME`.
//!
//! A write needs a `TaskLock`, and the central lock never leaves this module, so the two can only be taken
//! in that order.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::base::disk;
use crate::base::error::{Error, Result};
use crate::base::text::fold_name;
use crate::runtime::folder::STORE;

const ABORT_AFTER: SignedDuration = SignedDuration::from_hours(12);
const INDEX_FILE: &str = "index.jsonl";

pub struct RunIndex {
    home: PathBuf,
}

/// Keeps other commands from changing the same task's rows, until it is dropped.
pub struct TaskLock {
    task_key: String,
    _file: File,
}

#[derive(Debug, Clone)]
pub struct Started {
    /// `project:group:task`.
    pub task_key: String,
    pub task_type: String,
    pub sequence: u32,
    pub project_root: PathBuf,
    /// Relative to the project root.
    pub run_manifest: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum RunStatus {
    Running,
    Completed,
    Failed,
    Aborted,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    /// `project/group/task/task-type/rNN`. Two checkouts of a project can give the same one.
    pub run_id: String,
    pub project_id: String,
    pub task_key: String,
    pub task_type: String,
    pub sequence: u32,
    pub status: RunStatus,
    pub started_at: String,
    pub finished_at: Option<String>,
    pub project_root: String,
    pub run_manifest: String,
}

impl RunIndex {
    pub fn at(home: &Path) -> Self {
        Self { home: home.into() }
    }

    pub fn lock_task(&self, task_key: &str) -> Result<TaskLock> {
        let file = disk::lock(&self.home.join(format!(".locks/{}.lock", file_name(task_key))))?;
        Ok(TaskLock { task_key: fold_name(task_key), _file: file })
    }

    /// Adds the run unless it is there, and aborts the project's other runs that were left for 12 hours.
    pub fn record_start(&self, held: &TaskLock, run: &Started, now: Timestamp) -> Result<()> {
        let is_left = |run: &Run| {
            let started = run.started_at.parse();
            run.status == RunStatus::Running && started.is_ok_and(|at| now.duration_since(at) >= ABORT_AFTER)
        };
        self.change(held, run, now, |runs, own| {
            for (_, other) in runs.iter_mut().enumerate().filter(|(at, other)| *at != own && is_left(other)) {
                other.finish(RunStatus::Aborted, now);
            }
        })
    }

    /// Records a validation's outcome over any earlier end, so a run that was fixed stops being `failed`.
    pub fn settle(&self, held: &TaskLock, run: &Started, passed: bool, now: Timestamp) -> Result<()> {
        let status = if passed { RunStatus::Completed } else { RunStatus::Failed };
        self.change(held, run, now, |runs, own| runs[own].finish(status, now))
    }

    /// For a run whose state a lifecycle's log gives. One that was taken for abandoned may be running again.
    pub fn mirror(&self, held: &TaskLock, run: &Started, status: RunStatus, now: Timestamp) -> Result<()> {
        self.change(held, run, now, |runs, own| {
            runs[own].finish(status, now);
            runs[own].finished_at.take_if(|_| status == RunStatus::Running);
        })
    }

    /// A discussion takes a new run for each cycle, and only the last one is validated. The earlier ones have done their
    /// part once that one has published, and would otherwise be taken for abandoned.
    pub fn complete_earlier(&self, held: &TaskLock, run: &Started, now: Timestamp) -> Result<()> {
        self.change(held, run, now, |runs, own| {
            let last = runs[own].clone();
            let is_earlier = |run: &&mut Run| run.status == RunStatus::Running && run.comes_before(&last);
            runs.iter_mut().filter(is_earlier).for_each(|run| run.finish(RunStatus::Completed, now));
        })
    }

    /// Every project's runs, newest first. Needs no lock, since files are replaced whole.
    pub fn list(&self) -> Result<Vec<Run>> {
        let projects = self.home.join("projects");
        let folders = match fs::read_dir(&projects) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            folders => folders.map_err(Error::io("read", &projects))?,
        };
        let mut runs = Vec::new();
        for folder in folders {
            let folder = folder.map_err(Error::io("read", &projects))?.path();
            if folder.is_dir() {
                runs.extend(read(&folder.join(INDEX_FILE))?);
            }
        }
        runs.sort_by(|a, b| (&b.started_at, &b.run_id).cmp(&(&a.started_at, &a.run_id)));
        Ok(runs)
    }

    /// Gives `edit` the project's rows and the place of this run's, which is added if it is missing.
    fn change(
        &self,
        held: &TaskLock,
        run: &Started,
        now: Timestamp,
        edit: impl FnOnce(&mut [Run], usize),
    ) -> Result<()> {
        assert_eq!(held.task_key, fold_name(&run.task_key), "the lock is another task's");
        let run = Run::new(run, now);
        let path = self.home.join("projects").join(file_name(&run.project_id)).join(INDEX_FILE);
        let _central_lock = disk::lock(&self.home.join(".lock"))?;
        let stored = read(&path)?;
        let mut runs = stored.clone();
        let own = runs.iter().position(|other| other.is_same_run(&run)).unwrap_or_else(|| {
            runs.push(run);
            stored.len()
        });
        edit(&mut runs, own);
        if runs == stored {
            return disk::keep(&path);
        }
        let lines = [header()].into_iter().chain(runs.iter().map(|run| json!(run)));
        disk::replace(&path, lines.map(|line| line.to_string() + "\n").collect::<String>().as_bytes())
    }
}

impl Run {
    fn new(run: &Started, now: Timestamp) -> Self {
        let root = fs::canonicalize(&run.project_root).unwrap_or_else(|_| run.project_root.clone());
        Self {
            run_id: format!("{}/{}/r{:02}", run.task_key.replace(':', "/"), run.task_type, run.sequence),
            project_id: run.task_key.split(':').next().unwrap_or_default().into(),
            task_key: run.task_key.clone(),
            task_type: run.task_type.clone(),
            sequence: run.sequence,
            status: RunStatus::Running,
            started_at: sortable(now),
            finished_at: None,
            project_root: root.to_string_lossy().into(),
            run_manifest: run.run_manifest.clone(),
        }
    }

    /// Whether the project was moved or deleted. A folder that cannot be read may still hold it.
    pub fn is_project_gone(&self) -> bool {
        let store = Path::new(&self.project_root).join(STORE);
        fs::metadata(store)
            .is_err_and(|cause| matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory))
    }

    fn is_same_run(&self, other: &Self) -> bool {
        self.project_root == other.project_root
            && fold_name(&self.run_manifest) == fold_name(&other.run_manifest)
    }

    fn comes_before(&self, other: &Self) -> bool {
        (&self.project_root, &self.task_type) == (&other.project_root, &other.task_type)
            && fold_name(&self.task_key) == fold_name(&other.task_key)
            && self.sequence < other.sequence
    }

    fn finish(&mut self, status: RunStatus, now: Timestamp) {
        if self.status != status {
            self.status = status;
            self.finished_at = Some(sortable(now));
        }
    }
}

/// A start that a person can recognise, and a digest that keeps long or similar names apart.
pub fn file_name(name: &str) -> String {
    let name = fold_name(name);
    let start: String = name.chars().take(40).map(|it| if it.is_alphanumeric() { it } else { '-' }).collect();
    format!("{start}-{:.16x}", Sha256::digest(&name))
}

fn sortable(time: Timestamp) -> String {
    format!("{time:.3}")
}

fn header() -> Value {
    json!({"format": "okstra-run-index", "version": 1})
}

fn read(path: &Path) -> Result<Vec<Run>> {
    let bytes = match fs::read(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        bytes => bytes.map_err(Error::io("read", path))?,
    };
    let damaged = |number: usize| {
        Error::damaged(format!("Line {number} of {} is damaged.", path.display()))
            .hint("Mend the line, or delete the file: the runs themselves stay in their project.")
    };
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let mut lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    if let Some((number, line)) = lines.next()
        && serde_json::from_str::<Value>(line).map_err(|_| damaged(number))? != header()
    {
        let message = format!("A newer okstra or another program wrote {}.", path.display());
        return Err(Error::new("unknown-format", message)
            .hint("Upgrade okstra, or set OKSTRA_HOME to another folder."));
    }
    lines.map(|(number, line)| serde_json::from_str(line).map_err(|_| damaged(number))).collect()
}

#[cfg(test)]
mod tests {
    use tempfile::TempDir;
    use unicode_normalization::UnicodeNormalization;

    use super::RunStatus::{Aborted, Completed, Failed, Running};
    use super::*;

    fn run(task_key: &str, sequence: u32) -> Started {
        Started {
            task_key: task_key.into(),
            task_type: "discussion".into(),
            sequence,
            project_root: "/checkout".into(),
            run_manifest: format!("{task_key}/{sequence}.json"),
        }
    }

    fn minute(minutes: i64) -> Timestamp {
        Timestamp::from_second(minutes * 60).unwrap()
    }

    fn start(home: &TempDir, run: &Started, minutes: i64) -> Result<()> {
        let index = RunIndex::at(home.path());
        index.record_start(&index.lock_task(&run.task_key)?, run, minute(minutes))
    }

    fn settle(home: &TempDir, run: &Started, passed: bool) {
        let index = RunIndex::at(home.path());
        index.settle(&index.lock_task(&run.task_key).unwrap(), run, passed, minute(9)).unwrap();
    }

    /// Oldest first.
    fn statuses(home: &TempDir) -> Vec<RunStatus> {
        RunIndex::at(home.path()).list().unwrap().iter().rev().map(|run| run.status).collect()
    }

    #[test]
    fn the_last_validation_settles_a_run_and_a_resent_start_changes_nothing() {
        let (home, run) = (TempDir::new().unwrap(), run("shop:main:a", 7));
        start(&home, &run, 0).unwrap();
        settle(&home, &run, false);
        start(&home, &run, 1).unwrap();
        assert_eq!(statuses(&home), [Failed]);
        settle(&home, &run, true);
        assert_eq!(statuses(&home), [Completed]);
        assert_eq!(RunIndex::at(home.path()).list().unwrap()[0].run_id, "shop/main/a/discussion/r07");
    }

    #[test]
    fn a_start_aborts_only_its_own_projects_runs_left_for_twelve_hours() {
        let home = TempDir::new().unwrap();
        for (minutes, key) in
            (0..).zip(["bank:main:a", "shop:main:done", "shop:main:left", "shop:main:fresh"])
        {
            start(&home, &run(key, 1), minutes).unwrap();
        }
        settle(&home, &run("shop:main:done", 1), true);
        start(&home, &run("Shop:main:new", 1), 12 * 60 + 2).unwrap();
        assert_eq!(statuses(&home), [Running, Completed, Aborted, Running, Running]);
    }

    #[test]
    fn two_checkouts_of_a_project_keep_their_own_rows() {
        let (home, first) = (TempDir::new().unwrap(), run("shop:main:a", 1));
        start(&home, &first, 0).unwrap();
        settle(&home, &Started { project_root: "/clone".into(), ..first }, true);
        assert_eq!(statuses(&home), [Running, Completed]);
    }

    #[test]
    fn concurrent_starts_of_long_korean_tasks_are_all_kept() {
        let home = &TempDir::new().unwrap();
        let long = "결제한도".repeat(30);
        std::thread::scope(|scope| {
            for number in 0..16 {
                let run = run(&format!("{long}:main:{long}{}", number % 4), number);
                scope.spawn(move || start(home, &run, 0).unwrap());
            }
        });
        assert_eq!(statuses(home), [Running; 16]);
    }

    #[test]
    fn a_task_has_one_lock_however_its_key_is_written() {
        assert_eq!(file_name("Shop:main:한도"), file_name(&"shop:main:한도".nfd().collect::<String>()));
        assert_ne!(file_name("p:feature-8:email"), file_name("p:feature:8-email"));
    }

    #[test]
    fn a_damaged_or_newer_index_is_reported_and_left_alone() {
        let home = TempDir::new().unwrap();
        let path = home.path().join("projects").join(file_name("shop")).join(INDEX_FILE);
        for (content, cause) in
            [(format!("{}\n{{\"run", header()), "Line 2"), (r#"{"version":2}"#.into(), "newer")]
        {
            disk::replace(&path, content.as_bytes()).unwrap();
            assert!(start(&home, &run("shop:main:a", 1), 0).unwrap_err().message.contains(cause));
            assert_eq!(fs::read_to_string(&path).unwrap(), content);
        }
    }
}
