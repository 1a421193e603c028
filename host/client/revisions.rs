//! Publication, and what follows from it.

use std::path::PathBuf;

use super::task::{Task, call};
use crate::base::error::Result;
use crate::model::{
    Channel, ConfirmationPreview, DriftReport, MemorySync, Published, Recorded, RevisionList, Verification,
};
use crate::runtime::bindings::exported;

/// What the user confirms, and how they gave their word.
#[derive(Clone)]
pub struct Confirmation {
    pub draft_version: String,
    pub direction: String,
    pub risk_confirmation: String,
    pub channel: Channel,
}

impl Task {
    pub fn preview_confirmation(&self, direction: &str) -> Result<ConfirmationPreview> {
        call!(self.read(), revisions.call_preview_confirmation(direction))
    }

    pub fn confirm_completion(&self, confirmation: &Confirmation) -> Result<Published> {
        let Confirmation { draft_version, direction, risk_confirmation, channel } = confirmation.clone();
        let sent = exported::revisions::Confirmation {
            draft_version,
            direction,
            risk_confirmation,
            channel: channel.to_string(),
        };
        call!(self.write_as_user(), revisions.call_confirm_completion(&sent))
    }

    pub fn reopen(&self, revision: Option<&str>, reason: &str) -> Result<Recorded> {
        call!(self.write_as_user(), revisions.call_reopen(revision, reason))
    }

    pub fn revisions(&self) -> Result<RevisionList> {
        call!(self.read(), revisions.call_list_revisions())
    }

    /// The bytes of the revision's file.
    pub fn revision_text(&self, revision: Option<&str>) -> Result<String> {
        self.read().call(|guest, store, call| guest.revisions().call_show_revision(store, call, revision))
    }

    pub fn verify(&self) -> Result<Verification> {
        call!(self.read(), revisions.call_verify())
    }

    pub fn restore_revisions(&self) -> Result<Verification> {
        call!(self.write(), revisions.call_restore_revisions())
    }

    pub fn drift(&self) -> Result<DriftReport> {
        call!(self.read(), revisions.call_drift())
    }

    pub fn drift_with_history(&self, history: &exported::revisions::FileHistory) -> Result<DriftReport> {
        call!(self.read(), revisions.call_drift_with_history(history))
    }

    /// `program` registers the revisions, and is by default this one.
    pub fn sync_memory(
        &self,
        revision: Option<&str>,
        summary: Option<&str>,
        program: Option<PathBuf>,
    ) -> Result<MemorySync> {
        call!(self.write().with_memory_tool(program), revisions.call_sync_memory(revision, summary))
    }
}
