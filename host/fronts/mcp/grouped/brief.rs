//! The form for a pending brief. Its intent checks add meaning to a revision, so only the user accepts them.

use rmcp::model::{CallToolResponse, JsonObject};

use super::outcome::{self, Outcome};
use super::text_in;
use crate::base::error::Result;
use crate::base::text::{self, for_terminal, shell_word};
use crate::client::project::Project;
use crate::client::{FollowUp, OtherProject};
use crate::fronts::mcp::actions::{Action, CommandLine};
use crate::fronts::mcp::calls;
use crate::fronts::mcp::elicitation::{Form, FormReply};
use crate::fronts::wording::changes::indented;
use crate::model::{IntentCheck, IntentChecks};

pub struct Question {
    action: &'static Action,
    project: Project,
    /// It has the digest of the brief that the review shows, and so confirms no other.
    line: CommandLine,
    review: String,
}

fn follow_up_in(given: &JsonObject) -> FollowUp {
    let owned = |name| text_in(given, name).map(String::from);
    FollowUp {
        label: owned("followUp").unwrap_or_default(),
        target: owned("target"),
        // A link that exists is found by its root alone.
        project: owned("targetProjectRoot").map(|root| OtherProject { root, name: String::new() }),
    }
}

fn review_of(IntentChecks { brief_path, checks, .. }: &IntentChecks) -> String {
    let rows = checks.iter().map(|IntentCheck { requirement, text, how }| {
        format!("  {requirement} {}\n    Is it observed like this: {}", indented(text), indented(how))
    });
    for_terminal(&format!(
        "Accept the intent checks of {brief_path}? The revision does not say these things.\n\n{}",
        text::join(rows, "\n")
    ))
}

pub fn propose(action: &'static Action, given: &JsonObject, project: &Project) -> Result<Question> {
    let mut line = action.command_line(given, project)?;
    let pending =
        project.task(text_in(given, "task")).and_then(|task| task.intent_checks(&follow_up_in(given)));
    let pending = pending.map_err(|error| outcome::reworded(error, action))?;
    line.add_flag("--brief-digest", &pending.brief_digest);
    Ok(Question { action, project: project.clone(), line, review: review_of(&pending) })
}

impl Question {
    /// The same confirmation, for the user's terminal.
    fn command(&self) -> String {
        let root = shell_word(&self.project.root.to_string_lossy());
        let words = text::join(self.line.words.iter().map(|word| shell_word(word)), " ");
        format!("okstra --project-root {root} {words}")
    }
}

impl Form for Question {
    fn review(&self) -> &str {
        &self.review
    }

    fn agreement(&self) -> &str {
        "Yes to each intent check shown"
    }

    fn conclude(self: Box<Self>, reply: FormReply) -> Result<CallToolResponse> {
        let note = match reply {
            FormReply::Confirmed => {
                return super::run(self.action, &self.line, &self.project).map(calls::answered);
            }
            // Some clients decline for the user when they run unattended.
            FormReply::NotConfirmed => {
                "The user did not agree, so nothing is recorded. If they saw no form, show them the review, and give \
                 them forUser."
            }
            FormReply::NotAsked => {
                "This client could not ask the user, so nothing is recorded. Show them the review, and give them \
                 forUser."
            }
        };
        Ok(calls::answered(Outcome {
            for_user: Some(self.command()),
            result: JsonObject::from_iter([("review".into(), self.review.into())]),
            notes: vec![note.into()],
            ..Outcome::default()
        }))
    }
}
