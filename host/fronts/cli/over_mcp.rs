//! Holds the command line against what the MCP server reaches, so that a new command or flag is not forgotten there.

use clap::{Command, CommandFactory};

use super::Cli;
use crate::fronts::mcp::{commands_of_actions, commands_of_tools};

/// Each command that does something, by its words after `okstra`.
fn leaves(parent: &Command, above: &str) -> Vec<(String, Command)> {
    let shown = parent.get_subcommands().filter(|it| !it.is_hide_set() && it.get_name() != "help");
    let with_those_below = |command: &Command| {
        let words = format!("{above} {}", command.get_name()).trim_start().to_string();
        if command.has_subcommands() { leaves(command, &words) } else { vec![(words, command.clone())] }
    };
    shown.flat_map(with_those_below).collect()
}

fn commands() -> Vec<(String, Command)> {
    let mut root = Cli::command();
    root.build();
    leaves(&root, "")
}

/// What the first column of a table in the manual has as code: a command, a flag, or a command's last words with flags.
fn listed_under(heading: &str) -> Vec<&'static str> {
    let manual = include_str!("../../../docs/agents.md");
    let section = manual.split(heading).nth(1).expect(heading).split("\n#").next().unwrap();
    let cells = section.lines().filter_map(|row| row.split('|').nth(1));
    cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect()
}

fn names_the_flag(listed: &str, words: &str, flag: &str) -> bool {
    let (flags, verbs): (Vec<_>, Vec<_>) = listed.split(' ').partition(|word| word.starts_with("--"));
    flags.contains(&flag) && words.split(' ').collect::<Vec<_>>().ends_with(&verbs)
}

/// As `maxCalls` stands for `--max-calls`, and `workers` for `--worker`.
fn stands_for(argument: &str, flag: &str) -> bool {
    let (argument, flag) = (argument.to_lowercase(), flag.replace('-', ""));
    argument == flag || argument == flag + "s"
}

#[test]
fn every_command_and_flag_has_a_tool_or_a_reason_in_the_manual() {
    let (of_actions, of_tools) = (commands_of_actions(), commands_of_tools());
    let (reasons, renamed) =
        (listed_under("### Only in a terminal"), listed_under("### Flags by another name"));
    let mut unreached = Vec::new();

    for (words, command) in commands().iter().filter(|(words, _)| !reasons.contains(&words.as_str())) {
        let actions: Vec<_> = of_actions.iter().filter(|(reached, _)| reached == words).collect();
        let tools: Vec<_> = of_tools.iter().filter(|(reached, _)| reached == words).collect();
        if actions.is_empty() && tools.is_empty() {
            unreached.push(words.clone());
        }
        let shown = command.get_arguments().filter(|it| !it.is_hide_set());
        for flag in shown.filter_map(|it| it.get_long()).map(|long| format!("--{long}")) {
            let is_reached = ["--help", "--json"].contains(&flag.as_str())
                || actions.iter().any(|(_, flags)| flags.contains(&flag.as_str()))
                || tools.iter().any(|(_, arguments)| arguments.iter().any(|it| stands_for(it, &flag)))
                || reasons.iter().chain(&renamed).any(|listed| names_the_flag(listed, words, &flag));
            if !is_reached {
                unreached.push(format!("{words} {flag}"));
            }
        }
    }
    assert!(
        unreached.is_empty(),
        "No tool reaches these, and docs/agents.md does not say why: {unreached:#?}"
    );
}

#[test]
fn every_command_and_flag_that_a_tool_stands_for_exists() {
    let commands = commands();
    let of_tools = commands_of_tools().into_iter().map(|(words, _)| (words.to_string(), Vec::new()));

    for (words, flags) in commands_of_actions().into_iter().chain(of_tools) {
        let (_, command) = commands.iter().find(|(known, _)| *known == words).expect(&words);
        for flag in flags {
            let is_known = command.get_arguments().any(|it| it.get_long() == flag.strip_prefix("--"));
            assert!(is_known, "`{words}` has no {flag}.");
        }
    }
}
