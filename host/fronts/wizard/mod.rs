//! The wizard's questions: task, start input and roster, and then the prepare that every front calls (DS-51).
//! A task that is to be planned by workers ends in the start that `okstra run` makes.
//!
//! It keeps no state. [`Wizard::walk`] replays the answers so far, and stops at the first question without one,
//! so an abandoned wizard leaves nothing behind (DS-9).

pub mod interactive;
mod planning;
mod question;

pub use self::question::WizardQuestion;
use self::question::{Answers, Choice, Halt};
use super::terminal::messages;
use crate::app::prepare::{self, Prepared, Roster};
use crate::base::disk;
use crate::base::error::{Error, Result};
use crate::client::briefs::{self, Brief};
use crate::client::project::Project;
use crate::client::task::Task;
use crate::model::TaskType;
use crate::model::lifecycle::TaskStatus;
use crate::workers::Workers;

const NEW_TASK: &str = "new";
const CONTINUE: &str = "continue";
const DIRECT: &str = "direct";
const RUN: &str = "run";
const DEFAULT_ROSTER: &str = "default";

pub struct Wizard {
    pub project: Project,
    pub task_type: Option<TaskType>,
    pub lead: Option<String>,
}

pub enum Reached {
    /// With the answers before it. A choice made by its number is spelled out, because lists change.
    Question(WizardQuestion, Vec<String>),
    Done(Outcome),
}

pub enum Outcome {
    Prepared(Prepared),
    /// No worker has been called yet.
    Started(Box<TaskStatus>),
}

/// What the project offers to choose from.
struct Offer {
    discussions: Vec<Task>,
    briefs: Vec<Brief>,
}

impl Offer {
    fn has_discussion(&self, task: &Task) -> bool {
        self.discussions.iter().any(|it| it.key == task.key)
    }

    fn brief_choices(&self) -> impl Iterator<Item = Choice> {
        self.briefs.iter().map(|brief| Choice::new(brief.path(), "an existing brief"))
    }

    fn brief_of(&self, task: &Task) -> Option<&Brief> {
        self.briefs.iter().find(|brief| format!("{}:{}", task.key.group, task.key.task) == task_of(brief))
    }
}

fn task_of(brief: &Brief) -> String {
    format!("{}:{}", brief.group, brief.name)
}

impl Wizard {
    pub fn walk(&self, typed: &[String]) -> Result<Reached> {
        let mut answers = Answers::new(typed);
        match self.prepare(&mut answers) {
            Ok(outcome) => Ok(Reached::Done(outcome)),
            Err(Halt::Unanswered(question)) => Ok(Reached::Question(question, answers.taken)),
            Err(Halt::Refused(error)) => Err(error),
        }
    }

    fn prepare(&self, answers: &mut Answers) -> Result<Outcome, Halt> {
        let offer = Offer { discussions: self.project.discussions()?, briefs: briefs::list(&self.project)? };
        let task = match answers.to(self.task_question(&offer))? {
            typed if typed == NEW_TASK && self.may_discuss() => None,
            typed => Some(self.project.task_or_new(&typed)?),
        };
        if let Some(task) = &task {
            let kind = match self.task_type {
                Some(given) => given.to_string(),
                None => answers.to(type_question(&offer, task))?,
            };
            if kind != TaskType::Discussion.to_string() {
                if self.lead.is_some() {
                    return Err(Error::usage("Only a discussion has a lead.")
                        .hint("Leave --lead out.")
                        .into());
                }
                if kind == RUN {
                    return Ok(Outcome::Started(self.start_planning(&offer, task, answers)?.into()));
                }
                let task_type = kind.parse().map_err(Error::from)?;
                let brief = answers.last(brief_question(&offer, task))?;
                let prepared = prepare::follow_up(task, task_type, brief.as_ref(), &messages::warn)?;
                return Ok(Outcome::Prepared(Prepared::FollowUp(prepared.into())));
            }
        }
        let continued = task.as_ref().filter(|task| offer.has_discussion(task));
        let start = start_input(&offer, continued, answers)?;
        let typed = answers.last(self.roster_question(continued.is_some())?)?;
        let roster = Roster {
            editor: None,
            workers: workers_in(&typed),
            lead: self.lead.clone(),
            ..Roster::default()
        };
        let prepared = match task {
            Some(task) => prepare::discussion(&task, &start, &roster, &messages::warn)?,
            None => prepare::new_discussion(&self.project, &start, &roster, &messages::warn)?.1,
        };
        Ok(Outcome::Prepared(Prepared::Discussion(prepared.into())))
    }

    fn may_discuss(&self) -> bool {
        self.task_type.is_none_or(|task_type| task_type == TaskType::Discussion)
    }

    fn task_question(&self, offer: &Offer) -> WizardQuestion {
        let mut choices = Vec::new();
        if self.may_discuss() {
            choices.push(Choice::new(NEW_TASK, "a new discussion, named after its start input"));
            choices.extend(offer.discussions.iter().map(|task| match task.status() {
                Ok(status) => Choice::new(status.named_key().shown(), status.phase.to_string()),
                Err(_) => Choice::new(task.key.to_string(), "unreadable"),
            }));
        }
        if self.task_type != Some(TaskType::Discussion) {
            choices.extend(
                offer.briefs.iter().map(|brief| Choice::new(task_of(brief), "a follow-up with a brief")),
            );
        }
        WizardQuestion::new("task", "Which task?", choices).or_typed("a task's name")
    }

    fn roster_question(&self, continues: bool) -> Result<WizardQuestion> {
        let default = if continues {
            "the workers of the last run".into()
        } else {
            let roster = Workers::load(&disk::home()?, &self.project.root)?.default_roster();
            roster.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
        };
        Ok(WizardQuestion::new("roster", "Who researches?", vec![Choice::new(DEFAULT_ROSTER, default)])
            .or_typed("one to five workers that `okstra doctor` lists, each as NAME[:MODEL]"))
    }
}

/// Empty for the default roster.
fn workers_in(typed: &str) -> Vec<String> {
    let specs = typed.split([' ', '\t', ',']).filter(|spec| !spec.is_empty() && typed != DEFAULT_ROSTER);
    specs.map(String::from).collect()
}

fn type_question(offer: &Offer, task: &Task) -> WizardQuestion {
    let meanings = [
        (TaskType::Discussion, "settle what to build"),
        (TaskType::Discovery, "find what a brief leaves open"),
        (TaskType::Planning, "plan the work of a brief"),
    ];
    let choices =
        meanings.into_iter().map(|(task_type, meaning)| Choice::new(task_type.to_string(), meaning));
    // It comes last, so that the other choices keep their numbers.
    let run =
        (!offer.has_discussion(task)).then(|| Choice::new(RUN, "have workers plan, build and verify it"));
    let is_follow_up = offer.brief_of(task).is_some() && !offer.has_discussion(task);
    WizardQuestion::new("task-type", "What kind of run?", choices.chain(run).collect())
        .preferring(is_follow_up.then(|| TaskType::Discovery.to_string()))
}

fn brief_question(offer: &Offer, task: &Task) -> WizardQuestion {
    WizardQuestion::new("brief", "Which brief?", offer.brief_choices().collect())
        .or_typed("a brief's path")
        .preferring(offer.brief_of(task).map(Brief::path))
}

/// DS-10: to continue comes first, and direct input last.
fn start_input(offer: &Offer, continued: Option<&Task>, answers: &mut Answers) -> Result<String, Halt> {
    const FORMS: &str = "a description, a project file or a URL";
    let continuing = continued.map(|_| Choice::new(CONTINUE, "go on with this task's discussion"));
    let mut choices: Vec<_> = continuing.into_iter().chain(offer.brief_choices()).collect();
    if !choices.is_empty() {
        choices.push(Choice::new(DIRECT, FORMS));
        let question = WizardQuestion::new("start-pick", "What does the discussion start from?", choices)
            .or_typed("the start input itself")
            .preferring(continued.is_none().then(|| DIRECT.into()));
        match (answers.to(question)?, continued) {
            (picked, Some(task)) if picked == CONTINUE => return Ok(task.key.to_string()),
            (picked, _) if picked != DIRECT => return Ok(picked),
            _ => {}
        }
    }
    answers.to(WizardQuestion::new("start", "What would you like to settle?", Vec::new()).or_typed(FORMS))
}
