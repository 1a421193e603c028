//! The agents that okstra knows by name, and what `doctor` says of agents. The scripted agent stands in for each.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::{Shop, assert_has, column, finding, prints};

/// Puts the scripted agent on `PATH` as `program`, with no table in `config.toml`. It notes its arguments.
fn install(shop: &Shop, name: &str, program: &str) {
    shop.researcher(name, &json!({}), "");
    let config = shop.home.join("config.toml");
    let table: toml::Table = fs::read_to_string(&config).unwrap().parse().unwrap();
    let words: Vec<String> = table["workers"][name]["acp"].clone().try_into().unwrap();
    let folder = shop.worker_folder(name);
    let script = format!(
        "#!/bin/sh\n[ \"$1\" = --version ] && echo 1.5.9 && exit\necho \"$@\" >{folder:?}/arguments\nexec {}\n",
        shlex::try_join(words.iter().map(String::as_str)).unwrap()
    );
    let path = shop.outside.path().join("bin").join(program);
    fs::write(&path, script).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    fs::write(
        config,
        format!("editor = 'none'\n[workers.{name}]\nwritable = [{folder:?}]\nargs = ['--mine']\n"),
    )
    .unwrap();
}

fn research(shop: &Shop, name: &str) {
    shop.frame(&[name]);
    shop.ok("discussion research");
    assert_eq!(
        column(&shop.ok("discussion draft")["claims"], "summary"),
        json!(["The limit is one constant"])
    );
}

fn row<'a>(report: &'a Value, name: &str) -> &'a Value {
    report["workers"].as_array().unwrap().iter().find(|row| row["name"] == name).unwrap()
}

#[test]
fn antigravity_is_the_program_agy_and_joins_the_roster_once_it_has_been_used() {
    let shop = Shop::new();
    install(&shop, "antigravity", "agy");
    let unused = shop.run("doctor").exits(0).stdout;
    assert_has(
        &unused,
        &["1.5.9", "agy acp --login", "not installed: grok, kimi, copilot, opencode\n", "Roster    scout"],
    );

    fs::create_dir_all(shop.outside.path().join(".gemini/antigravity-cli")).unwrap();
    let report = shop.ok("doctor");
    assert_eq!(report["roster"], json!(["antigravity", "antigravity", "antigravity"]));
    assert_eq!(row(&report, "kimi")["installed"], false);
    research(&shop, "antigravity");
    assert!(
        shop.instruction("antigravity", "arguments")
            .starts_with("acp --include-default-customizations=false")
    );
}

#[test]
fn grok_gets_the_users_arguments_before_its_subcommand_and_the_instruction_uncut() {
    let shop = Shop::new();
    install(&shop, "grok", "grok");
    research(&shop, "grok");
    assert!(shop.instruction("grok", "arguments").ends_with(" --mine stdio\n"));
    assert_eq!(shop.requests("grok", "session/prompt")[0]["_meta"], json!({"verbatim": true}));
}

#[test]
fn doctor_opens_a_session_with_an_agent_of_the_users_own_and_sends_no_prompt() {
    let shop = Shop::new();
    let introduces_itself =
        json!({"result": {"protocolVersion": 1, "agentInfo": {"name": "a", "version": "3.1"}}});
    shop.researcher("ready", &json!({"initialize": [introduces_itself]}), "");
    let wants_a_login = json!({"error": {"code": -32000, "message": "Authentication required"}});
    shop.researcher("locked", &json!({"session/new": [wants_a_login]}), "");
    let report = shop.run("doctor --json").exits(1).json();

    assert_eq!([&row(&report, "ready")["version"], &row(&report, "ready")["kind"]], ["3.1", "agent"]);
    assert_eq!(shop.requests("ready", "session/prompt").len(), 0);
    assert_has(&column(&report["problems"], "message").to_string(), &["`locked` is not logged in"]);
}

#[test]
fn a_command_worker_with_a_known_name_stays_a_command_worker() {
    let shop = Shop::new();
    let reply = json!({"findings": [finding("The limit is one constant", "LIMIT = 100")]});
    shop.worker("opencode", &[("research", prints(&reply))]);
    assert_eq!(row(&shop.ok("doctor"), "opencode")["kind"], "command");
    research(&shop, "opencode");
    assert_eq!(shop.calls("opencode").len(), 1, "it is not made the editor");
}

#[test]
fn a_namesake_or_an_agent_without_a_login_stays_out_of_the_roster() {
    let shop = Shop::new();
    install(&shop, "opencode", "opencode");
    install(&shop, "grok", "grok");
    shop.configure("env.XAI_API_KEY = 'dummy-key'");
    let login = "../.local/share/opencode/auth.json";
    shop.write(login, "{}");
    assert_eq!(shop.ok("doctor")["roster"], json!(["scout"]));

    shop.write(login, r#"{"anthropic": {"type": "api", "key": "dummy-key"}}"#);
    shop.write("../.grok/config.toml", "");
    assert_eq!(shop.ok("doctor")["roster"], json!(["grok", "opencode", "grok"]));
}

#[test]
fn a_codex_that_fails_its_probe_is_quoted_and_is_a_problem_only_in_the_roster() {
    let shop = Shop::new();
    let codex = shop.outside.path().join("bin/codex");
    fs::write(
        &codex,
        "#!/bin/sh\n[ \"$1\" = sandbox ] && echo 'Disk quota exceeded' && exit 1\necho 0.177.3\n",
    )
    .unwrap();
    fs::set_permissions(codex, fs::Permissions::from_mode(0o755)).unwrap();
    let report = shop.run("doctor --json").exits(1).json();
    assert_has(&report["problems"].to_string(), &["a test command failed", "Disk quota exceeded"]);

    shop.configure("roster = ['scout']");
    assert_has(&shop.ok("doctor")["advice"].to_string(), &["Disk quota exceeded"]);
}
