//! What the Memory Book keeps of a revision: the decisions and the doubts, not the inputs or the evidence (DS-42).

use crate::base::text::{Document, markdown, shorten};
use crate::discussion::draft_text::label_suffix;
use crate::model::revision_mark::DIGEST_LABEL;
use crate::model::{Revision, SettledClaim};

/// With these limits a summary always fits the 1 MiB of one text.
const MOST_ROWS: usize = 40;
const ROW_CHARACTERS: usize = 400;

pub fn render(revision: &Revision, content_digest: &str) -> String {
    let short = |text: &str| markdown(&shorten(text, ROW_CHARACTERS));
    let mut page = Document::default();
    page.paragraph(format!("# {}", short(revision.subject_text())));
    let mut section = |heading: &str, rows: Vec<String>| {
        let more =
            (rows.len() > MOST_ROWS).then(|| format!("{} more, in the revision", rows.len() - MOST_ROWS));
        page.list(heading, rows.iter().take(MOST_ROWS).map(|row| short(row)).chain(more));
    };
    section(
        "Direction",
        vec![format!("Question: {}", revision.question_text()), format!("Direction: {}", revision.direction)],
    );
    let requirements = revision
        .requirements
        .iter()
        .map(|it| format!("{}{}: {}", it.id, label_suffix(it.applies_to.as_ref()), it.text));
    section("Requirements", requirements.collect());
    let answers = revision
        .user_answers()
        .map(|(question, answer)| format!("{}: {} {}", answer.id, question.text, answer.text));
    section(
        "Decisions",
        revision.decisions.iter().map(|it| format!("{}: {}", it.id, it.text)).chain(answers).collect(),
    );
    let disagreements =
        revision.disagreements.iter().map(|it| format!("{}, {}: {}", it.id, it.classification, it.summary));
    let settled = revision.settled_claims.iter().map(|SettledClaim { dissent, ruling }| {
        format!("{}, which the user says {}: {}", dissent.id, ruling.judgement.as_words(), dissent.summary)
    });
    section("Disagreements", disagreements.chain(settled).collect());
    section(
        "Risks",
        vec![format!("{}: {}", revision.confirmation.id, revision.confirmation.risk_confirmation)],
    );
    section(
        "Unverified scope",
        revision.unverified_scope.iter().map(|it| format!("{}: {}", it.id, it.text)).collect(),
    );
    let key = &revision.task_key;
    let source = [
        format!("Revision: {}", revision.revision_id),
        format!("{DIGEST_LABEL}{content_digest}"),
        format!("Project: {}", key.project),
        format!("Task: {key}"),
    ];
    page.list("Source", source);
    page.0
}
