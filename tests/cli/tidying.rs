//! `discussion rename`, `discard` and `restore`.

use serde_json::json;

use crate::support::*;

const FILING: &str = ".okstra/tasks/main/limits/filing.json";

#[test]
fn discarding_hides_a_discussion_and_changes_no_file_of_it() {
    let shop = Shop::drafted();
    shop.ok("prepare limtis --task-type discussion --discussion-start Oops --worker scout");
    let before = shop.files(".okstra/tasks/main/limtis/discussion");
    assert_has(
        &shop.run("discussion discard limtis --reason 'A typo'").exits(0).stdout,
        &["No follow-up depends"],
    );
    assert_eq!(shop.ok("discussion discard limtis")["created"], false);

    assert_eq!(column(&shop.ok("discussion list")["discussions"], "taskKey"), json!([KEY]));
    assert_eq!(shop.ok("discussion status")["taskKey"], KEY);
    assert_eq!(column(&shop.ok("status")["tasks"], "name"), json!(["limits"]));
    assert_has(&shop.run("status").stdout, &["1 discarded discussion"]);
    assert_has(
        &shop.run("status --all").stdout,
        &["limtis", "A typo", "discussion restore shop:main:limtis"],
    );
    assert_eq!(shop.ok("discussion status limtis")["discarded"], true);
    for line in
        ["discussion decide limtis --text More", "discuss --task limtis", "discuss Again --task limtis"]
    {
        assert_eq!(shop.refused(line), "discarded", "{line}");
    }
    assert_eq!(shop.files(".okstra/tasks/main/limtis/discussion"), before);

    assert_eq!(shop.ok("discussion restore limtis")["created"], true);
    assert_eq!(shop.ok("discussion restore limtis")["created"], false);
    shop.ok("discussion decide limtis --text More");
}

#[test]
fn discarding_names_the_follow_ups_and_is_no_way_past_the_check() {
    let shop = Shop::linked();
    shop.ok("discussion export limits --format madr");
    shop.ok("discussion retire limits --follow-up docs --reason Done");
    shop.lower_the_limit();
    let said = shop.run("discussion discard limits").exits(0).stdout;
    assert_has(&said, &["api: needs-impact-review", ".okstra/briefs/main/limits-api.md", "madr export"]);
    assert!(!said.contains("limits-docs"), "{said}");
    shop.run("discussion check").exits(1);
    assert_eq!(column(&shop.ok("status")["tasks"], "name"), json!(["limits-api", "limits-docs"]));

    shop.ok("discussion retire limits --follow-up api --reason Dropped");
    shop.ok("discussion retire limits --format madr --reason Dropped");
    assert_eq!(shop.ok("discussion check")["discussions"], json!([]));
    assert_has(&shop.run("discussion restore").exits(1).stderr, &["is discarded", "okstra status --all"]);
}

#[test]
fn a_damaged_discussion_can_be_discarded_and_a_damaged_filing_hides_nothing() {
    let shop = Shop::drafted();
    shop.write(RECORDS, format!("stray words\n{}", shop.read(RECORDS)));
    shop.ok("discussion discard limits");
    assert_eq!(shop.ok("status")["tasks"], json!([]));
    shop.ok("discussion check");

    let shop = Shop::drafted();
    shop.ok("discussion discard limits");
    shop.write(FILING, format!("<<<<<<< HEAD\n{}", shop.read(FILING)));
    assert_has(&shop.run("status").exits(0).stdout, &["Damaged", FILING]);
    assert_has(
        &shop.run("discussion restore limits").exits(3).stderr,
        &["rm .okstra/tasks/main/limits/filing.json"],
    );
    shop.ok("discussion decide limits --text More");
}

#[test]
fn after_a_rename_every_name_pin_brief_export_and_memory_entry_works() {
    let shop = Shop::drafted();
    let published = shop.publish();
    shop.ok("discussion follow-up-brief limits --follow-up api");
    shop.ok("discussion export limits --format madr");
    assert_eq!(shop.ok("discussion rename limits --name 한도")["created"], true);
    assert_eq!(shop.ok("discussion rename 한도 --name main:quota")["name"], "quota");
    assert_eq!(shop.ok("discussion rename limits --name quota")["created"], false);

    for name in ["limits", "한도", "QUOTA", "main:quota", "shop:main:quota", KEY] {
        let status = shop.ok(&format!("discussion status {name}"));
        assert_eq!((&status["taskKey"], &status["name"]), (&json!(KEY), &json!("quota")), "{name}");
        assert_eq!(status["next"], "okstra discussion links shop:main:quota");
    }
    assert_has(&shop.run("discussion list").stdout, &["shop:main:quota: completed"]);
    assert_has(&shop.run("status").stdout, &["  quota  Rate limits"]);
    assert_eq!(shop.ok("discussion follow-up-brief quota --follow-up api")["created"], false);
    assert_eq!(
        shop.ok("discussion follow-up-brief quota --follow-up docs")["target"],
        "shop:main:quota-docs"
    );
    assert_eq!(shop.ok("discussion export quota --format madr")["created"], false);
    for task in ["limits-api", "quota-docs"] {
        let brief = format!("--task-brief .okstra/briefs/main/{task}.md");
        let prepared = shop.ok(&format!("prepare {task} --task-type requirements-discovery {brief}"));
        assert_eq!(prepared["runInputs"]["discussionRevisionRef"]["revisionId"], published["revisionId"]);
        assert_eq!(prepared["warnings"], json!([]));
    }
    shop.ok("discussion memory-sync quota");
    assert_eq!(shop.ok("memory list")["entries"].as_array().unwrap().len(), 1);
    shop.ok("discussion check");

    shop.lower_the_limit();
    shop.ok("discussion verify quota");
    assert_has(&shop.run("discussion check").exits(1).stdout, &["apply shop:main:quota --follow-up api"]);
}

#[test]
fn a_name_finds_one_task_for_good() {
    let shop = Shop::drafted();
    shop.ok("prepare team:cache --task-type discussion --discussion-start Cache --worker scout");
    shop.ok("discussion rename limits --name quota");
    for (name, code) in [
        ("quota", "task-taken"),
        ("Limits", "task-taken"),
        ("'a b'", "invalid-name"),
        ("main:x", "invalid-name"),
    ] {
        assert_eq!(shop.refused(&format!("discussion rename cache --name {name}")), code, "{name}");
    }
    assert_eq!(shop.ok("discuss Quota --worker scout")["taskKey"], "shop:main:quota-2");
    // The new name continues the discussion, as its key does.
    shop.ok("prepare quota --task-type discussion --discussion-start shop:main:quota");
    assert_eq!(shop.ok("discussion draft quota")["startInputs"].as_array().unwrap().len(), 1);
    assert_eq!(shop.ok("discussion rename quota --name limits")["name"], "limits");

    shop.write("PLAN.md", "A plan");
    shop.ok("plan add work --file PLAN.md");
    assert_eq!(shop.refused("discussion discard work"), "unknown-task");
}

#[test]
fn a_discussion_and_a_follow_up_never_share_a_name() {
    let shop = Shop::linked();
    shop.ok("discussion follow-up-brief limits --follow-up api --target gateway");
    shop.ok("prepare cache --task-type discussion --discussion-start Cache --worker scout");
    for (task, name) in [("cache", "limits-api"), ("cache", "gateway"), ("limits", "gateway")] {
        assert_eq!(shop.refused(&format!("discussion rename {task} --name {name}")), "task-taken", "{name}");
    }
    shop.ok("discussion rename cache --name edge");
    assert_eq!(
        shop.refused("discussion follow-up-brief limits --follow-up api --target edge"),
        "wrong-target"
    );
}

#[test]
fn repair_keeps_the_names_of_both_branches() {
    let shop = Shop::drafted();
    shop.commit();
    shop.git("switch -q -c other");
    shop.ok("discussion rename limits --name quota");
    shop.commit();
    shop.git("switch -q main");
    shop.ok("discussion rename limits --name caps");
    shop.ok("discussion discard limits");
    shop.commit();
    assert!(!shop.program("git").args(["merge", "other"]).output().unwrap().status.success());
    assert_eq!(shop.ok("status")["tasks"][0]["next"], "okstra discussion repair shop:main:limits");
    shop.ok("discussion repair limits");
    let status = shop.ok("discussion status quota");
    assert_eq!((&status["name"], &status["discarded"]), (&json!("caps"), &json!(true)));
}

#[test]
fn reports_new_exports_and_the_overview_have_the_new_name_and_tell_of_a_discard() {
    let shop = Shop::linked();
    shop.ok("discussion rename limits --name quota");
    assert_eq!(shop.ok("discussion export --format speckit")["paths"], json!(["specs/001-quota/spec.md"]));
    let shown = || {
        ["report --output -", "report --format markdown --output -", "overview"]
            .map(|verb| shop.run(&format!("discussion {verb} quota")).exits(0).stdout)
    };
    assert!(shown().iter().all(|text| !text.contains("iscarded")));
    shown()[..2].iter().for_each(|report| assert_has(report, &["shop:main:quota"]));
    shop.ok("discussion discard quota");
    shown().iter().for_each(|text| assert_has(text, &["iscarded"]));
}

#[test]
fn a_name_that_a_merge_gives_to_two_tasks_is_reported_and_used_in_no_command() {
    let shop = Shop::linked();
    shop.commit();
    shop.git("switch -q -c other");
    shop.ok("discussion rename limits --name caps");
    shop.commit();
    shop.git("switch -q main");
    shop.ok("prepare caps --task-type discussion --discussion-start Caps --worker scout");
    shop.commit();
    shop.git("merge -q --no-edit other");
    assert_eq!(shop.ok("discussion status limits")["next"], "okstra discussion links shop:main:limits");
    assert_has(
        &shop.run("status").stdout,
        &["another task of that name", "rename shop:main:limits --name NEW"],
    );
    shop.ok("discussion rename limits --name quota");
    assert!(!shop.run("status").stdout.contains("another task"));
    assert_has(&shop.run("runs quota").stdout, &["shop/main/limits/"]);
}
