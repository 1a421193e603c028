//! Only the user hands work off, and what is sent is what their form showed.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::builders::part;
use crate::client::{Client, PROTOCOLS, answer, refusal};
use crate::consent::{paste, withhold};
use crate::lifecycle::{agree, api, assert_stop};
use crate::research::{named_pipe, wait_for_end};
use crate::support::{Shop, assert_has, column};
use crate::{accepted, text};

fn with_a_remote(shop: Shop) -> Shop {
    shop.git("init -q --bare ../origin.git");
    shop.git(&format!("remote add origin {}", shop.root.with_file_name("origin.git").display()));
    shop
}

/// Each branch of the remote, with its commit.
fn pushed(shop: &Shop) -> String {
    shop.git("-C ../origin.git for-each-ref '--format=%(refname:short) %(objectname)'").trim().into()
}

fn head(shop: &Shop) -> String {
    text(&shop.ok("task status limits-api")["head"]).into()
}

fn action(action: &str) -> Value {
    json!({"task": "limits-api", "action": action})
}

fn pre_push(shop: &Shop, script: &str) {
    shop.write(".git/hooks/pre-push", format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(shop.root.join(".git/hooks/pre-push"), fs::Permissions::from_mode(0o755)).unwrap();
}

/// The user adds a commit to the task's branch, and that is verified too.
fn move_the_branch(shop: &Shop) {
    shop.git(&format!("-C {} commit -q --allow-empty -m later", shop.worktree().display()));
    assert_eq!(shop.ok("run limits-api")["verdict"], "accepted");
}

#[test]
fn the_commit_and_the_message_that_the_form_shows_are_sent() {
    for protocol in PROTOCOLS {
        let shop = with_a_remote(Shop::accepted(&[part(1, &[])]));
        let (commit, mut lead) = (head(&shop), Client::connect(&shop, protocol, true));

        let form =
            lead.call("hand_off", json!({"task": "limits-api", "action": "pr", "title": "Count requests"}));
        let shown = text(&form["form"]["message"]);
        assert_has(shown, &[&commit, "origin", "feature/limits-api", "main", "Count requests", "N-0001"]);
        assert_eq!(pushed(&shop), "");
        let sent = answer(lead.reply(accepted()));
        let sent = lead.follow(sent);

        assert_eq!(pushed(&shop), format!("feature/limits-api {commit}"));
        let body_path = shop.ok("task status limits-api")["handoff"]["bodyPath"].take();
        assert_has(shown, &[shop.read(text(&body_path)).trim()]);
        assert_has(text(&sent["handoff"]), &[text(&body_path)]);
        assert_eq!([&sent["waitsFor"], &sent["nextTool"]], [&Value::Null; 2]);
    }
}

#[test]
fn without_a_yes_nothing_is_sent_and_the_users_command_sends_only_what_they_read() {
    let shop = with_a_remote(Shop::accepted(&[part(1, &[])]));
    shop.write("body.md", "The lead's own words\n");
    let wish = json!({"task": "limits-api", "action": "pr", "title": "-It's $HOME", "bodyFile": "body.md"});
    let outdated = withhold(&shop, "hand_off", &wish);
    assert_has(text(&outdated["review"]), &["-It's $HOME", "The lead's own words"]);

    move_the_branch(&shop);
    paste(&shop, &outdated["command"]).exits(1);
    assert_eq!(pushed(&shop), "");

    let mut lead = Client::connect(&shop, PROTOCOLS[0], false);
    paste(&shop, &lead.ok("hand_off", wish)["command"]).exits(0);
    assert_eq!(pushed(&shop), format!("feature/limits-api {}", head(&shop)));
    let outside = json!({"task": "limits-api", "action": "pr", "bodyFile": "../.gitconfig"});
    assert_has(text(&refusal(lead.call("hand_off", outside))["message"]), &["no file inside the project"]);
}

#[test]
fn nothing_is_sent_when_the_commit_the_remote_or_the_body_changes_under_the_form() {
    let shop = with_a_remote(Shop::accepted(&[part(1, &[])]));
    shop.git("init -q --bare ../other.git");
    shop.write("body.md", "First\n");
    let other = format!("remote set-url --push origin {}", shop.root.with_file_name("other.git").display());
    let changes: [&dyn Fn(); 3] =
        [&|| move_the_branch(&shop), &|| shop.write("body.md", "Second\n"), &|| drop(shop.git(&other))];

    for (change, protocol) in changes.into_iter().zip(PROTOCOLS.into_iter().cycle()) {
        let mut lead = Client::connect(&shop, protocol, true);
        let wish = json!({"task": "limits-api", "action": "pr", "bodyFile": "body.md"});
        assert!(lead.call("hand_off", wish)["form"].is_object());
        change();
        assert_eq!(refusal(lead.reply(accepted()))["code"], "stale-form");
    }
    assert_eq!([pushed(&shop), shop.git("-C ../other.git for-each-ref")], ["", ""]);
}

#[test]
fn a_group_of_stages_is_verified_and_handed_off_alone() {
    let shop = with_a_remote(Shop::approved(&[part(1, &[]), part(2, &[1]), part(3, &[])]));
    let mut lead = Client::connect(&shop, PROTOCOLS[1], true);
    let mut push = json!({"task": "limits-api", "action": "push", "stages": [2]});
    assert_eq!(refusal(lead.call("hand_off", push))["code"], "not-accepted");

    let verified = lead.run(json!({"task": "limits-api", "stages": [2]}));
    assert_stop(&verified, "handoff", "hand_off");
    assert_eq!(column(&verified["stages"], "state"), json!(["done", "done", "ready"]));
    push = verified["nextArguments"].clone();
    push["action"] = "push".into();
    let sent = agree(&mut lead, "hand_off", push, &["stages 1, 2", "feature/limits-api-stages-1-2"]);
    lead.follow(sent);
    assert_eq!(
        pushed(&shop),
        format!("feature/limits-api-stages-1-2 {}", text(&verified["stages"][1]["commit"]))
    );

    assert_eq!(column(&lead.run(api())["stages"], "state"), json!(["done", "done", "done"]));
}

#[test]
fn a_refused_push_is_told_and_a_slow_one_outlives_its_call_until_it_is_stopped() {
    let shop = with_a_remote(Shop::accepted(&[part(1, &[])]));
    let mut lead = Client::connect(&shop, PROTOCOLS[0], true);
    pre_push(&shop, "echo Not on a Friday; exit 1");
    assert!(lead.call("hand_off", action("push"))["form"].is_object());
    let mut outcome = lead.reply(accepted());
    while outcome["result"]["structuredContent"]["working"] == true {
        outcome = lead.call("run", api());
    }
    assert_has(&refusal(outcome).to_string(), &["Not on a Friday"]);

    let pipe = shop.outside.path().join("alive");
    named_pipe(&shop, &pipe);
    pre_push(&shop, &format!("exec sleep 3600 > {}", pipe.display()));
    assert!(lead.call("hand_off", action("push"))["form"].is_object());
    lead.peer.send(json!({"do": "reply", "reply": accepted()}));
    let alive = File::open(pipe).unwrap();
    assert!(lead.order(json!({"do": "cancel"}))["error"].is_object());
    assert_eq!(lead.ok("task_status", api())["working"], true);

    assert_stop(&lead.ok("stop", api()), "handoff", "hand_off");
    wait_for_end(alive);
    assert_eq!(pushed(&shop), "");
}

#[test]
fn a_finished_task_is_cleaned_and_entered_again_for_a_bug() {
    let shop = Shop::accepted(&[part(1, &[])]);
    let mut lead = Client::connect(&shop, PROTOCOLS[0], true);
    let kept = agree(&mut lead, "hand_off", action("keep"), &[&head(&shop)]);
    assert_has(text(&lead.follow(kept)["handoff"]), &["kept"]);

    let unsaved = shop.worktree().join("notes.txt");
    fs::write(&unsaved, "Mine").unwrap();
    assert_has(&refusal(lead.call("clean_task", api())).to_string(), &["notes.txt"]);
    fs::remove_file(&unsaved).unwrap();
    assert_has(text(&lead.ok("clean_task", api())["message"]), &["Removed"]);
    assert!(!unsaved.parent().unwrap().exists());

    let reentered =
        lead.run(json!({"task": "limits-api", "fixCycle": true, "about": "The limit is off by one"}));
    assert!(reentered["waitsFor"].is_string(), "{reentered:#}");
    let cycles = shop.ok("task status limits-api")["fixCycles"].take();
    assert_eq!(
        [column(&cycles, "about"), column(&cycles, "state")],
        [json!(["The limit is off by one"]), json!(["open"])]
    );
}
