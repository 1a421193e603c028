//! Showing a plan, and the user's approval of it. The task's latest plan may be a generated one, or prose from
//! `plan add`.

use super::decisions::no_plan;
use super::due::{Due, Stop};
use super::session::{Session, is_started, parse};
use super::state::Planned;
use super::{derived, integrity, plan, status};
use crate::base::error::{Error, Result};
use crate::base::wit::Call;
use crate::followup::plans;
use crate::model::lifecycle::{
    Approval, ApprovedPlan, ChecksNeed, Decided, LifecycleEvent, Machine, ShownPlan, Work,
};
use crate::model::{Manifest, Plan, RecordedPlan, USER};
use crate::store::io::Host;
use crate::store::tasks::task_folder;

/// None where a generated plan is newer.
fn latest_prose<'a>(session: &'a Session) -> Option<&'a Manifest> {
    session.outside.prose_after(session.state.plans.last().map_or(0, |planned| planned.sequence))
}

fn current_plan<'a>(session: &'a Session) -> Result<&'a Planned> {
    session.state.current_plan().ok_or_else(|| no_plan(&session.state).hint(session.status().next))
}

pub fn show(host: &dyn Host, call: &Call) -> Result<ShownPlan> {
    let session = Session::read(host, call, None)?;
    let (state, task_key) = (&session.state, session.state.task.clone());
    if let Some((file, sequence)) =
        latest_prose(&session).and_then(|run| Some((run.plan.clone()?, run.sequence)))
    {
        let text = file.text(&session.folder, sequence, &task_key)?;
        let Plan { path: plan_path, approved, digest, .. } = file;
        return Ok(ShownPlan {
            task_key,
            plan_path,
            approved,
            digest,
            overview: text.clone(),
            text,
            plan: None,
            checks: None,
        });
    }
    let planned = current_plan(&session)?;
    Ok(ShownPlan {
        plan_path: status::plan_path(&task_key, planned),
        task_key,
        approved: planned.approval.is_some(),
        digest: planned.digest.clone(),
        text: plan::text::whole(state, &planned.plan),
        overview: plan::text::overview(state, &planned.plan),
        plan: Some(planned.plan.clone()),
        checks: state.confirmed_checks().cloned(),
    })
}

/// The released export, for a host that keeps no permits.
pub fn approve_latest(host: &dyn Host, call: &Call) -> Result<RecordedPlan> {
    if !is_started(&task_folder(host, call)?.1)? {
        return plans::approve_plan(host, call);
    }
    Ok(approve_on(host, call, None, None)?.run)
}

/// `digest` is that of the plan which the user saw.
pub fn approve(
    host: &dyn Host,
    call: &Call,
    digest: Option<String>,
    machine: String,
) -> Result<ApprovedPlan> {
    approve_on(host, call, digest, Some(parse("machine", &machine)?))
}

fn require_seen(session: &Session, seen: Option<&str>, digest: &str) -> Result<()> {
    if seen.is_some_and(|seen| seen != digest) {
        let show = session.state.task.lifecycle_command("plan show", "");
        return Err(Error::new("stale-plan", "The plan is no longer the one that was shown.").hint(show));
    }
    Ok(())
}

fn approve_on(
    host: &dyn Host,
    call: &Call,
    seen: Option<String>,
    machine: Option<Machine>,
) -> Result<ApprovedPlan> {
    let before = Session::read(host, call, machine.clone())?;
    let prose = latest_prose(&before).and_then(|run| run.plan.as_ref());
    if prose.is_some() || !is_started(&before.folder)? {
        prose.map(|prose| require_seen(&before, seen.as_deref(), &prose.digest)).transpose()?;
        let run = plans::approve_plan(host, call)?;
        let permits = machine.map(|machine| machine.permits).unwrap_or_default();
        let decided =
            Decided { status: before.status(), created: run.created, permits, warnings: Vec::new() };
        return Ok(ApprovedPlan { decided, run, work: None });
    }
    let mut session = Session::locked(host, call, machine)?;
    session.catch_up()?;
    let obstacle = match session.due() {
        Due::Stop(Stop::ImpactReview | Stop::Retired) => Some("impact-review"),
        Due::Stop(Stop::Checks(ChecksNeed::Mending)) if session.state.current_plan().is_some() => {
            Some("checks-fail")
        }
        _ => None,
    };
    if let Some(code) = obstacle {
        let status = session.status();
        return Err(Error::new(code, status.workflow.next_recommended_phase.rationale).hint(status.next));
    }
    let planned = current_plan(&session)?;
    let (plan, digest) = (planned.id, planned.digest.clone());
    require_seen(&session, seen.as_deref(), &digest)?;
    // An approval that came with a clone says nothing about the files that this machine's user has read.
    let is_permitted = session.machine.as_ref().is_none_or(|it| it.permits.plans.contains(&digest));
    if planned.approval.is_none() || !is_permitted {
        integrity::require_valid(&session, planned)?;
        integrity::require_unedited(&session, planned)?;
    }
    if planned.approval.is_none() {
        session.add(USER, LifecycleEvent::Approved(Approval { plan, digest: digest.clone() }));
    }
    if let Some(machine) = session.machine.as_mut().filter(|_| !is_permitted) {
        machine.permits.plans.push(digest);
    }
    let decided = session.decided(Vec::new())?;
    let manifest = derived::plan_manifest(&session.folder, current_plan(&session)?)?;
    let manifest = manifest.ok_or_else(|| Error::damaged("The plan's run is missing from the log."))?;
    let work = match session.due() {
        Due::Work(work @ Work::CompleteAmendment { .. }) => Some(work),
        _ => None,
    };
    Ok(ApprovedPlan { run: plans::planned(&manifest, decided.created), decided, work })
}
