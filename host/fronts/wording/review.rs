//! What the user is shown before they confirm, in the terminal and in an MCP client's form alike.

use crate::model::{Content, Item, Name, RecordId, ScopeKind, Unverified};

pub struct Section {
    pub title: &'static str,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub id: RecordId,
    pub text: String,
}

fn section<Id: Into<RecordId>>(title: &'static str, rows: impl Iterator<Item = (Id, String)>) -> Section {
    Section { title, rows: rows.map(|(id, text)| Row { id: id.into(), text }).collect() }
}

pub fn with_label(text: &str, label: Option<&Name>) -> String {
    label.map_or(text.into(), |label| format!("{text} (for {label})"))
}

/// What the user has settled.
pub fn settled(draft: &Content) -> [Section; 5] {
    let item = |item: &Item| (item.id, with_label(&item.text, item.applies_to.as_ref()));
    let withdrawn =
        draft.item_changes.withdrawn.iter().map(|it| (it.id, format!("{} ({})", it.text, it.reason)));
    let answers = draft
        .user_answers()
        .map(|(question, answer)| (RecordId::from(answer.id), format!("{}\n{}", question.text, answer.text)));
    let decisions = draft.decisions.iter().map(|it| (it.id.into(), it.text.clone()));
    [
        section("Requirements", draft.requirements.iter().map(item)),
        section("In scope", draft.scope_of(ScopeKind::InScope).map(item)),
        section("Excluded", draft.scope_of(ScopeKind::Excluded).map(item)),
        section("Withdrawn", withdrawn),
        section("Your answers and decisions", answers.chain(decisions)),
    ]
}

pub fn disagreements(draft: &Content) -> Section {
    let rows = draft.disagreements.iter().map(|it| (it.id, format!("{}: {}", it.classification, it.summary)));
    section("Disagreements, which the revision keeps", rows)
}

pub fn unverified<'a>(points: impl Iterator<Item = &'a Unverified>) -> Section {
    section("Risks: not verified", points.map(|it| (it.id, it.text.clone())))
}
