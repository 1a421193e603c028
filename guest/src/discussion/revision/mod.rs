//! A revision: built from the records up to a confirmation, and from nothing else (DS-29).
//!
//! The confirmation names the format, and each format has a builder of its own. A builder is frozen once it is
//! released. A draft shows what the newest one would build.

mod format1;
mod format2;
pub mod risks;

use super::state::Discussion;
use crate::model::{Confirmation, Content, PreviousRevision, Revision};
use crate::store::io;

pub const NEWEST_FORMAT: u32 = 2;

fn format_of(confirmation: &Confirmation) -> u32 {
    confirmation.revision_format.unwrap_or(1)
}

fn content_in(format: u32, state: &Discussion) -> Content {
    if format == 1 { format1::content(state) } else { format2::content(state) }
}

impl Content {
    /// What the user would publish now or, for a completed discussion, what they did publish.
    pub fn of(state: &Discussion) -> Self {
        let published = state.confirmations.last().filter(|_| state.is_completed());
        content_in(published.map_or(NEWEST_FORMAT, |confirmation| format_of(confirmation)), state)
    }

    /// All that the records tell, also where they were published in a format that holds less.
    pub fn in_newest_format(state: &Discussion) -> Self {
        content_in(NEWEST_FORMAT, state)
    }
}

impl Revision {
    /// The revision that the latest confirmation publishes.
    pub fn of(state: &Discussion) -> Option<Self> {
        let confirmation = state.confirmations.last()?.clone();
        let (format, sequence) = (format_of(&confirmation), state.publications.next_id().number);
        Some(Self {
            format,
            revision_id: state.task.revision_id(sequence),
            task_key: state.task.clone(),
            sequence,
            previous_revision: previous_revision(state),
            direction: confirmation.direction.clone(),
            confirmation,
            content: content_in(format, state),
        })
    }

    pub fn file(sequence: u32) -> String {
        format!("discussion/revisions/revision-{sequence:03}.json")
    }

    pub fn to_text(&self) -> String {
        io::pretty(self)
    }
}

/// A revision's JSON as okstra lays it out. None where that would change its data, as by dropping a key.
pub fn in_own_layout(json: &str) -> Option<String> {
    let text = serde_json::from_str::<Revision>(json).ok()?.to_text();
    let data = |json: &str| serde_json::from_str::<serde_json::Value>(json).ok();
    (data(&text)? == data(json)?).then_some(text)
}

pub fn previous_revision(state: &Discussion) -> Option<PreviousRevision> {
    let reopen = state.reopens.last()?;
    let previous = state.publications.iter().rfind(|publication| publication.seq < reopen.seq)?;
    Some(PreviousRevision {
        revision_id: previous.revision_id.clone(),
        content_digest: previous.content_digest.clone(),
        reopen: reopen.id,
        reason: reopen.reason.clone(),
    })
}
