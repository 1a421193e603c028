//! What is proposed, and the accounts of what the editor dropped or forgot.

use super::changes::indented;
use crate::base::text;
use crate::model::{
    Duty, EditorFailure, EndStateKind, ItemKind, Proposals, Provenance, Reference, USER, Wording,
};

pub const STALE: &str =
    "You have answered or decided something since the editor wrote this list, so it may not fit.";

pub fn heading(kind: ItemKind) -> &'static str {
    match kind {
        ItemKind::Requirement => "Requirements",
        ItemKind::InScope => "In scope",
        ItemKind::Excluded => "Excluded",
    }
}

/// The text, and in brackets its follow-up and whether it is anything but new behaviour.
pub fn statement(wording: &Wording) -> String {
    let end_state = match wording.end_state {
        Some(EndStateKind::Preserved) => Some("to preserve".into()),
        Some(EndStateKind::Outcome) => Some("an outcome".into()),
        Some(EndStateKind::Expected) | None => None,
    };
    let notes = wording.applies_to.iter().map(|label| format!("for {label}")).chain(end_state);
    match text::join(notes, ", ") {
        notes if notes.is_empty() => wording.text.clone(),
        notes => format!("{} ({notes})", wording.text),
    }
}

/// The statement, and on a line of its own how it is verified.
pub fn with_verify(wording: &Wording) -> String {
    let verify = wording.verify.as_ref().map(|how| format!("\nVerify: {how}"));
    statement(wording) + &verify.unwrap_or_default()
}

pub fn provenance(Provenance { worded_by, proposed_by, from }: &Provenance) -> String {
    let writer = worded_by.as_deref().filter(|writer| *writer != USER);
    let mut sentence = writer.map_or("In your words".into(), |writer| format!("In the words of {writer}"));
    let others = text::join(proposed_by.iter().filter(|author| Some(author.as_str()) != writer), ", ");
    if !others.is_empty() {
        sentence += &format!(", after {others}");
    }
    let records = text::join(from.iter().filter_map(|it| it.record()), ", ");
    if records.is_empty() { sentence + "." } else { format!("{sentence}. It follows from {records}.") }
}

pub fn editor_failure(failure: &EditorFailure) -> String {
    let consequence = if failure.duty == Duty::Merge {
        "merge the findings, so some may say the same"
    } else {
        "write a list from your answers"
    };
    format!("{} could not {consequence}. {}", failure.worker, failure.reason)
}

/// A proposal or an answer that the editor's list does not use.
pub struct AccountRow {
    pub id: Reference,
    pub text: String,
    /// The editor's reason, where it gave one.
    pub why: Option<String>,
}

impl AccountRow {
    pub fn with_reason(&self) -> String {
        self.why.as_ref().map_or(self.text.clone(), |why| format!("{}\nWhy: {why}", self.text))
    }
}

/// Each heading that has rows.
pub fn accounts(proposals: &Proposals) -> Vec<(&'static str, Vec<AccountRow>)> {
    let dropped = proposals.dropped.iter().map(|it| AccountRow {
        id: it.proposal,
        text: it.wording.text.clone(),
        why: Some(it.reason.clone()),
    });
    let forgotten = |is_proposal: bool| {
        let rows = proposals.unaccounted.iter().filter(|it| it.proposal.is_some() == is_proposal);
        rows.map(|it| AccountRow { id: it.id, text: it.text.clone(), why: None }).collect::<Vec<_>>()
    };
    let mut accounts = vec![
        ("Answers of yours that the list does not use", forgotten(false)),
        ("Proposals that the editor left out without a word", forgotten(true)),
        ("Proposals that the editor dropped", dropped.collect()),
    ];
    accounts.retain(|(_, rows)| !rows.is_empty());
    accounts
}

/// The numbered list and its accounts, for a command to print.
pub fn listing(proposals: &Proposals) -> String {
    let mut sections: Vec<(&str, Vec<(String, String)>)> = Vec::new();
    for kind in ItemKind::ALL {
        let entries = proposals.entries.iter().filter(|it| it.wording.kind == kind);
        let rows = entries.map(|it| (format!("{}.", it.number), with_verify(&it.wording)));
        sections.push((heading(kind), rows.collect()));
    }
    let withdrawals = proposals
        .withdraw
        .iter()
        .map(|it| (format!("{}.", it.number), format!("{}: {}\nWhy: {}", it.item, it.text, it.reason)));
    sections.push(("To withdraw from the draft", withdrawals.collect()));
    for (title, rows) in accounts(proposals) {
        sections.push((title, rows.iter().map(|row| (row.id.to_string(), row.with_reason())).collect()));
    }
    let conflicts =
        proposals.conflicts.iter().map(|it| (text::join(&it.between, " and ") + ":", it.reason.clone()));
    sections.push(("Your answers that conflict", conflicts.collect()));
    sections.push(("Direction", proposals.direction.iter().map(|it| ("-".into(), it.clone())).collect()));
    let shown = sections.into_iter().filter(|(_, rows)| !rows.is_empty()).map(|(title, rows)| {
        let rows = rows.iter().map(|(mark, row)| format!("\n  {mark} {}", indented(row)));
        format!("{title}{}", rows.collect::<String>())
    });
    text::join(proposals.stale.then(|| STALE.into()).into_iter().chain(shown), "\n\n")
}
