//! Agents that hang, die, ask to log in or speak another version.

use serde_json::{Value, json};

use super::stops;
use crate::support::{Shop, assert_has};

/// An agent's script, and then the cause of its failure, the number of its attempts, and words of the reason or remedy.
type Case<'a> = (Value, &'a str, usize, &'a [&'a str]);

/// All the agents are in one roster.
fn assert_failures(settings: &str, cases: &[Case]) {
    let shop = Shop::new();
    let names: Vec<_> = (1..=cases.len()).map(|number| format!("agent{number}")).collect();
    names.iter().zip(cases).for_each(|(name, case)| shop.researcher(name, &case.0, settings));
    shop.frame(&names.iter().map(String::as_str).collect::<Vec<_>>());

    let step = shop.ok("discussion research");
    assert_eq!(step["failures"].as_array().unwrap().len(), cases.len(), "{step:#}");
    for ((name, (_, cause, attempts, words)), failure) in
        names.iter().zip(cases).zip(step["failures"].as_array().unwrap())
    {
        assert_eq!(failure["cause"], *cause, "{failure:#}");
        assert_has(&failure.to_string(), words);
        assert_eq!(shop.requests(name, "initialize").len(), *attempts, "{failure:#}");
        assert!(shop.requests(name, "authenticate").is_empty());
    }
}

fn fails(code: i32, message: &str) -> Value {
    json!([{"error": {"code": code, "message": message}}])
}

#[test]
fn an_agent_that_hangs_is_ended_at_the_deadline() {
    assert_failures(
        "timeout-seconds = 4\nattempts = 1",
        &[
            (
                json!({"initialize": [{"shell": "echo 'Press Enter to go on'"}]}),
                "timeout",
                1,
                &["did not answer `initialize` within 4 s", "Press Enter", "in its ACP mode"],
            ),
            (json!({"session/new": []}), "timeout", 1, &["did not answer `session/new`"]),
            (json!({"session/prompt": [{"say": "Soon"}]}), "timeout", 1, &["`timeout-seconds`"]),
        ],
    );
}

#[test]
fn an_agent_that_dies_or_stops_short_gives_no_result() {
    let replies_then = |step| json!({"session/prompt": [{"work": "worker.sh"}, {"shell": "echo 'Out of memory. Tip: try /login' >&2"}, step]});
    assert_failures(
        "",
        &[
            (replies_then(json!({"exit": 9})), "exit", 2, &["status 9: Out of memory", "okstra run-audit"]),
            (replies_then(json!({"exit": 0})), "exit", 2, &["status 0"]),
            (replies_then(stops("max_tokens")), "exit", 2, &["limit of tokens"]),
            (replies_then(stops("refusal")), "rejected", 1, &["refused the instruction"]),
            (json!({"session/prompt": [stops("end_turn")]}), "empty-reply", 2, &["log shows"]),
        ],
    );
}

#[test]
fn a_missing_login_and_a_providers_errors_have_their_causes() {
    let offers_a_browser =
        json!([{"result": {"protocolVersion": 1, "authMethods": [{"id": "web", "name": "Browser"}]}}]);
    let with_data =
        json!([{"error": {"code": -32603, "message": "Internal error", "data": {"status": 503}}}]);
    assert_failures(
        "",
        &[
            (
                json!({"initialize": offers_a_browser, "session/new": fails(-32000, "Authentication required")}),
                "not-logged-in",
                1,
                &["Authentication required", "Start the agent yourself and log in"],
            ),
            (
                json!({"session/prompt": fails(-32603, "Failed with status 401")}),
                "not-logged-in",
                1,
                &["401"],
            ),
            (json!({"session/prompt": fails(-32000, "Rate limit reached")}), "rate-limit", 1, &["Wait"]),
            (json!({"session/prompt": with_data}), "server-error", 2, &["503"]),
            (
                json!({"session/prompt": [{"id": null, "error": {"code": -32600, "message": "Too long"}}]}),
                "exit",
                2,
                &["Too long"],
            ),
        ],
    );
}

#[test]
fn another_version_or_another_program_is_incompatible() {
    let speaks = |version| json!({"initialize": [{"result": {"protocolVersion": version}}]});
    assert_failures(
        "",
        &[
            (
                speaks(json!(2)),
                "incompatible",
                1,
                &["does not speak version 1", "negotiated 2", "current version"],
            ),
            (speaks(json!("0.0.9")), "incompatible", 1, &["does not speak version 1"]),
            (
                json!({"initialize": fails(-32022, "Unsupported protocol version")}),
                "incompatible",
                1,
                &["Unsupported"],
            ),
            (
                json!({"initialize": [{"shell": "echo 'Usage: agent [acp]'"}, {"exit": 0}]}),
                "incompatible",
                1,
                &["Usage: agent"],
            ),
        ],
    );
}

#[test]
fn an_agent_that_dies_leaves_its_last_words_and_its_cost() {
    let shop = Shop::new();
    let cost = json!({"sessionUpdate": "usage_update", "used": 1, "size": 2, "cost": {"amount": 1.5, "currency": "USD"}});
    let prompt = json!([{"update": cost}, {"say": "I was nearly there"}, {"exit": 1}]);
    shop.researcher("mine", &json!({"session/prompt": prompt}), "attempts = 1");
    shop.frame(&["mine"]);

    assert_eq!(shop.ok("discussion research")["failures"][0]["cause"], "exit");
    assert_has(&shop.stored(".log"), &["says: I was nearly there"]);
    assert_has(&shop.run("usage-report").exits(0).stdout, &["$1.5"]);
}

#[test]
fn an_agent_that_cannot_start_is_quoted_where_it_names_the_cause() {
    let dies = |command: &str| json!({"initialize": [{"shell": format!("{command}; yes '  at trace' | sed 9q")}, {"exit": 1}]});
    assert_failures(
        "attempts = 1",
        &[
            (dies("echo 'Unknown argument: apc'"), "exit", 1, &["Unknown argument: apc", "[workers.agent1]"]),
            (dies("mkdir ~/.state"), "exit", 1, &[".state", "Permission denied", "`writable`"]),
        ],
    );
}
