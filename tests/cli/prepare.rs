//! Projects, task keys, start inputs and runs.

use serde_json::{Value, json};
use unicode_normalization::UnicodeNormalization;

use crate::support::*;

const PREPARE: &str = "prepare limits --task-type discussion --discussion-start";

fn stored(shop: &Shop, path: &str) -> Value {
    serde_json::from_str(&shop.read(path)).unwrap()
}

/// DS-1, DS-6 and DS-8.
#[test]
fn a_discussion_starts_from_a_description_and_routes_nowhere() {
    let shop = Shop::new();
    let run = shop.ok(&format!("{PREPARE} 'Limit the requests'"));
    assert_eq!(
        (&run["taskKey"], &run["workers"]),
        (&json!(KEY), &json!([{"id": "scout-analyser", "provider": "scout", "model": null}]))
    );
    assert_has(
        &shop.read(run["inputPath"].as_str().unwrap()),
        &["> Limit the requests", "S-0001, description"],
    );
    assert_eq!(stored(&shop, run["runManifest"].as_str().unwrap())["taskType"], "discussion");
    let task = stored(&shop, ".okstra/tasks/main/limits/task-manifest.json");
    assert_eq!(task["workflow"]["nextRecommendedPhase"]["status"], "pending");
    assert_eq!(shop.ok("runs")["runs"][0]["runId"], "shop/main/limits/discussion/r01");
}

/// DS-5, DS-8, DS-9 and DS-14.
#[test]
fn a_refused_start_writes_nothing() {
    let shop = Shop::new();
    shop.write("logo.png", b"\x89PNG\0\0");
    shop.write("huge.md", "x".repeat((1 << 20) + 1));
    let six = " --worker scout".repeat(6);
    for (start, status, cause) in [
        ("' '", 1, "empty"),
        (KEY, 1, "no discussion to continue"),
        ("shop:main:other", 1, "another task"),
        ("logo.png", 1, "logo.png is not text"),
        ("huge.md", 1, "1 MiB"),
        (&format!("idea{six}"), 1, "1 to 5"),
        ("idea --worker nobody", 1, "nobody"),
        ("idea --lead cmux", 2, "claude-code"),
        ("idea --task-brief src/limit.py", 2, "no --task-brief"),
    ] {
        assert_has(&shop.run(&format!("{PREPARE} {start}")).exits(status).stderr, &[cause]);
        assert!(!shop.root.join(".okstra").exists() && !shop.home.exists(), "{start}");
    }
}

#[test]
fn a_project_file_or_a_url_is_a_link_however_the_file_was_saved() {
    let shop = Shop::new();
    shop.write(
        "docs/my idea.md",
        "\u{feff}# 한도\r\nText\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    let from_below =
        shop.command(&format!("{PREPARE} '../docs/my idea.md'")).current_dir(shop.root.join("src")).output();
    Ran::from(from_below.unwrap()).exits(0);
    shop.write("docs/my idea.md", "# 한도\nText\n");
    shop.ok(&format!("{PREPARE} 'docs/my idea.md'"));
    shop.ok(&format!("{PREPARE} https://example.invalid/ticket/7"));
    let starts = &shop.ok("discussion draft")["startInputs"];
    assert_eq!(column(starts, "text"), json!(["docs/my idea.md", "https://example.invalid/ticket/7"]));
    assert_eq!(
        (column(starts, "form"), &starts[0]["content"]),
        (json!(["link", "link"]), &json!("# 한도\nText\n"))
    );
}

/// DS-2 and DS-53.
#[test]
fn workers_of_one_provider_and_of_several_get_distinct_ids() {
    let shop = Shop::new();
    let run = shop.ok(&format!(
        "{PREPARE} idea --worker claude:opus --worker Claude --worker codex --report-writer gemini"
    ));
    assert_eq!(
        column(&run["workers"], "id"),
        json!(["claude-analyser", "claude-analyser-2", "codex-analyser"])
    );
    assert_eq!(column(&run["workers"], "model"), json!(["opus", null, null]));
    assert_eq!(run["runInputs"]["reportWriter"]["id"], "gemini-report-writer");
}

/// DS-15.
#[test]
fn a_continuation_keeps_the_roster_the_decisions_and_the_open_questions() {
    let shop = Shop::new();
    let first = shop.frame(&["scout", "claude"]);
    shop.ok("discussion decide --text 'No new service'");
    shop.ok("discussion ask --text 'Per client?' --option Yes");
    let version = shop.ok("discussion status")["draftVersion"].clone();
    let second = shop.ok(&format!("{PREPARE} {KEY}"));
    assert_eq!((&second["workers"], &second["sequence"]), (&first["workers"], &json!(2)));
    assert_has(
        &shop.read(second["inputPath"].as_str().unwrap()),
        &["Rate limits", "D-0001: No new service", "open: Per client?"],
    );
    assert_eq!(shop.ok("discussion status")["draftVersion"], version);
}

#[test]
fn keys_match_in_any_case_and_unicode_form_and_must_be_unambiguous() {
    let shop = Shop::new();
    for task in ["결제-한도", "결제-정책", "api:Limits", "web:limits"] {
        shop.ok(&format!("prepare {task} --task-type discussion --discussion-start idea"));
    }
    assert_eq!(
        shop.ok(&format!("discussion status {}", "결제-한도".nfd()))["taskKey"],
        "shop:main:결제-한도"
    );
    assert_eq!(shop.ok("discussion status SHOP:API:LIMITS")["taskKey"], "shop:api:Limits");
    for (task, code) in [
        ("", "ambiguous-task"),
        ("limits", "ambiguous-task"),
        ("other:api:limits", "unknown-task"),
        ("..", "invalid-name"),
        ("'a b'", "invalid-name"),
    ] {
        assert_eq!(shop.refused(&format!("discussion status {task}")), code);
    }
    assert_eq!(shop.ok("discussion list")["discussions"].as_array().unwrap().len(), 4);
}

#[test]
fn a_moved_project_keeps_its_id_and_stores_no_absolute_path() {
    let mut shop = Shop::linked();
    let (links, old_root) = (shop.ok("discussion links"), shop.root.to_str().unwrap().to_string());
    shop.commit();
    for file in shop.git("ls-files .okstra").lines() {
        assert!(!shop.read(file).contains(&old_root), "{file}");
    }
    shop.root.set_file_name("the new shop");
    std::fs::rename(old_root, &shop.root).unwrap();
    assert_eq!(shop.ok("discussion links"), links);
}

#[test]
fn a_clone_with_autocrlf_has_the_same_versions_digests_and_links() {
    let mut shop = Shop::linked();
    let (version, links) =
        (shop.ok("discussion status")["draftVersion"].clone(), shop.ok("discussion links"));
    shop.commit();
    assert!(
        !["draft.json", "prompts", "logs", "memory", ".lock"]
            .iter()
            .any(|name| shop.git("ls-files").contains(name))
    );
    shop.git("clone -q -c core.autocrlf=true . ../clone");
    shop.root.set_file_name("clone");
    assert!(shop.read("src/limit.py").contains("\r\n"));
    assert_eq!(
        (&shop.ok("discussion status")["draftVersion"], shop.ok("discussion links")),
        (&version, links)
    );
    assert_eq!(column(&shop.ok("discussion drift")["evidence"], "state"), json!(["intact"]));
}

#[test]
fn misuse_is_one_json_object_too() {
    let ran = Shop::new().run("--json discussion decide").exits(2);
    assert_eq!(ran.json()["error"]["code"], "usage");
    assert_has(ran.json()["error"]["message"].as_str().unwrap(), &["--text"]);
}

#[test]
fn a_discussion_in_the_home_folder_does_not_capture_the_repositories_below_it() {
    let mut shop = Shop::new();
    shop.home = shop.root.with_file_name(".okstra");
    shop.ok(&format!("{PREPARE} idea --project-root .."));
    assert_eq!(shop.ok(&format!("{PREPARE} idea"))["taskKey"], KEY);
}

#[test]
fn the_only_discussion_is_continued_without_its_name() {
    let shop = Shop::drafted();
    assert_eq!(shop.ok("prepare --task-type discussion --discussion-start 'And quotas'")["taskKey"], KEY);
    shop.run("prepare --task-type requirements-discovery --task-brief brief.md").exits(2);
}

#[test]
fn a_discussion_keeps_its_project_id_when_another_clones_id_wins_the_merge() {
    let shop = Shop::linked();
    shop.write(".okstra/project.json", shop.read(".okstra/project.json").replace("shop", "store"));
    assert_eq!(shop.ok("discussion status limits")["taskKey"], KEY);
    assert_eq!(shop.ok(&format!("discussion verify {KEY}"))["ok"], true);
    shop.ok("discussion check");
    shop.ok("prepare limits-api --task-type requirements-discovery --task-brief .okstra/briefs/main/limits-api.md");
    let started = shop.ok("prepare search --task-type discussion --discussion-start Search --worker scout");
    assert_eq!(started["taskKey"], "store:main:search");
}
