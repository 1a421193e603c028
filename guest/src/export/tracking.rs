//! Where an export stands. As with a brief, it is read back from the files and never assumed from the record.

use super::pin::Pin;
use super::place::{Places, folder_of};
use crate::error::{Error, Result};
use crate::followup::impact::Impact;
use crate::followup::links::{Export, Links};
use crate::followup::standing::{self, LinkState, Standing};
use crate::io::Folder;
use crate::revision::Revision;
use crate::rules::completion;
use crate::session::Session;
use crate::text;

/// Where the export's files are today, and the revision that they pin.
pub fn read_pin(session: &Session, export: &Export) -> Result<(Vec<String>, Revision)> {
    let (source, task) = (Folder::source(session.host)?, &session.state.task);
    let lead = Places { source: &source, task, outlet: &export.of }.find(export)?;
    let beside =
        export.paths().skip(1).map(|path| path.replacen(folder_of(export.lead()), folder_of(&lead), 1));
    let paths: Vec<_> = [lead.clone()].into_iter().chain(beside).collect();
    let (pin, mismatch) = (Pin::read(&source, &lead)?, |message| Error::new("pin-mismatch", message));
    if !pin.is_of(task, &export.of) {
        return Err(mismatch(format!("{lead} has the pin of another export.")));
    }
    for path in &paths[1..] {
        if !source.exists(path)? {
            return Err(mismatch(format!("{path} is missing.")));
        }
        if path.ends_with(".md") && Pin::read(&source, path)? != pin {
            return Err(mismatch(format!("{path} and {lead} have different pins.")));
        }
    }
    let Pin { revision_id, content_digest, follow_up, requirement_ids, .. } = &pin;
    let revision = standing::fitting_revision(
        session,
        &lead,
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
        let (task, flags) = (&session.state.task, export.of.flags());
        // After a merge the record can name a revision that was not kept.
        let published =
            session.state.publications.iter().find(|it| it.content_digest == export.content_digest);
        let revision = published.map(|it| format!(" --revision {}", text::shell_word(&it.revision_id)));
        let ways_on = [
            task.command("export", format!("{flags}{} --replace", revision.unwrap_or_default())),
            task.command("retire", format!("{flags} --reason 'WHY'")),
        ];
        standing.next = if error.code == "damaged" { error.hints } else { ways_on.into() };
        standing.reason = Some(error.message);
    }
    standing
}

fn read(standing: &mut Standing, session: &Session, links: &Links, export: &Export) -> Result<()> {
    let (paths, pinned) = read_pin(session, export)?;
    let publication = completion::publication(&session.state, None)?;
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
    let command =
        |choice| session.state.task.command("apply", format!("{} --choice {choice}", export.of.flags()));
    (standing.state, standing.next) = (LinkState::NeedsImpactReview, ["adopt", "keep"].map(command).into());
    Ok(())
}
