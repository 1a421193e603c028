//! Repositories as people keep them: ignore rules, branches, monorepos, worktrees and the home folder.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::*;

/// `.okstra/.gitignore` as the first release wrote it.
const RELEASED_RULES: &str = include_str!("../released/frozen/0.1.0/store/shop/.okstra/.gitignore.frozen");

fn run_in(shop: &Shop, folder: &str, line: &str) -> Ran {
    shop.command(line).current_dir(shop.root.join(folder)).output().unwrap().into()
}

fn as_the_release_left_it(shop: &Shop) {
    shop.write(".okstra/.gitignore", RELEASED_RULES);
    fs::remove_file(shop.root.join(".okstra/tasks/.gitignore")).unwrap();
}

fn would_be_added(shop: &Shop) -> String {
    shop.git("ls-files --others --exclude-standard .okstra")
}

#[test]
fn the_projects_ignore_rules_take_nothing_from_the_store() {
    let shop = Shop::linked();
    shop.write("plan.md", "A plan");
    shop.ok("plan add limits-api --file plan.md");
    let whole = would_be_added(&shop);
    assert_has(&whole, &[RECORDS, REVISION_1, ".okstra/.gitattributes"]);
    shop.write(".okstra/tasks/.DS_Store", "");
    for rules in
        ["tasks/", "runs\nbriefs/\nmain/", "*.json\n*.jsonl\n*.md*", "input*\nplans/", ".*\n!.okstra/"]
    {
        shop.write(".gitignore", format!(".DS_Store\n{rules}\n"));
        assert_eq!(would_be_added(&shop), whole, "{rules}");
    }
}

#[test]
fn an_old_store_is_mended_by_its_next_write_and_keeps_the_users_own_rules() {
    let shop = Shop::linked();
    as_the_release_left_it(&shop);
    shop.write(
        ".okstra/.gitignore",
        format!("\u{feff}{RELEASED_RULES}/briefs/main/limits-docs.md").replace('\n', "\r\n"),
    );
    shop.write(".gitignore", "tasks/\n");
    fs::set_permissions(shop.root.join(REVISION_1), fs::Permissions::from_mode(0o444)).unwrap();
    assert!(!would_be_added(&shop).contains(RECORDS));

    let warning = shop.run("status").exits(0).stderr;
    assert_has(&warning, &["tasks/ at .gitignore:1", "okstra discussion repair shop:main:limits"]);
    shop.ok("discussion repair shop:main:limits");
    let added = would_be_added(&shop);
    assert!(
        added.contains(RECORDS) && !added.contains("limits-docs.md") && !added.contains("draft.json"),
        "{added}"
    );
    assert!(!shop.root.join(REVISION_1).metadata().unwrap().permissions().readonly());
    assert_eq!(shop.run("status").stderr, "");
}

#[test]
fn an_ignore_file_in_another_encoding_stops_no_write_and_loses_no_byte() {
    let shop = Shop::drafted();
    let rules = [b"# Entw\xfcrfe\n", RELEASED_RULES.as_bytes()].concat();
    shop.write(".okstra/.gitignore", &rules);
    shop.write(".gitignore", "tasks/\n");
    shop.ok("discussion decide --text Soon");
    assert!(would_be_added(&shop).contains(RECORDS));
    assert!(fs::read(shop.root.join(".okstra/.gitignore")).unwrap().ends_with(&rules));
}

#[test]
fn a_rule_that_names_the_store_is_obeyed_and_publication_says_so() {
    for rule in [".okstra/", ".okstra/*", "/.okstra/tasks/", ".*"] {
        let shop = Shop::drafted();
        as_the_release_left_it(&shop);
        shop.write(".gitignore", format!("# Ours\n{rule}\n"));
        let warning = shop.run(&shop.confirmation()).exits(0).stderr;
        assert_has(&warning, &[&format!("{rule} at .gitignore:2"), "will not be committed"]);
        assert!(!would_be_added(&shop).contains("tasks/"), "{rule}");
        assert_eq!(shop.run("status").stderr, "", "{rule}");
    }
    let shop = Shop::drafted();
    assert_eq!(shop.run(&shop.confirmation()).exits(0).stderr, "");
}

#[test]
fn a_part_of_the_store_that_the_user_keeps_private_stays_so() {
    for file in [".gitignore", ".git/info/exclude", "../.config/git/ignore"] {
        let shop = Shop::drafted();
        as_the_release_left_it(&shop);
        shop.write(file, ".okstra/**/worker-results/\n.okstra/tasks/private/\n");
        shop.ok("prepare private:pay --task-type discussion --discussion-start Pay --worker scout");
        let added = would_be_added(&shop);
        assert!(
            added.contains(RECORDS) && !added.contains("worker-results") && !added.contains("private"),
            "{file}: {added}"
        );
    }
}

#[test]
fn no_private_file_is_added_on_a_branch_that_has_no_store() {
    // Even a command that takes no lock covers the private files.
    for (is_old_store, command) in [(false, "discussion list"), (true, "discussion draft"), (true, "status")]
    {
        let shop = Shop::linked();
        shop.git("switch -q -c talk");
        shop.ok("discussion report");
        if is_old_store {
            as_the_release_left_it(&shop);
        }
        shop.commit();
        shop.ok(command);
        assert_eq!(shop.git("status --short"), "");
        shop.git("switch -q main");
        assert!(shop.files(".okstra").len() > 5 && !shop.root.join(".okstra/.gitignore").exists());
        shop.git("add -A");
        assert_eq!(shop.git("status --short"), "");
        assert_eq!(shop.ok("status")["tasks"], json!([]));
        shop.git("switch -q talk");
        shop.ok("discussion check");
    }
}

#[test]
fn private_files_that_were_committed_are_named_with_the_command_that_takes_them_out() {
    let shop = Shop::linked();
    shop.commit();
    let public = shop.git("ls-files");
    shop.git("add --force .okstra/tasks/main");
    shop.commit();
    let warning = shop.run("status").exits(0).stderr;
    shop.git(warning.split_once("root: git ").unwrap().1);
    assert_eq!(shop.git("ls-files"), public);
    assert_eq!(shop.run("status").stderr, "");
}

#[test]
fn a_new_kind_of_private_file_is_ignored_in_an_old_store() {
    let shop = Shop::linked();
    as_the_release_left_it(&shop);
    shop.write(".okstra/tasks/.gitignore", "/.gitignore\n/from-a-newer-okstra");
    shop.write(REVISION_1, "{}");
    shop.ok("discussion verify --restore");
    assert!(shop.files(".okstra").keys().any(|file| file.to_string_lossy().contains(".changed-")));
    assert!(!would_be_added(&shop).contains(".changed-"));
    assert_has(&shop.read(".okstra/tasks/.gitignore"), &["\n/from-a-newer-okstra\n"]);
}

#[test]
fn a_check_at_the_top_of_a_monorepo_covers_each_package() {
    let shop = Shop::linked();
    shop.lower_the_limit();
    fs::create_dir_all(shop.root.join("packages/api")).unwrap();
    fs::rename(shop.root.join(".okstra"), shop.root.join("packages/api/.okstra")).unwrap();
    shop.write("packages/web/.okstra/project.json", "not JSON");
    shop.write("packages/web/.okstra/tasks/main/x/discussion/records.jsonl", "");
    for unsearched in ["build", "node_modules/lib", "clone"] {
        shop.write(&format!("{unsearched}/.okstra/tasks/main/x/discussion/records.jsonl"), "stray\n");
    }
    shop.write(".gitignore", "build/\n");
    shop.git("init -q clone");

    let found = shop.run("discussion check --json").exits(1).json();
    assert_eq!(found["nestedStores"], json!(["packages/api", "packages/web"]));
    assert_eq!(column(&found["discussions"], "projectRoot"), json!(["packages/api"]));
    let said = shop.run("discussion check").stdout;
    assert_has(&said, &["FAILED shop:main:limits in packages/api", "Allow 60", "FAILED In packages/web"]);
    assert_has(&shop.run("status").stdout, &["packages/api, packages/web"]);
    shop.ok("discussion check --no-nested");

    fs::remove_dir_all(shop.root.join("packages/web")).unwrap();
    let next = shop.ok("status --project-root packages/api")["tasks"][0]["next"].take();
    assert_has(
        &shop.run(&next.as_str().unwrap().replacen("okstra ", "", 1)).exits(0).stdout,
        &["--choice adopt"],
    );
    shop.git("add packages");
    shop.write(".gitignore", "build/\npackages/\n");
    shop.run("discussion check").exits(1);
    run_in(&shop, "packages/api", "discussion apply --follow-up api --choice adopt").exits(0);
    assert_has(&shop.run("discussion check").exits(0).stdout, &["Checked 1 discussion", "packages/api"]);
}

#[test]
fn a_brief_that_nothing_tracks_is_never_a_silent_pass() {
    let shop = Shop::linked();
    shop.write("../other/README.md", "Other");
    shop.ok(
        "discussion follow-up-brief limits --follow-up api --target gateway --target-project-root ../other",
    );
    let elsewhere = shop.run("discussion check --project-root ../other").exits(0).stdout;
    assert_has(&elsewhere, &["Not checked: .okstra/briefs/main/limits-api.md"]);

    shop.lower_the_limit();
    fs::remove_file(shop.root.join(RECORDS).with_file_name("links.jsonl")).unwrap();
    assert_has(&shop.run("discussion check").exits(1).stdout, &["limits-api.md", "no link tracks it"]);
    fs::remove_dir_all(shop.root.join(".okstra/tasks")).unwrap();
    assert_has(
        &shop.run("discussion check").exits(1).stdout,
        &["limits-api.md", "that discussion is not here"],
    );
    assert_eq!(column(&shop.ok("status")["tasks"], "attention"), json!(["damaged", "damaged"]));
}

#[test]
fn a_worktree_inside_the_checkout_is_a_project_of_its_own() {
    let shop = Shop::drafted();
    shop.git("worktree add -q .worktrees/feature");
    let before = shop.files(".okstra");
    let unchecked = run_in(&shop, ".worktrees/feature", "discussion check").exits(0).stdout;
    assert_has(&unchecked, &["has no store", &format!("--project-root {}\n", shop.root.display())]);
    let line = "prepare cache --task-type discussion --discussion-start Cache --worker scout";
    run_in(&shop, ".worktrees/feature/src", line).exits(0);
    assert!(shop.root.join(".worktrees/feature/.okstra/tasks/main/cache").is_dir());
    assert_eq!(shop.files(".okstra"), before);
    assert_eq!(shop.ok("discussion check")["nestedStores"], json!([]));
}

#[test]
fn the_home_folder_becomes_a_project_only_when_it_is_named() {
    let shop = Shop::new();
    let (home, line) =
        (shop.outside.path(), "prepare idea --task-type discussion --discussion-start Idea --worker scout");
    // Many people keep their dotfiles in a repository there.
    shop.git("init -q ..");
    assert_has(&run_in(&shop, "..", line).exits(1).stderr, &["is no project", "--project-root"]);
    run_in(&shop, "..", "discuss Idea --worker scout").exits(1);
    shop.write("../notes/todo.txt", "");
    run_in(&shop, "../notes", line).exits(0);
    assert!(home.join("notes/.okstra").exists() && !home.join(".okstra").exists());

    run_in(&shop, "..", &format!("{line} --project-root .")).exits(0);
    run_in(&shop, "..", line).exits(0);
}
