//! What was weighed on the way to a revision, as the rows of a brief or an export.
//!
//! A brief is rendered again to see whether somebody has edited it. So a revision of format 1 gets none of these rows,
//! which the briefs that were written from it do not have.

use crate::base::text::{gist, markdown, shorten};
use crate::model::{MaterialKind, Revision, SettledClaim};

const OBJECTION_CHARACTERS: usize = 600;

/// The user's own, and then the analysers'. Each row is still to be made safe for Markdown.
pub fn alternatives(revision: &Revision) -> impl Iterator<Item = String> {
    let own = revision
        .materials
        .iter()
        .filter(|it| revision.format > 1 && it.material_kind == MaterialKind::Alternative);
    let own = own.map(|it| format!("Alternative ({}): {}", it.id, it.text));
    own.chain(analysers_alternatives(revision))
}

pub fn analysers_alternatives(revision: &Revision) -> impl Iterator<Item = String> {
    // What the user chose in the end is no alternative to it.
    let others = revision.alternatives.iter().filter(|it| gist(&it.text) != gist(&revision.direction));
    others.map(|it| format!("Alternative: {}", it.text))
}

/// Each row is still to be made safe for Markdown.
pub fn participant_answers(revision: &Revision) -> impl Iterator<Item = String> {
    let answers = revision.participant_answers().filter(|_| revision.format > 1);
    answers.map(|(question, answer)| {
        format!(
            "{} asked: {} {} answered ({}): {}",
            question.id, question.text, question.to, answer.id, answer.text
        )
    })
}

pub fn settled_claim(SettledClaim { dissent, ruling }: &SettledClaim) -> String {
    let objections = dissent.objections.iter().map(|it| markdown(&shorten(it, OBJECTION_CHARACTERS)));
    let objections: String = objections.map(|objection| format!("\n  - Objection: {objection}")).collect();
    format!(
        "{}, which {}: {}\n  - The user's reason: {}{objections}",
        dissent.id,
        ruling.judgement.as_words(),
        markdown(&dissent.summary),
        markdown(&ruling.reason)
    )
}
