//! Answers that are longer than a client takes.

use serde_json::{Value, json};

use crate::client::{Client, PROTOCOLS, answer, refusal};
use crate::support::{RECORDS, Shop, assert_has, column, finding, prints};
use crate::text;

/// Codex counts bytes, and so cuts Korean at a third of the characters that Gemini CLI takes.
const MOST_BYTES: usize = 40_000;

#[track_caller]
fn short(outcome: Value) -> Value {
    let result = &outcome["result"];
    assert!(text(&result["content"][0]["text"]).len() < MOST_BYTES);
    assert!(result["structuredContent"].to_string().len() < MOST_BYTES);
    outcome
}

fn put(answer: &mut Value, part: &Value) {
    let at = text(&part["at"]);
    match answer.pointer_mut(at) {
        Some(Value::String(start)) if part["continues"] == true => start.push_str(text(&part["value"])),
        Some(place) => *place = part["value"].clone(),
        None => {
            let list = answer.pointer_mut(at.rsplit_once('/').unwrap().0).unwrap();
            list.as_array_mut().unwrap().push(part["value"].clone());
        }
    }
}

/// Reads every page of an answer that was cut, and puts it together.
#[track_caller]
pub fn whole(lead: &mut Client, mut cut: Value) -> Value {
    let mut next = cut.as_object_mut().unwrap().remove("more").expect("it was cut")["nextArguments"].take();
    while !next.is_null() {
        let mut page = answer(short(lead.call("more", next)));
        page["parts"].as_array().unwrap().iter().for_each(|part| put(&mut cut, part));
        next = page["nextArguments"].take();
    }
    cut
}

#[test]
fn long_findings_and_a_long_draft_come_in_pages_that_lose_nothing_and_repeat_nothing() {
    let shop = Shop::new();
    let summary = |number| format!("요점 {number} \"인용\" {}끝", format!("한도{number} ").repeat(60));
    let findings: Vec<_> = (0..150).map(|number| finding(&summary(number), "LIMIT = 100")).collect();
    shop.worker("a", &[("research", prints(&json!({"findings": findings})))]);
    shop.frame(&["a"]);
    let mut lead = Client::connect(&shop, PROTOCOLS[1], false);

    let researched = answer(short(lead.call("research", json!({}))));
    assert_eq!(researched["action"], "closed");
    let (records, last_page) = (shop.read(RECORDS), researched["more"]["pages"].as_u64().unwrap());
    let mut past_the_end = researched["more"]["nextArguments"].clone();
    let researched = whole(&mut lead, researched);
    assert_eq!(column(&researched["findings"], "summary"), json!((0..150).map(summary).collect::<Vec<_>>()));
    assert_eq!((shop.read(RECORDS), shop.calls("a")), (records, vec!["research".to_string()]));
    past_the_end["page"] = (last_page + 1).into();
    assert_has(text(&refusal(lead.call("more", past_the_end))["message"]), &["has the pages 1 to"]);

    let draft = answer(short(lead.call("draft", json!({}))));
    assert_has(text(&draft["leftOut"]), &["Call draft with whole"]);
    assert_eq!(draft["more"], Value::Null);
    lead.ok("record", json!({"kind": "decision", "text": "결정 ".repeat(9_000)}));
    assert!(answer(short(lead.call("draft", json!({}))))["more"].is_object());
    let draft = answer(short(lead.call("draft", json!({"whole": true}))));
    let (draft, record) = (whole(&mut lead, draft), shop.ok("discussion record"));
    assert!(draft["text"] == record["text"] && draft["results"] == record["results"]);
}

#[test]
fn refusals_and_protocol_errors_are_cut_too_and_resources_never() {
    let shop = Shop::new();
    let (long, name) = ("한도 ".repeat(9_000), "한".repeat(60));
    shop.write(".okstra/briefs/main/a.md", &long);
    (0..80).for_each(|number| shop.write(&format!(".okstra/briefs/main/{name}{number}.md"), "Short."));
    let mut lead = Client::connect(&shop, PROTOCOLS[0], false);

    let refused = short(lead.call("record", json!({"kind": long, "text": "A"})));
    let said = serde_json::from_str(text(&refused["result"]["content"][0]["text"])).unwrap();
    assert_eq!(refusal(refused)["code"], "usage");
    assert_has(text(&whole(&mut lead, said)["error"]["message"]), &[&long]);
    assert_has(text(&lead.call(&long, json!({}))["error"]["message"]), &["too long"]);
    let gone = refusal(lead.call("more", json!({"handle": "0", "page": 1})));
    assert_has(text(&gone["message"]), &["no longer kept"]);

    let read = lead.order(json!({"do": "readResource", "uri": "okstra://briefs/main/a.md"}));
    assert!(read["result"]["contents"][0]["text"] == long);
    assert_eq!(read["result"]["contents"][0]["mimeType"], "text/markdown");
    let mut server = crate::protocol::initialized(&shop);
    server.send(json!({"jsonrpc": "2.0", "id": 1, "method": "resources/list"}));
    let listed = server.receive()["result"].take();
    assert!(listed.to_string().len() > MOST_BYTES);
    assert_eq!(listed["resources"].as_array().unwrap().len(), 81);
}
