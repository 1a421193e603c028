//! How each agent is told of the MCP server. These settings are the user's, so okstra only prints them.

use serde::Serialize;

use crate::base::text::shell_word;

/// Research is one tool call, and takes longer than Codex and Gemini CLI wait by default.
const PATIENCE_SECONDS: u32 = 3600;

/// Codex starts a server with little more than `HOME` and `PATH`, and workers may need these.
const CODEX_FORWARDS: [&str; 7] = [
    "OKSTRA_HOME",
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "ANTHROPIC_API_KEY",
    "CODEX_API_KEY",
    "OPENAI_API_KEY",
    "GEMINI_API_KEY",
];

#[derive(Serialize)]
pub struct McpSetup {
    pub claude: String,
    pub gemini: String,
    pub codex: Settings,
}

/// Lines to add to a file.
#[derive(Serialize)]
pub struct Settings {
    pub file: &'static str,
    pub text: String,
}

/// A project's settings are shared, so they name the program as every teammate would.
fn program(for_project: bool) -> String {
    let this = std::env::current_exe().and_then(|path| path.canonicalize()).ok();
    let on_path = which::which("okstra").ok().and_then(|path| path.canonicalize().ok());
    this.filter(|this| !for_project && on_path.as_ref() != Some(this))
        .map_or("okstra".into(), |this| this.to_string_lossy().into())
}

impl McpSetup {
    pub fn new(for_project: bool) -> Self {
        let (scope, file) =
            if for_project { ("project", ".codex/config.toml") } else { ("user", "~/.codex/config.toml") };
        let program = program(for_project);
        let (word, quoted) = (shell_word(&program), toml::Value::from(program));
        let text = format!(
            "[mcp_servers.okstra]\ncommand = {quoted}\nargs = [\"mcp\"]\n\
             tool_timeout_sec = {PATIENCE_SECONDS}\nenv_vars = {CODEX_FORWARDS:?}"
        );
        Self {
            claude: format!("claude mcp add --scope {scope} okstra -- {word} mcp"),
            gemini: format!(
                "gemini mcp add --scope {scope} --timeout {PATIENCE_SECONDS}000 okstra {word} mcp"
            ),
            codex: Settings { file, text },
        }
    }
}
