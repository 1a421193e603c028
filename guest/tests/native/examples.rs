//! An example of the form, ours or the model's own, is never the result.

use okstra_discussion::discussion::research::instruction::RESEARCH_EXAMPLE;
use okstra_discussion::discussion::research::research_reply::research_reply;
use okstra_discussion::engine::citation::Source;
use okstra_discussion::engine::reply::the_object;
use okstra_discussion::store::io::Folder;
use serde_json::{Value, json};

use crate::replies::research;
use crate::world::*;

const ANSWER: &str = r#"{"findings": [{"summary": "One limit", "evidence": [{"path": "limit.py", "line": 1, "quote": "LIMIT = 100"}]}]}"#;

fn example() -> Value {
    RESEARCH_EXAMPLE.parse().unwrap()
}

/// The real answer, with one more key.
fn answer_with(key: &str, value: Value) -> String {
    let mut answer: Value = ANSWER.parse().unwrap();
    answer[key] = value;
    answer.to_string()
}

#[track_caller]
fn assert_copy<T>(read: Result<T, String>) {
    let fault = read.err().expect("a copy was accepted");
    assert!(fault.starts_with("it is a copy of the example"), "{fault}");
}

#[test]
fn an_example_before_a_broken_answer_is_not_the_result() {
    let near_copy = RESEARCH_EXAMPLE.replace("constant", "value");
    let malformed = [ANSWER.replace('"', "'"), ANSWER.replace('"', ""), ANSWER.replace("}]}]", "},]}]")];
    let cut_off = (1..ANSWER.len()).map(|length| &ANSWER[..length]);
    for broken in cut_off.chain(malformed.iter().map(String::as_str)) {
        for example in
            [RESEARCH_EXAMPLE, &near_copy, r#"{"findings": []}"#, r#"{"findings": [{"summary": "A"}]}"#]
        {
            let fault = research(&format!("The form is {example}. My answer:\n{broken}")).unwrap_err();
            assert!(fault.contains("breaks off"), "{fault} for {broken}");
        }
    }
    assert!(research(&format!("{}\nIt has the form {{\"findings\": []}}", &ANSWER[..60])).is_err());
}

#[test]
fn a_whole_answer_after_an_example_or_a_false_start_is_the_result() {
    let near_copy = RESEARCH_EXAMPLE.replace("constant", "value");
    for before in
        [&near_copy, r#"{"findings": [...]}"#, r#"{"findings": [{"summary": "..."}]}"#, &ANSWER[..30]]
    {
        assert_eq!(research(&format!("{before}\nSo:\n{ANSWER}")).unwrap().findings[0].summary, "One limit");
    }
}

#[test]
fn the_example_with_any_one_word_changed_is_a_copy() {
    for word in RESEARCH_EXAMPLE.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()) {
        let changed = RESEARCH_EXAMPLE.replacen(word, "other", 1);
        assert!(research(&changed).is_err(), "{word}");
    }
    assert_copy(research(&RESEARCH_EXAMPLE.replace("Uploads", "Requests")));
    let truly_cited = RESEARCH_EXAMPLE.replace("src/upload.py", "limit.py");
    assert_copy(research(&truly_cited.replace("MAX_BYTES = 5_000_000", "LIMIT = 100")));
}

#[test]
fn one_copied_entry_in_a_real_answer_is_a_copy() {
    for (key, value) in example().as_object().unwrap() {
        assert_copy(research(&answer_with(key, value.clone())));
    }
    assert_copy(research(&answer_with("questions", json!(["Should paying customers get a lower cap?"]))));
    assert_copy(research(&answer_with("requirements", json!(["Reject an upload over the cap."]))));
    assert_copy(research(&answer_with("requirements", json!([{"text": "…", "verify": "…"}]))));
}

#[test]
fn a_short_entry_may_happen_to_sound_like_the_example() {
    assert!(research(&answer_with("inScope", json!(["The login endpoint"]))).is_ok());
    assert!(research(&answer_with("alternatives", json!(["Let the proxy enforce the limit"]))).is_ok());
}

#[test]
fn research_that_is_really_about_an_upload_cap_is_kept_whole() {
    let disk = project();
    disk.put("app/uploads.py", "MAX_SIZE = 1_000\n");
    let mut reply = example();
    reply["findings"][0]["evidence"] =
        json!([{"path": "app/uploads.py", "line": 1, "quote": "MAX_SIZE = 1_000"}]);
    let read = research_reply(&reply.to_string(), &mut Source::new(Folder::source(&disk).unwrap())).unwrap();
    assert_eq!(read.requirements[0].text, "Refuse an upload over the cap");
    assert_eq!((read.findings.len(), read.questions.len(), read.in_scope.len()), (1, 1, 1));
}

#[test]
fn any_example_can_be_given_and_one_of_numbers_is_told_only_as_a_whole() {
    let read = |printed: &str, example| the_object::<Value>(printed, &["rows"], example);
    let numbers = r#"{"rows": [[4, 15], [9, 20]]}"#;
    assert_copy(read(numbers, numbers));
    assert_eq!(read(r#"{"rows": [[4, 15]]}"#, numbers), Ok(json!({"rows": [[4, 15]]})));
    let words = r#"{"rows": [{"text": "Archive each invoice after it is paid", "from": [1]}]}"#;
    assert_copy(read(&words.replace("[1]", "[2]"), words));
    assert_copy(read(&words.replace("paid", "sent"), words));
}

#[test]
fn the_failure_says_that_it_is_a_copy_and_names_the_saved_reply() {
    let disk = framed(&["a"]);
    let key = ["ghp", "_", "R8mK2vXq9LtB4nZc7WsD1yHf6JpA3eUg5oTi"].concat();
    let copy = RESEARCH_EXAMPLE.replace("constant", "value");
    assert_eq!(disk.research(|_| Some(format!("{key} {copy}"))), "await-recovery");
    let draft = disk.draft();
    let reason = draft["failures"][0]["reason"].as_str().unwrap();
    assert!(reason.contains("a copy of the example"), "{reason}");
    let path = reason.rsplit(' ').next().unwrap().trim_end_matches('.');
    assert!(
        path.starts_with(&format!("{TASK_FOLDER}runs/discussion/logs/")) && path.ends_with("-2.reply.txt")
    );
    assert!(disk.text(path).ends_with(&copy) && !disk.text(path).contains(&key));
    assert_eq!([&draft["claims"], &draft["questions"]], [&json!([]); 2]);
}
