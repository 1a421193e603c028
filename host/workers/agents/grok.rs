//! Grok. Its private home trusts no folder, which keeps a project's hooks, plugins and MCP servers off.

use std::path::PathBuf;
use std::{fs, io};

use toml::toml;

use super::{Agent, Protocol, Source, home};
use crate::workers::acp::Habits;
use crate::workers::launch::{Context, Launch};

pub const AGENT: Agent = Agent {
    name: "grok",
    program: "grok",
    fronts_any_provider: false,
    source: Source::Npm { package: "@xai-official/grok", tested_version: "1.0.41" },
    login_remedy: "Run `grok login`, or set a valid XAI_API_KEY.",
    // Other programs called `grok` read that key too. This one makes its config.toml when it is installed.
    sees_login: |context| {
        users_login(context).is_file()
            || (context.has_any(&["XAI_API_KEY"]) && users_home(context).join("config.toml").is_file())
    },
    variables: &["XAI_API_KEY", "GROK_HOME", "GROK_*"],
    prepare,
    protocol: Protocol::Acp(Habits {
        wants_verbatim: true,
        restore_reply: |reply| reply.replace(INERT_AT, "@").replace(r"@\u2060", "@"),
        ..Habits::USUAL
    }),
};

/// The settings that choose a model and reach it.
const KEPT_SETTINGS: [&str; 7] =
    ["model", "models", "model_providers", "endpoints", "auth", "auth_provider", "grok_com_config"];

/// These are Grok's inner names. One that it does not know makes it drop the whole list, and give every tool.
const READING_TOOLS: &str = "read_file, list_dir, grep";
const BUILDING_TOOLS: &str = "read_file, list_dir, grep, search_replace, write, run_terminal_cmd";

/// Grok attaches the file that `@path` names, even outside the project and after a backslash. An invisible word
/// joiner after the at sign prevents that.
const INERT_AT: &str = "@\u{2060}";

fn prepare(launch: &mut Launch, context: &Context) -> io::Result<()> {
    let private = context.scratch.join("grok");
    // npm's launcher looks for the program here, and would otherwise unpack it for each attempt.
    home::link_entries(&users_home(context).join("bin"), &private.join("bin"))?;
    fs::write(private.join("config.toml"), settings(context)?.to_string())?;
    let login = users_login(context);
    launch.lend_login(&login, &private)?;
    launch.set("GROK_AUTH_PATH", private.join(login.file_name().unwrap_or_default()));

    let tools = if context.is_executor() { BUILDING_TOOLS } else { READING_TOOLS };
    let profile = format!(
        "---\nname: okstra\ndescription: A worker\ntools: [{tools}]\ndisallowedTools: [search_tool, use_tool]\n---\n"
    );
    fs::write(private.join("profile.md"), profile)?;
    launch.args(["agent", "--no-leader", "--agent-profile"]);
    launch.args([private.join("profile.md")]);
    // Grok takes its options only before `stdio`.
    launch.last_word = Some("stdio");

    launch.set("GROK_HOME", private);
    launch.set("GROK_FOLDER_TRUST", "1");
    launch.environment.push(("GROK_SANDBOX", None));
    launch.set_default("GROK_MAX_RETRIES", "2", context);
    home::keep_bash_from_the_profile(launch);

    launch.input = launch.input.replace('@', INERT_AT);
    if context.is_executor() && launch.input != context.job.instruction {
        launch.input += "\nAn invisible U+2060 was put after each at sign above. Never copy it into a file or a command.\n";
    }
    Ok(())
}

fn users_home(context: &Context) -> PathBuf {
    home::users_folder(context, "GROK_HOME", ".grok")
}

fn users_login(context: &Context) -> PathBuf {
    context.variable("GROK_AUTH_PATH").map_or_else(|| users_home(context).join("auth.json"), PathBuf::from)
}

fn settings(context: &Context) -> io::Result<toml::Table> {
    let mut settings = home::kept_of_toml(&users_home(context).join("config.toml"), &KEPT_SETTINGS)?;
    let seconds = u32::try_from(context.command_timeout.as_secs()).unwrap_or(u32::MAX);
    settings.extend(toml! {
        cli = { auto_update = false }
        telemetry = { trace_upload = false }
        subagents = { enabled = false }
        managed_mcps = { enabled = false }
        session = { load_envrc = false }
        shell_environment_policy = { ignore_default_excludes = false }

        [toolset.bash]
        login_shell_capture = false
        timeout_secs = seconds
        max_timeout_secs = seconds

        // The last three each cost a further request to the model.
        [features]
        telemetry = false
        backend_tools = false
        codebase_indexing = false
        turn_summary = false
        session_recap = false
        title_refresh = false

        // Grok would also run what the user has set up for other agents.
        [compat]
        claude = { hooks = false, mcps = false, skills = false, rules = false, agents = false }
        cursor = { hooks = false, mcps = false, skills = false, rules = false, agents = false }
        codex = { hooks = false, skills = false }
    });
    Ok(settings)
}
