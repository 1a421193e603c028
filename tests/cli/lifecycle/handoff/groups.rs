//! `task handoff --stage`, which verifies and sends only some stages.

use std::fs;

use serde_json::json;

use super::{Bare, HAND_OFF, text, write_script};
use crate::builders::{part, unmet};
use crate::support::{Shop, assert_has};

/// Stage 2 depends on stage 1, and stage 3 on neither.
fn three_stages() -> (Shop, Bare) {
    let shop = Shop::approved(&[part(1, &[]), part(2, &[1]), part(3, &[])]);
    let remote = Bare::origin_of(&shop);
    (shop, remote)
}

fn parts_on(shop: &Shop, remote: &Bare, branch: &str) -> Vec<String> {
    let files = remote.git(shop, &format!("ls-tree -r --name-only {branch}"));
    files
        .lines()
        .filter_map(|file| file.strip_prefix("src/part_")?.strip_suffix(".py"))
        .map(String::from)
        .collect()
}

#[test]
fn a_group_brings_what_it_depends_on_and_leaves_the_rest_for_the_whole() {
    let (shop, remote) = three_stages();
    let whole = text(&shop.ok("run limits-api")["branch"]);
    let reviews_before = shop.review_rounds(None).len();

    let handoff = shop.ok(&format!("{HAND_OFF} pr --stage 2"))["handoff"].take();
    let branch = format!("{whole}-stages-1-2");
    assert_eq!((&handoff["branch"], &handoff["stages"]), (&json!(branch), &json!([1, 2])));
    assert_eq!(remote.head_of(&shop, &branch), Some(text(&handoff["commit"])));
    assert_eq!(parts_on(&shop, &remote, &branch), ["1", "2"]);
    let body = shop.read(&text(&handoff["bodyPath"]));
    assert!(body.contains("Add part 2") && !body.contains("Add part 3"), "{body}");

    assert_eq!(shop.ok(&format!("{HAND_OFF} pr --stage 1 --stage 2"))["created"], false);
    assert_eq!(shop.review_rounds(None).len(), reviews_before + 3);
    assert_eq!(remote.refs(&shop).len(), 2);

    assert_eq!(shop.ok("task status limits-api")["waitsFor"], "handoff");
    shop.ok(&format!("{HAND_OFF} push"));
    assert_eq!(parts_on(&shop, &remote, &whole), ["1", "2", "3"]);
}

#[test]
fn independent_stages_are_sent_as_their_merge() {
    let (shop, remote) = three_stages();
    let branch = text(&shop.ok(&format!("{HAND_OFF} push --stage 3,1"))["handoff"]["branch"]);
    assert_eq!(parts_on(&shop, &remote, &branch), ["1", "3"]);
    assert!(shop.rounds(2).is_empty());
}

#[test]
fn a_rejected_or_unknown_group_is_not_sent() {
    let (shop, remote) = three_stages();
    assert_eq!(shop.refused(&format!("{HAND_OFF} push --stage 9")), "no-such-stage");
    shop.reviews(None, &[unmet("N-0001", "The 101st request passes")]);
    assert_eq!(shop.refused(&format!("{HAND_OFF} push --stage 1")), "not-accepted");
    assert_eq!(remote.refs(&shop), ["refs/heads/main"]);
}

#[test]
fn a_name_that_is_taken_gets_one_suffix_however_often_the_push_is_refused() {
    let (shop, remote) = three_stages();
    let taken = format!("{}-stages-1", text(&shop.ok("task status limits-api")["branch"]));
    shop.git(&format!("branch {taken} main"));
    let hook = remote.0.join("hooks/pre-receive");
    write_script(&hook, "exit 1");
    for _ in 0..2 {
        assert_eq!(shop.refused(&format!("{HAND_OFF} push --stage 1")), "push-refused");
    }
    fs::remove_file(hook).unwrap();

    assert_has(&shop.run(&format!("{HAND_OFF} push --stage 1")).exits(0).stdout, &[&format!("{taken}-new")]);
    assert_eq!(shop.git(&format!("branch --list {taken}*")).lines().count(), 2);
    assert_eq!(shop.git(&format!("rev-parse {taken}")), shop.git("rev-parse main"));
    assert_eq!(remote.refs(&shop), [format!("refs/heads/{taken}-new"), "refs/heads/main".into()]);
}

#[test]
fn a_groups_branch_that_the_user_has_moved_keeps_their_commit_to_itself() {
    let (shop, remote) = three_stages();
    let branch = text(&shop.ok(&format!("{HAND_OFF} keep --stage 1"))["handoff"]["branch"]);
    let mine = shop.git(&format!("commit-tree -p {branch} -m mine {branch}^{{tree}}"));
    shop.git(&format!("branch -f {branch} {mine}"));
    assert_eq!(shop.refused(&format!("{HAND_OFF} push --stage 1")), "branch-moved");
    assert_eq!((shop.git(&format!("rev-parse {branch}")), remote.head_of(&shop, &branch)), (mine, None));
}
