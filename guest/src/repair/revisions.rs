//! Builds a missing revision file again. A revert deletes the file that its commit added, and a cherry-pick does not
//! bring an earlier commit's, while the records of both stay.

use crate::base::error::Result;
use crate::base::text;
use crate::discussion::publication::replay::replay;
use crate::discussion::state::Discussion;
use crate::model::{Event, Kinds, Revision};
use crate::store::io::{Folder, STORED_LIMIT};

pub struct Rebuilt {
    pub file: String,
    pub text: String,
}

/// `folder` shows the mended log. A revision that its records do not rebuild is left to `verify`.
pub fn missing(folder: &Folder, state: &Discussion) -> Result<Vec<Rebuilt>> {
    let mut missing = Vec::new();
    for publication in state.publications.iter() {
        if !folder.exists(&Revision::file(publication.sequence))? {
            missing.push(publication);
        }
    }
    if missing.is_empty() {
        return Ok(Vec::new());
    }
    let log = folder.bytes(Event::FILE, STORED_LIMIT)?.unwrap_or_default();
    let revisions = replay(&String::from_utf8_lossy(&log), None)?.revisions;
    let rebuilt = missing.into_iter().filter_map(|publication| {
        let text = revisions.iter().find(|text| text::digest(text) == publication.content_digest)?;
        Some(Rebuilt { file: Revision::file(publication.sequence), text: text.clone() })
    });
    Ok(rebuilt.collect())
}
