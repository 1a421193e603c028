//! Starts a task, or takes new flags for one that is under way. A refusal writes nothing.

mod brief;
mod checks;
mod fix;
mod settings;

use super::due::{Due, Stop};
use super::session::{Session, is_started, parse};
use super::state::Lifecycle;
use super::verifying;
use crate::base::error::{Error, Result};
use crate::base::wit::Call;
use crate::model::lifecycle::{
    Base, ChecksNeed, Decided, Focus, ForeignBranch, LifecycleEvent, Machine, Request, Reroute, Resolution,
    ResolveChoice,
};
use crate::model::{Event, Kinds, TaskType, USER};
use crate::store::io::Host;

pub fn start(host: &dyn Host, call: &Call, request: String, machine: String) -> Result<Decided> {
    let (request, machine): (Request, Machine) = (parse("request", &request)?, parse("machine", &machine)?);
    // Taking the lock makes the task's folder, so a refusal must come before it.
    apply(&mut Session::as_logged(host, call, Some(machine.clone()))?, &request)?;
    let mut session = Session::locked(host, call, Some(machine))?;
    let warnings = apply(&mut session, &request)?;
    session.decided(warnings)
}

/// Adds the records that a request leads to, and returns its warnings.
fn apply(session: &mut Session, request: &Request) -> Result<Vec<String>> {
    let task = session.state.task.clone();
    if session.folder.exists(Event::FILE)? && !is_started(&session.folder)? {
        let message = format!("{} is a discussion. Its work is done in follow-ups.", task.shown());
        return Err(Error::new("invalid-start", message).hint(task.command("links", "")));
    }
    let mut warnings = Vec::new();
    if fix::is_asked_for(&session.state, request) {
        fix::open(session, request)?;
    } else if let Some(brief) = brief::changed(session, request, &mut warnings)? {
        session.add(USER, LifecycleEvent::Briefed(brief));
    }
    let settings = settings::after(session.state.settings.as_ref(), request)?;
    if session.state.settings.as_ref() != Some(&settings) {
        session.add(USER, LifecycleEvent::Configured(settings));
    }
    let is_a_review =
        matches!(session.machine.as_ref().and_then(|it| it.focus.as_ref()), Some(Focus::Review(_)));
    match &request.review {
        Some(branch) => ask_for_a_review(session, branch),
        None if is_a_review => {}
        None => steer(session, request, &mut warnings)?,
    }
    checks::take_consent(session, request)?;
    session.catch_up()?;
    try_again(session, request);
    Ok(warnings)
}

fn ask_for_a_review(session: &mut Session, branch: &ForeignBranch) {
    session.machine.get_or_insert_default().focus = Some(Focus::Review(branch.clone()));
    let state = &session.state;
    let is_the_last = state.only_reviews.as_ref().is_none_or(|last| last == branch);
    if !is_the_last || verifying::shown(session.view()).is_none() && state.only_reviews.is_none() {
        session.add(USER, LifecycleEvent::ReviewAsked(branch.clone()));
    }
}

/// Takes `--base-ref` and `--from`.
fn steer(session: &mut Session, request: &Request, warnings: &mut Vec<String>) -> Result<()> {
    if let Some(base) = request.base.as_ref().filter(|base| session.state.base.as_ref() != Some(base)) {
        let (state, has_moved) = (&session.state, |old: &Base| old.name.is_some() && old.name == base.name);
        // People resume with the command line that they began with, and that must not give up what is built.
        if state.base.as_ref().is_some_and(has_moved) && state.slots().iter().any(|slot| slot.build.is_some())
        {
            warnings.push(format!(
                "The base has moved, and the stages stay on the commit that they began from. To build them anew, give \
                 --base-ref {}.",
                base.commit
            ));
        } else {
            session.add(USER, LifecycleEvent::Based(base.clone()));
        }
    }
    let first_run = session.state.only_reviews.as_ref().map(|_| TaskType::Discovery);
    if let Some(phase) = reroute(&session.state, request.from, warnings)?.or(first_run) {
        session.add(USER, LifecycleEvent::Rerouted(Reroute { phase, text: None, of: None }));
    }
    Ok(())
}

/// What a further `run` or `review` repeats. A check may be flaky, or the user has just started a service that it needs.
fn try_again(session: &mut Session, request: &Request) {
    let retry = |of| {
        LifecycleEvent::Resolved(Resolution {
            choice: ResolveChoice::Retry,
            text: None,
            allowed: Vec::new(),
            of,
        })
    };
    let ended = verifying::shown(session.view()).filter(|verification| verification.has_ended);
    let name = ended.map(|verification| verification.begun.name.clone());
    let has_failed_commands =
        ended.is_some_and(|verification| verification.failed_commands().next().is_some());
    let event = match session.due() {
        Due::Stop(Stop::Checks(ChecksNeed::Mending)) => retry(None),
        Due::Stop(Stop::Recovery) if request.review.is_some() => retry(None),
        _ if name.is_some() && request.from == Some(TaskType::FinalVerification) => {
            LifecycleEvent::Rerouted(Reroute { phase: TaskType::FinalVerification, text: None, of: name })
        }
        Due::Stop(Stop::Rejected) if request.review.is_some() && has_failed_commands => retry(name),
        _ => return,
    };
    session.add(USER, event);
}

/// People resume with the command line that they began with. So the same `--from` again goes back only once there is a
/// plan, and until then repeats nothing.
fn reroute(
    state: &Lifecycle,
    from: Option<TaskType>,
    warnings: &mut Vec<String>,
) -> Result<Option<TaskType>> {
    let Some(phase) = from else { return Ok(None) };
    if phase == TaskType::Discussion {
        return Err(Error::new(
            "usage",
            "A discussion is no phase of a task. To change what was settled, reopen it.",
        ));
    }
    // No approval is ever skipped.
    if phase > TaskType::Planning {
        return Ok((state.phase < TaskType::Planning).then_some(TaskType::Planning));
    }
    if state.current_plan().is_some() {
        warnings.push(format!("The task goes back to {phase}, so its plan is made anew."));
        return Ok(Some(phase));
    }
    if state.sent_to == Some(phase) && phase <= state.phase {
        let has_gone_on = phase < state.phase || state.awaits_selection();
        warnings.extend(
            has_gone_on
                .then(|| format!("The task has come from {phase} already, so it goes on where it is.")),
        );
        return Ok(None);
    }
    let is_under_way =
        phase == state.phase && (state.open_run().is_some() || state.open_question().is_some());
    Ok((!is_under_way).then_some(phase))
}
