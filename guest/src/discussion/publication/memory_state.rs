//! What one checkout remembers of a revision's registration. Git ignores these files, so they outlive a revert or a
//! change of branch that gives the revision's id to another text.

use crate::base::error::{OkUnlessIo, Result};
use crate::base::text;
use crate::model::revision_mark::digest_in;
use crate::model::{FORMAT, Publication, Registration, RegistrationState};
use crate::store::io::Folder;

const FOLDER: &str = "discussion/memory";

fn name_start(publication: &Publication) -> String {
    format!("revision-{:03}.", publication.sequence)
}

pub fn state_file(publication: &Publication) -> String {
    format!("{FOLDER}/{}json", name_start(publication))
}

pub fn summary_file(publication: &Publication, digest: &str) -> String {
    format!("{FOLDER}/{}{}.md", name_start(publication), text::short_digest(digest, 12))
}

pub fn pending(publication: &Publication, reason: Option<String>) -> Registration {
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
        content_digest: Some(publication.content_digest.clone()),
        replaces: Vec::new(),
    }
}

/// A state that is lost, damaged or about another text counts as pending. Registering again is harmless, since the
/// Memory Book keeps one entry for each text (DS-44).
pub fn registration(folder: &Folder, publication: &Publication) -> Result<Registration> {
    let stored: Option<Registration> = folder.json(&state_file(publication)).ok_unless_io()?.flatten();
    let Some(stored) = stored else { return Ok(pending(publication, None)) };
    let about = match &stored.content_digest {
        Some(digest) => Some(digest.clone()),
        None => digest_in_summaries(folder, publication, &stored)?,
    };
    match about {
        Some(digest) if digest != publication.content_digest => {
            let mut replaces = stored.replaces;
            replaces.retain(|earlier| *earlier != publication.content_digest);
            replaces.push(digest);
            let reason = "Another text had this id when it was last registered.".into();
            Ok(Registration { replaces, ..pending(publication, Some(reason)) })
        }
        None if !stored.by_user => Ok(pending(publication, None)),
        _ => Ok(stored),
    }
}

/// For a state that names no digest. The user's own summary may name none either, but the refused one beside it does.
fn digest_in_summaries(
    folder: &Folder,
    publication: &Publication,
    stored: &Registration,
) -> Result<Option<String>> {
    let own = stored.summary_digest.iter().map(|digest| summary_file(publication, digest));
    let names = if stored.by_user { folder.entries(FOLDER)? } else { Vec::new() };
    let is_summary = |name: &&String| name.starts_with(&name_start(publication)) && name.ends_with(".md");
    for file in own.chain(names.iter().filter(is_summary).map(|name| format!("{FOLDER}/{name}"))) {
        let summary = folder.text(&file, text::LIMIT).ok_unless_io()?.flatten().unwrap_or_default();
        if let Some(digest) = digest_in(&summary) {
            return Ok(Some(digest.into()));
        }
    }
    Ok(None)
}
