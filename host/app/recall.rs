//! Holds the Memory Book against what a project has published.

use std::collections::BTreeSet;

use sha2::{Digest, Sha256};

use crate::base::disk;
use crate::base::error::Result;
use crate::client::project::Project;
use crate::client::task::Task;
use crate::home::memory::{Book, Entry};
use crate::model::{Registration, RegistrationState, Status};

/// The content digests of the project's revisions. A discussion that cannot be read adds none.
pub fn published_digests(project: &Project) -> BTreeSet<String> {
    let lists = project.discussions().unwrap_or_default().into_iter().flat_map(|task| task.revisions());
    lists.flat_map(|list| list.revisions).map(|revision| revision.body.content_digest).collect()
}

pub fn earlier_decisions(task: &Task, subject: &str) -> Result<Vec<Entry>> {
    Book::at(&disk::home()?).resembling(task.key.project.as_str(), &published_digests(&task.project), subject)
}

/// The status, with `pending` in place of each `registered` that the Memory Book contradicts. That can be so only for
/// a registration that names no digest, and the component cannot read the book to find out.
pub fn checked_status(task: &Task) -> Result<Status> {
    let mut status = task.status()?;
    for registration in &mut status.memory_registration {
        if registration.content_digest.is_none() && has_another_text(registration) {
            registration.state = RegistrationState::Pending;
            registration.entry_id = None;
            registration.reason = Some("The entry under its id has another text.".into());
        }
    }
    Ok(status)
}

fn has_another_text(registration: &Registration) -> bool {
    let (Some(id), Ok(home)) = (&registration.entry_id, disk::home()) else { return false };
    let digest = |body: String| format!("sha256:{:x}", Sha256::digest(body));
    Book::at(&home).read(id).is_ok_and(|(_, body)| Some(digest(body)) != registration.summary_digest)
}
