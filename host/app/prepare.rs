//! The one way in which a run is prepared, whichever front asks for it (DS-51).

use std::path::Path;

use super::runs;
use crate::base::error::{Result, Warn};
use crate::base::{disk, text};
use crate::client::task::Task;
use crate::client::{DiscussionRun, EditorChoice, Worker};
use crate::model::{PreparedDiscussion, PreparedFollowUp, RecordedPlan, TaskType};
use crate::workers::{Spec, Workers};

/// Each choice that the user leaves out stays as the task's last run had it.
#[derive(Default)]
pub struct Roster {
    pub workers: Vec<String>,
    pub editor: Option<String>,
    pub report_writer: Option<String>,
    pub lead: Option<String>,
}

/// A run of either kind.
#[derive(serde::Serialize)]
#[serde(untagged)]
pub enum Prepared {
    Discussion(Box<PreparedDiscussion>),
    FollowUp(Box<PreparedFollowUp>),
}

fn worker(spec: Spec) -> Worker {
    Worker { provider: spec.name, model: spec.model }
}

fn looks_like_a_path(start: &str) -> bool {
    let (path, is_one_word) = (Path::new(start), !start.contains(|c: char| c.is_whitespace() || c == ':'));
    path.is_file()
        || (is_one_word && (start.contains('/') || path.extension().is_some_and(|it| !it.is_empty())))
}

pub fn discussion(task: &Task, start: &str, roster: &Roster, warn: Warn) -> Result<PreparedDiscussion> {
    let known = Workers::load(&disk::home()?, &task.project.root)?;
    let named = |typed: &String| known.spec(typed).map(worker);
    let file = task.project.relative(Path::new(start)).filter(|file| task.project.root.join(file).is_file());
    if file.is_none() && looks_like_a_path(start) {
        let place = if Path::new(start).is_file() { "outside the project" } else { "no file of the project" };
        warn(&format!("{start} is {place}, so it is taken as a description and is not read."));
    }
    let run = DiscussionRun {
        start: file.unwrap_or(start.into()),
        workers: roster.workers.iter().map(named).collect::<Result<_>>()?,
        default_workers: known.default_roster().into_iter().map(worker).collect(),
        report_writer: roster.report_writer.as_ref().map(named).transpose()?,
        lead: roster.lead.clone(),
        rounds: known.rounds(),
    };
    let choice = EditorChoice {
        named: roster.editor.as_ref().map(|typed| known.editor(typed).map(worker)).transpose()?,
        configured: known.configured_editor().map(worker),
        agents: known.built_in_agents(),
    };
    task.prepare_with_editor(&run, &choice)
        .inspect(|prepared| runs::note_start(task, &prepared.run.name, warn))
}

/// Prepares the discussion's next run, with these workers or else with the last run's. It takes the task and gives it
/// back under the new run, so that no caller can go on under the old one by mistake.
pub fn continuation(task: Task, workers: Vec<String>, warn: Warn) -> Result<Task> {
    continuation_with(task, &Roster { workers, ..Roster::default() }, warn)
}

pub fn continuation_with(task: Task, roster: &Roster, warn: Warn) -> Result<Task> {
    discussion(&task, &task.key.to_string(), roster, warn)?;
    Ok(task.in_run(None))
}

pub fn follow_up(task: &Task, task_type: TaskType, brief: &Path, warn: Warn) -> Result<PreparedFollowUp> {
    let text = text::read_argument(&task.project.locate(brief), text::LIMIT)?;
    // The run's inputs are committed, so a brief from elsewhere is known by its name alone.
    let name = task
        .project
        .relative(brief)
        .unwrap_or_else(|| brief.file_name().unwrap_or_default().to_string_lossy().into());
    let prepared = task.prepare_follow_up(task_type, &name, &text)?;
    runs::note_start(task, &prepared.run.name, warn);
    prepared.warnings.iter().for_each(|warning| warn(warning));
    Ok(prepared)
}

pub fn add_plan(task: &Task, plan: &str, warn: Warn) -> Result<RecordedPlan> {
    task.add_plan(plan).inspect(|added| runs::note_start(task, &added.run.name, warn))
}

pub fn approve_plan(task: &Task, warn: Warn) -> Result<RecordedPlan> {
    task.approve_plan().inspect(|approved| runs::note_end(task, &approved.run.name, true, warn))
}
