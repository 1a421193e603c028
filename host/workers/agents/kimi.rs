//! Kimi Code. It edits files without asking, so a reader gets no tool for that. Its private home trusts no folder,
//! which keeps a project's MCP servers off.

use std::path::{Path, PathBuf};
use std::{fs, io};

use toml::{Table, toml};

use super::{Agent, Protocol, Source, copy_present, home, left_in};
use crate::workers::acp::Habits;
use crate::workers::launch::{Context, Launch};

pub const AGENT: Agent = Agent {
    name: "kimi",
    program: "kimi",
    fronts_any_provider: false,
    source: Source::Npm { package: "@moonshot-ai/kimi-code", tested_version: "2.1.0" },
    login_remedy: "Run `kimi login`, or give Kimi a provider with a valid key in its config.toml.",
    sees_login: |context| {
        context.has_any(&["KIMI_MODEL_API_KEY"])
            || users_settings(context).is_ok_and(|settings| providers(&settings).next().is_some())
    },
    variables: &["KIMI_CODE_HOME", "KIMI_*"],
    prepare,
    protocol: Protocol::Acp(Habits { logged_error, ..Habits::USUAL }),
};

const PRIVATE_HOME: &str = "kimi";
/// The settings that choose a model and reach it.
const KEPT_SETTINGS: [&str; 4] = ["default_model", "providers", "models", "thinking"];
const READING_TOOLS: &[&str] = &["Read", "Grep", "Glob"];
/// A long command goes on in the background, where the last three reach it.
const BUILDING_TOOLS: &[&str] =
    &["Read", "Grep", "Glob", "Edit", "Write", "Bash", "TaskOutput", "TaskStop", "WaitFor"];

fn prepare(launch: &mut Launch, context: &Context) -> io::Result<()> {
    let (users, private) = (users_home(context), context.scratch.join(PRIVATE_HOME));
    // Kimi downloads ripgrep to this folder.
    home::link_entries(&users.join("bin"), &private.join("bin"))?;
    copy_present(&users, &private, &["device_id", "region"])?;

    let mut settings = users_settings(context)?;
    fs::create_dir(private.join("credentials"))?;
    launch
        .lend_login(&users.join("credentials").join(login_file(&settings)), &private.join("credentials"))?;
    let tools = if context.is_executor() { BUILDING_TOOLS } else { READING_TOOLS }.to_vec();
    settings.extend(toml! { tools = { enabled = tools } });
    fs::write(private.join("config.toml"), settings.to_string())?;

    launch.args(["acp"]);
    launch.set("KIMI_CODE_HOME", private);
    launch.set("KIMI_CODE_NO_AUTO_UPDATE", "1");
    launch.set("KIMI_DISABLE_TELEMETRY", "1");
    launch.set_default("KIMI_LOOP_MAX_ATTEMPTS_PER_STEP", "3", context);
    home::keep_bash_from_the_profile(launch);
    Ok(())
}

fn users_home(context: &Context) -> PathBuf {
    home::users_folder(context, "KIMI_CODE_HOME", ".kimi-code")
}

fn users_settings(context: &Context) -> io::Result<Table> {
    home::kept_of_toml(&users_home(context).join("config.toml"), &KEPT_SETTINGS)
}

fn providers(settings: &Table) -> impl Iterator<Item = &toml::Value> {
    settings.get("providers").and_then(toml::Value::as_table).into_iter().flat_map(Table::values)
}

/// Each of Kimi's regions has a login file of its own, which the provider names as `oauth/NAME`.
fn login_file(settings: &Table) -> String {
    let key = providers(settings).find_map(|provider| provider.get("oauth")?.get("key")?.as_str());
    format!("{}.json", key.and_then(|key| key.rsplit('/').next()).unwrap_or("kimi-code"))
}

/// When a request to its model fails for any cause but the login, Kimi ends its turn without a word. Only the
/// session's log has the error.
fn logged_error(scratch: &Path) -> Option<String> {
    let entries = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
    let mut sessions = entries(scratch.join(PRIVATE_HOME).join("sessions")).flat_map(entries);
    let log = sessions.find_map(|session| left_in(&session.join("logs/kimi-code.log")))?;
    let line = log.lines().rfind(|line| line.contains("llm request failed"))?;
    Some(line.split_once("errorName=")?.1.into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workers::{Cause, causes};

    #[test]
    fn the_cause_of_a_silent_failure_is_read_from_the_log() {
        let scratch = tempfile::tempdir().unwrap();
        assert_eq!(logged_error(scratch.path()), None);
        let logs = scratch.path().join("kimi/sessions/wd_project_4f02/session_0a28/logs");
        fs::create_dir_all(&logs).unwrap();
        for (error, cause) in [
            (r#"APIProviderRateLimitError errorMessage="429 scripted" statusCode=429"#, Cause::RateLimit),
            (r#"APIConnectionError errorMessage="Connection error.""#, Cause::Unreachable),
        ] {
            let line = format!(
                "2026-12-31T17:30:14.197Z WARN  llm request failed  turnStep=0.2 errorName={error}\n"
            );
            fs::write(logs.join("kimi-code.log"), line).unwrap();
            assert_eq!(causes::of_message(&logged_error(scratch.path()).unwrap()), Some(cause));
        }
    }

    #[test]
    fn the_login_of_the_users_region_is_lent() {
        let global = toml! { providers = { kimi = { oauth = { key = "oauth/kimi-code-env-0e4f" } } } };
        assert_eq!(
            [login_file(&global), login_file(&Table::new())],
            ["kimi-code-env-0e4f.json", "kimi-code.json"]
        );
    }
}
