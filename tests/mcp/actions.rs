//! The tools that take an `action`, and so reach the rest of the command line.

use serde_json::{Value, json};

use crate::client::{Client, PROTOCOLS, answer, refusal};
use crate::consent::paste;
use crate::forms::assert_drawn_whole;
use crate::support::{RECORDS, REVISION_1, Shop, assert_has, column, prints};
use crate::{accepted, text};

const API_BRIEF: &str = ".okstra/briefs/main/limits-api.md";

fn act(lead: &mut Client, tool: &str, action: &str, mut arguments: Value) -> Value {
    arguments["action"] = action.into();
    lead.ok(tool, arguments)
}

fn make(lead: &mut Client, call: &Value) -> Value {
    lead.ok(text(&call["tool"]), call["arguments"].clone())
}

#[test]
fn a_lead_takes_follow_ups_to_a_new_revision_by_the_calls_that_the_answers_name() {
    let shop = Shop::linked();
    let mut lead = Client::connect(&shop, PROTOCOLS[0], true);
    let export = json!({"format": "madr", "folder": "notes", "revision": 1, "replace": false, "reason": ""});
    let exported = act(&mut lead, "follow_up", "export", export);
    assert_has(&shop.read(text(&exported["result"]["paths"][0])), &["A token bucket"]);
    shop.lower_the_limit();

    let impact = act(&mut lead, "inspect", "impact", json!({"followUp": "api"}));
    assert_eq!(impact["result"], shop.ok("discussion impact --follow-up api"));
    let check = act(&mut lead, "inspect", "check", json!({}));
    assert_eq!(check["ok"], false);
    assert!(!check.to_string().contains("okstra discussion"), "{check:#}");
    for link in check["result"]["discussions"][0]["failing"].as_array().unwrap() {
        let calls = link["next"].as_array().unwrap();
        let adopt = calls.iter().find(|call| call["arguments"]["choice"] == "adopt");
        assert_eq!(make(&mut lead, adopt.unwrap_or(&calls[0]))["ok"], true);
    }
    assert_has(&shop.read(API_BRIEF), &["revision-002", "Allow 60 requests"]);
    assert_eq!(act(&mut lead, "inspect", "check", json!({}))["ok"], true);

    act(&mut lead, "follow_up", "retire", json!({"followUp": "docs", "reason": "--shipped"}));
    assert_has(&shop.ok("discussion links").to_string(), &["retired", "--shipped"]);
    let prepare = json!({"task": "limits-api", "brief": API_BRIEF, "taskType": "implementation-planning"});
    act(&mut lead, "follow_up", "prepare", prepare);
    let plan =
        act(&mut lead, "follow_up", "add_plan", json!({"task": "limits-api", "plan": "Count, for N-0004."}));
    assert_eq!(shop.read(text(&plan["result"]["planPath"])).trim(), "Count, for N-0004.");
    assert!(lead.call("approve_plan", json!({"task": "limits-api"}))["form"].is_object());
    assert_eq!(answer(lead.reply(accepted()))["recorded"], true);
}

#[test]
fn each_reading_action_answers_and_writes_nothing() {
    let shop = Shop::linked();
    shop.ok("manager task create q3");
    shop.write(".okstra/tasks/main/limits/discussion/draft.json", "stale");
    let (before, mut lead) = (shop.files(""), Client::connect(&shop, PROTOCOLS[1], false));

    for (tool, arguments, expected) in [
        ("inspect", json!({"action": "project", "all": true}), "limits-api"),
        ("inspect", json!({"action": "links"}), API_BRIEF),
        ("inspect", json!({"action": "revisions"}), "revision-001"),
        ("inspect", json!({"action": "revision", "revision": "1"}), "A token bucket"),
        ("inspect", json!({"action": "verify"}), r#""ok":true"#),
        ("inspect", json!({"action": "drift"}), "LIMIT = 100"),
        ("inspect", json!({"action": "overview"}), "completed"),
        ("inspect", json!({"action": "validate_brief", "path": API_BRIEF}), r#""pending":false"#),
        ("inspect", json!({"action": "preview_repair"}), r#""sound":true"#),
        ("inspect", json!({"action": "replay", "path": RECORDS}), "Rate limits"),
        ("inspect", json!({"action": "managers"}), "q3"),
        ("inspect", json!({"action": "manager", "name": "q3"}), "children"),
        ("recall", json!({"action": "search", "query": "token bucket", "limit": 1}), "Rate limits"),
        ("recall", json!({"action": "show", "id": "shop:main:limits/revision-001"}), "Allow 100"),
        ("diagnose", json!({"action": "doctor"}), "run nothing yourself: Install"),
        ("diagnose", json!({"action": "runs", "run": "limits"}), "discussion/r01"),
        ("diagnose", json!({"action": "audit"}), "findings"),
        ("diagnose", json!({"action": "logs", "limit": 1}), "transcriptBytes"),
        ("diagnose", json!({"action": "usage"}), "a-analyser"),
        ("diagnose", json!({"action": "owed"}), "invocations"),
        ("diagnose", json!({"action": "votes"}), "statePath"),
        ("draft", json!({"whole": true}), "The limit is one constant"),
    ] {
        let answered = lead.ok(tool, arguments).to_string();
        assert_has(&answered, &[expected]);
        assert!(!answered.contains(r#""next":"okstra"#), "{answered}");
    }
    assert_eq!(shop.files(""), before);
}

#[test]
fn a_lead_keeps_notes_follows_tasks_and_mends_the_store() {
    let shop = Shop::linked();
    let mut lead = Client::connect(&shop, PROTOCOLS[0], false);

    let note = json!({"text": "--force is off\n한도 stays", "tags": ["ops", "api"]});
    act(&mut lead, "remember", "add", note);
    let listed = act(&mut lead, "recall", "list", json!({"tag": "ops"}))["result"]["entries"].take();
    assert_eq!(
        [column(&listed, "title"), column(&listed, "source")],
        [json!(["--force is off"]), json!(["mcp"])]
    );
    assert_eq!(act(&mut lead, "remember", "sync", json!({}))["ok"], true);

    let child = json!({"name": "q3", "child": "limits-api"});
    act(&mut lead, "manage", "create", json!({"name": "q3"}));
    act(&mut lead, "manage", "add", json!({"name": "q3", "child": "limits", "childProjectRoot": "."}));
    act(&mut lead, "manage", "add", child.clone());
    assert_eq!(act(&mut lead, "manage", "sync", json!({"name": "q3"}))["result"]["summary"]["total"], 2);
    assert_eq!(act(&mut lead, "manage", "launch", child.clone())["result"]["briefPath"], API_BRIEF);
    act(&mut lead, "manage", "remove", child);

    let revision = shop.read(REVISION_1);
    shop.write(REVISION_1, "{}");
    assert_eq!(act(&mut lead, "inspect", "verify", json!({}))["ok"], false);
    act(&mut lead, "maintain", "restore_revisions", json!({}));
    assert_eq!(shop.read(REVISION_1), revision);
    assert_eq!(act(&mut lead, "maintain", "repair", json!({}))["nextTool"], "status");
    let report = act(&mut lead, "maintain", "report", json!({"format": "markdown"}));
    assert_has(text(&report["result"]["text"]), &["A token bucket"]);
    act(&mut lead, "maintain", "rename", json!({"name": "quotas"}));
    let discarded = act(&mut lead, "maintain", "discard", json!({"task": "quotas"}));
    assert_eq!(discarded["nextArguments"], json!({"action": "project"}));
    act(&mut lead, "maintain", "restore", json!({"task": "quotas"}));
    assert_eq!(lead.ok("status", json!({}))["discussions"][0]["name"], "quotas");
    let zip = act(&mut lead, "maintain", "error_zip", json!({}));
    assert!(std::path::Path::new(text(&zip["result"]["path"])).is_file());
    for action in ["reclaim_panes", "teardown_panes"] {
        assert_eq!(
            act(&mut lead, "maintain", action, json!({"dryRun": true}))["result"]["closed"],
            json!([])
        );
    }
}

#[test]
fn the_writer_that_start_names_writes_the_narrative() {
    let shop = Shop::new();
    let research = ("research", prints(&json!({"findings": []})));
    shop.worker("a", &[research, ("report", "echo In short, a bucket.".into())]);
    let mut lead = Client::connect(&shop, PROTOCOLS[0], false);
    lead.ok("start", json!({"start": "Limits", "workers": ["a"], "reportWriter": "a"}));
    lead.ok("confirm_subject", json!({"subject": "Rate limits", "question": "Which limit?"}));
    lead.ok("research", json!({}));

    let finalized = act(&mut lead, "maintain", "finalize_report", json!({}));
    assert_has(&shop.read(text(&finalized["result"]["htmlPath"])), &["In short, a bucket."]);
    assert_eq!(shop.calls("a"), ["research", "report"]);
    assert_eq!(lead.ok(text(&finalized["nextTool"]), finalized["nextArguments"].clone())["ok"], true);

    lead.ok("record", json!({"kind": "requirement", "text": "Count", "verify": "By eye"}));
    lead.ok("correct", json!({"id": "N-0001", "appliesTo": "api", "clear": ["verify"], "reason": "Vague"}));
    let requirement = shop.ok("discussion draft")["requirements"][0].take();
    assert_eq!([&requirement["appliesTo"], &requirement["verify"]], [&json!("api"), &Value::Null]);
}

#[test]
fn only_the_user_accepts_a_briefs_intent_checks() {
    let shop = Shop::linked();
    let confirm = json!({"action": "confirm_brief", "followUp": "api"});
    let make_pending = |lead: &mut Client, how: &str| {
        let brief = json!({"followUp": "api", "endStates": [format!("N-0003=PB:{how}")]});
        assert_eq!(act(lead, "follow_up", "brief", brief)["nextArguments"]["action"], "confirm_brief");
    };
    let is_pending = || shop.read(API_BRIEF).contains("intent-check:");

    for protocol in PROTOCOLS {
        let mut lead = Client::connect(&shop, protocol, true);
        make_pending(&mut lead, "cron still runs");
        assert_has(&lead.call("follow_up", confirm.clone())["form"].to_string(), &["cron still runs"]);
        assert_eq!(answer(lead.reply(json!({"action": "decline"})))["ok"], false);

        assert!(lead.call("follow_up", confirm.clone())["form"].is_object());
        shop.ok(&format!("discussion follow-up-brief --follow-up api --end-state N-0003=PB:{protocol}"));
        assert_eq!(refusal(lead.reply(accepted()))["code"], "stale-brief");
        assert!(is_pending());
        assert!(lead.call("follow_up", confirm.clone())["form"].is_object());
        assert_eq!(answer(lead.reply(accepted()))["ok"], true);
        assert!(!is_pending());
    }

    let mut lead = Client::connect(&shop, PROTOCOLS[0], true);
    make_pending(&mut lead, "nothing is checked");
    let written = shop.read(API_BRIEF);
    shop.write(API_BRIEF, written.replace("nothing is checked", "all is checked"));
    assert_has(&lead.call("follow_up", confirm.clone())["form"].to_string(), &["nothing is checked"]);
    assert_eq!(refusal(lead.reply(accepted()))["code"], "edited");
    shop.write(API_BRIEF, written);

    let handed = Client::connect(&shop, PROTOCOLS[0], false).ok("follow_up", confirm.clone());
    assert_drawn_whole(&shop, "follow_up", &confirm, text(&handed["result"]["review"]));
    assert_has(text(&handed["result"]["review"]), &["nothing is checked"]);

    make_pending(&mut lead, "slipped in");
    lead.call("follow_up", json!({"action": "confirm_brief", "followUp": "api", "task": "limits"}));
    let declined = answer(lead.reply(json!({"action": "decline"})));
    assert_has(&paste(&shop, &handed["forUser"]).exits(1).stderr, &["not the brief that was shown"]);
    make_pending(&mut lead, "nothing is checked");
    paste(&shop, &declined["forUser"]).exits(1);
    assert!(is_pending());
    paste(&shop, &handed["forUser"]).exits(0);
    assert!(!is_pending());
    assert_eq!(refusal(lead.call("follow_up", confirm))["code"], "not-pending");
}

#[test]
fn a_lead_reaches_a_brief_in_another_project() {
    let shop = Shop::linked();
    let site = shop.outside.path().join("site");
    std::fs::create_dir_all(site.join(".okstra")).unwrap();
    std::fs::write(site.join(".okstra/project.json"), r#"{"projectId": "site"}"#).unwrap();
    let site = site.canonicalize().unwrap();
    let mut lead = Client::connect(&shop, PROTOCOLS[0], true);

    let which = json!({"followUp": "api", "target": "web", "targetProjectRoot": site});
    let mut brief = which.clone();
    brief["endStates"] = json!(["N-0003=PB:by eye"]);
    let path = act(&mut lead, "follow_up", "brief", brief)["result"]["briefPath"].take();
    let mut confirm = which;
    confirm["action"] = "confirm_brief".into();
    assert_has(&lead.call("follow_up", confirm)["form"].to_string(), &["by eye"]);
    assert_eq!(answer(lead.reply(accepted()))["result"]["pending"], false);

    std::fs::rename(site.join(text(&path)), site.join("web.md")).unwrap();
    act(&mut lead, "manage", "create", json!({"name": "q3"}));
    let add = |brief| json!({"action": "add", "name": "q3", "child": "web", "childProjectRoot": site, "brief": brief});
    assert_has(&refusal(lead.call("manage", add("src/limit.py"))).to_string(), &["no file inside"]);
    assert_eq!(lead.ok("manage", add("web.md"))["result"]["created"], true);
    assert_has(&act(&mut lead, "manage", "sync", json!({"name": "q3"})).to_string(), &["web.md"]);
}

#[test]
fn a_planned_follow_up_moves_once_its_amendment_is_approved_and_only_the_latest_revision_reopens() {
    let shop = Shop::linked();
    let approve = |plan: &str| {
        shop.run_with("plan add limits-api --file -", plan).exits(0);
        shop.ok("plan approve limits-api");
    };
    approve("Count for N-0001");
    shop.lower_the_limit();
    let mut lead = Client::connect(&shop, PROTOCOLS[0], false);
    let amend = json!({"action": "complete_amendment", "followUp": "api"});

    act(&mut lead, "follow_up", "apply", json!({"followUp": "api", "choice": "adopt"}));
    assert_eq!(refusal(lead.call("follow_up", amend.clone()))["code"], "plan-not-approved");
    approve("Count to 60 for N-0004");
    assert_eq!(lead.ok("follow_up", amend)["ok"], true);
    assert_has(&shop.read(API_BRIEF), &["revision-002"]);

    let reopen = |revision| json!({"revision": revision, "reason": "60 is too few"});
    assert_eq!(refusal(lead.call("reopen", reopen("1")))["code"], "not-latest");
    assert_eq!(lead.ok("reopen", reopen("2"))["created"], true);
}

#[test]
fn a_refusal_names_status_where_a_terminal_would_go_on_discussing() {
    let shop = Shop::drafted();
    let mut lead = Client::connect(&shop, PROTOCOLS[0], false);
    let refused = refusal(lead.call("inspect", json!({"action": "revision"})));

    assert_eq!(refused["hints"], json!([r#"Call status with {"task":"shop:main:limits"}"#]));
}

#[test]
fn an_argument_is_never_a_flag_or_a_place_outside_the_project() {
    let shop = Shop::linked();
    let outside = shop.outside.path().join("notes.md");
    std::fs::write(&outside, "Private").unwrap();
    let (before, mut lead) = (shop.files(""), Client::connect(&shop, PROTOCOLS[0], false));
    let elsewhere = shop.outside.path();

    for (tool, arguments, expected) in [
        ("inspect", json!({}), "one of: project, check"),
        ("inspect", json!({"action": "repair"}), "one of: project, check"),
        ("inspect", json!({"action": "verify", "restore": true}), "takes no restore"),
        ("inspect", json!({"action": "verify", "task": "--restore"}), "--restore"),
        ("inspect", json!({"action": "verify", "task": "a\0"}), "NUL"),
        ("inspect", json!({"action": "validate_brief", "path": outside}), "no file inside the project"),
        ("inspect", json!({"action": "links", "task": "other"}), "Call status"),
        ("recall", json!({"action": "list", "limit": -1}), "a whole number"),
        ("follow_up", json!({"action": "apply", "followUp": "api"}), "needs choice"),
        ("follow_up", json!({"action": "apply", "choice": "both"}), "one of keep, adopt"),
        ("follow_up", json!({"action": "export", "format": "madr", "folder": elsewhere}), "with folder"),
        (
            "follow_up",
            json!({"action": "brief", "followUp": "api", "targetProjectRoot": elsewhere}),
            "no project",
        ),
        (
            "follow_up",
            json!({"action": "confirm_brief", "followUp": "api", "replace": true}),
            "takes no replace",
        ),
        (
            "remember",
            json!({"action": "add", "text": "Mine", "sourceKey": "discussion:a"}),
            "takes no sourceKey",
        ),
        ("remember", json!({"action": "sync", "revision": 1, "summary": "Mine"}), "takes no summary"),
    ] {
        assert_has(&refusal(lead.call(tool, arguments)).to_string(), &[expected]);
    }
    assert_eq!(shop.files(""), before);
}
