//! `okstra mcp`, driven by the official TypeScript client. `install.sh` installs the pinned version.

mod actions;
#[allow(dead_code, reason = "the command line's tests use the rest")]
#[path = "../cli/builders.rs"]
mod builders;
mod building;
mod client;
mod confirmation;
mod consent;
mod editor;
mod forms;
mod handoff;
mod lifecycle;
mod long_work;
#[path = "../cli/model_written.rs"]
mod model_written;
mod paging;
#[allow(dead_code, reason = "the command line's tests use the rest")]
#[path = "../cli/planners.rs"]
mod planners;
mod protocol;
mod research;
mod starting;
#[allow(dead_code, reason = "the command line's tests use the rest")]
#[path = "../cli/support.rs"]
mod support;

use client::{Client, PROTOCOLS, answer, refusal};
use serde_json::{Value, json};
use support::{RECORDS, REVISION_1, Shop, assert_has, column, finding, prints};

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a text"))
}

fn accepted() -> Value {
    json!({"action": "accept", "content": {"confirm": true}})
}

/// `a` finds something and asks a question, and `b` objects to it.
fn disputing_workers(shop: &Shop) {
    let question = json!({"text": "For each client?", "options": ["Yes", "No"], "recommended": "Yes"});
    let research = json!({
        "findings": [finding("The limit is one constant", "LIMIT = 100")],
        "questions": [question],
        "requirements": [{"text": "Allow 100 requests a minute"}],
    });
    let verdicts =
        json!({"verdicts": [{"finding": "F-001", "verdict": "disagree", "reason": "It is configured"}]});
    shop.worker("a", &[("research", prints(&research))]);
    shop.worker("b", &[("research", prints(&json!({"findings": []}))), ("verify", prints(&verdicts))]);
}

/// DS-7, DS-17, DS-28, DS-42
#[test]
fn a_description_becomes_a_revision_after_one_refusal_and_one_confirmation() {
    for protocol in PROTOCOLS {
        let shop = Shop::new();
        disputing_workers(&shop);
        let mut lead = Client::connect(&shop, protocol, true);

        assert_eq!(lead.ok("status", json!({})), json!({"discussions": []}));
        let started = lead.ok("start", json!({"start": "Limit the requests", "task": "limits"}));
        assert_eq!(started["nextTool"], "confirm_subject");
        lead.ok("confirm_subject", json!({"subject": "Rate limits", "question": "Which limit?"}));
        let researched = lead.ok("research", json!({}));
        assert_eq!((&researched["action"], &researched["nextTool"]), (&json!("closed"), &json!("answer")));
        let found = &researched["findings"][0];
        assert_eq!([&found["id"], &found["classification"]], ["K-0001", "contested"]);
        assert_eq!(found["evidence"], json!(["src/limit.py:1 (confirmed): LIMIT = 100"]));
        assert_eq!(found["objections"], json!(["b-analyser (disagree): It is configured"]));
        lead.ok(
            "answer",
            json!({"question": researched["nextQuestion"]["id"], "acceptRecommendation": true}),
        );
        let proposed = lead.ok("draft", json!({}))["proposals"]["requirements"][0]["text"].take();
        lead.ok("record", json!({"kind": "requirement", "text": proposed, "appliesTo": "api"}));
        lead.ok("record", json!({"kind": "in-scope", "text": "The public API"}));
        lead.ok("record", json!({"kind": "decision", "text": "No new service"}));
        lead.ok("ask", json!({"text": "And for bursts?"}));
        lead.ok("answer", json!({"question": "Q-0002", "defer": true}));
        assert_eq!(lead.ok("record", json!({"kind": "excluded", "text": "Billing"}))["nextTool"], "publish");

        let (direction, records) = (json!({"direction": "A token bucket"}), shop.read(RECORDS));
        let form = lead.call("publish", direction.clone());
        let shown = [
            "Direction: A token bucket",
            "N-0001 Allow 100 requests a minute (for api)",
            "B-0002 Billing",
            "D-0001 No new service",
            "contested: The limit is one constant",
            "And for bursts?",
        ];
        assert_has(text(&form["form"]["message"]), &shown);
        assert_eq!(answer(lead.reply(json!({"action": "decline"})))["published"], false);
        assert_eq!(shop.read(RECORDS), records);

        assert_eq!(lead.call("publish", direction)["form"]["message"], form["form"]["message"]);
        let published = answer(lead.reply(accepted()));
        let revision: Value = serde_json::from_str(&shop.read(REVISION_1)).unwrap();
        assert_eq!((&published["published"], &published["path"]), (&json!(true), &json!(REVISION_1)));
        assert_eq!(revision["confirmation"]["channel"], "elicitation");
        assert_eq!(revision["direction"], "A token bucket");
        assert_has(text(&form["form"]["message"]), &[text(&revision["confirmation"]["riskConfirmation"])]);
        assert_eq!(shop.ok("discussion status")["memoryRegistration"][0]["state"], "registered");

        let brief = lead.ok("write_brief", json!({"followUp": "api"}));
        let listed = lead.order(json!({"do": "listResources"}));
        assert_eq!(column(&listed["result"]["resources"], "uri"), json!([published["uri"], brief["uri"]]));
        for (uri, path) in [(&published["uri"], REVISION_1), (&brief["uri"], text(&brief["briefPath"]))] {
            let read = lead.order(json!({"do": "readResource", "uri": uri}));
            assert_eq!(read["result"]["contents"][0]["text"], shop.read(path));
        }
        shop.ok("discussion check");
    }
}

#[test]
fn every_tool_has_its_schemas_and_hints_and_the_skill_names_no_other() {
    let shop = Shop::new();
    let listed = Client::connect(&shop, PROTOCOLS[0], true).order(json!({"do": "listTools"}));
    let tools = listed["result"]["tools"].as_array().unwrap();
    assert_eq!(tools[0]["name"], "status");

    for tool in tools {
        assert!(
            tool["inputSchema"]["properties"].is_object() && tool["outputSchema"]["properties"].is_object()
        );
        let readers = ["status", "draft", "task_status", "inspect", "recall", "diagnose", "more"];
        assert_eq!(tool["annotations"]["readOnlyHint"], readers.contains(&text(&tool["name"])), "{tool:#}");
        // Claude Code cuts a longer one.
        assert!(text(&tool["description"]).len() <= 2_048, "{tool:#}");
    }
    // A model reads these with every request, while the output schemas stay with the client.
    let for_the_model = |tool: &Value| json!([tool["name"], tool["description"], tool["inputSchema"]]);
    let sizes = [json!(tools.iter().map(for_the_model).collect::<Vec<_>>()), json!(tools)];
    let [for_the_model, in_all] = sizes.map(|it| it.to_string().chars().count());
    assert!(tools.len() <= 38 && for_the_model < 31_000 && in_all < 80_000, "{for_the_model}, {in_all}");
    let skill = include_str!("../../host/app/install/SKILL.md");
    let named: Vec<_> = skill.lines().filter_map(|row| row.split(" | ").nth(1)?.split('`').nth(1)).collect();
    assert!(
        named.len() > 10 && named.iter().all(|name| tools.iter().any(|tool| tool["name"] == *name)),
        "{named:?}"
    );
}

#[test]
fn the_read_only_tools_write_nothing() {
    let shop = Shop::drafted();
    shop.write(".okstra/tasks/main/limits/discussion/draft.json", "stale");
    let (before, mut lead) = (shop.files(""), Client::connect(&shop, PROTOCOLS[0], true));

    assert_eq!(lead.ok("status", json!({"task": "LIMITS"}))["discussions"][0]["nextTool"], "publish");
    assert_has(text(&lead.ok("draft", json!({}))["text"]), &["Allow 100 requests a minute"]);
    assert_eq!(shop.files(""), before);
}

#[test]
fn no_hint_tells_the_lead_to_type_a_command() {
    let shop = Shop::linked();
    let mut lead = Client::connect(&shop, PROTOCOLS[0], true);
    let mut refuse = |tool: &str, arguments: Value, code: &str, advice: &str| {
        let refused = refusal(lead.call(tool, arguments));
        let hints = refused["hints"].to_string();
        assert_eq!(refused["code"], code);
        assert!(hints.contains(advice) && !hints.contains("okstra ") && !hints.contains("--"), "{refused:#}");
    };
    refuse("record", json!({"kind": "decision", "text": "Too late"}), "completed", "reopen");
    refuse("draft", json!({"task": "other"}), "unknown-task", "Call status");
    shop.lower_the_limit();
    refuse("write_brief", json!({"followUp": "api"}), "pinned", "Call follow_up with");

    shop.ok("discussion reopen limits --reason Again");
    shop.ok("discussion ask limits --text 'For each client?'");
    refuse("publish", json!({"direction": "A bucket"}), "incomplete", "nextTool");
    shop.ok("discussion answer limits --question Q-0001 --text Yes");
    refuse("answer", json!({"question": "Q-0001", "text": "No"}), "already-answered", "call correct");
    refuse("correct", json!({"id": "N-0099", "reason": "Gone"}), "unknown-record", "Call draft");
    shop.ok("prepare fresh --task-type discussion --discussion-start 'An idea' --worker a");
    refuse("research", json!({"task": "fresh"}), "no-subject", "confirm_subject");
    shop.write(RECORDS, "<<<<<<< HEAD\n");
    refuse("draft", json!({"task": "limits"}), "damaged", "repair");
}

/// DS-11, DS-32
#[test]
fn a_refusal_is_a_tool_error_with_its_hints() {
    let shop = Shop::linked();
    let mut lead = Client::connect(&shop, PROTOCOLS[0], true);

    let refused = refusal(lead.call("record", json!({"kind": "decision", "text": "Too late"})));
    assert_eq!(refused["code"], "completed");
    assert_has(&refused["hints"].to_string(), &["reopen"]);
    let published = refusal(lead.call("publish", json!({"direction": "Again"})));
    assert_eq!(published["code"], "completed");
    assert_has(text(&published["message"]), &["revision-001"]);
    assert_eq!(refusal(lead.call("draft", json!({"task": "other"})))["code"], "unknown-task");
    assert_eq!(
        refusal(lead.call("answer", json!({"question": "Q-0001", "text": "Yes", "defer": true})))["code"],
        "usage"
    );

    lead.ok("reopen", json!({"reason": "Too generous"}));
    let decision = json!({"kind": "decision", "text": "60 a minute"});
    assert_eq!([0, 1].map(|_| lead.ok("record", decision.clone())["created"].take()), [true, false]);
    lead.ok("correct", json!({"id": "D-0001", "text": "50 a minute", "reason": "Load tests"}));
    lead.ok("correct", json!({"id": "N-0001", "reason": "Load tests"}));
    let draft = shop.ok("discussion draft");
    assert_eq!(column(&draft["decisions"], "text"), json!(["50 a minute"]));
    assert_eq!(column(&draft["requirements"], "id"), json!(["N-0002", "N-0003"]));
}

/// DS-51
#[test]
fn the_start_tool_prepares_the_same_run_as_the_command() {
    let (by_tool, by_command) = (Shop::new(), Shop::new());
    let start = json!({"start": "src/limit.py", "task": "limits", "workers": ["scout"]});
    Client::connect(&by_tool, PROTOCOLS[1], false).ok("start", start);
    by_command.ok("prepare limits --task-type discussion --discussion-start src/limit.py --worker scout --lead external");

    let inputs = |shop: &Shop| {
        let files = shop.files(".okstra/tasks").into_iter();
        files
            .filter(|(path, _)| path.file_name().unwrap().to_string_lossy().contains("input"))
            .map(|(_, bytes)| bytes)
            .collect::<Vec<_>>()
    };
    assert_eq!(inputs(&by_tool).len(), 2);
    assert_eq!(inputs(&by_tool), inputs(&by_command));
}

#[test]
fn a_resource_can_have_any_name_and_no_uri_leads_to_another_file() {
    let shop = Shop::new();
    shop.write(".okstra/briefs/main/결제 한도.md", "A brief.\n");
    let mut lead = Client::connect(&shop, PROTOCOLS[0], false);

    let uri = lead.order(json!({"do": "listResources"}))["result"]["resources"][0]["uri"].take();
    assert!(text(&uri).bytes().all(|byte| byte.is_ascii_graphic()), "{uri}");
    assert_eq!(
        lead.order(json!({"do": "readResource", "uri": uri}))["result"]["contents"][0]["text"],
        "A brief.\n"
    );
    let outside = lead.order(json!({"do": "readResource", "uri": "okstra://briefs/../../src/limit.py"}));
    assert_has(text(&outside["error"]["message"]), &["There is no resource"]);
}
