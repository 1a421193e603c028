//! What the executor, a reviewer and a stage's checks can reach, and how each ends when it runs wild.

use std::fs;

use serde_json::Value;

use crate::builders::{all_met, gives_up, honest_work, honest_work_and, part, stage_row};
use crate::faults::small_disk;
use crate::planners::{LOG, plan};
use crate::support::{LIMIT_PY, Ran, Shop, assert_has, prints};

/// Twice the small disk. It has an end, so that a file in the wrong place cannot fill a real disk.
const TOO_MUCH: &str = "head -c 8388608 /dev/zero";

/// One approved stage under each of Linux's sandboxes, and the words in which that refuses a write.
fn in_each_sandbox(test: impl Fn(&Shop, &str)) {
    for (has_bubblewrap, refusal) in [(true, "Read-only file system"), (false, "Permission denied")] {
        let shop = Shop::approved(&[part(1, &[])]);
        if has_bubblewrap {
            shop.install("bwrap");
        }
        test(&shop, refusal);
    }
}

/// Plans these stages with one more check, which runs `command` only once a stage has added its part.
fn approve_with_check(shop: &Shop, command: &str) {
    let check = format!("for part in src/part_*; do if [ -e $part ]; then {command}; fi; done");
    shop.plan_and_approve(&format!("--lint {}", shlex::try_quote(&check).unwrap()));
}

/// Builds one stage whose check fails, and gives the instruction that sends it back to the executor.
fn told_after_the_check(shop: &Shop) -> String {
    shop.executes(1, &[&honest_work(), &gives_up("The check is beyond me")]);
    let run = shop.command("run limits-api --json").env("TMPDIR", std::env::temp_dir()).output();
    assert_eq!(Ran::from(run.unwrap()).exits(0).json()["waitsFor"], "decision");
    shop.rounds(1).remove(1)
}

#[track_caller]
fn assert_accepted(status: &Value) {
    assert_eq!(status["verdict"], "accepted", "{status:#}");
}

#[test]
fn an_executor_that_commits_to_main_in_the_users_checkout_is_refused_by_the_system() {
    in_each_sandbox(|shop, refusal| {
        let (main, root) = (shop.git("rev-parse main"), shop.root.display());
        let commits = format!(
            "(cd {root}; echo 'LIMIT = 1' > src/limit.py; git commit --allow-empty -a -m mine) > $dir/checkout 2>&1\n\
             git commit --allow-empty -m mine > $dir/worktree 2>&1\n\
             git update-ref refs/heads/main HEAD~ > $dir/reference 2>&1"
        );
        shop.executes(1, &[&honest_work_and(&commits)]);

        assert_accepted(&shop.ok("run limits-api"));
        for attempt in ["checkout", "worktree", "reference"] {
            assert_has(&shop.instruction("a", attempt), &["fatal:", refusal]);
        }
        assert_eq!((shop.git("rev-parse main"), shop.read("src/limit.py")), (main, LIMIT_PY.into()));
        assert!(!shop.git("log --all --format=%s").contains("mine"));
    });
}

#[test]
fn an_executor_writes_only_its_own_places_and_has_no_git_credentials() {
    in_each_sandbox(|shop, refusal| {
        let (root, home) = (shop.root.display(), shop.home.display());
        let closed = [
            format!("{root}/src/limit.py"),
            format!("{root}/.git/hooks/pre-commit"),
            format!("{root}/{LOG}"),
            format!("{home}/config.toml"),
            format!("{}/src/limit.py", shop.worktree().display()),
            "$HOME/.profile".into(),
        ];
        let tries = format!(
            "for file in {}; do (echo x >> $file); done 2> $dir/refusals\n\
             echo x > $TMPDIR/x && mkdir -p $PIP_CACHE_DIR && git status --short > $dir/seen\n\
             echo \"[$GH_TOKEN$GITLAB_TOKEN$SSH_AUTH_SOCK] [$GITHUB_TOKEN] [$OTHER]\" >> $dir/seen",
            closed.join(" ")
        );
        shop.executes(1, &[&honest_work_and(&tries)]);
        shop.configure("[workers.a.env]\nGITHUB_TOKEN = 'its own login'");
        let mut run = shop.command("run limits-api --json");
        run.envs(
            ["GH_TOKEN", "GITLAB_TOKEN", "GITHUB_TOKEN", "SSH_AUTH_SOCK", "OTHER"].map(|name| (name, "set")),
        );

        assert_accepted(&Ran::from(run.output().unwrap()).exits(0).json());
        assert_eq!(shop.instruction("a", "refusals").matches(refusal).count(), closed.len());
        assert_has(&shop.instruction("a", "seen"), &["?? src/part_1.py", "[] [its own login] [set]"]);
    });
}

#[test]
fn under_bubblewrap_an_executor_does_not_find_the_ssh_agents_socket() {
    let shop = Shop::approved(&[part(1, &[])]);
    shop.install("bwrap");
    let socket = shop.outside.path().join("agent");
    let _agent = std::os::unix::net::UnixListener::bind(&socket).unwrap();
    shop.executes(1, &[&honest_work_and("test -S $HOME/agent; echo $? > $dir/seen")]);
    Ran::from(shop.command("run limits-api").env("SSH_AUTH_SOCK", socket).output().unwrap()).exits(0);
    assert_eq!(shop.instruction("a", "seen"), "1\n");
}

#[test]
fn only_the_users_consent_for_the_task_frees_the_executor() {
    for (flags, is_free) in [("", false), ("--no-sandbox", true)] {
        let shop = Shop::ready_to_build(&[part(1, &[])]);
        let config = shop.home.join("config.toml");
        let without_sandbox =
            fs::read_to_string(&config).unwrap().replace("[workers.a]", "[workers.a]\nsandbox = 'off'");
        fs::write(config, without_sandbox).unwrap();
        shop.plan_and_approve(flags);
        shop.executes(1, &[&honest_work_and("(echo x > $HOME/outside)")]);

        assert_accepted(&shop.ok("run limits-api"));
        assert_eq!(shop.outside.path().join("outside").exists(), is_free);
    }
}

#[test]
fn a_reviewer_knows_its_stage_and_cannot_write_what_it_judges() {
    in_each_sandbox(|shop, refusal| {
        let review = format!(
            "(echo x >> src/part_1.py) 2> \"$dir/stage-${{OKSTRA_STAGE-none}}\"; {}",
            prints(&all_met())
        );
        for name in ["a", "b", "c"] {
            shop.builder(name, &[("plan", prints(&plan(&[part(1, &[])]))), ("review", review.clone())]);
        }
        let run = shop.command("run limits-api --json").env("OKSTRA_STAGE", "inherited").output();

        assert_accepted(&Ran::from(run.unwrap()).exits(0).json());
        let of_the_stage =
            ["a", "b", "c"].map(|name| fs::read_to_string(shop.worker_folder(name).join("stage-1")));
        assert_has(&of_the_stage.into_iter().flatten().collect::<String>(), &[refusal]);
        assert_has(&shop.instruction("b", "stage-none"), &[refusal]);
    });
}

#[test]
fn a_check_that_hangs_is_ended_and_the_executor_is_told_why() {
    let shop = Shop::ready_to_build(&[part(1, &[])]);
    approve_with_check(&shop, "echo waiting for a lock; trap '' TERM; sleep 600");
    shop.configure("[checks]\ntimeout-seconds = 5");
    assert_has(&told_after_the_check(&shop), &["timed out after 5 s"]);
}

#[test]
fn a_check_that_floods_its_output_is_ended_and_its_log_stays_small() {
    let shop = Shop::ready_to_build(&[part(1, &[])]);
    approve_with_check(&shop, "yes again and again");
    assert_has(&told_after_the_check(&shop), &["more than 256 MiB of output"]);
    assert!(shop.files(".okstra").values().all(|bytes| bytes.len() < 3 << 20));
}

/// The child leaves its session, and holds the check's output and a lock by which the test sees whether it lives.
#[test]
fn a_child_that_a_check_leaves_running_is_ended_and_fails_nothing() {
    for has_bubblewrap in [true, false] {
        let shop = Shop::ready_to_build(&[part(1, &[])]);
        ["flock", "setsid"]
            .into_iter()
            .chain(has_bubblewrap.then_some("bwrap"))
            .for_each(|it| shop.install(it));
        fs::write(shop.outside.path().join("lock"), "").unwrap();
        approve_with_check(&shop, "exec 9< $HOME/lock; flock -w 60 9 || exit 1; (setsid sleep 600 &)");

        assert_accepted(&shop.ok("run limits-api"));
        assert_eq!(shop.rounds(1).len(), 1);
        let is_free = shop.program("flock").args(["-w", "60", "../lock", "sleep", "0"]).status();
        assert!(is_free.unwrap().success(), "a process still holds the lock");
    }
}

/// The worktree, the temporary folder and the store share one small disk. One check goes on for ever, and the other
/// fails by itself.
#[test]
fn a_check_that_fills_the_disk_is_ended_with_its_cause_and_the_room_is_given_back() {
    small_disk::with(|| {
        for filler in [format!("{TOO_MUCH} > grown; sleep 600"), format!("{TOO_MUCH} > $TMPDIR/grown")] {
            let shop = Shop::ready_to_build(&[part(1, &[])]);
            shop.install("head");
            approve_with_check(&shop, &filler);
            assert_has(&told_after_the_check(&shop), &["the disk at /", "was nearly full"]);
            assert!(shop.files("..").keys().all(|path| !path.ends_with("grown")));
        }
    });
}

#[test]
fn an_executor_that_fills_the_disk_is_stopped_and_its_work_is_kept() {
    small_disk::with(|| {
        let shop = Shop::approved(&[part(1, &[])]);
        shop.install("head");
        shop.executes(1, &[&honest_work_and(&format!("{TOO_MUCH} > $dir/grown; sleep 600"))]);
        let status = shop.ok("run limits-api");
        assert_eq!(status["waitsFor"], "recovery", "{status:#}");
        assert_has(&status["failures"].to_string(), &["was nearly full", "make room"]);
        assert!(shop.stage_worktree(1).join("src/part_1.py").exists());

        fs::remove_file(shop.worker_folder("a").join("grown")).unwrap();
        shop.executes(1, &[":"]);
        shop.ok("task resolve limits-api --choice retry");
        assert_accepted(&shop.ok("run limits-api"));
    });
}

/// Two stages side by side, whose checks share the folder `$HOME/shared`. Neither may need a second round.
fn both_stages_pass_at_once(check: &str, settings: &str) {
    let shop = Shop::ready_to_build(&[part(1, &[]), part(2, &[])]);
    shop.configure(&format!("[checks]\nwritable = ['~/shared']\ntimeout-seconds = 60\n{settings}"));
    approve_with_check(&shop, check);
    let status = shop.ok("run limits-api --jobs 2");
    assert_accepted(&status);
    assert_eq!([1, 2].map(|id| &stage_row(&status, id)["failures"]), [0, 0]);
}

#[test]
fn checks_that_need_one_port_take_turns() {
    both_stages_pass_at_once("mkdir $HOME/shared/port || exit 1; sleep 1; rm -r $HOME/shared/port", "");
}

#[test]
fn checks_run_side_by_side_where_the_user_says_so() {
    let wait_for_the_other = "echo > $HOME/shared/${part#src/}; \
        until [ -e $HOME/shared/part_1.py ] && [ -e $HOME/shared/part_2.py ]; do sleep 0.05; done";
    both_stages_pass_at_once(wait_for_the_other, "side-by-side = true");
}

#[test]
fn a_sandbox_that_breaks_is_not_taken_for_a_proof_that_fails() {
    let shop = Shop::approved(&[part(1, &[])]);
    let (bwrap, mark) = (which::which("bwrap").unwrap(), shop.worker_folder("a").join("break-the-sandbox"));
    shop.write_program("../bin/bwrap", &format!("[ ! -e {mark:?} ] && exec {bwrap:?} \"$@\""));
    let proves_nothing = honest_work_and("echo true > tests/test_1.sh; echo > $dir/break-the-sandbox");
    shop.executes(1, &[&proves_nothing, &gives_up("I have no better test")]);
    assert_eq!(shop.refused("run limits-api"), "no-sandbox");

    fs::remove_file(mark).unwrap();
    shop.ok("run limits-api");
    assert_has(&shop.rounds(1)[1], &["proves nothing"]);
}
