//! How each agent is told of the MCP server. These settings are the user's, so okstra only prints them.

use std::path::Path;

use serde::Serialize;

use crate::base::text::shell_word;
use crate::workers::variables;

/// Research is one tool call, and takes longer than Codex and Gemini CLI wait by default.
const PATIENCE_SECONDS: u32 = 3600;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct McpSetup {
    pub claude: String,
    /// Claude Code refuses to add a server that it has, so this comes first where there is an older entry.
    pub claude_removal: String,
    pub gemini: String,
    /// Without it, Gemini CLI keeps the workers' keys from the server.
    pub gemini_variables: String,
    pub codex: Settings,
}

/// Lines to add to a file.
#[derive(Serialize)]
pub struct Settings {
    pub file: &'static str,
    pub text: String,
}

/// A virtual environment or a conda environment is on `PATH` only while it is active, so an agent may start without it.
fn is_in_an_environment(program: &Path) -> bool {
    let prefix = program.ancestors().nth(2);
    prefix.is_some_and(|prefix| ["pyvenv.cfg", "conda-meta"].iter().any(|mark| prefix.join(mark).exists()))
}

/// A project's settings are shared, so they name the program as every teammate would.
fn program(for_project: bool) -> String {
    let this = std::env::current_exe().and_then(|path| path.canonicalize()).ok();
    let on_path = which::which("okstra").ok().filter(|path| !is_in_an_environment(path));
    let on_path = on_path.and_then(|path| path.canonicalize().ok());
    this.filter(|this| !for_project && on_path.as_ref() != Some(this))
        .map_or("okstra".into(), |this| this.to_string_lossy().into())
}

/// Codex starts a server with little more than `HOME` and `PATH`, and with the variables that this list names.
fn codex_forwards() -> String {
    let names: Vec<_> = variables::needed().iter().map(|name| format!("\"{name}\",")).collect();
    let layout = textwrap::Options::new(76).initial_indent("  ").subsequent_indent("  ").break_words(false);
    textwrap::fill(&names.join(" "), layout.word_separator(textwrap::WordSeparator::AsciiSpace))
}

impl McpSetup {
    pub fn new(for_project: bool) -> Self {
        let (scope, file) =
            if for_project { ("project", ".codex/config.toml") } else { ("user", "~/.codex/config.toml") };
        let program = program(for_project);
        let (word, quoted) = (shell_word(&program), toml::Value::from(program));
        let text = format!(
            "[mcp_servers.okstra]\ncommand = {quoted}\nargs = [\"mcp\"]\n\
             tool_timeout_sec = {PATIENCE_SECONDS}\nenv_vars = [\n{}\n]",
            codex_forwards()
        );
        Self {
            claude: format!("claude mcp add --scope {scope} okstra -- {word} mcp"),
            claude_removal: format!("claude mcp remove --scope {scope} okstra"),
            gemini_variables: format!(
                "{word} install{} --gemini-extension",
                if for_project { " --project" } else { "" }
            ),
            gemini: format!(
                "gemini mcp add --scope {scope} --timeout {PATIENCE_SECONDS}000 okstra {word} mcp"
            ),
            codex: Settings { file, text },
        }
    }
}
