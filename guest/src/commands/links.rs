//! Reading where the follow-ups stand.

use std::collections::BTreeSet;

use super::replay::verified;
use crate::error::{Error, Result};
use crate::export::tracking;
use crate::followup::impact::Impact;
use crate::followup::links::Links;
use crate::followup::standing::Standing;
use crate::io::Host;
use crate::names::Name;
use crate::rules::completion;
use crate::session::{Call, Session, task_folder};
use crate::views::models::{CheckReport, LinkList};
use crate::{text, views};

pub fn linked_projects(host: &dyn Host, call: &Call) -> Result<Vec<String>> {
    let (task, folder) = task_folder(host, call)?;
    let links = Links::read(&folder, &task)?;
    let roots: BTreeSet<_> =
        links.current().iter().filter_map(|link| link.of.target_project_root.clone()).collect();
    Ok(roots.into_iter().collect())
}

/// Of the briefs alone: an export has no task that a manager could follow.
pub fn standings(session: &Session) -> Result<Vec<Standing>> {
    let links = Links::read(&session.folder, &session.state.task)?;
    Ok(links.current().into_iter().map(|link| Standing::of(session, &links, link)).collect())
}

/// Of the briefs, and then of the exports. `local` passes over the targets in other projects.
pub fn with_exports(session: &Session, local: bool) -> Result<Vec<Standing>> {
    let links = Links::read(&session.folder, &session.state.task)?;
    let briefs = links.current().into_iter().filter(|link| !local || link.of.target_project_root.is_none());
    let exports = links.exports().into_iter().map(|export| tracking::standing(session, &links, export));
    Ok(briefs.map(|link| Standing::of(session, &links, link)).chain(exports).collect())
}

pub fn links(host: &dyn Host, call: &Call) -> Result<String> {
    let session = Session::read(host, call)?;
    let (latest, standings) = (session.state.publications.last(), with_exports(&session, false)?);
    // An unreadable revision makes each link unknown, with that reason. It has no labels to list.
    let revision = latest.and_then(|latest| session.revision(latest).ok());
    let labels = revision.iter().flat_map(|revision| revision.labels());
    let briefs = || standings.iter().filter(|standing| standing.brief_path.is_some());
    let unlinked = labels.filter(|label| briefs().all(|brief| brief.follow_up.as_ref() != Some(*label)));
    Ok(views::model(&LinkList {
        task_key: session.state.task.clone(),
        latest_revision_id: latest.map(|latest| latest.revision_id.clone()),
        unlinked: unlinked.cloned().collect(),
        links: standings,
    }))
}

/// Without `from`, a linked follow-up is compared from its own pin, and anything else from the revision before.
pub fn impact(
    host: &dyn Host,
    call: &Call,
    from: Option<String>,
    to: Option<String>,
    label: Option<String>,
) -> Result<String> {
    let session = Session::read(host, call)?;
    let (state, label) = (&session.state, label.as_deref().map(Name::parse).transpose()?);
    let to = session.revision(completion::publication(state, to.as_deref())?)?;
    let links = Links::read(&session.folder, &state.task)?;
    let link = links.current().into_iter().find(|link| Some(&link.of.follow_up) == label.as_ref());
    let pinned = link.map(|link| link.revision_id.clone()).filter(|pinned| *pinned != to.revision_id);
    let from = from.or(pinned).unwrap_or_else(|| to.sequence.saturating_sub(1).max(1).to_string());
    let from = session.revision(completion::publication(state, Some(&from))?)?;
    let labels: Vec<_> = from.labels().into_iter().chain(to.labels()).collect();
    if let Some(label) =
        label.as_ref().filter(|label| link.is_none() && !labels.is_empty() && !labels.contains(label))
    {
        let known = text::join(labels.iter().map(|label| label.as_str()).collect::<BTreeSet<_>>(), ", ");
        return Err(Error::new(
            "unknown-follow-up",
            format!("Neither revision has a follow-up {label}. Their labels: {known}."),
        ));
    }
    Ok(views::model(&Impact::between(state, &from, &to, label.as_ref())))
}

pub fn check(host: &dyn Host, call: &Call, local: bool) -> Result<String> {
    let (session, problems) = verified(host, call)?;
    let (failing, passing): (Vec<_>, Vec<_>) =
        with_exports(&session, local)?.into_iter().partition(Standing::fails_check);
    Ok(views::model(&CheckReport {
        task_key: session.state.task.clone(),
        ok: problems.is_empty() && failing.is_empty(),
        problems,
        failing,
        passing: passing.len(),
    }))
}
