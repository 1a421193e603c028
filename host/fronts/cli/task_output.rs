//! What the commands of a task share: naming it, and printing its status.

use super::arguments::Context;
use crate::app::lifecycle::Lifecycle;
use crate::base::error::Result;
use crate::fronts::terminal::messages;
use crate::fronts::terminal::output::Output;
use crate::fronts::wording::lifecycle as wording;
use crate::model::lifecycle::{Decided, TaskStatus};

#[derive(clap::Args)]
pub struct Named {
    /// project:group:task, group:task or task. Leave it out for the project's only one
    pub task: Option<String>,
}

impl Named {
    pub fn open(&self, context: &Context) -> Result<Lifecycle<'static>> {
        Lifecycle::open(&context.project()?, self.task.as_deref(), &messages::warn)
    }
}

pub fn output(status: &TaskStatus) -> Output {
    Output::of(status, format!("{}\n\n{}", wording::status(status), wording::ways_on(status)))
}

/// The status, after a line that says what was recorded.
pub fn decided(decided: &Decided, recorded: &str) -> Output {
    let mut output = output(&decided.status).with("created", decided.created);
    let resent = if decided.created { "" } else { " That was so already." };
    output.text = format!("{recorded}{resent}\n\n{}", output.text);
    output
}
