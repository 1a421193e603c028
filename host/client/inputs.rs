//! What people and participants say.

use super::UserReply;
use super::task::{Task, call};
use crate::base::error::Result;
use crate::model::{MaterialKind, Recorded, ScopeKind};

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
}
