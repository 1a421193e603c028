//! What `publish` puts to the user, and what becomes of their answer (DS-7).

use serde_json::{Value, json};

use super::answers::{self, Publication};
use super::inputs::{self, TaskName};
use super::resources;
use super::tools::arguments;
use crate::app::publish;
use crate::base::error::{Error, Result};
use crate::base::text::{for_terminal, shell_word};
use crate::client::json::Model;
use crate::client::project::Project;
use crate::client::task::Task;
use crate::fronts::changes::indented;
use crate::fronts::discuss::review;
use crate::runtime::bindings::exported::revisions::Confirmation;

arguments! {
    pub struct Publish {
        task: Option<TaskName>,
        /// How the work should be approached, as agreed with the user. They read it in the form.
        direction: String,
    }
}

/// Fixed before the user is asked, so that what they read is what is published. If the draft changes meanwhile,
/// the component refuses its version (DS-27).
pub struct Proposal {
    task: Task,
    confirmation: Confirmation,
    pub review: String,
}

pub enum Reply {
    Confirmed,
    NotConfirmed,
    /// The client shows no forms, or failed to show this one.
    NotAsked,
}

impl Publish {
    /// The component would refuse the same, but only after the user had read it all and agreed.
    pub fn propose(self, project: &Project) -> Result<Proposal> {
        let task = inputs::find(project, &self.task)?;
        let (draft, direction) = (task.draft()?, self.direction.trim());
        let missing = draft.texts("completionErrors").join(" ");
        if draft["phase"] == "completed" {
            let latest = draft.list("revisions").last().map_or("", |it| it.text("revisionId"));
            return Err(Error::new("completed", format!("The draft is already published, as {latest}."))
                .hint("Call write_brief, or reopen if the user wants a change."));
        } else if !missing.is_empty() {
            return Err(Error::new("incomplete", format!("The draft is not complete. {missing}"))
                .hint("Call status, and follow its nextTool."));
        } else if direction.is_empty() {
            return Err(Error::new("empty-text", "The direction is empty.").hint("Ask the user for one."));
        }
        let confirmation = Confirmation {
            draft_version: draft.text("draftVersion").into(),
            direction: direction.into(),
            risk_confirmation: review::risk_confirmation(&draft),
            channel: "elicitation".into(),
        };
        Ok(Proposal { review: describe(&draft, &confirmation), task, confirmation })
    }
}

fn describe(draft: &Value, confirmation: &Confirmation) -> String {
    let subject = &draft["subject"];
    let mut page = format!(
        "Publish {}? A revision never changes.\n\nSubject: {}\nQuestion: {}\nDirection: {}\n",
        draft.text("taskKey"),
        indented(subject.text("subject")),
        indented(subject.text("question")),
        indented(&confirmation.direction)
    );
    let risks = [review::disagreements(draft), review::unverified(draft)];
    for (title, rows) in review::settled(draft).into_iter().chain(risks).filter(|(_, rows)| !rows.is_empty())
    {
        page += &format!("\n{title}\n");
        page.extend(rows.iter().map(|(id, text)| format!("  {id} {}\n", indented(text))));
    }
    for_terminal(&format!("{page}\nYour confirmation is recorded as: {}", confirmation.risk_confirmation))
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
        self.task.command("confirm-completion", &flags)
    }

    fn publish(&self) -> Result<Value> {
        let mut published = publish::confirm(&self.task, &self.confirmation, None)?;
        let registrations = published.list("memoryRegistration").iter();
        let troubles = registrations.filter_map(|it| publish::registration_trouble(&self.task, it));
        let said: Vec<_> = ["The user confirmed, and the revision is published.".into()]
            .into_iter()
            .chain(troubles)
            .collect();
        published["uri"] = resources::revision_uri(published.text("revisionId")).into();
        (published["published"], published["message"]) = (true.into(), said.join(" ").into());
        Ok(published)
    }

    pub fn conclude(self, reply: Reply) -> Result<Publication> {
        answers::of(match reply {
            Reply::Confirmed => self.publish()?,
            // Some clients decline for the user when they run unattended.
            Reply::NotConfirmed => json!({
                "published": false,
                "message": format!(
                    "The user did not confirm, so the draft is kept. Ask what should change. If they saw no form, \
                     they can confirm in their own terminal with: okstra discuss --task {}",
                    self.task.shell_word()
                ),
            }),
            Reply::NotAsked => json!({
                "published": false,
                "message": "This client could not ask the user, so nothing is published. Show them the review, and \
                            give them the command to run in their own terminal. Do not run it yourself.",
                "review": self.review,
                "command": self.command(),
            }),
        })
    }
}
