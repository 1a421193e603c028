//! The user takes what is proposed into the draft, all at once.

use std::collections::BTreeSet;

use super::items;
use crate::base::error::{Error, Result};
use crate::base::wit::EntryChange;
use crate::discussion::outcome::{Batch, Outcome};
use crate::discussion::proposals;
use crate::discussion::state::Discussion;
use crate::model::{
    Acceptance, AcceptedItems, DroppedEntry, Entry, Event, Proposals, Step, USER, Withdrawal,
};

pub fn accept(state: &Discussion, dropped: &BTreeSet<u32>, changes: Vec<EntryChange>) -> Result<Batch> {
    let Proposals { mut entries, withdraw, .. } = offered(state, dropped, &changes)?;
    let turned_down = (entries.iter().map(|it| (it.number, it.wording.text.clone())))
        .chain(withdraw.iter().map(|it| (it.number, format!("Withdraw {}", it.item))))
        .filter(|(number, _)| dropped.contains(number))
        .map(|(number, text)| DroppedEntry { number, text });
    let turned_down = turned_down.collect();
    for EntryChange { number, fields } in changes {
        let entry = &mut entries[number as usize - 1];
        let new = items::changed(entry.wording.clone(), fields)?;
        entry.provenance = items::provenance_after(&entry.wording, &new, entry.provenance.clone());
        entry.wording = new;
    }
    let withdrawals = withdraw.into_iter().filter(|it| !dropped.contains(&it.number));
    let withdrawals: Vec<_> = withdrawals.map(|it| Withdrawal { item: it.item, reason: it.reason }).collect();
    let leaving: Vec<_> = withdrawals.iter().map(|it| it.item).collect();
    let mut rest = Vec::new();
    for entry in entries.into_iter().filter(|entry| !dropped.contains(&entry.number)) {
        let event = items::event(state, entry.wording, entry.provenance)?;
        if items::twin(state, &event, &leaving).is_none() {
            rest.push(event);
        }
    }
    rest.extend(withdrawals.into_iter().map(Event::Withdrawn));
    let acceptance = Acceptance { dropped: turned_down, records: rest.len() as u32 };
    Ok(Batch { first: Outcome::append(USER, Event::Accepted(acceptance)), rest })
}

/// What is proposed, once every number that the user gave is one of its entries.
fn offered(state: &Discussion, dropped: &BTreeSet<u32>, changes: &[EntryChange]) -> Result<Proposals> {
    let offered = proposals::of(state);
    if !offered.wait_for_the_user() {
        let step = if state.closes.is_empty() { Step::Research } else { Step::ShowDraft };
        return Err(Error::new(
            "nothing-proposed",
            "Nothing is proposed that the draft does not have already.",
        )
        .suggest(step.of(&state.task)));
    }
    let (entries, all) =
        (offered.entries.len() as u32, (offered.entries.len() + offered.withdraw.len()) as u32);
    let unknown = (dropped.iter().copied().find(|number| !(1..=all).contains(number))).or_else(|| {
        changes.iter().map(|change| change.number).find(|number| !(1..=entries).contains(number))
    });
    match unknown {
        None => Ok(offered),
        Some(number) => {
            let message = format!("The list has no such entry as {number}. Its numbers go from 1 to {all}.");
            Err(Error::new("no-such-entry", message).suggest(Step::ShowDraft.of(&state.task)))
        }
    }
}

/// The stored acceptance, where the user has already gone over this list. Only the same choice is a resend.
pub fn resent(state: &Discussion, dropped: &BTreeSet<u32>) -> Result<Option<Outcome>> {
    let Some(stored) = proposals::acceptance(state) else { return Ok(None) };
    if stored.dropped.iter().map(|it| &it.number).eq(dropped) {
        return Ok(Some(Outcome::Resent(stored.id.into())));
    }
    Err(Error::new(
        "already-accepted",
        format!("{} has already accepted this list, with other entries dropped.", stored.id),
    )
    .hint("To change the draft now, add, edit or withdraw single items."))
}

/// The items that were added and withdrawn in an acceptance's batch.
pub fn items_of(state: &Discussion, acceptance: &Entry<Acceptance>) -> AcceptedItems {
    let batch = acceptance.seq + 1..=acceptance.seq + acceptance.records;
    let requirements = state.requirements.iter().filter(|it| batch.contains(&it.seq)).map(|it| it.id.into());
    let scope = state.scope.iter().filter(|it| batch.contains(&it.seq)).map(|it| it.id.into());
    let withdrawn = state.withdrawals.iter().filter(|it| batch.contains(&it.seq)).map(|it| it.item);
    AcceptedItems { added: requirements.chain(scope).collect(), withdrawn: withdrawn.collect() }
}
