//! Whether a plan is still the one that was written. Its records and files can be edited, and can come with a clone.

use super::session::Session;
use super::state::Planned;
use super::{derived, plan};
use crate::base::error::{Error, OkUnlessIo, Result};
use crate::base::text;
use crate::engine::ledger::RunFolder;
use crate::model::lifecycle::{Duty, Reply};
use crate::model::{Plan, TaskType};

fn changed(session: &Session, message: String) -> Error {
    let reject = session.state.task.lifecycle_command("plan reject", "--text 'WHAT TO CHANGE'");
    Error::new("plan-changed", message).hint(reject)
}

/// okstra records no invalid plan, so only an edit of the log brings one about.
pub fn require_valid(session: &Session, planned: &Planned) -> Result<()> {
    match plan::validity::fault(&planned.plan.map, &session.state.requirements_to_plan()) {
        Some(fault) => Err(changed(session, format!("{} cannot be approved, since {fault}.", planned.id))),
        None => Ok(()),
    }
}

pub fn require_unedited(session: &Session, planned: &Planned) -> Result<()> {
    require_unedited_file(session, planned)?;
    require_unedited_record(session, planned)
}

/// The stages in the log are what is built. Whoever edits the file means something else, and must be told.
fn require_unedited_file(session: &Session, planned: &Planned) -> Result<()> {
    let task = &session.state.task;
    let Some(file) = derived::plan_manifest(&session.folder, planned)?.and_then(|run| run.plan) else {
        return Ok(());
    };
    if file.text(&session.folder, planned.sequence, task).ok_unless_io()?.is_some() {
        return Ok(());
    }
    let [copy, path] =
        [task.path(&Plan::copy(planned.sequence)), file.path.clone()].map(|path| text::shell_word(&path));
    let message =
        format!("{} is missing or was edited, and an edit there does not change the plan.", file.path);
    Err(changed(session, message).hint(format!("To undo the edit: cp {copy} {path}")))
}

/// After an edit of the log, the plan's file would show other stages than those that are built. The record is held
/// against the planner's replies, because the file's wording differs between releases. Without them nothing can be said.
fn require_unedited_record(session: &Session, planned: &Planned) -> Result<()> {
    let Some(run) = session.state.run_of(planned) else { return Ok(()) };
    let ledgers = RunFolder::of(&session.folder, TaskType::Planning).ledgers::<Duty>().ok_unless_io()?;
    let of_the_run = ledgers.into_iter().flatten().filter(|it| run.has_invocation(&it.invocation));
    let written: Vec<_> = of_the_run
        .filter_map(|ledger| match ledger.reply {
            Some(Reply::Plan { map, .. }) => Some(map.with_ids_of(&planned.plan.requirements)),
            _ => None,
        })
        .collect();
    if written.is_empty() || written.contains(&planned.plan.map) {
        return Ok(());
    }
    Err(changed(
        session,
        format!("The plan in the record {} is not the one that the planner wrote.", planned.id),
    ))
}
