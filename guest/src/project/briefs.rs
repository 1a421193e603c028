//! The briefs in a store that no link of its discussions names.

use crate::base::error::{OkUnlessIo, Result};
use crate::base::text;
use crate::followup::brief::validate;
use crate::followup::links::Links;
use crate::model::{BriefPin, Name, Revision, TaskKey};
use crate::store::io::Folder;
use crate::store::tasks::FiledTask;

pub struct UnlinkedBrief {
    pub path: String,
    /// The task that the file is named after.
    pub task: Option<TaskKey>,
    pub pin: Option<BriefPin>,
    /// Why nobody should work from it.
    pub problem: Option<String>,
}

impl UnlinkedBrief {
    /// The discussion's own project links such a brief, and checks it.
    pub fn is_pinned_elsewhere(&self, discussions: &[&FiledTask]) -> bool {
        self.problem.is_none()
            && self.pin.as_ref().is_some_and(|pin| discussions.iter().all(|it| it.key != pin.task))
    }
}

pub fn unlinked(store: &Folder, project: &Name, discussions: &[&FiledTask]) -> Result<Vec<UnlinkedBrief>> {
    let (mut linked, mut unreadable) = (Vec::new(), Vec::new());
    for discussion in discussions {
        match Links::read(&discussion.folder, &discussion.key) {
            Ok(links) => linked.extend(links.current().iter().map(|link| text::fold(&link.brief_path))),
            Err(_) => unreadable.push(&discussion.key),
        }
    }
    let mut briefs = Vec::new();
    for group in store.entries("briefs")? {
        // A stray file beside the groups has no entries.
        for file in store.entries(&format!("briefs/{group}")).unwrap_or_default() {
            let in_store = format!("briefs/{group}/{file}");
            let path = store.shown(&in_store);
            let Some(name) = file.strip_suffix(".md").filter(|_| !linked.contains(&text::fold(&path))) else {
                continue;
            };
            let brief = store.text(&in_store, text::LIMIT).ok_unless_io()?.flatten();
            let pin = brief.and_then(|brief| validate::pin_of(&brief));
            // The damaged discussion is reported, and its links may well name this brief.
            if pin.as_ref().is_some_and(|pin| unreadable.contains(&&pin.task)) {
                continue;
            }
            let problem = pin.as_ref().and_then(|pin| problem(&path, pin, project, discussions));
            let task = TaskKey::parse(&format!("{project}:{group}:{name}")).ok();
            briefs.push(UnlinkedBrief { path, task, pin, problem });
        }
    }
    Ok(briefs)
}

fn problem(path: &str, pin: &BriefPin, project: &Name, discussions: &[&FiledTask]) -> Option<String> {
    let BriefPin { task, revision_id, .. } = pin;
    let Some(discussion) = discussions.iter().find(|discussion| discussion.key == *task) else {
        return (task.project == *project).then(|| {
            format!(
                "{path} is pinned to {revision_id}, and that discussion is not here. \
                 Commit {} where it was held, or delete the brief. If it comes from another project that is called \
                 {project} too, give this one another projectId in .okstra/project.json.",
                task.path("")
            )
        });
    };
    let sequence: u32 = revision_id.rsplit('-').next()?.parse().ok()?;
    let is_stale = discussion.folder.exists(&Revision::file(sequence.saturating_add(1))).unwrap_or(false);
    is_stale.then(|| {
        format!(
            "{path} is pinned to {revision_id}, which is not the latest, and no link tracks it. \
             Delete the brief, or write it again with: {}",
            discussion.key.command(
                "follow-up-brief",
                format!("--follow-up {} --replace", text::shell_word(pin.follow_up.as_str()))
            )
        )
    })
}
