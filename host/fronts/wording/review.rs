//! What the user is shown before they confirm, in the terminal and in an MCP client's form alike.

use super::proposals;
use crate::model::{
    CautionKind, Close, Content, Cycle, Draft, Failure, Item, Name, RecordId, ScopeKind, SettledClaim,
    Unverified,
};

pub struct Section {
    pub title: &'static str,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub id: RecordId,
    pub text: String,
}

impl Row {
    /// The id where the user can do something with it. That of a cycle or a failure would only puzzle them.
    pub fn mark(&self) -> String {
        let is_internal = self.id.is::<Cycle>() || self.id.is::<Close>() || self.id.is::<Failure>();
        if is_internal { "-".into() } else { self.id.to_string() }
    }
}

fn section<Id: Into<RecordId>>(title: &'static str, rows: impl Iterator<Item = (Id, String)>) -> Section {
    Section { title, rows: rows.map(|(id, text)| Row { id: id.into(), text }).collect() }
}

pub fn with_label(text: &str, label: Option<&Name>) -> String {
    label.map_or(text.into(), |label| format!("{text} (for {label})"))
}

fn item(item: &Item) -> (RecordId, String) {
    (item.id, proposals::with_verify(&item.wording()))
}

pub fn items(draft: &Content) -> [Section; 3] {
    [
        section("Requirements", draft.requirements.iter().map(item)),
        section("In scope", draft.scope_of(ScopeKind::InScope).map(item)),
        section("Excluded", draft.scope_of(ScopeKind::Excluded).map(item)),
    ]
}

/// What the user has withdrawn, answered, decided and settled.
pub fn choices(draft: &Content) -> [Section; 3] {
    let withdrawn =
        draft.item_changes.withdrawn.iter().map(|it| (it.id, format!("{} ({})", it.text, it.reason)));
    let answers = draft
        .user_answers()
        .map(|(question, answer)| (RecordId::from(answer.id), format!("{}\n{}", question.text, answer.text)));
    let decisions = draft.decisions.iter().map(|it| (it.id.into(), it.text.clone()));
    let settled = draft.settled_claims.iter().map(|SettledClaim { dissent, ruling }| {
        (dissent.id, format!("{}\nIt {}: {}", dissent.summary, ruling.judgement.as_words(), ruling.reason))
    });
    [
        section("Withdrawn", withdrawn),
        section("Your answers and decisions", answers.chain(decisions)),
        section("Findings that you settled", settled),
    ]
}

/// A conflict is left out, since it is among the risks.
pub fn cautions(draft: &Draft) -> Section {
    let cautions = draft.cautions.iter().filter(|it| it.kind != CautionKind::ConflictingAnswers);
    section("Before you confirm", cautions.map(|it| (it.id, it.text.clone())))
}

pub fn disagreements(draft: &Content) -> Section {
    let rows = draft.disagreements.iter().map(|it| (it.id, format!("{}: {}", it.classification, it.summary)));
    section("Findings in dispute, which the revision keeps as risks", rows)
}

pub fn unverified<'a>(points: impl Iterator<Item = &'a Unverified>) -> Section {
    section("Risks: not verified", points.map(|it| (it.id, it.text.clone())))
}
