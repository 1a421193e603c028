//! Confirmation and reopening. Only the user's confirmation of the draft that they saw publishes (DS-7, DS-27).

use super::Outcome;
use crate::error::{Error, Result};
use crate::names::TaskKey;
use crate::records::*;
use crate::state::Discussion;
use crate::table::Entry;
use crate::text::{self, accept, same};

/// DS-28. Disagreements are not among these, and neither is a later cycle that is still open.
pub fn errors(state: &Discussion) -> Vec<String> {
    let lacks_scope = |kind| !state.standing_scope().any(|entry| entry.scope_kind == kind);
    let missing = [
        (state.subjects.is_empty(), "The subject is not confirmed."),
        (state.standing_requirements().next().is_none(), "There is no requirement."),
        (lacks_scope(ScopeKind::InScope), "There is no in-scope entry."),
        (lacks_scope(ScopeKind::Excluded), "There is no excluded entry."),
        (state.closes.is_empty(), "No research cycle has been closed."),
    ];
    (missing.into_iter().filter(|(missing, _)| *missing).map(|(_, error)| error.into()))
        .chain(state.user_questions().map(|question| format!("{} waits for the user's answer.", question.id)))
        .chain(
            state
                .direct_questions()
                .map(|question| format!("{} waits for a participant's answer.", question.id)),
        )
        .chain(
            state.undecided_failures().map(|failure| format!("Failure {} waits for a choice.", failure.id)),
        )
        .collect()
}

/// What the suggested command has in place of the user's words.
pub const DIRECTION_PLACEHOLDER: &str = "DIRECTION";
pub const RISKS_PLACEHOLDER: &str = "RISKS YOU ACCEPT";

pub enum Completion<'a> {
    /// DS-30.
    Published(&'a Entry<'V', Publication>),
    /// DS-31: confirmed, and cut off before its publication.
    Interrupted,
    Confirm(Confirmation),
}

pub fn confirm<'a>(
    state: &'a Discussion,
    current_version: &str,
    mut new: Confirmation,
) -> Result<Completion<'a>> {
    new.direction = accept("direction", new.direction)?;
    new.risk_confirmation = accept("risk confirmation", new.risk_confirmation)?;
    if new.direction == DIRECTION_PLACEHOLDER || new.risk_confirmation == RISKS_PLACEHOLDER {
        return Err(Error::new(
            "empty-text",
            "The command still has a placeholder, and a revision never changes.",
        )
        .hint(format!("Put your own words in place of {DIRECTION_PLACEHOLDER} and {RISKS_PLACEHOLDER}.")));
    }
    new.draft_version = new.draft_version.trim().to_ascii_lowercase();
    let resent = state.confirmations.iter().find(|stored| {
        stored.draft_version == new.draft_version
            && same(&stored.direction, &new.direction)
            && same(&stored.risk_confirmation, &new.risk_confirmation)
    });
    if let Some(stored) = resent {
        if let Some(publication) =
            state.publications.iter().find(|publication| publication.confirmation == stored.id)
        {
            return Ok(Completion::Published(publication));
        }
        if stored.seq == state.last_seq {
            return Ok(Completion::Interrupted);
        }
    }
    state.require_draft()?;
    if new.draft_version != current_version {
        let message =
            "That draft version is not the current one, so the user has not seen what would be published.";
        return Err(Error::new("stale-draft", message).hint(state.task.command("draft", "")));
    }
    match errors(state) {
        errors if errors.is_empty() => Ok(Completion::Confirm(new)),
        errors => Err(Error::new("incomplete", format!("The draft is not complete. {}", errors.join(" ")))
            .hint(format!("okstra discuss --task {}", state.task.shell_word()))),
    }
}

/// DS-32.
pub fn reopen(state: &Discussion, revision: Option<&str>, reason: String) -> Result<Outcome> {
    let reason = accept("reason", reason)?;
    let (named, latest) = (publication(state, revision)?, publication(state, None)?);
    if named.id != latest.id {
        return Err(Error::new(
            "not-latest",
            format!("Only the latest revision, {}, can be reopened.", latest.revision_id),
        ));
    }
    match state.reopens.last().filter(|_| !state.is_completed()) {
        None => Ok(Outcome::append(
            USER,
            Event::Reopened(Reopen { revision_id: latest.revision_id.clone(), reason }),
        )),
        Some(stored) if same(&stored.reason, &reason) => Ok(Outcome::Resent(stored.id.into())),
        Some(stored) => {
            Err(Error::new("not-completed", format!("{} has already reopened the discussion.", stored.id))
                .hint(state.task.command("draft", "")))
        }
    }
}

/// The publication named `<task-key>/revision-001`, `revision-001` or `1`; none names the latest.
pub fn publication<'a>(state: &'a Discussion, typed: Option<&str>) -> Result<&'a Entry<'V', Publication>> {
    let Some(typed) = typed else {
        return state.publications.last().ok_or_else(|| {
            Error::new("not-completed", format!("{} has no revision yet.", state.task))
                .hint(format!("okstra discuss --task {}", state.task.shell_word()))
        });
    };
    let name = match typed.trim().rsplit_once('/') {
        Some((task, name)) => TaskKey::parse(task).is_ok_and(|task| task == state.task).then_some(name),
        None => Some(typed.trim()),
    };
    let sequence = name.and_then(|name| text::fold(name).trim_start_matches("revision-").parse::<u32>().ok());
    state.publications.iter().find(|publication| Some(publication.sequence) == sequence).ok_or_else(|| {
        Error::new("unknown-revision", format!("{} has no revision {typed:?}.", state.task))
            .hint(state.task.command("revisions", ""))
    })
}
