//! The commands that record one thing.

use super::{items, statements};
use crate::base::error::Result;
use crate::base::text;
use crate::base::wit::{Call, UserReply};
use crate::discussion::session::Session;
use crate::engine::roster;
use crate::model::{LEADER, Manifest, Name, Question, Recorded, USER};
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
    let question = Question { text, addressee: None, options, recommended };
    Session::record(host, call, |state, run| statements::ask(state, &author(run, by, &[LEADER])?, question))
}

pub fn address(host: &dyn Host, call: &Call, worker: String, text: String) -> Result<Recorded> {
    Session::record(host, call, |state, run| {
        let addressee = Some(roster::find(&run.workers, &worker)?.clone());
        statements::ask(state, USER, Question { text, addressee, options: Vec::new(), recommended: None })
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
        items::add_requirement(state, text, verify, label.as_deref().map(Name::parse).transpose()?)
    })
}

pub fn add_scope(host: &dyn Host, call: &Call, kind: String, text: String) -> Result<Recorded> {
    Session::record(host, call, |state, _| items::add_scope(state, kind.parse()?, text))
}

pub fn withdraw(host: &dyn Host, call: &Call, item: String, reason: String) -> Result<Recorded> {
    Session::record(host, call, |state, _| items::withdraw(state, item.parse()?, reason))
}
