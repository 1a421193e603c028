//! A newer revision of the discussion that a task is pinned to.

use serde_json::json;

use crate::support::{Shop, assert_has, column};

#[test]
fn adopting_amends_the_plan_and_its_approval_moves_the_brief() {
    let shop = Shop::planned();
    shop.ok("plan approve limits-api");
    shop.lower_the_limit();
    let stopped = shop.run("run limits-api").exits(0).stdout;
    assert_has(&stopped, &["+ N-0004: Allow 60", "--choice adopt", "--choice keep"]);
    assert_eq!(shop.refused("plan approve limits-api"), "impact-review");

    shop.ok("discussion apply limits --follow-up api --choice adopt");
    assert_eq!(shop.refused("plan approve limits-api"), "no-plan");
    let status = shop.ok("run limits-api");
    assert_eq!(
        (&status["calls"], column(&status["requirements"], "id")),
        (&json!(8), json!(["N-0003", "N-0004"]))
    );
    assert_has(
        &shop.instruction("a", "plan"),
        &["Removed requirement N-0001", "Added requirement N-0004", "the last plan"],
    );
    shop.run("discussion check").exits(1);

    shop.ok("plan approve limits-api");
    assert_has(&shop.read(".okstra/briefs/main/limits-api.md"), &["revision-002"]);
    assert_eq!(shop.ok("discussion links limits")["links"][0]["state"], "current");
    shop.run("discussion check").exits(0);
    let status = shop.ok("task status limits-api");
    assert_eq!((&status["waitsFor"], &status["calls"]), (&json!(null), &json!(8)));
}

#[test]
fn keeping_goes_on_with_the_plan_and_an_unaffected_task_never_stops() {
    let shop = Shop::planned();
    shop.lower_the_limit();
    assert_eq!(shop.ok("task status limits-api")["waitsFor"], "impact-review");
    assert_eq!(shop.ok("run limits-docs")["waitsFor"], "approval");
    shop.ok("discussion apply limits --follow-up api --choice keep");
    let status = shop.ok("run limits-api");
    assert_eq!((&status["waitsFor"], &status["calls"]), (&json!("approval"), &json!(5)));
}
