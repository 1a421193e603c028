//! What workers really print.

use okstra_discussion::discussion::research::instruction::RESEARCH_EXAMPLE;
use okstra_discussion::discussion::research::research_reply::research_reply;
use okstra_discussion::engine::citation::Source;
use okstra_discussion::engine::reply;
use okstra_discussion::model::ResearchReply;
use okstra_discussion::store::io::Folder;
use serde_json::{Value, json};

use crate::world::{each, project};

const BARE: &str =
    r#"{"findings": [{"summary": "A } in ```text```", "evidence": [], "extra": 1}], "questions": null}"#;

pub fn research(printed: &str) -> Result<ResearchReply, String> {
    research_reply(printed, &mut Source::new(Folder::source(&project()).unwrap()))
}

#[test]
fn one_object_is_found_bare_fenced_or_among_prose() {
    for printed in [
        BARE.to_string(),
        format!("\u{feff}```json\r\n{BARE}\r\n```\r\n"),
        format!("In {{braces}}, {{\"a\": 1}} and {{\"broken\": 한\n{BARE} That is all }} {{"),
        format!("You asked for {RESEARCH_EXAMPLE}, so: {BARE}. Again: {BARE}"),
    ] {
        assert_eq!(research(&printed).unwrap().findings[0].summary, "A } in ```text```", "{printed}");
    }
}

#[test]
fn an_unusable_reply_names_its_fault() {
    let many = json!({"findings": vec![json!({"summary": "x"}); 1001]}).to_string();
    for (printed, fault) in [
        ("I could not do it.", "no JSON object"),
        (RESEARCH_EXAMPLE, "a copy of the example"),
        (&BARE[..60], "breaks off"),
        (&format!("{BARE} {{\"findings\": []}}"), "more than one"),
        (r#"{"findings": [7]}"#, "a finding with a summary"),
        (r#"{"findings": "I could not read the project"}"#, "where a list was asked for"),
        (r#"{"findings": [{"summary": "x", "evidence": "I read it."}]}"#, "neither a path nor a url"),
        (r#"{"findings": [], "inScope": [{"a": "b"}]}"#, "inScope[0]: {\"a\":\"b\"} is not text"),
        (r#"{"findings": [{"summary": " "}]}"#, "empty summary"),
        (r#"{"findings": [{"summary": "x", "evidence": [{"quote": "y"}]}]}"#, "neither a path nor a url"),
        (&many, "1,000"),
        (&"{\"a\":".repeat(100_000), "limit of 128"),
        (&"x".repeat((16 << 20) + 1), "16 MiB"),
        (&json!({"findings": [{"summary": "x".repeat((1 << 20) + 1)}]}).to_string(), "1 MiB"),
    ] {
        let found = research(printed).unwrap_err();
        assert!(found.contains(fault), "{found}");
    }
}

#[test]
fn a_recommendation_is_one_of_the_options_and_a_position_is_not_guessed() {
    let asked = |options, recommended| {
        let printed = json!({"findings": [], "questions": [{"text": "?", "options": options, "recommended": recommended}]});
        let question = research(&printed.to_string()).unwrap().questions.remove(0);
        (question.options.len(), question.recommended)
    };
    assert_eq!(asked(json!(["Shared", "Own"]), json!("own.")), (2, Some("Own".into())));
    assert_eq!(asked(json!([60, 100]), json!(100)), (2, Some("100".into())));
    assert_eq!(asked(json!(["Shared"]), json!("Own")), (2, Some("Own".into())));
    assert_eq!(asked(json!(["Shared", "Own"]), json!(1)), (2, None));
}

#[test]
fn the_projects_place_on_this_machine_is_stored_in_no_part_of_a_reply() {
    let said = "See /home/me/shop/limit.py";
    let printed = json!({
        "findings": [{"summary": said, "evidence": [{"path": "/home/me/shop/limit.py"}]}],
        "questions": [{"text": said, "options": [said], "recommended": said}],
        "requirements": [{"text": said, "verify": said}],
        "inScope": [said],
        "direction": said,
    });
    let mut source = Source::new(Folder::source(&project()).unwrap());
    source.root = "/home/me/shop".into();
    let stored = json!(research_reply(&printed.to_string(), &mut source).unwrap()).to_string();
    assert_eq!((stored.matches("See limit.py").count(), stored.contains("/home")), (8, false), "{stored}");
}

fn read(printed: impl ToString) -> Value {
    json!(research(&printed.to_string()).unwrap())
}

#[test]
fn another_shape_is_read_as_the_one_that_was_asked_for() {
    let cited = json!({"path": "limit.py", "line": 1, "quote": "LIMIT = 100"});
    let asked = read(json!({
        "findings": [{"summary": "One limit. It is 100.", "evidence": [cited]}],
        "questions": [{"text": "Per client?", "options": ["Yes"], "recommended": "Yes"}],
        "requirements": [{"text": "Count", "verify": "a 429; a log line", "appliesTo": "api"}],
        "inScope": ["The API"],
        "alternatives": ["A queue"],
        "direction": "A bucket",
    }));
    let written = read(json!({
        "findings": {"summary": ["One limit.", "It is 100."], "evidence": cited},
        "questions": {"text": "Per client?", "options": "Yes", "recommended": ["Yes"]},
        "requirements": [null, {"text": "Count", "verify": ["a 429", "a log line"], "appliesTo": ["api"]}],
        "inScope": "The API",
        "excluded": "None.",
        "alternatives": [{"text": "A queue"}],
        "direction": ["A bucket"],
    }));
    assert_eq!(written, asked);
    assert_eq!(asked["findings"][0]["evidence"][0]["check"], "confirmed");
}

#[test]
fn a_plain_text_is_read_as_the_object_that_it_stands_for() {
    let evidence = ["limit.py:1: LIMIT = 100", "https://example.com:8080/a"];
    let findings = json!(["Bare", {"summary": "Cited", "evidence": evidence}]);
    let written = read(json!({"findings": findings, "questions": "Per client?", "requirements": ["Count"]}));
    let evidence = json!([{"path": "limit.py", "line": 1, "quote": "LIMIT = 100"}, {"url": "https://example.com:8080/a"}]);
    let asked = read(json!({
        "findings": [{"summary": "Bare"}, {"summary": "Cited", "evidence": evidence}],
        "questions": [{"text": "Per client?"}],
        "requirements": [{"text": "Count"}],
    }));
    assert_eq!(written, asked);
}

#[test]
fn several_labels_or_recommendations_are_not_joined_into_a_new_one() {
    let reply = read(json!({
        "findings": [],
        "questions": [{"text": "Which?", "options": ["A", "B"], "recommended": ["A", "B"]}],
        "requirements": [{"text": "Count", "appliesTo": ["api", "docs"]}],
    }));
    assert_eq!(reply["questions"][0], json!({"text": "Which?", "options": ["A", "B"], "recommended": null}));
    assert_eq!(reply["requirements"][0]["appliesTo"], Value::Null);
}

#[test]
fn what_is_nested_in_a_finding_is_moved_to_its_place() {
    let reply = read(json!({
        "findings": [
            {"summary": "One", "questions": [{"text": "Second?"}], "requirement": "Count"},
            {"summary": "Two", "question": "Third?", "findings": [{"summary": "Three", "inScope": "The API"}]},
            {"requirements": [{"text": "Log"}], "direction": "A bucket"},
        ],
        "questions": [{"text": "First?"}],
    }));
    assert_eq!(each(&reply["findings"], "summary"), ["One", "Two", "Three"]);
    assert_eq!(each(&reply["questions"], "text"), ["First?", "Second?", "Third?"]);
    assert_eq!(each(&reply["requirements"], "text"), ["Count", "Log"]);
    assert_eq!((&reply["inScope"], &reply["direction"]), (&json!(["The API"]), &json!("A bucket")));
}

#[test]
fn a_key_that_is_given_twice_is_joined_or_asked_for_again() {
    let reply = read(
        r#"{"findings": [{"summary": "One", "summary": "One"}], "findings": {"summary": "Two"}, "findings": [],
            "direction": "A bucket", "direction": null, "note": 1, "note": 2}"#,
    );
    assert_eq!(each(&reply["findings"], "summary"), ["One", "Two"]);
    assert_eq!(reply["direction"], "A bucket");
    assert_eq!(
        research(r#"{"findings": [{"summary": "One", "evidence": [], "summary": "Two"}]}"#).unwrap_err(),
        "findings[0].summary: this key is given twice, with different values"
    );
}

#[test]
fn a_part_of_the_answer_outside_its_object_is_asked_for_again() {
    for (printed, fault) in [
        (r#"{"findings": []}, "questions": [{"text": "Per client?"}]}"#, "\"questions\" stands outside"),
        (r#"{"findings": []} {"questions": [{"text": "Per client?"}]}"#, "more than one"),
    ] {
        let found = research(printed).unwrap_err();
        assert!(found.contains(fault), "{found}");
    }
}

#[test]
fn a_hostile_reply_is_read_in_linear_time() {
    let started = std::time::Instant::now();
    let cited = r#"{"path": "/a/b/limit.py:1", "quote": "1: `LIMIT = 1 ... 2`"},"#;
    for (opening, repeated, closing) in [
        ("", "{\"", ""),
        ("", "{ ", ""),
        ("", "{\"findings\":[]}", ""),
        ("", "\"findings\" :{\"a\":1}", ""),
        ("{", "\"inScope\":[1],", "\"findings\":[]}"),
        ("{\"findings\":[", "{\"question\":\"a\"},", "1]}"),
        ("{\"findings\":{\"summary\":\"x\",\"evidence\":[", cited, "null]}}"),
    ] {
        let _ = research(&format!("{opening}{}{closing}", repeated.repeat((1 << 20) / repeated.len())));
    }
    assert!(started.elapsed().as_secs() < 60);
}

/// The project here has each quote at its stated line, as the one that the model read had.
#[test]
fn replies_that_a_model_wrote_are_read_whole() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures/replies");
    for (duty, list) in [("research", "findings"), ("verify", "verdicts")] {
        for worker in ["ada", "bo", "cy"] {
            let printed = std::fs::read_to_string(folder.join(format!("{duty}-{worker}.json"))).unwrap();
            let mut written: Value = printed.parse().unwrap();
            let disk = project();
            for entry in written[list].as_array_mut().unwrap() {
                for citation in entry["evidence"].as_array_mut().unwrap() {
                    let (path, line) =
                        (citation["path"].as_str().unwrap(), citation["line"].as_u64().unwrap());
                    let mut lines: Vec<_> = disk.text(path).lines().map(String::from).collect();
                    lines.resize(lines.len().max(line as usize), String::new());
                    lines[line as usize - 1] += &format!(" {} ;", citation["quote"].as_str().unwrap());
                    disk.put(path, lines.join("\n"));
                    citation["check"] = "confirmed".into();
                }
            }
            let source = &mut Source::new(Folder::source(&disk).unwrap());
            let read = match duty {
                "research" => json!(research_reply(&printed, source).unwrap()),
                _ => json!({"verdicts": reply::ballots(&printed, source).unwrap()}),
            };
            for (key, value) in written.as_object().unwrap() {
                match key.as_str() {
                    "requirements" => assert_eq!(each(&read[key], "text"), each(value, "text")),
                    _ => assert_eq!(&read[key], value, "{key} of {duty}-{worker}"),
                }
            }
        }
    }
}
