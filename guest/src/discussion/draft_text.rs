//! The draft as the fixed text that people and participants read (DS-15).

use super::revision;
use super::state::Discussion;
use crate::base::text::{Document, block_quote, one_line};
use crate::engine::prompts;
use crate::model::{
    Basis, Claim, Content, Entry, Exchange, Item, Name, QuestionState, ScopeKind, USER, Vote,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    Person,
    /// This reader sees the earlier claims, and not who made them.
    Analyser,
    /// This reader sees no earlier claim, so that it judges afresh.
    Verifier,
}

pub fn render(state: &Discussion, content: &Content, audience: Audience) -> String {
    let mut page = Document::default();
    if audience == Audience::Person {
        page.paragraph(format!("# {}: {}", state.task, state.phase()));
    }
    let subject = content.subject.iter().flat_map(|it| {
        [
            format!("{}, subject: {}", it.id, one_line(&it.subject)),
            format!("{}, question: {}", it.id, one_line(&it.question)),
        ]
    });
    let reopened = revision::previous_revision(state)
        .map(|it| format!("Reopened from {}: {}", it.revision_id, one_line(&it.reason)));
    page.list("Subject", subject.chain(reopened));
    page.list(
        "Start inputs",
        content.start_inputs.iter().map(|it| format!("{}, {}: {}", it.id, it.form, one_line(&it.text))),
    );
    for start in content.start_inputs.iter().filter(|_| audience == Audience::Analyser) {
        if let Some(text) = &start.content {
            page.paragraph(format!("The text of {}:\n\n{}", start.id, block_quote(text)));
        }
    }
    page.list("Questions", content.questions.iter().map(|question| exchange(question, audience)));
    page.list(
        "The user's decisions",
        content.decisions.iter().map(|it| format!("{}: {}", it.id, one_line(&it.text))),
    );
    let materials =
        content.materials.iter().map(|it| format!("{}, {}: {}", it.id, it.material_kind, one_line(&it.text)));
    page.list("Materials", materials);
    page.list("Requirements", content.requirements.iter().map(item));
    page.list("In scope", content.scope_of(ScopeKind::InScope).map(item));
    page.list("Excluded", content.scope_of(ScopeKind::Excluded).map(item));
    let withdrawn = content.item_changes.withdrawn.iter();
    page.list(
        "Withdrawn",
        withdrawn.map(|it| format!("{}: {} (reason: {})", it.id, one_line(&it.text), one_line(&it.reason))),
    );
    if audience != Audience::Verifier {
        page.list("Claims", content.claims.iter().map(|it| claim(it, audience)));
    }
    if audience == Audience::Person {
        page.list(
            "Unverified",
            content.unverified_beside_claims().map(|it| format!("{}: {}", it.id, one_line(&it.text))),
        );
        let failures = content.failures.iter().map(|it| {
            let choice = it.choice.map_or("waits for a choice".into(), |choice| choice.to_string());
            format!("{}, {} ({choice}): {}", it.id, it.failure.worker, one_line(&it.failure.reason))
        });
        page.list("Failures", failures);
    }
    page.0
}

fn item(item: &Item) -> String {
    let carried = if item.carried_from.is_some() { ", carried" } else { "" };
    format!("{}{carried}{}: {}", item.id, label_suffix(item.applies_to.as_ref()), one_line(&item.text))
}

fn exchange(question: &Exchange, audience: Audience) -> String {
    let to = match question.to.as_str() {
        USER => "the user",
        worker if audience == Audience::Person => worker,
        _ => "a participant",
    };
    let mut text = format!("{}, to {to}, {}: {}", question.id, question.state, one_line(&question.text));
    if question.state == QuestionState::Open {
        for (number, option) in (1..).zip(&question.options) {
            let mark = if question.recommended.as_ref() == Some(option) { " (recommended)" } else { "" };
            text += &format!("\n  {number}. {}{mark}", one_line(option));
        }
    }
    if let Some(answer) = question.answer.as_ref().filter(|answer| answer.basis != Basis::Deferred) {
        text += &format!("\n  - {}, {}: {}", answer.id, basis(answer.basis), one_line(&answer.text));
    }
    text
}

pub fn basis(basis: Basis) -> &'static str {
    match basis {
        Basis::OwnWords => "answer",
        Basis::ChosenOption => "chosen option",
        Basis::AcceptedRecommendation => "accepted recommendation",
        Basis::Deferred => "deferred",
    }
}

fn claim(claim: &Entry<Claim>, audience: Audience) -> String {
    let named =
        |name: &str| if audience == Audience::Person { format!(", by {name}") } else { String::new() };
    let authors = named(&claim.discovered_by.join(" and "));
    let mut text = format!("{}, {}{authors}: {}", claim.id, claim.classification, one_line(&claim.summary));
    for cited in &claim.evidence {
        text += &format!("\n  - {}", prompts::citation_line(cited));
    }
    for verdict in claim.verdicts.iter().filter(|verdict| verdict.vote == Vote::Disagree) {
        text += &format!("\n  - Objection{}: {}", named(&verdict.verifier), one_line(&verdict.reason));
    }
    text
}

pub fn label_suffix(label: Option<&Name>) -> String {
    label.map(|label| format!(" (for {label})")).unwrap_or_default()
}
