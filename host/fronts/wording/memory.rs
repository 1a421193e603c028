//! What is said of a Memory Book entry wherever it is shown.

use super::changes::short_revision;
use crate::home::memory::Entry;

/// `superseded by revision-002`, or None for an entry that stands.
pub fn supersession(entry: &Entry) -> Option<String> {
    let later = &entry.superseded_by.as_ref()?.revision_id;
    let anew = if entry.revision_id() == Some(later) { "a new " } else { "" };
    Some(format!("superseded by {anew}{}", short_revision(later)))
}
