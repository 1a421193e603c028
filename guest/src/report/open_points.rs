//! What is still open, for a reader who knows no id.
//!
//! A revision's own sentences are frozen, and some of them only name records. So the revision says which points are
//! open, and the records give their words.

use std::collections::BTreeSet;

use crate::base::text;
use crate::discussion::state::Discussion;
use crate::engine::citation::is_grounded;
use crate::model::{
    Answer, Claim, Classification, Content, Cycle, Decision, Entry, Exchange, Id, Kind, OpenPoint,
    OpenPointKind, QuestionState, RecordId, Remark, USER, Unverified, Vote,
};
use crate::store::table::Table;

/// The gravest first.
pub fn of(state: &Discussion, content: &Content) -> Vec<OpenPoint> {
    let claims: BTreeSet<_> = content.disagreements.iter().map(|it| it.id).collect();
    let disputed = content.claims.iter().filter(|it| claims.contains(&it.id)).map(|it| disputed(it, content));
    let waiting = content.questions.iter().filter(|it| it.state == QuestionState::Open).map(unanswered);
    let failed = state.undecided_failures().map(|it| {
        let text = format!("{} failed, and the user has not chosen how to go on: {}", it.worker, it.reason);
        point(OpenPointKind::Incomplete, it.id, text, [])
    });
    let unverified = content.unverified_scope.iter().map(|row| in_words(row, state, content));
    let mut points: Vec<_> = disputed.chain(waiting).chain(failed).chain(unverified).collect();
    points.sort_by_key(|point| point.kind);
    points
}

fn point(
    kind: OpenPointKind,
    id: impl Into<RecordId>,
    text: impl Into<String>,
    remarks: impl IntoIterator<Item = Remark>,
) -> OpenPoint {
    OpenPoint { kind, id: id.into(), text: text.into(), remarks: remarks.into_iter().collect() }
}

fn remark(lead: impl Into<String>, text: impl Into<String>) -> Remark {
    Remark { lead: lead.into(), text: text.into(), id: None }
}

fn find<T: Kind>(table: &Table<T>, id: RecordId) -> Option<&Entry<T>> {
    table.by_id(Id::try_from(id).ok()?)
}

fn disputed(claim: &Entry<Claim>, content: &Content) -> OpenPoint {
    let objections = claim.verdicts.iter().filter(|it| it.vote == Vote::Disagree).map(|it| {
        let reason = if it.reason.trim().is_empty() { "No reason was given." } else { &it.reason };
        remark(format!("{} objects:", it.verifier), reason)
    });
    let rivals = (content.rivals(claim))
        .map(|it| Remark { id: Some(it.id.into()), ..remark("It conflicts with:", &it.summary) });
    let is_refuted = claim.classification == Classification::Refuted;
    let kind = if is_refuted { OpenPointKind::Refuted } else { OpenPointKind::Contested };
    point(kind, claim.id, &claim.summary, objections.chain(rivals))
}

fn unanswered(question: &Exchange) -> OpenPoint {
    let addressee = (question.to != USER).then(|| remark("Put to:", &question.to));
    let recommended = question.recommended.iter().map(|it| remark("Recommended:", it));
    let split = question.split.iter().map(|it| remark("Recommended by some:", it));
    let is_deferred = question.state == QuestionState::Deferred;
    let kind = if is_deferred { OpenPointKind::Deferred } else { OpenPointKind::Unanswered };
    point(kind, question.id, &question.text, addressee.into_iter().chain(recommended).chain(split))
}

fn in_words(row: &Unverified, state: &Discussion, content: &Content) -> OpenPoint {
    let is_last_closed = |cycle: &&Entry<Cycle>| row.id == cycle.id.into();
    if let Some(question) = content.questions.iter().find(|it| row.id == it.id.into()) {
        unanswered(question)
    } else if let Some(claim) = find(&state.claims, row.id) {
        unverified(claim)
    } else if let Some(cycle) = state.last_closed_cycle().filter(is_last_closed) {
        not_researched(cycle, state)
    } else if row.id.is::<Cycle>() {
        point(OpenPointKind::Incomplete, row.id, "The latest research was begun and not finished.", [])
    } else if row.id.is::<Answer>() || row.id.is::<Decision>() {
        // The sentence quotes the answers, and a "Yes" means nothing without its question.
        let named = state.answers.iter().filter(|answer| row.text.contains(&answer.id.to_string()));
        let with_questions = named.filter_map(|answer| input(answer.id.into(), state));
        point(OpenPointKind::Conflict, row.id, &row.text, with_questions)
    } else {
        // A verdict that could not be read names its claim only by the id.
        let named = state.claims.iter().filter(|claim| row.text.contains(&claim.id.to_string()));
        let words = named.map(|claim| remark(format!("{} says:", claim.id), &claim.summary));
        point(OpenPointKind::Incomplete, row.id, &row.text, words)
    }
}

fn unverified(claim: &Entry<Claim>) -> OpenPoint {
    let why = if is_grounded(&claim.evidence) {
        "No second analyser has confirmed it."
    } else {
        "It has no citation that was confirmed in the source."
    };
    let lead = format!("Claimed by {}.", text::join(&claim.discovered_by, ", "));
    point(OpenPointKind::Unverified, claim.id, &claim.summary, [remark(lead, why)])
}

fn not_researched(cycle: &Entry<Cycle>, state: &Discussion) -> OpenPoint {
    let researched: BTreeSet<_> = cycle.inputs.iter().collect();
    let later = state.research_inputs().into_iter().filter(|id| !researched.contains(id));
    let remarks = later.filter_map(|id| Some(Remark { id: Some(id), ..input(id, state)? }));
    let text = "No finding takes this into account, because it came after the research:";
    point(OpenPointKind::NotResearched, cycle.id, text, remarks)
}

fn input(id: RecordId, state: &Discussion) -> Option<Remark> {
    if let Some(answer) = find(&state.answers, id) {
        Some(remark(format!("{} Answer:", state.questions.by_id(answer.question)?.text), &answer.text))
    } else if let Some(material) = find(&state.materials, id) {
        Some(remark(format!("Added {}:", material.material_kind), &material.text))
    } else if let Some(subject) = find(&state.subjects, id) {
        Some(remark("A new subject:", &subject.subject))
    } else {
        Some(remark("A new start:", &find(&state.starts, id)?.text))
    }
}
