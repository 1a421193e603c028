//! From a brief to an approved plan, through a task's tools.

use serde_json::{Value, json};

use crate::client::{Client, PROTOCOLS, answer, refusal};
use crate::planners::{self, CHECK};
use crate::research::{wait_for_end, wait_for_start, with_a_slow_worker};
use crate::support::{Shop, assert_has, column, prints};
use crate::{accepted, text};

pub fn api() -> Value {
    json!({"task": "limits-api"})
}

#[track_caller]
pub fn assert_stop(standing: &Value, wait: &str, tool: &str) {
    assert_eq!([&standing["waitsFor"], &standing["nextTool"]], [wait, tool], "{standing:#}");
    assert!(!standing.to_string().contains("okstra run"), "{standing:#}");
}

/// The user reads these words in the tool's form, and agrees.
#[track_caller]
pub fn agree(lead: &mut Client, tool: &str, arguments: Value, shown: &[&str]) -> Value {
    let outcome = lead.call(tool, arguments);
    assert!(outcome["form"].is_object(), "{outcome:#}");
    assert_has(text(&outcome["form"]["message"]), shown);
    let decision = answer(lead.reply(accepted()));
    assert_eq!(decision["recorded"], true, "{decision:#}");
    decision
}

#[test]
fn a_description_becomes_an_approved_plan() {
    for protocol in PROTOCOLS {
        let (shop, mut discovery) = (Shop::new(), planners::discovery());
        discovery["questions"] =
            json!([{"text": "For each client?", "options": ["By address", "By API key"]}]);
        let options = json!({"options": [planners::option("A token bucket"), planners::option("A window")]});
        shop.planner("a", &[("discover", prints(&discovery)), ("options", prints(&options))]);
        let mut lead = Client::connect(&shop, protocol, true);

        let start = json!({"task": "limits-api", "about": "Limit the requests", "workers": ["a"]});
        let mut standing = lead.run(start);
        let mut tools = Vec::new();
        while standing["waitsFor"] != "approval" {
            let tool = text(&standing["nextTool"]).to_string();
            standing = match tool.as_str() {
                "confirm_checks" => agree(&mut lead, &tool, json!({}), &[CHECK, "in a sandbox"]),
                "answer_task" => {
                    lead.ok(&tool, json!({"question": standing["nextQuestion"]["id"], "option": 2}))
                }
                "select_option" => {
                    assert_eq!(column(&standing["options"], "title"), json!(["A token bucket", "A window"]));
                    lead.ok(&tool, json!({"option": 2}))
                }
                _ => lead.ok(&tool, json!({})),
            };
            tools.push(tool);
            assert!(tools.len() < 10, "{tools:?}");
        }
        tools.retain(|tool| tool != "run");
        tools.sort();
        assert_eq!(tools, ["answer_task", "confirm_checks", "select_option"]);
        assert_has(&shop.instruction("a", "plan"), &["By API key", "A window"]);

        assert_eq!(
            lead.ok("reject_plan", json!({"text": "Leave the admin routes alone"}))["nextTool"],
            "run"
        );
        assert_stop(&lead.run(json!({})), "approval", "approve_plan");
        assert_has(&shop.instruction("a", "plan"), &["Leave the admin routes alone"]);

        let before = shop.files("");
        let plan = lead.ok("inspect", json!({"action": "plan"}))["result"].take();
        assert_has(text(&plan["text"]), &["Keep a counter for each client"]);
        assert_eq!(lead.ok("task_status", json!({}))["plan"]["digest"], plan["digest"]);
        assert_eq!(shop.files(""), before);

        let overview = shop.ok("plan show")["overview"].take();
        let approved =
            agree(&mut lead, "approve_plan", json!({"digest": plan["digest"]}), &[text(&overview).trim()]);
        assert_eq!((&approved["plan"]["approved"], &approved["waitsFor"]), (&json!(true), &Value::Null));
        assert_eq!(approved["nextTool"], "run");
        assert_eq!(shop.ok("plan show")["approved"], true);
    }
}

#[test]
fn a_written_brief_names_the_tool_and_the_task_that_plan_it() {
    let shop = Shop::ready_to_run();
    let mut lead = Client::connect(&shop, PROTOCOLS[0], true);

    let brief = lead.ok("write_brief", json!({"followUp": "api"}));
    let standing = lead.ok(text(&brief["nextTool"]), json!({"task": brief["target"]}));
    assert_stop(&standing, "checks", "confirm_checks");
    assert_has(text(&standing["details"]), &[CHECK]);
    assert_eq!(lead.run(json!({"brief": brief["briefPath"]}))["taskKey"], brief["target"]);
}

#[test]
fn a_brief_must_lie_inside_the_project() {
    let shop = Shop::ready_to_run();
    let outside = shop.outside.path().join("outside.md");
    std::fs::write(&outside, shop.read(".okstra/briefs/main/limits-api.md")).unwrap();
    std::os::unix::fs::symlink(&outside, shop.root.join("linked.md")).unwrap();
    let (before, mut lead) = (shop.files(".okstra"), Client::connect(&shop, PROTOCOLS[0], true));

    for path in [outside.to_str().unwrap(), "../outside.md", "linked.md", "-", "src"] {
        let refused = refusal(lead.call("run", json!({"brief": path})));
        assert_has(text(&refused["message"]), &["is no file inside the project"]);
    }
    assert_eq!(shop.files(".okstra"), before);
}

#[test]
fn stopping_ends_the_workers_and_the_next_run_repeats_no_finished_call() {
    for protocol in PROTOCOLS {
        let shop = with_a_slow_worker();
        shop.planner("quick", &[]);
        let mut lead = Client::connect(&shop, protocol, false);

        let start = json!({"about": "Limit the requests", "workers": ["quick", "slow"]});
        lead.peer.send(json!({"do": "callTool", "name": "run", "arguments": start}));
        assert_has(text(&lead.peer.receive()["progress"]["message"]), &["Expect "]);
        let alive = wait_for_start(&shop);
        while text(&lead.peer.receive()["progress"]["message"]) != "quick-analyser, research: 1 finding" {}
        assert_has(
            text(&lead.order(json!({"do": "cancel"}))["error"]["message"]),
            &["the test cancelled it"],
        );
        assert_eq!(lead.ok("stop", json!({}))["working"], false);
        wait_for_end(alive);

        shop.planner("slow", &[]);
        assert_stop(&lead.run(start), "checks", "confirm_checks");
        assert_eq!(shop.calls("quick").iter().filter(|duty| *duty == "research").count(), 1);
    }
}

#[test]
fn a_failed_worker_is_tried_again_at_the_users_choice() {
    let shop = Shop::ready_to_run();
    shop.planner("a", &[("discover", "exit 1".into())]);
    let mut lead = Client::connect(&shop, PROTOCOLS[0], false);

    let stopped = lead.run(api());
    assert_eq!([&stopped["waitsFor"], &stopped["nextTool"]], ["recovery", "resolve"]);
    assert_has(text(&stopped["failures"][0]["remedy"]), &["run nothing yourself"]);
    shop.planner("a", &[]);
    assert_eq!(lead.ok("resolve", json!({"task": "limits-api", "choice": "retry"}))["nextTool"], "run");
    assert_stop(&lead.run(api()), "checks", "confirm_checks");
}

#[test]
fn a_newer_revision_is_reviewed_before_a_plan_is_approved() {
    let shop = Shop::planned();
    shop.lower_the_limit();
    let mut lead = Client::connect(&shop, PROTOCOLS[0], true);

    let stopped = lead.ok("task_status", api());
    assert_stop(&stopped, "impact-review", "review_impact");
    assert_has(text(&stopped["details"]), &["+ N-0004: Allow 60 requests a minute"]);
    assert_eq!(refusal(lead.call("approve_plan", api()))["code"], "impact-review");

    assert_eq!(lead.ok("review_impact", json!({"task": "limits-api", "choice": "adopt"}))["nextTool"], "run");
    assert_stop(&lead.run(api()), "approval", "approve_plan");
    agree(&mut lead, "approve_plan", api(), &["Allow 60 requests a minute"]);
    assert_has(&shop.read(".okstra/briefs/main/limits-api.md"), &["revision-002"]);
}

#[test]
fn a_refusal_names_a_tasks_tool_and_no_command() {
    let shop = Shop::ready_to_run();
    let mut lead = Client::connect(&shop, PROTOCOLS[0], true);
    lead.run(api());

    for (tool, arguments, advice) in [
        ("run", json!({"task": "limits"}), "write_brief"),
        ("task_status", json!({"task": "other"}), "Call run"),
        ("confirm_checks", json!({"task": "limits-docs", "checks": [CHECK]}), "Call run"),
        ("approve_plan", api(), "task_status"),
        ("select_option", json!({"task": "limits-api", "option": 1}), "task_status"),
        ("answer_task", json!({"task": "limits-api", "question": "QU-0009", "text": "Yes"}), "task_status"),
        ("resolve", json!({"task": "limits-api", "choice": "allow"}), "task_status"),
        ("review_impact", json!({"task": "limits-api", "choice": "keep"}), "task_status"),
        ("raise_budget", json!({"task": "limits-api", "maxCalls": 50}), "call run"),
    ] {
        let hints = refusal(lead.call(tool, arguments))["hints"].to_string();
        assert!(
            hints.contains(advice) && !hints.contains("okstra ") && !hints.contains("--"),
            "{tool}: {hints}"
        );
    }
}
