//! GitHub Copilot CLI. It starts in an empty folder, because over this protocol it runs a project's `.github/hooks`
//! without trust, and even with `disableAllHooks`.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::{Map, Value, json};

use super::{Agent, Protocol, Source, home};
use crate::workers::Event;
use crate::workers::acp::Habits;
use crate::workers::launch::{Context, Launch};

pub const AGENT: Agent = Agent {
    name: "copilot",
    program: "copilot",
    fronts_any_provider: true,
    source: Source::Npm { package: "@github/copilot", tested_version: "1.0.102" },
    login_remedy: "Run `copilot login`, or set COPILOT_GITHUB_TOKEN to a token with the permission \"Copilot \
                   Requests\". As the executor it gets neither GH_TOKEN, GITHUB_TOKEN nor the desktop's keyring.",
    // GH_TOKEN does not count, since most who set it do so for `gh`.
    sees_login: |context| {
        context.has_any(&[OWN_TOKEN, "COPILOT_PROVIDER_BASE_URL"])
            || users_file(context, "config.json").is_ok_and(|state| state.contains_key("lastLoggedInUser"))
    },
    variables: &[OWN_TOKEN, "COPILOT_HOME", "COPILOT_*"],
    prepare,
    protocol: Protocol::Acp(Habits { model_is_set_at_launch: true, own_remark, ..Habits::USUAL }),
};

const OWN_TOKEN: &str = "COPILOT_GITHUB_TOKEN";
/// The login and the choice of model, from both `config.json` and `settings.json`.
const KEPT_SETTINGS: [&str; 8] = [
    "lastLoggedInUser",
    "loggedInUsers",
    "authTokens",
    "copilotTokens",
    "storeTokenPlaintext",
    "model",
    "effortLevel",
    "proxyUrl",
];
/// Some models get `rg` and `apply_patch` in place of the tools to search and to edit.
const READING_TOOLS: &str = "view,grep,rg,glob";
const BUILDING_TOOLS: &str = "view,grep,rg,glob,create,edit,apply_patch,bash,read_bash,stop_bash";

fn prepare(launch: &mut Launch, context: &Context) -> io::Result<()> {
    let private = context.scratch.join("copilot");
    // Copilot looks for hooks at the top of the nearest repository. This ends its search.
    fs::create_dir_all(private.join("empty/.git"))?;
    home::start_outside_the_project(
        launch,
        context,
        private.join("empty"),
        "begin every command with `cd` to that folder",
    );
    for name in ["config.json", "settings.json"] {
        fs::write(private.join(name), json!(users_file(context, name)?).to_string())?;
    }
    link_unpacked_versions(context, &private.join("cache"))?;
    launch.set("COPILOT_PKG_CACHE_HOME", private.join("cache"));
    launch.set("COPILOT_HOME", private);
    launch.set("COPILOT_DISABLE_LOGIN_SHELL_ENV", "1");
    launch.environment.push(("COPILOT_ALLOW_ALL", None));
    // The executor gets no variable of a forge. These are meant for Copilot alone, which keeps the token from its shell.
    launch.environment.push((OWN_TOKEN, context.variable(OWN_TOKEN)));
    let host = context.variable("COPILOT_GH_HOST").or_else(|| context.variable("GH_HOST"));
    launch.environment.push(("COPILOT_GH_HOST", host));

    let tools = if context.is_executor() { BUILDING_TOOLS } else { READING_TOOLS };
    launch.args(["--acp", "--allow-all-paths", &format!("--available-tools={tools}")]);
    launch.args([format!(
        "--secret-env-vars={OWN_TOKEN},COPILOT_PROVIDER_API_KEY,COPILOT_PROVIDER_BEARER_TOKEN"
    )]);
    launch.args([
        "--disable-builtin-mcps",
        "--no-custom-instructions",
        "--no-ask-user",
        "--no-remote-export",
    ]);
    launch.args(["--no-auto-update", "--disable-client-telemetry"]);
    launch.args(context.job.spec.model.iter().map(|model| format!("--model={model}")));
    Ok(())
}

fn users_file(context: &Context, name: &str) -> io::Result<Map<String, Value>> {
    home::kept_of_json(&home::users_folder(context, "COPILOT_HOME", ".copilot").join(name), &KEPT_SETTINGS)
}

/// Copilot unpacks over 200 MB before it starts, unless its cache has that version.
fn link_unpacked_versions(context: &Context, private_cache: &Path) -> io::Result<()> {
    let usual = if cfg!(target_os = "macos") {
        context.user_home().join("Library/Caches")
    } else {
        home::users_folder(context, "XDG_CACHE_HOME", ".cache")
    };
    let named = context.variable("COPILOT_PKG_CACHE_HOME").or_else(|| context.variable("COPILOT_CACHE_HOME"));
    let users_cache = named.map_or_else(|| usual.join("copilot"), PathBuf::from);
    let mut platforms = fs::read_dir(users_cache.join("pkg")).into_iter().flatten().flatten();
    platforms.try_for_each(|platform| {
        home::link_entries(&platform.path(), &private_cache.join("pkg").join(platform.file_name()))
    })
}

/// Copilot reports its own notices and errors as if the model had said them. Within a message only a retry counts,
/// since the model's words may hold such a label too.
fn own_remark(piece: &str, begins_a_message: bool) -> Option<Event> {
    match piece.split_once(": ")? {
        ("Info", notice) if notice.ends_with("Retrying...") => Some(Event::Retry(notice.into())),
        ("Info" | "Warning", notice) if begins_a_message => Some(Event::Diagnostic(notice.into())),
        ("Error", error) if begins_a_message => Some(Event::Result(Err(error.into()))),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_within_the_models_reply_is_no_remark() {
        assert_eq!(own_remark("Error: Bad key", true), Some(Event::Result(Err("Bad key".into()))));
        assert_eq!(own_remark("Info: Retrying...", false), Some(Event::Retry("Retrying...".into())));
        assert_eq!(own_remark("Info: the limit is 100", false), None);
        assert_eq!(own_remark("Error: the limit is 100", false), None);
    }
}
