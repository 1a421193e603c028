//! The project's commands: consent, the sandbox, and how they fare on the base.

use std::fs;

use serde_json::json;

use crate::planners::{CHECK, LOG, discovery};
use crate::support::{LIMIT_PY, Ran, Shop, assert_has, column, prints};

fn run_with_check(shop: &Shop, check: &str) -> serde_json::Value {
    shop.ok(&format!("run limits-api --check {}", shlex::try_quote(check).unwrap()))
}

#[test]
fn proposed_commands_run_only_once_confirmed_and_are_confirmed_once_for_the_project() {
    let shop = Shop::ready_to_run();
    let mut discovery = discovery();
    (discovery["setup"], discovery["checks"]) = (json!("echo ready > .installed"), json!(["cat .installed"]));
    shop.planner("a", &[("discover", prints(&discovery))]);
    assert_eq!(shop.ok("run limits-api")["checks"]["needs"], "confirmation");
    assert!(!shop.worktree().join(".installed").exists());

    let results = shop.ok("run limits-api --accept-checks")["checks"]["results"].take();
    assert_eq!(
        (column(&results, "passed"), &results[0]["leftovers"]),
        (json!([true, true]), &json!([".installed"]))
    );
    assert_eq!(shop.ok("run limits-docs")["waitsFor"], "approval");
    assert!(!shop.root.join(".installed").exists());
}

#[test]
fn a_check_that_fails_on_the_base_stops_before_planning_and_each_way_on_works() {
    let shop = Shop::ready_to_run();
    let flag = shop.outside.path().join("service-is-up");
    let failing = format!("echo no service; cat {}", flag.display());
    assert_eq!(run_with_check(&shop, &failing)["workflow"]["nextRecommendedPhase"]["status"], "blocked");
    let told = shop.run("task status limits-api").stdout;
    assert_has(&told, &["exit status 1", "| no service", "--choice allow", "--base-ref"]);
    let log = told.split("Its whole output: ").nth(1).unwrap().lines().next().unwrap();
    assert_has(&shop.read(log), &["no service"]);
    assert_has(&shop.git(&format!("check-ignore {log}")), &[log]);
    assert_eq!(shop.calls("a"), ["discover"]);

    fs::write(&flag, "").unwrap();
    assert_eq!(shop.ok("run limits-api")["waitsFor"], "approval");
    assert_eq!(run_with_check(&shop, "echo broken; false")["waitsFor"], "checks");
    shop.ok("task resolve limits-api --choice allow");
    shop.ok("run limits-api --from Planning");
    assert_has(&shop.instruction("a", "plan"), &["FAILS, and this task must make it pass", "> broken"]);
    assert_has(&shop.run("plan show limits-api").stdout, &["fails on the base"]);
}

#[test]
fn a_check_writes_only_its_worktree_and_has_no_git_credentials() {
    for has_bubblewrap in [true, false] {
        let shop = Shop::ready_to_run();
        if has_bubblewrap {
            shop.install("bwrap");
        }
        let (root, home) = (shop.root.display(), shop.home.display());
        let outside =
            format!("{root}/src/limit.py {root}/.git/config {root}/{LOG} {home}/config.toml $HOME/.profile");
        let check = format!(
            "for file in {outside}; do (echo x >> $file) && exit 1; done; test -z \"$GH_TOKEN$SSH_AUTH_SOCK\" && \
             echo x > $TMPDIR/x && mkdir -p $PIP_CACHE_DIR && echo changed > src/limit.py && echo x > coverage.xml"
        );
        let mut command =
            shop.command(&format!("run limits-api --json --check {}", shlex::try_quote(&check).unwrap()));
        let status = Ran::from(command.env("GH_TOKEN", "t").env("SSH_AUTH_SOCK", "s").output().unwrap())
            .exits(0)
            .json();
        let result = &status["checks"]["results"][0];
        assert_eq!(result["passed"], true, "{result}");
        assert_eq!(result["protection"], if has_bubblewrap { "bubblewrap" } else { "landlock" });
        assert_eq!(result["leftovers"], json!(["src/limit.py", "coverage.xml"]));
        assert_eq!(fs::read_to_string(shop.worktree().join("src/limit.py")).unwrap(), LIMIT_PY);
    }
}

#[test]
fn without_the_sandbox_only_the_task_that_the_user_named_runs_unconfined() {
    let shop = Shop::ready_to_run();
    let status = shop.ok("run limits-api --no-sandbox --check 'echo x > $HOME/outside'");
    assert_eq!(
        (&status["waitsFor"], &status["checks"]["results"][0]["protection"]),
        (&json!("approval"), &json!("none"))
    );
    assert_eq!(shop.ok("run limits-docs --check 'echo x > $HOME/outside'")["waitsFor"], "checks");
    assert_eq!(shop.ok("run limits-api --sandbox --check 'echo y > $HOME/outside'")["waitsFor"], "checks");
}

#[test]
fn a_check_that_hangs_or_floods_ends_with_its_cause_and_no_secret_is_stored() {
    let shop = Shop::ready_to_run();
    let ending =
        |check| run_with_check(&shop, check)["checks"]["results"][0]["ending"].as_str().unwrap().to_string();
    assert_has(&ending("yes"), &["more than 256 MiB"]);
    shop.configure("[checks]\ntimeout-seconds = 1");
    assert_has(&ending("sleep 600 & sleep 600"), &["timed out after 1 s"]);
    let token = format!("ghp_{}", "a1B2c3D4e5".repeat(4).split_at(36).0);
    fs::write(shop.outside.path().join("token"), &token).unwrap();
    assert_eq!(ending("cat $HOME/token; false"), "exit status 1");
    assert!(shop.files(".okstra").values().all(|bytes| !String::from_utf8_lossy(bytes).contains(&token)));
}

#[test]
fn nothing_that_came_with_a_clone_runs_or_is_linked_until_it_is_confirmed_there() {
    let shop = Shop::planned();
    shop.ok("plan approve limits-api");
    shop.set_in_project(json!({"worktreeSyncDirs": ["venv", "../outside"]}));
    shop.commit();
    shop.git("clone -q . ../clone");
    fs::create_dir(shop.root.with_file_name("clone").join("venv")).unwrap();
    let in_clone = |line: &str| shop.ok(&format!("{line} --project-root ../clone"));

    let status = in_clone("run limits-api --lint true");
    assert_eq!((&status["waitsFor"], &status["worktree"]), (&json!("checks"), &json!(null)));
    assert_eq!(
        (&status["checks"]["checks"], &status["checks"]["links"]),
        (&json!([CHECK]), &json!(["venv"]))
    );
    let status = in_clone("run limits-api --accept-checks");
    assert_eq!((&status["waitsFor"], &status["calls"]), (&json!("approval"), &json!(5)));
    assert!(std::path::Path::new(status["worktree"].as_str().unwrap()).join("venv").is_symlink());
    assert_eq!(in_clone("plan approve limits-api")["waitsFor"], json!(null));
}

#[test]
fn consent_does_not_pass_to_another_repository_in_the_same_place() {
    let shop = Shop::planned();
    shop.commit();
    shop.git("clone -q . ../other");
    fs::remove_dir_all(&shop.root).unwrap();
    fs::rename(shop.root.with_file_name("other"), &shop.root).unwrap();
    assert_eq!(shop.ok("run limits-docs")["checks"]["needs"], "confirmation");
    assert_eq!(shop.ok("run limits-docs --accept-checks")["waitsFor"], "approval");
}

#[test]
fn what_a_failed_check_leaves_does_not_make_it_pass_and_its_plan_cannot_be_approved() {
    let shop = Shop::planned();
    assert_eq!(run_with_check(&shop, "test -e made || { echo > made; false; }")["waitsFor"], "checks");
    assert_eq!(shop.ok("run limits-api")["waitsFor"], "checks");
    assert_eq!(shop.refused("plan approve limits-api"), "checks-fail");
}

#[test]
fn a_change_that_the_setup_makes_is_named_and_kept_as_a_patch_that_applies() {
    let shop = Shop::ready_to_run();
    shop.git("config color.ui always");
    let told =
        shop.run("run limits-api --setup 'echo generated >> src/limit.py' --check true").exits(0).stderr;
    let patch = told.split("is kept as ").nth(1).unwrap().lines().next().unwrap().trim_end_matches('.');
    shop.git(&format!("apply {patch}"));
    assert_has(&shop.read("src/limit.py"), &["generated"]);
}

#[test]
fn under_bubblewrap_the_ssh_agents_socket_cannot_be_reached() {
    let shop = Shop::ready_to_run();
    shop.install("bwrap");
    let socket = shop.outside.path().join("agent");
    let _agent = std::os::unix::net::UnixListener::bind(&socket).unwrap();
    let mut command = shop.command("run limits-api --json --check '! test -S $HOME/agent'");
    assert_eq!(
        Ran::from(command.env("SSH_AUTH_SOCK", socket).output().unwrap()).json()["waitsFor"],
        "approval"
    );
}
