//! The stop at `decision`: a blocked stage, a merge that failed, or a rejected verdict.

use super::{Conversation, Turn};
use crate::app::lifecycle::Flags;
use crate::base::error::Error;
use crate::base::text::{join, same_name};
use crate::model::lifecycle::{
    Gate, RequirementVerdict, ResolveChoice, Scope, StageRow, StageState, TaskStatus,
};

const REPLAN: (&str, &str) = ("plan", "plan anew");

/// Something that keeps a verdict from being `accepted`, and that the user may waive.
struct Objection<'a> {
    kind: &'static str,
    id: &'a str,
}

fn objections(status: &TaskStatus) -> Vec<Objection<'_>> {
    let requirements = status.requirements.iter().filter_map(|row| {
        let is_open = matches!(row.verdict?, RequirementVerdict::Unmet | RequirementVerdict::Unverifiable);
        is_open.then_some(Objection { kind: "requirement", id: &row.requirement.id })
    });
    let defects = status.verification.iter().flat_map(|verification| &verification.defects);
    let defects = defects.filter_map(|defect| Some(Objection { kind: "defect", id: defect.id.as_ref()? }));
    requirements.chain(defects).collect()
}

impl Conversation<'_> {
    pub(super) fn decision(&mut self, status: &TaskStatus) -> Turn {
        // One that is blocked at no gate waits for a merge.
        let is_blocked = |row: &&StageRow| row.state == StageState::Blocked && row.gate.is_some();
        let blocked: Vec<_> = status.stages.iter().filter(is_blocked).collect();
        if status.verdict.is_some() {
            self.rejected(status)
        } else if blocked.is_empty() {
            self.failed_merge()
        } else {
            self.blocked(&blocked)
        }
    }

    /// Every stage is asked about before the work goes on, so that the user need not come back for each.
    fn blocked(&mut self, rows: &[&StageRow]) -> Turn {
        for row in rows {
            if rows.len() > 1 {
                self.screen.heading(&format!("Stage {}: {}", row.id, row.title));
            }
            let allow = row.can_be_allowed.then_some(("allow", "allow it, and say why"));
            let setup =
                (row.gate == Some(Gate::ProofAfter)).then_some(("setup", "name a set-up, and try again"));
            let choices: Vec<_> =
                [("retry", "try again")].into_iter().chain(allow).chain(setup).chain([REPLAN]).collect();
            let (choice, text) = match self.choose(&choices)? {
                "retry" => (ResolveChoice::Retry, self.words_for_a_retry(row)?),
                "allow" => (ResolveChoice::Allow, Some(self.text("Why do you allow it?")?)),
                "setup" => {
                    let setup = self.text("The command that installs the project into a fresh checkout")?;
                    self.lifecycle.adjust(&Flags { setup: Some(setup), ..Flags::default() })?;
                    (ResolveChoice::Retry, None)
                }
                _ => return self.replan(),
            };
            self.lifecycle.resolve(choice, text.as_deref(), Some(row.id))?;
        }
        Ok(())
    }

    fn words_for_a_retry(&mut self, row: &StageRow) -> Turn<Option<String>> {
        self.optional_text(match row.gate {
            Some(Gate::Commit) => {
                "A new commit message if git refused this one, else advice; or Enter for none"
            }
            _ => "Advice for the executor, or Enter for none",
        })
    }

    fn failed_merge(&mut self) -> Turn {
        match self.choose(&[("retry", "try the merge again"), REPLAN])? {
            "retry" => Ok(self.lifecycle.resolve(ResolveChoice::Retry, None, None).map(drop)?),
            _ => self.replan(),
        }
    }

    fn rejected(&mut self, status: &TaskStatus) -> Turn {
        let objections = objections(status);
        // A stage that mends depends on every other, so a group can have none.
        let is_of_the_task = status.verification.as_ref().is_some_and(|it| it.scope == Scope::Task);
        let retry = is_of_the_task.then_some(("retry", "retry"));
        let waive = (!objections.is_empty()).then_some(("waive", "waive one, and say why"));
        let choices: Vec<_> = retry.into_iter().chain(waive).chain([REPLAN]).collect();
        match self.choose(&choices)? {
            "retry" => {
                let advice = self.optional_text("Advice for the executor, or Enter for none")?;
                Ok(self.lifecycle.resolve(ResolveChoice::Retry, advice.as_deref(), None).map(drop)?)
            }
            "waive" => self.waive(&objections),
            _ => self.replan(),
        }
    }

    fn waive(&mut self, objections: &[Objection]) -> Turn {
        let waived = match objections {
            [only] => only,
            _ => {
                let ids = join(objections.iter().map(|objection| objection.id), ", ");
                let typed = self.text(&format!("Which one? {ids}"))?;
                let named = objections.iter().find(|objection| same_name(objection.id, &typed));
                named.ok_or_else(|| Error::usage(format!("Type one of {ids}.")))?
            }
        };
        let reason = self.text(&format!("Why do you waive {}?", waived.id))?;
        Ok(self.lifecycle.waive(waived.kind, waived.id, &reason).map(drop)?)
    }

    fn replan(&mut self) -> Turn {
        let wish = self.text("What should the planner change?")?;
        Ok(self.lifecycle.resolve(ResolveChoice::Replan, Some(&wish), None).map(drop)?)
    }
}
