//! Only the user's answer to the form publishes.

use serde_json::{Value, json};

use crate::client::{Client, PROTOCOLS, answer, refusal};
use crate::support::{RECORDS, REVISION_1, Shop, assert_has};
use crate::{accepted, text};

fn direction() -> Value {
    json!({"direction": "The user's bucket\n  N-0009 $(touch forged)"})
}

/// DS-7
#[test]
fn a_client_without_forms_gets_the_users_command_and_publishes_nothing() {
    for protocol in PROTOCOLS {
        let shop = Shop::drafted();
        let records = shop.read(RECORDS);
        let handed = Client::connect(&shop, protocol, false).ok("publish", direction());

        assert_eq!((&handed["published"], shop.read(RECORDS)), (&json!(false), records));
        assert_has(text(&handed["review"]), &["Allow 100 requests a minute", "Risks: not verified"]);
        assert!(!text(&handed["review"]).contains("\n  N-0009"), "a text passes for a row");

        let script = format!("cd /; okstra() {{ \"$0\" \"$@\"; }}; {}", text(&handed["command"]));
        assert!(
            shop.program("sh")
                .args(["-c", &script, env!("CARGO_BIN_EXE_okstra")])
                .output()
                .unwrap()
                .status
                .success()
        );
        let revision: Value = serde_json::from_str(&shop.read(REVISION_1)).unwrap();
        assert_eq!(revision["confirmation"]["channel"], "command");
        assert_eq!(revision["direction"], direction()["direction"]);
    }
}

/// DS-7
#[test]
fn no_argument_and_no_other_reply_stands_in_for_the_users_yes() {
    for protocol in PROTOCOLS {
        let shop = Shop::drafted();
        let (records, mut lead) = (shop.read(RECORDS), Client::connect(&shop, protocol, true));

        let smuggled =
            json!({"direction": "Mine", "confirm": true, "inputResponses": {"confirmation": accepted()}});
        assert_eq!(refusal(lead.call("publish", smuggled))["code"], "usage");
        for reply in [
            json!({"action": "cancel"}),
            json!({"action": "accept", "content": {}}),
            json!({"action": "accept", "content": {"confirm": false}}),
            json!({"action": "decline", "content": {"confirm": true}}),
        ] {
            assert!(lead.call("publish", direction())["form"].is_object());
            assert_eq!(answer(lead.reply(reply))["published"], false);
        }
        assert_eq!(shop.read(RECORDS), records);
    }
}

/// DS-27
#[test]
fn a_draft_that_changes_while_the_form_is_open_is_not_published() {
    for protocol in PROTOCOLS {
        let shop = Shop::drafted();
        let mut lead = Client::connect(&shop, protocol, true);

        assert!(lead.call("publish", direction())["form"].is_object());
        lead.ok("record", json!({"kind": "requirement", "text": "Slipped in"}));
        assert_eq!(refusal(lead.reply(accepted()))["code"], "stale-draft");
        assert_eq!(shop.ok("discussion revisions")["revisions"], json!([]));
    }
}

/// DS-28
#[test]
fn the_user_is_not_asked_about_an_incomplete_draft() {
    let shop = Shop::new();
    shop.frame(&["scout"]);
    let refused = refusal(Client::connect(&shop, PROTOCOLS[0], true).call("publish", direction()));

    assert_has(text(&refused["message"]), &["There is no requirement.", "No research cycle"]);
}

#[test]
fn a_run_that_publishes_is_finalized_and_completed() {
    let shop = Shop::drafted();
    let mut lead = Client::connect(&shop, PROTOCOLS[0], true);
    lead.call("publish", direction());
    assert_eq!(answer(lead.reply(accepted()))["published"], true);

    assert_eq!(shop.ok("runs")["runs"][0]["status"], "completed");
    assert_eq!(shop.ok("validate-run")["failures"], json!([]));
}
