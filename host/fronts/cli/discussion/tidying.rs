//! The verbs that rename a discussion, hide it and bring it back.

use clap::Subcommand;

use crate::base::error::Result;
use crate::fronts::cli::arguments::{Context, TaskArg};
use crate::fronts::terminal::output::Output;
use crate::fronts::wording::changes;
use crate::model::{Refiled, Standing, TaskKey};

#[derive(Subcommand)]
pub enum Verb {
    /// Give a discussion or a task a new name. The old one still finds it
    #[command(after_help = "Example:\n  okstra discussion rename limtis --name limits")]
    Rename {
        #[command(flatten)]
        task: TaskArg,
        #[arg(long, value_name = "NEW")]
        name: String,
    },
    /// Hide a discussion or a task. Nothing is deleted
    #[command(after_help = "Example:\n  okstra discussion discard limits --reason 'Begun twice'")]
    Discard {
        #[command(flatten)]
        task: TaskArg,
        #[arg(long, allow_hyphen_values = true)]
        reason: Option<String>,
    },
    /// Bring a discarded discussion or task back
    #[command(after_help = "Example:\n  okstra discussion restore limits")]
    Restore(TaskArg),
}

fn named_key(refiled: &Refiled) -> TaskKey {
    refiled.task_key.clone().named(Some(refiled.name.clone()))
}

fn dependants(refiled: &Refiled) -> String {
    if let Some(reason) = &refiled.follow_ups_unknown {
        return format!("Which follow-ups depend on it is unknown. {reason}");
    }
    if refiled.follow_ups.is_empty() {
        return "No follow-up depends on it.".into();
    }
    let row = |link: &Standing| {
        let project = link.target_project_root.as_ref().map(|root| format!(" in {root}")).unwrap_or_default();
        let file = link.brief_path.as_ref().or(link.paths.first()).cloned().unwrap_or_default();
        format!("  {}\n    {file}{project}\n", changes::headline(link))
    };
    format!(
        "These follow-ups depend on it. They stay pinned, and `check` covers them until they are retired:\n{}",
        refiled.follow_ups.iter().map(row).collect::<String>(),
    )
}

impl Verb {
    pub fn run(self, context: &Context) -> Result<Output> {
        let (refiled, text) = match self {
            Self::Rename { task, name } => {
                let refiled = context.task(&task)?.rename(&name)?;
                let (key, name) = (&refiled.task_key, &refiled.name);
                let text = if !refiled.created {
                    format!("It is already called {name}.")
                } else if *name == key.task {
                    format!("It is now called {name}.")
                } else {
                    format!(
                        "It is now called {name}. Its earlier names still find it.\n\
                         Its key stays {key}, because revisions and pins hold it."
                    )
                };
                (refiled, text)
            }
            Self::Discard { task, reason } => {
                let refiled = context.task(&task)?.discard(reason.as_deref())?;
                let (key, verb) =
                    (named_key(&refiled), if refiled.created { "Discarded" } else { "Already discarded:" });
                let undo = key.command("restore", "");
                let text = format!(
                    "{verb} {}. Nothing was deleted. To undo it: {undo}\n\n{}",
                    key.shown(),
                    dependants(&refiled)
                );
                (refiled, text)
            }
            Self::Restore(task) => {
                let refiled = context.task(&task)?.restore()?;
                let state = if refiled.created { "is back" } else { "is not discarded" };
                let text = format!("{} {state}.", named_key(&refiled).shown());
                (refiled, text)
            }
        };
        Ok(Output::of(&refiled, text).next_command(Some("okstra status".into())))
    }
}
