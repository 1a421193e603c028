//! The form for a pending brief. Its intent checks add meaning to a revision, so only the user accepts them.

use rmcp::model::{CallToolResponse, JsonObject};

use super::outcome::Outcome;
use super::text_in;
use crate::base::error::{Error, Result};
use crate::base::text::{self, fold_name, for_terminal, same_name, shell_word};
use crate::client::project::Project;
use crate::fronts::mcp::actions::{Action, CommandLine};
use crate::fronts::mcp::calls;
use crate::fronts::mcp::elicitation::{Form, FormReply};
use crate::model::Standing;

const ROW_MARK: &str = "- intent-check: ";

pub struct IntentChecks {
    action: &'static Action,
    given: JsonObject,
    project: Project,
    line: CommandLine,
    review: String,
    /// The same confirmation, for the user's terminal.
    command: String,
}

fn is_named(link: &Standing, given: &JsonObject) -> bool {
    let Some((label, target)) = link.follow_up.as_ref().zip(link.target.as_ref()) else { return false };
    let is_target = |typed| fold_name(&format!(":{target}")).ends_with(&fold_name(&format!(":{typed}")));
    text_in(given, "followUp").is_some_and(|typed| same_name(typed, label.as_str()))
        && text_in(given, "target").is_none_or(is_target)
}

/// The rows are read from the brief's file. The action takes no `replace`, so the command refuses a file that was
/// edited to show other rows than those which it would confirm.
pub fn propose(action: &'static Action, given: &JsonObject, project: &Project) -> Result<IntentChecks> {
    let line = action.command_line(given, project)?;
    let task = project.task(text_in(given, "task"))?;
    let links: Vec<_> = task.links()?.links.into_iter().filter(|link| is_named(link, given)).collect();
    let [Standing { brief_path: Some(path), target_project_root, .. }] = &links[..] else {
        return Err(Error::usage(format!("That names {}.", text::count(links.len(), "brief")))
            .hint("Call inspect with the action links, and give one brief's followUp and target."));
    };
    let file = project.root.join(target_project_root.as_deref().unwrap_or_default()).join(path);
    let brief = text::read_file(&file)?;
    let rows: Vec<_> = brief.lines().filter_map(|row| row.strip_prefix(ROW_MARK)).collect();
    if rows.is_empty() {
        return Err(Error::new("not-pending", format!("{path} has no intent-check row.")));
    }
    let review = format!(
        "Accept the intent checks of {path}? The revision does not say these things.\n\n{}",
        rows.join("\n")
    );
    let root = shell_word(&project.root.to_string_lossy());
    let words = text::join(line.words.iter().map(|word| shell_word(word)), " ");
    Ok(IntentChecks {
        action,
        given: given.clone(),
        project: project.clone(),
        line,
        review: for_terminal(&review),
        command: format!("okstra --project-root {root} {words}"),
    })
}

impl Form for IntentChecks {
    fn review(&self) -> &str {
        &self.review
    }

    fn agreement(&self) -> &str {
        "Yes to each intent check shown"
    }

    fn conclude(self: Box<Self>, reply: FormReply) -> Result<CallToolResponse> {
        let note = match reply {
            FormReply::Confirmed => {
                if propose(self.action, &self.given, &self.project)?.review != self.review {
                    return Err(Error::new("stale-form", "The brief changed while the user read the form.")
                        .hint("Nothing is recorded. Call confirm_brief again."));
                }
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
            result: JsonObject::from_iter([("review".into(), self.review.into())]),
            notes: vec![note.into()],
            for_user: Some(self.command),
            ..Outcome::default()
        }))
    }
}
