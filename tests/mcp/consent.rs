//! Only the user lets a task run a command, spend more or take a plan as approved.

use serde_json::{Value, json};

#[cfg(target_os = "linux")]
use crate::builders::part;
use crate::client::{Client, PROTOCOLS, answer, refusal};
use crate::forms::assert_drawn_whole;
use crate::lifecycle::{agree, api};
use crate::planners::{self, CHECK, TASK_FOLDER};
use crate::support::{Ran, Shop, assert_has, column, prints};
use crate::{accepted, text};

pub fn records(shop: &Shop) -> String {
    shop.read(&format!("{TASK_FOLDER}/lifecycle/records.jsonl"))
}

fn commands_run(shop: &Shop) -> Value {
    column(&shop.ok("task status limits-api")["checks"]["results"], "command")
}

fn at_the_checks() -> Shop {
    let shop = Shop::ready_to_run();
    assert_eq!(shop.ok("run limits-api")["waitsFor"], "checks");
    shop
}

/// As the user would, in a terminal of their own that is in another folder.
pub fn paste(shop: &Shop, command: &Value) -> Ran {
    let script = format!("cd /; okstra() {{ \"$0\" \"$@\"; }}; {}", text(command));
    shop.program("sh").args(["-c", &script, env!("CARGO_BIN_EXE_okstra")]).output().unwrap().into()
}

/// No reply but a yes, and no client without forms, records anything. Returns what the latter is given for the user,
/// all of which Claude Code and Codex can draw.
#[track_caller]
pub fn withhold(shop: &Shop, tool: &str, arguments: &Value) -> Value {
    let (before, mut handed) = (records(shop), Value::Null);
    for protocol in PROTOCOLS {
        let mut lead = Client::connect(shop, protocol, true);
        for reply in [
            json!({"action": "cancel"}),
            json!({"action": "accept", "content": {}}),
            json!({"action": "accept", "content": {"confirm": false}}),
            json!({"action": "decline", "content": {"confirm": true}}),
        ] {
            assert!(lead.call(tool, arguments.clone())["form"].is_object());
            assert_eq!(answer(lead.reply(reply))["recorded"], false);
        }
        handed = Client::connect(shop, protocol, false).ok(tool, arguments.clone());
        assert_eq!(handed["recorded"], false);
    }
    assert_drawn_whole(shop, tool, arguments, text(&handed["review"]));
    assert_eq!(records(shop), before);
    handed
}

#[test]
fn no_command_runs_until_the_user_agrees_to_it() {
    let shop = at_the_checks();
    let own = "grep -q 'def allow' src/limit.py && echo \"$HOME\"";
    let none = withhold(&shop, "confirm_checks", &json!({"task": "limits-api", "noChecks": true}));
    assert_has(text(&none["review"]), &["Nothing will run the project's own tests"]);
    let handed = withhold(&shop, "confirm_checks", &json!({"task": "limits-api", "checks": [own]}));
    assert_has(text(&handed["review"]), &[own]);

    let mut lead = Client::connect(&shop, PROTOCOLS[0], true);
    for flag in ["acceptChecks", "noChecks", "checks", "setup", "sandbox"] {
        assert_eq!(refusal(lead.call("run", json!({"task": "limits-api", flag: true})))["code"], "usage");
    }
    assert_eq!(lead.run(api())["waitsFor"], "checks");
    assert_eq!(commands_run(&shop), json!([]));

    paste(&shop, &handed["command"]).exits(0);
    assert_eq!(commands_run(&shop), json!([own]));
}

#[test]
fn consent_covers_the_commands_that_were_shown_and_no_proposed_one() {
    let (shop, mut discovery) = (Shop::ready_to_run(), planners::discovery());
    discovery["setup"] = json!("echo proposed set-up");
    discovery["lints"] = json!(["echo proposed lint"]);
    shop.planner("a", &[("discover", prints(&discovery))]);
    let mut lead = Client::connect(&shop, PROTOCOLS[1], true);
    lead.run(api());

    agree(
        &mut lead,
        "confirm_checks",
        json!({"task": "limits-api", "checks": ["echo own"]}),
        &["Check: echo own"],
    );
    assert_eq!(lead.run(api())["waitsFor"], "approval");
    assert_eq!(commands_run(&shop), json!(["echo own"]));
}

#[test]
fn the_user_can_agree_to_having_no_checks() {
    let shop = at_the_checks();
    let mut lead = Client::connect(&shop, PROTOCOLS[0], true);

    agree(&mut lead, "confirm_checks", json!({"task": "limits-api", "noChecks": true}), &["no checks"]);
    assert_eq!(lead.run(api())["waitsFor"], "approval");
    assert_eq!(commands_run(&shop), json!([]));
}

#[cfg(target_os = "linux")]
#[test]
fn without_a_sandbox_nothing_runs_until_the_user_agrees_to_that_too() {
    let shop = at_the_checks();
    let mut lead = Client::connect_without_a_sandbox(&shop);
    agree(&mut lead, "confirm_checks", api(), &[CHECK, "you are asked again"]);
    assert_eq!(lead.run(api())["nextTool"], "confirm_checks");

    assert!(lead.call("confirm_checks", api())["form"].is_object());
    assert_eq!(answer(lead.reply(json!({"action": "decline"})))["recorded"], false);
    assert_eq!(lead.run(api())["waitsFor"], "checks");
    assert_eq!(commands_run(&shop), json!([]));

    agree(&mut lead, "confirm_checks", api(), &[CHECK, "WITHOUT A SANDBOX"]);
    assert_eq!(lead.run(api())["waitsFor"], "approval");
    assert_eq!(commands_run(&shop), json!([CHECK]));
}

#[cfg(target_os = "linux")]
#[test]
fn without_a_sandbox_the_executor_needs_consent_even_where_there_is_no_check() {
    let shop = Shop::ready_to_build(&[part(1, &[])]);
    shop.ok("run limits-api --no-checks");
    shop.ok("plan approve limits-api");
    let mut lead = Client::connect_without_a_sandbox(&shop);

    assert_eq!(lead.run(api())["nextTool"], "confirm_checks");
    assert!(shop.rounds(1).is_empty());
    assert_eq!(
        agree(&mut lead, "confirm_checks", api(), &["WITHOUT A SANDBOX", "executor"])["nextTool"],
        "run"
    );
}

#[test]
fn consent_to_having_no_sandbox_does_not_pass_to_a_leads_commands() {
    let shop = Shop::ready_to_run();
    assert_eq!(
        shop.ok("run limits-api --check 'echo first' --no-sandbox")["checks"]["results"][0]["protection"],
        "none"
    );
    let mut lead = Client::connect(&shop, PROTOCOLS[0], true);

    agree(&mut lead, "confirm_checks", json!({"task": "limits-api", "checks": [CHECK]}), &["in a sandbox"]);
    lead.run(api());
    let ran = shop.ok("task status limits-api")["checks"]["results"][0].take();
    assert_eq!(ran["command"], CHECK);
    assert_ne!(ran["protection"], "none");
}

#[test]
fn a_folder_that_is_named_while_the_form_is_open_is_not_linked() {
    for protocol in PROTOCOLS {
        let shop = at_the_checks();
        let (before, mut lead) = (records(&shop), Client::connect(&shop, protocol, true));

        assert!(lead.call("confirm_checks", api())["form"].is_object());
        let mut settings: Value = serde_json::from_str(&shop.read(".okstra/project.json")).unwrap();
        settings["worktreeSyncDirs"] = json!(["venv"]);
        shop.write(".okstra/project.json", settings.to_string());
        shop.write("venv/marker", "");
        assert_eq!(refusal(lead.reply(accepted()))["code"], "stale-form");
        assert_eq!(records(&shop), before);

        agree(&mut lead, "confirm_checks", api(), &[CHECK, "Link: venv"]);
        lead.run(api());
        assert!(shop.worktree().join("venv/marker").exists());
    }
}

#[test]
fn only_the_user_approves_a_plan() {
    let shop = Shop::planned();
    let handed = withhold(&shop, "approve_plan", &api());
    assert_has(text(&handed["review"]), &["Commands that will run", CHECK]);
    assert_has(text(&handed["command"]), &["--digest", text(&handed["plan"]["digest"])]);
    assert_eq!(shop.ok("plan show limits-api")["approved"], false);

    paste(&shop, &handed["command"]).exits(0);
    assert_eq!(shop.ok("plan show limits-api")["approved"], true);
}

#[test]
fn a_plan_that_changes_while_the_form_is_open_is_not_approved() {
    for protocol in PROTOCOLS {
        let shop = Shop::planned();
        let mut lead = Client::connect(&shop, protocol, true);
        let digest =
            lead.ok("inspect", json!({"action": "plan", "task": "limits-api"}))["result"]["digest"].take();
        assert!(lead.call("approve_plan", api())["form"].is_object());

        let mut stage = planners::stage(1, "src/limit.py");
        stage["steps"] = json!(["A step that no overview shows"]);
        shop.planner("a", &[("plan", prints(&planners::plan(&[stage])))]);
        lead.ok("reject_plan", json!({"task": "limits-api", "text": "Other steps"}));
        assert_eq!(lead.run(api())["waitsFor"], "approval");

        assert_eq!(refusal(lead.reply(accepted()))["code"], "stale-form");
        let stale = json!({"task": "limits-api", "digest": digest});
        assert_eq!(refusal(lead.call("approve_plan", stale))["code"], "stale-plan");
        assert_eq!(shop.ok("plan show limits-api")["approved"], false);
    }
}

#[test]
fn only_the_user_allows_a_check_to_fail_on_the_base() {
    let shop = Shop::ready_to_run();
    shop.ok("run limits-api --check 'echo no limit; exit 1'");
    let allow = json!({"task": "limits-api", "choice": "allow", "text": "It is what we mend"});
    let handed = withhold(&shop, "resolve", &allow);
    assert_has(
        text(&handed["command"]),
        &["task resolve", "--choice allow --failures 0 --text='It is what we mend'"],
    );
    assert_eq!(handed["nextTool"], "resolve");

    let mut lead = Client::connect(&shop, PROTOCOLS[1], true);
    agree(&mut lead, "resolve", allow, &["echo no limit; exit 1", "| no limit", "It is what we mend"]);
    assert_eq!(lead.run(api())["waitsFor"], "approval");
}

#[test]
fn a_lead_can_set_and_lower_the_budget_and_only_the_user_raises_it() {
    let shop = Shop::ready_to_run();
    let mut lead = Client::connect(&shop, PROTOCOLS[0], true);
    let limit = |most: u32| json!({"task": "limits-api", "maxCalls": most});

    assert_eq!(lead.run(limit(5))["maxCalls"], 5);
    agree(&mut lead, "confirm_checks", api(), &[CHECK]);
    assert_eq!(lead.run(limit(1))["nextTool"], "raise_budget");
    let unraised = lead.run(limit(50));
    assert_eq!([&unraised["maxCalls"], &unraised["calls"]], [1, 1]);
    assert_has(&unraised["notes"].to_string(), &["raise_budget"]);
    assert_has(text(&withhold(&shop, "raise_budget", &limit(50))["command"]), &["--max-calls 50"]);

    agree(&mut lead, "raise_budget", limit(50), &["from 1 to 50"]);
    assert_eq!(lead.run(api())["waitsFor"], "approval");
}
