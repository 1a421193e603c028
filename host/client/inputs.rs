//! What people and participants say.

use super::task::{Task, call};
use super::{EntryChange, ItemFields, UserReply};
use crate::base::error::Result;
use crate::model::{Accepted, ItemKind, Judgement, MaterialKind, Recorded, ScopeKind, Wording};

impl ItemFields {
    /// The change that keeps every field.
    pub const NONE: Self = Self { text: None, verify: None, end_state: None, applies_to: None };

    /// The change that leads to this wording, whatever the item said before.
    pub fn of(wording: &Wording) -> Self {
        Self {
            text: Some(wording.text.clone()),
            verify: Some(wording.verify.clone().unwrap_or_default()),
            end_state: Some(wording.end_state.map(|it| it.to_string()).unwrap_or_default()),
            applies_to: Some(wording.applies_to.as_ref().map(|it| it.to_string()).unwrap_or_default()),
        }
    }
}

impl Task {
    pub fn confirm_subject(&self, subject: &str, question: &str) -> Result<Recorded> {
        call!(self.write_as_user(), inputs.call_confirm_subject(subject, question))
    }

    pub fn ask(
        &self,
        text: &str,
        author: Option<&str>,
        options: &[String],
        recommended: Option<&str>,
    ) -> Result<Recorded> {
        call!(self.write(), inputs.call_ask(text, author, options, recommended))
    }

    pub fn address(&self, worker: &str, text: &str) -> Result<Recorded> {
        call!(self.write_as_user(), inputs.call_address(worker, text))
    }

    pub fn answer(&self, question: &str, author: Option<&str>, reply: &UserReply) -> Result<Recorded> {
        call!(self.write_as_user(), inputs.call_answer(question, author, reply))
    }

    pub fn decide(&self, text: &str) -> Result<Recorded> {
        call!(self.write_as_user(), inputs.call_decide(text))
    }

    pub fn supersede(&self, id: &str, text: &str, reason: &str) -> Result<Recorded> {
        call!(self.write_as_user(), inputs.call_supersede(id, text, reason))
    }

    pub fn add_material(&self, kind: MaterialKind, text: &str, author: Option<&str>) -> Result<Recorded> {
        call!(self.write_as_user(), inputs.call_add_material(&kind.to_string(), text, author))
    }

    pub fn add_requirement(&self, text: &str, verify: Option<&str>, label: Option<&str>) -> Result<Recorded> {
        call!(self.write_as_user(), inputs.call_add_requirement(text, verify, label))
    }

    pub fn add_scope(&self, kind: ScopeKind, text: &str) -> Result<Recorded> {
        call!(self.write_as_user(), inputs.call_add_scope(&kind.to_string(), text))
    }

    pub fn withdraw(&self, item: &str, reason: &str) -> Result<Recorded> {
        call!(self.write_as_user(), inputs.call_withdraw(item, reason))
    }

    pub fn correct_answer(&self, id: &str, reply: &UserReply, reason: &str) -> Result<Recorded> {
        call!(self.write_as_user(), inputs.call_correct_answer(id, reply, reason))
    }

    pub fn add_item(&self, kind: ItemKind, fields: &ItemFields) -> Result<Recorded> {
        call!(self.write_as_user(), inputs.call_add_item(&kind.to_string(), fields))
    }

    pub fn edit_item(&self, item: &str, fields: &ItemFields, reason: &str) -> Result<Recorded> {
        call!(self.write_as_user(), inputs.call_edit_item(item, fields, reason))
    }

    pub fn accept(
        &self,
        seen_version: Option<&str>,
        dropped: &[u32],
        changes: &[EntryChange],
    ) -> Result<Accepted> {
        call!(self.write_as_user(), inputs.call_accept(seen_version, dropped, changes))
    }

    pub fn settle_claim(&self, claim: &str, judgement: Judgement, reason: &str) -> Result<Recorded> {
        call!(self.write_as_user(), inputs.call_settle_claim(claim, &judgement.to_string(), reason))
    }
}
