//! What the user is shown before they confirm, in the terminal and in an MCP client's form alike.

use serde_json::Value;

use super::items::{Kind, with_label};
use crate::base::text;
use crate::client::json::Model;

/// A record's id, and its text.
pub type Row<'a> = (&'a str, String);

fn rows<'a>(records: impl IntoIterator<Item = &'a Value>, text: impl Fn(&Value) -> String) -> Vec<Row<'a>> {
    records.into_iter().map(|record| (record.text("id"), text(record))).collect()
}

/// What the user has settled, in titled sections.
pub fn settled(draft: &Value) -> [(&'static str, Vec<Row<'_>>); 5] {
    let [requirements, in_scope, excluded] = Kind::ALL.map(|kind| rows(kind.items(draft), with_label));
    let withdrawn = rows(draft["itemChanges"].list("withdrawn"), |it| {
        format!("{} ({})", it.text("text"), it.text("reason"))
    });
    let answered =
        draft.list("questions").iter().filter(|it| it["to"] == "user" && it["state"] == "answered");
    let answers = answered
        .map(|it| (it["answer"].text("id"), format!("{}\n{}", it.text("text"), it["answer"].text("text"))));
    let decisions = rows(draft.list("decisions"), |it| it.text("text").into());
    [
        ("Requirements", requirements),
        ("In scope", in_scope),
        ("Excluded", excluded),
        ("Withdrawn", withdrawn),
        ("Your answers and decisions", answers.chain(decisions).collect()),
    ]
}

pub fn disagreements(draft: &Value) -> (&'static str, Vec<Row<'_>>) {
    let standing = |it: &Value| format!("{}: {}", it.text("classification"), it.text("summary"));
    ("Disagreements, which the revision keeps", rows(draft.list("disagreements"), standing))
}

pub fn unverified(draft: &Value) -> (&'static str, Vec<Row<'_>>) {
    ("Risks: not verified", rows(draft.list("unverifiedScope"), |it| it.text("text").into()))
}

/// The risks in a sentence, which is what the user's confirmation records.
pub fn risk_confirmation(draft: &Value) -> String {
    format!(
        "Shown and accepted: {} and {}.",
        text::count(draft.list("disagreements").len(), "disagreement"),
        text::count(draft.list("unverifiedScope").len(), "unverified point")
    )
}
