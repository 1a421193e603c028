//! The one way in which a run is prepared, whichever front asks for it (DS-51).

use std::path::Path;

use super::runs;
use crate::base::error::{Result, Warn};
use crate::base::{disk, git, text};
use crate::client::project::Project;
use crate::client::task::Task;
use crate::client::{DiscussionRun, EditorChoice, Worker};
use crate::model::lifecycle::GivenBrief;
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

/// The component reads a start file by its path from the project's root.
fn as_the_component_reads_it(project: &Project, start: &str) -> String {
    project
        .relative(Path::new(start))
        .filter(|file| project.root.join(file).is_file())
        .unwrap_or(start.into())
}

/// Prepares a run of this task's discussion, whether it exists or not.
pub fn discussion(task: &Task, start: &str, roster: &Roster, warn: Warn) -> Result<PreparedDiscussion> {
    let (run, editor) = request(&task.project, start, roster)?;
    Ok(announced(task, start, task.prepare_with_editor(&run, &editor)?, warn))
}

/// Begins a discussion in a new task, which is named after its start input.
pub fn new_discussion(
    project: &Project,
    start: &str,
    roster: &Roster,
    warn: Warn,
) -> Result<(Task, PreparedDiscussion)> {
    let (run, editor) = request(project, start, roster)?;
    loop {
        let task = project.new_task_for(&run.start)?;
        match task.prepare_new(&run, &editor) {
            // The task that took the name now has a folder, so the next name is another.
            Err(error) if error.code == "task-taken" => {}
            prepared => {
                let prepared = announced(&task, start, prepared?, warn);
                return Ok((task, prepared));
            }
        }
    }
}

fn announced(task: &Task, start: &str, mut prepared: PreparedDiscussion, warn: Warn) -> PreparedDiscussion {
    // The component cannot see outside the project, so it would only say that there is no such file.
    if Path::new(start).is_file() && task.project.relative(Path::new(start)).is_none() {
        prepared.warnings =
            vec![format!("{start} is outside the project, so it is taken as a description and is not read.")];
    }
    let file = &prepared.run_inputs.discussion_start;
    if task.project.root.join(file).is_file() && git::rule_that_ignores(&task.project.root, &[file]).is_some()
    {
        let folder = task.key.path("");
        prepared.warnings.push(format!(
            "git ignores {file}, but its text is now in {folder}, which is meant to be committed."
        ));
    }
    prepared.warnings.iter().for_each(|warning| warn(warning));
    runs::note_start(task, &prepared.run.name, warn);
    prepared
}

fn request(project: &Project, start: &str, roster: &Roster) -> Result<(DiscussionRun, EditorChoice)> {
    let known = Workers::load(&disk::home()?, &project.root)?;
    let named = |typed: &String| known.spec(typed).map(worker);
    let run = DiscussionRun {
        start: as_the_component_reads_it(project, start),
        workers: roster.workers.iter().map(named).collect::<Result<_>>()?,
        default_workers: known.default_roster().into_iter().map(worker).collect(),
        report_writer: roster.report_writer.as_ref().map(named).transpose()?,
        lead: roster.lead.clone(),
        rounds: known.rounds(),
    };
    let choice = EditorChoice {
        named: roster.editor.as_ref().map(|typed| known.editor(typed).map(worker)).transpose()?,
        configured: known.configured_editor().map(worker),
        agents: known.agents(),
    };
    Ok((run, choice))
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

pub fn read_brief(project: &Project, brief: &Path) -> Result<GivenBrief> {
    let text = text::read_argument(&project.locate(brief), text::LIMIT)?;
    // A run's inputs are committed, so a brief from elsewhere is known by its name alone.
    let name = || brief.file_name().unwrap_or_default().to_string_lossy().into();
    Ok(GivenBrief { path: project.relative(brief).unwrap_or_else(name), text })
}

pub fn follow_up(task: &Task, task_type: TaskType, brief: &Path, warn: Warn) -> Result<PreparedFollowUp> {
    let GivenBrief { path, text } = read_brief(&task.project, brief)?;
    let prepared = task.prepare_follow_up(task_type, &path, &text)?;
    runs::note_start(task, &prepared.run.name, warn);
    prepared.warnings.iter().for_each(|warning| warn(warning));
    Ok(prepared)
}

pub fn add_plan(task: &Task, plan: &str, warn: Warn) -> Result<RecordedPlan> {
    task.add_plan(plan).inspect(|added| runs::note_start(task, &added.run.name, warn))
}
