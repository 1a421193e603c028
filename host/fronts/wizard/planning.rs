//! The questions for a task that workers are to plan and build.

use super::question::{Answers, Choice, Halt, WizardQuestion};
use super::{CONTINUE, DIRECT, Offer, Wizard, workers_in};
use crate::app::lifecycle::{Flags, Lifecycle};
use crate::client::briefs::Brief;
use crate::client::task::Task;
use crate::fronts::terminal::messages;
use crate::model::lifecycle::TaskStatus;

pub const ROSTER_QUESTION: &str = "run-roster";

impl Wizard {
    /// It calls no worker and consents to no command. Both are left to `okstra run`.
    pub(super) fn start_planning(
        &self,
        offer: &Offer,
        task: &Task,
        answers: &mut Answers,
    ) -> Result<TaskStatus, Halt> {
        let status = Lifecycle::of(task.clone(), &messages::warn)?.status();
        let is_started = status.is_ok_and(|status| status.roster.is_some());
        let mut flags = work(offer, task, is_started, answers)?;
        let roster = WizardQuestion {
            id: ROSTER_QUESTION,
            prompt: "Who analyses, plans and builds?",
            ..self.roster_question(is_started)?
        };
        flags.workers = workers_in(&answers.last(roster)?);
        let typed = format!("{}:{}", task.key.group, task.key.task);
        Ok(Lifecycle::start(&self.project, Some(&typed), &flags, &messages::warn)?.1)
    }
}

/// The flags that say what the task is to do.
fn work(offer: &Offer, task: &Task, is_started: bool, answers: &mut Answers) -> Result<Flags, Halt> {
    let continuing = is_started.then(|| Choice::new(CONTINUE, "go on with what this task has"));
    let choices =
        continuing.into_iter().chain(offer.brief_choices()).chain([Choice::new(DIRECT, "a description")]);
    let own_brief = offer.brief_of(task).map(Brief::path);
    let question =
        WizardQuestion::new("run-from", "What should the workers plan and build?", choices.collect())
            .or_typed("a brief's path")
            .preferring((!is_started).then(|| own_brief.unwrap_or(DIRECT.into())));
    Ok(match answers.to(question)?.as_str() {
        CONTINUE if is_started => Flags::default(),
        DIRECT => {
            let question =
                WizardQuestion::new("about", "What is to be done?", Vec::new()).or_typed("a description");
            Flags { about: Some(answers.to(question)?), ..Flags::default() }
        }
        path => Flags { brief: Some(path.into()), ..Flags::default() },
    })
}
