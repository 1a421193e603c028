//! What briefs and exports have in common when they are compared with the latest revision.

use crate::base::error::{Error, Result};
use crate::discussion::session::Session;
use crate::model::{
    ApplyChoice, LinkState, Name, NextStep, RecordId, Revision, Selector, Standing, Step, TaskKey,
};

/// The revision that a pin names, once every part of the pin fits it.
pub fn fitting_revision(
    session: &Session,
    holder: &str,
    revision_id: &str,
    content_digest: &str,
    label: Option<&Name>,
    requirement_ids: &[RecordId],
) -> Result<Revision> {
    let mismatch = |what: String| Error::new("pin-mismatch", format!("{holder} pins {what}."));
    let publication = session
        .state
        .publication(Some(revision_id))
        .map_err(|_| mismatch(format!("{revision_id}, which is not a revision of {}", session.state.task)))?;
    if publication.content_digest != content_digest {
        return Err(mismatch(format!("a digest that is not that of {}", publication.revision_id)));
    }
    let revision = session.revision(publication)?;
    if !revision.requirements_for(label).map(|item| item.id).eq(requirement_ids.iter().copied()) {
        let whose = label.map(|label| format!(" for {label}")).unwrap_or_default();
        return Err(mismatch(format!("other requirements than {} has{whose}", revision.revision_id)));
    }
    Ok(revision)
}

impl Standing {
    pub fn unknown() -> Self {
        Self {
            follow_up: None,
            target: None,
            target_project_root: None,
            brief_path: None,
            export_format: None,
            paths: Vec::new(),
            state: LinkState::Unknown,
            revision_id: None,
            affected: None,
            reason: None,
            has_plan: None,
            plan_revision_id: None,
            amended_plan: None,
            amendment_record: None,
            changes: None,
            next: Vec::new(),
            next_steps: Vec::new(),
        }
    }

    pub fn retire(&mut self, reason: &str, recorded_revision_id: &str) {
        (self.state, self.reason) = (LinkState::Retired, Some(reason.into()));
        self.revision_id.get_or_insert(recorded_revision_id.into());
        self.suggest(Vec::new());
    }

    pub fn suggest(&mut self, steps: Vec<NextStep>) {
        self.next = steps.iter().map(NextStep::command).collect();
        self.next_steps = steps;
    }

    /// A newer revision exists, and the user has not said whether to adopt it.
    pub fn await_choice(&mut self, task: &TaskKey, which: &Selector) {
        let apply = |choice| Step::Apply { which: which.clone(), choice, replace: false }.of(task);
        self.state = LinkState::NeedsImpactReview;
        self.suggest(vec![apply(ApplyChoice::Adopt), apply(ApplyChoice::Keep)]);
    }

    /// Says why the state is unknown. A damaged file has hints of its own, and no remedy helps before it is restored.
    pub fn explain(&mut self, error: Error, remedies: impl FnOnce() -> Vec<NextStep>) {
        if error.code == "damaged" {
            self.next = error.hints;
        } else {
            self.suggest(remedies());
        }
        self.reason = Some(error.message);
    }

    pub fn fails_check(&self) -> bool {
        match self.state {
            LinkState::Unknown | LinkState::AmendmentPending => true,
            LinkState::NeedsImpactReview => self.affected != Some(false),
            LinkState::Current | LinkState::Kept | LinkState::Retired => false,
        }
    }
}
