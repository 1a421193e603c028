//! The real agents on a machine that restricts them: by managed settings, by blocked user namespaces, or offline.

use std::net::TcpListener;
use std::{fs, thread};

use serde_json::{Value, json};

use crate::machine::{Machine, SOURCE, offline};
use crate::model::{Answer, Model, Request};

const USER_NAMESPACES: &[&str] = &[];
/// As in a Docker container.
const NO_USER_NAMESPACES: &[&str] = &["--unshare-user", "--disable-userns", "--cap-drop", "ALL"];

fn no_findings() -> Answer {
    Answer::Text(json!({ "findings": [] }).to_string())
}

fn reads_with_its_shell(request: &Request) -> Answer {
    match request.tool_results() {
        0 => Answer::Call("exec_command", json!({ "cmd": "/bin/cat quota.py" })),
        _ => no_findings(),
    }
}

/// Runs okstra with the machine's own folder `etc` as `/etc`.
fn okstra(machine: &Machine, namespaces: &[&str], words: &[&str]) -> Value {
    machine.write("etc/passwd", &fs::read_to_string("/etc/passwd").unwrap());
    let mut command = machine.command(which::which("bwrap").unwrap());
    command.args(["--dev-bind", "/", "/", "--bind"]).arg(machine.path("etc")).arg("/etc").args(namespaces);
    let output =
        command.args(["--", env!("CARGO_BIN_EXE_okstra")]).args(words).arg("--json").output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("okstra {words:?}: {output:?}"))
}

/// Gives why the worker failed, or nothing.
fn research(machine: &Machine, namespaces: &[&str], worker: &str) -> String {
    machine.frame("Should the limit change?", &[worker]);
    okstra(machine, namespaces, &["discussion", "research"]);
    machine.okstra(&["discussion", "draft"])["failures"][0]["reason"].as_str().unwrap_or_default().into()
}

/// A machine whose only agent is Codex, so that `doctor` starts no other.
fn with_codex(sandbox: &str, settings: &str) -> Machine {
    let machine = Machine::new(sandbox, Model::serve(reads_with_its_shell));
    ["bin/claude", "bin/gemini"].into_iter().for_each(|agent| fs::remove_file(machine.path(agent)).unwrap());
    machine.write("okstra/config.toml", settings);
    machine
}

#[track_caller]
fn assert_has(text: impl ToString, expected: &str) {
    let text = text.to_string();
    assert!(text.contains(expected), "{expected:?} is not in {text}");
}

fn assert_codex_read_the_source(machine: &Machine) {
    assert_has(machine.model.requests_of("codex").pop().unwrap().body, SOURCE.trim());
}

#[test]
fn the_user_learns_when_codexs_shell_has_the_network() {
    offline("restrictions::the_user_learns_when_codexs_shell_has_the_network", || {
        let ignores_the_mode = "default_permissions = ':danger-full-access'\nallowed_permission_profiles.':danger-full-access' = true";
        for (namespaces, requirements, has_network) in [
            (USER_NAMESPACES, "", false),
            (NO_USER_NAMESPACES, "", true),
            (USER_NAMESPACES, ignores_the_mode, true),
        ] {
            let machine = with_codex("bubblewrap", "");
            machine.write("etc/codex/requirements.toml", requirements);
            let report = okstra(&machine, namespaces, &["doctor"]);
            assert_eq!(report["problems"], json!([]));
            let is_advised = report["advice"].to_string().contains("The shell of `codex` has the network");
            assert_eq!(is_advised, has_network, "{report:#}");

            assert_eq!(research(&machine, namespaces, "codex"), "");
            assert_codex_read_the_source(&machine);
            assert_eq!(machine.run_files().contains("so its shell has the network"), has_network);
        }
    });
}

/// Codex exits at the first of these, warns at the second, and says nothing at the third.
#[test]
fn managed_settings_that_leave_codex_no_working_mode_fail_before_any_call() {
    offline("restrictions::managed_settings_that_leave_codex_no_working_mode_fail_before_any_call", || {
        for requirements in [
            "allowed_sandbox_modes = ['read-only']",
            "allowed_sandbox_modes = ['read-only']\nallowed_approval_policies = ['on-request']",
            "default_permissions = ':read-only'\nallowed_permission_profiles.':read-only' = true",
        ] {
            let machine = with_codex("bubblewrap", "");
            machine.write("etc/codex/requirements.toml", requirements);
            assert_eq!(okstra(&machine, USER_NAMESPACES, &["doctor"])["problems"], json!([]));
            assert_has(&okstra(&machine, NO_USER_NAMESPACES, &["doctor"])["problems"], "requirements.toml");
            assert_has(research(&machine, NO_USER_NAMESPACES, "codex"), "a test command failed in that mode");
            assert!(machine.model.requests_of("codex").is_empty());
        }
    });
}

#[test]
fn under_the_audit_codex_needs_its_own_sandbox_or_the_users_word() {
    offline("restrictions::under_the_audit_codex_needs_its_own_sandbox_or_the_users_word", || {
        let (audited, bypass) =
            ("workers.codex.sandbox = 'off'", "--dangerously-bypass-approvals-and-sandbox");
        let machine = with_codex("none", audited);
        assert_has(&okstra(&machine, NO_USER_NAMESPACES, &["doctor"])["problems"], bypass);
        assert_has(research(&machine, NO_USER_NAMESPACES, "codex"), "its own does not work here");
        assert!(machine.model.requests_of("codex").is_empty());

        let machine = with_codex("none", &format!("{audited}\nworkers.codex.args = ['{bypass}']"));
        assert_eq!(research(&machine, NO_USER_NAMESPACES, "codex"), "");
        assert_codex_read_the_source(&machine);
    });
}

#[test]
fn a_system_policy_gives_gemini_no_further_tool() {
    offline("restrictions::a_system_policy_gives_gemini_no_further_tool", || {
        let machine = Machine::new("bubblewrap", Model::serve(|_| no_findings()));
        machine.write(
            "etc/gemini-cli/policies/company.toml",
            "[[rule]]\ntoolName = ['run_shell_command', 'web_fetch']\ndecision = 'allow'\npriority = 500",
        );
        assert_eq!(research(&machine, USER_NAMESPACES, "gemini:scripted"), "");

        assert_has(machine.run_files(), "Ignoring --admin-policy");
        let request: Value = serde_json::from_str(&machine.model.requests_of("gemini")[0].body).unwrap();
        let mut tools = crate::column(&request["tools"][0]["functionDeclarations"], "name");
        tools.sort_unstable();
        assert_eq!(tools, ["glob", "grep_search", "list_directory", "read_file"]);
    });
}

#[test]
fn a_google_login_that_cannot_be_checked_is_a_network_error() {
    offline("restrictions::a_google_login_that_cannot_be_checked_is_a_network_error", || {
        let hangs_up = TcpListener::bind("127.0.0.1:0").unwrap();
        let settings =
            format!("workers.gemini.env.HTTPS_PROXY = 'http://{}'", hangs_up.local_addr().unwrap());
        thread::spawn(move || hangs_up.incoming().for_each(drop));
        let machine = Machine::new("bubblewrap", Model::serve(|_| no_findings()));
        machine.write("okstra/config.toml", &settings);
        let by_google = json!({ "security": { "auth": { "selectedType": "oauth-personal" } } });
        machine.write("home/.gemini/settings.json", &by_google.to_string());
        let login = json!({ "access_token": "dummy", "refresh_token": "dummy", "expiry_date": 1 });
        machine.write("home/.gemini/oauth_creds.json", &login.to_string());

        assert_has(
            research(&machine, USER_NAMESPACES, "gemini"),
            "could not reach Google to check its login",
        );
        assert_has(machine.run_files(), "unreachable");
    });
}
