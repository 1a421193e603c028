//! The editor's duties, and the size of what a lead is told.

use serde_json::{Value, json};

use crate::client::{Client, PROTOCOLS, answer, refusal};
use crate::support::{Shop, assert_has, finding, prints};
use crate::{accepted, disputing_workers, model_written, text};

const MOST_CHARACTERS: usize = 40_000;

#[track_caller]
fn assert_short(answer: &Value) {
    let characters = answer.to_string().chars().count();
    assert!(characters < MOST_CHARACTERS, "{characters}");
}

#[test]
fn a_lead_follows_next_tool_through_the_merge_and_the_list() {
    let shop = model_written::shop();
    let mut lead = Client::connect(&shop, PROTOCOLS[0], true);
    assert_eq!(
        lead.ok("start", json!({"start": "Discard or rename", "editor": "ed"}))["editor"],
        "ed-editor"
    );
    lead.ok("confirm_subject", json!({"subject": "Discard or rename", "question": "How?"}));
    let mut last = lead.ok("research", json!({}));
    for option in [1, 1, 2] {
        last = lead.ok("answer", json!({"question": last["nextQuestion"]["id"], "option": option}));
    }
    assert_eq!(last["nextTool"], "propose");
    let asked = lead.ok("propose", json!({}))["nextQuestion"].take();
    assert_eq!(lead.ok("answer", json!({"question": asked["id"], "option": 1}))["nextTool"], "propose");
    let draft = lead.ok("draft", json!({}));
    assert_short(&draft);
    assert_has(text(&draft["proposals"]["tellTheUser"][0]), &["since the editor wrote this list"]);

    let proposed = lead.ok("propose", json!({}));
    assert_eq!(
        (&proposed["proposals"]["requirements"][13]["number"], &proposed["nextTool"]),
        (&json!(14), &json!("accept"))
    );
    assert_has(text(&proposed["proposals"]["tellTheUser"][0]), &["does not use: A-0004"]);
    assert_eq!(
        refusal(lead.call("accept", json!({"draftVersion": draft["draftVersion"]})))["code"],
        "stale-draft"
    );
    let taken = lead.ok("accept", json!({"drop": [25], "draftVersion": proposed["draftVersion"]}));
    assert_eq!((taken["added"].as_array().unwrap().len(), &taken["nextTool"]), (24, &json!("publish")));
    lead.ok("correct", json!({"id": "N-0001", "text": "A user can discard", "reason": "Shorter"}));

    let form = lead.call("publish", json!({"direction": "Add records"}));
    let shown =
        ["N-0015 A user can discard (for discard)\n      Verify: With two drafts", "The recommendation was"];
    assert_has(text(&form["form"]["message"]), &shown);
    assert_eq!(answer(lead.reply(accepted()))["published"], true);
}

#[test]
fn the_user_settles_a_claim_and_corrects_an_answer_by_its_number() {
    let shop = Shop::new();
    disputing_workers(&shop);
    shop.frame(&["a", "b"]);
    shop.ok("discussion research");
    shop.ok("discussion answer --question Q-0001 --option 1");
    let mut lead = Client::connect(&shop, PROTOCOLS[0], false);
    lead.ok("settle_claim", json!({"claim": "K-0001", "judgement": "holds", "reason": "I ran it"}));
    lead.ok("correct", json!({"id": "A-0001", "option": 2, "reason": "Clients share keys"}));
    assert_has(
        text(&lead.ok("draft", json!({}))["text"]),
        &["says that it holds: I ran it", "A-0002, chosen option: No"],
    );
}

#[test]
fn a_long_discussion_gives_short_answers_that_say_what_they_leave_out() {
    let shop = Shop::new();
    let words = |number| format!("Point {number} \"quoted\" {}", "and so on ".repeat(30));
    let findings: Vec<_> = (0..400).map(|number| finding(&words(number), "LIMIT = 100")).collect();
    let requirements: Vec<_> = (0..200).map(|number| json!({"text": words(number)})).collect();
    shop.worker("a", &[("research", prints(&json!({"findings": findings, "requirements": requirements})))]);
    shop.frame(&["a"]);
    for verb in [
        "research",
        "add-requirement --text 'My own words'",
        "add-scope --kind in-scope --text API",
        "add-scope --kind excluded --text Billing",
    ] {
        shop.ok(&format!("discussion {verb}"));
    }
    let mut lead = Client::connect(&shop, PROTOCOLS[0], false);
    for (tool, arguments) in
        [("draft", json!({})), ("publish", json!({"direction": "Count"})), ("propose", json!({}))]
    {
        let answer = lead.ok(tool, arguments);
        assert_short(&answer);
        let rest = if tool == "publish" { "Call the tool more" } else { "Call draft with whole" };
        assert_has(&answer.to_string(), &["out for length", rest]);
        assert_eq!(answer.to_string().contains("My own words"), tool != "propose");
    }
}
