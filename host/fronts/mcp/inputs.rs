//! The tools that answer at once: they read a discussion, or record one thing.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::answers::{self, Written};
use super::resources;
use super::tools::arguments;
use crate::app::prepare::{self, Roster};
use crate::base::error::{Error, Result};
use crate::client::json::Model;
use crate::client::project::Project;
use crate::client::task::{Task, call};
use crate::runtime::bindings::exported::follow_ups::{FollowUp, Rewrite};
use crate::runtime::bindings::exported::inputs::Reply;

/// The discussion's taskKey or name. Needed only where the project has several.
#[derive(Deserialize, JsonSchema)]
pub struct TaskName(String);

pub fn find(project: &Project, name: &Option<TaskName>) -> Result<Task> {
    project.task(name.as_ref().map(|name| name.0.as_str()))
}

arguments! {
    pub struct Which {
        task: Option<TaskName>,
    }

    pub struct Start {
        /// A description in the user's words, a file's path from the project's root, or a URL.
        start: String,
        /// A name without spaces. By default a new task is named after the start input.
        task: Option<String>,
        /// One to five of claude, codex, gemini, scout or the user's own, each as NAME[:MODEL]. Leave it out unless the user names them.
        #[serde(default)]
        workers: Vec<String>,
    }

    pub struct ConfirmSubject {
        task: Option<TaskName>,
        subject: String,
        /// What the discussion must settle.
        question: String,
    }

    pub struct Ask {
        task: Option<TaskName>,
        text: String,
        /// The id of the worker that the user wants to ask.
        to: Option<String>,
        /// Answers for the user to choose from.
        #[serde(default)]
        options: Vec<String>,
        /// The text of the option that you recommend.
        recommended: Option<String>,
    }

    pub struct Answer {
        task: Option<TaskName>,
        /// The question's id, such as Q-0001.
        question: String,
        /// The user's own words.
        text: Option<String>,
        /// The number of the option that the user chose, from 1.
        option: Option<u32>,
        /// The user goes with the recommended option.
        #[serde(default)]
        accept_recommendation: bool,
        /// The user leaves it open. The revision lists it as unverified.
        #[serde(default)]
        defer: bool,
    }

    pub struct Record {
        task: Option<TaskName>,
        kind: Kind,
        text: String,
        /// For a requirement: how it will be observed.
        verify: Option<String>,
        /// For a requirement: the label of the one follow-up that it is for. By default it is for all.
        applies_to: Option<String>,
    }

    pub struct Correct {
        task: Option<TaskName>,
        /// The record's id, such as N-0001.
        id: String,
        /// The new answer or decision.
        text: Option<String>,
        /// The user's reason.
        reason: String,
    }

    pub struct WriteBrief {
        task: Option<TaskName>,
        /// A label that requirements apply to. Where none has one, use `implementation`.
        follow_up: String,
    }

    pub struct Reopen {
        task: Option<TaskName>,
        /// The user's reason.
        reason: String,
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    Decision,
    Requirement,
    InScope,
    Excluded,
    Evidence,
    Alternative,
}

/// Models fill an optional text that they do not mean with an empty one.
fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|text| !text.is_empty())
}

fn write(
    project: &Project,
    name: &Option<TaskName>,
    record: impl FnOnce(&Task) -> Result<Value>,
) -> Result<Written> {
    let task = find(project, name)?;
    answers::with_question(&task, record(&task)?)
}

impl Which {
    pub fn status(self, project: &Project) -> Result<answers::Statuses> {
        let or_unknown = |task: &Task| {
            let unknown =
                |error: Error| json!({"taskKey": task.key, "phase": "unknown", "reason": error.message});
            task.status().unwrap_or_else(unknown)
        };
        let statuses = match self.task {
            Some(_) => vec![find(project, &self.task)?.status()?],
            None => project.discussions()?.iter().map(or_unknown).collect(),
        };
        Ok(answers::Statuses { discussions: statuses.into_iter().map(answers::of).collect::<Result<_>>()? })
    }

    pub fn draft(self, project: &Project) -> Result<answers::Draft> {
        answers::of(find(project, &self.task)?.draft()?)
    }
}

impl Start {
    /// `client` is the name that the MCP client gave itself.
    pub fn run(self, project: &Project, client: &str) -> Result<answers::Started> {
        let task = given(&self.task)
            .map_or_else(|| project.new_task_for(&self.start), |name| project.task_or_new(name))?;
        let lead = ["claude-code", "codex", "gemini"].into_iter().find(|lead| client.starts_with(lead));
        let roster = Roster {
            workers: self.workers,
            lead: Some(lead.unwrap_or("external").into()),
            ..Roster::default()
        };
        answers::of(prepare::discussion(&task, &self.start, &roster)?)
    }
}

impl ConfirmSubject {
    pub fn run(self, project: &Project) -> Result<Written> {
        write(project, &self.task, |task| {
            call!(task.write_as_user(), inputs.call_confirm_subject(&self.subject, &self.question))
        })
    }
}

impl Ask {
    pub fn run(self, project: &Project) -> Result<Written> {
        write(project, &self.task, |task| match (given(&self.to), given(&self.recommended)) {
            (None, recommended) => {
                call!(task.write(), inputs.call_ask(&self.text, None, &self.options, recommended))
            }
            (Some(worker), None) if self.options.is_empty() => {
                call!(task.write_as_user(), inputs.call_address(worker, &self.text))
            }
            _ => Err(Error::usage("A question to a worker has no options.")),
        })
    }
}

impl Answer {
    pub fn run(self, project: &Project) -> Result<Written> {
        let replies = [
            given(&self.text).map(|text| Reply::OwnWords(text.into())),
            self.option.map(Reply::ChosenOption),
            self.accept_recommendation.then_some(Reply::AcceptedRecommendation),
            self.defer.then_some(Reply::Deferred),
        ];
        let [reply] = &replies.into_iter().flatten().collect::<Vec<_>>()[..] else {
            return Err(Error::usage("Give exactly one of text, option, acceptRecommendation and defer."));
        };
        write(project, &self.task, |task| {
            call!(task.write_as_user(), inputs.call_answer(&self.question, None, reply))
        })
    }
}

impl Record {
    pub fn run(self, project: &Project) -> Result<Written> {
        let (text, verify, label) = (&self.text, given(&self.verify), given(&self.applies_to));
        write(project, &self.task, |task| {
            let access = task.write_as_user();
            match self.kind {
                Kind::Requirement => call!(access, inputs.call_add_requirement(text, verify, label)),
                _ if verify.or(label).is_some() => {
                    Err(Error::usage("Only a requirement has verify and appliesTo."))
                }
                Kind::Decision => call!(access, inputs.call_decide(text)),
                Kind::InScope => call!(access, inputs.call_add_scope("in-scope", text)),
                Kind::Excluded => call!(access, inputs.call_add_scope("excluded", text)),
                Kind::Evidence => call!(access, inputs.call_add_material("evidence", text, None)),
                Kind::Alternative => call!(access, inputs.call_add_material("alternative", text, None)),
            }
        })
    }
}

impl Correct {
    pub fn run(self, project: &Project) -> Result<Written> {
        write(project, &self.task, |task| match given(&self.text) {
            Some(text) => call!(task.write_as_user(), inputs.call_supersede(&self.id, text, &self.reason)),
            None => call!(task.write_as_user(), inputs.call_withdraw(&self.id, &self.reason)),
        })
    }
}

impl WriteBrief {
    pub fn run(self, project: &Project) -> Result<answers::Brief> {
        let task = find(project, &self.task)?;
        let it = FollowUp { label: self.follow_up, target: None, project: None };
        let rewrite = Rewrite { end_states: Vec::new(), replace: false };
        let mut written = call!(task.write_brief(&it)?, follow_ups.call_write_brief(&it, None, &rewrite))?;
        written["uri"] = resources::brief_uri(written.text("briefPath")).into();
        answers::of(written)
    }
}

impl Reopen {
    pub fn run(self, project: &Project) -> Result<Written> {
        write(project, &self.task, |task| {
            call!(task.write_as_user(), revisions.call_reopen(None, &self.reason))
        })
    }
}
