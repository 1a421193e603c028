//! Cuts an answer to what clients take, and keeps the shape that its schema promises.

use serde::Serialize;
use serde_json::{Value, json};

/// Gemini CLI cuts an answer's text at 40,000 UTF-16 units. Codex cuts its JSON at 10,000 tokens, which it takes to be
/// four bytes each. A count of bytes is under both, also for Korean, where a character has three.
pub const MOST_BYTES: usize = 38_000;
/// It leaves room for the notice about the rest.
pub const CONTENT_BYTES: usize = MOST_BYTES - 1_000;
/// Lists lose entries before a text is cut further than this.
const READABLE_TEXT_BYTES: usize = 2_000;
/// Ids, commits and paths are shorter than this, and so stay whole.
const SHORTEST_TEXT_BYTES: usize = 500;
const MOST_ENTRIES: usize = 1_000;
/// A command or a call that was cut would do something else, so it is given whole or not at all.
const WHOLE_KEYS: [&str; 4] = ["command", "forUser", "nextArguments", "arguments"];
/// The longest that stays in an answer which is cut. It leaves room for the rest.
pub const COMMAND_BYTES: usize = 16_000;

pub fn bytes_in(value: &impl Serialize) -> usize {
    serde_json::to_string(value).map_or(0, |text| text.len())
}

#[derive(Clone, Copy)]
struct Limits {
    text_bytes: usize,
    entries: usize,
}

impl Limits {
    fn tighter(self) -> Option<Self> {
        let Self { text_bytes, entries } = self;
        let shorter = |least: usize| Self { text_bytes: (text_bytes * 7 / 8).max(least), entries };
        if text_bytes > READABLE_TEXT_BYTES {
            Some(shorter(READABLE_TEXT_BYTES))
        } else if entries > 5 || (entries > 0 && text_bytes == SHORTEST_TEXT_BYTES) {
            Some(Self { text_bytes, entries: entries * 3 / 4 })
        } else {
            (text_bytes > SHORTEST_TEXT_BYTES).then(|| shorter(SHORTEST_TEXT_BYTES))
        }
    }

    fn cut(self, value: &Value) -> Value {
        match value {
            Value::String(text) => without_its_middle(text, self.text_bytes).into(),
            Value::Array(entries) => entries.iter().take(self.entries).map(|entry| self.cut(entry)).collect(),
            Value::Object(fields) => {
                let cut_field = |(key, field): (&String, &Value)| match field {
                    _ if !WHOLE_KEYS.contains(&key.as_str()) => (key.clone(), self.cut(field)),
                    _ if bytes_in(field) <= COMMAND_BYTES => (key.clone(), field.clone()),
                    Value::String(_) => (key.clone(), "[It is left out for length]".into()),
                    _ => (key.clone(), Self { entries: 0, ..self }.cut(field)),
                };
                fields.iter().map(cut_field).collect()
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => value.clone(),
        }
    }
}

/// Cuts an object's longest texts first, and then the ends of its longest lists.
pub fn fitted(whole: &Value) -> Value {
    let loosest = Limits { text_bytes: CONTENT_BYTES, entries: MOST_ENTRIES };
    let mut cuts = std::iter::successors(Some(loosest), |limits| limits.tighter()).map(|it| it.cut(whole));
    // Only an object with thousands of keys fits under no limits.
    cuts.find(|cut| bytes_in(cut) <= CONTENT_BYTES).unwrap_or_else(|| json!({}))
}

/// The end of a text often says how a command failed.
fn without_its_middle(text: &str, most_bytes: usize) -> String {
    if text.len() <= most_bytes {
        return text.into();
    }
    let start = &text[..text.floor_char_boundary(most_bytes - most_bytes / 4)];
    let end = &text[text.ceil_char_boundary(text.len() - most_bytes / 4)..];
    format!("{start}\n[The middle is left out for length]\n{end}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_count_and_a_command_stays_whole() {
        let (command, output) = ("x".repeat(15_000), format!("first {} last", "\u{1b}한".repeat(10_000)));
        let answer = fitted(&json!({"command": command, "id": "N-0001", "notes": [output]}));

        assert!(bytes_in(&answer) <= CONTENT_BYTES);
        assert_eq!([&answer["command"], &answer["id"]], [command.as_str(), "N-0001"]);
        let note = answer["notes"][0].as_str().unwrap();
        assert!(note.starts_with("first") && note.contains("left out for length") && note.ends_with("last"));
    }

    #[test]
    fn a_long_list_loses_its_end_and_a_long_command_all_of_itself() {
        let rows: Vec<_> = (0..5_000).map(|number| format!("Row {number:99}")).collect();
        let answer = fitted(&json!({"rows": rows, "short": [1, 2], "command": "rm x".repeat(5_000)}));

        let shown = answer["rows"].as_array().unwrap();
        assert!(shown.len() > 200 && shown[..] == rows[..shown.len()]);
        assert_eq!(answer["short"], json!([1, 2]));
        assert_eq!(answer["command"], "[It is left out for length]");
    }
}
