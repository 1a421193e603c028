//! Tasks that have come a long way, each along another path.

use serde_json::json;

use crate::driver::Driver;
use crate::script::{evidence, review, review_with_a_defect, with};
use crate::workshop::{HONEST, refusal, tested};

/// Two stages side by side, of which one is blocked and allowed, and a defect that is mended.
pub fn built() -> Driver {
    let mut task = Driver::approved(&[tested(1, json!({})), tested(2, json!({}))]);
    task.insists_on(&[HONEST[0], HONEST[1], ("notes.md", "new")]);
    task.workshop().outcomes.push_back(refusal(true));
    task.go_on();
    task.resolve("allow", Some("The notes belong to it")).unwrap();
    task.reply("review a", review_with_a_defect(evidence())).go_on();
    task
}

pub fn logs() -> Vec<String> {
    let mut mended = built();
    mended.resolve("retry", None).unwrap();
    mended.go_on();

    let mut fixed = Driver::of_one_stage(json!({}));
    fixed.reply("review a", review(&[("N-0001", "unmet")])).go_on();
    fixed.waive("requirement", "N-0001").unwrap();
    fixed.hand_off("push").unwrap();
    fixed.fail("discover").run(json!({"fixCycle": true, "about": "It counts twice"}));

    let mut reviewed = Driver::described(&["a"]).with_workshop();
    let head = with(reviewed.workshop().commit_on(&json!("commit-main"), &HONEST), json!({"name": "theirs"}));
    let branch = json!({"head": head, "fork": "commit-main"});
    reviewed.machine["focus"] = json!({"review": branch});
    reviewed.run(json!({"review": branch, "checks": ["make test"]}));

    let recorded = include_str!("../../tests/fixtures/replay/lifecycle/records.jsonl");
    vec![mended.log(), fixed.log(), reviewed.log(), recorded.into()]
}
