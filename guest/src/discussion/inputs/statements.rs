//! The start input, the subject, questions, answers, decisions and materials.

use crate::base::error::{Error, Result};
use crate::base::text::{accept, same};
use crate::base::wit::UserReply;
use crate::discussion::outcome::Outcome;
use crate::discussion::state::Discussion;
use crate::model::{
    Answer, AnswerId, Basis, Decision, DecisionId, Entry, Event, Material, MaterialKind, Question,
    QuestionId, QuestionState, RecordId, Start, Subject, USER,
};

pub fn start(state: &Discussion, start: Start) -> Outcome {
    let latest = state.starts.iter().rfind(|stored| same(&stored.text, &start.text));
    let stored = latest.filter(|stored| stored.content == start.content);
    Outcome::once(stored.map(|stored| stored.id), USER, Event::Started(start))
}

/// Only the current subject counts as a resend. Going back to an earlier subject adds a record.
pub fn confirm_subject(state: &Discussion, subject: String, question: String) -> Result<Outcome> {
    let new = Subject { subject: accept("subject", subject)?, question: accept("question", question)? };
    let current = state.subjects.last();
    let stored = current
        .filter(|current| same(&current.subject, &new.subject) && same(&current.question, &new.question));
    Ok(Outcome::once(stored.map(|stored| stored.id), USER, Event::SubjectConfirmed(new)))
}

/// DS-11. After a reopening, or once it was dropped, the same words are a new question.
pub fn ask(state: &Discussion, author: &str, mut question: Question) -> Result<Outcome> {
    question.text = accept("question", question.text)?;
    if let Some(recommended) = question.recommended.clone().filter(|text| !question.options.contains(text)) {
        question.options.push(recommended);
    }
    question.options =
        question.options.into_iter().map(|option| accept("option", option)).collect::<Result<_>>()?;
    let stored = state.questions.iter().rfind(|stored| {
        same(&stored.text, &question.text)
            && (&stored.addressee, &stored.options) == (&question.addressee, &question.options)
            && stored.origin.author == author
            && stored.seq > state.draft_start()
            && state.question_state(stored.id) != QuestionState::Dropped
    });
    Ok(Outcome::once(stored.map(|stored| stored.id), author, Event::Asked(question)))
}

fn words_of(question: &Entry<Question>, reply: UserReply) -> Result<(String, Basis)> {
    let no_option = |what: String| Error::new("no-such-option", format!("{} has no {what}.", question.id));
    Ok(match reply {
        UserReply::OwnWords(text) => (accept("answer", text)?, Basis::OwnWords),
        UserReply::ChosenOption(number) => {
            let option = (number as usize).checked_sub(1).and_then(|index| question.options.get(index));
            (option.ok_or_else(|| no_option(format!("option {number}")))?.clone(), Basis::ChosenOption)
        }
        UserReply::AcceptedRecommendation => {
            let recommended =
                question.recommended.clone().ok_or_else(|| no_option("recommendation".into()))?;
            (recommended, Basis::AcceptedRecommendation)
        }
        UserReply::Deferred => (String::new(), Basis::Deferred),
    })
}

/// DS-11 and DS-14. A deferred question can still be answered.
pub fn answer(state: &Discussion, id: QuestionId, author: &str, reply: UserReply) -> Result<Outcome> {
    let question = state.questions.require(id)?;
    let addressee = question.addressee.as_ref().map_or(USER, |member| &member.id);
    if author != addressee {
        return Err(Error::new(
            "not-addressee",
            format!("{id} was put to {addressee}, so {author} cannot answer it."),
        ));
    }
    let (text, basis) = words_of(question, reply)?;
    match state.answer_to(id) {
        Some(stored) if same(&stored.text, &text) => Ok(Outcome::Resent(stored.id.into())),
        Some(stored) if stored.basis != Basis::Deferred => {
            let correction = format!("--record {} --text 'NEW ANSWER' --reason 'WHY'", stored.id);
            Err(Error::new("already-answered", format!("{id} already has another answer, {}.", stored.id))
                .hint(state.task.command("supersede", correction)))
        }
        _ => {
            let answer = Answer { question: id, text, basis, supersedes: None, reason: None };
            Ok(Outcome::append(author, Event::Answered(answer)))
        }
    }
}

pub fn decide(state: &Discussion, text: String) -> Result<Outcome> {
    let text = accept("decision", text)?;
    let stored = state.standing_decisions().find(|stored| same(&stored.text, &text)).map(|stored| stored.id);
    Ok(Outcome::once(stored, USER, Event::Decided(Decision { text, supersedes: None, reason: None })))
}

pub fn supersede(state: &Discussion, id: RecordId, text: String, reason: String) -> Result<Outcome> {
    correct(state, id, accept("text", text)?, Basis::OwnWords, reason)
}

/// Supersedes an answer with any reply that its question allows.
pub fn correct_answer(state: &Discussion, id: AnswerId, reply: UserReply, reason: String) -> Result<Outcome> {
    let (text, basis) = words_of(state.questions.require(state.answers.require(id)?.question)?, reply)?;
    correct(state, id.into(), text, basis, reason)
}

fn correct(state: &Discussion, id: RecordId, text: String, basis: Basis, reason: String) -> Result<Outcome> {
    let reason = Some(accept("reason", reason)?);
    let not_the_users =
        || Error::new("not-the-users", format!("{id} is not an answer or a decision of the user."));
    let (successor, event) = if let Ok(old) = AnswerId::try_from(id) {
        let stored = state.answers.require(old)?;
        if stored.origin.author != USER {
            return Err(not_the_users());
        }
        let next = state.answers.iter().find(|next| next.question == stored.question && next.id > old);
        let successor = next.map(|next| (RecordId::from(next.id), same(&next.text, &text)));
        let (question, supersedes) = (stored.question, Some(old));
        (successor, Event::Answered(Answer { question, text, basis, supersedes, reason }))
    } else {
        let old = DecisionId::try_from(id).map_err(|_| {
            not_the_users().hint("A requirement or a scope entry is edited, and not superseded.")
        })?;
        let supersedes = Some(state.decisions.require(old)?.id);
        let next = state.decisions.iter().find(|next| next.supersedes == supersedes);
        let successor = next.map(|next| (RecordId::from(next.id), same(&next.text, &text)));
        (successor, Event::Decided(Decision { text, supersedes, reason }))
    };
    match successor {
        None => Ok(Outcome::append(USER, event)),
        Some((next, true)) => Ok(Outcome::Resent(next)),
        Some((next, false)) => {
            Err(Error::new("already-superseded", format!("{next} has already superseded {id}."))
                .hint(format!("Supersede {next} instead.")))
        }
    }
}

pub fn add_material(
    state: &Discussion,
    author: &str,
    material_kind: MaterialKind,
    text: String,
) -> Result<Outcome> {
    let text = accept("material", text)?;
    let stored = state
        .materials
        .iter()
        .find(|stored| stored.material_kind == material_kind && same(&stored.text, &text));
    Ok(Outcome::once(
        stored.map(|stored| stored.id),
        author,
        Event::MaterialAdded(Material { material_kind, text }),
    ))
}
