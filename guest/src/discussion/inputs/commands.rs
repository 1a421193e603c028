//! The commands that record one thing.

use super::{acceptance, items, rulings, statements};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::base::wit::{Call, EntryChange, ItemFields, UserReply};
use crate::discussion::session::Session;
use crate::engine::roster;
use crate::model::{
    Accepted, ItemKind, LEADER, Manifest, Name, Question, Recorded, ScopeKind, Step, USER, Wording, Written,
};
use crate::store::io::Host;

/// DS-14: the author is one of `people`, the first by default, or a worker of the run.
fn author(run: &Manifest, typed: Option<String>, people: &[&str]) -> Result<String> {
    match typed.as_deref().map_or(people[0].into(), text::fold) {
        person if people.contains(&person.as_str()) => Ok(person),
        worker => Ok(roster::find(&run.workers, &worker)?.id.clone()),
    }
}

pub fn confirm_subject(host: &dyn Host, call: &Call, subject: String, question: String) -> Result<Recorded> {
    Session::record(host, call, |state, _| statements::confirm_subject(state, subject, question))
}

pub fn ask(
    host: &dyn Host,
    call: &Call,
    text: String,
    by: Option<String>,
    options: Vec<String>,
    recommended: Option<String>,
) -> Result<Recorded> {
    let question = Question { text, addressee: None, options, recommended, split: Vec::new() };
    Session::record(host, call, |state, run| statements::ask(state, &author(run, by, &[LEADER])?, question))
}

pub fn address(host: &dyn Host, call: &Call, worker: String, text: String) -> Result<Recorded> {
    Session::record(host, call, |state, run| {
        let addressee = Some(roster::find(&run.workers, &worker)?.clone());
        statements::ask(
            state,
            USER,
            Question { text, addressee, options: Vec::new(), recommended: None, split: Vec::new() },
        )
    })
}

pub fn answer(
    host: &dyn Host,
    call: &Call,
    question: String,
    by: Option<String>,
    reply: UserReply,
) -> Result<Recorded> {
    Session::record(host, call, |state, run| {
        statements::answer(state, question.parse()?, &author(run, by, &[USER, LEADER])?, reply)
    })
}

pub fn decide(host: &dyn Host, call: &Call, text: String) -> Result<Recorded> {
    Session::record(host, call, |state, _| statements::decide(state, text))
}

pub fn supersede(host: &dyn Host, call: &Call, id: String, text: String, reason: String) -> Result<Recorded> {
    Session::record(host, call, |state, _| statements::supersede(state, id.parse()?, text, reason))
}

pub fn add_material(
    host: &dyn Host,
    call: &Call,
    kind: String,
    text: String,
    by: Option<String>,
) -> Result<Recorded> {
    Session::record(host, call, |state, run| {
        statements::add_material(state, &author(run, by, &[USER, LEADER])?, kind.parse()?, text)
    })
}

pub fn add_requirement(
    host: &dyn Host,
    call: &Call,
    text: String,
    verify: Option<String>,
    label: Option<String>,
) -> Result<Recorded> {
    Session::record(host, call, |state, _| {
        let applies_to = label.as_deref().map(Name::parse).transpose()?;
        items::add(state, Wording { verify, applies_to, ..Wording::bare(ItemKind::Requirement, text) })
    })
}

pub fn add_scope(host: &dyn Host, call: &Call, kind: String, text: String) -> Result<Recorded> {
    Session::record(host, call, |state, _| {
        items::add(state, Wording::bare(kind.parse::<ScopeKind>()?.into(), text))
    })
}

pub fn withdraw(host: &dyn Host, call: &Call, item: String, reason: String) -> Result<Recorded> {
    Session::record(host, call, |state, _| items::withdraw(state, item.parse()?, reason))
}

pub fn correct_answer(
    host: &dyn Host,
    call: &Call,
    id: String,
    reply: UserReply,
    reason: String,
) -> Result<Recorded> {
    Session::record(host, call, |state, _| statements::correct_answer(state, id.parse()?, reply, reason))
}

pub fn add_item(host: &dyn Host, call: &Call, kind: String, fields: ItemFields) -> Result<Recorded> {
    Session::record(host, call, |state, _| {
        items::add(state, items::changed(Wording::bare(kind.parse()?, ""), fields)?)
    })
}

pub fn edit_item(
    host: &dyn Host,
    call: &Call,
    item: String,
    fields: ItemFields,
    reason: String,
) -> Result<Recorded> {
    Session::record(host, call, |state, _| items::edit(state, item.parse()?, fields, reason))
}

pub fn settle_claim(
    host: &dyn Host,
    call: &Call,
    claim: String,
    judgement: String,
    reason: String,
) -> Result<Recorded> {
    Session::record(host, call, |state, _| rulings::settle(state, claim.parse()?, judgement.parse()?, reason))
}

pub fn accept(
    host: &dyn Host,
    call: &Call,
    seen_version: Option<String>,
    dropped: Vec<u32>,
    changes: Vec<EntryChange>,
) -> Result<Accepted> {
    let mut session = Session::write(host, call)?;
    let (run, state, dropped) = (session.run()?, &session.state, dropped.into_iter().collect());
    state.require_draft()?;
    let decided = match acceptance::resent(state, &dropped)? {
        Some(resent) => resent.into(),
        None if seen_version
            .is_some_and(|seen| !seen.trim().eq_ignore_ascii_case(&session.log.version())) =>
        {
            let message = "The draft has changed since that version, so the list may have other numbers.";
            return Err(Error::new("stale-draft", message).suggest(Step::ShowDraft.of(&state.task)));
        }
        None => acceptance::accept(state, &dropped, changes)?,
    };
    let Written { record, created, .. } = session.carry_out(&run, decided)?;
    let stored = session.state.acceptances.require(record.header.id.try_into().map_err(Error::damaged)?)?;
    Ok(session.answer(record, created, acceptance::items_of(&session.state, stored)))
}
