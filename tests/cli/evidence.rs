//! Citations of source as people keep it: moved with git, named in NFD, or in an old encoding.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

/// A published revision that cites `src/limit.py`, in a project that has the same line in other files too.
fn committed() -> Shop {
    let shop = Shop::drafted();
    shop.publish();
    shop.write("examples/limit.py", "LIMIT = 100\n");
    shop.write("tests/test_limit.py", "LIMIT = 100\n");
    shop.commit();
    shop
}

#[track_caller]
fn drift(shop: &Shop, status: i32) -> Value {
    let row = shop.run("discussion drift --json").exits(status).json()["evidence"][0].take();
    json!([row["state"], row["currentPath"], row["currentLine"]])
}

#[test]
fn drift_follows_git_mv_before_and_after_each_commit() {
    let shop = committed();
    let mut path = "src/limit.py";
    for new_path in ["src/quota.py", "rate limits.py", "src/한도.pyi"] {
        shop.git(&format!("mv '{path}' '{new_path}'"));
        assert_eq!(drift(&shop, 0), json!(["moved", new_path, 1]));
        shop.commit();
        assert_eq!(drift(&shop, 0), json!(["moved", new_path, 1]));
        path = new_path;
    }
    assert_has(&shop.run("discussion drift").exits(0).stdout, &["src/limit.py:1 moved to src/한도.pyi:1"]);
}

#[test]
fn a_value_that_changed_in_a_moved_file_is_changed_although_a_copy_remains() {
    let shop = committed();
    shop.git("mv src/limit.py src/quota.py");
    shop.write("src/quota.py", LIMIT_PY.replace("100", "60"));
    assert_eq!(drift(&shop, 1), json!(["changed", "src/quota.py", null]));
    shop.commit();
    assert_has(&shop.run("discussion drift").exits(1).stdout, &["changed, and the file is now src/quota.py"]);
}

#[test]
fn a_deleted_file_is_missing_although_a_copy_remains() {
    let shop = committed();
    shop.git("rm -q src/limit.py");
    assert_eq!(drift(&shop, 1), json!(["missing", null, null]));
    shop.commit();
    assert_eq!(drift(&shop, 1), json!(["missing", null, null]));
}

#[test]
fn drift_follows_code_into_a_new_file_that_git_takes_for_no_rename() {
    let shop = committed();
    fs::remove_file(shop.root.join("src/limit.py")).unwrap();
    shop.write("src/settings.py", "import os\nDEBUG = os.environ.get('DEBUG')\nLIMIT = 100\n");
    assert_eq!(drift(&shop, 0), json!(["moved", "src/settings.py", 3]));
    shop.commit();
    assert_eq!(drift(&shop, 0), json!(["moved", "src/settings.py", 3]));
}

#[test]
fn drift_follows_git_mv_in_a_project_below_the_repositorys_top() {
    let shop = committed();
    fs::rename(shop.root.join(".git"), shop.root.with_file_name(".git")).unwrap();
    shop.git("add -A .");
    shop.git("commit -q -m nested");
    shop.git("mv src/limit.py src/quota.py");
    assert_eq!(drift(&shop, 0), json!(["moved", "src/quota.py", 1]));
    shop.git("commit -q -m moved");
    assert_eq!(drift(&shop, 0), json!(["moved", "src/quota.py", 1]));
}

#[test]
fn outside_a_repository_drift_finds_a_file_by_its_name() {
    let shop = Shop::drafted();
    shop.publish();
    fs::remove_dir_all(shop.root.join(".git")).unwrap();
    fs::rename(shop.root.join("src"), shop.root.join("app")).unwrap();
    assert_eq!(drift(&shop, 0), json!(["moved", "app/limit.py", 1]));
}

#[test]
fn a_start_file_is_read_whichever_form_its_name_is_typed_in() {
    let (nfc, nfd) = ("b\u{fc}ro/entw\u{fc}rfe.md", "bu\u{308}ro/entwu\u{308}rfe.md");
    for (on_disk, typed) in [(nfd, nfc), (nfc, nfd)] {
        let shop = Shop::new();
        shop.write(on_disk, "Limit the requests of each customer.\n");
        shop.ok(&format!("prepare limits --task-type discussion --discussion-start {typed} --worker scout"));
        assert_has(&shop.read(RECORDS), &["Limit the requests of each customer."]);
    }
}

#[test]
fn the_user_is_told_why_a_quote_from_latin_1_source_is_unchecked() {
    let shop = Shop::new();
    shop.write("src/limit.py", b"OWNER = 'M\xfcller'\n");
    shop.worker(
        "a",
        &[("research", prints(&json!({"findings": [finding("One owner", "OWNER = 'Müller'")]})))],
    );
    shop.frame(&["a"]);
    shop.ok("discussion research limits");
    let cause = "unchecked: the file is not UTF-8";
    assert_has(&shop.run("discussion draft limits").exits(0).stdout, &[cause]);
    shop.ok("discussion report limits --output page.html");
    assert_has(&shop.read("page.html"), &[cause]);
}
