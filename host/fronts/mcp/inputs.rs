//! The tools that answer at once: they read a discussion, or record one thing.

use rmcp::model::CallToolResponse;
use schemars::JsonSchema;
use serde::Deserialize;

use super::answers::{self, Written};
use super::calls::{self, ToolCall, arguments};
use super::draft::Draft;
use super::resources;
use crate::app::prepare::{self, Roster};
use crate::base::error::{Error, Result};
use crate::client::project::Project;
use crate::client::task::Task;
use crate::client::{FollowUp, ItemFields, Rewrite, UserReply};
use crate::fronts::terminal::messages;
use crate::model::{ItemKind, Lead, MaterialKind, RecordId, Recorded, Requirement, ScopeEntry, WrittenBrief};

/// A taskKey or name, if there are several.
#[derive(Deserialize, JsonSchema)]
pub struct TaskName(String);

pub fn find(project: &Project, name: &Option<TaskName>) -> Result<Task> {
    project.task(name.as_ref().map(|name| name.0.as_str()))
}

arguments! {
    pub struct Which {
        task: Option<TaskName>,
    }

    pub struct ReadDraft {
        task: Option<TaskName>,
        /// Leave nothing out, and add each worker's reply. It can take many pages.
        #[serde(default)]
        whole: bool,
    }

    pub struct Start {
        /// A description in the user's words, a file's path from the project's root, or a URL.
        start: String,
        /// A name without spaces. By default a new task is named after the start input.
        task: Option<String>,
        /// One to five of claude, codex, gemini, grok, kimi, antigravity, opencode, copilot, scout or the user's own, each as NAME[:MODEL]. Leave it out unless the user names them.
        #[serde(default)]
        workers: Vec<String>,
        /// The worker that merges the findings and writes one list, or `none`. Leave it out unless the user names one.
        editor: Option<String>,
        /// The worker that writes the report's narrative, if the user names one.
        report_writer: Option<String>,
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
        /// For a requirement: PB for behaviour to preserve, or EO for an outcome. By default it is new behaviour.
        end_state: Option<String>,
        /// For a requirement or scope: the label of its one follow-up; by default all.
        applies_to: Option<String>,
    }

    pub struct Correct {
        task: Option<TaskName>,
        /// The record's id, such as N-0001.
        id: String,
        /// The new words.
        text: Option<String>,
        /// For an answer: the number of the option that the user now chooses, from 1.
        option: Option<u32>,
        /// For a requirement: the new way to observe it. Left out, it stays.
        verify: Option<String>,
        /// For a requirement: EB, PB or EO.
        end_state: Option<String>,
        /// For a requirement or scope: the label of its new follow-up.
        applies_to: Option<String>,
        /// What a requirement or a scope entry is no longer to have.
        #[serde(default)]
        clear: Vec<ItemField>,
        /// The user's reason.
        reason: String,
    }

    pub struct Accept {
        task: Option<TaskName>,
        /// The numbers of the entries that the user does not want.
        #[serde(default)]
        drop: Vec<u32>,
        /// That of the list which the user saw.
        draft_version: Option<String>,
    }

    pub struct SettleClaim {
        task: Option<TaskName>,
        /// The claim's id, such as K-0003.
        claim: String,
        #[schemars(extend("enum" = ["holds", "does-not-hold", "does-not-matter"]))]
        judgement: String,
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
        /// The one that the user means, such as "1". It must be the latest.
        revision: Option<String>,
        /// The user's reason.
        reason: String,
    }

    #[derive(PartialEq)]
    enum ItemField {
        Verify,
        EndState,
        AppliesTo,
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
pub fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|text| !text.is_empty())
}

fn write(
    project: &Project,
    name: &Option<TaskName>,
    record: impl FnOnce(&Task) -> Result<Recorded>,
) -> Result<Written> {
    let task = find(project, name)?;
    Written::of(&task, record(&task)?)
}

impl Which {
    pub fn status(self, project: &Project) -> Result<answers::Statuses> {
        let or_unknown = |task: &Task| match task.status() {
            Ok(status) => status.into(),
            Err(error) => answers::Status {
                task_key: task.key.to_string(),
                phase: "unknown".into(),
                reason: Some(error.message),
                ..Default::default()
            },
        };
        let discussions = match self.task {
            Some(_) => vec![find(project, &self.task)?.status()?.into()],
            None => project.discussions()?.iter().map(or_unknown).collect(),
        };
        Ok(answers::Statuses { discussions })
    }
}

impl ReadDraft {
    pub fn run(self, project: &Project) -> Result<Draft> {
        let task = find(project, &self.task)?;
        if self.whole { Draft::whole(&task) } else { Draft::of(&task) }
    }
}

/// The lead is known by the name that the MCP client gave itself.
pub async fn start(call: ToolCall<'_>) -> Result<CallToolResponse> {
    let Start { start, task, workers, editor, report_writer } = calls::read(&call)?;
    let client = call.request_context.client_info().map(|client| client.name).unwrap_or_default();
    let lead = [Lead::ClaudeCode, Lead::Codex, Lead::Gemini]
        .into_iter()
        .find(|lead| client.starts_with(&lead.to_string()));
    let roster = Roster {
        workers,
        editor: given(&editor).map(String::from),
        lead: Some(lead.unwrap_or(Lead::External).to_string()),
        report_writer: given(&report_writer).map(String::from),
    };
    let prepare = move |project: &Project| {
        let prepared = match given(&task) {
            Some(name) => prepare::discussion(&project.task_or_new(name)?, &start, &roster, &messages::warn)?,
            None => prepare::new_discussion(project, &start, &roster, &messages::warn)?.1,
        };
        Ok(answers::Started::from(prepared))
    };
    call.service.blocking(prepare).await.map(calls::answered)
}

impl ConfirmSubject {
    pub fn run(self, project: &Project) -> Result<Written> {
        write(project, &self.task, |task| task.confirm_subject(&self.subject, &self.question))
    }
}

impl Ask {
    pub fn run(self, project: &Project) -> Result<Written> {
        write(project, &self.task, |task| match (given(&self.to), given(&self.recommended)) {
            (None, recommended) => task.ask(&self.text, None, &self.options, recommended),
            (Some(worker), None) if self.options.is_empty() => task.address(worker, &self.text),
            _ => Err(Error::usage("A question to a worker has no options.")),
        })
    }
}

impl Answer {
    pub fn run(self, project: &Project) -> Result<Written> {
        let replies = [
            given(&self.text).map(|text| UserReply::OwnWords(text.into())),
            self.option.map(UserReply::ChosenOption),
            self.accept_recommendation.then_some(UserReply::AcceptedRecommendation),
            self.defer.then_some(UserReply::Deferred),
        ];
        let [reply] = &replies.into_iter().flatten().collect::<Vec<_>>()[..] else {
            return Err(Error::usage("Give exactly one of text, option, acceptRecommendation and defer."));
        };
        write(project, &self.task, |task| task.answer(&self.question, None, reply))
    }
}

impl Record {
    pub fn run(self, project: &Project) -> Result<Written> {
        let text = &self.text;
        let [verify, end_state, applies_to] =
            [&self.verify, &self.end_state, &self.applies_to].map(|field| given(field).map(String::from));
        let is_bare = verify.is_none() && end_state.is_none() && applies_to.is_none();
        let fields = ItemFields { text: Some(text.clone()), verify, end_state, applies_to };
        write(project, &self.task, |task| match self.kind {
            Kind::Requirement => task.add_item(ItemKind::Requirement, &fields),
            Kind::InScope => task.add_item(ItemKind::InScope, &fields),
            Kind::Excluded => task.add_item(ItemKind::Excluded, &fields),
            _ if !is_bare => {
                Err(Error::usage("A decision or a material has no verify, endState or appliesTo."))
            }
            Kind::Decision => task.decide(text),
            Kind::Evidence => task.add_material(MaterialKind::Evidence, text, None),
            Kind::Alternative => task.add_material(MaterialKind::Alternative, text, None),
        })
    }
}

impl Correct {
    pub fn run(self, project: &Project) -> Result<Written> {
        let (id, reason) = (&self.id, &self.reason);
        let is_item = id.parse::<RecordId>().is_ok_and(|id| id.is::<Requirement>() || id.is::<ScopeEntry>());
        // To the component, an empty text clears a field.
        let changed = |field, value| {
            if self.clear.contains(&field) { Some(String::new()) } else { given(value).map(String::from) }
        };
        let fields = ItemFields {
            text: given(&self.text).map(String::from),
            verify: changed(ItemField::Verify, &self.verify),
            end_state: changed(ItemField::EndState, &self.end_state),
            applies_to: changed(ItemField::AppliesTo, &self.applies_to),
        };
        let is_bare = fields.verify.is_none() && fields.end_state.is_none() && fields.applies_to.is_none();
        write(project, &self.task, |task| match (given(&self.text), self.option) {
            (None, None) if is_bare => task.withdraw(id, reason),
            (None, Some(number)) if is_bare => {
                task.correct_answer(id, &UserReply::ChosenOption(number), reason)
            }
            (_, None) if is_item => task.edit_item(id, &fields, reason),
            (Some(text), None) if is_bare => task.supersede(id, text, reason),
            _ => Err(Error::usage(
                "An answer takes either text or option, and only a requirement or a scope entry takes more.",
            )),
        })
    }
}

impl Accept {
    pub fn run(self, project: &Project) -> Result<answers::Taken> {
        let task = find(project, &self.task)?;
        answers::Taken::of(&task, task.accept(given(&self.draft_version), &self.drop, &[])?)
    }
}

impl SettleClaim {
    pub fn run(self, project: &Project) -> Result<Written> {
        write(project, &self.task, |task| {
            task.settle_claim(&self.claim, self.judgement.parse()?, &self.reason)
        })
    }
}

impl WriteBrief {
    pub fn run(self, project: &Project) -> Result<answers::Brief> {
        let written = find(project, &self.task)?.write_brief(
            &FollowUp::labelled(self.follow_up),
            None,
            &Rewrite::PLAIN,
        )?;
        let WrittenBrief { brief_path, target, revision_id, .. } = written.more;
        let (uri, target) = (resources::brief_uri(&brief_path), target.to_string());
        Ok(answers::Brief {
            brief_path,
            uri,
            target,
            revision_id,
            created: written.created,
            next_tool: Some("run".into()),
        })
    }
}

impl Reopen {
    pub fn run(self, project: &Project) -> Result<Written> {
        write(project, &self.task, |task| task.reopen(given(&self.revision), &self.reason))
    }
}
