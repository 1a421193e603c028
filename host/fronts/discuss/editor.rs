//! The editor's turn, and what it puts to the user: a failed merge, or answers that conflict.

use console::Style;

use super::typed::declines;
use super::{Facilitator, Flow, not_a_choice};
use crate::base::error::Error;
use crate::model::{AnswerConflict, Duty, EndedAttempt, RecordId};

impl Facilitator {
    pub(super) fn write_list(&mut self) -> Flow {
        self.screen.heading(if self.draft.proposals.stale {
            "The editor writes its list again, with what you have said since"
        } else {
            "The editor writes one list from the proposals and your answers"
        });
        if !self.dispatch(|dispatcher| dispatcher.propose())?.proposed.created {
            self.screen.faint("Its list is up to date already.");
        }
        Ok(())
    }

    /// `/editor`: the merge where that has failed, and else the list.
    pub(super) fn ask_editor_again(&mut self) -> Flow {
        if self.editor()?.is_none() {
            let hint = "To have one, leave and come back with: okstra discuss --editor NAME";
            return Err(Error::new("no-editor", format!("This discussion has no editor. {hint}")).into());
        }
        if self.task.merge_again()?.created {
            return Ok(());
        }
        self.write_list()
    }

    pub(super) fn offer_merge_again(&mut self, failed: &EndedAttempt<Duty>) -> Flow {
        self.screen
            .heading_in(&format!("{} could not merge the findings", failed.worker.id), Style::new().red());
        if let Some(fault) = &failed.fault {
            self.screen.quote(&fault.reason);
            self.screen.quote(&fault.remedy);
        }
        self.screen.say("Without that, some findings and questions may come twice.");
        match self.prompt("r: try again · Enter: go on without it")?.to_lowercase().as_str() {
            "r" | "retry" | "y" | "yes" => Ok(self.task.merge_again().map(drop)?),
            reply if declines(reply) => Ok(()),
            reply => Err(not_a_choice(reply)),
        }
    }

    pub(super) fn untolerated_conflict(&self) -> Option<AnswerConflict> {
        let is_tolerated = |it: &&AnswerConflict| self.bookmark.tolerated_conflicts.contains(&it.between);
        self.draft.proposals.conflicts.iter().find(|conflict| !is_tolerated(conflict)).cloned()
    }

    fn said_in(&self, id: RecordId) -> String {
        let content = &self.draft.content;
        let answer = content.user_answers().find(|(_, answer)| id == answer.id.into());
        let decision = content.decisions.iter().find(|decision| id == decision.id.into());
        let answered = answer.map(|(question, answer)| format!("{}\n{}", question.text, answer.text));
        answered.or(decision.map(|decision| decision.text.clone())).unwrap_or_default()
    }

    pub(super) fn resolve_conflict(&mut self, conflict: AnswerConflict) -> Flow {
        self.screen.heading_in("The editor finds that your answers conflict", Style::new().yellow());
        self.screen.say(&conflict.reason);
        for (number, id) in (1..).zip(&conflict.between) {
            self.screen.item(&format!("{number}."), &format!("{id}: {}", self.said_in(*id)));
        }
        let reply = self.prompt("A number: change that one · Enter: keep them, as a risk of the revision")?;
        if reply.is_empty() {
            return self.remember(|bookmark| bookmark.tolerated_conflicts.push(conflict.between));
        }
        let is_named =
            |(number, id): &(u32, &RecordId)| number.to_string() == reply || reply.parse().ok() == Some(**id);
        let (_, id) = (1..).zip(&conflict.between).find(is_named).ok_or_else(|| not_a_choice(&reply))?;
        self.correct(&id.to_string())
    }
}
