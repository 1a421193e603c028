//! Exporting, and the user's choices about an export. The host writes the files between `render` and `record`, so
//! a resend completes what an interruption left.

use super::rendering::Rendering;
use super::tracking;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::base::wit::{Call, WhichExport};
use crate::followup::linking::Linking;
use crate::followup::links::Links;
use crate::model::{
    ApplyChoice, Export, ExportChoice, ExportKeep, ExportResult, ExportRetirement, ExportTarget, KeptExport,
    LinkEvent, LinkRecorded, Name, NothingMore, RecordedExport, RenderedExport, Step,
};
use crate::store::io::{Folder, Host, STORED_LIMIT};
use crate::store::tasks::task_folder;

fn target(which: &WhichExport) -> Result<ExportTarget> {
    Ok(ExportTarget::parse(&which.format, which.label.as_deref())?)
}

fn recorded<'a>(linking: &'a Linking, which: &WhichExport) -> Result<&'a Export> {
    let of = target(which)?;
    linking.links.export(&of).map(|(_, export)| export).ok_or_else(|| {
        Error::new("unknown-follow-up", format!("Nothing was exported with {}.", of.selector().flags()))
            .suggest(Step::ShowLinks.of(&linking.session.state.task))
    })
}

fn digest_of(bytes: &[u8]) -> String {
    text::digest(text::decode(bytes).0)
}

pub fn find(
    host: &dyn Host,
    call: &Call,
    label: Option<String>,
    format: Option<String>,
) -> Result<Option<WhichExport>> {
    if let Some(format) = format {
        let of = target(&WhichExport { format, label: label.clone() })?;
        return Ok(Some(WhichExport { format: of.export_format.to_string(), label }));
    }
    let (task, folder) = task_folder(host, call)?;
    let (links, name) = (Links::read(&folder, &task)?, label.as_deref().map(Name::parse).transpose()?);
    if links.current().iter().any(|link| Some(&link.of.follow_up) == name.as_ref()) {
        return Ok(None);
    }
    match links.exports().into_iter().filter(|export| export.of.follow_up == name).collect::<Vec<_>>()[..] {
        [] => Ok(None),
        [only] => Ok(Some(WhichExport { format: only.of.export_format.to_string(), label })),
        ref several => {
            let formats = text::join(several.iter().map(|export| export.of.export_format), ", ");
            Err(Error::new("ambiguous-target", format!("That follow-up has several exports: {formats}."))
                .hint("Name one with --format."))
        }
    }
}

pub fn render(
    host: &dyn Host,
    call: &Call,
    which: WhichExport,
    revision: Option<String>,
    replace: bool,
) -> Result<RenderedExport> {
    let (of, linking, source) = (target(&which)?, Linking::open(host, call)?, Folder::source(host)?);
    let Rendering { files, export } = Rendering::of(&linking, &source, of, revision.as_deref())?;
    let last = linking.links.export(&export.of).into_iter().flat_map(|(_, last)| &last.files);
    let own: Vec<_> = last.chain(&export.files).map(|file| &file.digest).collect();
    let mut changed = Vec::new();
    for file in files {
        let old = source.bytes(&file.path, STORED_LIMIT)?;
        if let Some(old) = old.as_ref().filter(|old| !own.contains(&&digest_of(old))) {
            if !replace {
                return Err(Error::new(
                    "edited",
                    format!("{} is not the file that this export wrote last.", file.path),
                )
                .hint(
                    "Add --replace to write over it. Its bytes are kept in discussion/replaced-exports/.",
                ));
            }
            let (mark, name) = (text::short_digest(&text::digest(old), 12), file.path.rsplit('/').next());
            linking
                .session
                .folder
                .create(&format!("discussion/replaced-exports/{mark}-{}", name.unwrap_or_default()), old)?;
        }
        if old.is_none_or(|old| digest_of(&old) != text::digest(&file.text)) {
            changed.push(file);
        }
    }
    Ok(RenderedExport { format: export.of.export_format, revision_id: export.revision_id, files: changed })
}

pub fn record(
    host: &dyn Host,
    call: &Call,
    which: WhichExport,
    revision: String,
) -> Result<LinkRecorded<RecordedExport>> {
    let (of, mut linking, source) = (target(&which)?, Linking::open(host, call)?, Folder::source(host)?);
    let export = Rendering::of(&linking, &source, of, Some(&revision))?.export;
    let task = &linking.session.state.task;
    for file in &export.files {
        if source.bytes(&file.path, STORED_LIMIT)?.is_none_or(|bytes| digest_of(&bytes) != file.digest) {
            return Err(Error::new("not-written", format!("{} is not as it was rendered.", file.path))
                .hint(task.command("export", export.of.selector().flags())));
        }
    }
    let paths = export.paths().map(String::from).collect();
    let about =
        RecordedExport { format: export.of.export_format, paths, revision_id: export.revision_id.clone() };
    let last =
        linking.links.export(&export.of).filter(|_| linking.links.export_retirement(&export.of).is_none());
    let recorded = match last.filter(|(_, last)| last.files == export.files) {
        Some((record, _)) => linking.resent(record, about),
        None => linking.commit(vec![LinkEvent::Exported(export)], about)?,
    };
    Ok(recorded.leading_to(Step::ShowLinks))
}

pub fn apply(host: &dyn Host, call: &Call, which: WhichExport, choice: String) -> Result<ExportChoice> {
    let (choice, mut linking): (ApplyChoice, _) = (choice.parse()?, Linking::open(host, call)?);
    let (export, latest) = (recorded(&linking, &which)?, linking.publication(None)?);
    if choice == ApplyChoice::Adopt {
        return Ok(ExportChoice::Adopted {
            result: ExportResult::Export,
            revision_id: latest.revision_id.clone(),
        });
    }
    let (_, pinned) = tracking::read_pin(&linking.session, export)
        .map_err(|error| error.suggest(Step::ShowLinks.of(&linking.session.state.task)))?;
    if pinned.sequence == latest.sequence {
        return Err(Error::new(
            "already-current",
            format!("The export already pins {}.", latest.revision_id),
        ));
    }
    let about = KeptExport {
        result: ExportResult::Kept,
        format: export.of.export_format,
        revision_id: pinned.revision_id.clone(),
    };
    if let Some((record, _)) = linking.links.export_kept(&export.of, latest) {
        return Ok(ExportChoice::Kept(Box::new(linking.resent(record, about))));
    }
    let keep = ExportKeep {
        of: export.of.clone(),
        previous_revision_id: pinned.revision_id,
        revision_id: latest.revision_id.clone(),
        content_digest: latest.content_digest.clone(),
    };
    Ok(ExportChoice::Kept(Box::new(linking.commit(vec![LinkEvent::ExportKept(keep)], about)?)))
}

pub fn retire(host: &dyn Host, call: &Call, which: WhichExport, reason: String) -> Result<LinkRecorded> {
    let (reason, mut linking) = (text::accept("reason", reason)?, Linking::open(host, call)?);
    let of = recorded(&linking, &which)?.of.clone();
    match linking.links.export_retirement(&of) {
        Some((record, _)) => Ok(linking.resent(record, NothingMore {})),
        None => {
            linking.commit(vec![LinkEvent::ExportRetired(ExportRetirement { of, reason })], NothingMore {})
        }
    }
}
