//! Starts a task, or takes new flags for one that is under way. A refusal writes nothing.

mod brief;
mod checks;
mod settings;

use super::route::{Due, Stop};
use super::session::{Session, is_started, parse};
use super::state::Lifecycle;
use crate::base::error::{Error, Result};
use crate::base::wit::Call;
use crate::model::lifecycle::{
    ChecksNeed, Decided, LifecycleEvent, Machine, Request, Reroute, Resolution, ResolveChoice,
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
    if let Some(brief) = brief::changed(session, request, &mut warnings)? {
        session.add(USER, LifecycleEvent::Briefed(brief));
    }
    let settings = settings::after(session.state.settings.as_ref(), request)?;
    if session.state.settings.as_ref() != Some(&settings) {
        session.add(USER, LifecycleEvent::Configured(settings));
    }
    if let Some(base) = request.base.as_ref().filter(|base| session.state.base.as_ref() != Some(base)) {
        session.add(USER, LifecycleEvent::Based(base.clone()));
    }
    if let Some(phase) = reroute(&session.state, request.from, &mut warnings)? {
        session.add(USER, LifecycleEvent::Rerouted(Reroute { phase, text: None }));
    }
    checks::take_consent(session, request)?;
    session.catch_up()?;
    // A check may be flaky, or the user has just started a service that it needs.
    if matches!(session.due(), Due::Stop(Stop::Checks(ChecksNeed::Mending))) {
        let retry = Resolution { choice: ResolveChoice::Retry, text: None, allowed: Vec::new() };
        session.add(USER, LifecycleEvent::Resolved(retry));
    }
    Ok(warnings)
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
