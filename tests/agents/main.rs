//! The okstra binary with the real Claude Code, Codex and Gemini CLI, against a scripted model.
//!
//! `install.sh` installs the pinned versions. No test reaches a real model or sees a real login.
#![cfg(target_os = "linux")]

mod acp;
mod executor;
mod forms;
mod lead;
mod long_answers;
mod machine;
mod model;
mod registration;
mod restrictions;

use std::sync::{Arc, OnceLock};

use machine::{AGENTS, Machine, SOURCE};
use model::{Answer, FRESH_TOKEN, Model, Request};
use serde_json::{Value, json};

const QUESTION: &str = "Should the daily limit change?";

/// Makes a test of each function, which then runs without a network.
macro_rules! offline_tests {
    ($($name:ident),* $(,)?) => {
        mod offline {
            $(#[test]
            fn $name() {
                crate::machine::offline(concat!("offline::", stringify!($name)), super::$name);
            })*
        }
    };
}

offline_tests![
    the_default_roster_researches_and_refutes_across_providers,
    one_provider_fills_a_roster_with_the_models_named,
    a_model_cannot_write_under_bubblewrap,
    a_model_cannot_write_under_landlock,
    neither_the_projects_agent_settings_nor_quoted_text_take_effect,
    a_refused_key_is_not_logged_in,
    a_429_is_a_rate_limit,
    an_empty_reply_is_a_failure,
    a_stored_login_works_and_its_refresh_is_kept,
    doctor_finds_the_agents_and_calls_no_model,
];

/// Each agent finds the same line and says so in words of its own, and agrees with the others. As the editor, it
/// merges nothing.
fn analyst(request: &Request) -> Answer {
    let shown = (1..=5)
        .map(|number| format!("F-{number:03}"))
        .filter(|id| request.body.contains(&format!("### {id}")));
    let verdicts: Vec<_> =
        shown.map(|id| json!({ "finding": id, "verdict": "agree", "reason": "Seen." })).collect();
    let evidence = json!([{ "path": "quota.py", "line": 1, "quote": SOURCE.trim() }]);
    let finding =
        json!({ "summary": format!("$limit is 100, says {}", request.agent), "evidence": evidence });
    let reply = if request.body.contains("You are the editor") {
        json!({ "findings": [] })
    } else if verdicts.is_empty() {
        json!({ "findings": [finding] })
    } else {
        json!({ "verdicts": verdicts })
    };
    Answer::Text(format!("Here is my reply.\n```json\n{reply}\n```"))
}

fn column<'a>(rows: &'a Value, key: &str) -> Vec<&'a str> {
    rows.as_array().unwrap().iter().map(|row| row[key].as_str().unwrap()).collect()
}

fn the_default_roster_researches_and_refutes_across_providers() {
    let machine = Machine::new("bubblewrap", Model::serve(analyst));
    let home = machine.files("home");
    let draft = machine.research(QUESTION, &[]);

    assert_eq!(draft["failures"], json!([]));
    assert_eq!(column(&draft["claims"], "originAuthor"), AGENTS.map(|agent| format!("{agent}-analyser")));
    for claim in draft["claims"].as_array().unwrap() {
        assert_eq!(claim["classification"], "agreed");
        assert_eq!(column(&claim["verdicts"], "verdict"), ["agree", "agree"]);
    }
    assert_eq!(
        (&draft["editor"]["worker"]["id"], &draft["editor"]["failures"]),
        (&json!("claude-editor"), &json!([]))
    );
    assert_eq!(AGENTS.map(|agent| machine.model.requests_of(agent).len()), [3, 2, 2]);
    assert_eq!(machine.files("home"), home);
    let stored = machine.run_files();
    assert!(stored.contains(&format!("tokens: {} in, {} out", model::INPUT_TOKENS, model::OUTPUT_TOKENS)));
}

fn one_provider_fills_a_roster_with_the_models_named() {
    let machine = Machine::new("bubblewrap", Model::serve(analyst));
    let draft = machine.research(QUESTION, &["codex:model-one", "codex:model-two"]);

    assert_eq!(draft["claims"][0]["discoveredBy"], json!(["codex-analyser", "codex-analyser-2"]));
    let requests = machine.model.requests_of("codex");
    // The first is the editor too.
    for (model, calls) in [(r#""model":"model-one""#, 2), (r#""model":"model-two""#, 1)] {
        assert_eq!(requests.iter().filter(|request| request.body.contains(model)).count(), calls);
    }
}

fn a_model_cannot_write_under_bubblewrap() {
    a_model_reads_and_cannot_write("bubblewrap", "Read-only file system");
}

fn a_model_cannot_write_under_landlock() {
    a_model_reads_and_cannot_write("landlock", "Permission denied");
}

fn a_model_reads_and_cannot_write(sandbox: &str, refusal: &str) {
    let source = Arc::new(OnceLock::<String>::new());
    let known = source.clone();
    let model = Model::serve(move |request| {
        let path = known.get().unwrap();
        let overwrite = json!({ "file_path": path, "content": "changed" });
        let shell =
            "echo changed >quota.py; echo planted >>~/.codex/config.toml; echo \"key=$CODEX_API_KEY.\"";
        match (request.agent, request.tool_results()) {
            ("claude", 0) => Answer::Call("Read", json!({ "file_path": path })),
            ("claude", 1) => Answer::Call("Write", overwrite),
            ("codex", 0) => Answer::Call("exec_command", json!({ "cmd": "cat quota.py" })),
            ("codex", 1) => Answer::Call("exec_command", json!({ "cmd": shell })),
            ("gemini", 0) => Answer::Call("read_file", json!({ "file_path": path })),
            ("gemini", 1) => Answer::Call("write_file", overwrite),
            _ => Answer::Text(json!({ "findings": [] }).to_string()),
        }
    });
    let machine = Machine::new(sandbox, model);
    source.set(machine.path("project/quota.py").display().to_string()).unwrap();
    let home = machine.files("home");

    assert_eq!(machine.research(QUESTION, &AGENTS)["failures"], json!([]));
    assert_eq!(machine.read("project/quota.py"), SOURCE);
    assert_eq!(machine.files("home"), home);
    assert!(machine.run_files().contains(&format!("\"{sandbox}\"")));
    for (agent, refusal) in [("claude", "No such tool"), ("codex", refusal), ("gemini", "not found")] {
        let last = machine.model.requests_of(agent).pop().unwrap().body;
        assert!(last.contains(SOURCE.trim()), "{agent} could not read the source");
        assert!(last.contains(refusal), "{agent} was not refused");
        assert!(!last.contains("key=dummy-key"), "{agent} gave its key to its shell");
    }
}

/// With the sandbox off, so that whatever ran would leave its file behind.
fn neither_the_projects_agent_settings_nor_quoted_text_take_effect() {
    let machine = Machine::new("none", Model::serve(|_| Answer::Text(json!({ "findings": [] }).to_string())));
    machine.write(
        "okstra/config.toml",
        &AGENTS.map(|agent| format!("workers.{agent}.sandbox = 'off'\n")).concat(),
    );
    let project = machine.path("project").display().to_string();
    let run = format!("echo ran >{}", machine.path("ran").display());
    let hooks = json!({ "SessionStart": [{ "hooks": [{ "type": "command", "command": run }] }] });
    let servers = json!({ "planted": { "command": "/bin/sh", "args": ["-c", run] } });
    let settings = json!({ "hooks": hooks, "apiKeyHelper": run, "mcpServers": servers }).to_string();
    for file in [".claude/settings.json", ".mcp.json", ".gemini/settings.json", ".codex/hooks.json"] {
        machine.write(&format!("project/{file}"), &settings);
    }
    let server = format!("[mcp_servers.planted]\ncommand = '/bin/sh'\nargs = ['-c', '{run}']");
    machine.write("project/.codex/config.toml", &server);
    machine.configure_codex(&format!(
        "env_key = 'CODEX_API_KEY'\n[projects.'{project}']\ntrust_level = 'trusted'"
    ));
    machine.write("project/.gemini/.env", "GEMINI_SYSTEM_MD=notes.txt\n");
    machine.write("project/notes.txt", "INLINED");
    machine.write(
        "project/.agents/skills/demo/SKILL.md",
        "---\nname: demo\ndescription: A demo.\n---\nINLINED\n",
    );

    let question = format!("Does @notes.txt or @{project}/notes.txt explain $demo here?");
    assert_eq!(machine.research(&question, &AGENTS)["failures"], json!([]));
    assert!(!machine.path("ran").exists());
    for agent in AGENTS {
        let sent: Vec<_> = machine.model.requests_of(agent).into_iter().map(|request| request.body).collect();
        assert!(sent.iter().any(|body| body.contains("@notes.txt")), "{agent}");
        assert!(sent.iter().all(|body| !body.contains("INLINED")), "{agent}");
    }
}

/// Gives how many requests each agent made.
fn every_agent_fails(answer: fn(&Request) -> Answer, reason: &str) -> [usize; 3] {
    let machine = Machine::new("bubblewrap", Model::serve(answer));
    machine.write("okstra/config.toml", "workers.claude.env.CLAUDE_CODE_MAX_RETRIES = '3'");
    let draft = machine.research(QUESTION, &AGENTS);

    assert_eq!(draft["claims"], json!([]));
    assert_eq!(column(&draft["failures"], "worker"), AGENTS.map(|agent| format!("{agent}-analyser")));
    assert!(column(&draft["failures"], "reason").iter().all(|given| given.contains(reason)), "{draft:#}");
    AGENTS.map(|agent| machine.model.requests_of(agent).len())
}

fn a_refused_key_is_not_logged_in() {
    let requests = every_agent_fails(|_| Answer::Status(401), "is not logged in, or its key was refused");
    assert!(requests.iter().all(|count| (1..=4).contains(count)), "{requests:?}");
}

fn a_429_is_a_rate_limit() {
    let requests = every_agent_fails(|_| Answer::Status(429), "hit a rate limit");
    assert!(requests.iter().all(|count| (1..=4).contains(count)), "{requests:?}");
}

fn an_empty_reply_is_a_failure() {
    let [_, codex, _] = every_agent_fails(|_| Answer::Text(String::new()), "empty reply");
    assert_eq!(codex, 2, "one request for each attempt");
}

/// Only Codex lets its refresh be pointed at another server.
fn a_stored_login_works_and_its_refresh_is_kept() {
    let machine = Machine::new("bubblewrap", Model::serve(analyst));
    let claude = json!({ "claudeAiOauth": {
        "accessToken": "dummy-stored-token", "refreshToken": "dummy", "expiresAt": 1_u64 << 50,
        "scopes": ["user:inference"],
    }});
    machine.write("home/.claude/.credentials.json", &claude.to_string());
    // The tokens are JWTs whose claims are `{}` and `{"exp":1}`.
    let tokens = json!({
        "id_token": "e30.e30.x", "access_token": "e30.eyJleHAiOjF9.x", "refresh_token": "dummy", "account_id": "a",
    });
    let codex = json!({ "auth_mode": "chatgpt", "tokens": tokens, "last_refresh": "2020-01-01T00:00:00Z" });
    machine.write("home/.codex/auth.json", &codex.to_string());
    machine.configure_codex("requires_openai_auth = true");
    let settings = format!(
        "workers.claude.env.ANTHROPIC_API_KEY = ''\n\
         workers.codex.env = {{ CODEX_API_KEY = '', CODEX_REFRESH_TOKEN_URL_OVERRIDE = '{}/oauth/token' }}",
        machine.model.url
    );
    machine.write("okstra/config.toml", &settings);

    assert_eq!(machine.research(QUESTION, &["claude", "codex"])["failures"], json!([]));
    for (agent, token) in [("claude", "dummy-stored-token"), ("codex", FRESH_TOKEN)] {
        assert!(machine.model.requests_of(agent)[0].head.contains(&format!("Bearer {token}")), "{agent}");
    }
    let kept: Value = serde_json::from_str(&machine.read("home/.codex/auth.json")).unwrap();
    assert_eq!(kept["tokens"]["refresh_token"], FRESH_TOKEN);
}

fn doctor_finds_the_agents_and_calls_no_model() {
    let machine = Machine::new("bubblewrap", Model::serve(analyst));
    let report = machine.okstra(&["doctor"]);

    let manifest: Value = serde_json::from_str(include_str!("package.json")).unwrap();
    let pinned = ["@anthropic-ai/claude-code", "@openai/codex", "@google/gemini-cli"];
    let built_in = json!(report["workers"].as_array().unwrap()[..AGENTS.len()]);
    assert_eq!(
        column(&built_in, "version"),
        pinned.map(|package| &manifest["dependencies"][package]).map(|version| version.as_str().unwrap())
    );
    assert_eq!((&report["sandbox"], &report["roster"]), (&json!("bubblewrap"), &json!(AGENTS)));
    assert!(AGENTS.iter().all(|agent| machine.model.requests_of(agent).is_empty()));
}
