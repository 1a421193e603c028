//! Two branches that both worked on one discussion, merged by git itself.

use serde_json::{Value, json};

use crate::support::*;

pub const LINKS: &str = ".okstra/tasks/main/limits/discussion/links.jsonl";
const REVISIONS: &str = ".okstra/tasks/main/limits/discussion/revisions";

pub fn say(shop: &Shop, lines: &[&str]) {
    for line in lines {
        shop.ok(&format!("discussion {line}"));
    }
}

fn merge(shop: &Shop) {
    let merged = Ran::from(shop.program("git").args(["merge", "topic"]).output().unwrap());
    assert!(merged.status == 0 || merged.stdout.contains("CONFLICT"), "{}", merged.stderr);
}

/// Works on `main` and on `topic`, and merges the second into the first. Returns the records of each.
pub fn diverge(shop: &Shop, ours: impl Fn(&Shop), theirs: impl Fn(&Shop)) -> [String; 2] {
    shop.commit();
    shop.git("checkout -q -b topic");
    shop.git("config user.name on-topic");
    theirs(shop);
    shop.commit();
    let their_records = shop.read(RECORDS);
    shop.git("checkout -q main");
    shop.git("config user.name on-main");
    ours(shop);
    shop.commit();
    let our_records = shop.read(RECORDS);
    merge(shop);
    [our_records, their_records]
}

pub fn follow(shop: &Shop, step: &Value) {
    match step.as_str().unwrap().split_once(' ').unwrap() {
        ("git", arguments) => drop(shop.git(arguments)),
        (_, arguments) => drop(shop.ok(arguments)),
    }
}

/// Repairs, does what the output says, and concludes the merge.
fn repair(shop: &Shop) -> Value {
    let repaired = shop.ok("discussion repair limits");
    repaired["steps"].as_array().unwrap().iter().for_each(|step| follow(shop, step));
    shop.git("commit -q --allow-empty -m merged");
    let markers = shop.program("git").args(["grep", "-l", "^<<<<<<<", "--", ":!*/replaced-*"]).output();
    assert_eq!(Ran::from(markers.unwrap()).exits(1).stdout, "");
    shop.ok("discussion verify limits");
    repaired
}

pub fn texts(shop: &Shop, list: &str) -> Value {
    column(&shop.ok("discussion draft limits")[list], "text")
}

pub fn states(shop: &Shop) -> Value {
    column(&shop.ok("discussion links limits")["links"], "state")
}

pub fn revise(shop: &Shop, requirement: &str) {
    say(shop, &["reopen --reason More", &format!("add-requirement --text {requirement} --applies-to api")]);
    shop.publish();
}

#[test]
fn every_style_of_merge_keeps_one_side_and_records_the_other_again() {
    for style in ["merge", "diff3", "zdiff3", "union", "keep-both"] {
        let shop = Shop::drafted();
        match style {
            "union" => shop.write(".gitattributes", "*.jsonl merge=union\n"),
            "keep-both" => {}
            _ => drop(shop.git(&format!("config merge.conflictStyle {style}"))),
        }
        let [ours, theirs] = diverge(
            &shop,
            |shop| say(shop, &["add-requirement --text Ours", "decide --text Both"]),
            |shop| {
                say(shop, &["add-requirement --text Mistake", "add-requirement --text Theirs"]);
                say(shop, &["withdraw --item N-0004 --reason Wrong", "decide --text Both"]);
            },
        );
        if style == "keep-both" {
            let merged = shop.read(RECORDS);
            shop.write(
                RECORDS,
                merged.split_inclusive('\n').filter(|it| it.starts_with('{')).collect::<String>(),
            );
        }
        assert_has(&shop.run("discussion status").exits(3).stderr, &["discussion repair"]);
        let (merged, before) = (shop.read(RECORDS), shop.files(".okstra"));
        assert_has(&shop.run("discussion repair --dry-run").exits(0).stdout, &["N-0005 -> N-0006", "Theirs"]);
        assert_eq!(shop.files(".okstra"), before);

        let log = &repair(&shop)["logs"][0];
        assert_eq!(shop.read(log["savedAs"].as_str().unwrap()), merged);
        assert_eq!(column(&log["duplicates"], "id"), json!(["D-0001"]));
        let mended = shop.read(RECORDS);
        assert!(mended.starts_with(&ours), "{style}");
        assert_eq!(texts(&shop, "requirements").as_array().unwrap()[3..], ["Ours", "Theirs"]);
        let [old, new] = [&theirs, &mended].map(|log| {
            serde_json::from_str::<Value>(log.lines().find(|line| line.contains("Theirs")).unwrap()).unwrap()
        });
        assert_eq!((&new["authorName"], &new["at"]), (&json!("on-topic"), &old["at"]));
        shop.publish();
    }
}

#[test]
fn a_sound_log_is_left_alone_and_other_damage_is_refused() {
    let shop = Shop::linked();
    let before = shop.files(".okstra");
    assert_eq!(shop.ok("discussion repair")["sound"], true);
    assert_eq!(shop.files(".okstra"), before);

    let records = shop.read(RECORDS);
    let gap: String =
        records.split_inclusive('\n').filter(|line| !line.contains("\"T-0001\",\"kind")).collect();
    for damaged in
        [gap, records.replacen('\n', "\nnonsense\n", 1), records.replace("\"format\":1", "\"format\":9")]
    {
        shop.write(RECORDS, &damaged);
        shop.run("discussion repair").exits(3);
        assert_eq!(shop.read(RECORDS), damaged);
    }
}

#[test]
fn the_published_side_stays_and_is_reopened_for_the_other() {
    let shop = Shop::drafted();
    let [_, theirs] =
        diverge(&shop, |shop| say(shop, &["add-requirement --text Late"]), |shop| drop(shop.publish()));
    let revisions = shop.files(REVISIONS);
    assert_eq!(repair(&shop)["logs"][0]["reopened"], "O-0001");
    assert!(shop.read(RECORDS).starts_with(&theirs));
    assert_eq!(shop.files(REVISIONS), revisions);
    assert_eq!(texts(&shop, "requirements")[3], "Late");
    assert_eq!(shop.publish()["revisionId"], format!("{KEY}/revision-002"));
}

#[test]
fn where_both_published_the_user_chooses_whose_revision_stands() {
    for (hint, standing, carried) in [(0, "Ours", "Theirs"), (1, "Theirs", "Ours")] {
        let shop = Shop::linked();
        let work = |text: &'static str| {
            move |shop: &Shop| {
                revise(shop, text);
                say(shop, &["apply --follow-up api --choice adopt"]);
            }
        };
        diverge(&shop, work("Ours"), work("Theirs"));
        let before = shop.files(".okstra");
        let error = &shop.run("discussion repair --json").exits(1).json()["error"];
        assert_eq!(error["code"], "revision-conflict");
        assert_eq!(shop.files(".okstra"), before);

        follow(&shop, &error["hints"][hint]);
        let logs = &repair(&shop)["logs"];
        assert_eq!(column(&logs[0]["notCarried"], "kind"), json!(["confirmation", "publication"]));
        assert_eq!(column(&logs[1]["notCarried"], "kind"), json!(["apply", "link"]));
        assert_has(&shop.read(".okstra/briefs/main/limits-api.md"), &[standing]);
        assert_eq!(texts(&shop, "requirements").as_array().unwrap()[3..], [standing, carried]);
        shop.ok("discussion check");
        shop.publish();
    }
}

#[test]
fn a_later_revision_of_the_other_side_and_its_brief_are_no_dead_end() {
    let shop = Shop::linked();
    let theirs = |shop: &Shop| {
        revise(shop, "Second");
        revise(shop, "Third");
        say(shop, &["apply --follow-up api --choice adopt"]);
    };
    diverge(&shop, |shop| revise(shop, "Ours"), theirs);
    for _ in ["choose a revision", "remove the one after it"] {
        follow(&shop, &shop.run("discussion repair --json").exits(1).json()["error"]["hints"][0]);
    }
    repair(&shop);
    assert_eq!(texts(&shop, "requirements").as_array().unwrap()[3..], ["Ours", "Second", "Third"]);
    assert_eq!(states(&shop)[0], "current");
    shop.ok("discussion check");
}

#[test]
fn a_choice_about_a_revision_that_was_not_kept_does_not_count() {
    let shop = Shop::linked();
    let theirs = |shop: &Shop| {
        revise(shop, "Theirs");
        say(shop, &["apply --follow-up api --choice keep"]);
    };
    diverge(&shop, |shop| revise(shop, "Ours"), theirs);
    shop.git(&format!("checkout --ours -- {REVISIONS}"));
    repair(&shop);
    assert_eq!(states(&shop)[0], "needs-impact-review");
    shop.ok("discussion apply --follow-up api --choice adopt");
}

#[test]
fn what_contradicts_the_kept_side_is_listed_with_the_command_that_takes_it() {
    let shop = Shop::drafted();
    say(&shop, &["ask --text Burst?"]);
    diverge(
        &shop,
        |shop| {
            say(shop, &["answer --question Q-1 --text No", "ask --text Ours?", "add-requirement --text Same"])
        },
        |shop| {
            say(
                shop,
                &["answer --question Q-1 --text Yes", "ask --text Theirs?", "answer --question Q-2 --text A"],
            );
            say(shop, &["supersede --record A-2 --text B --reason Typo"]);
            say(shop, &["add-requirement --text 'Same '", "withdraw --item N-4 --reason Unsure"]);
        },
    );
    let lost = &repair(&shop)["logs"][0]["notCarried"];
    assert_eq!(column(lost, "text"), json!(["Yes", "Unsure"]));
    assert_eq!(texts(&shop, "requirements")[3], "Same");
    follow(&shop, &lost[0]["hints"][0]);
    let answers = column(&shop.ok("discussion draft")["questions"], "answer");
    assert_eq!(column(&answers, "text"), json!(["Yes", null, "B"]));
}

#[test]
fn research_on_both_branches_is_kept_and_can_go_on() {
    for attributes in ["", "* merge=union\n"] {
        let shop = Shop::drafted();
        shop.write(".gitattributes", attributes);
        let research = |worker: &'static str| {
            move |shop: &Shop| {
                let reply = json!({"findings": [finding(&format!("Found by {worker}"), "LIMIT = 100")]});
                shop.worker(worker, &[("research", prints(&reply))]);
                shop.ok(&format!("prepare limits --task-type discussion --discussion-start 'Ask {worker}' --worker {worker}"));
                say(shop, &["research"]);
            }
        };
        diverge(&shop, research("b"), research("c"));
        if !attributes.is_empty() {
            follow(&shop, &shop.run("discussion repair --json").exits(3).json()["error"]["hints"][0]);
        }
        assert_eq!(repair(&shop)["files"] != json!([]), attributes.is_empty());
        let claims = &shop.ok("discussion draft")["claims"];
        assert_eq!(column(claims, "cycle"), json!(["R-0001", "R-0002", "R-0003"]));
        assert_eq!(claims[2]["summary"], "Found by c");
        assert_eq!(shop.ok("discussion research")["action"], "closed");
        shop.publish();
    }
}

#[test]
fn a_cycle_that_one_branch_left_open_is_finished_after_the_merge() {
    let shop = Shop::drafted();
    let ours = |shop: &Shop| {
        shop.ok("prepare limits --task-type discussion --discussion-start Ours");
        say(shop, &["cycle-open"]);
    };
    diverge(&shop, ours, |shop| say(shop, &["add-material --kind evidence --text Logs", "research"]));
    repair(&shop);
    assert_eq!(shop.ok("discussion status")["phase"], "researching");
    assert_eq!(shop.ok("discussion research")["action"], "closed");
    shop.publish();
}

#[test]
fn merging_the_same_branch_again_brings_back_nothing_that_was_withdrawn() {
    let shop = Shop::drafted();
    let add = |text: &'static str| move |shop: &Shop| say(shop, &[&format!("add-requirement --text {text}")]);
    diverge(&shop, add("Ours"), add("First"));
    repair(&shop);
    say(&shop, &["withdraw --item N-0005 --reason Dropped"]);
    shop.commit();
    shop.git("checkout -q topic");
    add("Second")(&shop);
    shop.commit();
    shop.git("checkout -q main");
    merge(&shop);
    repair(&shop);
    assert_eq!(texts(&shop, "requirements").as_array().unwrap()[3..], ["Ours", "Second"]);
}

#[test]
fn links_of_both_branches_are_kept_and_a_brief_in_conflict_is_written_again() {
    let shop = Shop::drafted();
    shop.publish();
    diverge(
        &shop,
        |shop| {
            say(
                shop,
                &["follow-up-brief --follow-up api --end-state N-3=PB:ours", "confirm-brief --follow-up api"],
            )
        },
        |shop| {
            say(
                shop,
                &[
                    "follow-up-brief --follow-up docs --end-state N-2=EO:read",
                    "confirm-brief --follow-up docs",
                ],
            );
            say(shop, &["follow-up-brief --follow-up api"]);
        },
    );
    assert_eq!(repair(&shop)["logs"][0]["path"], LINKS);
    assert_eq!(states(&shop), json!(["current", "current"]));
    assert_has(&shop.read(LINKS), &["\"confirmedBy\":\"C-0002\""]);
    shop.ok("discussion check");
}

#[test]
fn plans_that_took_one_number_are_settled_in_their_own_task() {
    let shop = Shop::linked();
    let plan = |text: &'static str| {
        move |shop: &Shop| drop(shop.run_with("plan add limits-api --file -", text).exits(0))
    };
    shop.ok("prepare limits-api --task-type implementation-planning --task-brief .okstra/briefs/main/limits-api.md");
    diverge(&shop, plan("Our plan\n"), plan("Their plan\n"));
    assert_has(&shop.run("plan approve limits-api").exits(3).stderr, &["discussion repair"]);
    shop.ok("discussion repair limits-api");
    assert_eq!(shop.read(shop.ok("plan approve limits-api")["planPath"].as_str().unwrap()), "Our plan\n");
}
