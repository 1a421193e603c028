//! `okstra plan`.

use std::path::PathBuf;

use clap::Subcommand;
use serde_json::json;

use super::arguments::{Context, TextArg};
use super::task_output::{Named, decided};
use crate::app::lifecycle::Lifecycle;
use crate::app::prepare;
use crate::base::error::Result;
use crate::base::text;
use crate::client::task::Task;
use crate::fronts::terminal::messages;
use crate::fronts::terminal::output::Output;
use crate::model::{LinkState, NextStep, Standing, Step};

#[derive(Subcommand)]
pub enum PlanCommand {
    /// Show the latest plan: its stages, files, requirements, commands and open objections
    #[command(after_help = "Example:\n  okstra plan show limits-api")]
    Show(Named),
    /// Approve the latest plan
    #[command(after_help = "Example:\n  okstra plan approve limits-api")]
    Approve {
        #[command(flatten)]
        task: Named,
        /// Approve only the plan of this digest, which `plan show --json` gives
        #[arg(long)]
        digest: Option<String>,
    },
    /// Reject the plan. The next `okstra run` plans again, with your words
    #[command(after_help = "Example:\n  okstra plan reject limits-api --text 'Leave the admin routes alone'")]
    Reject {
        #[command(flatten)]
        task: Named,
        #[command(flatten)]
        text: TextArg,
    },
    /// Record a plan in prose as a new planning run. `okstra run` turns it into stages
    #[command(after_help = "Example:\n  okstra plan add limits-api --file plan.md")]
    Add {
        /// The follow-up's task
        task: String,
        /// The plan, or - for stdin
        #[arg(long, value_name = "PATH")]
        file: PathBuf,
    },
}

/// The links of this project's readable discussions that have the task as their target.
fn links_to(task: &Task) -> Result<Vec<Standing>> {
    let lists = task.project.discussions()?.into_iter().filter_map(|discussion| discussion.links().ok());
    Ok(lists.flat_map(|list| list.links).filter(|link| link.target.as_ref() == Some(&task.key)).collect())
}

impl PlanCommand {
    pub fn run(self, context: &Context) -> Result<Output> {
        match self {
            Self::Show(task) => show(&task.open(context)?.task),
            Self::Approve { task: Named { task: Some(typed) }, digest } => {
                approve(&Lifecycle::of(context.project()?.task(Some(&typed))?, &messages::warn)?, digest)
            }
            Self::Approve { task, digest } => approve(&task.open(context)?, digest),
            Self::Reject { task, text } => {
                Ok(decided(&task.open(context)?.reject(&text.read()?)?, "The plan is rejected."))
            }
            Self::Add { task, file } => {
                add(&context.project()?.task_or_new(&task)?, &text::read_argument(&file, text::LIMIT)?)
            }
        }
    }
}

fn show(task: &Task) -> Result<Output> {
    let shown = task.show_plan()?;
    let mut output = Output::of(&shown, &shown.text);
    if !shown.approved {
        output = output.next(Step::ApprovePlan.of(&task.key).command());
        let reject = task.key.lifecycle_command("plan reject", "--text 'WHAT TO CHANGE'");
        output.text.extend(shown.plan.is_some().then(|| format!("\n  or: {reject}")));
    }
    Ok(output)
}

fn approve(lifecycle: &Lifecycle, digest: Option<String>) -> Result<Output> {
    let approved = lifecycle.approve(digest.as_deref())?;
    let said = format!("Approved {}.", approved.run.plan_path);
    let mut output = decided(&approved.decided, &said);
    if let (Some(keys), serde_json::Value::Object(released)) =
        (output.json.as_object_mut(), json!(approved.run))
    {
        keys.extend(released);
    }
    if approved.decided.status.plan.is_some_and(|generated| generated.path == approved.run.plan_path) {
        return Ok(output);
    }
    // A plan in prose completes no amendment by itself.
    let waiting =
        links_to(&lifecycle.task)?.into_iter().filter(|link| link.state == LinkState::AmendmentPending);
    Ok(waiting
        .filter_map(|link| link.next_steps.first().map(NextStep::command))
        .fold(Output::new(output.json, said), Output::next))
}

fn add(task: &Task, plan: &str) -> Result<Output> {
    let added = prepare::add_plan(task, plan, &messages::warn)?;
    if added.run.name.sequence == 1 && links_to(task)?.is_empty() {
        messages::warn(&format!(
            "No discussion of this project has the follow-up {}. Is the name right?",
            task.key
        ));
    }
    Ok(Output::of(&added, format!("Recorded {}, not yet approved.", added.plan_path))
        .next(Step::ApprovePlan.of(&task.key).command()))
}
