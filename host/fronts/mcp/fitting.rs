//! Keeps an answer within what clients take, however much a worker or a command has written.

use serde_json::Value;

/// Clients cut or refuse an answer of over 40,000 characters.
const ANSWER_CHARACTERS: usize = 38_000;
/// Ids, commits and paths are shorter than this, and so stay whole.
const SHORTEST_CUT: usize = 300;
/// A command that was cut would do something else.
const WHOLE_KEY: &str = "command";

pub fn characters_in(value: &Value) -> usize {
    value.to_string().chars().count()
}

/// Cuts the longest texts first, and no more than it must.
pub fn fitted(answer: Value) -> Value {
    let (mut fitted, mut most) = (answer.clone(), ANSWER_CHARACTERS);
    while characters_in(&fitted) > ANSWER_CHARACTERS && most > SHORTEST_CUT {
        most = (most * 3 / 4).max(SHORTEST_CUT);
        fitted = answer.clone();
        cut_texts(&mut fitted, most);
    }
    fitted
}

fn cut_texts(value: &mut Value, most: usize) {
    match value {
        Value::String(text) => *text = without_its_middle(text, most),
        Value::Array(entries) => entries.iter_mut().for_each(|entry| cut_texts(entry, most)),
        Value::Object(fields) => {
            let cuttable = fields.iter_mut().filter(|(key, _)| *key != WHOLE_KEY);
            cuttable.for_each(|(_, field)| cut_texts(field, most));
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

/// The end of a text often says how a command failed, or where the whole of it is.
fn without_its_middle(text: &str, most: usize) -> String {
    let length = text.chars().count();
    if length <= most {
        return text.into();
    }
    let start: String = text.chars().take(most - most / 4).collect();
    let end: String = text.chars().skip(length - most / 4).collect();
    format!("{start}\n[{} characters are left out for length]\n{end}", length - most)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_answer_that_fits_stays_as_it_is() {
        let answer = json!({"text": "한".repeat(37_000)});
        assert_eq!(fitted(answer.clone()), answer);
    }

    #[test]
    fn escapes_count_and_a_command_stays_whole() {
        let (command, output) = ("x".repeat(15_000), format!("first {} last", "\u{1b}한".repeat(10_000)));
        let answer = fitted(json!({"command": command, "id": "N-0001", "notes": [output]}));

        assert!(characters_in(&answer) <= ANSWER_CHARACTERS);
        assert_eq!([&answer["command"], &answer["id"]], [command.as_str(), "N-0001"]);
        let note = answer["notes"][0].as_str().unwrap();
        assert!(note.starts_with("first") && note.contains("left out for length") && note.ends_with("last"));
    }
}
