//! Asks the user for their consent in a task, and records it only for what they read.

use rmcp::model::CallToolResponse;
use serde::de::DeserializeOwned;

use super::answers::Decision;
use super::opening::{TaskName, deciding};
use crate::app::lifecycle::Lifecycle;
use crate::base::error::{Error, Result};
use crate::base::text::{for_terminal, shell_word};
use crate::client::project::Project;
use crate::fronts::mcp::calls::{self, ToolCall};
use crate::fronts::mcp::elicitation::{self, Form, FormReply};
use crate::fronts::terminal::messages;
use crate::model::TaskKey;
use crate::model::lifecycle::TaskStatus;

/// The arguments of a tool that does nothing without the user's yes.
pub trait Wish: DeserializeOwned + Send + Sync + 'static {
    fn task(&self) -> &TaskName;
    /// What the wish means for the task as it is now. It records nothing.
    fn terms(&self, lifecycle: &Lifecycle) -> Result<Terms>;
}

pub type Grant = Box<dyn FnOnce(&Lifecycle) -> Result<TaskStatus> + Send + Sync>;

pub struct Terms {
    /// All that a yes allows. It is never cut.
    pub review: String,
    /// The label of the box that the user ticks.
    pub agreement: &'static str,
    /// With `flags`, the command by which the user gives the same consent in a terminal.
    pub verb: &'static str,
    pub flags: String,
    /// Records the consent.
    pub grant: Grant,
}

struct Consent<Wished> {
    wish: Wished,
    project: Project,
    task: TaskKey,
    terms: Terms,
}

pub async fn ask<Wished: Wish>(call: ToolCall<'_>) -> Result<CallToolResponse> {
    elicitation::ask(call, Consent::<Wished>::propose).await
}

fn shown_terms(wish: &impl Wish, lifecycle: &Lifecycle) -> Result<Terms> {
    let terms = wish.terms(lifecycle)?;
    Ok(Terms { review: for_terminal(&terms.review), ..terms })
}

impl<Wished: Wish> Consent<Wished> {
    fn propose(wish: Wished, project: &Project) -> Result<Self> {
        let lifecycle = Lifecycle::open(project, wish.task().typed(), &messages::warn)?;
        let terms = shown_terms(&wish, &lifecycle)?;
        Ok(Self { wish, project: project.clone(), task: lifecycle.task.key.clone(), terms })
    }

    fn command(&self, verb: &str, flags: &str) -> String {
        let root = shell_word(&self.project.root.to_string_lossy());
        self.task.lifecycle_command(verb, format!("--project-root {root} {flags}"))
    }

    fn decide(self, lifecycle: &Lifecycle, reply: FormReply) -> Result<Decision> {
        match reply {
            FormReply::Confirmed => {
                // The lead can go on working while the form is open, and can edit which folders would be linked.
                if shown_terms(&self.wish, lifecycle)?.review != self.terms.review {
                    return Err(Error::new("stale-form", "The task changed while the user read the form."));
                }
                Ok(Decision::recorded("The user agreed.", (self.terms.grant)(lifecycle)?))
            }
            // Some clients decline for the user when they run unattended.
            FormReply::NotConfirmed => {
                let message = format!(
                    "The user did not agree, so nothing is recorded. Ask what should change. If they saw no form, \
                     they can go on in their own terminal with: {}",
                    self.command("run", "")
                );
                Ok(Decision::not_recorded(&message, lifecycle.status()?))
            }
            FormReply::NotAsked => {
                let message = "This client could not ask the user, so nothing is recorded. Show them the review, and \
                               give them the command to run in their own terminal. Do not run it yourself.";
                Ok(Decision {
                    command: Some(self.command(self.terms.verb, &self.terms.flags)),
                    review: Some(self.terms.review),
                    ..Decision::not_recorded(message, lifecycle.status()?)
                })
            }
        }
    }
}

impl<Wished: Wish> Form for Consent<Wished> {
    fn review(&self) -> &str {
        &self.terms.review
    }

    fn agreement(&self) -> &str {
        self.terms.agreement
    }

    fn conclude(self: Box<Self>, reply: FormReply) -> Result<CallToolResponse> {
        let (project, typed) = (self.project.clone(), format!("{}:{}", self.task.group, self.task.task));
        deciding(&project, Some(&typed), |lifecycle| self.decide(lifecycle, reply)).map(calls::answered)
    }
}
