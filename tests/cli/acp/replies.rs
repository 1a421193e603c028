//! From an agent's updates to its reply, its log, its usage and its model.

use serde_json::json;

use super::{and_replies, asks_permission, stops};
use crate::support::{Shop, assert_has, column};

#[test]
fn the_last_message_is_the_reply_and_the_rest_is_logged() {
    let shop = Shop::new();
    let tokens =
        json!({"totalTokens": 1250, "inputTokens": 200, "outputTokens": 50, "cachedReadTokens": 1000});
    let prompt = json!([
        {"shell": "echo 'A banner'; echo '{\"level\": \"info\"}'; echo 'A warning' >&2"},
        {"say": "{\"findings\": []} comes first, with the key sk-ant-api03-abcdefghijklmnopqrstuvwxyz0123456789"},
        {"update": {"sessionUpdate": "a_later_kind"}},
        {"update": {"sessionUpdate": "tool_call", "toolCallId": "1", "title": "Read", "kind": "read"}},
        {"update": {"sessionUpdate": "tool_call_update", "toolCallId": "1", "status": "completed",
                    "locations": [{"path": "src/limit.py"}]}},
        {"update": {"sessionUpdate": "usage_update", "used": 1, "size": 2, "cost": {"amount": 0.25, "currency": "USD"}}},
        {"work": "worker.sh"},
        {"result": {"stopReason": "end_turn", "usage": tokens}},
        {"exit": 3},
    ]);
    shop.researcher("mine", &json!({"session/prompt": prompt}), "");
    // An agent of the user's own is in the default roster, and is its editor.
    shop.frame(&[]);

    assert_eq!(shop.ok("discussion research")["action"], "closed");
    assert_has(&shop.ok("discussion draft").to_string(), &["The limit is one constant"]);
    assert_eq!(shop.requests("mine", "session/new"), [json!({"cwd": shop.root, "mcpServers": []})]);
    assert_has(&shop.instruction("mine", "research"), &["Which limit?"]);
    let log = shop.stored(".log");
    assert_has(
        &log,
        &["A banner", "info", "A warning", "comes first", "Read src/limit.py", "1200 in, 50 out"],
    );
    assert!(!log.contains("abcdefg"), "{log}");
    assert_has(&shop.run("usage-report").exits(0).stdout, &["0.25"]);
}

#[test]
fn an_agent_that_stops_at_a_refusal_or_a_tool_call_is_told_to_go_on() {
    let shop = Shop::new();
    let gives_up = json!([{"say": "I will run the tests."}, asks_permission("test", Some("execute"), "."), stops("cancelled")]);
    shop.researcher("mine", &json!({"session/prompt": gives_up, "session/prompt 2": and_replies([])}), "");
    shop.researcher("stubborn", &json!({"session/prompt": gives_up}), "attempts = 1");
    let ticks_off =
        json!({"update": {"sessionUpdate": "tool_call", "toolCallId": "1", "title": "Update the plan"}});
    let ends_on_a_tool = json!([{"work": "worker.sh"}, ticks_off, stops("end_turn")]);
    shop.researcher("tidy", &json!({"session/prompt 1": ends_on_a_tool}), "attempts = 1");
    shop.frame(&["mine", "stubborn", "tidy"]);

    let failures = shop.ok("discussion research")["failures"].take();
    assert_eq!(
        column(&shop.ok("discussion record")["results"], "author"),
        json!(["mine-analyser", "tidy-analyser"])
    );
    assert_has(&shop.requests("mine", "session/prompt")[1].to_string(), &["Go on without it"]);
    assert_has(&failures.to_string(), &["`stubborn` kept asking for a tool"]);
    assert_eq!(shop.requests("stubborn", "session/prompt").len(), 4);
}

#[test]
fn the_named_model_is_chosen_or_no_prompt_is_sent() {
    let shop = Shop::new();
    let models = ["local/small", "local/large"].map(|model| json!({"value": model, "name": model}));
    let option = json!({"id": "llm", "name": "Model", "category": "model", "type": "select",
                        "currentValue": "local/small", "options": [{"group": "l", "name": "Local", "options": models}]});
    let with_options = json!({
        "session/new": [{"result": {"sessionId": "only", "configOptions": [option]}}],
        "session/set_config_option": [{"result": {"configOptions": []}}],
    });
    shop.researcher("current", &with_options, "");
    shop.researcher("mistyped", &with_options, "");
    shop.researcher("older", &json!({"session/set_model": [{"result": {}}]}), "");
    shop.researcher("fixed", &json!({}), "");
    shop.frame(&["current:local/large", "mistyped:large", "older:big", "fixed:big"]);

    let failures = shop.ok("discussion research")["failures"].take();
    let chosen = &shop.requests("current", "session/set_config_option")[0];
    assert_eq!((&chosen["configId"], &chosen["value"]), (&json!("llm"), &json!("local/large")));
    assert_eq!(shop.requests("older", "session/set_model")[0]["modelId"], "big");
    assert_eq!(column(&failures, "cause"), json!(["rejected", "misconfigured"]));
    assert_has(
        &failures.to_string(),
        &["no model `large`. It offers local/large, local/small.", "in its `args`"],
    );
    for name in ["mistyped", "fixed"] {
        assert!(shop.requests(name, "session/prompt").is_empty(), "{name}");
    }
}
