//! Holds a lifecycle's records against its rules, from the log alone.

use super::building::gates::{self, Step};
use super::handoff;
use super::integrity::require_unedited;
use super::outside::Outside;
use super::session::Session;
use super::state::Lifecycle;
use super::state::build::Build;
use super::status;
use super::view::View;
use super::{decisions, derived, plan};
use crate::base::error::{Error, Result};
use crate::base::wit::Call;
use crate::model::lifecycle::{LifecycleEvent, ReplayedLifecycle, ResolveChoice};
use crate::model::{RecordId, TaskKey, TaskType, USER};
use crate::store::io::{Folder, Host};
use crate::store::log::{Line, Log, Record};
use crate::store::tasks::task_folder;

/// Why okstra would not have written this record after those before it.
fn fault(state: &Lifecycle, Record { event, origin, .. }: &Record<LifecycleEvent>) -> Option<String> {
    match event {
        LifecycleEvent::Planned(written) if written.requirements != state.requirements() => {
            Some("is a plan for other requirements than the task had".into())
        }
        LifecycleEvent::Planned(written) => {
            plan::validity::fault(&written.map, &state.requirements_to_plan())
                .map(|fault| format!("cannot stand, since {fault}"))
        }
        LifecycleEvent::Approved(_)
        | LifecycleEvent::Answered(_)
        | LifecycleEvent::Waived(_)
        | LifecycleEvent::HandedOff(_)
            if origin.author != USER =>
        {
            Some("is not the user's".into())
        }
        LifecycleEvent::Approved(approval) => state
            .current_plan()
            .is_none_or(|planned| planned.digest != approval.digest)
            .then(|| "approves another plan than the one before it".into()),
        LifecycleEvent::Answered(answer) => decisions::answering(state, answer.question, answer.text.clone())
            .is_err()
            .then(|| "answers no open question".into()),
        LifecycleEvent::Selected(selection) => decisions::selecting(state, selection.number)
            .is_err()
            .then(|| "selects no option that was offered".into()),
        LifecycleEvent::Resolved(resolution) if resolution.choice == ResolveChoice::Allow => {
            let build = resolution.of.as_ref().map(|key| state.build(key));
            let is_wrong =
                origin.author != USER || build.is_some_and(|build| !build.is_some_and(Build::can_be_allowed));
            is_wrong.then(|| "allows what the user cannot allow".into())
        }
        LifecycleEvent::StageBegun(begun) => {
            let is_planned =
                state.slots().iter().any(|slot| slot.key == begun.build && slot.stage.id == begun.stage);
            (!is_planned || state.phase != TaskType::Implementation)
                .then(|| "begins a stage that no approved plan has".into())
        }
        LifecycleEvent::StageDone(end) => {
            let view = View { state, outside: &Outside::default(), machine: None };
            let has_passed =
                |build| matches!(gates::next(view, build).1, Step::Finish(due) if due.made == end.made);
            (!state.build(&end.build).is_some_and(has_passed))
                .then(|| "ends a stage that has not passed its gates".into())
        }
        LifecycleEvent::HandedOff(sent) => {
            (!handoff::is_accepted(state, sent)).then(|| "hands off a commit that was not accepted".into())
        }
        _ => None,
    }
}

fn take(state: &mut Lifecycle, record: Record<LifecycleEvent>, problems: &mut Vec<String>) {
    problems.extend(fault(state, &record).map(|fault| format!("{} {fault}.", record.id)));
    state.evolve(record.origin, record.event);
}

/// How many records the lifecycle has, and the problems of those and of the current plan's files.
pub fn verified(host: &dyn Host, call: &Call) -> Result<(u32, Vec<String>)> {
    let (task, folder) = task_folder(host, call)?;
    verified_in(host, call, &task, folder)
}

/// For a task whose folder is at hand.
pub fn verified_in(
    host: &dyn Host,
    call: &Call,
    task: &TaskKey,
    folder: Folder,
) -> Result<(u32, Vec<String>)> {
    let session = Session::as_logged_in(host, call, task, folder, None)?;
    let (mut state, mut problems) = (Lifecycle::new(&session.state.task), Vec::new());
    Log::read(&session.folder, &session.state.task, &mut |record, _| {
        take(&mut state, record, &mut problems)
    })?;
    if let Some(planned) = state.current_plan() {
        match require_unedited(&session, planned) {
            Err(error) if error.code == "plan-changed" => problems.push(error.message),
            other => other?,
        }
        let file = derived::plan_manifest(&session.folder, planned)?.and_then(|run| run.plan);
        if file.is_some_and(|file| file.approved) && planned.approval.is_none() {
            problems.push(format!(
                "The manifest of planning run {} has an approval that the log lacks.",
                planned.sequence
            ));
        }
    }
    Ok((session.log.count(), problems))
}

/// The task of a lifecycle's log. None for any other text, since such a log begins with its brief.
pub fn task_of(records: &str) -> Option<TaskKey> {
    let first = records.trim_start_matches('\u{feff}').lines().find(|line| !line.trim().is_empty())?;
    let line = Line::<LifecycleEvent>::parse(first, String::new).ok()?;
    TaskKey::parse(&line.task).ok().filter(|_| matches!(line.record.event, LifecycleEvent::Briefed(_)))
}

pub fn replay(task: &TaskKey, records: &str, until: Option<String>) -> Result<ReplayedLifecycle> {
    let until = until.map(|id| id.parse::<RecordId>()).transpose()?;
    let (mut state, mut problems, mut reached) = (Lifecycle::new(task), Vec::new(), false);
    Log::read_text(records, task, "The log", &mut |record: Record<LifecycleEvent>, _| {
        if !reached {
            reached = Some(record.id) == until;
            take(&mut state, record, &mut problems);
        }
    })?;
    if let Some(id) = until.filter(|_| !reached) {
        return Err(Error::new("unknown-record", format!("The log has no record {id}.")));
    }
    let status = status::of(View { state: &state, outside: &Outside::default(), machine: None });
    Ok(ReplayedLifecycle { status, problems })
}
