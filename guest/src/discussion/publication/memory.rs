//! Registers revisions in the Memory Book. The publication is already safe, and no outcome here changes it.

use serde_json::Value;

use super::memory_summary;
use crate::base::error::{Error, OkUnlessIo, Result};
use crate::base::wit::{Call, MemoryEntry, ToolOutput};
use crate::base::{secrets, text};
use crate::discussion::session::Session;
use crate::model::{FORMAT, MemorySync, Publication, Registration, RegistrationState};
use crate::store::io::{Folder, Host};

fn state_file(publication: &Publication) -> String {
    format!("discussion/memory/revision-{:03}.json", publication.sequence)
}

fn summary_file(publication: &Publication, digest: &str) -> String {
    format!("discussion/memory/revision-{:03}.{}.md", publication.sequence, text::short_digest(digest, 12))
}

fn pending(publication: &Publication, reason: Option<String>) -> Registration {
    Registration {
        format: FORMAT,
        revision_id: publication.revision_id.clone(),
        state: RegistrationState::Pending,
        summary_digest: None,
        by_user: false,
        summary_path: None,
        entry_id: None,
        secret_kinds: Vec::new(),
        reason,
    }
}

/// A lost or damaged state counts as pending. Registering again is harmless, since the Memory Book keeps one entry for
/// each source key (DS-44).
fn registration(folder: &Folder, publication: &Publication) -> Result<Registration> {
    let stored = folder.json(&state_file(publication)).ok_unless_io()?.flatten();
    Ok(stored.unwrap_or_else(|| pending(publication, None)))
}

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
        (RegistrationState::Registered, _) | (RegistrationState::Refused, None) => return Ok(current),
        (RegistrationState::Refused, Some(new)) if Some(text::digest(&new)) == current.summary_digest => {
            return refuse("is unchanged, and would be refused again");
        }
        (_, Some(new)) => {
            current.by_user = true;
            text::accept("summary", new)?
        }
        (RegistrationState::Pending, None) => {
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
    folder.replace_json(&state_file(publication), &current)?;
    drop(lock);

    let (title, project) = (publication.revision_id.clone(), session.state.task.project.to_string());
    let output = session.host.memory_add(&MemoryEntry {
        source_key: format!("discussion:{title}"),
        title,
        summary,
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
