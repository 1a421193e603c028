//! What `publish` puts to the user, and what becomes of their answer (DS-7).

use std::cell::RefCell;

use rmcp::model::CallToolResponse;

use super::answers::{self, PublishAnswer};
use super::calls::{self, ToolCall, arguments};
use super::elicitation::{self, Form, FormReply};
use super::fitting::{CONTENT_BYTES, bytes_in};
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
use crate::model::{Channel, ConfirmationPreview, Draft, Event, Kinds, NewRevision};

/// For each list of risks or cautions in a tool's answer. A form has them whole.
const RISK_BYTES: usize = 8000;
/// For the answer's message, the review's last lines, and the command less its direction.
const OTHER_BYTES: usize = 3000;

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
    /// For a client without forms, whose lead must pass it on.
    abridged: Review,
}

struct Review {
    text: String,
    /// What the revision records of the risks, which is true of this text.
    risk_confirmation: String,
}

#[derive(Clone, Copy)]
enum Length {
    Whole,
    FitsAnAnswer,
}

pub async fn publish(call: ToolCall<'_>) -> Result<CallToolResponse> {
    elicitation::ask(call, Publish::propose).await
}

impl Publish {
    fn propose(self, project: &Project) -> Result<Proposal> {
        let task = inputs::find(project, &self.task)?;
        let ConfirmationPreview { direction, draft } = task.preview_confirmation(&self.direction)?;
        let whole = describe(&draft, &direction, Length::Whole);
        let abridged = describe(&draft, &direction, Length::FitsAnAnswer);
        let confirmation = Confirmation {
            draft_version: draft.draft_version,
            direction,
            risk_confirmation: whole.risk_confirmation,
            channel: Channel::Elicitation,
        };
        Ok(Proposal { task, confirmation, review: whole.text, abridged })
    }
}

/// Adds the rows that fit into `room` bytes, and returns how many do not.
fn add_section(page: &mut String, section: &Section, mut room: usize) -> usize {
    if !section.rows.is_empty() {
        *page += &format!("\n{}\n", section.title);
    }
    let mut left_out = 0;
    for row in section.rows.iter().map(|row| format!("  {} {}\n", row.mark(), indented(&row.text))) {
        match room.checked_sub(bytes_in(&row)) {
            Some(rest) => {
                room = rest;
                page.push_str(&row);
            }
            None => left_out += 1,
        }
    }
    left_out
}

fn describe(draft: &Draft, direction: &str, length: Length) -> Review {
    let content = &draft.content;
    let answer_room = (CONTENT_BYTES - OTHER_BYTES).saturating_sub(bytes_in(&shell_word(direction)));
    let [subject, question, direction] =
        [content.subject_text(), content.question_text(), direction].map(indented);
    let mut page = format!(
        "Publish {}? A revision never changes.\n\nSubject: {subject}\nQuestion: {question}\nDirection: {direction}\n",
        draft.task_key
    );
    let whole = review::items(content).into_iter().chain(review::choices(content));
    for section in whole {
        add_section(&mut page, &section, usize::MAX);
    }
    let mut add_what_fits = |section: Section| {
        let room = match length {
            Length::Whole => usize::MAX,
            Length::FitsAnAnswer => answer_room.saturating_sub(bytes_in(&page)).min(RISK_BYTES),
        };
        let left_out = add_section(&mut page, &section, room);
        if left_out > 0 {
            page += &format!(
                "  Left out for length: {left_out} more. See {}\n",
                draft.task_key.path(Event::FILE)
            );
        }
        left_out
    };
    let unshown = add_what_fits(review::disagreements(content))
        + add_what_fits(review::unverified(content.unverified_scope.iter()));
    add_what_fits(review::cautions(draft));
    let risk_confirmation = if unshown == 0 {
        draft.risk_confirmation.clone()
    } else {
        format!(
            "Accepted: {} and {}. The review left out {unshown} of them.",
            text::count(content.disagreements.len(), "disagreement"),
            text::count(content.unverified_scope.len(), "unverified point")
        )
    };
    let text = for_terminal(&format!("{page}\nYour confirmation is recorded as: {risk_confirmation}"));
    Review { text, risk_confirmation }
}

impl Proposal {
    fn command(&self) -> String {
        let Confirmation { draft_version, direction, .. } = &self.confirmation;
        let flags = format!(
            "--project-root {} --draft-version {draft_version} --direction {} --risk-confirmation {}",
            shell_word(&self.task.project.root.to_string_lossy()),
            shell_word(direction),
            shell_word(&self.abridged.risk_confirmation)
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
                review: Some(self.abridged.text),
                ..PublishAnswer::default()
            },
        }))
    }
}
