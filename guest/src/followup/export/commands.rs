//! Exporting, and the user's choices about an export. The host writes the files between `render` and `record`, so
//! a resend completes what an interruption left.

use super::rendering::{self, Rendering};
use super::tracking;
use crate::base::error::{Error, Result};
use crate::base::wit::{Call, WhichExport};
use crate::base::{markdown, text};
use crate::followup::linking::Linking;
use crate::followup::links::Links;
use crate::model::{
    ApplyChoice, Export, ExportChoice, ExportKeep, ExportResult, ExportRetirement, ExportTarget, KeptExport,
    LinkEvent, LinkRecorded, Name, NothingMore, RecordedExport, RenderedExport, Step,
};
use crate::store::io::{Folder, Host, STORED_LIMIT};
use crate::store::source_tree::file_name;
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

/// Whether a file holds this text, even if a formatter has been over it.
fn holds(path: &str, bytes: &[u8], text: &str) -> bool {
    let says_the_same =
        if path.ends_with(".md") { markdown::says_the_same } else { markdown::yaml_says_the_same };
    // No formatter makes a text this much longer, and a huge file would take long to parse.
    bytes.len() <= 4 * text::LIMIT && says_the_same(&text::decode(bytes).0, text)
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
    render_to(host, call, which, revision, replace, None)
}

pub fn render_to(
    host: &dyn Host,
    call: &Call,
    which: WhichExport,
    revision: Option<String>,
    replace: bool,
    folder: Option<String>,
) -> Result<RenderedExport> {
    let (of, linking, source) = (target(&which)?, Linking::open(host, call)?, Folder::source(host)?);
    let Rendering { files, export, left_behind } =
        Rendering::of(&linking, &source, of, revision.as_deref(), folder.as_deref())?;
    let mut changed = Vec::new();
    for file in files {
        match source.bytes(&file.path, STORED_LIMIT)? {
            Some(old) if holds(&file.path, &old, &file.text) => continue,
            Some(old) if !was_written_last(&linking, &source, &export, &file.path, &old)? => {
                set_aside(&linking, &file.path, &old, replace)?;
            }
            _ => {}
        }
        changed.push(file);
    }
    let (format, revision_id) = (export.of.export_format, export.revision_id);
    Ok(RenderedExport { format, revision_id, files: changed, left_behind })
}

/// Whether a file that `next` would write over is still what the export before it wrote.
fn was_written_last(
    linking: &Linking,
    source: &Folder,
    next: &Export,
    path: &str,
    bytes: &[u8],
) -> Result<bool> {
    let Some((_, last)) = linking.links.export(&next.of) else { return Ok(false) };
    let digest = digest_of(bytes);
    if last.files.iter().any(|file| file.digest == digest) {
        return Ok(true);
    }
    let texts = rendering::recorded_texts(linking, source, last, next.main_file())?;
    Ok(texts.iter().any(|text| holds(path, bytes, text)))
}

/// Keeps the bytes of somebody's own file, if the user allows it to be replaced.
fn set_aside(linking: &Linking, path: &str, bytes: &[u8], replace: bool) -> Result<()> {
    if !replace {
        return Err(Error::new("edited", format!("{path} is not the file that this export wrote last."))
            .hint("Add --replace to write over it. Its bytes are kept in discussion/replaced-exports/."));
    }
    let mark = text::short_digest(&text::digest(bytes), 12);
    linking
        .session
        .folder
        .create(&format!("discussion/replaced-exports/{mark}-{}", file_name(path)), bytes)?;
    Ok(())
}

pub fn record(
    host: &dyn Host,
    call: &Call,
    which: WhichExport,
    revision: String,
) -> Result<LinkRecorded<RecordedExport>> {
    record_in(host, call, which, revision, None)
}

pub fn record_in(
    host: &dyn Host,
    call: &Call,
    which: WhichExport,
    revision: String,
    folder: Option<String>,
) -> Result<LinkRecorded<RecordedExport>> {
    let (of, mut linking, source) = (target(&which)?, Linking::open(host, call)?, Folder::source(host)?);
    let Rendering { files, export, .. } =
        Rendering::of(&linking, &source, of, Some(&revision), folder.as_deref())?;
    let task = &linking.session.state.task;
    for file in &files {
        if source.bytes(&file.path, STORED_LIMIT)?.is_none_or(|bytes| !holds(&file.path, &bytes, &file.text))
        {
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
