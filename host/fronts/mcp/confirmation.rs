//! What `publish` puts to the user, and what becomes of their answer (DS-7).

use std::cell::RefCell;

use rmcp::model::CallToolResponse;

use super::answers::{self, PublishAnswer};
use super::calls::{self, ToolCall, arguments};
use super::elicitation::{self, Form, FormReply};
use super::inputs::{self, TaskName};
use super::resources;
use crate::app::publish::{self, Concluded};
use crate::base::error::Result;
use crate::base::text::{self, for_terminal, shell_word};
use crate::client::Confirmation;
use crate::client::project::Project;
use crate::client::task::Task;
use crate::fronts::terminal::messages;
use crate::fronts::wording::changes::indented;
use crate::fronts::wording::review::{self, Section};
use crate::model::{Channel, ConfirmationPreview, Draft, NewRevision};

arguments! {
    pub struct Publish {
        task: Option<TaskName>,
        /// How the work should be approached, as agreed with the user. They read it in the form.
        direction: String,
    }
}

/// Fixed before the user is asked, so that what they read is what is published. If the draft changes meanwhile,
/// the component refuses its version (DS-27).
struct Proposal {
    task: Task,
    confirmation: Confirmation,
    review: String,
}

pub async fn publish(call: ToolCall<'_>) -> Result<CallToolResponse> {
    elicitation::ask(call, Publish::propose).await
}

impl Publish {
    fn propose(self, project: &Project) -> Result<Proposal> {
        let task = inputs::find(project, &self.task)?;
        let ConfirmationPreview { direction, draft } = task.preview_confirmation(&self.direction)?;
        let review = describe(&draft, &direction);
        let confirmation = Confirmation {
            draft_version: draft.draft_version,
            direction,
            risk_confirmation: draft.risk_confirmation,
            channel: Channel::Elicitation,
        };
        Ok(Proposal { task, confirmation, review })
    }
}

fn add_section(page: &mut String, section: &Section) {
    if !section.rows.is_empty() {
        *page += &format!("\n{}\n", section.title);
    }
    for row in &section.rows {
        *page += &format!("  {} {}\n", row.mark(), indented(&row.text));
    }
}

fn describe(draft: &Draft, direction: &str) -> String {
    let content = &draft.content;
    let [subject, question, direction] =
        [content.subject_text(), content.question_text(), direction].map(indented);
    let mut page = format!(
        "Publish {}? A revision never changes.\n\nSubject: {subject}\nQuestion: {question}\nDirection: {direction}\n",
        draft.task_key
    );
    let risks = [
        review::disagreements(content),
        review::unverified(content.unverified_scope.iter()),
        review::cautions(draft),
    ];
    for section in review::items(content).into_iter().chain(review::choices(content)).chain(risks) {
        add_section(&mut page, &section);
    }
    for_terminal(&format!("{page}\nYour confirmation is recorded as: {}", draft.risk_confirmation))
}

impl Proposal {
    fn command(&self) -> String {
        let Confirmation { draft_version, direction, risk_confirmation, .. } = &self.confirmation;
        let flags = format!(
            "--project-root {} --draft-version {draft_version} --direction {} --risk-confirmation {}",
            shell_word(&self.task.project.root.to_string_lossy()),
            shell_word(direction),
            shell_word(risk_confirmation)
        );
        self.task.key.command("confirm-completion", &flags)
    }

    fn publish(&self) -> Result<PublishAnswer> {
        let warnings = RefCell::new(Vec::new());
        let warn = |warning: &str| warnings.borrow_mut().push(warning.to_string());
        let Concluded { published, memory_registration } =
            publish::confirm(&self.task, &self.confirmation, None, &warn)?;
        let troubles =
            memory_registration.iter().filter_map(|it| messages::registration_trouble(&self.task.key, it));
        let for_user = text::join(warnings.take().into_iter().chain(troubles), " ");
        let mut message = String::from("The user confirmed, and the revision is published.");
        if !for_user.is_empty() {
            message += &format!(" Pass this on to the user, and run nothing yourself: {for_user}");
        }
        let NewRevision { revision_id, content_digest, path } = published.more;
        Ok(PublishAnswer {
            published: true,
            message,
            uri: Some(resources::revision_uri(&revision_id)),
            revision_id: Some(revision_id),
            content_digest: Some(content_digest),
            path: Some(path),
            next_tool: answers::tool_for(&published.next),
            next_arguments: answers::arguments_for(&published.next),
            ..PublishAnswer::default()
        })
    }
}

impl Form for Proposal {
    fn review(&self) -> &str {
        &self.review
    }

    fn agreement(&self) -> &str {
        "Publish this draft, with the direction and the risks shown"
    }

    fn conclude(self: Box<Self>, reply: FormReply) -> Result<CallToolResponse> {
        Ok(calls::answered(match reply {
            FormReply::Confirmed => self.publish()?,
            // Some clients decline for the user when they run unattended.
            FormReply::NotConfirmed => PublishAnswer {
                message: format!(
                    "The user did not confirm, so the draft is kept. Ask what should change. If they saw no form, \
                     they can confirm in their own terminal with: {}",
                    self.task.key.discuss_command()
                ),
                ..PublishAnswer::default()
            },
            FormReply::NotAsked => PublishAnswer {
                message:
                    "This client could not ask the user, so nothing is published. Show them the review, and \
                          give them the command to run in their own terminal. Do not run it yourself."
                        .into(),
                command: Some(self.command()),
                review: Some(self.review),
                ..PublishAnswer::default()
            },
        }))
    }
}
