//! The decisions that a lead passes on from the user, as it does their answers in a discussion.

use super::answers::{Decision, Said};
use super::background::at_work;
use super::opening::{TaskName, Tasks, Which};
use crate::base::error::{Error, Result};
use crate::base::text::{count, same_name};
use crate::client::Rewrite;
use crate::fronts::mcp::calls::arguments;
use crate::fronts::mcp::inputs::given;
use crate::model::LinkState;
use crate::model::lifecycle::TaskStatus;

arguments! {
    pub struct Answer {
        #[serde(default)]
        task: TaskName,
        /// The question's id, such as QU-0001.
        question: String,
        /// The user's own words.
        text: Option<String>,
        /// The number of the option that the user chose, from 1.
        option: Option<u32>,
    }

    pub struct Select {
        #[serde(default)]
        task: TaskName,
        /// The option's number, from 1.
        option: u32,
    }

    pub struct Reject {
        #[serde(default)]
        task: TaskName,
        /// What the planner should change, in the user's words.
        text: String,
    }

    pub struct ReviewImpact {
        #[serde(default)]
        task: TaskName,
        /// To adopt the newer revision is to have the plan amended. To keep is to go on with the brief as it is.
        #[schemars(extend("enum" = ["adopt", "keep"]))]
        choice: String,
    }
}

impl Answer {
    pub fn run(self, tasks: &Tasks) -> Result<Decision> {
        tasks.deciding(self.task.typed(), |lifecycle| {
            let text = match (given(&self.text), self.option) {
                (Some(text), None) => text.into(),
                (None, Some(number)) => self.text_of_option(number, lifecycle.status()?)?,
                _ => return Err(Error::usage("Give exactly one of text and option.")),
            };
            lifecycle.answer(&self.question, &text)?;
            Ok(Said::recorded("The answer is recorded."))
        })
    }

    fn text_of_option(&self, number: u32, status: TaskStatus) -> Result<String> {
        let id = &self.question;
        let open = status.next_question.filter(|open| same_name(&open.id.to_string(), id));
        let open =
            open.ok_or_else(|| Error::new("unknown-record", format!("The task does not wait for {id}.")))?;
        let chosen = (number as usize).checked_sub(1).and_then(|index| open.question.options.get(index));
        chosen.cloned().ok_or_else(|| Error::new("no-such-option", format!("{id} has no option {number}.")))
    }
}

impl Select {
    pub fn run(self, tasks: &Tasks) -> Result<Decision> {
        tasks.deciding(self.task.typed(), |lifecycle| {
            lifecycle.select(self.option)?;
            Ok(Said::recorded("The option is selected."))
        })
    }
}

impl Reject {
    pub fn run(self, tasks: &Tasks) -> Result<Decision> {
        tasks.deciding(self.task.typed(), |lifecycle| {
            lifecycle.reject(&self.text)?;
            Ok(Said::recorded("The plan is rejected."))
        })
    }
}

impl ReviewImpact {
    pub fn run(self, tasks: &Tasks) -> Result<Decision> {
        tasks.deciding(self.task.typed(), |lifecycle| {
            let impact = lifecycle.status()?.impact.filter(|it| it.state == LinkState::NeedsImpactReview);
            let (label, step) =
                impact.as_ref().and_then(|it| it.follow_up.as_ref().zip(it.next_steps.first())).ok_or_else(
                    || Error::new("nothing-to-resolve", "No newer revision waits for the user's choice."),
                )?;
            let (discussion, which) = lifecycle.follow_up_in(&step.task, label)?;
            discussion.apply(&which, self.choice.parse()?, &Rewrite::PLAIN)?;
            Ok(Said::recorded("The choice is recorded."))
        })
    }
}

pub fn clean(Which { task }: Which, tasks: &Tasks) -> Result<Decision> {
    tasks.deciding(task.typed(), |lifecycle| {
        if tasks.background.course_of(&lifecycle.task).is_working() {
            return Err(at_work(&lifecycle.task));
        }
        let removed = count(lifecycle.clean()?.removed.len(), "worktree");
        Ok(Said::recorded(&format!("Removed {removed}. The branches stay.")))
    })
}
