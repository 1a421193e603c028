//! Discarding, restoring and renaming a discussion.

use super::task::{Access, Task, call};
use crate::base::error::Result;
use crate::model::Refiled;

impl Task {
    /// Damaged links must not keep a discussion from being tidied away. The answer then says that they are unknown.
    fn write_and_read_follow_ups(&self) -> Access<'_> {
        self.write_as_user().with_linked_projects().unwrap_or_else(|_| self.write_as_user())
    }

    pub fn discard(&self, reason: Option<&str>) -> Result<Refiled> {
        call!(self.write_and_read_follow_ups(), tasks.call_discard(reason))
    }

    pub fn restore(&self) -> Result<Refiled> {
        call!(self.write_and_read_follow_ups(), tasks.call_restore())
    }

    pub fn rename(&self, name: &str) -> Result<Refiled> {
        call!(self.write_and_read_follow_ups(), tasks.call_rename(name))
    }
}
