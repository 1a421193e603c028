//! Finds what a task is to do: in the brief that is given, in its own brief, or in the user's description.

use crate::base::error::{Error, OkUnlessIo, Result};
use crate::base::{secrets, text};
use crate::followup::brief::{tracking, validate};
use crate::followup::prepare::{check_pin, pinned_discussion, require_usable};
use crate::lifecycle::requirements;
use crate::lifecycle::session::Session;
use crate::model::lifecycle::{Brief, GivenBrief, Request};
use crate::model::{TaskType, start_input};
use crate::store::io::Folder;

const SUBJECT_CHARACTERS: usize = 300;

/// The brief to record. None where the task has it already.
pub fn changed(session: &Session, request: &Request, warnings: &mut Vec<String>) -> Result<Option<Brief>> {
    let (task, old) = (&session.state.task, session.state.brief.as_ref());
    let new = match (&request.brief, &request.about) {
        (Some(_), Some(_)) => {
            return Err(Error::new("usage", "Give a brief or a description, and not both."));
        }
        (Some(given), None) => from_file(session, given, warnings)?,
        (None, Some(about)) => Some(described(session, about, request.from, warnings)?),
        (None, None) => match own_file(session)? {
            // What is wrong with the file of a tracked follow-up is shown at `impact-review`, with its remedies.
            Some(own) if is_tracked(session)? => from_file(session, &own, warnings).ok_unless_io()?.flatten(),
            Some(own) => from_file(session, &own, warnings)?,
            None if old.is_some() => None,
            None => {
                return Err(Error::new("no-brief", format!("{} has no brief.", task.shown()))
                    .hint(task.lifecycle_command("run", "--brief PATH"))
                    .hint(task.lifecycle_command("run", "--about 'WHAT TO DO'")));
            }
        },
    };
    let new = new.filter(|new| old.is_none_or(|old| !text::same(&old.text, &new.text)));
    if old.zip(new.as_ref()).is_some_and(|(old, new)| !old.asks_for_the_same_as(new)) {
        warnings.push("The task now asks for other work, so its plan is made anew.".into());
    }
    Ok(new)
}

/// Whether the task's pin is one whose discussion is here. Only the user's choice there moves it.
fn is_tracked(session: &Session) -> Result<bool> {
    let Some(pin) = session.state.pin() else { return Ok(false) };
    Ok(pinned_discussion(session.host, session.call, &session.state.task, pin)?.is_some())
}

/// The file that the task was started from, or else the brief that is named after it.
fn own_file(session: &Session) -> Result<Option<GivenBrief>> {
    let task = &session.state.task;
    let path = match &session.state.brief {
        Some(brief) => brief.path.clone(),
        None => Some(format!(".okstra/briefs/{}/{}.md", task.group, task.task)),
    };
    let Some(path) = path else { return Ok(None) };
    let text = match path.strip_prefix(".okstra/") {
        Some(in_store) => Folder::store(session.host, None)?.text(in_store, text::LIMIT)?,
        None => Folder::source(session.host)?.text(&path, text::LIMIT).ok_unless_io()?.flatten(),
    };
    Ok(text.map(|text| GivenBrief { path, text }))
}

/// None for a tracked follow-up's brief of another revision, which the task follows by itself.
fn from_file(session: &Session, given: &GivenBrief, warnings: &mut Vec<String>) -> Result<Option<Brief>> {
    let (path, text) = (given.path.clone(), text::accept("brief", given.text.clone())?);
    let pin = require_usable(&path, &text)?.pin;
    let title = start_input::title(validate::body(&text));
    let mut brief = Brief {
        subject: title.unwrap_or_else(|| session.state.task.name().to_string()),
        requirements: requirements::of_brief(&path, &text)?,
        path: Some(path),
        text,
        pin: pin.clone(),
        changes: Vec::new(),
    };
    let own = session.state.pin();
    if let Some(pin) = &pin {
        let checked = check_pin(session.host, session.call, &session.state.task, pin)?;
        let Some(revision) = checked.revision else {
            warnings.extend(checked.warning);
            return Ok(Some(brief));
        };
        if own.is_some_and(|own| own.task == pin.task && own.content_digest != pin.content_digest) {
            return Ok(None);
        }
        warnings.extend(tracking::rewording(&brief.text, &revision, &pin.follow_up));
        brief.subject = revision.subject_text().into();
        brief.requirements = requirements::of_revision(&revision, &pin.follow_up);
    } else if let Some(own) = own {
        let message = format!("The task is pinned to {}, and {} has no pin.", own.revision_id, given.path);
        return Err(Error::new("pin-mismatch", message).hint("Start another task for other work."));
    }
    Ok(Some(brief))
}

fn described(
    session: &Session,
    about: &str,
    from: Option<TaskType>,
    warnings: &mut Vec<String>,
) -> Result<Brief> {
    let (task, about) = (&session.state.task, text::accept("description", about.into())?);
    let old = session.state.brief.as_ref();
    if session.state.is_finished() && from.is_none() && old.is_some_and(|old| !text::same(&old.text, &about))
    {
        return Err(Error::new("task-taken", format!("{} is finished.", task.shown()))
            .hint("For a bug in it, add --fix-cycle yes. For other work, name another task."));
    }
    let is_a_follow_up =
        old.map_or_else(|| own_file(session).map(|own| own.is_some()), |old| Ok(old.pin.is_some()))?;
    if is_a_follow_up {
        let message = format!("{} has a brief, so it takes no description.", task.shown());
        return Err(Error::new("task-taken", message).hint(task.lifecycle_command("run", "")));
    }
    if old.is_some_and(|old| !text::same(&old.text, &about)) && from != Some(TaskType::Discovery) {
        return Err(Error::new("task-taken", format!("{} is about other work.", task.shown()))
            .hint("Name another task, or add --from requirements-discovery to start this one afresh."));
    }
    let kinds = secrets::kinds(&about);
    if old.is_none() && !kinds.is_empty() {
        warnings.push(format!(
            "The description seems to hold a secret ({}). It is now in {}, which is meant to be committed, and \
             workers will read it. To take it back, delete that folder.",
            kinds.join(", "),
            task.path("")
        ));
    }
    Ok(Brief {
        path: None,
        subject: text::shorten(&text::one_line(&about), SUBJECT_CHARACTERS),
        text: about,
        pin: None,
        requirements: Vec::new(),
        changes: Vec::new(),
    })
}
