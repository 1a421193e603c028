//! OpenCode. It runs the plugins of the folder where it starts and of those above, even with `--pure` and the
//! project's configuration off. Only in its own folder of settings does it skip that search, so it starts there.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::{Value, json};

use super::{Agent, Protocol, Source, copy_present, home};
use crate::workers::acp::Habits;
use crate::workers::launch::{Context, Launch};

pub const AGENT: Agent = Agent {
    name: "opencode",
    program: "opencode",
    fronts_any_provider: true,
    source: Source::Npm { package: "opencode-ai", tested_version: "1.19.5" },
    login_remedy: "Run `opencode auth login`, or give OpenCode a provider in its opencode.json.",
    sees_login: |context| {
        context.has_any(&["OPENCODE_API_KEY"])
            // A logout leaves the file, with no entry in it.
            || home::json_object(&DATA.of_the_user(context).join("opencode/auth.json")).is_ok_and(|it| !it.is_empty())
            || users_settings(context)
                .is_ok_and(|it| ["provider", "model"].iter().any(|key| it.get(key).is_some()))
    },
    variables: &["OPENCODE_CONFIG", "OPENCODE_*"],
    prepare,
    protocol: Protocol::Acp(Habits { counts_only_its_last_request: true, ..Habits::USUAL }),
};

/// One of the XDG folders. OpenCode must write its own folder in each, and has no other way to move those.
struct Base {
    variable: &'static str,
    default: &'static str,
}

const CONFIG: Base = Base { variable: "XDG_CONFIG_HOME", default: ".config" };
const DATA: Base = Base { variable: "XDG_DATA_HOME", default: ".local/share" };
const STATE: Base = Base { variable: "XDG_STATE_HOME", default: ".local/state" };
const CACHE: Base = Base { variable: "XDG_CACHE_HOME", default: ".cache" };

impl Base {
    fn of_the_user(&self, context: &Context) -> PathBuf {
        home::users_folder(context, self.variable, self.default)
    }

    /// Gives the user's folder of OpenCode, and the private one that takes its place.
    fn make_private(&self, launch: &mut Launch, context: &Context) -> io::Result<(PathBuf, PathBuf)> {
        let (users, private) =
            (self.of_the_user(context), context.scratch.join("opencode").join(self.default));
        fs::create_dir_all(private.join("opencode"))?;
        // The executor's commands inherit the variable, and must still find their own settings and toolchains.
        if context.is_executor() {
            home::link_entries(&users, &private)?;
        }
        launch.set(self.variable, &private);
        Ok((users.join("opencode"), private.join("opencode")))
    }
}

/// The settings that choose a model and reach it.
const KEPT_SETTINGS: [&str; 5] =
    ["provider", "model", "small_model", "enabled_providers", "disabled_providers"];

fn prepare(launch: &mut Launch, context: &Context) -> io::Result<()> {
    let (_, config) = CONFIG.make_private(launch, context)?;
    fs::write(config.join("opencode.json"), settings(context)?.to_string())?;
    // At each start OpenCode would download a library for plugins into this folder.
    fs::write(config.join(".npmrc"), "offline=true\n")?;
    home::start_outside_the_project(
        launch,
        context,
        config,
        "give every command that folder as its `workdir`",
    );

    let (users, private) = DATA.make_private(launch, context)?;
    launch.lend_login(&users.join("auth.json"), &private)?;
    let (users, private) = STATE.make_private(launch, context)?;
    copy_present(&users, &private, &["model.json"])?;
    let (users, private) = CACHE.make_private(launch, context)?;
    copy_present(&users, &private, &["models.json"])?;
    for downloads in ["bin", "packages"] {
        home::link_entries(&users.join(downloads), &private.join(downloads))?;
    }

    // Only its log tells of the retries, which take over a minute.
    launch.args(["acp", "--pure", "--print-logs", "--log-level", "ERROR"]);
    // Without this it would load tools from `~/.opencode`, and fail where it cannot write there.
    launch.set("OPENCODE_TEST_HOME", context.scratch.join("opencode"));
    for switch in
        ["OPENCODE_DISABLE_PROJECT_CONFIG", "OPENCODE_DISABLE_CLAUDE_CODE", "OPENCODE_DISABLE_AUTOUPDATE"]
    {
        launch.set(switch, "1");
    }
    for inherited in [
        "OPENCODE_CONFIG",
        "OPENCODE_CONFIG_DIR",
        "OPENCODE_CONFIG_CONTENT",
        "OPENCODE_PERMISSION",
        "OPENCODE_AUTO_SHARE",
        "OPENCODE_DB",
    ] {
        launch.environment.push((inherited, None));
    }
    let milliseconds = context.command_timeout.as_millis().to_string();
    launch.set("OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS", milliseconds);
    // zsh would read the user's `.zshenv` for each command.
    launch.environment.push(("SHELL", context.places.installed("bash").map(Into::into)));
    home::keep_bash_from_the_profile(launch);
    Ok(())
}

fn settings(context: &Context) -> io::Result<Value> {
    let building = if context.is_executor() { "allow" } else { "deny" };
    let mut settings = users_settings(context)?;
    let own = json!({
        // The last rule that matches wins. The project counts as an external directory.
        "permission": {
            "*": "deny", "read": "allow", "grep": "allow", "glob": "allow", "external_directory": "allow",
            "edit": building, "bash": building,
        },
        "agent": { "title": { "disable": true } },
        "share": "disabled",
        "snapshot": false,
        "formatter": false,
        "lsp": false,
    });
    merge(&mut settings, own);
    Ok(settings)
}

/// The kept settings from each place where a user may have them, later ones winning as they do in OpenCode.
fn users_settings(context: &Context) -> io::Result<Value> {
    let files_in = |folder: PathBuf| ["opencode.json", "opencode.jsonc"].map(|name| folder.join(name));
    let usual = CONFIG.of_the_user(context).join("opencode");
    let files = ([usual.join("config.json")].into_iter().chain(files_in(usual)))
        .chain(context.variable("OPENCODE_CONFIG").map(PathBuf::from))
        .chain(files_in(context.user_home().join(".opencode")))
        .chain(context.variable("OPENCODE_CONFIG_DIR").map(PathBuf::from).into_iter().flat_map(files_in));
    let mut settings = json!({});
    for file in files {
        let mut kept = home::kept_of_json(&file, &KEPT_SETTINGS)?.into();
        anchor_file_references(&mut kept, file.parent().unwrap_or(&file));
        merge(&mut settings, kept);
    }
    if let Some(inline) = context.variable("OPENCODE_CONFIG_CONTENT") {
        let kept = home::kept_of_json_text(&inline.to_string_lossy(), &KEPT_SETTINGS);
        merge(&mut settings, kept.map_err(|error| home::invalid("OPENCODE_CONFIG_CONTENT", error))?.into());
    }
    Ok(settings)
}

fn merge(base: &mut Value, over: Value) {
    match (base, over) {
        (Value::Object(base), Value::Object(over)) => {
            over.into_iter().for_each(|(key, value)| merge(base.entry(key).or_insert(Value::Null), value));
        }
        (base, over) => *base = over,
    }
}

/// `{file:PATH}` stands for that file's text, such as a key. A relative path must keep its meaning in the copy.
fn anchor_file_references(settings: &mut Value, folder: &Path) {
    const REFERENCE: &str = "{file:";
    match settings {
        Value::Object(entries) => {
            entries.values_mut().for_each(|value| anchor_file_references(value, folder))
        }
        Value::String(text) => {
            if let Some((before, path)) = text.split_once(REFERENCE)
                && !path.starts_with("~/")
            {
                *text = format!("{before}{REFERENCE}{}", folder.join(path).display());
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_file_adds_to_a_provider_and_its_key_file_is_still_found() {
        let mut settings = json!({"provider": {"mine": {"npm": "a", "options": {"apiKey": "old"}}}});
        let options = json!({"apiKey": "{file:key}", "home": "{file:~/key}", "root": "Bearer {file:/key}"});
        let mut later = json!({"provider": {"mine": {"options": options}}});
        anchor_file_references(&mut later, Path::new("/settings"));
        merge(&mut settings, later);

        let options =
            json!({"apiKey": "{file:/settings/key}", "home": "{file:~/key}", "root": "Bearer {file:/key}"});
        assert_eq!(settings, json!({"provider": {"mine": {"npm": "a", "options": options}}}));
    }
}
