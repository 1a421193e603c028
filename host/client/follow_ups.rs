//! Briefs and exports, and the revisions that they are pinned to.

use super::task::{Task, call};
use super::{FollowUp, Rewrite};
use crate::base::error::Result;
use crate::model::{
    AppliedChoice, ApplyChoice, CheckReport, CompletedAmendment, ExportChoice, ExportTarget, Impact,
    IntentChecks, LinkList, LinkRecorded, Name, RecordedExport, RenderedExport, WrittenBrief,
};
use crate::runtime::bindings::exported;

impl FollowUp {
    /// The follow-up of this label, whichever its target.
    pub fn labelled(label: impl ToString) -> Self {
        Self { label: label.to_string(), target: None, project: None }
    }
}

impl Rewrite {
    /// Keeps the end states, and writes over no brief that was edited.
    pub const PLAIN: Self = Self { end_states: Vec::new(), replace: false };
}

impl From<&ExportTarget> for exported::follow_ups::Export {
    fn from(target: &ExportTarget) -> Self {
        Self {
            format: target.export_format.to_string(),
            label: target.follow_up.as_ref().map(Name::to_string),
        }
    }
}

impl Task {
    pub fn write_brief(
        &self,
        which: &FollowUp,
        revision: Option<&str>,
        rewrite: &Rewrite,
    ) -> Result<LinkRecorded<WrittenBrief>> {
        call!(self.write_with_brief(which)?, follow_ups.call_write_brief(which, revision, rewrite))
    }

    pub fn intent_checks(&self, which: &FollowUp) -> Result<IntentChecks> {
        call!(self.read(), follow_ups.call_intent_checks(which))
    }

    pub fn confirm_brief(
        &self,
        which: &FollowUp,
        replace: bool,
        digest: Option<&str>,
    ) -> Result<LinkRecorded<WrittenBrief>> {
        call!(self.write_with_brief(which)?, follow_ups.call_confirm_shown_brief(which, replace, digest))
    }

    pub fn links(&self) -> Result<LinkList> {
        call!(self.read().with_linked_projects()?, follow_ups.call_links())
    }

    pub fn impact(&self, from: Option<&str>, to: Option<&str>, label: Option<&str>) -> Result<Impact> {
        call!(self.read(), follow_ups.call_impact(from, to, label))
    }

    pub fn apply(
        &self,
        which: &FollowUp,
        choice: ApplyChoice,
        rewrite: &Rewrite,
    ) -> Result<LinkRecorded<AppliedChoice>> {
        call!(self.write_with_brief(which)?, follow_ups.call_apply(which, &choice.to_string(), rewrite))
    }

    pub fn complete_amendment(
        &self,
        which: &FollowUp,
        rewrite: &Rewrite,
    ) -> Result<LinkRecorded<CompletedAmendment>> {
        call!(self.write_with_brief(which)?, follow_ups.call_complete_amendment(which, rewrite))
    }

    pub fn retire(&self, which: &FollowUp, reason: &str) -> Result<LinkRecorded> {
        call!(self.write_as_user(), follow_ups.call_retire(which, reason))
    }

    pub fn check(&self, local: bool) -> Result<CheckReport> {
        call!(self.read().with_linked_projects()?, follow_ups.call_check(local))
    }

    pub fn render_export(
        &self,
        which: &ExportTarget,
        revision: Option<&str>,
        replace: bool,
        folder: Option<&str>,
    ) -> Result<RenderedExport> {
        call!(self.write(), follow_ups.call_render_export_to(&which.into(), revision, replace, folder))
    }

    pub fn record_export(
        &self,
        which: &ExportTarget,
        revision: &str,
        folder: Option<&str>,
    ) -> Result<LinkRecorded<RecordedExport>> {
        call!(self.write_as_user(), follow_ups.call_record_export_in(&which.into(), revision, folder))
    }

    /// The export that a person means by a label and a format. None where they mean a brief.
    pub fn find_export(&self, label: Option<&str>, format: Option<&str>) -> Result<Option<ExportTarget>> {
        let found = self
            .read()
            .call(|guest, store, call| guest.follow_ups().call_find_export(store, call, label, format))?;
        Ok(found.map(|it| ExportTarget::parse(&it.format, it.label.as_deref())).transpose()?)
    }

    pub fn apply_export(&self, which: &ExportTarget, choice: ApplyChoice) -> Result<ExportChoice> {
        call!(self.write_as_user(), follow_ups.call_apply_export(&which.into(), &choice.to_string()))
    }

    pub fn retire_export(&self, which: &ExportTarget, reason: &str) -> Result<LinkRecorded> {
        call!(self.write_as_user(), follow_ups.call_retire_export(&which.into(), reason))
    }
}
