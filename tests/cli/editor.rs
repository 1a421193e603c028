//! The editor's two duties through the verbs.

use serde_json::{Value, json};

use crate::model_written;
use crate::support::*;

fn length(list: &Value) -> usize {
    list.as_array().unwrap().len()
}

fn framed(flags: &str) -> Shop {
    let shop = model_written::shop();
    shop.ok(&format!("prepare limits --task-type discussion --discussion-start 'Discard or rename' {flags}"));
    shop.ok("discussion confirm-subject --subject 'Discard or rename' --question 'How?'");
    shop
}

fn answer_all(shop: &Shop) {
    for (question, option) in [(1, 1), (2, 1), (3, 2)] {
        shop.ok(&format!("discussion answer --question Q-{question} --option {option}"));
    }
}

#[test]
fn the_verbs_take_model_written_replies_to_a_short_revision() {
    let shop = framed("--editor ed");
    shop.ok("discussion research");
    let draft = shop.ok("discussion draft");
    assert_eq!(column(&draft["claims"], "classification"), json!(vec!["agreed"; 16]));
    assert_eq!((length(&draft["questions"]), length(&draft["alternatives"])), (3, 5));
    let voted = draft["claims"].as_array().unwrap().iter().filter(|claim| length(&claim["verdicts"]) > 0);
    assert_eq!(voted.count(), 5);

    answer_all(&shop);
    assert_eq!(shop.ok("discussion status")["next"], "okstra discussion propose shop:main:limits");
    let listed = shop.run("discussion propose").exits(0).stdout;
    assert_has(&listed, &["  14. Existing stores", "  25. Changing how", "The editor asks"]);
    let proposals = shop.ok("discussion propose")["proposals"].take();
    assert_eq!((length(&proposals["requirements"]), &proposals["unaccounted"]), (14, &json!([])));
    assert_eq!(shop.calls("ed"), ["merge", "draft"]);

    let accepted = shop.run("discussion accept --drop 7 --drop 25").exits(0).stdout;
    assert_has(
        &accepted,
        &["Accepted 23 items.", "The recommendation was \"No, only one that was never published\""],
    );
    shop.ok("discussion answer --question Q-0004 --defer");
    shop.publish();
    let requirement = shop.ok("discussion revision-show")["requirements"][3].take();
    assert_eq!((&requirement["wordedBy"], &requirement["from"][3]), (&json!("ed-editor"), &json!("A-0003")));
    let page = shop.ok("discussion report")["path"].take();
    assert_has(
        &shop.read(page.as_str().unwrap()),
        &["Written by ed-editor, accepted by tester.", "Also put as:", "3 providers"],
    );
    assert_eq!(shop.ok("discussion check")["ok"], true);
}

#[test]
fn the_second_dispatch_runs_the_merge_and_then_the_verifiers() {
    let shop = framed("--editor ed");
    for step in ["discussion cycle-open", "worker dispatch", "discussion settle"] {
        shop.ok(step);
    }
    assert_eq!(
        column(&shop.ok("worker dispatch")["results"], "duty"),
        json!(["merge", "verify", "verify", "verify"])
    );
    assert_eq!(length(&shop.ok("discussion cycle-close")["claims"]), 16);
}

#[test]
fn a_command_worker_edits_only_where_it_is_named_or_configured() {
    let shop = framed("");
    shop.ok("discussion research");
    assert_eq!(
        (length(&shop.ok("discussion draft")["claims"]), shop.calls("ada")),
        (33, vec!["research".into(), "verify".into()])
    );

    let config = shop.home.join("config.toml");
    std::fs::write(&config, format!("editor = 'ED'\n{}", std::fs::read_to_string(&config).unwrap())).unwrap();
    let editor = |flags| {
        shop.ok(&format!("prepare --task-type discussion --discussion-start limits {flags}"))["editor"].take()
    };
    assert_eq!(editor("")["id"], "ed-editor");
    assert_eq!(editor("--editor None"), Value::Null);
    assert_eq!(
        shop.refused("prepare --task-type discussion --discussion-start limits --editor nobody"),
        "unknown-worker"
    );
}

#[test]
fn the_first_built_in_agent_edits_unless_its_name_is_a_command() {
    let shop = Shop::new();
    shop.worker("codex", &[]);
    let prepared = shop.frame(&["scout", "codex", "gemini:flash", "claude"]);
    assert_eq!(prepared["editor"], json!({"id": "gemini-editor", "provider": "gemini", "model": "flash"}));
}

#[test]
fn an_editors_failure_is_said_with_the_way_to_retry() {
    let shop = framed("--editor ed");
    shop.worker("ed", &[("merge|draft", "echo out of order >&2; exit 1".into())]);
    assert_has(
        &shop.run("discussion research").exits(0).stdout,
        &["could not merge", "out of order", "--retry-editor"],
    );
    let proposed = shop.run("discussion propose").exits(0).stdout;
    assert_has(
        &proposed,
        &[
            "could not write a list",
            "Try again with: okstra discussion propose",
            "the analysers' own proposals",
        ],
    );
    let draft = shop.ok("discussion draft");
    assert_eq!(
        (column(&draft["editor"]["failures"], "duty"), &draft["failures"]),
        (json!(["merge", "draft"]), &json!([]))
    );

    shop.worker("ed", &[("merge", prints(&model_written::reply("merge")))]);
    shop.ok("discussion research --retry-editor");
    assert_eq!(length(&shop.ok("discussion draft")["claims"]), 16);
    assert_eq!(shop.calls("ada"), ["research", "verify", "verify"]);
}

#[test]
fn single_items_are_labelled_edited_and_answers_corrected_by_option() {
    let shop = Shop::drafted();
    shop.ok("discussion add-scope --kind in-scope --text 'The manual' --applies-to docs");
    shop.ok("discussion add-requirement --text 'Logins work' --verify 'a login passes' --end-state pb");
    let edited = shop.ok("discussion edit --item N-0001 --text 'Allow 60' --reason Slow")["record"].take();
    assert_eq!(
        (&edited["text"], &edited["appliesTo"]),
        (&json!("Allow 60 — verify: one more gets 429"), &json!("api"))
    );
    shop.run("discussion edit --item N-0002 --reason Nothing").exits(2);
    shop.ok("discussion ask --text 'Per key?' --option Yes --option No");
    shop.ok("discussion answer --question Q-0001 --option 1");
    assert_eq!(
        shop.ok("discussion supersede --record A-0001 --option 2 --reason Wrong")["record"]["text"],
        "No"
    );

    shop.publish();
    shop.ok("discussion follow-up-brief --follow-up api");
    let brief = shop.read(".okstra/briefs/main/limits-api.md");
    assert_has(
        &brief,
        &["## Scope\n\n- B-0001: The public API\n\n", "follow-up `docs`: The manual", "PB-001 (N-0004)"],
    );
}
