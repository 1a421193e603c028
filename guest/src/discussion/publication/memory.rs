//! Registers revisions in the Memory Book. The publication is already safe, and no outcome here changes it.

use serde_json::Value;

use super::memory_state::{pending, registration, state_file, summary_file};
use super::memory_summary;
use crate::base::error::{Error, Result};
use crate::base::wit::{Call, MemoryEntry, ToolOutput};
use crate::base::{secrets, text};
use crate::discussion::session::Session;
use crate::model::revision_mark::RevisionMark;
use crate::model::{MemorySync, Publication, Registration, RegistrationState};
use crate::store::io::{Folder, Host};

/// A view must not fail over a state that cannot be read, so that shows as pending, with the reason.
pub fn shown_registration(folder: &Folder, publication: &Publication) -> Registration {
    registration(folder, publication).unwrap_or_else(|error| pending(publication, Some(error.message)))
}

pub fn sync(
    host: &dyn Host,
    call: &Call,
    revision: Option<String>,
    summary: Option<String>,
) -> Result<MemorySync> {
    let session = Session::read(host, call)?;
    let publications = match (&revision, &summary) {
        (None, None) => session.state.publications.iter().collect(),
        _ => vec![session.state.publication(revision.as_deref())?],
    };
    let registrations =
        publications.into_iter().map(|publication| register(&session, publication, summary.clone()));
    let memory_registration = registrations.collect::<Result<_>>()?;
    Ok(MemorySync { task_key: session.state.task.clone(), memory_registration })
}

fn register(
    session: &Session,
    publication: &Publication,
    replacement: Option<String>,
) -> Result<Registration> {
    let (folder, lock) = (&session.folder, session.host.lock()?);
    let mut current = registration(folder, publication)?;
    let refuse = |why: &str| {
        Err(Error::new("summary-refused", format!("The summary of {} {why}.", publication.revision_id)))
    };
    let summary = match (current.state, replacement) {
        (RegistrationState::Registered, Some(new)) if Some(text::digest(&new)) != current.summary_digest => {
            return refuse("is registered, and is not replaced");
        }
        // Without a digest, nobody has made sure that the entry is of this text. It is sent once more, to find out.
        (RegistrationState::Registered, _) if current.content_digest.is_some() => return Ok(current),
        (RegistrationState::Refused, None) => return Ok(current),
        (RegistrationState::Refused, Some(new)) if Some(text::digest(&new)) == current.summary_digest => {
            return refuse("is unchanged, and would be refused again");
        }
        (_, Some(new)) => {
            current.by_user = true;
            text::accept("summary", new)?
        }
        (RegistrationState::Pending | RegistrationState::Registered, None) => {
            let own = current.summary_digest.as_ref().filter(|_| current.by_user);
            match own
                .map_or(Ok(None), |digest| folder.text(&summary_file(publication, digest), text::LIMIT))?
            {
                Some(own) => own,
                None => memory_summary::render(&session.revision(publication)?, &publication.content_digest),
            }
        }
    };
    let digest = text::digest(&summary);
    folder.replace(&summary_file(publication, &digest), &summary)?;
    current.summary_path = Some(folder.shown(&summary_file(publication, &digest)));
    (current.state, current.summary_digest) = (RegistrationState::Pending, Some(digest));
    current.content_digest = Some(publication.content_digest.clone());
    folder.replace_json(&state_file(publication), &current)?;
    drop(lock);

    let (title, project) = (publication.revision_id.clone(), session.state.task.project.to_string());
    let output = session.host.memory_add(&MemoryEntry {
        source_key: format!("discussion:{title}"),
        title,
        summary: mark(session, publication, &current)?.append_to(&summary),
        project,
    });

    let _lock = session.host.lock()?;
    let meanwhile = registration(folder, publication)?;
    if meanwhile.state == RegistrationState::Registered {
        return Ok(meanwhile);
    }
    let outcome = with_outcome(current, output);
    folder.replace_json(&state_file(publication), &outcome)?;
    Ok(outcome)
}

/// A revision supersedes the earlier ones, and every text that once had its id or theirs in this checkout.
fn mark(session: &Session, publication: &Publication, own: &Registration) -> Result<RevisionMark> {
    let mut supersedes = own.replaces.clone();
    for earlier in session.state.publications.iter().filter(|other| other.sequence < publication.sequence) {
        supersedes.push(earlier.content_digest.clone());
        supersedes.extend(registration(&session.folder, earlier)?.replaces);
    }
    Ok(RevisionMark { content_digest: publication.content_digest.clone(), supersedes, by_user: own.by_user })
}

fn with_outcome(before: Registration, output: Result<ToolOutput>) -> Registration {
    let printed: Value =
        output.as_ref().ok().and_then(|output| serde_json::from_str(&output.stdout).ok()).unwrap_or_default();
    let kinds = printed["error"]["secretKinds"].as_array().into_iter().flatten();
    let secret_kinds: Vec<_> = kinds.filter_map(|kind| Some(kind.as_str()?.to_string())).collect();
    let (state, reason) = match (output, printed["id"].as_str()) {
        (Ok(ToolOutput { exit_code: 0, .. }), Some(_)) => (RegistrationState::Registered, None),
        _ if !secret_kinds.is_empty() => {
            (RegistrationState::Refused, Some("The summary seems to hold a secret.".into()))
        }
        (Ok(ToolOutput { exit_code, .. }), _) => {
            let unreadable = format!("memory add exited with {exit_code}, and printed no entry.");
            (
                RegistrationState::Pending,
                Some(printed["error"]["message"].as_str().map_or(unreadable, String::from)),
            )
        }
        (Err(error), _) => (RegistrationState::Pending, Some(error.message)),
    };
    let entry_id =
        printed["id"].as_str().filter(|_| state == RegistrationState::Registered).map(String::from);
    Registration {
        state,
        entry_id,
        secret_kinds,
        reason: reason.map(|reason: String| secrets::mask(&reason).into()),
        ..before
    }
}
