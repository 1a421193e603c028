//! What workers really print.

use okstra_discussion::discussion::research::duties;
use okstra_discussion::discussion::research::instruction::RESEARCH_EXAMPLE;
use okstra_discussion::engine::citation::Source;
use okstra_discussion::model::ResearchReply;
use okstra_discussion::store::io::Folder;
use serde_json::json;

use crate::world::project;

const BARE: &str =
    r#"{"findings": [{"summary": "A } in ```text```", "evidence": [], "extra": 1}], "questions": null}"#;

fn research(printed: &str) -> Result<ResearchReply, String> {
    duties::research_reply(printed, &mut Source::new(Folder::source(&project()).unwrap()))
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
        (RESEARCH_EXAMPLE, "no JSON object"),
        (&BARE[..60], "breaks off"),
        (&format!("{BARE} {{\"findings\": []}}"), "more than one"),
        (r#"{"findings": ["text"]}"#, "a finding with a summary"),
        (r#"{"findings": [], "inScope": "The API"}"#, "inScope: invalid type"),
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
    let stored = json!(duties::research_reply(&printed.to_string(), &mut source).unwrap()).to_string();
    assert_eq!((stored.matches("See limit.py").count(), stored.contains("/home")), (8, false), "{stored}");
}
