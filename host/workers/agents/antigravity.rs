//! Antigravity CLI. This adapter has never met the program, which no package registry has. It uses the flags that
//! other clients of version 1.5 use. None of them takes a tool away, so a reader rests on the client's refusals and on
//! the sandbox.

use std::path::PathBuf;
use std::{fs, io};

use serde_json::json;

use super::{Agent, Protocol, Source, home};
use crate::workers::acp::Habits;
use crate::workers::launch::{Context, Launch};

pub const AGENT: Agent = Agent {
    name: "antigravity",
    program: "agy",
    fronts_any_provider: false,
    source: Source::Installer("curl -fsSL https://antigravity.google/cli/install.sh | bash"),
    login_remedy: "Run `agy acp --login`. As the executor it cannot reach a login in the desktop's keyring.",
    // Its login is mostly in a keyring, so the only sign is that it has been used.
    sees_login: |context| users_state(context).is_dir(),
    variables: &["AGY_*"],
    prepare,
    protocol: Protocol::Acp(Habits::USUAL),
};

const STATE: &str = "antigravity-cli";
/// Where it keeps its login on a machine without a keyring.
const LOGIN: &str = "antigravity-oauth-token";
const KEPT_SETTINGS: [&str; 2] = ["model", "modelProvider"];

fn prepare(launch: &mut Launch, context: &Context) -> io::Result<()> {
    let (users, private) = (users_state(context), context.scratch.join("antigravity"));
    fs::create_dir_all(private.join(STATE))?;
    let mut settings = home::kept_of_json(&users.join("settings.json"), &KEPT_SETTINGS)?;
    settings.insert("toolPermission".into(), "request-review".into());
    fs::write(private.join(STATE).join("settings.json"), json!(settings).to_string())?;
    launch.lend_login(&users.join(LOGIN), &private.join(STATE))?;

    launch.args(["acp", "--include-default-customizations=false", "--disable-telemetry"]);
    launch.args(["--app-data-dir", STATE, "--gemini-dir"]);
    launch.args([private]);
    launch.set("AGY_CLI_DISABLE_AUTO_UPDATE", "true");
    Ok(())
}

fn users_state(context: &Context) -> PathBuf {
    context.user_home().join(".gemini").join(STATE)
}
