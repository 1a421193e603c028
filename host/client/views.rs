//! Reading a discussion.

use super::task::{Task, call};
use crate::base::error::Result;
use crate::model::{AttemptList, Overview, ShownDraft, Status};

impl Task {
    pub fn status(&self) -> Result<Status> {
        call!(self.read(), views.call_status())
    }

    pub fn draft(&self) -> Result<ShownDraft> {
        call!(self.read(), views.call_draft())
    }

    pub fn short_draft(&self, characters: u32) -> Result<String> {
        self.read().call(|guest, store, call| guest.views().call_short_draft(store, call, characters))
    }

    /// The draft, and `draft.json` is written again where it is stale.
    pub fn renewed_draft(&self) -> Result<ShownDraft> {
        call!(self.write(), views.call_draft())
    }

    /// The renewed draft, with every research result in full.
    pub fn full_record(&self) -> Result<ShownDraft> {
        call!(self.write(), views.call_record())
    }

    /// The same, and `draft.json` is left as it is.
    pub fn draft_with_results(&self) -> Result<ShownDraft> {
        call!(self.read(), views.call_record())
    }

    pub fn overview(&self) -> Result<Overview> {
        call!(self.read().with_linked_projects()?, views.call_overview())
    }

    pub fn attempts(&self) -> Result<AttemptList> {
        call!(self.read(), views.call_attempts())
    }
}
