//! The way to a plan, and the user's decision about it.

use serde_json::json;

use super::{CHECK, TASK_FOLDER};
use crate::support::{Shop, assert_has, column};

#[test]
fn a_pinned_brief_reaches_an_approved_plan_in_five_calls_and_the_checkout_stays_as_it_was() {
    let shop = Shop::ready_to_run();
    shop.write("notes.txt", "mine");
    let checkout = || {
        ["status --porcelain -- . :!.okstra", "rev-parse --abbrev-ref HEAD", "ls-files -s", "stash list"]
            .map(|line| shop.git(line))
    };
    let before = checkout();

    let first = shop.run("run limits-api").exits(0);
    assert_has(
        &first.stderr,
        &["analysers a, b, c; editor a", "Expect 5 calls", "uncommitted work in 1 file"],
    );
    assert_has(&first.stdout, &[CHECK, "Next: okstra run shop:main:limits-api --accept-checks"]);
    let status = shop.ok("run limits-api --accept-checks");
    assert_eq!((&status["waitsFor"], &status["calls"]), (&json!("approval"), &json!(5)));
    assert_eq!(
        [shop.calls("a"), shop.calls("b"), shop.calls("c")],
        [&["discover", "options", "plan"][..], &["verify"], &["verify"]]
    );
    assert_eq!(column(&status["requirements"], "id"), json!(["N-0001", "N-0003"]));
    assert_eq!(status["branch"], "feature/limits-api");
    assert_has(&shop.instruction("a", "plan"), &["The limit is one constant", "A token bucket", CHECK]);

    let shown = shop.run("plan show limits-api").exits(0).stdout;
    assert_has(
        &shown,
        &["Stage 1: Count", "`src/limit.py`", "N-0003 (stage 1)", CHECK, "`sh tests/test_1.py`"],
    );
    let approved = shop.ok("plan approve limits-api");
    assert_eq!(approved["planPath"], format!("{TASK_FOLDER}/runs/implementation-planning/plans/plan-001.md"));
    assert_eq!((&approved["approved"], &approved["waitsFor"]), (&json!(true), &json!(null)));
    assert_eq!(approved["workflow"]["nextRecommendedPhase"]["phase"], "implementation");
    assert_eq!(shop.ok("plan approve limits-api")["created"], false);
    assert_eq!(shop.ok("run limits-api")["calls"], 5);
    assert_eq!(checkout(), before);
    assert_eq!(shop.ok("discussion links limits")["links"][0]["hasPlan"], true);
}
