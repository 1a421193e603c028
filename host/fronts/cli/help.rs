//! The layout of `--help`: commands in groups, and examples that can be pasted.

use clap::Command;

/// A heading, and its commands. A command that no group names is listed last.
type Group = (&'static str, &'static str);

const TOP_LEVEL: [Group; 6] = [
    ("Start here", "discuss run review status discussion doctor"),
    ("From a coding agent", "install mcp wizard"),
    ("After a revision", "task plan validate-brief memory manager"),
    ("Look back", "runs usage-report run-audit log-report error-zip replay"),
    ("A run, step by step", "prepare worker team convergence report validate-run"),
    ("Set up and embed", "completions component"),
];

const DISCUSSION: [Group; 8] = [
    ("Read", "status draft record list overview report"),
    ("Record", "confirm-subject ask address answer decide supersede add-material settle-claim"),
    ("Research", "research recover cycle-open settle collect-answer cycle-close"),
    ("Requirements and scope", "propose accept add-requirement add-scope edit withdraw"),
    ("Publish", "confirm-completion revisions revision-show reopen memory-sync"),
    ("Follow up", "follow-up-brief confirm-brief export links impact apply complete-amendment retire"),
    ("Check", "check verify drift repair"),
    ("Tidy up", "rename discard restore"),
];

const WIDTH: usize = 100;

pub fn arranged(root: Command) -> Command {
    let groups: &[Group] = match root.get_name() {
        "okstra" => &TOP_LEVEL,
        "discussion" => &DISCUSSION,
        _ => &[],
    };
    let body = match groups {
        [] => "{all-args}".into(),
        _ => format!("{}{}\n{{options}}", listed(&root, groups), heading(&root, "Everywhere")),
    };
    // clap would wrap an `after_help`, and so cut a long example in two. It leaves a template's own text alone.
    let template =
        format!("{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{body}\n\n{}", examples(&root));
    root.help_template(template).mut_subcommands(arranged)
}

/// A command that only holds others borrows the examples of its first.
fn examples(command: &Command) -> String {
    let own = command.get_after_help().map(ToString::to_string);
    own.or_else(|| command.get_subcommands().next().map(examples)).unwrap_or_default()
}

fn heading(command: &Command, title: &str) -> String {
    let style = command.get_styles().get_header();
    format!("{style}{title}:{style:#}")
}

fn listed(parent: &Command, groups: &[Group]) -> String {
    let shown = || parent.get_subcommands().filter(|command| !command.is_hide_set());
    let column = shown().map(|command| command.get_name().len()).max().unwrap_or_default() + 2;
    let (literal, further) = (parent.get_styles().get_literal(), format!("\n  {:column$}", ""));
    let row = |command: &Command| {
        let about = command.get_about().map(ToString::to_string).unwrap_or_default();
        let about = textwrap::wrap(&about, WIDTH - column - 2).join(&further);
        format!("  {literal}{:column$}{literal:#}{about}\n", command.get_name())
    };
    let is_grouped = |command: &&Command| {
        groups.iter().flat_map(|(_, names)| names.split(' ')).any(|name| name == command.get_name())
    };
    let named = groups.iter().map(|(title, names)| {
        (*title, names.split(' ').filter_map(|name| parent.find_subcommand(name)).map(row).collect())
    });
    let others: String = shown().filter(|command| !is_grouped(command)).map(row).collect();
    named
        .chain([("More", others)])
        .filter(|(_, rows)| !rows.is_empty())
        .map(|(title, rows)| format!("{}\n{rows}\n", heading(parent, title)))
        .collect()
}
