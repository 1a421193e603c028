//! The draft as the fixed text that people and participants read (DS-15).

use super::state::Discussion;
use super::{cautions, revision};
use crate::base::outline::{Outline, Row, Worth};
use crate::base::text::{self, block_quote, one_line, shorten};
use crate::engine::prompts;
use crate::model::{
    Answer, Basis, Classification, Content, EndStateKind, Entry, Event, Exchange, Item, Judgement, Kinds,
    Name, QuestionState, ScopeKind, StandingClaim, USER, Vote,
};

/// A worker's question is cut to this where the user's answer keeps it from being left out.
const QUESTION_CHARACTERS: usize = 500;

#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    Person,
    /// This reader sees the earlier claims, and not who made them.
    Analyser,
    /// This reader sees no earlier claim, so that it judges afresh.
    Verifier,
    /// This reader sees the claims that stand, without their authors or their evidence.
    Editor,
}

/// The text keeps within `room` characters by leaving out what workers wrote, and never the user's own words.
pub fn render(state: &Discussion, content: &Content, audience: Audience, room: usize) -> String {
    let mut page = Outline::default();
    if audience == Audience::Person {
        page.paragraph(format!("# {}: {}", state.task, state.phase()));
    }
    add_inputs(&mut page, state, content, audience);
    page.ranked_list("Requirements", content.requirements.iter().map(item));
    page.ranked_list("In scope", content.scope_of(ScopeKind::InScope).map(item));
    page.ranked_list("Excluded", content.scope_of(ScopeKind::Excluded).map(item));
    let withdrawn = content.item_changes.withdrawn.iter();
    page.list(
        "Withdrawn",
        withdrawn.map(|it| format!("{}: {} (reason: {})", it.id, one_line(&it.text), one_line(&it.reason))),
    );
    if audience != Audience::Verifier {
        let is_shown = |claim: &&StandingClaim| audience != Audience::Editor || stands(content, claim);
        page.ranked_list(
            "Claims",
            content.claims.iter().filter(is_shown).map(|it| claim(content, it, audience)),
        );
    }
    if audience == Audience::Person {
        add_doubts(&mut page, state, content);
    }
    page.fit(room, &state.task.path(Event::FILE))
}

fn add_inputs(page: &mut Outline, state: &Discussion, content: &Content, audience: Audience) {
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
    let reads_start_files = matches!(audience, Audience::Analyser | Audience::Editor);
    for start in content.start_inputs.iter().filter(|_| reads_start_files) {
        if let Some(text) = &start.content {
            let has_notes = text.contains("<!--");
            let notes = if has_notes {
                ", whose HTML comments are notes to its authors and no requirements"
            } else {
                ""
            };
            page.paragraph(format!("The text of {}{notes}:\n\n{}", start.id, block_quote(text)));
        }
    }
    page.ranked_list("Questions", content.questions.iter().map(|question| exchange(question, audience)));
    page.list(
        "The user's decisions",
        content.decisions.iter().map(|it| format!("{}: {}", it.id, one_line(&it.text))),
    );
    let materials = content.materials.iter().map(|it| {
        let worth = if it.origin.author == USER { Worth::Essential } else { Worth::High };
        worth.row(format!("{}, {}: {}", it.id, it.material_kind, one_line(&it.text)))
    });
    page.ranked_list("Materials", materials);
}

fn add_doubts(page: &mut Outline, state: &Discussion, content: &Content) {
    page.ranked_list(
        "Alternatives",
        content.alternatives.iter().map(|it| Worth::Low.row(one_line(&it.text))),
    );
    let unverified =
        content.unverified_beside_claims().map(|it| format!("{}: {}", it.id, one_line(&it.text)));
    page.ranked_list("Unverified", unverified.map(|text| Worth::High.row(text)));
    let failures = content.failures.iter().map(|it| {
        let choice = it.choice.map_or("waits for a choice".into(), |choice| choice.to_string());
        Worth::High.row(format!(
            "{}, {} ({choice}): {}",
            it.id,
            it.failure.worker,
            one_line(&it.failure.reason)
        ))
    });
    page.ranked_list("Failures", failures);
    let cautions =
        cautions::of(state).into_iter().map(|it| Worth::High.row(format!("{}: {}", it.id, it.text)));
    page.ranked_list("Before you confirm", cautions);
}

fn item(item: &Item) -> Row {
    let carried = if item.carried_from.is_some() { ", carried" } else { "" };
    let end_state = match item.end_state {
        Some(EndStateKind::Preserved) => ", to preserve",
        Some(EndStateKind::Outcome) => ", an outcome",
        Some(EndStateKind::Expected) | None => "",
    };
    let is_the_users = item.provenance.worded_by.as_deref().is_none_or(|writer| writer == USER);
    let worth = if is_the_users { Worth::Essential } else { Worth::High };
    let label = label_suffix(item.applies_to.as_ref());
    worth.row(format!("{}{carried}{end_state}{label}: {}", item.id, one_line(&item.text)))
}

fn exchange(question: &Exchange, audience: Audience) -> Row {
    let to = match question.to.as_str() {
        USER => "the user",
        worker if audience == Audience::Person => worker,
        _ => "a participant",
    };
    let is_cut = audience != Audience::Person && question.author != USER;
    let asked = shorten(&one_line(&question.text), if is_cut { QUESTION_CHARACTERS } else { usize::MAX });
    let mut row = Worth::High.row(format!("{}, to {to}, {}: {asked}", question.id, question.state));
    if question.state == QuestionState::Open {
        for (number, option) in (1..).zip(&question.options) {
            let mark = question.mark_of(option);
            row.text += &format!("\n  {number}. {}{mark}", one_line(option));
        }
    }
    let answer = question.answer.as_ref().filter(|answer| answer.basis != Basis::Deferred);
    let said = answer.map(|it| format!("\n  - {}, {}: {}", it.id, basis(it.basis), one_line(&it.text)));
    if question.to == USER {
        row.text.extend(said);
    } else {
        row.detail.extend(said);
    }
    // The editor writes from the answers, so it also needs those in which the user only took a recommendation.
    let is_needed = |answer: &Entry<Answer>| {
        answer.basis != Basis::AcceptedRecommendation || audience == Audience::Editor
    };
    if question.author == USER || answer.is_some_and(is_needed) {
        row.worth = Worth::Essential;
    }
    row
}

pub fn basis(basis: Basis) -> &'static str {
    match basis {
        Basis::OwnWords => "answer",
        Basis::ChosenOption => "chosen option",
        Basis::AcceptedRecommendation => "accepted recommendation",
        Basis::Deferred => "deferred",
    }
}

/// The user's ruling counts before the votes.
fn stands(content: &Content, claim: &StandingClaim) -> bool {
    match content.settled(claim.id) {
        Some(settled) => settled.ruling.judgement == Judgement::Holds,
        None => claim.classification != Classification::Refuted,
    }
}

fn claim(content: &Content, claim: &StandingClaim, audience: Audience) -> Row {
    let named =
        |name: &str| if audience == Audience::Person { format!(", by {name}") } else { String::new() };
    let mut authors = named(&claim.discovered_by.join(" and "));
    if audience == Audience::Person && claim.classification == Classification::Agreed {
        authors.extend(claim.providers.map(|providers| format!(" ({})", text::count(providers, "provider"))));
    }
    let is_disputed = content.disagreements.iter().any(|it| it.id == claim.id);
    let worth = if is_disputed { Worth::High } else { Worth::Low };
    let mut row =
        worth.row(format!("{}, {}{authors}: {}", claim.id, claim.classification, one_line(&claim.summary)));
    if let Some(ruling) = content.settled(claim.id).map(|settled| &settled.ruling) {
        row.worth = Worth::Essential;
        row.text += &format!(
            "\n  - The user says that it {}: {}",
            ruling.judgement.as_words(),
            one_line(&ruling.reason)
        );
    }
    for cited in claim.evidence.iter().filter(|_| audience != Audience::Editor) {
        row.detail += &format!("\n  - {}", prompts::citation_line(cited));
    }
    for verdict in claim.verdicts.iter().filter(|verdict| verdict.vote == Vote::Disagree) {
        row.detail += &format!("\n  - Objection{}: {}", named(&verdict.verifier), one_line(&verdict.reason));
    }
    for rival in content.rivals(claim) {
        row.detail += &format!("\n  - It conflicts with {}.", rival.id);
    }
    row
}

pub fn label_suffix(label: Option<&Name>) -> String {
    label.map(|label| format!(" (for {label})")).unwrap_or_default()
}
