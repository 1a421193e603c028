//! A follow-up's plans, and the user's approval of one.

use serde_json::json;

use crate::base::error::{Error, Result};
use crate::base::wit::Call;
use crate::base::{markdown, text};
use crate::engine::runs;
use crate::model::{Manifest, NextStep, Plan, RecordedPlan, Step, TaskKey, TaskType};
use crate::store::io::{Folder, Host};
use crate::store::tasks::task_folder;

impl Plan {
    pub fn file(sequence: u32) -> String {
        format!("runs/{}/plans/plan-{sequence:03}.md", TaskType::Planning)
    }

    /// A copy under a name that no formatter knows, by which a formatter's work is told from an edit.
    pub fn copy(sequence: u32) -> String {
        format!("{}.as-added", Self::file(sequence))
    }

    /// Writes the plan of this planning run, which is not approved yet.
    pub fn store(folder: &Folder, task: &TaskKey, sequence: u32, plan: &str) -> Result<Self> {
        folder.replace(&Self::file(sequence), plan)?;
        folder.replace(&Self::copy(sequence), plan)?;
        Ok(Self {
            path: task.path(&Self::file(sequence)),
            digest: text::digest(plan),
            approved: false,
            approved_at: None,
            approved_by: None,
        })
    }

    /// An approval holds only for the words that were added.
    pub fn text(&self, folder: &Folder, sequence: u32, task: &TaskKey) -> Result<String> {
        let is_as_added = |text: &String| text::digest(text) == self.digest;
        let added = match folder.text(&Self::file(sequence), text::LIMIT)? {
            Some(stored) if !is_as_added(&stored) => {
                let copy = folder.text(&Self::copy(sequence), text::LIMIT)?;
                copy.filter(|copy| is_as_added(copy) && markdown::says_the_same(copy, &stored))
            }
            stored => stored,
        };
        added.ok_or_else(|| {
            Error::new(
                "plan-changed",
                format!("{} is missing, or was changed after it was added.", self.path),
            )
            .suggest(Step::AddPlan { is_amendment: false }.of(task))
        })
    }
}

/// Why an adoption cannot be completed yet, and the steps that would let it.
pub struct NoAmendedPlan {
    pub reason: String,
    pub steps: Vec<NextStep>,
}

impl From<NoAmendedPlan> for Error {
    fn from(missing: NoAmendedPlan) -> Self {
        missing.steps.into_iter().fold(Self::new("plan-not-approved", missing.reason), Self::suggest)
    }
}

/// DS-58: the latest approved plan after the run `after`, with its run's sequence number.
pub fn amended_plan<'a>(
    runs: &'a [Manifest],
    after: u32,
    target: &TaskKey,
) -> Result<(u32, &'a Plan), NoAmendedPlan> {
    let newer = runs.iter().filter(|run| run.sequence > after);
    let newer: Vec<_> = newer.filter_map(|run| Some((run.sequence, run.plan.as_ref()?))).collect();
    newer.iter().rfind(|(_, plan)| plan.approved).copied().ok_or_else(|| {
        let (lack, steps) = match newer.last() {
            Some((_, plan)) => (format!("{} is not approved", plan.path), vec![Step::ApprovePlan]),
            None => (
                "no amended plan has been added".into(),
                vec![Step::AddPlan { is_amendment: true }, Step::ApprovePlan],
            ),
        };
        // Where the planner wrote the last plan, it amends it too.
        let is_planned_by_run = runs.last().is_some_and(|run| run.lifecycle_stem.is_some());
        let steps = if is_planned_by_run { vec![Step::Run] } else { steps };
        NoAmendedPlan {
            reason: format!("{target} has no approved plan after planning run {after}: {lack}."),
            steps: steps.into_iter().map(|step| step.of(target)).collect(),
        }
    })
}

/// The digest is of the text as its file will give it back, which is without a BOM and with plain line ends.
fn as_read_back(plan: &str) -> Result<String> {
    if plan.contains('\0') {
        return Err(Error::new("not-text", "The plan has a NUL character."));
    }
    text::accept("plan", plan.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

pub fn add_plan(host: &dyn Host, call: &Call, plan: String) -> Result<RecordedPlan> {
    let ((task, folder), plan) = (task_folder(host, call)?, as_read_back(&plan)?);
    let _lock = host.lock()?;
    let mut run = Manifest::next(&folder, &task, TaskType::Planning, &call.now)?;
    run.plan = Some(Plan::store(&folder, &task, run.sequence, &plan)?);
    run.pin = runs::latest(&folder, TaskType::Planning)?.and_then(|last| last.pin);
    run.begin(&folder, &json!({"plan": task.path(&Plan::file(run.sequence))}))?;
    Ok(planned(&run, true))
}

pub fn approve_plan(host: &dyn Host, call: &Call) -> Result<RecordedPlan> {
    let (task, folder) = task_folder(host, call)?;
    let _lock = host.lock()?;
    let mut run = runs::all(&folder, TaskType::Planning)?
        .into_iter()
        .rfind(|run| run.plan.is_some())
        .ok_or_else(|| {
            Error::new("no-plan", format!("{task} has no plan."))
                .suggest(Step::AddPlan { is_amendment: false }.of(&task))
        })?;
    let unapproved = run.plan.as_mut().filter(|plan| !plan.approved);
    let created = unapproved.is_some();
    if let Some(plan) = unapproved {
        plan.text(&folder, run.sequence, &task)?;
        (plan.approved, plan.approved_at, plan.approved_by) =
            (true, Some(call.now.clone()), call.user_name.clone());
        run.save(&folder)?;
    }
    Ok(planned(&run, created))
}

pub fn planned(run: &Manifest, created: bool) -> RecordedPlan {
    let approved = run.plan.as_ref().is_some_and(|plan| plan.approved);
    let plan_path = run.plan.as_ref().map(|plan| plan.path.clone()).unwrap_or_default();
    RecordedPlan { run: run.prepared(), plan_path, approved, created }
}
