//! An impact as a diff: the old text, the new text and the reason.

use serde_json::Value;

use crate::client::json::Model;

const SECTIONS: [(&str, &str); 6] = [
    ("requirements", "Requirements"),
    ("inScope", "In scope"),
    ("excluded", "Excluded"),
    ("decisions", "Decisions and answers"),
    ("disagreements", "Disagreements"),
    ("unverifiedScope", "Unverified"),
];
/// The sections that can make a follow-up affected.
const BINDING: usize = 3;

/// `revision-001`, where the task is plain from the context.
pub fn short_revision(id: &str) -> &str {
    id.rsplit('/').next().unwrap_or(id)
}

/// A brief goes by its label, and an export by its format as well.
pub fn link_name(link: &Value) -> String {
    match (link.maybe("exportFormat"), link.maybe("followUp")) {
        (None, label) => label.unwrap_or_default().into(),
        (Some(format), None) => format!("{format} export"),
        (Some(format), Some(label)) => format!("{label} ({format} export)"),
    }
}

/// A text's further lines are indented, so that none can pass for a row of its own.
pub fn indented(text: &str) -> String {
    text.trim().replace('\n', "\n      ")
}

fn row(sign: char, change: &Value) -> String {
    let label = change.maybe("appliesTo").map(|label| format!(" ({label})")).unwrap_or_default();
    format!("  {sign} {}{label}: {}", change.text("id"), indented(change.text("text")))
}

/// With `binding_only`, what cannot affect a follow-up is left out.
pub fn lines(impact: &Value, binding_only: bool) -> Vec<String> {
    let mut lines: Vec<_> = impact
        .texts("reasons")
        .into_iter()
        .map(|reason| format!("Reopened because: {}", indented(reason)))
        .collect();
    if let Some(from) = impact["direction"].maybe("from") {
        let to = impact["direction"].text("to");
        lines.extend([
            "Direction".into(),
            format!("  - {}", indented(from)),
            format!("  + {}", indented(to)),
        ]);
    }
    for (key, heading) in SECTIONS.into_iter().take(if binding_only { BINDING } else { SECTIONS.len() }) {
        let (removed, added) = (impact[key].list("removed"), impact[key].list("added"));
        if !removed.is_empty() || !added.is_empty() {
            lines.push(heading.into());
        }
        for old in removed {
            lines.push(row('-', old));
            lines.extend(added.iter().find(|new| new["id"] == old["replacedBy"]).map(|new| row('+', new)));
            lines.extend(
                old["withdrawal"].maybe("reason").map(|reason| format!("    Reason: {}", indented(reason))),
            );
        }
        let is_replacement = |new: &&Value| removed.iter().any(|old| old["replacedBy"] == new["id"]);
        lines.extend(added.iter().filter(|new| !is_replacement(new)).map(|new| row('+', new)));
    }
    lines
}

/// What became of the user's choice to keep or adopt.
pub fn applied(apply: &Value) -> String {
    let (record, brief) = (&apply["record"], apply.text("briefPath"));
    let [old, new] = ["previousRevisionId", "revisionId"].map(|key| short_revision(record.text(key)));
    match apply.text("result") {
        "kept" => format!("{} stays on {old}.", record.text("followUp")),
        "adopted" => format!("{brief} now pins {new}."),
        _ => format!(
            "{} has a plan, so its brief stays on {old} until an amended plan is added and approved.",
            apply.text("target")
        ),
    }
}
