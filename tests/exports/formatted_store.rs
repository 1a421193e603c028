//! The store after the real Prettier has run over the whole repository.

use serde_json::json;

use crate::node;
use crate::support::*;

const BRIEF: &str = ".okstra/briefs/main/limits-api.md";
const PLAN: &str = ".okstra/tasks/main/limits-api/runs/implementation-planning/plans/plan-001.md";

fn format_everything(shop: &Shop) {
    // Root may write a read-only file, so Prettier's success alone would not show that it succeeds for a user.
    let read_only: Vec<_> = shop
        .files(".okstra")
        .into_keys()
        .filter(|it| it.metadata().unwrap().permissions().readonly())
        .collect();
    assert!(read_only.is_empty(), "{read_only:?}");
    let line = "--write . --use-tabs --single-quote --prose-wrap always --print-width 40";
    node(shop, "prettier/bin/prettier.cjs", line).exits(0);
}

#[test]
fn a_formatted_store_works_as_before() {
    let shop = Shop::linked();
    shop.ok("discussion report");
    shop.write(
        "plan.txt",
        "Plan\n====\n\n* Meet N-0001 with a *token bucket*, and keep the old limit as a setting\n",
    );
    shop.ok("plan add limits-api --file plan.txt");
    let before = [REVISION_1, BRIEF, PLAN].map(|file| shop.read(file));
    format_everything(&shop);
    for (file, before) in [REVISION_1, BRIEF, PLAN].iter().zip(&before) {
        assert_ne!(&shop.read(file), before, "{file}");
    }
    shop.commit();

    for line in ["discussion verify", "discussion check", "validate-run limits", "discussion report"] {
        shop.ok(line);
    }
    assert_eq!(shop.run("discussion revision-show").stdout, before[0]);
    assert_eq!(shop.ok("discussion memory-sync")["memoryRegistration"][0]["state"], "registered");
    assert_eq!(column(&shop.ok("discussion links")["links"], "reason"), json!([null, null]));
    assert_eq!(shop.ok("discussion follow-up-brief --follow-up api")["created"], false);
    assert_eq!(shop.git("status --short"), "");
    shop.ok("plan approve limits-api");
    shop.lower_the_limit();
    shop.ok("discussion apply --follow-up docs --choice adopt");
}

#[test]
fn research_goes_on_after_a_formatter_has_run_in_its_middle() {
    let shop = Shop::new();
    for name in ["a", "b"] {
        let reply = json!({"findings": [finding(&format!("{name} sees the constant"), "LIMIT = 100")]});
        shop.worker(name, &[("research", prints(&reply))]);
    }
    shop.frame(&["a", "b"]);
    for line in [
        "discussion cycle-open",
        "worker dispatch",
        "discussion settle",
        "convergence seed",
        "discussion research",
    ] {
        shop.ok(line);
        format_everything(&shop);
    }
    assert_eq!(shop.ok("discussion draft")["claims"].as_array().unwrap().len(), 2);
    assert_eq!(shop.calls("a").iter().filter(|duty| *duty == "research").count(), 1);
}

#[test]
fn a_changed_value_is_still_caught_and_the_hint_works_after_a_commit() {
    let shop = Shop::linked();
    shop.write("plan.txt", "* Allow 100\n");
    shop.ok("plan add limits-api --file plan.txt");
    let published = shop.read(REVISION_1);
    format_everything(&shop);
    let formatted = shop.read(REVISION_1);
    for changed in [formatted.replace("Allow 100", "Allow 900"), formatted.replacen('{', r#"{"note": 1,"#, 1)]
    {
        shop.write(REVISION_1, &changed);
        shop.commit();
        let hint = "discussion verify shop:main:limits --restore";
        assert_has(
            &shop.run("discussion check").exits(1).stdout,
            &["was changed after it was published", hint],
        );
        assert_eq!(shop.ok(hint)["restored"], json!([REVISION_1]));
        assert_eq!(shop.read(REVISION_1), published);
        assert!(shop.files(".okstra").values().any(|bytes| bytes == changed.as_bytes()));
        shop.ok("discussion check");
    }

    shop.write(PLAN, shop.read(PLAN).replace("100", "900"));
    assert_eq!(shop.refused("plan approve limits-api"), "plan-changed");
    shop.write(BRIEF, shop.read(BRIEF).replace("100", "900"));
    assert_eq!(shop.refused("discussion follow-up-brief --follow-up api"), "edited");
}
