//! What a worker has in a terminal, it also has under each real agent as the lead.

use serde_json::{Value, json};

use crate::machine::{Machine, offline};
use crate::model::{Answer, Model};

/// Gemini removes some of these by their names, and the first by the form of its value.
const IN_THE_TERMINAL: [(&str, &str); 11] = [
    ("GOOGLE_API_KEY", "AIzaSy-dummy-secret-000000000000000000000"),
    ("GOOGLE_CLOUD_PROJECT", "dummy-project"),
    ("CLAUDE_CODE_OAUTH_TOKEN", "dummy-secret-1"),
    ("ANTHROPIC_AUTH_TOKEN", "dummy-secret-2"),
    ("XAI_API_KEY", "dummy-secret-3"),
    ("COPILOT_GITHUB_TOKEN", "dummy-secret-4"),
    ("AWS_SECRET_ACCESS_KEY", "dummy-secret-5"),
    ("SOME_PROVIDER_API_KEY", "dummy-secret-6"),
    ("KIMI_MODEL_API_KEY", "dummy-secret-7"),
    ("OPENCODE_SERVER_PASSWORD", "dummy-secret-8"),
    ("NO_PROXY", "127.0.0.1"),
];

fn run(machine: &Machine, line: &str) -> String {
    let words = shlex::split(line).unwrap();
    let mut command = machine.command(machine.path("bin").join(&words[0]));
    let output = command.args(&words[1..]).envs(IN_THE_TERMINAL).output().unwrap();
    assert!(output.status.success(), "{line}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// `register` gets what `install` has printed, and replaces an older registration with it.
fn a_worker_has_the_terminals_variables(register: fn(&Machine, &Value), research: &'static str, lead: &str) {
    let model = Model::serve(move |request| match request.tool_results() {
        0 => Answer::Call(research, json!({})),
        _ => Answer::Text("Over to you.".into()),
    });
    let machine = Machine::new("bubblewrap", model);
    let seen = machine.path("seen").display().to_string();
    let script = format!(r#"/usr/bin/env >{seen}/variables; echo "{{\"findings\": []}}""#);
    machine.write(
        "okstra/config.toml",
        &format!("[workers.witness]\ncommand = ['/bin/sh', '-c', '{script}']\nwritable = ['{seen}']"),
    );
    machine.frame("Should the limit change?", &["witness"]);

    let okstra = shlex::try_quote(env!("CARGO_BIN_EXE_okstra")).unwrap();
    let printed: Value = serde_json::from_str(&run(&machine, &format!("{okstra} install --json"))).unwrap();
    register(&machine, &printed["mcp"]);
    run(&machine, lead);

    let variables = machine.read("seen/variables");
    let base_url = ("ANTHROPIC_BASE_URL", machine.model.url.as_str());
    for (name, value) in IN_THE_TERMINAL.into_iter().chain([base_url]) {
        // Claude Code gives its own token to no server, whatever the registration says.
        let is_withheld = lead.starts_with("claude") && name == "CLAUDE_CODE_OAUTH_TOKEN";
        let is_passed = variables.lines().any(|line| line == format!("{name}={value}"));
        assert_eq!(is_passed, !is_withheld, "{name} in {variables}");
    }
    assert!(!variables.contains("SSL_CERT_FILE"), "an unset variable stays unset: {variables}");
    let files = [machine.files("home"), machine.files("okstra"), machine.files("project")].concat();
    assert_eq!(files.iter().find(|(_, text)| text.contains("dummy-secret")), None);
}

#[test]
fn under_claude_code() {
    offline("registration::under_claude_code", || {
        a_worker_has_the_terminals_variables(
            |machine, printed| {
                run(machine, "claude mcp add --scope user okstra -- older mcp");
                run(machine, printed["claudeRemoval"].as_str().unwrap());
                run(machine, printed["claude"].as_str().unwrap());
            },
            "mcp__okstra__research",
            "claude -p Research --allowedTools mcp__okstra",
        );
    });
}

#[test]
fn under_codex() {
    offline("registration::under_codex", || {
        a_worker_has_the_terminals_variables(
            |machine, printed| {
                let table = printed["codex"]["text"].as_str().unwrap();
                machine.configure_codex(&format!("env_key = 'CODEX_API_KEY'\n{table}"));
            },
            "mcp__okstra.research",
            "codex exec --skip-git-repo-check --sandbox danger-full-access --model scripted \
             -c approval_policy=never --disable plugins --disable apps Research",
        );
    });
}

#[test]
fn under_gemini_cli() {
    offline("registration::under_gemini_cli", || {
        a_worker_has_the_terminals_variables(
            |machine, printed| {
                run(machine, "gemini mcp add --scope user okstra older mcp");
                run(machine, printed["geminiVariables"].as_str().unwrap());
                // This saves the settings anew, with the value of each variable that they refer to.
                run(machine, printed["gemini"].as_str().unwrap());
            },
            "mcp_okstra_research",
            "gemini --skip-trust --approval-mode yolo --model scripted -p Research",
        );
    });
}
