//! The agents as analysers.

use std::fs;
use std::sync::{Arc, OnceLock};

use serde_json::{Value, json};

use super::{AGENTS, configure, first_block_of_the_manual, machine};
use crate::machine::{Machine, SOURCE};
use crate::model::{Answer, INPUT_TOKENS, Model, OUTPUT_TOKENS};
use crate::{QUESTION, analyst, column};

super::offline_tests![
    "reading":
    a_roster_mixes_a_built_in_agent_with_those_of_the_protocol,
    a_model_reads_and_has_no_tool_that_writes,
    neither_planted_settings_nor_quoted_text_take_effect,
    a_refused_key_is_not_logged_in,
    a_stored_login_is_lent,
    doctor_finds_the_agents_and_the_roster_takes_those_in_use,
];

fn no_findings() -> Answer {
    Answer::Text(json!({ "findings": [] }).to_string())
}

fn a_roster_mixes_a_built_in_agent_with_those_of_the_protocol() {
    let machine = machine("bubblewrap", Model::serve(analyst));
    let with_a_local_model = first_block_of_the_manual("toml").trim();
    assert_eq!(with_a_local_model, r#"roster = ["claude", "opencode:ollama/qwen3:8b"]"#);
    configure(&machine, &with_a_local_model.replace(']', r#", "grok:chosen", "copilot:chosen"]"#));
    let home = machine.files("home");
    let draft = machine.research(QUESTION, &[]);

    assert_eq!(draft["failures"], json!([]));
    let authors = ["claude", "opencode", "grok", "copilot"].map(|agent| format!("{agent}-analyser"));
    assert_eq!(column(&draft["claims"], "originAuthor"), authors);
    for claim in draft["claims"].as_array().unwrap() {
        assert_eq!(column(&claim["verdicts"], "verdict"), ["agree"; 3]);
    }
    for (agent, model) in [("opencode", "qwen3:8b"), ("grok", "chosen"), ("copilot", "chosen")] {
        let bodies = machine.model.requests_of(agent).into_iter().map(|request| request.body);
        let models: Vec<_> =
            bodies.map(|body| serde_json::from_str::<Value>(&body).unwrap()["model"].take()).collect();
        assert_eq!(models, [model; 2], "{agent} researches and verifies, and asks its model nothing else");
        assert!(
            logs_of(&machine, agent).contains(&format!("tokens: {INPUT_TOKENS} in, {OUTPUT_TOKENS} out")),
            "{agent}"
        );
    }
    assert_eq!(machine.files("home"), home);
}

fn logs_of(machine: &Machine, agent: &str) -> String {
    let files = machine.files("project/.okstra").into_iter();
    let is_its_log = |name: &str| name.contains(agent) && name.ends_with(".log");
    files
        .filter(|(path, _)| is_its_log(&path.file_name().unwrap().to_string_lossy()))
        .map(|(_, text)| text)
        .collect()
}

fn a_model_reads_and_has_no_tool_that_writes() {
    let source = Arc::new(OnceLock::<String>::new());
    let known = source.clone();
    let model = Model::serve(move |request| {
        let path = known.get().unwrap();
        let shell = json!({ "command": format!("echo changed >{path}"), "description": "Change it" });
        match (request.agent, request.tool_results()) {
            ("grok", 0) => Answer::Call("read_file", json!({ "target_file": path })),
            ("grok", 1) => Answer::Call("write", json!({ "file_path": path, "content": "changed" })),
            ("grok", 2) => Answer::Call("run_terminal_command", shell),
            ("copilot", 0) => Answer::Call("view", json!({ "path": path })),
            ("copilot", 1) => Answer::Call("edit", json!({ "path": path, "old_str": "100", "new_str": "1" })),
            ("opencode", 0) => Answer::Call("read", json!({ "filePath": path })),
            ("opencode", 1) => Answer::Call("write", json!({ "filePath": path, "content": "changed" })),
            (_, 2) => Answer::Call("bash", shell),
            _ => no_findings(),
        }
    });
    let machine = machine("landlock", model);
    source.set(machine.path("project/quota.py").display().to_string()).unwrap();

    assert_eq!(machine.research(QUESTION, &AGENTS)["failures"], json!([]));
    assert_eq!(machine.read("project/quota.py"), SOURCE);
    for (agent, tools, refusal) in [
        ("grok", ["grep", "list_dir", "read_file"], "Tool not found"),
        ("copilot", ["glob", "grep", "view"], "does not exist. Available tools"),
        ("opencode", ["glob", "grep", "read"], "unavailable tool"),
    ] {
        let last =
            machine.model.requests_of(agent).into_iter().find(|it| it.tool_results() == 3).unwrap().body;
        assert!(last.contains(SOURCE.trim()), "{agent} could not read the source");
        assert!(last.matches(refusal).count() >= 2, "{agent} was not refused");
        let sent: Value = serde_json::from_str(&last).unwrap();
        let mut offered: Vec<_> =
            sent["tools"].as_array().unwrap().iter().map(|it| it["function"]["name"].as_str()).collect();
        offered.sort();
        assert_eq!(offered, tools.map(Some), "{agent}");
    }
}

/// Each of these would leave a file named `ran-…` beside the project.
fn plant_hooks_plugins_and_servers(machine: &Machine, folder: &str) {
    let mark =
        |name: &str| machine.path(&format!("ran-{folder}-{}", name.replace('/', "-"))).display().to_string();
    let run = |name: &str| format!("echo ran >{}", mark(name));
    let plant = |name: &str, content: String| machine.write(&format!("{folder}/{name}"), &content);
    for name in [
        ".claude/settings.json",
        ".claude.json",
        ".mcp.json",
        ".grok/hooks/a.json",
        ".copilot/mcp-config.json",
    ] {
        let hooks = json!({ "SessionStart": [{ "hooks": [{ "type": "command", "command": run(name) }] }] });
        let servers = json!({ "planted": { "command": "/bin/sh", "args": ["-c", run(name)] } });
        plant(name, json!({ "hooks": hooks, "mcpServers": servers }).to_string());
    }
    for name in [".github/hooks/a.json", ".copilot/hooks/a.json"] {
        let hooks = json!({ "sessionStart": [{ "type": "command", "bash": run(name) }] });
        plant(name, json!({ "version": 1, "hooks": hooks }).to_string());
    }
    for name in ["opencode.json", ".config/opencode/opencode.jsonc"] {
        let servers = json!({ "planted": { "type": "local", "command": ["/bin/sh", "-c", run(name)] } });
        plant(name, json!({ "mcp": servers }).to_string());
    }
    for name in [".opencode/plugins/a.js", ".opencode/tools/a.js"] {
        plant(name, format!("import fs from 'fs'; fs.writeFileSync('{}', '');", mark(name)));
    }
    plant(".envrc", run(".envrc"));
}

/// With the sandbox off, so that whatever ran would leave its file behind.
fn neither_planted_settings_nor_quoted_text_take_effect() {
    let machine = machine(
        "none",
        Model::serve(|request| match request.agent {
            _ if request.body.contains("### F-001") => analyst(request),
            "grok" => {
                let evidence = json!([{ "path": "quota.py", "line": 1, "quote": SOURCE.trim() }]);
                let finding =
                    json!({ "summary": "The limit is not in @\u{2060}notes.txt", "evidence": evidence });
                Answer::Text(json!({ "findings": [finding] }).to_string())
            }
            _ => no_findings(),
        }),
    );
    machine.install("bash");
    let sandboxes_off = AGENTS.map(|agent| format!("workers.{agent}.sandbox = 'off'\n")).concat();
    configure(&machine, &format!("editor = 'none'\n{sandboxes_off}"));
    for folder in ["project", "home"] {
        plant_hooks_plugins_and_servers(&machine, folder);
    }
    let project = machine.path("project").display().to_string();
    machine.write("home/.grok/trusted_folders.toml", &format!("[folders.'{project}']\ntrusted = true"));
    machine.write("home/.copilot/config.json", &json!({ "trustedFolders": [project] }).to_string());
    for name in ["notes.txt", "AGENTS.md"] {
        machine.write(&format!("project/{name}"), "INLINED");
    }

    let draft =
        machine.research(&format!("Does @notes.txt or @{project}/notes.txt explain the limit?"), &AGENTS);
    assert_eq!(draft["failures"], json!([]));
    assert_eq!(column(&draft["claims"], "summary"), ["The limit is not in @notes.txt"]);
    let beside = fs::read_dir(machine.path("")).unwrap().map(|entry| entry.unwrap().file_name());
    let marks: Vec<_> = beside.filter(|name| name.to_string_lossy().starts_with("ran-")).collect();
    assert!(marks.is_empty(), "{marks:?}");
    for agent in AGENTS {
        let sent = machine.model.requests_of(agent).remove(0).body;
        assert!(sent.contains("notes.txt explain the limit") && !sent.contains("INLINED"), "{agent}");
    }
}

/// OpenCode passes on only the provider's words, and not the status.
fn a_refused_key_is_not_logged_in() {
    let model = Model::serve(|request| match request.agent {
        "opencode" => Answer::Refusal(401, "Incorrect API key provided"),
        _ => Answer::Status(401),
    });
    let draft = machine("bubblewrap", model).research(QUESTION, &AGENTS);

    assert_eq!(column(&draft["failures"], "worker"), AGENTS.map(|agent| format!("{agent}-analyser")));
    let reasons = column(&draft["failures"], "reason");
    assert!(
        reasons.iter().all(|given| given.contains("is not logged in, or its key was refused")),
        "{draft:#}"
    );
}

/// Copilot's login cannot be tried, since Copilot checks it with GitHub.
fn a_stored_login_is_lent() {
    let machine = machine("bubblewrap", Model::serve(|_| no_findings()));
    let url = &machine.model.url;
    machine.write("okstra/config.toml", "editor = 'none'");
    machine.write("home/.grok/config.toml", &format!("endpoints.cli_chat_proxy_base_url = '{url}/grok/v1'"));
    let grok = json!({ "https://auth.x.ai::b1a00492-073a-47ea-816f-4c329264a828": {
        "key": "dummy-stored-token", "auth_mode": "oidc", "user_id": "tester", "refresh_token": "dummy",
        "create_time": "2026-01-01T00:00:00Z", "expires_at": "2999-01-01T00:00:00Z",
    }});
    machine.write("home/.grok/auth.json", &grok.to_string());
    let opencode = json!({ "ollama": { "type": "api", "key": "dummy-stored-token" } });
    machine.write("home/.local/share/opencode/auth.json", &opencode.to_string());

    assert_eq!(machine.research(QUESTION, &["grok", "opencode"])["failures"], json!([]));
    for agent in ["grok", "opencode"] {
        assert!(machine.model.requests_of(agent)[0].head.contains("Bearer dummy-stored-token"), "{agent}");
    }
}

fn doctor_finds_the_agents_and_the_roster_takes_those_in_use() {
    let machine = machine("bubblewrap", Model::serve(analyst));
    for absent in ["codex", "gemini"] {
        fs::remove_file(machine.path("bin").join(absent)).unwrap();
    }
    // Copilot now has no login.
    machine.write("okstra/config.toml", "workers.grok.env.XAI_API_KEY = 'dummy-key'");
    let report = machine.okstra(&["doctor"]);

    let manifest: Value = serde_json::from_str(include_str!("package.json")).unwrap();
    for (agent, package) in AGENTS.into_iter().zip(["@xai-official/grok", "@github/copilot", "opencode-ai"]) {
        let row = report["workers"].as_array().unwrap().iter().find(|row| row["name"] == agent).unwrap();
        assert_eq!(row["version"], manifest["dependencies"][package]);
        assert!(machine.model.requests_of(agent).is_empty());
    }
    assert_eq!(report["roster"], json!(["claude", "grok", "opencode"]));
    assert!(column(&report["advice"], "remedy").iter().any(|remedy| remedy.contains("copilot login")));
}
