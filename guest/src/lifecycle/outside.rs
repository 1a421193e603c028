//! What bears on a task from outside its log: the discussion that it is pinned to, and a plan in prose.

use super::requirements;
use super::state::Lifecycle;
use crate::base::error::{Error, OkUnlessIo, Result};
use crate::base::text::{self, one_line};
use crate::base::wit::Call;
use crate::discussion::session::Session as DiscussionSession;
use crate::engine::runs;
use crate::followup::brief::{render, tracking, validate};
use crate::followup::links::Links;
use crate::followup::prepare::pinned_discussion;
use crate::model::lifecycle::Brief;
use crate::model::{BriefPin, Change, Changes, Impact, Link, LinkState, Manifest, Standing, TaskType};
use crate::store::io::{Folder, Host};

#[derive(Default)]
pub struct Outside {
    /// None without a pin, and where the discussion is in another project.
    pub standing: Option<Standing>,
    /// The brief of the revision that the user has moved the follow-up to, where the task has not followed yet.
    pub moved_brief: Option<Brief>,
    /// The latest planning run from `plan add`.
    pub prose_plan: Option<Manifest>,
}

impl Outside {
    pub fn read(host: &dyn Host, call: &Call, folder: &Folder, state: &Lifecycle) -> Result<Self> {
        let is_prose = |run: &Manifest| run.plan.is_some() && run.lifecycle_stem.is_none();
        let prose_plan = runs::all(folder, TaskType::Planning)?.into_iter().rfind(is_prose);
        let mut outside = Self { prose_plan, ..Self::default() };
        let Some(pin) = state.pin() else { return Ok(outside) };
        let Some(discussion) = pinned_discussion(host, call, &state.task, pin)? else { return Ok(outside) };
        let links = Links::read(&discussion.folder, &pin.task)?;
        let is_own = |link: &&Link| link.of.follow_up == pin.follow_up && link.of.is_task(&state.task);
        if let Some(link) = links.current().into_iter().find(is_own) {
            let standing = tracking::standing(&discussion, &links, link);
            let planned_for = state.plans.last().and_then(|last| state.run_of(last)?.pin.as_ref());
            outside.moved_brief = moved_brief(&discussion, link, &standing, pin, planned_for.unwrap_or(pin))?;
            outside.standing = Some(standing);
        }
        Ok(outside)
    }

    /// A newer revision that leaves the follow-up's work as it is stops nothing.
    pub fn awaited_review(&self) -> Option<&Standing> {
        self.standing.as_ref().filter(|it| it.fails_check() && it.state != LinkState::AmendmentPending)
    }

    pub fn has_state(&self, state: LinkState) -> bool {
        self.standing.as_ref().is_some_and(|standing| standing.state == state)
    }

    /// The prose plan, where it was added after this planning run began.
    pub fn prose_after(&self, sequence: u32) -> Option<&Manifest> {
        self.prose_plan.as_ref().filter(|prose| prose.sequence > sequence)
    }
}

/// While an amendment is pending the brief's file still has the old revision, so the new one is rendered here. Its
/// changes count from `planned_for`, since the planner amends the last plan, which may be several revisions old.
fn moved_brief(
    discussion: &DiscussionSession,
    link: &Link,
    standing: &Standing,
    pin: &BriefPin,
    planned_for: &BriefPin,
) -> Result<Option<Brief>> {
    let wanted = match standing.state {
        LinkState::Unknown | LinkState::Retired => return Ok(None),
        LinkState::AmendmentPending => None,
        LinkState::Current | LinkState::Kept | LinkState::NeedsImpactReview => {
            standing.revision_id.as_deref()
        }
    };
    let publication = discussion.state.publication(wanted)?;
    if publication.content_digest == pin.content_digest {
        return Ok(None);
    }
    let (revision, label) = (discussion.revision(publication)?, &pin.follow_up);
    let text = match wanted {
        Some(_) => {
            let briefs = tracking::target_store(discussion, &link.of)?.below("briefs");
            briefs.text(tracking::brief_file(link), text::LIMIT)?.unwrap_or_default()
        }
        None => {
            let end_states = render::end_states(&revision, label, &[], &[])?;
            render::render(&revision, &publication.content_digest, label, &end_states)
        }
    };
    let moved_pin = validate::pin_of(&text).filter(|it| it.content_digest == publication.content_digest);
    let moved_pin = moved_pin.ok_or_else(|| {
        Error::new("pin-mismatch", format!("{} changed while it was read.", link.brief_path))
    })?;
    // After a merge the revision that the task followed may be gone.
    let before = tracking::pinned_revision(discussion, planned_for).ok_unless_io()?;
    let impact = before.map(|before| Impact::between(&discussion.state, &before, &revision, Some(label)));
    Ok(Some(Brief {
        path: Some(link.brief_path.clone()),
        subject: revision.subject_text().into(),
        pin: Some(moved_pin),
        requirements: requirements::of_revision(&revision, label),
        changes: impact.iter().flat_map(changes_in_words).collect(),
        text,
    }))
}

fn changes_in_words(impact: &Impact) -> Vec<String> {
    let of_section = |noun: &str, changes: &Changes| -> Vec<String> {
        let row = |verb, change: &Change| format!("{verb} {noun} {}: {}", change.id, one_line(&change.text));
        let removed = changes.removed.iter().map(|change| row("Removed", change));
        removed.chain(changes.added.iter().map(|change| row("Added", change))).collect()
    };
    let reasons = impact.reasons.iter().map(|reason| format!("The user's reason: {}", one_line(reason)));
    let direction = impact.direction.iter().map(|it| format!("The direction is now: {}", one_line(&it.to)));
    let sections = [
        of_section("requirement", &impact.requirements),
        of_section("scope entry", &impact.in_scope),
        of_section("exclusion", &impact.excluded),
        of_section("decision", &impact.decisions),
    ];
    reasons.chain(direction).chain(sections.concat()).collect()
}
