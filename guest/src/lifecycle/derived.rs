//! The files that follow from the log: run manifests, each plan's text, and the task's manifest. Commands and programs
//! that know nothing of the log read them.

use serde_json::{Value, json};

use super::outside::Outside;
use super::plan;
use super::state::{Lifecycle, Planned, Run};
use super::status;
use super::view::View;
use crate::base::error::{OkUnlessIo, Result};
use crate::engine::runs;
use crate::model::{BriefPin, FORMAT, Lead, Manifest, Plan, TaskKey, TaskType};
use crate::store::io::{self, Folder};

impl Run {
    pub fn manifest(&self, task: &TaskKey) -> Manifest {
        let roster = self.settings.as_ref().map(|settings| &settings.roster);
        Manifest {
            format: FORMAT,
            task_key: task.clone(),
            task_type: self.begun.phase,
            sequence: self.begun.sequence,
            created_at: self.at.clone(),
            lead: Lead::Terminal,
            workers: roster.map(|roster| roster.analysers.clone()).unwrap_or_default(),
            report_writer: None,
            rounds: self.settings.as_ref().map_or(1, |settings| settings.rounds),
            input_path: None,
            pin: self.pin.clone(),
            plan: None,
            editor: roster.map(|roster| roster.editor.clone()),
            editor_is_chosen: self.settings.as_ref().is_some_and(|settings| settings.editor_is_chosen),
            lifecycle_stem: Some(self.begun.stem.clone()),
        }
    }
}

/// The number of the phase's next run. A manifest that a kill left without its record is used again.
pub fn next_sequence(folder: &Folder, state: &Lifecycle, phase: TaskType) -> Result<u32> {
    let logged = state.runs.iter().filter(|run| run.begun.phase == phase).map(|run| run.begun.sequence);
    let logged = logged.max().unwrap_or(0);
    let taken = runs::latest(folder, phase)?.map_or(0, |latest| {
        let is_orphan = latest.lifecycle_stem.is_some() && latest.plan.is_none() && latest.sequence > logged;
        latest.sequence - u32::from(is_orphan)
    });
    Ok(logged.max(taken).saturating_add(1))
}

/// This comes before the run's record, so that `plan add` cannot take the same number after a kill.
pub fn write_run(folder: &Folder, state: &Lifecycle, run: &Run) -> Result<()> {
    let inputs = json!({
        "taskBrief": state.brief.as_ref().and_then(|brief| brief.path.as_ref()),
        "discussionRevisionRef": run.pin.as_ref().map(BriefPin::revision_ref),
    });
    run.manifest(&state.task).begin(folder, &inputs)
}

pub fn plan_manifest(folder: &Folder, planned: &Planned) -> Result<Option<Manifest>> {
    folder.json(&runs::file(TaskType::Planning, "run-manifest", planned.sequence))
}

fn renew_plan(folder: &Folder, state: &Lifecycle, planned: &Planned) -> Result<()> {
    let Some(run) = state.run_of(planned) else { return Ok(()) };
    let (stored, mut manifest) = (plan_manifest(folder, planned)?, run.manifest(&state.task));
    // After a merge the number may be that of a prose plan, which is the user's.
    if stored.as_ref().is_some_and(|stored| stored.lifecycle_stem.is_none()) {
        return Ok(());
    }
    let own = stored.as_ref().filter(|stored| stored.lifecycle_stem == manifest.lifecycle_stem);
    let file = match own.and_then(|own| own.plan.clone()) {
        Some(file) => file,
        None => Plan::store(folder, &state.task, planned.sequence, &plan::text::whole(state, &planned.plan))?,
    };
    let approval = planned.approval.clone();
    manifest.plan = Some(Plan {
        approved: approval.is_some(),
        approved_by: approval.as_ref().and_then(|origin| origin.author_name.clone()),
        approved_at: approval.map(|origin| origin.at),
        ..file
    });
    if io::compact(&stored) == io::compact(&manifest) { Ok(()) } else { manifest.save(folder) }
}

pub fn renew(folder: &Folder, state: &Lifecycle, outside: &Outside) -> Result<()> {
    state.plans.iter().try_for_each(|planned| renew_plan(folder, state, planned))?;
    let latest = state.runs.last().map(|run| run.manifest(&state.task));
    let wanted = json!({
        "format": FORMAT,
        "taskKey": state.task,
        "taskType": latest.as_ref().map_or(state.phase, |run| run.task_type),
        "latestRun": latest.as_ref().map(Manifest::path),
        // The file is committed, so it says nothing that depends on this machine.
        "workflow": status::workflow_of(View { state, outside, machine: None }),
    });
    let stored = folder.json::<Value>(runs::TASK_MANIFEST).ok_unless_io()?.flatten();
    if stored.as_ref() == Some(&wanted) { Ok(()) } else { folder.replace_json(runs::TASK_MANIFEST, &wanted) }
}
