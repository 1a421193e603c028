//! What `repair` says after a revert, a cherry-pick or two choices that differ, held against what the other commands
//! find afterwards.

use serde_json::{Value, json};

use crate::repair::{LINKS, diverge, follow, revise, say, states, texts};
use crate::support::*;

const STYLES: [&str; 3] = ["merge", "diff3", "zdiff3"];
const BRIEF: &str = ".okstra/briefs/main/limits-api.md";

fn commit_each(shop: &Shop, lines: &[&str]) {
    shop.commit();
    for line in lines {
        say(shop, &[line]);
        shop.commit();
    }
}

#[track_caller]
fn conflict(shop: &Shop, style: &str, line: &str) {
    shop.git(&format!("config merge.conflictStyle {style}"));
    let ran = Ran::from(shop.program("git").args(line.split(' ')).output().unwrap());
    assert_has(&ran.exits(1).stdout, &["CONFLICT"]);
}

/// Resolves a conflict by hand: the markers go, and so does each line that holds one of `words`.
fn remove_lines(shop: &Shop, file: &str, words: &[&str]) {
    let stays = |line: &&str| line.starts_with('{') && !words.iter().any(|word| line.contains(word));
    shop.write(file, shop.read(file).split_inclusive('\n').filter(stays).collect::<String>());
}

fn added_requirements(shop: &Shop) -> Value {
    texts(shop, "requirements").as_array().unwrap()[3..].into()
}

/// Repairs, and makes sure that the dry run, `draft`, `links` and `check` all agree with the report.
#[track_caller]
fn repair(shop: &Shop, flags: &str) -> (Value, String) {
    let (command, before) = (format!("discussion repair limits {flags}"), shop.files(".okstra"));
    let mut foretold = shop.ok(&format!("{command} --dry-run"));
    let text = shop.run(&format!("{command} --dry-run")).exits(0).stdout;
    assert_eq!(shop.files(".okstra"), before);

    let repaired = shop.ok(&command);
    for key in ["dryRun", "next"] {
        foretold[key] = repaired[key].clone();
    }
    assert_eq!(foretold, repaired);
    let (state, check) = (&repaired["state"], shop.run("discussion check --json").json());
    assert_eq!(state["followUps"], shop.ok("discussion links")["links"]);
    assert_eq!(state["phase"], shop.ok("discussion draft")["phase"]);
    assert_eq!(
        (&state["passesCheck"], &state["problems"]),
        (&check["ok"], &check["discussions"][0]["problems"])
    );
    for end in state["logEnds"].as_array().unwrap() {
        assert_eq!(end["records"], shop.read(end["path"].as_str().unwrap()).lines().count());
    }
    assert_eq!(shop.ok("discussion repair limits")["sound"], true);
    (repaired, text)
}

/// N-0004 to N-0006 are One, Two and Three, and the revert of Two is in conflict.
fn reverting_the_middle(style: &str) -> Shop {
    let shop = Shop::drafted();
    commit_each(
        &shop,
        &["add-requirement --text One", "add-requirement --text Two", "add-requirement --text Three"],
    );
    conflict(&shop, style, "revert --no-edit HEAD~1");
    shop
}

#[test]
fn a_reverted_record_that_stays_is_named_with_the_command_that_takes_it_back() {
    for style in STYLES {
        let shop = reverting_the_middle(style);
        let (repaired, text) = repair(&shop, "");
        let log = &repaired["logs"][0];
        // Only the ancestor's lines tell Two from the record after it.
        let (doubtful, plain) = match style {
            "merge" => (json!(["Two", "Three"]), json!([])),
            _ => (json!(["Two"]), json!(["Three"])),
        };
        assert_eq!((column(&log["notTakenOut"], "text"), column(&log["stayed"], "text")), (doubtful, plain));
        assert_has(&text, &["These stay", "N-0005, requirement by tester: Two", "Three"]);
        assert_eq!(added_requirements(&shop), json!(["One", "Two", "Three"]));
        follow(&shop, &log["notTakenOut"][0]["hints"][0]);
        assert_eq!(added_requirements(&shop), json!(["One", "Three"]));
    }
}

#[test]
fn a_revert_that_keeps_every_line_by_hand_says_where_the_log_ends() {
    for style in STYLES {
        let shop = reverting_the_middle(style);
        remove_lines(&shop, RECORDS, &[]);
        assert_has(&repair(&shop, "").1, &["ends with N-0006, requirement by tester: Three"]);
        assert_eq!(added_requirements(&shop), json!(["One", "Two", "Three"]));
    }
}

#[test]
fn records_that_went_with_one_sides_file_are_named_and_can_be_brought_back() {
    for is_committed in [false, true] {
        let shop = reverting_the_middle("merge");
        shop.git(&format!("checkout --theirs -- {RECORDS}"));
        if is_committed {
            shop.commit();
        }
        let (repaired, text) = repair(&shop, "");
        assert_eq!(column(&repaired["onlyInGit"][0]["records"], "text"), json!(["Two", "Three"]));
        assert_eq!(added_requirements(&shop), json!(["One"]));

        let hint = text.split_once("To bring them back: ").unwrap().1.split_once(" && ").unwrap().0;
        Ran::from(shop.program("sh").args(["-c", hint]).output().unwrap()).exits(0);
        assert_eq!(repair(&shop, "").0["onlyInGit"], json!([]));
        assert_eq!(added_requirements(&shop), json!(["One", "Two", "Three"]));
    }
}

#[test]
fn a_record_that_was_taken_out_by_hand_is_left_out_only_on_request() {
    let shop = Shop::drafted();
    commit_each(&shop, &["add-requirement --text Two"]);
    say(&shop, &["add-requirement --text Three", "add-requirement --text Four"]);
    say(&shop, &["withdraw --item N-0004 --reason Gone", "withdraw --item N-0005 --reason Moved"]);
    shop.commit();
    conflict(&shop, "merge", "revert --no-edit HEAD~1");
    remove_lines(&shop, RECORDS, &["Two"]);
    let before = shop.read(RECORDS);
    for command in ["discussion draft", "discussion repair"] {
        assert_has(&shop.run(command).exits(3).stderr, &["N-0005", "--without-missing"]);
    }
    assert_eq!(shop.read(RECORDS), before);

    let (repaired, text) = repair(&shop, "--without-missing");
    assert_has(
        &text,
        &["missing before N-0005", "N-0005 -> N-0004", "It refers to N-0004, which is missing."],
    );
    assert_eq!(column(&repaired["logs"][0]["carried"], "text"), json!(["Three", "Four", "Moved"]));
    assert_eq!(column(&repaired["onlyInGit"][0]["records"], "text"), json!(["Two"]));
    assert_eq!(added_requirements(&shop), json!(["Four"]));
    shop.publish();
}

#[test]
fn a_revision_does_not_outlive_a_record_that_it_was_built_from() {
    let shop = Shop::drafted();
    say(&shop, &["decide --text Out", "decide --text In"]);
    shop.publish();
    shop.commit();
    remove_lines(&shop, RECORDS, &["\"Out\""]);
    let before = shop.files(".okstra");
    let error = &shop.run("discussion repair --without-missing --json").exits(1).json()["error"];
    assert_eq!((&error["code"], shop.files(".okstra")), (&json!("revision-conflict"), before));

    follow(&shop, &error["hints"][0]);
    let lost = &repair(&shop, "--without-missing").0["logs"][0]["notCarried"];
    assert_eq!(column(lost, "kind"), json!(["confirmation", "publication"]));
    assert_eq!(texts(&shop, "decisions"), json!(["In"]));
    shop.publish();
}

#[test]
fn an_earlier_commits_record_that_comes_with_a_cherry_pick_is_named() {
    for (style, has_own_record) in STYLES.into_iter().flat_map(|style| [(style, false), (style, true)]) {
        let shop = Shop::drafted();
        commit_each(&shop, &["add-requirement --text Earlier", "add-requirement --text Picked"]);
        shop.git("checkout -q -b other HEAD~2");
        if has_own_record {
            say(&shop, &["add-requirement --text Own"]);
            shop.commit();
        }
        conflict(&shop, style, "cherry-pick main");
        let (repaired, text) = repair(&shop, "");
        assert_has(&text, &["by tester: Earlier", "by tester: Picked"]);
        let own = has_own_record.then_some("Own").into_iter();
        assert_eq!(
            added_requirements(&shop),
            json!(own.clone().chain(["Earlier", "Picked"]).collect::<Vec<_>>())
        );
        if style != "merge" {
            let unpicked = &repaired["logs"][0]["notTakenOut"];
            assert_eq!(column(unpicked, "text"), json!(["Earlier"]));
            follow(&shop, &unpicked[0]["hints"][0]);
            assert_eq!(added_requirements(&shop), json!(own.chain(["Picked"]).collect::<Vec<_>>()));
        }
    }
}

#[test]
fn a_picked_withdrawal_never_hits_another_item_with_its_id() {
    let shop = Shop::drafted();
    commit_each(&shop, &["add-requirement --text Earlier"]);
    say(&shop, &["add-requirement --text Picked", "withdraw --item N-0004 --reason Replaced"]);
    shop.commit();
    shop.git("checkout -q -b other HEAD~2");
    conflict(&shop, "merge", "cherry-pick main");
    remove_lines(&shop, RECORDS, &["Earlier"]);
    let log = &repair(&shop, "--without-missing").0["logs"][0];
    assert_eq!(column(&log["notCarried"], "text"), json!(["Replaced"]));
    assert_eq!(added_requirements(&shop), json!(["Picked"]));
}

#[test]
fn a_revision_file_that_a_revert_or_a_cherry_pick_left_out_is_built_again() {
    for commands in [&["revert --no-edit HEAD~1"][..], &["checkout -q -b other HEAD~2", "cherry-pick main"]] {
        let shop = Shop::drafted();
        shop.commit();
        shop.publish();
        let revision = shop.read(REVISION_1);
        commit_each(&shop, &["reopen --reason More"]);
        let (last, first) = commands.split_last().unwrap();
        first.iter().for_each(|line| drop(shop.git(line)));
        conflict(&shop, "diff3", last);
        let repaired = repair(&shop, "").0;
        assert_eq!(
            column(&repaired["logs"][0]["notTakenOut"], "kind"),
            json!(["confirmation", "publication"])
        );
        assert_eq!((&repaired["rebuilt"], shop.read(REVISION_1)), (&json!([REVISION_1]), revision.clone()));
        assert_eq!(repaired["state"]["passesCheck"], true);

        // An earlier repair mended the log, and left the file missing.
        std::fs::remove_file(shop.root.join(REVISION_1)).unwrap();
        assert_eq!(repair(&shop, "").0["logs"], json!([]));
        assert_eq!(shop.read(REVISION_1), revision);
    }
}

#[test]
fn run_files_that_a_revert_or_a_cherry_pick_left_out_are_named_and_come_back_from_git() {
    const RUNS: &str = ".okstra/tasks/main/limits/runs/discussion";
    for commands in [&["revert --no-edit HEAD~1"][..], &["checkout -q -b other HEAD~2", "cherry-pick main"]] {
        let shop = Shop::drafted();
        say(&shop, &["add-material --kind evidence --text Logs"]);
        commit_each(&shop, &["research", "decide --text Later"]);
        let files = shop.files(RUNS);
        let (last, first) = commands.split_last().unwrap();
        first.iter().for_each(|line| drop(shop.git(line)));
        conflict(&shop, "merge", last);
        let (repaired, text) = repair(&shop, "");
        assert_has(&text, &["run-manifest-002.json is missing"]);
        repaired["steps"].as_array().unwrap().iter().for_each(|step| follow(&shop, step));
        assert_eq!(shop.files(RUNS), files);
        assert_eq!(repair(&shop, "").0["state"]["missingRunFiles"], json!([]));
        shop.publish();
    }
}

#[test]
fn a_link_whose_brief_a_revert_or_a_cherry_pick_left_out_is_reported_with_its_remedy() {
    for style in STYLES {
        for commands in
            [&["revert --no-edit HEAD~1"][..], &["checkout -q -b other HEAD~2", "cherry-pick main"]]
        {
            let shop = Shop::drafted();
            shop.publish();
            say(&shop, &["follow-up-brief --follow-up docs"]);
            commit_each(&shop, &["follow-up-brief --follow-up api", "retire --follow-up docs --reason Done"]);
            let (last, first) = commands.split_last().unwrap();
            first.iter().for_each(|line| drop(shop.git(line)));
            conflict(&shop, style, last);
            let (repaired, text) = repair(&shop, "");
            assert_has(&text, &["L-0002, link by tester: api", "api: unknown", "The check fails."]);
            repaired["steps"].as_array().unwrap().iter().for_each(|step| follow(&shop, step));
            assert_eq!(states(&shop), json!(["retired", "current"]));
        }
    }
}

fn choose(choice: &'static str) -> impl Fn(&Shop) {
    move |shop| say(shop, &[&format!("apply --follow-up api --choice {choice}")])
}

#[test]
fn adopt_wins_over_keep_in_either_direction_and_in_every_style() {
    for style in ["merge", "diff3", "zdiff3", "by-hand"] {
        for (ours, theirs, list) in [("keep", "adopt", "overruled"), ("adopt", "keep", "notCarried")] {
            let shop = Shop::linked();
            revise(&shop, "More");
            shop.git(&format!("config merge.conflictStyle {}", style.replace("by-hand", "merge")));
            diverge(&shop, choose(ours), choose(theirs));
            if style == "by-hand" {
                remove_lines(&shop, LINKS, &[]);
            }
            let (repaired, text) = repair(&shop, "");
            assert_eq!(
                column(&repaired["logs"][0][list], "text"),
                json!(["api, keep its pin despite revision-002"])
            );
            assert_has(
                &text,
                &["api, adopt revision-002", "wins over keep", "api: current, pinned to revision-002"],
            );
            assert_eq!(shop.ok("discussion apply --follow-up api --choice adopt")["created"], false);
            assert_eq!(shop.refused("discussion apply --follow-up api --choice keep"), "already-chosen");
        }
    }
}

#[test]
fn an_adoption_that_waits_for_a_plan_wins_over_keep_too() {
    for (ours, theirs) in [("keep", "adopt"), ("adopt", "keep")] {
        let shop = Shop::linked();
        shop.ok(&format!("prepare limits-api --task-type implementation-planning --task-brief {BRIEF}"));
        shop.run_with("plan add limits-api --file -", "A plan\n").exits(0);
        revise(&shop, "More");
        diverge(&shop, choose(ours), choose(theirs));
        assert_has(
            &repair(&shop, "").1,
            &["api: amendment-pending, pinned to revision-001", "The check fails."],
        );
    }
}

#[test]
fn a_new_export_wins_over_keeping_the_old_one() {
    let [keep, adopt] = ["keep", "adopt"]
        .map(|choice| move |shop: &Shop| say(shop, &[&format!("apply --format madr --choice {choice}")]));
    for (ours, theirs, list) in [(keep, adopt, "overruled"), (adopt, keep, "notCarried")] {
        let shop = Shop::drafted();
        shop.publish();
        say(&shop, &["export --format madr"]);
        revise(&shop, "More");
        diverge(&shop, ours, theirs);
        assert_eq!(column(&repair(&shop, "").0["logs"][0][list], "kind"), json!(["export-keep"]));
        assert_eq!(states(&shop), json!(["current"]));
    }
}

#[test]
fn a_retirement_that_the_other_branch_ends_is_named() {
    let shop = Shop::linked();
    revise(&shop, "More");
    diverge(&shop, |shop| say(shop, &["retire --follow-up api --reason Dropped"]), choose("adopt"));
    assert_eq!(column(&repair(&shop, "").0["logs"][0]["overruled"], "kind"), json!(["retirement"]));
    assert_eq!(states(&shop)[0], "current");
}

#[test]
fn an_adoption_that_an_earlier_repair_left_out_is_recorded() {
    let shop = Shop::linked();
    revise(&shop, "More");
    diverge(&shop, choose("keep"), choose("adopt"));
    // This is the log that okstra 0.1.0 wrote here: the choice to keep, and the link of the adoption.
    remove_lines(&shop, LINKS, &["\"adopted\""]);
    shop.write(LINKS, shop.read(LINKS).replace(",\"batch\":[2,2]", ""));
    shop.commit();
    assert_eq!(shop.refused("discussion apply --follow-up api --choice adopt"), "already-chosen");

    let repaired = repair(&shop, "").0;
    let log = &repaired["logs"][0];
    assert_eq!(repaired["onlyInGit"], json!([]));
    assert_eq!(column(&log["recovered"], "author"), json!(["on-topic"]));
    assert_eq!(column(&log["overruled"], "id"), json!(["Y-0001"]));
    assert_eq!(shop.ok("discussion apply --follow-up api --choice adopt")["result"], "adopted");
}

#[test]
fn a_follow_up_that_was_kept_and_then_begun_afresh_needs_no_repair() {
    let [keep, retire] = ["apply --follow-up api --choice keep", "retire --follow-up api --reason Afresh"];
    for lines in [[keep, retire], [retire, keep]] {
        let shop = Shop::linked();
        revise(&shop, "More");
        say(&shop, &lines);
        say(&shop, &["follow-up-brief --follow-up api"]);
        assert_eq!(repair(&shop, "").0["sound"], true);
    }
}

#[test]
fn a_follow_up_in_another_project_is_reported_as_links_finds_it() {
    let (shop, gateway) = (Shop::drafted(), Shop::new());
    shop.publish();
    let elsewhere =
        format!("follow-up-brief --follow-up api --target-project-root {}", gateway.root.display());
    diverge(&shop, |shop| say(shop, &["follow-up-brief --follow-up docs"]), |shop| say(shop, &[&elsewhere]));
    assert_eq!(column(&repair(&shop, "").0["state"]["followUps"], "state"), json!(["current", "current"]));
}
