//! The user's consent to a hand-off. What is sent is the order that their form showed.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::background::{Order, Part};
use super::consent::{Terms, Wish};
use super::job::Job;
use super::opening::{TaskName, Tasks, inside_the_project};
use crate::app::lifecycle::Lifecycle;
use crate::base::error::{Error, Result};
use crate::base::text::{self, join, shell_word};
use crate::fronts::mcp::calls::arguments;
use crate::fronts::mcp::inputs::given;
use crate::model::lifecycle::{HandoffAction, HandoffOrder, HandoffRequest};

/// The form has used up some of the client's patience. A slower push goes on, and `run` follows it.
const PATIENCE: Duration = Duration::from_secs(20);

arguments! {
    pub struct HandOff {
        #[serde(default)]
        task: TaskName,
        /// To keep the branch here, to push it, or to push it and open a pull request.
        #[schemars(extend("enum" = ["keep", "push", "pr"]))]
        action: String,
        /// Only these stages, once run has verified them. By default the whole task.
        #[serde(default)]
        stages: Vec<u32>,
        /// The pull request's base; by default the branch that the task started from.
        base: Option<String>,
        /// By default the task's subject.
        title: Option<String>,
        /// A file of the project, as the body in place of okstra's table of evidence.
        body_file: Option<String>,
    }
}

impl Wish for HandOff {
    fn task(&self) -> &TaskName {
        &self.task
    }

    fn part(&self) -> Option<Part> {
        Some(Part::of_stages(&self.stages))
    }

    fn terms(&self, lifecycle: &Lifecycle) -> Result<Terms> {
        let action = self.action.parse()?;
        if action != HandoffAction::Pr && given(&self.title).or(given(&self.body_file)).is_some() {
            return Err(Error::usage("Only a pull request has a title and a body."));
        }
        let body_file = given(&self.body_file).map(|path| inside_the_project(&lifecycle.task.project, path));
        let body_file = body_file.transpose()?;
        let order = lifecycle.prepare_handoff(&HandoffRequest {
            action,
            base: given(&self.base).map(String::from),
            title: given(&self.title).map(String::from),
            body: body_file.as_deref().map(text::read_file).transpose()?,
            commit: None,
        })?;
        let mut flags = flags_of(&order);
        flags.extend(body_file.map(|path| format!("--body-file={}", shell_word(&path.to_string_lossy()))));
        let part = Part::of_stages(&self.stages);
        Ok(Terms {
            review: describe(lifecycle, &order)?,
            agreement: match order.action {
                HandoffAction::Keep => "Keep this commit on its branch",
                HandoffAction::Push => "Push this commit",
                HandoffAction::Pr => "Push this commit and open this pull request",
            },
            verb: "task handoff",
            flags: flags.join(" "),
            grant: Box::new(move |lifecycle, tasks| send(lifecycle, tasks, part, order)),
        })
    }
}

/// `--commit` makes the command refuse once another commit has been verified.
fn flags_of(order: &HandoffOrder) -> Vec<String> {
    let mut flags = vec![format!("--action {} --commit {}", order.action, order.commit)];
    flags.extend(order.stages.iter().map(|stage| format!("--stage {stage}")));
    if order.action == HandoffAction::Pr {
        flags.extend(order.base.as_ref().map(|base| format!("--base={}", shell_word(base))));
        flags.push(format!("--title={}", shell_word(&order.title)));
    }
    flags
}

fn describe(lifecycle: &Lifecycle, order: &HandoffOrder) -> Result<String> {
    let task = lifecycle.task.key.shown();
    let what = match &order.stages[..] {
        [] => task.to_string(),
        [stage] => format!("stage {stage} of {task}"),
        stages => format!("the stages {} of {task}", join(stages, ", ")),
    };
    let destination = lifecycle.handoff_destination(order)?.join("\n");
    let mut review = format!("Hand off {what}?\n\nCommit: {}\n{destination}", order.commit);
    if order.action == HandoffAction::Pr {
        review += &format!("\n\nTitle: {}\n\n{}", order.title, order.body.trim_end());
    }
    Ok(review)
}

/// It is long work, since a `pre-push` hook may run all the project's tests.
fn send(lifecycle: &Lifecycle, tasks: &Tasks, part: Part, order: HandoffOrder) -> Result<()> {
    let hand_off =
        move |lifecycle: &Lifecycle, job: &Job| lifecycle.hand_off(&order, &job.cancelled).map(drop);
    let (job, following) = tasks.background.begin(&lifecycle.task, Order::of(part), hand_off)?;
    following.wait(PATIENCE, &AtomicBool::new(false), |_| {});
    job.tell_ending()
}
