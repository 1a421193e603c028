//! Asks the user for their consent in a task, and records it only for what they read.

use rmcp::model::CallToolResponse;
use serde::de::DeserializeOwned;

use super::answers::{self, Said};
use super::background::Part;
use super::opening::{TaskName, Tasks, among_tasks};
use crate::app::lifecycle::Lifecycle;
use crate::base::error::{Error, Result};
use crate::base::text::{for_terminal, shell_word};
use crate::fronts::mcp::calls::ToolCall;
use crate::fronts::mcp::elicitation::{self, Form, FormReply};
use crate::fronts::mcp::fitting::{self, COMMAND_BYTES};
use crate::fronts::terminal::messages;
use crate::model::TaskKey;

/// The arguments of a tool that does nothing without the user's yes.
pub trait Wish: DeserializeOwned + Send + Sync + 'static {
    fn task(&self) -> &TaskName;
    fn open(&self, tasks: &Tasks) -> Result<Lifecycle<'static>> {
        tasks.open(self.task().typed(), &messages::warn)
    }
    /// The part that it names itself. Without one, it is about that of the task's last order.
    fn part(&self) -> Option<Part> {
        None
    }
    /// What the wish means for the task as it is now. It records nothing.
    fn terms(&self, lifecycle: &Lifecycle) -> Result<Terms>;
}

pub type Grant = Box<dyn FnOnce(&Lifecycle, &Tasks) -> Result<()> + Send + Sync>;

pub struct Terms {
    /// All that a yes allows. A form never cuts it.
    pub review: String,
    /// The label of the box that the user ticks.
    pub agreement: &'static str,
    /// With `flags`, the command by which the user gives the same consent in a terminal.
    pub verb: &'static str,
    pub flags: String,
    /// Does what the user has agreed to.
    pub grant: Grant,
}

struct Consent<Wished> {
    wish: Wished,
    tasks: Tasks,
    task: TaskKey,
    terms: Terms,
}

pub async fn ask<Wished: Wish>(call: ToolCall<'_>) -> Result<CallToolResponse> {
    let propose = among_tasks(&call, Consent::<Wished>::propose);
    elicitation::ask(call, propose).await
}

fn shown_terms(wish: &impl Wish, lifecycle: &Lifecycle) -> Result<Terms> {
    let terms = match wish.part() {
        Some(part) => wish.terms(&part.focus(Lifecycle::of(lifecycle.task.clone(), &messages::warn)?))?,
        None => wish.terms(lifecycle)?,
    };
    Ok(Terms { review: for_terminal(&terms.review), ..terms })
}

impl<Wished: Wish> Consent<Wished> {
    fn propose(wish: Wished, tasks: &Tasks) -> Result<Self> {
        let lifecycle = wish.open(tasks)?;
        let terms = shown_terms(&wish, &lifecycle)?;
        Ok(Self { wish, tasks: tasks.clone(), task: lifecycle.task.key.clone(), terms })
    }

    fn command(&self, verb: &str, flags: &str) -> String {
        let root = shell_word(&self.tasks.project.root.to_string_lossy());
        self.task.lifecycle_command(verb, format!("--project-root {root} {flags}"))
    }

    /// A command that agrees to nothing: `run` asks at the task's stop. A review has no such stop.
    fn command_that_asks(&self) -> String {
        if self.terms.verb == "review" {
            self.command("review", &self.terms.flags)
        } else {
            self.command("run", "")
        }
    }

    fn decide(self, lifecycle: &Lifecycle, reply: FormReply) -> Result<Said> {
        match reply {
            FormReply::Confirmed => {
                // The lead can go on working while the form is open, and so can the task.
                if shown_terms(&self.wish, lifecycle)?.review != self.terms.review {
                    return Err(Error::new("stale-form", "The task changed while the user read the form."));
                }
                (self.terms.grant)(lifecycle, &self.tasks)?;
                Ok(Said::recorded("The user agreed."))
            }
            // Some clients decline for the user when they run unattended.
            FormReply::NotConfirmed => {
                let message = format!(
                    "The user did not agree, so nothing is recorded. Ask what should change. If they saw no form, \
                     they can go on in their own terminal with: {}",
                    self.command_that_asks()
                );
                Ok(Said::not_recorded(&message))
            }
            FormReply::NotAsked => {
                let message = "This client could not ask the user, so nothing is recorded. Show them the review, and \
                               give them the command to run in their own terminal. Do not run it yourself.";
                let command = self.command(self.terms.verb, &self.terms.flags);
                if fitting::bytes_in(&command) > COMMAND_BYTES {
                    return Err(Error::new(
                        "too-large",
                        "The command for the user would be too long to pass on.",
                    )
                    .hint("Call again with a shorter text."));
                }
                Ok(Said {
                    command: Some(command),
                    review: Some(self.terms.review),
                    ..Said::not_recorded(message)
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
        let (tasks, typed) = (self.tasks.clone(), format!("{}:{}", self.task.group, self.task.task));
        tasks.deciding(Some(&typed), |lifecycle| self.decide(lifecycle, reply)).map(answers::answered)
    }
}
