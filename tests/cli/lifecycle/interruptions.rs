//! A kill, a deleted worktree, a branch that the user has moved, and clean-up. None of them loses any work.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Child;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use super::staging::{PART_1, RUN, assert_accepted, assert_blocked_at, honest_work_and_wait};
use crate::builders::{all_met, honest_work_and, part, stage_row, unmet};
use crate::support::{Ran, Shop, assert_has};

const STAGE_BRANCH: &str = "feature/limits-api-s1";
const RETRY: &str = "task resolve limits-api --choice retry";
const CLEAN: &str = "task clean limits-api";

fn end(running: Child, signal: Signal) -> Ran {
    kill_process(Pid::from_child(&running), signal).unwrap();
    running.wait_with_output().unwrap().into()
}

/// Stage 1 has passed every other gate, and its commit is refused until `$HOME/go` exists.
fn blocked_before_its_commit() -> Shop {
    let shop = Shop::approved(&[part(1, &[])]);
    shop.write_program(".git/hooks/commit-msg", "test -e $HOME/go");
    assert_blocked_at(&shop.ok(RUN), "commit");
    fs::write(shop.outside("go"), "").unwrap();
    shop.ok(RETRY);
    shop
}

/// A commit on top of `parent` that no worktree has seen.
fn commit_from_elsewhere(shop: &Shop, parent: &str) -> String {
    let elsewhere = shop.outside("elsewhere");
    shop.git(&format!("worktree add -q --detach {} {parent}", elsewhere.display()));
    fs::write(elsewhere.join("mine.txt"), "mine").unwrap();
    shop.git_in(&elsewhere, "add mine.txt");
    shop.git_in(&elsewhere, "commit -qm mine");
    shop.git_in(&elsewhere, "rev-parse HEAD").trim().into()
}

#[test]
fn an_executor_that_was_interrupted_goes_on_with_its_work_unasked() {
    for signal in [Signal::KILL, Signal::INT] {
        let shop = Shop::approved(&[part(1, &[])]);
        shop.executes(1, &[&honest_work_and_wait(), "true"]);
        let ended = end(shop.start_until_the_executor_waits(RUN, 1), signal);
        assert_eq!(ended.status, if signal == Signal::INT { 130 } else { -1 });

        assert_accepted(&shop.ok(RUN));
        assert_eq!((shop.built_files(), shop.rounds(1).len()), (PART_1.map(String::from).into(), 2));
    }
}

#[test]
fn no_kill_gives_the_executor_another_retry_or_the_task_another_call() {
    let shop = Shop::approved(&[part(1, &[])]);
    let failing = honest_work_and("echo false >> tests/test_1.sh");
    shop.executes(1, &[&failing, &failing, &honest_work_and_wait(), &failing]);
    end(shop.start_until_the_executor_waits("run limits-api --max-calls 8", 1), Signal::KILL);

    let status = shop.ok(RUN);
    assert_eq!(
        (&status["waitsFor"], &status["calls"], shop.rounds(1).len()),
        (&json!("budget"), &json!(8), 3)
    );
    assert_blocked_at(&shop.ok("run limits-api --max-calls 100"), "proof-after");
    assert_eq!(shop.rounds(1).len(), 4);
}

#[test]
fn what_a_killed_check_has_left_decides_nothing() {
    let shop = Shop::ready_to_build(&[part(1, &[])]);
    shop.configure("[checks]\nwritable = ['~/shared']");
    let check = "test -e half && exit 1; test -e src/part_1.py || exit 0; test -e $HOME/shared/began && exit 0; \
                 echo > half; echo > src/part_1.py; echo > $HOME/shared/began; sleep 600";
    shop.plan_and_approve(&format!("--lint '{check}'"));
    end(shop.start_until(RUN, &shop.outside("shared/began")), Signal::KILL);

    assert_accepted(&shop.ok(RUN));
    assert_eq!((shop.rounds(1).len(), shop.git("worktree list").lines().count()), (1, 3));
}

/// The first git with one of these words kills okstra, and goes on only once `$HOME/held` is gone.
fn outlive_okstra_at(shop: &Shop, calls: &[&str]) {
    let real = fs::read_link(shop.outside("bin/git")).unwrap();
    let script = format!(
        "for call in '{}'; do case \"$*\" in *\" $call \"*)\n\
         mkdir \"$HOME/$call\" 2>/dev/null || continue\n\
         mkdir $HOME/held; kill -9 $PPID; while [ -d $HOME/held ]; do sleep 0.05; done\n\
         esac; done; exec {} \"$@\"",
        calls.join("' '"),
        real.display()
    );
    shop.write_program("../bin/git", &script);
}

#[test]
fn a_git_that_outlives_okstra_is_waited_for_and_its_commit_is_not_made_again() {
    let shop = Shop::approved(&[part(1, &[]), part(2, &[])]);
    let calls = ["worktree add", "commit --quiet", "worktree remove", "--no-edit"];
    outlive_okstra_at(&shop, &calls);
    shop.write_program(".git/hooks/pre-commit", "echo ${PWD##*/} >> $HOME/commits");

    shop.run(RUN).exits(-1);
    for call in calls {
        let mut resumed = shop.command(RUN).spawn().unwrap();
        let mut told = BufReader::new(resumed.stderr.take().unwrap()).lines().map_while(Result::ok);
        assert!(told.any(|line| line.contains("has left git running")), "nothing has waited for {call}");
        fs::remove_dir(shop.outside("held")).unwrap();
        told.for_each(drop);
        resumed.wait().unwrap();
    }
    assert_accepted(&shop.ok("task status limits-api"));
    assert_eq!(fs::read_to_string(shop.outside("commits")).unwrap(), "limits-api-s1\nlimits-api-s2\n");
    assert_eq!(shop.git("rev-list --count main..feature/limits-api"), "3\n");
    assert_eq!(shop.git("worktree list").lines().count(), 4);
}

#[test]
fn the_wait_for_a_git_that_outlives_okstra_has_a_deadline() {
    let shop = Shop::approved(&[part(1, &[])]);
    outlive_okstra_at(&shop, &["worktree add"]);
    shop.run(RUN).exits(-1);
    shop.configure("[checks]\ntimeout-seconds = 1");
    for line in [RUN, CLEAN] {
        assert_has(&shop.run(line).exits(3).stderr, &["has not ended in 1 s"]);
    }
}

#[test]
fn a_lock_that_no_git_of_okstras_has_left_stays() {
    let shop = blocked_before_its_commit();
    let lock = shop.root.join(".git/worktrees/limits-api-s1/index.lock");
    fs::write(&lock, "").unwrap();
    assert_has(&shop.run(RUN).exits(1).stderr, &["index.lock"]);

    fs::remove_file(lock).unwrap();
    assert_accepted(&shop.ok(RUN));
    assert_eq!(shop.git("rev-list --count main..feature/limits-api"), "1\n");
}

#[test]
fn a_deleted_worktree_gets_back_its_commits_and_the_work_that_was_last_seen() {
    let shop = Shop::approved(&[part(1, &[])]);
    shop.reviews(Some(1), &[unmet("N-0001", "Not yet")]);
    assert_blocked_at(&shop.ok(RUN), "review");
    let worktree = shop.stage_worktree(1);
    fs::write(worktree.join("src/part_1.py"), "built by me\n").unwrap();
    shop.git_in(&worktree, "add src");
    shop.git_in(&worktree, "commit -qm mine");
    fs::remove_dir_all(worktree.parent().unwrap()).unwrap();

    shop.reviews(Some(1), &[all_met()]);
    shop.ok(RETRY);
    assert_accepted(&shop.ok(RUN));
    assert_eq!(shop.git("log --format=%s main..feature/limits-api"), "Add part 1\nmine\n");
    assert_eq!(shop.git("show feature/limits-api:src/part_1.py"), "built by me\n");
    assert_eq!((shop.built_files(), shop.rounds(1).len()), (PART_1.map(String::from).into(), 3));
}

#[test]
fn a_snapshot_that_git_has_dropped_is_taken_again() {
    let shop = Shop::ready_to_build(&[part(1, &[])]);
    shop.configure("[checks]\nwritable = ['~/shared']");
    let check = "test -e src/part_1.py || exit 0; test -e $HOME/shared/began && exit 0; echo > $HOME/shared/began; sleep 600";
    shop.plan_and_approve(&format!("--lint '{check}'"));
    end(shop.start_until(RUN, &shop.outside("shared/began")), Signal::INT);
    shop.git("prune --expire=now");

    assert_accepted(&shop.ok(RUN));
    assert_eq!(shop.rounds(1).len(), 1);
}

#[test]
fn a_stages_branch_that_was_moved_or_left_stays_as_it_is() {
    let moved = |shop: &Shop| {
        let mine = commit_from_elsewhere(shop, STAGE_BRANCH);
        shop.git(&format!("update-ref refs/heads/{STAGE_BRANCH} {mine}"));
        STAGE_BRANCH
    };
    let left = |shop: &Shop| {
        shop.git_in(&shop.stage_worktree(1), "switch -qc develop");
        "develop"
    };
    type Arrange = fn(&Shop) -> &'static str;
    for arrange in [moved as Arrange, left] {
        let shop = blocked_before_its_commit();
        let read_it = format!("rev-parse {}", arrange(&shop));
        let before = shop.git(&read_it);

        let ran = shop.run("run limits-api --json").exits(0);
        assert_accepted(&ran.json());
        assert_has(&ran.stderr, &["stays as it is"]);
        assert_eq!(stage_row(&ran.json(), 1)["branch"], "feature/limits-api-s1-2");
        assert_eq!((shop.git(&read_it), shop.built_files()), (before, PART_1.map(String::from).into()));
    }
}

#[test]
fn the_users_own_commit_of_a_stage_will_do() {
    let shop = blocked_before_its_commit();
    shop.git_in(&shop.stage_worktree(1), "add -A");
    shop.git_in(&shop.stage_worktree(1), "commit -qm mine");
    assert_accepted(&shop.ok(RUN));
    assert_eq!(shop.git("log --format=%s main..feature/limits-api"), "mine\n");
}

#[test]
fn the_tasks_branch_keeps_the_users_commit_and_its_worktree_their_edit() {
    let shop = blocked_before_its_commit();
    let mine = commit_from_elsewhere(&shop, "feature/limits-api");
    shop.git(&format!("update-ref refs/heads/feature/limits-api {mine}"));
    fs::write(shop.worktree().join("run-tests.sh"), "edited").unwrap();

    assert_accepted(&shop.ok(RUN));
    assert_eq!(shop.built_files(), ["mine.txt", PART_1[0], PART_1[1]]);
    assert_eq!(
        shop.git_in(&shop.worktree(), "status --porcelain --branch"),
        "## feature/limits-api\n M run-tests.sh\n"
    );
}

#[test]
fn a_file_of_the_users_that_a_stage_would_overwrite_is_refused() {
    let shop = Shop::approved(&[part(1, &[])]);
    let file = shop.worktree().join(PART_1[0]);
    fs::write(&file, "mine").unwrap();
    assert_eq!(shop.refused(RUN), "worktree-changed");
    assert_eq!(fs::read_to_string(&file).unwrap(), "mine");

    fs::remove_file(file).unwrap();
    assert_accepted(&shop.ok(RUN));
}

#[test]
fn a_branch_that_the_user_has_checked_out_is_not_moved_under_them() {
    let shop = Shop::approved(&[part(1, &[])]);
    shop.ok(CLEAN);
    shop.git("switch -q feature/limits-api");

    assert_eq!(shop.refused(RUN), "branch-checked-out");
    assert_eq!(shop.git("rev-parse HEAD"), shop.git("rev-parse main"));
    assert_eq!(shop.git("status --porcelain -- . :!.okstra"), "");

    shop.git("switch -q main");
    let status = shop.ok(RUN);
    assert_accepted(&status);
    assert_eq!((&status["branch"], shop.rounds(1).len()), (&json!("feature/limits-api"), 1));
}

#[test]
fn a_deleted_branch_is_made_again_and_another_base_leaves_it_as_it_is() {
    let shop = Shop::accepted(&[part(1, &[])]);
    let head = shop.git("rev-parse feature/limits-api");
    shop.git("update-ref -d refs/heads/feature/limits-api");
    assert_accepted(&shop.ok(RUN));
    assert_eq!(shop.git("rev-parse feature/limits-api"), head);

    shop.write("later.txt", "on main");
    shop.commit_the_source();
    let status = shop.ok(&format!("run limits-api --base-ref {}", shop.git("rev-parse main")));
    assert_eq!(status["branch"], "feature/limits-api-2");
    assert_eq!(shop.git("show feature/limits-api-2:later.txt"), "on main");
    assert_eq!(shop.git("rev-parse feature/limits-api"), head);
}

#[test]
fn clean_refuses_unfinished_work_and_a_commit_on_no_branch_and_removes_nothing() {
    let shop = blocked_before_its_commit();
    let worktree = shop.stage_worktree(1);
    assert_has(&shop.run(CLEAN).exits(1).stderr, &["uncommitted work", PART_1[0]]);

    shop.git_in(&worktree, "switch -q --detach");
    shop.git_in(&worktree, "add -A");
    shop.git_in(&worktree, "commit -qm mine");
    assert_has(&shop.run(CLEAN).exits(1).stderr, &["on no branch"]);
    assert!(worktree.join(PART_1[0]).exists() && shop.worktree().exists());

    shop.git_in(&worktree, "branch kept");
    shop.ok(CLEAN);
    assert!(!worktree.exists());
    assert_accepted(&shop.ok(RUN));
    assert_eq!(shop.git("log -1 --format=%s kept"), "mine\n");
}
