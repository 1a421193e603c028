//! Where a follow-up stands. It is read back from the target's brief, never assumed from the link (DS-41).

use super::impact::Impact;
use super::links::{ApplyResult, Link, Links, Target};
use super::validate::{self, Pin};
use crate::error::{Error, Result, words};
use crate::export::Format;
use crate::ids::RecordId;
use crate::io::Folder;
use crate::names::{Name, TaskKey};
use crate::records::data;
use crate::repair::markers;
use crate::revision::{Item, Revision};
use crate::rules::completion;
use crate::runs::{self, Manifest};
use crate::session::Session;
use crate::text;

words!(LinkState, "a follow-up's state" {
    Current = "current",
    NeedsImpactReview = "needs-impact-review",
    Kept = "kept",
    AmendmentPending = "amendment-pending",
    Retired = "retired",
    Unknown = "unknown",
});

data! {
    /// Of a brief, or of an export, which has a format and paths in place of a target.
    pub struct Standing {
        /// Null for the export of a whole revision.
        pub follow_up: Option<Name>,
        pub target: Option<TaskKey>,
        pub target_project_root: Option<String>,
        pub brief_path: Option<String>,
        pub export_format: Option<Format>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub paths: Vec<String>,
        pub state: LinkState,
        /// The revision that the brief pins. Like `affected`, it is null when that is unknown.
        pub revision_id: Option<String>,
        pub affected: Option<bool>,
        pub reason: Option<String>,
        pub has_plan: Option<bool>,
        pub plan_revision_id: Option<String>,
        pub amended_plan: Option<String>,
        pub amendment_record: Option<RecordId>,
        pub changes: Option<Impact>,
        pub next: Vec<String>,
    }
}

pub fn brief_file(link: &Link) -> &str {
    link.brief_path.trim_start_matches(".okstra/briefs/")
}

pub fn target_store(session: &Session, of: &Target) -> Result<Folder> {
    Folder::store(session.host, of.target_project_root.as_deref())
}

/// The target's planning runs, oldest first.
pub fn planning_runs(session: &Session, of: &Target) -> Result<Vec<Manifest>> {
    match crate::tasks::find_folder(&target_store(session, of)?, &of.target)? {
        Some(folder) => runs::all(&folder, runs::TaskType::Planning),
        None => Ok(Vec::new()),
    }
}

pub fn pinned_revision(session: &Session, pin: &Pin) -> Result<Revision> {
    let Pin { revision_id, content_digest, follow_up, requirement_ids, .. } = pin;
    fitting_revision(session, "The brief", revision_id, content_digest, Some(follow_up), requirement_ids)
}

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
    let publication = completion::publication(&session.state, Some(revision_id))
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

/// A brief may be edited, but whoever works from it must know where it departs from what the user confirmed.
pub fn rewording(brief: &str, pinned: &Revision, label: &Name) -> Option<String> {
    let reworded = validate::reworded(brief, pinned.requirements_for(Some(label)));
    let told = |item: &&Item| {
        format!(
            "The brief has other words for {}. The user confirmed: {}",
            item.id,
            text::one_line(&item.text)
        )
    };
    (!reworded.is_empty()).then(|| text::join(reworded.iter().map(told), "\n"))
}

/// The revision that a follow-up's brief pins today.
pub fn read_pin(session: &Session, link: &Link) -> Result<Revision> {
    Ok(read_brief(session, link)?.1)
}

fn read_brief(session: &Session, link: &Link) -> Result<(String, Revision)> {
    let (briefs, file) = (target_store(session, &link.of)?.below("briefs"), brief_file(link));
    let broken = |what: &str| Error::new("pin-mismatch", format!("{} {what}", briefs.shown(file)));
    let brief = briefs.text(file, text::LIMIT)?.ok_or_else(|| broken("is missing."))?;
    if markers::has_conflict(&brief) {
        return Err(broken("holds the conflict markers of a git merge."));
    }
    let validation = validate::validate(&brief);
    let pin = validation
        .pin
        .ok_or_else(|| broken(&format!("has no readable pin. {}", validation.problems.join(" "))))?;
    if pin.follow_up != link.of.follow_up {
        return Err(broken(&format!("pins the follow-up {}.", pin.follow_up)));
    }
    Ok((brief, pinned_revision(session, &pin)?))
}

/// The commands that end an `unknown` state.
fn ways_on(session: &Session, links: &Links, link: &Link) -> Vec<String> {
    let (task, of) = (&session.state.task, &link.of);
    let root = of
        .target_project_root
        .as_ref()
        .map(|root| format!(" --target-project-root {}", text::shell_word(root)));
    let (label, target) = (text::shell_word(of.follow_up.as_str()), of.target.shell_word());
    let which = format!("--follow-up {label} --target {target}{}", root.unwrap_or_default());
    // After a merge a link can name a revision that was not kept, or a label that the kept one lacks.
    let linked = completion::publication(&session.state, Some(&link.revision_id));
    let has_label =
        |revision: Revision| revision.labels().is_empty() || revision.labels().contains(&&of.follow_up);
    let rewrite = match &linked {
        Ok(_) => task.command(
            "follow-up-brief",
            format!("{which} --revision {} --replace", text::shell_word(&link.revision_id)),
        ),
        Err(_) => task.command("apply", format!("{which} --choice adopt --replace")),
    };
    let source = linked.or_else(|_| completion::publication(&session.state, None));
    let can_rewrite = source.and_then(|publication| session.revision(publication)).is_ok_and(has_label);
    let retire = task.command("retire", format!("{} --reason 'WHY'", links.flags(of)));
    can_rewrite.then_some(rewrite).into_iter().chain([retire]).collect()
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
        }
    }

    pub fn retire(&mut self, reason: &str, recorded_revision_id: &str) {
        (self.state, self.reason) = (LinkState::Retired, Some(reason.into()));
        self.revision_id.get_or_insert(recorded_revision_id.into());
        self.next.clear();
    }

    pub fn of(session: &Session, links: &Links, link: &Link) -> Self {
        let mut standing = Self {
            follow_up: Some(link.of.follow_up.clone()),
            target: Some(link.of.target.clone()),
            target_project_root: link.of.target_project_root.clone(),
            brief_path: Some(link.brief_path.clone()),
            ..Self::unknown()
        };
        let read = standing.read(session, links, link);
        if let Some((_, retirement)) = links.retirement(&link.of) {
            standing.retire(&retirement.reason, &link.revision_id);
        } else if let Err(error) = read {
            standing.next = if error.code == "damaged" { error.hints } else { ways_on(session, links, link) };
            standing.reason = Some(error.message);
        }
        standing
    }

    /// Leaves the state `unknown` when anything that it rests on cannot be read.
    fn read(&mut self, session: &Session, links: &Links, link: &Link) -> Result<()> {
        let (task, flags) = (&session.state.task, links.flags(&link.of));
        let (brief, pinned) = read_brief(session, link)?;
        let publication = completion::publication(&session.state, None)?;
        let latest = session.revision(publication)?;
        let changes = Impact::between(&session.state, &pinned, &latest, Some(&link.of.follow_up));
        let plans = planning_runs(session, &link.of);
        self.revision_id = Some(pinned.revision_id.clone());
        self.reason = rewording(&brief, &pinned, &link.of.follow_up);
        self.affected = Some(changes.affected);
        self.has_plan = plans.as_ref().ok().map(|plans| !plans.is_empty());
        self.plan_revision_id =
            plans.iter().flatten().rev().find_map(|run| Some(run.pin.as_ref()?.revision_id.clone()));
        self.amendment_record = links.amendment(&link.of, &pinned.revision_id).map(|(record, _)| record.id);
        if pinned.sequence == latest.sequence {
            self.state = LinkState::Current;
            return Ok(());
        }
        self.changes = Some(changes);
        self.state = match links.apply(&link.of, publication).map(|(_, apply)| apply) {
            Some(apply) if apply.result == ApplyResult::Kept => LinkState::Kept,
            Some(apply) if apply.result == ApplyResult::Routed => {
                match runs::amended_plan(&plans?, apply.plan_report_seq, &link.of.target) {
                    Ok((_, plan)) => {
                        self.amended_plan = Some(plan.path.clone());
                        self.next = vec![task.command("complete-amendment", flags)];
                    }
                    Err(missing) => (self.reason, self.next) = (Some(missing.message), missing.hints),
                }
                LinkState::AmendmentPending
            }
            _ => {
                self.next = ["adopt", "keep"]
                    .map(|choice| task.command("apply", format!("{flags} --choice {choice}")))
                    .into();
                LinkState::NeedsImpactReview
            }
        };
        Ok(())
    }

    pub fn fails_check(&self) -> bool {
        match self.state {
            LinkState::Unknown | LinkState::AmendmentPending => true,
            LinkState::NeedsImpactReview => self.affected != Some(false),
            LinkState::Current | LinkState::Kept | LinkState::Retired => false,
        }
    }
}
