//! Reading where the follow-ups stand.

use std::collections::BTreeSet;

use super::links::Links;
use super::{brief, export};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::base::wit::Call;
use crate::discussion::session::Session;
use crate::model::{Impact, LinkList, Name, Standing};
use crate::store::io::Host;
use crate::store::tasks::task_folder;

pub fn linked_projects(host: &dyn Host, call: &Call) -> Result<Vec<String>> {
    let (task, folder) = task_folder(host, call)?;
    let links = Links::read(&folder, &task)?;
    let roots: BTreeSet<_> =
        links.current().iter().filter_map(|link| link.of.target_project_root.clone()).collect();
    Ok(roots.into_iter().collect())
}

/// Where the briefs stand, without the exports, which have no task that a manager could follow.
pub fn of_briefs(session: &Session) -> Result<Vec<Standing>> {
    let links = Links::read(&session.folder, &session.state.task)?;
    Ok(links.current().into_iter().map(|link| brief::tracking::standing(session, &links, link)).collect())
}

/// Where the briefs stand, and then the exports. `local` passes over the targets in other projects.
pub fn of_briefs_and_exports(session: &Session, local: bool) -> Result<Vec<Standing>> {
    let links = Links::read(&session.folder, &session.state.task)?;
    let briefs = links.current().into_iter().filter(|link| !local || link.of.target_project_root.is_none());
    let exports =
        links.exports().into_iter().map(|exported| export::tracking::standing(session, &links, exported));
    Ok(briefs.map(|link| brief::tracking::standing(session, &links, link)).chain(exports).collect())
}

pub fn links(host: &dyn Host, call: &Call) -> Result<LinkList> {
    let session = Session::read(host, call)?;
    let (latest, standings) = (session.state.publications.last(), of_briefs_and_exports(&session, false)?);
    // An unreadable revision makes each link unknown, with that reason. It has no labels to list.
    let revision = latest.and_then(|latest| session.revision(latest).ok());
    let labels = revision.iter().flat_map(|revision| revision.labels());
    let briefs = || standings.iter().filter(|standing| standing.brief_path.is_some());
    let unlinked = labels.filter(|label| briefs().all(|it| it.follow_up.as_ref() != Some(*label)));
    Ok(LinkList {
        task_key: session.state.task.clone(),
        latest_revision_id: latest.map(|latest| latest.revision_id.clone()),
        unlinked: unlinked.cloned().collect(),
        links: standings,
    })
}

/// Without `from`, a linked follow-up is compared from its own pin, and anything else from the revision before.
pub fn impact(
    host: &dyn Host,
    call: &Call,
    from: Option<String>,
    to: Option<String>,
    label: Option<String>,
) -> Result<Impact> {
    let session = Session::read(host, call)?;
    let (state, label) = (&session.state, label.as_deref().map(Name::parse).transpose()?);
    let to = session.revision(state.publication(to.as_deref())?)?;
    let links = Links::read(&session.folder, &state.task)?;
    let link = links.current().into_iter().find(|link| Some(&link.of.follow_up) == label.as_ref());
    let pinned = link.map(|link| link.revision_id.clone()).filter(|pinned| *pinned != to.revision_id);
    let from = from.or(pinned).unwrap_or_else(|| to.sequence.saturating_sub(1).max(1).to_string());
    let from = session.revision(state.publication(Some(&from))?)?;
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
    Ok(Impact::between(state, &from, &to, label.as_ref()))
}
