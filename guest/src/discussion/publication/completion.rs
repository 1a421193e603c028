//! Confirmation and reopening. Only the user's confirmation of the draft that they saw publishes (DS-7, DS-27).

use crate::base::error::{Error, Result};
use crate::base::text::{accept, same};
use crate::discussion::outcome::Outcome;
use crate::discussion::readiness;
use crate::discussion::state::Discussion;
use crate::model::{
    Confirmation, DIRECTION_PLACEHOLDER, Entry, Event, Publication, RISKS_PLACEHOLDER, Reopen, Step, USER,
};

fn own_words(what: &str, text: String, placeholder: &str) -> Result<String> {
    if text == placeholder {
        return Err(Error::new(
            "empty-text",
            "The command still has a placeholder, and a revision never changes.",
        )
        .hint(format!("Put your own words in place of {DIRECTION_PLACEHOLDER} and {RISKS_PLACEHOLDER}.")));
    }
    accept(what, text)
}

fn require_complete(state: &Discussion) -> Result<()> {
    let missing = readiness::sentences(&readiness::needs(state));
    if missing.is_empty() {
        return Ok(());
    }
    Err(Error::new("incomplete", format!("The draft is not complete. {}", missing.join(" ")))
        .hint(state.task.discuss_command()))
}

/// Refuses what `confirm` would refuse, so that nobody reads and accepts a draft that cannot be published. Returns
/// the direction as it would be recorded.
pub fn preview(state: &Discussion, direction: &str) -> Result<String> {
    if let Err(completed) = state.require_draft() {
        let message = format!("The draft is already published, as {}.", state.publication(None)?.revision_id);
        return Err(Error { message, ..completed });
    }
    require_complete(state)?;
    own_words("direction", direction.trim().into(), DIRECTION_PLACEHOLDER)
}

pub enum Completion<'a> {
    /// DS-30: the same confirmation was sent before, and published this.
    Published(&'a Entry<Publication>),
    /// DS-31: the same confirmation was recorded, and then cut off before its publication.
    Interrupted,
    Confirm(Confirmation),
}

pub fn confirm<'a>(
    state: &'a Discussion,
    current_version: &str,
    mut new: Confirmation,
) -> Result<Completion<'a>> {
    new.direction = own_words("direction", new.direction, DIRECTION_PLACEHOLDER)?;
    new.risk_confirmation = own_words("risk confirmation", new.risk_confirmation, RISKS_PLACEHOLDER)?;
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
        return Err(Error::new("stale-draft", message).suggest(Step::ShowDraft.of(&state.task)));
    }
    require_complete(state)?;
    Ok(Completion::Confirm(new))
}

/// DS-32: only the latest revision can be reopened.
pub fn reopen(state: &Discussion, revision: Option<&str>, reason: String) -> Result<Outcome> {
    let reason = accept("reason", reason)?;
    let (named, latest) = (state.publication(revision)?, state.publication(None)?);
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
                .suggest(Step::ShowDraft.of(&state.task)))
        }
    }
}
