//! The reading commands answer as the release did.

use serde_json::{Value, json};

use crate::release::{Release, json_lines};

/// Sentences for people that an unpublished draft now words otherwise, or has gained. No revision changes by them.
const REWORDED: [(&str, &str); 2] = [
    (
        "The last research did not see M-0001.",
        "1 added note (M-0001) came after the research, so no finding takes it into account.",
    ),
    ("", "\n## Alternatives\n\n- A queue\n"),
];

fn as_released(text: &str) -> String {
    REWORDED.iter().fold(text.into(), |text, (was, is)| text.replace(is, was))
}

/// Everything of `released` that `current` has lost or changed. An object may have gained keys.
pub fn differences(place: &str, released: &Value, current: &Value) -> Vec<String> {
    match (released, current) {
        (Value::Object(released), Value::Object(current)) => released
            .iter()
            .flat_map(|(key, value)| match current.get(key) {
                Some(current) => differences(&format!("{place}.{key}"), value, current),
                None => vec![format!("{place}.{key} is gone")],
            })
            .collect(),
        (Value::Array(released), Value::Array(current)) if released.len() == current.len() => (0..released
            .len())
            .flat_map(|index| differences(&format!("{place}[{index}]"), &released[index], &current[index]))
            .collect(),
        (Value::String(released), Value::String(current)) if *released == as_released(current) => Vec::new(),
        _ if released == current => Vec::new(),
        _ => vec![format!("{place}\n  was {released}\n  is  {current}")],
    }
}

#[track_caller]
pub fn assert_none(problems: &[String]) {
    assert!(problems.is_empty(), "\n{}\n", problems.join("\n"));
}

fn first_different_line(command: &str, released: &str, current: &str) -> Option<String> {
    let mut pairs = (1..).zip(released.lines().zip(current.lines()));
    let (number, (was, is)) = pairs.find(|(_, (was, is))| was != is)?;
    Some(format!("`{command}`, line {number}\n  was {was}\n  is  {is}"))
}

#[test]
fn every_json_answer_keeps_its_values_and_its_exit_status() {
    for release in Release::all() {
        let shop = release.open();
        let readings = json_lines(&release.read_for(&shop, "answers.jsonl"));
        assert!(!readings.is_empty());
        let mut problems = Vec::new();
        for released in &readings {
            let command = released["command"].as_str().unwrap();
            let ran = shop.run(&format!("{command} --json"));
            let current = json!({"command": command, "status": ran.status, "answer": ran.json()});
            problems.extend(differences(&format!("`{command}` "), released, &current));
        }
        assert_none(&problems);
    }
}

/// Wording is no promise to users. Where it changes on purpose, change `texts.txt` with it.
#[test]
fn every_text_for_people_keeps_its_words() {
    for release in Release::all() {
        let shop = release.open();
        let transcript = format!("\n{}", release.read_for(&shop, "texts.txt"));
        let readings: Vec<_> = transcript.split("\n$ okstra ").skip(1).collect();
        assert_eq!(readings.len(), release.read("answers.jsonl").lines().count());
        let mut problems = Vec::new();
        for reading in readings {
            let (command, released) = reading.split_once('\n').unwrap();
            let ran = shop.run(command);
            // Both texts end in the exit status, so one that is shorter also has a line that differs.
            let current = format!("{}[exit {}]", ran.stdout, ran.status);
            problems.extend(first_different_line(command, released, &current));
        }
        assert_none(&problems);
    }
}

#[test]
fn a_new_key_is_the_only_difference_that_passes() {
    let released = json!({"list": [{"id": 1}], "reason": null});
    let count = |current| differences("", &released, &current).len();

    assert_eq!(count(json!({"new": 1, "reason": null, "list": [{"id": 1, "new": 2}]})), 0);
    assert_eq!(count(json!({"list": [{"id": 1}]})), 1);
    assert_eq!(count(json!({"list": [{"id": "1"}], "reason": null})), 1);
    assert_eq!(count(json!({"list": [{"id": 1}, {"id": 2}], "reason": null})), 1);
}
