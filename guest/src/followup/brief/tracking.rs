//! Where a brief stands. It is read back from the file, and never assumed from the link (DS-41).

use super::validate;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::discussion::session::Session;
use crate::engine::runs;
use crate::followup::links::Links;
use crate::followup::{plans, standing};
use crate::model::{
    ApplyChoice, ApplyResult, BriefPin, Impact, Item, Link, LinkState, Manifest, Name, NextStep, Revision,
    Selector, Standing, Step, Target, TaskType,
};
use crate::store::io::Folder;
use crate::store::merge::markers;
use crate::store::tasks;

pub fn brief_file(link: &Link) -> &str {
    link.brief_path.trim_start_matches(".okstra/briefs/")
}

pub fn target_store(session: &Session, of: &Target) -> Result<Folder> {
    Folder::store(session.host, of.target_project_root.as_deref())
}

/// The target's planning runs, oldest first.
pub fn planning_runs(session: &Session, of: &Target) -> Result<Vec<Manifest>> {
    match tasks::find_folder(&target_store(session, of)?, &of.target)? {
        Some(folder) => runs::all(&folder, TaskType::Planning),
        None => Ok(Vec::new()),
    }
}

pub fn pinned_revision(session: &Session, pin: &BriefPin) -> Result<Revision> {
    let BriefPin { revision_id, content_digest, follow_up, requirement_ids, .. } = pin;
    standing::fitting_revision(
        session,
        "The brief",
        revision_id,
        content_digest,
        Some(follow_up),
        requirement_ids,
    )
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
    let pin = validate::pin_of(&brief).ok_or_else(|| {
        broken(&format!("has no readable pin. {}", validate::validate(&brief).problems.join(" ")))
    })?;
    if pin.follow_up != link.of.follow_up {
        return Err(broken(&format!("pins the follow-up {}.", pin.follow_up)));
    }
    Ok((brief, pinned_revision(session, &pin)?))
}

/// The steps that end an `unknown` state.
fn remedies(session: &Session, links: &Links, link: &Link) -> Vec<NextStep> {
    let (state, of) = (&session.state, &link.of);
    let which = Selector {
        target: Some(of.target.clone()),
        target_project_root: of.target_project_root.clone(),
        ..Selector::label(&of.follow_up)
    };
    // After a merge a link can name a revision that was not kept, or a label that the kept one lacks.
    let linked = state.publication(Some(&link.revision_id));
    let has_label =
        |revision: Revision| revision.labels().is_empty() || revision.labels().contains(&&of.follow_up);
    let rewrite = match &linked {
        Ok(_) => Step::RewriteBrief { which, revision_id: link.revision_id.clone() },
        Err(_) => Step::Apply { which, choice: ApplyChoice::Adopt, replace: true },
    };
    let source = linked.or_else(|_| state.publication(None));
    let can_rewrite = source.and_then(|publication| session.revision(publication)).is_ok_and(has_label);
    let steps =
        can_rewrite.then_some(rewrite).into_iter().chain([Step::Retire { which: links.selector(of) }]);
    steps.map(|step| step.of(&state.task)).collect()
}

/// Says only which follow-up it is.
pub fn unread_standing(link: &Link) -> Standing {
    Standing {
        follow_up: Some(link.of.follow_up.clone()),
        target: Some(link.of.target.clone()),
        target_project_root: link.of.target_project_root.clone(),
        brief_path: Some(link.brief_path.clone()),
        ..Standing::unknown()
    }
}

pub fn standing(session: &Session, links: &Links, link: &Link) -> Standing {
    let mut standing = unread_standing(link);
    let read = read(&mut standing, session, links, link);
    if let Some((_, retirement)) = links.retirement(&link.of) {
        standing.retire(&retirement.reason, &link.revision_id);
    } else if let Err(error) = read {
        standing.explain(error, || remedies(session, links, link));
    }
    standing
}

/// Leaves the state `unknown` when anything that it rests on cannot be read.
fn read(standing: &mut Standing, session: &Session, links: &Links, link: &Link) -> Result<()> {
    let (task, which) = (&session.state.task, links.selector(&link.of));
    let (brief, pinned) = read_brief(session, link)?;
    let publication = session.state.publication(None)?;
    let latest = session.revision(publication)?;
    let changes = Impact::between(&session.state, &pinned, &latest, Some(&link.of.follow_up));
    let plans = planning_runs(session, &link.of);
    standing.revision_id = Some(pinned.revision_id.clone());
    standing.reason = rewording(&brief, &pinned, &link.of.follow_up);
    standing.affected = Some(changes.affected);
    standing.has_plan = plans.as_ref().ok().map(|plans| !plans.is_empty());
    standing.plan_revision_id =
        plans.iter().flatten().rev().find_map(|run| Some(run.pin.as_ref()?.revision_id.clone()));
    standing.amendment_record = links.amendment(&link.of, &pinned.revision_id).map(|(record, _)| record.id);
    if pinned.sequence == latest.sequence && !links.awaits_amendment(&link.of, publication) {
        standing.state = LinkState::Current;
        return Ok(());
    }
    standing.changes = Some(changes);
    let applied = links.apply(&link.of, publication).map(|(_, apply)| (apply.result, apply.plan_report_seq));
    match applied {
        Some((ApplyResult::Kept, _)) => standing.state = LinkState::Kept,
        Some((ApplyResult::Routed, last_plan)) => {
            match plans::amended_plan(&plans?, last_plan, &link.of.target) {
                Ok((_, plan)) => {
                    standing.amended_plan = Some(plan.path.clone());
                    standing.suggest(vec![Step::CompleteAmendment { which }.of(task)]);
                }
                Err(missing) => {
                    standing.reason = Some(missing.reason);
                    standing.suggest(missing.steps);
                }
            }
            standing.state = LinkState::AmendmentPending;
        }
        // After an adoption the brief is older only where a merge or a checkout has brought it back.
        Some((ApplyResult::Adopted, _)) | None => standing.await_choice(task, &which),
    }
    Ok(())
}
