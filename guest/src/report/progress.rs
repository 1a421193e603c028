//! How far a task has come, for a manager: references only, read without a lock (DS-48).

use serde_json::Value;

use crate::base::error::Result;
use crate::base::text;
use crate::base::wit::{Call, ChildLink};
use crate::engine::runs;
use crate::followup::brief::validate;
use crate::lifecycle::session::{is_started, read_in};
use crate::lifecycle::status;
use crate::model::lifecycle::PhaseState;
use crate::model::{
    BriefPin, BriefValidation, ChildProgress, ChildState, Event, Kinds, LinkState, Manifest, TaskProgress,
    TaskState, TaskType,
};
use crate::store::io::{Folder, Host};
use crate::store::tasks::task_folder;

/// In the order of the phases, and within a phase oldest first.
pub fn follow_up_runs(folder: &Folder) -> Result<Vec<Manifest>> {
    Ok(TaskType::PHASES
        .into_iter()
        .map(|phase| runs::all(folder, phase))
        .collect::<Result<Vec<_>>>()?
        .concat())
}

pub fn of_task(host: &dyn Host, call: &Call, brief_path: Option<String>) -> Result<TaskProgress> {
    let ((task, folder), source) = (task_folder(host, call)?, Folder::source(host)?);
    let runs = follow_up_runs(&folder)?;
    let status = is_started(&folder)?.then(|| read_in(host, &task, &folder, status::of)).transpose()?;
    let (progress, task_type) = match runs.last() {
        _ if folder.exists(Event::FILE)? => (TaskState::Discussion, TaskType::Discussion),
        // The log knows when an approved plan no longer stands, and its manifest does not.
        _ if let Some(status) = &status => {
            let is_planned = status.plan.as_ref().is_some_and(|plan| plan.approved);
            let phase = status.workflow.current_phase.unwrap_or(TaskType::Discovery);
            (if is_planned { TaskState::Planned } else { TaskState::InProgress }, phase)
        }
        // DS-37: a follow-up begins with requirements discovery.
        None => (TaskState::NotStarted, TaskType::Discovery),
        Some(run) if run.plan.as_ref().is_some_and(|plan| plan.approved) => {
            (TaskState::Planned, run.task_type)
        }
        Some(run) => (TaskState::InProgress, run.task_type),
    };
    let namesake = format!(".okstra/briefs/{}/{}.md", task.group, task.task);
    // A run knows a brief from outside the project by its name alone, so that one may not exist here.
    let candidates = used_brief(&folder, &runs)?.into_iter().chain([namesake]);
    let brief_path = brief_path.or(candidates.into_iter().find(|path| source.exists(path).unwrap_or(false)));
    let brief = brief_path.as_ref().map(|path| match source.text(path, text::LIMIT) {
        Ok(Some(brief)) => validate::validate(&brief),
        Ok(None) => BriefValidation { problems: vec!["It is missing.".into()], ..Default::default() },
        Err(error) => BriefValidation { problems: vec![error.message], ..Default::default() },
    });
    let logged_run = status.as_ref().and_then(|status| Some(status.runs.last()?.name.run_manifest.clone()));
    let (latest_run, workflow) =
        (logged_run.or(runs.last().map(Manifest::path)), status.map(|it| it.workflow));
    Ok(TaskProgress { task_key: task, progress, task_type, latest_run, brief_path, brief, workflow })
}

/// DS-48 to DS-50. `link` is what the child's discussion says of it, and a `brief_path` comes before the link's.
pub fn of_child(
    host: &dyn Host,
    call: &Call,
    brief_path: Option<String>,
    link: Option<ChildLink>,
) -> Result<ChildProgress> {
    let link_state = link.as_ref().map(|link| link.state.parse::<LinkState>()).transpose()?;
    let (link_reason, linked_brief) = link.map_or((None, None), |link| (link.reason, link.brief_path));
    let task = of_task(host, call, brief_path.or(linked_brief))?;
    let unusable = task.brief_path.as_ref().zip(task.brief.as_ref()).filter(|(_, brief)| !brief.ok);
    let brief_problem =
        unusable.map(|(path, brief)| format!("{path} is not a usable brief. {}", brief.problems.join(" ")));
    let handoff = task.workflow.as_ref().and_then(|workflow| workflow.phase_states.get(&TaskType::Handoff));
    let is_handed_off = handoff == Some(&PhaseState::Completed);
    let (state, reason) = match task.progress {
        // A discussion settles what to build, so it is never done work, however complete it is.
        TaskState::Discussion => (ChildState::Discussion, None),
        // Where the work is done elsewhere, only the user's `retire` says that it is over.
        _ if link_state == Some(LinkState::Retired) => (ChildState::Done, link_reason),
        _ if brief_problem.is_some() => (ChildState::Unknown, brief_problem.clone()),
        _ if is_handed_off && link_state != Some(LinkState::Unknown) => {
            (ChildState::Done, Some("It is handed off.".into()))
        }
        _ if link_state == Some(LinkState::Unknown) => (ChildState::Unknown, link_reason),
        TaskState::NotStarted => (ChildState::NotStarted, None),
        TaskState::InProgress => (ChildState::InProgress, None),
        TaskState::Planned => (ChildState::Planned, None),
    };
    let pin =
        task.brief.as_ref().and_then(|brief| brief.pin.as_ref()).filter(|_| state != ChildState::Unknown);
    let discussion_revision_ref = pin.map(BriefPin::revision_ref);
    Ok(ChildProgress { task, state, reason, brief_problem, discussion_revision_ref })
}

fn used_brief(folder: &Folder, runs: &[Manifest]) -> Result<Option<String>> {
    let Some(run) = runs.iter().rfind(|run| run.input_path.is_some() || run.lifecycle_stem.is_some()) else {
        return Ok(None);
    };
    let inputs = folder.json::<Value>(&runs::file(run.task_type, "run-inputs", run.sequence))?;
    Ok(inputs.and_then(|inputs| Some(inputs["taskBrief"].as_str()?.into())))
}
