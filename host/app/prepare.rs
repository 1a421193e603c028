//! The one way in which a run is prepared, whichever front asks for it (DS-51).

use std::path::Path;

use serde_json::Value;

use crate::base::error::Result;
use crate::base::{disk, text};
use crate::client::json::Model;
use crate::client::task::{Task, call};
use crate::home::run_index::{RunIndex, Started};
use crate::runtime::bindings::exported::tasks::{DiscussionRun, Worker};
use crate::workers::{Spec, Workers};

/// What is left out stays as the task's last run had it.
#[derive(Default)]
pub struct Roster {
    pub workers: Vec<String>,
    pub report_writer: Option<String>,
    pub lead: Option<String>,
}

fn worker(spec: Spec) -> Worker {
    Worker { provider: spec.name, model: spec.model }
}

fn looks_like_a_path(start: &str) -> bool {
    let (path, is_one_word) = (Path::new(start), !start.contains(|c: char| c.is_whitespace() || c == ':'));
    path.is_file()
        || (is_one_word && (start.contains('/') || path.extension().is_some_and(|it| !it.is_empty())))
}

pub fn discussion(task: &Task, start: &str, roster: &Roster) -> Result<Value> {
    let known = Workers::load(&disk::home()?, &task.project.root)?;
    let named = |typed: &String| known.spec(typed).map(worker);
    let file = task.project.relative(Path::new(start)).filter(|file| task.project.root.join(file).is_file());
    if file.is_none() && looks_like_a_path(start) {
        let place = if Path::new(start).is_file() { "outside the project" } else { "no file of the project" };
        text::warn(format!("{start} is {place}, so it is taken as a description and is not read."));
    }
    let run = DiscussionRun {
        start: file.unwrap_or(start.into()),
        workers: roster.workers.iter().map(named).collect::<Result<_>>()?,
        default_workers: known.default_roster().into_iter().map(worker).collect(),
        report_writer: roster.report_writer.as_ref().map(named).transpose()?,
        lead: roster.lead.clone(),
        rounds: known.rounds(),
    };
    call!(task.write_as_user(), tasks.call_prepare_discussion(&run)).inspect(|run| index(task, run, None))
}

pub fn continuation(task: &Task, workers: Vec<String>) -> Result<Value> {
    discussion(task, &task.key, &Roster { workers, ..Roster::default() })
}

pub fn follow_up(task: &Task, task_type: &str, brief: &Path) -> Result<Value> {
    let text = text::read_argument(&task.project.locate(brief), text::LIMIT)?;
    // The run's inputs are committed, so a brief from elsewhere is known by its name alone.
    let name = task
        .project
        .relative(brief)
        .unwrap_or_else(|| brief.file_name().unwrap_or_default().to_string_lossy().into());
    call!(task.write(), tasks.call_prepare_follow_up(task_type, &name, &text))
        .inspect(|run| index(task, run, None))
}

/// Notes a run's start in the run index or, given the outcome of its validation, settles its row. The index is
/// one person's convenience, so its trouble is only a warning.
pub fn index(task: &Task, run: &Value, passed: Option<bool>) {
    let started = Started {
        task_key: task.key.clone(),
        task_type: run.text("taskType").into(),
        sequence: run["sequence"].as_u64().unwrap_or_default() as u32,
        project_root: task.project.root.clone(),
        run_manifest: run.text("runManifest").into(),
    };
    let note = || {
        let (index, now) = (RunIndex::at(&disk::home()?), jiff::Timestamp::now());
        let held = index.lock_task(&task.key)?;
        match passed {
            None => index.record_start(&held, &started, now),
            Some(passed) => index.settle(&held, &started, passed, now),
        }
    };
    if let Err(error) = note() {
        text::warn(format!("The run index was not updated. {error}"));
    }
}
