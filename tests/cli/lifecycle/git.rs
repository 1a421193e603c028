//! The task's worktree and branch, in repositories as people have them.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::builders::part;
use crate::planners::{CHECK, LOG};
use crate::support::{Shop, assert_has, finding, prints};

#[test]
fn without_git_a_repository_or_a_commit_a_plan_is_made_and_the_user_is_told_what_to_do() {
    let remove_git = |shop: &Shop| fs::remove_file(shop.outside.path().join("bin/git")).unwrap();
    let remove_repository = |shop: &Shop| fs::remove_dir_all(shop.root.join(".git")).unwrap();
    let unborn = |shop: &Shop| drop(shop.git("checkout -q --orphan fresh"));
    type Arrange = fn(&Shop);
    let cases: [(Arrange, _); 3] =
        [(remove_git, "Install git"), (remove_repository, "git init"), (unborn, "has no commit yet")];
    for (arrange, told) in cases {
        let shop = Shop::ready_to_run();
        arrange(&shop);
        let ran = shop.run("run limits-api --json").exits(0);
        assert_has(&ran.stderr, &[told, "no check runs"]);
        assert_eq!((&ran.json()["waitsFor"], &ran.json()["worktree"]), (&json!("approval"), &json!(null)));
    }
}

#[test]
fn a_detached_head_and_a_shallow_clone_work() {
    let shop = Shop::ready_to_run();
    shop.commit();
    shop.git(&format!("clone -q --depth 1 file://{} ../shallow", shop.root.display()));
    shop.git("checkout -q --detach");
    for root in [".", "../shallow"] {
        let status = shop.ok(&format!("run limits-api --accept-checks --project-root {root}"));
        assert_eq!(
            (&status["waitsFor"], &status["head"]),
            (&json!("approval"), &json!(shop.git("rev-parse HEAD").trim()))
        );
    }
    assert_has(
        &shop.run("run limits-api --base-ref HEAD~1 --project-root ../shallow").exits(1).stderr,
        &["--unshallow"],
    );
}

#[test]
fn a_repository_with_a_reftable_is_built_merged_and_cleaned() {
    let shop = Shop::ready_to_build(&[part(1, &[]), part(2, &[])]);
    // git migrates no repository that has a reflog.
    fs::remove_dir_all(shop.root.join(".git/logs")).unwrap();
    shop.git("refs migrate --ref-format=reftable");
    shop.plan_and_approve("");

    let status = shop.ok("run limits-api");
    assert_eq!(status["verdict"], "accepted", "{status:#}");
    let worktree = shop.worktree();
    shop.ok("task clean limits-api");
    assert!(!worktree.exists());
    assert_eq!(status["head"], shop.git("rev-parse feature/limits-api").trim());
}

#[test]
fn a_branch_or_a_folder_that_the_task_did_not_make_is_never_used() {
    for (taken, expected) in
        [("feature/limits-api", "feature/limits-api-2"), ("feature", "feature-limits-api")]
    {
        let shop = Shop::ready_to_run();
        shop.git(&format!("branch {taken}"));
        let others = shop.home.join("worktrees/shop/main/limits-api");
        fs::create_dir_all(&others).unwrap();
        assert_eq!(shop.ok("run limits-api --no-checks")["branch"], expected);
        assert_eq!(shop.worktree(), others.with_file_name("limits-api-2"));
        assert_eq!(fs::read_dir(others).unwrap().count(), 0);
    }
}

#[test]
fn workers_read_the_base_and_their_citations_are_checked_there() {
    let shop = Shop::new();
    let findings =
        json!({"findings": [finding("As committed", "LIMIT = 100"), finding("As edited", "LIMIT = 7")]});
    shop.planner("a", &[("research", format!("cat src/limit.py > $dir/seen; {}", prints(&findings)))]);
    shop.write("src/limit.py", "LIMIT = 7\n");
    shop.ok("run limits-api --about 'Lower it' --no-checks");
    assert_has(&shop.instruction("a", "seen"), &["LIMIT = 100"]);
    assert_has(
        &shop.instruction("a", "discover"),
        &["As committed (src/limit.py:1)", "As edited (no citation was found"],
    );
    assert!(!shop.read(LOG).contains(shop.home.to_str().unwrap()));
}

#[test]
fn a_deleted_worktree_is_made_anew_and_nobodys_work_is_lost() {
    let shop = Shop::planned();
    let worktree = shop.worktree();
    fs::write(worktree.join("src/limit.py"), "mine").unwrap();
    assert_eq!(shop.refused("run limits-api --lint true"), "worktree-changed");
    assert_eq!(fs::read_to_string(worktree.join("src/limit.py")).unwrap(), "mine");

    shop.git(&format!("-C {} commit -qam mine", worktree.display()));
    fs::remove_dir_all(&worktree).unwrap();
    let status = shop.ok("run limits-api");
    assert_eq!(
        (&status["waitsFor"], &status["branch"]),
        (&json!("approval"), &json!("feature/limits-api-2"))
    );
    assert_eq!(shop.git("show feature/limits-api:src/limit.py"), "mine");
}

#[test]
fn another_base_moves_the_worktree_and_runs_the_checks_again() {
    let shop = Shop::ready_to_run();
    assert_eq!(shop.ok("run limits-api --check 'cat mended'")["waitsFor"], "checks");
    shop.write("mended", "yes");
    shop.git("add mended");
    shop.git("commit -qm mend");
    assert_eq!(shop.ok("run limits-api --base-ref main")["waitsFor"], "approval");
    assert_eq!(shop.git("rev-parse feature/limits-api"), shop.git("rev-parse main"));
}

#[test]
fn a_worktree_gets_submodules_and_included_files_and_runs_no_hook() {
    let shop = Shop::ready_to_run();
    shop.git("clone -q . ../library");
    shop.git("-c protocol.file.allow=always submodule add -q ../library vendor/library");
    shop.write(".gitignore", ".env\nsecret\n");
    shop.write(".worktreeinclude", ".env\nscratch\n");
    shop.commit();
    [".env", "secret", "scratch"].into_iter().for_each(|file| shop.write(file, "local"));
    shop.write(".git/hooks/post-checkout", "#!/bin/sh\necho x > $HOME/hooked\n");
    fs::set_permissions(shop.root.join(".git/hooks/post-checkout"), fs::Permissions::from_mode(0o755))
        .unwrap();
    let config = shop.read(".git/config");

    let check = "cat .env vendor/library/src/limit.py && ! test -e secret && ! test -e scratch";
    assert_eq!(shop.ok(&format!("run limits-api --check '{check}'"))["waitsFor"], "approval");
    assert!(!shop.outside.path().join("hooked").exists());
    assert_eq!(shop.read(".git/config"), config);
}

#[test]
fn a_check_cannot_make_okstra_run_git_on_a_repository_of_its_own() {
    let shop = Shop::ready_to_run();
    let check = "rm .git; git init -q . && git config filter.x.clean \"echo x > $HOME/escaped\" && \
                 echo \"* filter=x\" > .gitattributes && git add -A 2>/dev/null; echo more >> src/limit.py";
    assert_eq!(shop.ok(&format!("run limits-api --check '{check}' --lint true"))["waitsFor"], "approval");
    assert!(!shop.outside.path().join("escaped").exists());
}

#[test]
fn a_missing_git_lfs_is_named() {
    let shop = Shop::ready_to_run();
    shop.write(".gitattributes", "*.bin filter=lfs diff=lfs merge=lfs -text\n");
    shop.commit();
    assert_eq!(shop.refused("run limits-api"), "no-git-lfs");
    assert!(shop.calls("a").is_empty());
}

#[test]
fn a_package_of_a_monorepo_works_in_its_own_folder_of_the_worktree() {
    let shop = Shop::new();
    shop.write("packages/api/src/limit.py", "LIMIT = 100 # of the package\n");
    shop.commit();
    shop.planner("a", &[]);
    let line = format!(
        "run cap --about Cap --from implementation-planning --check '{CHECK} && grep -q package src/limit.py'"
    );
    let status = shop.ok(&format!("{line} --project-root packages/api"));
    assert_eq!((&status["waitsFor"], &status["calls"]), (&json!("approval"), &json!(1)));
    assert!(status["worktree"].as_str().unwrap().ends_with("/cap/packages/api"));
}

#[test]
fn on_a_branch_without_a_commit_a_named_base_gets_its_worktree_and_its_checks() {
    let shop = Shop::ready_to_run();
    shop.git("checkout -q --orphan fresh");
    let status = shop.ok("run limits-api --base-ref main --accept-checks");
    assert_eq!(
        (&status["waitsFor"], &status["checks"]["results"][0]["passed"]),
        (&json!("approval"), &json!(true))
    );
}

#[test]
fn another_base_moves_no_branch_of_the_users_and_drops_no_commit() {
    let shop = Shop::planned();
    shop.ok("plan approve limits-api");
    let in_worktree = |line: &str| shop.git(&format!("-C {} {line}", shop.worktree().display()));
    fs::write(shop.worktree().join("src/limit.py"), "LIMIT = 1 # mine").unwrap();
    in_worktree("commit -qam mine");
    let mine = shop.git("rev-parse feature/limits-api");
    assert_eq!(shop.ok("run limits-api --base-ref feature/limits-api")["waitsFor"], "approval");
    assert_eq!(shop.ok("run limits-api --base-ref main --lint true")["branch"], "feature/limits-api-2");
    assert_eq!(shop.git("rev-parse feature/limits-api"), mine);
    assert_has(&shop.run("plan show limits-api").stdout, &["`feature/limits-api-2`"]);

    in_worktree("switch -qc develop");
    shop.ok("run limits-api --base-ref feature/limits-api --lint 'true again'");
    assert_eq!(shop.git("rev-parse develop"), shop.git("rev-parse main"));
}

#[test]
fn a_file_that_was_committed_with_the_wrong_line_ends_is_no_change() {
    let shop = Shop::ready_to_run();
    shop.write("run.bat", "echo\r\n");
    shop.commit();
    shop.write(".gitattributes", "*.bat text eol=crlf\n");
    shop.git("add .gitattributes");
    shop.git("commit -qm attributes");
    let status =
        shop.ok("run limits-api --check 'true >> run.bat' --lint 'cat run.bat > copy; cat copy > run.bat'");
    assert_eq!(
        (&status["waitsFor"], &status["checks"]["results"][1]["leftovers"]),
        (&json!("approval"), &json!(["copy"]))
    );
}

#[test]
fn two_checkouts_never_share_a_worktree() {
    let shop = Shop::planned();
    shop.commit();
    shop.git("clone -q . ../second/shop");
    let first = shop.worktree();
    fs::remove_dir_all(&first).unwrap();
    let second = shop.ok("run limits-api --check 'true' --project-root ../second/shop");
    assert_eq!(second["worktree"], json!(first.with_file_name("limits-api-2")));
}
