//! Requirements and scope entries (DS-57).

use crate::base::error::{Error, Result};
use crate::base::text::{accept, same};
use crate::base::wit::ItemFields;
use crate::discussion::outcome::{Batch, Outcome};
use crate::discussion::state::Discussion;
use crate::model::requirement_text::{VERIFY_MARK, split_verify};
use crate::model::{
    Content, EndStateKind, Event, ItemKind, Name, Provenance, RecordId, Requirement, ScopeEntry, Step, USER,
    Withdrawal, Wording,
};

/// The wording with the fields that are given. What is not given stays, so a new text keeps its way to verify.
pub fn changed(mut wording: Wording, fields: ItemFields) -> Result<Wording> {
    let is_requirement = wording.kind == ItemKind::Requirement;
    let unless_empty = |text: String| Some(text).filter(|text| !text.trim().is_empty());
    if let Some(text) = fields.text {
        wording.verify.take_if(|_| is_requirement && split_verify(&text).1.is_some());
        wording.text = text;
    }
    if let Some(how) = fields.verify {
        wording.verify = unless_empty(how);
    }
    if let Some(end_state) = fields.end_state {
        wording.end_state = unless_empty(end_state).map(|word| word.parse()).transpose()?;
    }
    if let Some(label) = fields.applies_to {
        wording.applies_to = unless_empty(label).map(|label| Name::parse(label.trim())).transpose()?;
    }
    if !is_requirement && (wording.verify.is_some() || wording.end_state.is_some()) {
        return Err(Error::new("usage", "Only a requirement has a way to verify it, or an end state."));
    }
    Ok(wording)
}

/// The provenance of an item after a change. New words are the user's, and what it comes from stays.
pub fn provenance_after(old: &Wording, new: &Wording, provenance: Provenance) -> Provenance {
    if same(split_verify(&old.text).0, split_verify(&new.text).0) {
        provenance
    } else {
        Provenance { worded_by: Some(USER.into()), ..provenance }
    }
}

/// The record that holds a wording.
pub fn event(state: &Discussion, wording: Wording, provenance: Provenance) -> Result<Event> {
    // A label keeps the spelling that it first had, because it names a file.
    let known = |label: &Name| {
        state.requirements.iter().filter_map(|old| old.applies_to.as_ref()).find(|old| *old == label)
    };
    let applies_to = wording.applies_to.map(|label| known(&label).cloned().unwrap_or(label));
    if let Some(scope_kind) = wording.kind.scope_kind() {
        let text = accept("scope entry", wording.text)?;
        return Ok(Event::ScopeAdded(ScopeEntry { scope_kind, text, applies_to, provenance }));
    }
    let mut text = accept("requirement", wording.text)?;
    if let Some(how) = wording.verify {
        let how = accept("way to verify it", how)?;
        text = accept("requirement", format!("{} {VERIFY_MARK} {}", split_verify(&text).0, how.trim()))?;
    }
    Ok(Event::RequirementAdded(Requirement { text, applies_to, end_state: wording.end_state, provenance }))
}

/// The item of the draft that says the same for the same follow-up, unless it is among those that are `leaving`.
pub fn twin(state: &Discussion, event: &Event, leaving: &[RecordId]) -> Option<RecordId> {
    let stays = |id: &RecordId| !leaving.contains(id);
    match event {
        Event::RequirementAdded(new) => (state.standing_requirements())
            .filter(|old| same(&old.text, &new.text) && old.applies_to == new.applies_to)
            .map(|old| old.id.into())
            .find(stays),
        Event::ScopeAdded(new) => (state.standing_scope())
            .filter(|old| same(&old.text, &new.text))
            .filter(|old| (old.scope_kind, &old.applies_to) == (new.scope_kind, &new.applies_to))
            .map(|old| old.id.into())
            .find(stays),
        _ => None,
    }
}

pub fn add(state: &Discussion, wording: Wording) -> Result<Outcome> {
    let event = event(state, wording, Provenance::default())?;
    Ok(Outcome::once(twin(state, &event, &[]), USER, event))
}

/// Adds the successor and withdraws the item.
pub fn edit(state: &Discussion, id: RecordId, fields: ItemFields, reason: String) -> Result<Batch> {
    let withdrawal = match withdraw(state, id, reason)? {
        Outcome::Append { event, .. } => event,
        Outcome::Resent(withdrawal) => return resent_edit(state, id, fields, withdrawal),
    };
    let content = Content::of(state);
    let item =
        content.items().find(|item| item.id == id).expect("an item that can be withdrawn is in the draft");
    let (old, new) = (item.wording(), changed(item.wording(), fields)?);
    let provenance = provenance_after(&old, &new, item.provenance.clone());
    let end_state = |wording: &Wording| wording.end_state.unwrap_or(EndStateKind::Expected);
    let keeps_end_state = end_state(&old) == end_state(&new);
    let successor = event(state, new, provenance)?;
    if keeps_end_state && twin(state, &successor, &[]) == Some(id) {
        return Ok(Outcome::Resent(id).into());
    }
    Ok(Batch {
        first: Outcome::once(twin(state, &successor, &[id]), USER, successor),
        rest: vec![withdrawal],
    })
}

/// An edit is sent again where its item is withdrawn for the same reason, and the draft has its successor.
fn resent_edit(state: &Discussion, id: RecordId, fields: ItemFields, withdrawal: RecordId) -> Result<Batch> {
    let old = match state.record(id).map(|record| record.event) {
        Some(Event::ScopeAdded(it)) => {
            Wording { applies_to: it.applies_to, ..Wording::bare(it.scope_kind.into(), it.text) }
        }
        Some(Event::RequirementAdded(it)) => {
            let (statement, verify) = split_verify(&it.text);
            let bare = Wording::bare(ItemKind::Requirement, statement);
            Wording { verify: verify.map(String::from), applies_to: it.applies_to.clone(), ..bare }
        }
        _ => return Err(already_withdrawn(withdrawal, id)),
    };
    let successor = twin(state, &event(state, changed(old, fields)?, Provenance::default())?, &[]);
    successor.map(|id| Outcome::Resent(id).into()).ok_or_else(|| already_withdrawn(withdrawal, id))
}

fn already_withdrawn(withdrawal: RecordId, item: RecordId) -> Error {
    Error::new("already-withdrawn", format!("{withdrawal} has already withdrawn {item}."))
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
        Some(stored) => Err(already_withdrawn(stored.id.into(), item)),
    }
}
