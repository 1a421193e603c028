//! Holds the command line against what the MCP server reaches, so that a new command is not forgotten there.

use clap::{Command, CommandFactory};

use super::Cli;
use crate::fronts::mcp::reached_commands;

/// Each command that does something, by its words after `okstra`.
fn leaves(parent: &Command, above: &str) -> Vec<(String, Command)> {
    let shown = parent.get_subcommands().filter(|it| !it.is_hide_set() && it.get_name() != "help");
    let with_those_below = |command: &Command| {
        let words = format!("{above} {}", command.get_name()).trim_start().to_string();
        if command.has_subcommands() { leaves(command, &words) } else { vec![(words, command.clone())] }
    };
    shown.flat_map(with_those_below).collect()
}

#[test]
fn every_command_has_a_tool_or_a_reason_in_the_manual() {
    let mut root = Cli::command();
    root.build();
    let (commands, reached) = (leaves(&root, ""), reached_commands());
    let manual = include_str!("../../../docs/agents.md");
    let reasons = manual.split("### Only in a terminal").nth(1).unwrap().split("\n#").next().unwrap();

    for (words, _) in &commands {
        let has_a_tool = reached.iter().any(|(reached, _)| reached == words);
        assert!(has_a_tool || reasons.contains(&format!("`{words}`")), "No tool reaches `{words}`.");
    }
    for (words, flags) in &reached {
        let (_, command) = commands.iter().find(|(known, _)| known == words).expect(words);
        for flag in flags {
            let is_known = command.get_arguments().any(|it| it.get_long() == flag.strip_prefix("--"));
            assert!(is_known, "`{words}` has no {flag}.");
        }
    }
}
