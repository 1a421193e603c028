//! The wizard's questions: task, start input and roster, and then the prepare that every front calls (DS-51).
//!
//! It keeps no state. [`Wizard::walk`] replays the answers so far, and stops at the first question without one,
//! so an abandoned wizard leaves nothing behind (DS-9).

mod step;
pub mod terminal;

use serde_json::Value;

pub use self::step::Step;
use self::step::{Answers, Choice, Halt};
use crate::app::prepare::{self, Roster};
use crate::base::disk;
use crate::base::error::Result;
use crate::client::briefs::{self, Brief};
use crate::client::json::Model;
use crate::client::project::Project;
use crate::client::task::Task;
use crate::workers::Workers;

pub const TASK_TYPES: [&str; 3] = [DISCUSSION, "requirements-discovery", "implementation-planning"];
const DISCUSSION: &str = "discussion";
const NEW_TASK: &str = "new";
const CONTINUE: &str = "continue";
const DIRECT: &str = "direct";
const DEFAULT_ROSTER: &str = "default";

pub struct Wizard {
    pub project: Project,
    pub task_type: Option<String>,
    pub lead: Option<String>,
}

pub enum Reached {
    /// With the answers before it. A choice made by its number is spelled out, because lists change.
    Question(Step, Vec<String>),
    Prepared(Value),
}

/// What the project offers to choose from.
struct Stock {
    discussions: Vec<Task>,
    briefs: Vec<Brief>,
}

impl Stock {
    fn has_discussion(&self, task: &Task) -> bool {
        self.discussions.iter().any(|it| it.key == task.key)
    }

    fn brief_choices(&self) -> impl Iterator<Item = Choice> {
        self.briefs.iter().map(|brief| Choice::new(brief.path(), "an existing brief"))
    }

    fn brief_of(&self, task: &Task) -> Option<&Brief> {
        self.briefs.iter().find(|brief| task.key.ends_with(&format!(":{}", task_of(brief))))
    }
}

fn task_of(brief: &Brief) -> String {
    format!("{}:{}", brief.group, brief.name)
}

impl Wizard {
    pub fn walk(&self, typed: &[String]) -> Result<Reached> {
        let mut answers = Answers::new(typed);
        match self.prepare(&mut answers) {
            Ok(run) => Ok(Reached::Prepared(run)),
            Err(Halt::Unanswered(step)) => Ok(Reached::Question(step, answers.taken)),
            Err(Halt::Refused(error)) => Err(error),
        }
    }

    fn prepare(&self, answers: &mut Answers) -> Result<Value, Halt> {
        let stock = Stock { discussions: self.project.discussions()?, briefs: briefs::list(&self.project)? };
        let task = match answers.to(self.task_step(&stock))? {
            typed if typed == NEW_TASK && self.may_discuss() => None,
            typed => Some(self.project.task_or_new(&typed)?),
        };
        if let Some(task) = &task {
            let task_type = self.task_type.clone().map_or_else(|| answers.to(type_step(&stock, task)), Ok)?;
            if task_type != DISCUSSION {
                let brief = answers.last(brief_step(&stock, task))?;
                return Ok(prepare::follow_up(task, &task_type, brief.as_ref())?);
            }
        }
        let continued = task.as_ref().filter(|task| stock.has_discussion(task));
        let start = start_input(&stock, continued, answers)?;
        let typed = answers.last(self.roster_step(continued.is_some())?)?;
        let specs = typed.split([' ', '\t', ',']).filter(|spec| !spec.is_empty() && typed != DEFAULT_ROSTER);
        let roster = Roster {
            workers: specs.map(String::from).collect(),
            lead: self.lead.clone(),
            ..Roster::default()
        };
        let task = task.map_or_else(|| self.project.new_task_for(&start), Ok)?;
        Ok(prepare::discussion(&task, &start, &roster)?)
    }

    fn may_discuss(&self) -> bool {
        self.task_type.as_deref().is_none_or(|task_type| task_type == DISCUSSION)
    }

    fn task_step(&self, stock: &Stock) -> Step {
        let mut choices = Vec::new();
        if self.may_discuss() {
            choices.push(Choice::new(NEW_TASK, "a new discussion, named after its start input"));
            choices.extend(stock.discussions.iter().map(|task| {
                Choice::new(
                    &task.key,
                    task.status().unwrap_or_default().maybe("phase").unwrap_or("unreadable"),
                )
            }));
        }
        if self.task_type.as_deref() != Some(DISCUSSION) {
            choices.extend(
                stock.briefs.iter().map(|brief| Choice::new(task_of(brief), "a follow-up with a brief")),
            );
        }
        Step::new("task", "Which task?", choices).or_typed("a task's name")
    }

    fn roster_step(&self, continues: bool) -> Result<Step> {
        let default = match continues {
            true => "the workers of the last run".into(),
            false => {
                let roster = Workers::load(&disk::home()?, &self.project.root)?.default_roster();
                roster.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
            }
        };
        Ok(Step::new("roster", "Who researches?", vec![Choice::new(DEFAULT_ROSTER, default)])
            .or_typed("one to five of claude, codex, gemini, scout or your own, each as NAME[:MODEL]"))
    }
}

fn type_step(stock: &Stock, task: &Task) -> Step {
    let meanings = ["settle what to build", "find what a brief leaves open", "plan the work of a brief"];
    let choices = TASK_TYPES.iter().zip(meanings).map(|(name, meaning)| Choice::new(*name, meaning));
    let is_follow_up = stock.brief_of(task).is_some() && !stock.has_discussion(task);
    Step::new("task-type", "What kind of run?", choices.collect())
        .preferring(is_follow_up.then(|| TASK_TYPES[1].into()))
}

fn brief_step(stock: &Stock, task: &Task) -> Step {
    Step::new("brief", "Which brief?", stock.brief_choices().collect())
        .or_typed("a brief's path")
        .preferring(stock.brief_of(task).map(Brief::path))
}

/// DS-10: to continue comes first, and direct input last.
fn start_input(stock: &Stock, continued: Option<&Task>, answers: &mut Answers) -> Result<String, Halt> {
    const FORMS: &str = "a description, a project file or a URL";
    let continuing = continued.map(|_| Choice::new(CONTINUE, "go on with this task's discussion"));
    let mut choices: Vec<_> = continuing.into_iter().chain(stock.brief_choices()).collect();
    if !choices.is_empty() {
        choices.push(Choice::new(DIRECT, FORMS));
        let step = Step::new("start-pick", "What does the discussion start from?", choices)
            .or_typed("the start input itself")
            .preferring(continued.is_none().then(|| DIRECT.into()));
        match (answers.to(step)?, continued) {
            (picked, Some(task)) if picked == CONTINUE => return Ok(task.key.clone()),
            (picked, _) if picked != DIRECT => return Ok(picked),
            _ => {}
        }
    }
    answers.to(Step::new("start", "What would you like to settle?", Vec::new()).or_typed(FORMS))
}
