//! Exporting, and the user's choices about an export. The host writes the files between `render` and `record`, so
//! a resend completes what an interruption left.

use serde_json::json;

use crate::bindings::exports::okstra::discussion::follow_ups::Export as Which;
use crate::error::{Error, Result};
use crate::export::plan::Plan;
use crate::export::{Outlet, tracking};
use crate::followup::linking::Linking;
use crate::followup::links::{ApplyChoice, Export, ExportKeep, ExportRetirement, LinkEvent, Links};
use crate::io::{Folder, Host, STORED_LIMIT};
use crate::names::Name;
use crate::session::{Call, task_folder};
use crate::{text, views};

fn outlet(which: &Which) -> Result<Outlet> {
    Ok(Outlet {
        export_format: which.format.parse()?,
        follow_up: which.label.as_deref().map(Name::parse).transpose()?,
    })
}

fn recorded<'a>(linking: &'a Linking, which: &Which) -> Result<&'a Export> {
    let of = outlet(which)?;
    linking.links.export(&of).map(|(_, export)| export).ok_or_else(|| {
        Error::new("unknown-follow-up", format!("Nothing was exported with {}.", of.flags()))
            .hint(linking.session.state.task.command("links", ""))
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
) -> Result<Option<Which>> {
    if let Some(format) = format {
        let of = outlet(&Which { format, label: label.clone() })?;
        return Ok(Some(Which { format: of.export_format.to_string(), label }));
    }
    let (task, folder) = task_folder(host, call)?;
    let (links, name) = (Links::read(&folder, &task)?, label.as_deref().map(Name::parse).transpose()?);
    if links.current().iter().any(|link| Some(&link.of.follow_up) == name.as_ref()) {
        return Ok(None);
    }
    match links.exports().into_iter().filter(|export| export.of.follow_up == name).collect::<Vec<_>>()[..] {
        [] => Ok(None),
        [only] => Ok(Some(Which { format: only.of.export_format.to_string(), label })),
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
    which: Which,
    revision: Option<String>,
    replace: bool,
) -> Result<String> {
    let (of, linking, source) = (outlet(&which)?, Linking::open(host, call)?, Folder::source(host)?);
    let Plan { files, export } = Plan::of(&linking, &source, of, revision.as_deref())?;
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
    Ok(views::model(
        &json!({"format": export.of.export_format, "revisionId": export.revision_id, "files": changed}),
    ))
}

pub fn record(host: &dyn Host, call: &Call, which: Which, revision: String) -> Result<String> {
    let (of, mut linking, source) = (outlet(&which)?, Linking::open(host, call)?, Folder::source(host)?);
    let export = Plan::of(&linking, &source, of, Some(&revision))?.export;
    let task = &linking.session.state.task;
    for file in &export.files {
        if source.bytes(&file.path, STORED_LIMIT)?.is_none_or(|bytes| digest_of(&bytes) != file.digest) {
            return Err(Error::new("not-written", format!("{} is not as it was rendered.", file.path))
                .hint(task.command("export", export.of.flags())));
        }
    }
    let about = json!({
        "format": export.of.export_format,
        "paths": export.paths().collect::<Vec<_>>(),
        "revisionId": export.revision_id,
        "next": task.command("links", ""),
    });
    let last =
        linking.links.export(&export.of).filter(|_| linking.links.export_retirement(&export.of).is_none());
    match last.filter(|(_, last)| last.files == export.files) {
        Some((record, _)) => Ok(linking.resent(record, about)),
        None => linking.commit(vec![LinkEvent::Exported(export)], about),
    }
}

pub fn apply(host: &dyn Host, call: &Call, which: Which, choice: String) -> Result<String> {
    let (choice, mut linking): (ApplyChoice, _) = (choice.parse()?, Linking::open(host, call)?);
    let (export, latest) = (recorded(&linking, &which)?, linking.publication(None)?);
    if choice == ApplyChoice::Adopt {
        return Ok(views::model(&json!({"result": "export", "revisionId": latest.revision_id})));
    }
    let (_, pinned) = tracking::read_pin(&linking.session, export)
        .map_err(|error| error.hint(linking.session.state.task.command("links", "")))?;
    if pinned.sequence == latest.sequence {
        return Err(Error::new(
            "already-current",
            format!("The export already pins {}.", latest.revision_id),
        ));
    }
    let about =
        json!({"result": "kept", "format": export.of.export_format, "revisionId": pinned.revision_id});
    if let Some((record, _)) = linking.links.export_kept(&export.of, latest) {
        return Ok(linking.resent(record, about));
    }
    let keep = ExportKeep {
        of: export.of.clone(),
        previous_revision_id: pinned.revision_id,
        revision_id: latest.revision_id.clone(),
        content_digest: latest.content_digest.clone(),
    };
    linking.commit(vec![LinkEvent::ExportKept(keep)], about)
}

pub fn retire(host: &dyn Host, call: &Call, which: Which, reason: String) -> Result<String> {
    let (reason, mut linking) = (text::accept("reason", reason)?, Linking::open(host, call)?);
    let of = recorded(&linking, &which)?.of.clone();
    match linking.links.export_retirement(&of) {
        Some((record, _)) => Ok(linking.resent(record, json!({}))),
        None => linking.commit(vec![LinkEvent::ExportRetired(ExportRetirement { of, reason })], json!({})),
    }
}
