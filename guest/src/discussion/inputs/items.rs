//! Requirements and scope entries (DS-57).

use crate::base::error::{Error, Result};
use crate::base::text::{accept, same};
use crate::discussion::outcome::Outcome;
use crate::discussion::requirement_text::{VERIFY_MARK, split_verify};
use crate::discussion::state::Discussion;
use crate::model::{Event, Name, RecordId, Requirement, ScopeEntry, ScopeKind, Step, USER, Withdrawal};

pub fn add_requirement(
    state: &Discussion,
    text: String,
    verify: Option<String>,
    label: Option<Name>,
) -> Result<Outcome> {
    let mut text = accept("requirement", text)?;
    if let Some(how) = verify {
        let how = accept("way to verify it", how)?;
        text = accept("requirement", format!("{} {VERIFY_MARK} {}", split_verify(&text).0, how.trim()))?;
    }
    // A label keeps the spelling that it first had, because it names a file.
    let known = |label: &Name| {
        state.requirements.iter().filter_map(|old| old.applies_to.as_ref()).find(|old| *old == label)
    };
    let applies_to = label.map(|label| known(&label).cloned().unwrap_or(label));
    let stored = state
        .standing_requirements()
        .find(|stored| same(&stored.text, &text) && stored.applies_to == applies_to);
    Ok(Outcome::once(
        stored.map(|stored| stored.id),
        USER,
        Event::RequirementAdded(Requirement { text, applies_to }),
    ))
}

pub fn add_scope(state: &Discussion, scope_kind: ScopeKind, text: String) -> Result<Outcome> {
    let text = accept("scope entry", text)?;
    let stored =
        state.standing_scope().find(|stored| stored.scope_kind == scope_kind && same(&stored.text, &text));
    Ok(Outcome::once(
        stored.map(|stored| stored.id),
        USER,
        Event::ScopeAdded(ScopeEntry { scope_kind, text }),
    ))
}

pub fn withdraw(state: &Discussion, item: RecordId, reason: String) -> Result<Outcome> {
    let reason = accept("reason", reason)?;
    if state.item_text(item).is_none() {
        let message = format!("{item} is not a requirement or a scope entry of this discussion.");
        return Err(Error::new("unknown-record", message).suggest(Step::ShowDraft.of(&state.task)));
    }
    match state.withdrawals.iter().find(|stored| stored.item == item) {
        None => Ok(Outcome::append(USER, Event::Withdrawn(Withdrawal { item, reason }))),
        Some(stored) if same(&stored.reason, &reason) && stored.seq > state.draft_start() => {
            Ok(Outcome::Resent(stored.id.into()))
        }
        Some(stored) => {
            Err(Error::new("already-withdrawn", format!("{} has already withdrawn {item}.", stored.id)))
        }
    }
}
