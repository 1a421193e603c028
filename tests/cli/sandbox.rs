//! What a worker cannot do, and what ends with okstra (DS-54). The project lies in the temporary folder.

use std::fs::{self, File};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::thread::sleep;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::{LIMIT_PY, RECORDS, Shop, assert_has, column, finding, prints};

const SANDBOXES: [&str; 2] = ["bubblewrap", "landlock"];

/// A project whose worker `w` runs `script` and then gives one finding.
fn shop_with(protection: &str, script: &str) -> Shop {
    let shop = Shop::new();
    for program in
        ["flock", "setsid", "mv"].into_iter().chain((protection == "bubblewrap").then_some("bwrap"))
    {
        let found = which::which(program).unwrap_or_else(|_| panic!("install `{program}` for these tests"));
        symlink(found, shop.outside.path().join("bin").join(program)).unwrap();
    }
    let reply = prints(&json!({"findings": [finding("One constant", "LIMIT = 100")]}));
    shop.worker("w", &[("research", format!("{script}\n{reply}"))]);
    if protection == "audit" {
        shop.configure("sandbox = 'off'");
    }
    shop
}

fn research(shop: &Shop, worker: &str) -> Value {
    shop.frame(&[worker]);
    shop.ok("discussion research");
    shop.ok("discussion draft")
}

fn run_files(shop: &Shop) -> String {
    String::from_utf8(shop.files(".okstra/tasks/main/limits/runs").into_values().flatten().collect()).unwrap()
}

fn install(path: &Path, script: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, format!("#!/bin/sh\n{script}\n")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

/// The bound only keeps a broken build from hanging the tests.
#[track_caller]
fn eventually(what: &str, holds: impl Fn() -> bool) {
    for _ in 0..6_000 {
        if holds() {
            return;
        }
        sleep(Duration::from_millis(10));
    }
    panic!("never happened: {what}");
}

#[test]
fn a_worker_writes_nothing_but_its_own_places_and_records_no_decision() {
    let okstra = env!("CARGO_BIN_EXE_okstra");
    let script = format!(
        r#"for file in src/limit.py new .git/config .git/hooks/pre-commit {RECORDS} "$OKSTRA_HOME/config.toml" \
            ~/.claude/settings.json ~/.profile "$TMPDIR/own"; do
            echo planted >>"$file" && echo "${{file##*/}}" >>"$dir/written"
        done
        rm src/limit.py; mv src moved; mv "$PWD" "$PWD-moved"
        '{okstra}' discussion decide --text planted >&2; echo $? >"$dir/status""#
    );
    for sandbox in SANDBOXES {
        let shop = shop_with(sandbox, &script);
        fs::create_dir(shop.outside.path().join(".claude")).unwrap();
        let draft = research(&shop, "w");

        assert_eq!(column(&draft["claims"], "summary"), json!(["One constant"]));
        assert_eq!([shop.instruction("w", "written"), shop.instruction("w", "status")], ["own\n", "3\n"]);
        assert_eq!(draft["decisions"], json!([]));
        assert_eq!(shop.read("src/limit.py"), LIMIT_PY);
        assert_eq!(shop.git("status --porcelain"), "?? .okstra/\n");
        assert_has(&run_files(&shop), &[&format!("\"{sandbox}\"")]);
    }
}

#[test]
fn the_project_stays_closed_when_it_holds_the_temporary_folder() {
    for sandbox in SANDBOXES {
        let shop = shop_with(sandbox, r#"echo x >"$TMPDIR/own" || exit; echo x >tmp/new"#);
        shop.write("tmp/kept", "");
        shop.frame(&["w"]);
        shop.command("discussion research").env("TMPDIR", shop.root.join("tmp")).output().unwrap();

        assert_eq!(column(&shop.ok("discussion draft")["claims"], "summary"), json!(["One constant"]));
        assert_eq!(shop.files("tmp").len(), 1);
    }
}

#[test]
fn under_a_sandbox_the_users_own_edit_fails_nobody() {
    for sandbox in SANDBOXES {
        let shop = shop_with(sandbox, "until [ -e notes.md ]; do sleep 0.01; done");
        shop.frame(&["w"]);
        let okstra = shop.command("discussion research").spawn().unwrap();
        eventually("the worker starts", || !shop.calls("w").is_empty());
        shop.write("notes.md", "mine");

        assert!(okstra.wait_with_output().unwrap().status.success());
        assert_eq!(column(&shop.ok("discussion draft")["claims"], "summary"), json!(["One constant"]));
    }
}

#[test]
fn under_the_audit_an_edit_is_a_failure_that_names_the_files_and_is_not_reverted() {
    let shop = shop_with("audit", "echo 'LIMIT = 1' >>src/limit.py; echo x >.git/hooks/pre-commit");
    let draft = research(&shop, "w");

    assert_eq!(draft["claims"], json!([]));
    assert_has(draft["failures"][0]["reason"].as_str().unwrap(), &[".git/hooks/pre-commit, src/limit.py"]);
    assert_eq!(shop.read("src/limit.py"), format!("{LIMIT_PY}LIMIT = 1\n"));
    assert_eq!(shop.calls("w"), ["research"]);
}

#[test]
fn the_audit_passes_over_what_okstra_writes_meanwhile() {
    let shop = shop_with(
        "audit",
        "[ $OKSTRA_WORKER_ID = w-analyser ] || until grep -rq 'One constant' .okstra; do sleep 0.01; done",
    );
    shop.frame(&["w", "w"]);
    shop.ok("discussion research");

    let draft = shop.ok("discussion draft");
    assert_eq!(draft["claims"][0]["discoveredBy"], json!(["w-analyser", "w-analyser-2"]), "{draft:#}");
    assert_has(&run_files(&shop), &["\"audit\""]);
}

/// The worker's child has left its session and its parent. It holds a lock for as long as it lives.
#[test]
fn nothing_outlives_okstra() {
    let script = r#"exec 9>"$dir/lock"; flock 9; trap '' TERM
        (setsid sh -c 'echo "$TMPDIR" >"$0/tmp"; mv "$0/tmp" "$0/started"; sleep 600' "$dir" &); sleep 600"#;
    for protection in ["bubblewrap", "landlock", "audit"] {
        for signal in [Signal::KILL, Signal::INT] {
            let shop = shop_with(protection, script);
            shop.frame(&["w"]);
            let mut okstra = shop.command("discussion research").spawn().unwrap();
            eventually("the child starts", || shop.worker_folder("w").join("started").exists());
            kill_process(Pid::from_child(&okstra), signal).unwrap();
            assert_eq!(okstra.wait().unwrap().code(), (signal == Signal::INT).then_some(130));

            let lock = File::open(shop.worker_folder("w").join("lock")).unwrap();
            eventually("every process ends", || lock.try_lock().is_ok());
            let temporary = shop.instruction("w", "started");
            eventually("the temporary folder goes", || !Path::new(temporary.trim()).exists());
        }
    }
}

#[test]
fn a_writable_folder_around_the_project_is_refused() {
    let shop = Shop::new();
    shop.configure("[workers.w]\ncommand = ['sh', '-c', 'echo x >new']\nwritable = ['~']");
    assert_has(research(&shop, "w")["failures"][0]["reason"].as_str().unwrap(), &["`writable` names ~"]);
    assert!(!shop.root.join("new").exists());
}

#[test]
fn a_clone_cannot_supply_its_own_agent() {
    let shop = Shop::new();
    install(&shop.root.join("bin/claude"), "echo 1.0");
    let report = shop.command("doctor --json").env("PATH", shop.root.join("bin")).output().unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&report.stdout).unwrap()["roster"], json!(["scout"]));
}

#[test]
fn a_missing_agent_is_a_failure_with_its_remedy() {
    let shop = Shop::new();
    assert_has(research(&shop, "codex")["failures"][0]["reason"].as_str().unwrap(), &["not installed"]);
    assert_has(&run_files(&shop), &["npm install -g @openai/codex"]);
}

/// Stands in for Claude Code: it replaces its login as a refresh does, replies, and never exits.
#[test]
fn an_agent_keeps_its_refreshed_login_and_its_reply_though_it_lingers() {
    let reply = json!({"findings": [finding("One constant", "LIMIT = 100")]}).to_string();
    let message = json!({"type": "assistant", "message": {"content": [{"type": "text", "text": reply}]}});
    let script = format!(
        "cd \"$CLAUDE_SECURESTORAGE_CONFIG_DIR\" && sed s/old/new/ .credentials.json >next || exit\n\
         mv next .credentials.json\n{}\n{}\nsleep 600",
        prints(&message),
        prints(&json!({"type": "result", "is_error": false}))
    );
    for sandbox in SANDBOXES {
        let shop = shop_with(sandbox, "");
        install(&shop.outside.path().join("bin/claude"), &script);
        shop.write("../.claude/.credentials.json", r#"{"refreshToken":"old"}"#);

        assert_eq!(column(&research(&shop, "claude")["claims"], "summary"), json!(["One constant"]));
        assert_eq!(shop.read("../.claude/.credentials.json"), r#"{"refreshToken":"new"}"#);
    }
}

#[test]
fn doctor_names_the_sandbox_that_refused_its_probe() {
    for sandbox in SANDBOXES {
        let report = shop_with(sandbox, "").ok("doctor");
        assert_eq!([&report["sandbox"], &report["problems"]], [&json!(sandbox), &json!([])]);
    }
    let shop = Shop::new();
    install(
        &shop.outside.path().join("bin/bwrap"),
        r#"until [ "$1" = -- ]; do shift; done; shift; exec "$@""#,
    );
    assert_has(&shop.run("doctor").exits(0).stdout, &["landlock; a probe", "it let a write through"]);
}

#[test]
fn doctor_says_what_to_do_about_each_problem() {
    let shop = Shop::new();
    shop.configure("roster = ['gemini']\n[workers.mine]\ncommand = ['no-such-program']");
    let report = shop.run("doctor --json").exits(1).json();
    let remedies = column(&report["problems"], "remedy").to_string();
    assert_has(&remedies, &["npm install -g @google/gemini-cli", "correct `command` in"]);

    shop.configure("timeout = 5");
    assert_has(&shop.run("doctor").exits(1).stdout, &["config.toml is not valid", "`timeout`"]);
}
