//! The command line. A handler resolves its arguments, calls the component and words the answer; it holds no rule.

mod arguments;
mod completions;
mod component;
mod convergence;
mod discussion;
mod doctor;
mod files;
mod handoff;
mod help;
mod install;
mod looking_back;
mod manager;
mod memory;
#[cfg(test)]
mod over_mcp;
mod plan;
mod prepare;
mod report;
mod review;
mod run;
mod runs;
mod status;
mod task;
mod task_flags;
mod task_output;
mod task_report;
mod team;
mod usage;
mod wizard;
mod worker;

use std::io::Write;
use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use serde_json::json;

use self::arguments::Context;
use super::terminal::messages;
use super::terminal::output::Output;
use super::{discuss, mcp};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::client::pure;

/// Settle what to build: agents research and refute, you decide, and follow-ups stay pinned to the result.
#[derive(Parser)]
#[command(name = "okstra", version = component::VERSION, max_term_width = 100)]
#[command(after_help = "Start with:\n  okstra discuss 'Limit how often a client may call the API'")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    context: Context,
}

#[derive(Subcommand)]
enum Command {
    /// Hold a discussion in the terminal, from an idea to a revision and its briefs
    Discuss(discuss::Arguments),
    /// Plan a brief or a description, build the plan that you approve, and verify the result
    Run(run::Arguments),
    /// Judge a branch that anybody wrote against a brief's requirements
    Review(review::Arguments),
    /// Show every task of the project, and what waits for you
    Status(status::Arguments),
    /// Read or change a discussion, one step at a time
    #[command(subcommand)]
    Discussion(discussion::Verb),
    /// Show which agents and which sandbox are usable
    #[command(after_help = "Example:\n  okstra doctor")]
    Doctor,
    /// Give Claude Code, Codex and Gemini CLI the skill to lead a discussion
    Install(install::Arguments),
    /// Serve the project's discussions to an agent, over MCP on stdio
    #[command(after_help = "Example:\n  okstra mcp --project-root ~/shop")]
    Mcp,
    /// Choose a task, a start input and workers, and prepare their run
    Wizard(wizard::Arguments),
    /// Print a shell's completion script
    Completions(completions::Arguments),
    /// Prepare a run of a discussion, or of a follow-up from its brief
    Prepare(prepare::Arguments),
    /// Show where a task stands, decide what it waits for, or hand it off
    #[command(subcommand)]
    Task(task::TaskCommand),
    /// Show, approve or reject a task's plan, or add your own
    #[command(subcommand)]
    Plan(plan::PlanCommand),
    /// Check a follow-up brief
    ValidateBrief(files::ValidateBrief),
    /// Run workers, or record a lead's own sessions
    #[command(subcommand)]
    Worker(worker::Worker),
    /// Close the panes that show the workers
    #[command(subcommand)]
    Team(team::Team),
    /// Drive the refutation of a cycle step by step
    #[command(subcommand)]
    Convergence(convergence::Convergence),
    /// Assemble a run's final report
    #[command(subcommand)]
    Report(report::Report),
    /// Check a finished run, and settle its row in the run index
    #[command(after_help = "Example:\n  okstra validate-run limits")]
    ValidateRun(arguments::TaskArg),
    /// Follow discussions and their follow-ups across projects
    #[command(subcommand)]
    Manager(manager::Manager),
    /// Keep and find decisions across projects
    #[command(subcommand)]
    Memory(memory::MemoryCommand),
    /// List runs across projects
    Runs(runs::RunsArgs),
    /// Show the workers' tokens, time and cost
    UsageReport(usage::Arguments),
    /// Show which runs went wrong, why, and what to do
    RunAudit(looking_back::RunAuditArgs),
    /// List the workers' logs beside their prompts, the largest first
    LogReport(looking_back::LogReportArgs),
    /// Pack a task's records and logs for a bug report, with secrets masked
    ErrorZip(looking_back::ErrorZipArgs),
    /// Rebuild a discussion, or a task's status, from its log alone
    Replay(files::Replay),
    /// Take the WebAssembly component out, to run it in another host
    #[command(subcommand)]
    Component(component::Component),
}

impl Command {
    /// A new command refuses `--run-manifest` until it is listed here.
    fn works_under_a_run(&self) -> bool {
        matches!(
            self,
            Self::Discussion(_)
                | Self::Worker(_)
                | Self::Convergence(_)
                | Self::Report(_)
                | Self::ValidateRun(_)
                | Self::UsageReport(_)
                | Self::RunAudit(_)
        )
    }
}

fn run(Cli { command, context }: Cli) -> Result<Output> {
    if !command.works_under_a_run() {
        context.refuse_run_manifest()?;
    }
    match command {
        Command::Discuss(arguments) => discuss::run(&context.project()?, arguments, context.json),
        Command::Status(arguments) => arguments.run(&context.project()?),
        Command::Discussion(verb) => verb.run(&context),
        Command::Doctor => doctor::run(&context.project()?.root),
        Command::Install(arguments) => arguments.run(&context),
        Command::Mcp => {
            crate::app::install::gemini_extension::restart_without_empty_variables()?;
            mcp::serve(context.project()?).map(|()| Output::verbatim(String::new()))
        }
        Command::Wizard(arguments) => arguments.run(&context),
        Command::Completions(arguments) => Ok(arguments.run(team::with_panes_flag(Cli::command()))),
        Command::Prepare(arguments) => arguments.run(&context),
        Command::Run(arguments) => arguments.run(&context),
        Command::Review(arguments) => arguments.run(&context),
        Command::Task(command) => command.run(&context),
        Command::Plan(plan) => plan.run(&context),
        Command::ValidateBrief(arguments) => arguments.run(&context),
        Command::Worker(worker) => worker.run(&context),
        Command::Team(command) => command.run(&context),
        Command::Convergence(step) => step.run(&context),
        Command::Report(command) => command.run(&context),
        Command::ValidateRun(task) => report::validate_run(&report::task_with_runs(&context, &task)?),
        Command::Manager(command) => command.run(&context),
        Command::Memory(command) => memory::run(command, &context, &pure::secret_kinds),
        Command::Runs(arguments) => runs::run(arguments, &context),
        Command::UsageReport(arguments) => arguments.run(&context),
        Command::RunAudit(arguments) => arguments.run(&context),
        Command::LogReport(arguments) => arguments.run(&context),
        Command::ErrorZip(arguments) => arguments.run(&context),
        Command::Replay(arguments) => arguments.run(&context),
        Command::Component(command) => command.run(),
    }
}

/// `okstra check` means `okstra discussion check`.
fn point_to_verb(mut misuse: clap::Error) -> clap::Error {
    if let Some(ContextValue::String(word)) = misuse.get(ContextKind::InvalidSubcommand)
        && discussion::Verb::has_subcommand(word)
    {
        let tip = format!("did you mean 'okstra discussion {word}'?");
        misuse.remove(ContextKind::SuggestedSubcommand);
        misuse.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    misuse
}

/// The `okstra` binary.
pub fn main() -> ExitCode {
    let commands = || team::with_panes_flag(Cli::command());
    // Laying out the help takes time, so it waits until clap has something to print.
    let matches = commands().try_get_matches().or_else(|_| help::arranged(commands()).try_get_matches());
    let matches = matches.map_err(point_to_verb).inspect(team::take_panes_flag);
    let (as_json, outcome) = match matches.and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => (cli.context.json, run(cli)),
        Err(misuse) if misuse.use_stderr() && std::env::args_os().any(|argument| argument == "--json") => {
            let message = misuse.to_string();
            let cause = message.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
            (true, Err(Error::usage(cause).hint("Add --help to see the command's flags.")))
        }
        Err(misuse) => misuse.exit(),
    };
    let (printed, exit_status) = match outcome {
        Ok(output) if output.verbatim => (output.text, output.exit_status),
        Ok(output) if as_json => (format!("{}\n", output.json), output.exit_status),
        Ok(output) if output.text.is_empty() => (output.text, output.exit_status),
        Ok(output) => (text::for_terminal(output.text.trim_end()) + "\n", output.exit_status),
        Err(error) if as_json => (format!("{}\n", json!({ "error": error })), error.exit_status()),
        Err(error) => {
            let hints: String = error.hints.iter().map(|hint| format!("\nhint: {hint}")).collect();
            messages::tell(&format!("error: {}{hints}", error.message));
            (String::new(), error.exit_status())
        }
    };
    let mut stdout = std::io::stdout();
    let written = stdout.write_all(printed.as_bytes()).and_then(|()| stdout.flush());
    team::say_how_to_close_panes();
    match written {
        // A reader such as `head` may leave early.
        Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => {
            messages::tell(&format!("error: Cannot print the answer: {cause}."));
            ExitCode::from(3)
        }
        _ => ExitCode::from(exit_status),
    }
}
