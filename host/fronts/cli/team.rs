//! `team`, which closes the workers' panes, and `--panes`, which opens them.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Args, Command, Subcommand};

use super::arguments::Context;
use crate::app::team::{self, Closed, Closing, PaneRow};
use crate::base::error::Result;
use crate::base::text::{count, join};
use crate::fronts::terminal::output::Output;
use crate::fronts::terminal::{messages, viewer};
use crate::home::panes::PaneFolder;

const PANES: &str = "panes";

/// The commands that run workers.
const TAKE_PANES: [&str; 8] = [
    "okstra discuss",
    "okstra run",
    "okstra review",
    "okstra discussion research",
    "okstra discussion propose",
    "okstra worker dispatch",
    "okstra report finalize",
    "okstra task handoff",
];

#[derive(Subcommand)]
pub enum Team {
    /// Close the panes whose worker has finished
    #[command(after_help = "Examples:\n  okstra team reclaim --dry-run\n  okstra team reclaim limits")]
    Reclaim(Arguments),
    /// Close every pane that okstra has opened. A worker that still runs goes on without one
    #[command(after_help = "Example:\n  okstra team teardown --dry-run")]
    Teardown(Arguments),
    /// What okstra starts in a pane
    #[command(hide = true)]
    View { folder: PathBuf },
}

#[derive(Args)]
pub struct Arguments {
    /// Only this task's panes; by default all of the project's
    task: Option<String>,
    /// List the panes, and close none
    #[arg(long)]
    dry_run: bool,
}

impl Team {
    pub fn run(self, context: &Context) -> Result<Output> {
        let (arguments, closing) = match self {
            Self::Reclaim(arguments) => (arguments, Closing::Reclaim),
            Self::Teardown(arguments) => (arguments, Closing::Teardown),
            Self::View { folder } => {
                return viewer::view(&PaneFolder(folder)).map(|()| Output::verbatim(String::new()));
            }
        };
        let project = context.project()?;
        let task = arguments.task.map(|typed| project.task(Some(&typed))).transpose()?;
        let answer = team::close(&project, task.as_ref().map(|task| &task.key), closing, arguments.dry_run)?;
        Ok(Output::of(&answer, describe(&answer)))
    }
}

fn describe(answer: &Closed) -> String {
    if answer.closed.is_empty() && answer.kept.is_empty() {
        return "No pane is open.".into();
    }
    let (closes, keeps) = if answer.dry_run { ("Would close", "Would keep") } else { ("Closed", "Kept") };
    let lists =
        [(closes, &answer.closed), (keeps, &answer.kept)].into_iter().filter(|(_, rows)| !rows.is_empty());
    let list = |(verb, rows): (&str, &Vec<PaneRow>)| {
        format!("{verb} {}:\n{}", count(rows.len(), "pane"), join(rows.iter().map(row), "\n"))
    };
    join(lists.map(list), "\n")
}

fn row(pane: &PaneRow) -> String {
    let stage = pane.stage.map(|stage| format!(", stage {stage}")).unwrap_or_default();
    let state = if pane.working { "still working" } else { "finished" };
    format!("  {}  {} of {}{stage}: {state}", pane.pane_id, pane.worker, pane.task_key.name())
}

/// Gives `--panes` to the commands that run workers. The flag holds for the whole process, so no handler needs it.
pub fn with_panes_flag(root: Command) -> Command {
    fn add(command: Command, above: &str) -> Command {
        let path = format!("{above}{}", command.get_name());
        if !TAKE_PANES.contains(&path.as_str()) {
            return command.mut_subcommands(|below| add(below, &format!("{path} ")));
        }
        let help = "Inside tmux or cmux, show each worker's live log in a pane of its own";
        command
            .arg(Arg::new(PANES).long(PANES).action(ArgAction::SetTrue).help(help).help_heading(None::<&str>))
    }
    add(root, "")
}

pub fn take_panes_flag(matches: &ArgMatches) {
    match matches.subcommand() {
        Some((_, below)) => take_panes_flag(below),
        None if matches!(matches.try_get_one(PANES), Ok(Some(true))) => team::ask_for_panes(),
        None => {}
    }
}

/// The last line of a command that has used panes.
pub fn say_how_to_close_panes() {
    if team::has_shown_a_worker() {
        messages::tell("Close the workers' panes with: okstra team reclaim");
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn each_command_that_is_listed_exists_and_takes_the_flag() {
        let root = with_panes_flag(super::super::Cli::command());
        for path in TAKE_PANES {
            let command = path.split(' ').skip(1).try_fold(&root, |above, name| {
                above.get_subcommands().find(|below| below.get_name() == name)
            });
            let has_the_flag = |command: &Command| command.get_arguments().any(|it| it.get_id() == PANES);
            assert!(command.is_some_and(has_the_flag), "`{path}` has lost --panes. Was it renamed?");
        }
    }
}
