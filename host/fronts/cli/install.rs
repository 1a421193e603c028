//! `install`.

use clap::Args;
use serde_json::json;

use super::arguments::Context;
use crate::app::install::gemini_extension::GeminiExtension;
use crate::app::install::registration::McpSetup;
use crate::app::install::{self, Change};
use crate::base::error::Result;
use crate::fronts::terminal::output::Output;

#[derive(Args)]
#[command(after_help = "Examples:\n  okstra install\n  okstra install --project --dry-run")]
pub struct Arguments {
    /// Put the skill in the project, for the whole team, and not in your home folder
    #[arg(long)]
    project: bool,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Also write the extension that has Gemini CLI pass your workers' keys to okstra. It holds only their names
    #[arg(long)]
    gemini_extension: bool,
    /// Remove the skill. Without --project, also remove the extension of Gemini CLI
    #[arg(long)]
    uninstall: bool,
}

impl Arguments {
    fn verb(&self, change: Change) -> &'static str {
        match (change, self.dry_run) {
            (Change::Created, false) => "Wrote",
            (Change::Created, true) => "Would write",
            (Change::Updated, false) => "Updated",
            (Change::Updated, true) => "Would update",
            (Change::Removed, false) => "Removed",
            (Change::Removed, true) => "Would remove",
            (Change::Unchanged, _) => "Up to date:",
            (Change::Absent, _) => "Not installed:",
            (Change::Kept, _) => "Left alone:",
        }
    }

    pub fn run(self, context: &Context) -> Result<Output> {
        let project_root = self.project.then(|| context.project().map(|it| it.root)).transpose()?;
        let mut outcomes = Vec::new();
        for place in install::places(project_root.as_deref())? {
            let change =
                if self.uninstall { place.uninstall(self.dry_run)? } else { place.install(self.dry_run)? };
            outcomes.push((place.path, place.agents, change));
        }
        // Once it is there, the extension is kept up to date and removed with the user's own skill.
        let is_wanted = |it: &GeminiExtension| self.gemini_extension || (!self.project && it.is_installed());
        if let Some(extension) = GeminiExtension::locate().filter(is_wanted) {
            let change = if self.uninstall {
                extension.uninstall(self.dry_run)?
            } else {
                extension.install(self.dry_run)?
            };
            outcomes.push((extension.path, &["gemini"], change));
        }
        let (mut files, mut lines, mut kept) = (Vec::new(), Vec::new(), false);
        for (path, agents, change) in outcomes {
            let path = path.to_string_lossy();
            kept |= change == Change::Kept;
            lines.push(format!("{} {path} ({})", self.verb(change), agents.join(", ")));
            files.push(json!({"path": path, "agents": agents, "action": change}));
        }
        if kept {
            lines.push(
                "\nokstra leaves alone a file that it did not write, one that was edited since, and a symlink\n\
                 that leads out of the project. Move it away yourself, then run this command again."
                    .into(),
            );
        }
        let mut answer = json!({"dryRun": self.dry_run, "files": files});
        if self.uninstall {
            if GeminiExtension::locate().is_some_and(|it| it.is_installed() && !is_wanted(&it)) {
                lines.push(
                    "\nThe extension of Gemini CLI stays, since all your projects share it. To remove it too, add \
                     --gemini-extension."
                        .into(),
                );
            }
            lines.push(
                "\nNext: if you registered the MCP server, remove it as with: claude mcp remove okstra"
                    .into(),
            );
        } else {
            let registration = McpSetup::new(self.project);
            lines.push(describe(&registration));
            answer["mcp"] = json!(registration);
        }
        Ok(Output::new(answer, lines.join("\n")).failing_if(kept))
    }
}

fn describe(McpSetup { claude, claude_removal, gemini, gemini_variables, codex }: &McpSetup) -> String {
    format!(
        "\nRegister the MCP server with the agent that you use.\n\n\
         Claude Code:\n  {claude}\n\nGemini CLI:\n  {gemini}\n  {gemini_variables}\n\nCodex, in {}:\n  {}\n\n\
         To replace an older registration:\n  \
         Claude Code: first run {claude_removal}\n  \
         Gemini CLI: run both commands again\n  \
         Codex: put these lines in place of the old [mcp_servers.okstra] table\n\n\
         Next: restart the agent, and tell it what you want to discuss.",
        codex.file,
        codex.text.replace('\n', "\n  ")
    )
}
