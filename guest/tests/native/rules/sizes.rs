//! However long a discussion has gone on, a worker's instruction stays short enough to read.

use okstra_discussion::base::wit::UserReply;
use serde_json::{Value, json};

use crate::edited::{framed_with_editor, grouping, merged};
use crate::verbs::editor;
use crate::world::*;

const MOST_CHARACTERS: usize = 40_000;

fn wordy_reply(cycle: usize, invocation: &Value) -> String {
    if invocation["duty"] != "research" {
        return if invocation["duty"] == "merge" {
            "{}".into()
        } else {
            reply(invocation, "disagree").to_string()
        };
    }
    let (worker, padding) = (&invocation["worker"]["id"], "and so on ".repeat(30));
    let evidence = json!([{"path": "limit.py", "line": 1, "quote": "LIMIT = 100"}]);
    let finding = |number| json!({"summary": format!("Finding {number} of {worker} in cycle {cycle} {padding}"), "evidence": evidence});
    json!({"findings": (1..=4).map(finding).collect::<Vec<_>>()}).to_string()
}

#[test]
fn after_thirty_cycles_every_instruction_is_short_and_has_the_users_own_words() {
    let disk = framed_with_editor(&["a", "b"]);
    for cycle in 1..=30 {
        disk.add_material("evidence", &format!("My note {cycle}.")).unwrap();
        disk.prepare_with(TASK, &[], editor(None)).unwrap();
        assert_eq!(disk.research(|invocation| Some(wordy_reply(cycle, invocation))), "closed");
    }
    assert!(disk.draft()["text"].as_str().unwrap().len() > 2 * MOST_CHARACTERS);

    disk.propose(true).unwrap();
    let to_editor = disk.next_instruction();
    disk.add_material("evidence", "One more.").unwrap();
    disk.prepare(TASK, &[]).unwrap();
    disk.advance().unwrap();
    for instruction in [to_editor, disk.next_instruction()] {
        assert!(instruction.chars().count() < MOST_CHARACTERS, "{}", instruction.len());
        assert!((1..=30).all(|cycle| instruction.contains(&format!("My note {cycle}."))));
        assert!(instruction.contains("in cycle 30 ") && !instruction.contains("in cycle 1 "));
        assert!(
            instruction.contains("Left out for length: ") && instruction.contains(&format!("See {RECORDS}"))
        );
    }
}

#[test]
fn the_users_own_words_are_whole_even_where_they_alone_are_too_long() {
    let (disk, words) = (framed(&["a"]), "Mind this. ".repeat(5000));
    disk.decide(&words).unwrap();
    disk.advance().unwrap();
    assert!(disk.next_instruction().contains(words.trim()));
}

#[test]
fn the_editor_gets_every_answer_however_long_the_rest_is() {
    let disk = merged(grouping(), "agree");
    disk.answer_as("user", "Q-0001", UserReply::AcceptedRecommendation).unwrap();
    disk.decide(&"Mind this. ".repeat(5000)).unwrap();
    disk.propose(true).unwrap();
    assert!(disk.next_instruction().contains("A-0001, accepted recommendation: On"));
}
