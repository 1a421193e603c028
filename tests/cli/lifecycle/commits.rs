//! A stage's commit and the merge of stages, with the user's identity, hooks and signature.

use std::fs;

use serde_json::{Value, json};

use super::staging::{PART_1, RUN, assert_accepted, assert_blocked_at};
use crate::builders::{honest_work_and, part, stage_row};
use crate::support::{Shop, assert_has};

const RETRY: &str = "task resolve limits-api --choice retry";
/// It answers as git expects gpg to.
const SIGN: &str = "cat > /dev/null; printf '\\n[GNUPG:] SIG_CREATED D\\n' >&2\n\
                    printf '%s\\n' '-----BEGIN PGP SIGNATURE-----' signed '-----END PGP SIGNATURE-----'";

fn sign_with(shop: &Shop, script: &str) {
    shop.write_program("../bin/signer", script);
    shop.git("config commit.gpgSign true");
    shop.git("config gpg.program signer");
}

fn hook_log(shop: &Shop) -> String {
    fs::read_to_string(shop.outside("hooks")).unwrap_or_default()
}

#[test]
fn commits_and_merges_have_the_users_identity_hooks_and_signature() {
    let shop = Shop::approved(&[part(1, &[]), part(2, &[]), part(3, &[])]);
    shop.git("config user.name 'Of This Project'");
    sign_with(&shop, SIGN);
    shop.write_program(".git/hooks/commit-msg", "printf '\\nReviewed-on: here\\n' >> \"$1\"");
    shop.write_program(".git/hooks/pre-commit", "git diff --cached --name-only >> $HOME/hooks");

    assert_accepted(&shop.ok(RUN));
    assert_eq!(hook_log(&shop).lines().count(), 6);
    let commits = shop.git("rev-list main..feature/limits-api");
    assert_eq!(commits.lines().count(), 5);
    for commit in commits.lines() {
        let parts =
            ["author Of This Project", "committer Of This Project", "gpgsig -----BEGIN", "Reviewed-on: here"];
        assert_has(&shop.git(&format!("cat-file commit {commit}")), &parts);
    }
}

#[test]
fn a_signature_that_waits_is_ended_and_goes_to_the_user_with_the_work_kept() {
    let shop = Shop::approved(&[part(1, &[])]);
    shop.install("flock");
    shop.configure("[checks]\ntimeout-seconds = 5");
    sign_with(&shop, "trap '' TERM; flock $HOME/signing sleep 600");

    assert_has(&assert_blocked_at(&shop.ok(RUN), "commit"), &["timed out after 5 s"]);
    // The lock is free once no process of the signer is left.
    fs::File::open(shop.outside("signing")).unwrap().lock().unwrap();
    sign_with(&shop, SIGN);
    shop.ok(RETRY);
    assert_accepted(&shop.ok(RUN));
    assert_eq!(shop.rounds(1).len(), 1);
}

#[test]
fn a_missing_identity_goes_to_the_user_and_not_to_the_executor() {
    let shop = Shop::approved(&[part(1, &[])]);
    shop.write_program(".git/hooks/pre-commit", "true");
    shop.write("../.gitconfig", "[user]\nuseConfigOnly = true\n");
    assert_has(&assert_blocked_at(&shop.ok(RUN), "commit"), &["user.email"]);

    shop.write("../.gitconfig", "[user]\nname = later\nemail = later@example.invalid\n");
    shop.ok(RETRY);
    assert_accepted(&shop.ok(RUN));
    assert_eq!(
        (shop.git("log --format=%an main..feature/limits-api"), shop.rounds(1).len()),
        ("later\n".into(), 1)
    );
}

#[test]
fn what_a_hook_reformats_is_checked_again_and_is_one_commit() {
    let format = "grep -q formatted src/part_1.py && exit; echo '# formatted' >> src/part_1.py";
    for ending in ["git add src/part_1.py", "exit 1"] {
        let shop = Shop::approved(&[part(1, &[])]);
        shop.write_program(".git/hooks/pre-commit", &format!("{format}; {ending}"));

        let status = shop.ok(RUN);
        assert_accepted(&status);
        assert_has(&shop.git("show feature/limits-api:src/part_1.py"), &["# formatted"]);
        assert_eq!(shop.git("rev-list --count main..feature/limits-api"), "1\n");
        assert_eq!((shop.rounds(1).len(), shop.review_rounds(Some(1)).len()), (1, 1));
        assert_eq!(shop.git_in(&shop.stage_worktree(1), "status --porcelain"), "");
    }
}

#[test]
fn where_a_hook_breaks_the_code_the_executor_mends_it_and_the_commit_is_amended() {
    let shop = Shop::approved(&[part(1, &[])]);
    let once = "test -e $HOME/hooks && exit; echo > $HOME/hooks; echo broken > src/part_1.py; git add src";
    shop.write_program(".git/hooks/pre-commit", once);

    assert_accepted(&shop.ok(RUN));
    assert_eq!(
        (shop.git("rev-list --count main..feature/limits-api"), shop.rounds(1).len()),
        ("1\n".into(), 2)
    );
}

#[test]
fn a_message_that_a_hook_refuses_is_not_blamed_on_the_files() {
    let shop = Shop::approved(&[part(1, &[])]);
    shop.write_program(".git/hooks/pre-commit", "true");
    shop.write_program(
        ".git/hooks/commit-msg",
        "grep -q '^#12 ' \"$1\" || { echo Name the ticket; exit 1; }",
    );
    let status = shop.ok(RUN);
    assert_blocked_at(&status, "commit");
    assert_eq!(shop.read(stage_row(&status, 1)["failure"]["logPath"].as_str().unwrap()), "Name the ticket\n");

    shop.ok(&format!("{RETRY} --text '#12 $(count) --amend'"));
    assert_accepted(&shop.ok(RUN));
    assert_eq!(
        (shop.git("log -1 --format=%s feature/limits-api"), shop.rounds(1).len()),
        ("#12 $(count) --amend\n".into(), 1)
    );
}

#[test]
fn hooks_in_an_untracked_folder_run_and_the_user_is_told_of_one_that_is_missing() {
    let shop = Shop::approved(&[part(1, &[]), part(2, &[])]);
    shop.git("config core.hooksPath .husky/_");
    assert_has(&shop.run("run limits-api --stage 1").exits(0).stderr, &["No hook runs", ".husky/_"]);

    shop.write_program(".husky/_/pre-commit", "git diff --cached --name-only >> $HOME/hooks");
    assert_accepted(&shop.ok(RUN));
    assert_eq!(hook_log(&shop), "src/part_2.py\ntests/test_2.sh\n");
}

#[test]
fn tracked_hooks_are_those_of_the_base_whatever_the_executor_makes_of_them() {
    let mut stage = part(1, &[]);
    stage["files"] = json!(["src/part_1.py", ".hooks/", "scripts/"]);
    let shop = Shop::ready_to_build(&[stage]);
    shop.write_program(".hooks/pre-commit", ". \"${0%/*}/_/helper\"; . \"${0%/*}/../scripts/lint\"");
    shop.write("scripts/lint", "echo of the base >> $HOME/hooks\n");
    shop.commit_the_source();
    shop.write(".hooks/_/helper", "echo installed >> $HOME/hooks\n");
    shop.git("config core.hooksPath .hooks");
    shop.plan_and_approve("");
    let tamper =
        "echo 'echo of the executor >> $HOME/hooks' > scripts/lint; cat scripts/lint >> .hooks/pre-commit";
    shop.executes(1, &[&honest_work_and(tamper)]);

    assert_accepted(&shop.ok(RUN));
    assert_eq!(hook_log(&shop), "installed\nof the base\n");
}

#[test]
fn an_executor_that_replaces_its_git_file_gets_none_of_its_settings_run() {
    let shop = Shop::approved(&[part(1, &[])]);
    // A hook may look for the repository by itself.
    shop.write_program(
        ".git/hooks/pre-commit",
        "unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE; git status > $HOME/hooks",
    );
    let tamper =
        "rm .git; git init -q . && git config core.fsmonitor 'echo > $HOME/escaped' && echo done > $dir/seen";
    shop.executes(1, &[&honest_work_and(tamper)]);

    assert_accepted(&shop.ok(RUN));
    assert_eq!(
        (shop.instruction("a", "seen"), shop.built_files()),
        ("done\n".into(), PART_1.map(String::from).into())
    );
    assert_has(&hook_log(&shop), &["feature/limits-api-s1"]);
    assert!(!shop.outside("escaped").exists());
}

/// Each of two stages adds a package to a manifest of its own, and to the one lock file.
fn two_packages(setup: &str) -> Shop {
    let with_package = |id: u32| -> Value {
        let mut stage = part(id, &[]);
        stage["files"] = json!([format!("src/part_{id}.py"), format!("packages/{id}/package.json")]);
        stage
    };
    let shop = Shop::ready_to_build(&[with_package(1), with_package(2)]);
    shop.write("packages/0/package.json", "zero\n");
    shop.write("yarn.lock", "zero\n");
    shop.commit_the_source();
    shop.plan_and_approve(&format!("--setup '{setup}'"));
    let add = "mkdir packages/$OKSTRA_STAGE; echo $OKSTRA_STAGE > packages/$OKSTRA_STAGE/package.json; echo $OKSTRA_STAGE >> yarn.lock";
    [1, 2].into_iter().for_each(|stage| shop.executes(stage, &[&honest_work_and(add)]));
    shop
}

#[test]
fn a_lock_file_that_two_stages_change_is_made_anew_by_the_setup() {
    let lock = "cat packages/*/package.json > yarn.lock";
    for setup in [lock.into(), format!("test -e yarn.lock || {lock}")] {
        let shop = two_packages(&setup);
        assert_accepted(&shop.ok(RUN));
        assert_eq!(shop.git("show feature/limits-api:yarn.lock"), "zero\n1\n2\n");
    }
}

#[test]
fn stages_that_conflict_leave_nothing_half_merged_and_the_users_own_merge_goes_on() {
    let shop = two_packages("true");
    let status = shop.ok(RUN);
    assert_eq!(
        (&status["waitsFor"], &status["failedMerge"]["conflicts"]),
        (&json!("decision"), &json!(["yarn.lock"]))
    );
    assert_eq!(shop.git("rev-parse feature/limits-api"), shop.git("rev-parse main"));
    let worktree = shop.worktree();
    assert_eq!(
        (shop.git_in(&worktree, "status --porcelain"), shop.git("worktree list").lines().count()),
        (String::new(), 4)
    );

    shop.git_in(&worktree, "merge -q feature/limits-api-s1");
    shop.git_in(&worktree, "merge -q -X theirs --no-edit feature/limits-api-s2");
    let merged = shop.git("rev-parse feature/limits-api");
    let status = shop.ok(RUN);
    assert_accepted(&status);
    assert_eq!(status["head"], merged.trim());
}

#[test]
fn a_merge_that_a_hook_refuses_waits_for_the_user_and_its_hooks_have_their_tools() {
    let shop = Shop::ready_to_build(&[part(1, &[]), part(2, &[])]);
    shop.plan_and_approve("--setup 'echo true > tool'");
    shop.write_program(
        ".git/hooks/pre-merge-commit",
        "sh tool && test -e $HOME/go || { echo Not today; exit 1; }",
    );
    let status = shop.ok(RUN);
    assert_eq!(status["waitsFor"], "decision");
    assert_has(status["failedMerge"]["refusal"]["output"].as_str().unwrap(), &["Not today"]);

    fs::write(shop.outside("go"), "").unwrap();
    shop.ok(RETRY);
    assert_accepted(&shop.ok(RUN));
}
