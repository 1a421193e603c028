//! `completions`.

use clap::{Args, Command, ValueEnum};
use serde_json::json;

use crate::fronts::terminal::output::Output;

#[derive(Args)]
#[command(after_help = "Examples:
  okstra completions bash > ~/.local/share/bash-completion/completions/okstra
  okstra completions zsh > ~/.zfunc/_okstra      # a folder of your fpath
  okstra completions fish > ~/.config/fish/completions/okstra.fish")]
pub struct Arguments {
    #[arg(value_enum, ignore_case = true)]
    shell: Shell,
}

#[derive(Clone, Copy, ValueEnum)]
enum Shell {
    Bash,
    Zsh,
    Fish,
}

impl Arguments {
    pub fn run(self, mut okstra: Command) -> Output {
        let shell = match self.shell {
            Shell::Bash => clap_complete::Shell::Bash,
            Shell::Zsh => clap_complete::Shell::Zsh,
            Shell::Fish => clap_complete::Shell::Fish,
        };
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut okstra, "okstra", &mut script);
        let script = String::from_utf8_lossy(&script);
        Output::new(json!({"shell": shell.to_string(), "script": script}), script)
    }
}
