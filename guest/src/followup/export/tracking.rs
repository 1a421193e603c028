//! Where an export stands. As with a brief, it is read back from the files and never assumed from the record.

use super::pin::ExportPin;
use super::place::Places;
use crate::base::error::{Error, Result};
use crate::discussion::session::Session;
use crate::followup::links::Links;
use crate::followup::standing;
use crate::model::{Export, Impact, LinkState, Revision, Standing, Step};
use crate::store::io::Folder;
use crate::store::source_tree::{folder_of, join};

/// Where the export's files are today, and the revision that they pin.
pub fn read_pin(session: &Session, export: &Export) -> Result<(Vec<String>, Revision)> {
    let (source, task) = (Folder::source(session.host)?, &session.state.task);
    let main_file = Places { source: &source, task, target: &export.of }.find(export)?;
    let beside = export
        .paths()
        .skip(1)
        .map(|path| path.strip_prefix(folder_of(export.main_file())).unwrap_or(path))
        .map(|below| join(folder_of(&main_file), below.trim_start_matches('/')));
    let paths: Vec<_> = [main_file.clone()].into_iter().chain(beside).collect();
    let (pin, mismatch) =
        (ExportPin::read(&source, &main_file)?, |message| Error::new("pin-mismatch", message));
    if !pin.is_of(task, &export.of) {
        return Err(mismatch(format!("{main_file} has the pin of another export.")));
    }
    for path in &paths[1..] {
        if !source.exists(path)? {
            return Err(mismatch(format!("{path} is missing.")));
        }
        if path.ends_with(".md") && ExportPin::read(&source, path)? != pin {
            return Err(mismatch(format!("{path} and {main_file} have different pins.")));
        }
    }
    let ExportPin { revision_id, content_digest, follow_up, requirement_ids, .. } = &pin;
    let revision = standing::fitting_revision(
        session,
        &main_file,
        revision_id,
        content_digest,
        follow_up.as_ref(),
        requirement_ids,
    )?;
    Ok((paths, revision))
}

pub fn standing(session: &Session, links: &Links, export: &Export) -> Standing {
    let mut standing = Standing {
        follow_up: export.of.follow_up.clone(),
        export_format: Some(export.of.export_format),
        paths: export.paths().map(String::from).collect(),
        ..Standing::unknown()
    };
    let read = read(&mut standing, session, links, export);
    if let Some((_, retirement)) = links.export_retirement(&export.of) {
        standing.retire(&retirement.reason, &export.revision_id);
    } else if let Err(error) = read {
        // After a merge the record can name a revision that was not kept.
        let published =
            session.state.publications.iter().find(|it| it.content_digest == export.content_digest);
        let (which, revision_id) = (export.of.selector(), published.map(|it| it.revision_id.clone()));
        let remedies = [Step::RewriteExport { which: which.clone(), revision_id }, Step::Retire { which }];
        standing.explain(error, || remedies.map(|step| step.of(&session.state.task)).into());
    }
    standing
}

fn read(standing: &mut Standing, session: &Session, links: &Links, export: &Export) -> Result<()> {
    let (paths, pinned) = read_pin(session, export)?;
    let publication = session.state.publication(None)?;
    let latest = session.revision(publication)?;
    let changes = Impact::between(&session.state, &pinned, &latest, export.of.follow_up.as_ref());
    (standing.paths, standing.revision_id) = (paths, Some(pinned.revision_id.clone()));
    standing.affected = Some(changes.affected);
    if pinned.sequence == latest.sequence {
        standing.state = LinkState::Current;
        return Ok(());
    }
    standing.changes = Some(changes);
    if links.export_kept(&export.of, publication).is_some() {
        standing.state = LinkState::Kept;
        return Ok(());
    }
    standing.await_choice(&session.state.task, &export.of.selector());
    Ok(())
}
