//! The commands that record one thing.

use crate::bindings::exports::okstra::discussion::inputs::Reply;
use crate::error::Result;
use crate::io::Host;
use crate::names::Name;
use crate::records::{LEADER, Question, USER};
use crate::rules::{Outcome, cycle, inputs, items, roster};
use crate::runs::Manifest;
use crate::session::{Call, Session};
use crate::state::Discussion;
use crate::text;

fn record(
    host: &dyn Host,
    call: &Call,
    rule: impl FnOnce(&Discussion, &Manifest) -> Result<Outcome>,
) -> Result<String> {
    let mut session = Session::write(host, call)?;
    let run = session.run()?;
    session.state.require_draft()?;
    let outcome = rule(&session.state, &run)?;
    session.enact(&run, outcome)
}

/// DS-14: one of `people`, the first by default, or a worker of the run.
fn author(run: &Manifest, typed: Option<String>, people: &[&str]) -> Result<String> {
    match typed.as_deref().map_or(people[0].into(), text::fold) {
        person if people.contains(&person.as_str()) => Ok(person),
        worker => Ok(roster::find(&run.workers, &worker)?.id.clone()),
    }
}

pub fn confirm_subject(host: &dyn Host, call: &Call, subject: String, question: String) -> Result<String> {
    record(host, call, |state, _| inputs::confirm_subject(state, subject, question))
}

pub fn ask(
    host: &dyn Host,
    call: &Call,
    text: String,
    by: Option<String>,
    options: Vec<String>,
    recommended: Option<String>,
) -> Result<String> {
    let question = Question { text, addressee: None, options, recommended };
    record(host, call, |state, run| inputs::ask(state, &author(run, by, &[LEADER])?, question))
}

pub fn address(host: &dyn Host, call: &Call, worker: String, text: String) -> Result<String> {
    record(host, call, |state, run| {
        let addressee = Some(roster::find(&run.workers, &worker)?.clone());
        inputs::ask(state, USER, Question { text, addressee, options: Vec::new(), recommended: None })
    })
}

pub fn answer(
    host: &dyn Host,
    call: &Call,
    question: String,
    by: Option<String>,
    reply: Reply,
) -> Result<String> {
    record(host, call, |state, run| {
        inputs::answer(state, question.parse()?, &author(run, by, &[USER, LEADER])?, reply)
    })
}

pub fn decide(host: &dyn Host, call: &Call, text: String) -> Result<String> {
    record(host, call, |state, _| inputs::decide(state, text))
}

pub fn supersede(host: &dyn Host, call: &Call, id: String, text: String, reason: String) -> Result<String> {
    record(host, call, |state, _| inputs::supersede(state, id.parse()?, text, reason))
}

pub fn add_material(
    host: &dyn Host,
    call: &Call,
    kind: String,
    text: String,
    by: Option<String>,
) -> Result<String> {
    record(host, call, |state, run| {
        inputs::add_material(state, &author(run, by, &[USER, LEADER])?, kind.parse()?, text)
    })
}

pub fn add_requirement(
    host: &dyn Host,
    call: &Call,
    text: String,
    verify: Option<String>,
    label: Option<String>,
) -> Result<String> {
    record(host, call, |state, _| {
        items::add_requirement(state, text, verify, label.as_deref().map(Name::parse).transpose()?)
    })
}

pub fn add_scope(host: &dyn Host, call: &Call, kind: String, text: String) -> Result<String> {
    record(host, call, |state, _| items::add_scope(state, kind.parse()?, text))
}

pub fn withdraw(host: &dyn Host, call: &Call, item: String, reason: String) -> Result<String> {
    record(host, call, |state, _| items::withdraw(state, item.parse()?, reason))
}

pub fn recover(host: &dyn Host, call: &Call, failure: String, choice: String) -> Result<String> {
    record(host, call, |state, _| cycle::recover(state, failure.parse()?, choice.parse()?))
}
