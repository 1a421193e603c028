//! How far a task has come, for a manager: references only, read without a lock (DS-48).

use serde_json::{Value, json};

use crate::error::{Result, words};
use crate::followup::validate::{self, Validation};
use crate::io::{Folder, Host};
use crate::log::Kinds;
use crate::records::Event;
use crate::runs::{self, Manifest, TaskType};
use crate::session::{Call, task_folder};
use crate::{text, views};

words!(Progress, "a task's progress" {
    Discussion = "discussion",
    NotStarted = "not-started",
    InProgress = "in-progress",
    Planned = "planned",
});

/// In the order of the phases, and within a phase oldest first.
pub fn follow_up_runs(folder: &Folder) -> Result<Vec<Manifest>> {
    Ok([runs::all(folder, TaskType::Discovery)?, runs::all(folder, TaskType::Planning)?].concat())
}

pub fn show(host: &dyn Host, call: &Call, brief_path: Option<String>) -> Result<String> {
    let ((task, folder), source) = (task_folder(host, call)?, Folder::source(host)?);
    let runs = follow_up_runs(&folder)?;
    let (progress, task_type) = match runs.last() {
        _ if folder.exists(Event::FILE)? => (Progress::Discussion, TaskType::Discussion),
        // DS-37.
        None => (Progress::NotStarted, TaskType::Discovery),
        Some(run) if run.plan.as_ref().is_some_and(|plan| plan.approved) => {
            (Progress::Planned, run.task_type)
        }
        Some(run) => (Progress::InProgress, run.task_type),
    };
    let namesake = format!(".okstra/briefs/{}/{}.md", task.group, task.task);
    // A run knows a brief from outside the project by its name alone, so that one may not exist here.
    let candidates = used_brief(&folder, &runs)?.into_iter().chain([namesake]);
    let brief_path = brief_path.or(candidates.into_iter().find(|path| source.exists(path).unwrap_or(false)));
    let brief = brief_path.as_ref().map(|path| match source.text(path, text::LIMIT) {
        Ok(Some(brief)) => validate::validate(&brief),
        Ok(None) => Validation { problems: vec!["It is missing.".into()], ..Default::default() },
        Err(error) => Validation { problems: vec![error.message], ..Default::default() },
    });
    Ok(views::model(&json!({
        "taskKey": task,
        "progress": progress,
        "taskType": task_type,
        "latestRun": runs.last().map(Manifest::path),
        "briefPath": brief_path,
        "brief": brief,
    })))
}

fn used_brief(folder: &Folder, runs: &[Manifest]) -> Result<Option<String>> {
    let Some(run) = runs.iter().rfind(|run| run.input_path.is_some()) else { return Ok(None) };
    let inputs = folder.json::<Value>(&runs::file(run.task_type, "run-inputs", run.sequence))?;
    Ok(inputs.and_then(|inputs| Some(inputs["taskBrief"].as_str()?.into())))
}
