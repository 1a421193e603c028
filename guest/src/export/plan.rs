//! The files of one export, and the record that will say so.

use super::pin::Pin;
use super::place::{Places, folder_of};
use super::{File, Format, Outlet, Selection, madr, openspec, speckit};
use crate::error::{Error, Result};
use crate::followup::linking::Linking;
use crate::followup::links::{Export, ExportedFile};
use crate::io::Folder;
use crate::text;

pub struct Plan {
    /// The lead file comes first.
    pub files: Vec<File>,
    pub export: Export,
}

impl Plan {
    pub fn of(
        linking: &Linking,
        source: &Folder,
        mut outlet: Outlet,
        revision: Option<&str>,
    ) -> Result<Self> {
        let (task, publication) = (&linking.session.state.task, linking.publication(revision)?);
        let revision = linking.session.revision(publication)?;
        let (labels, last) = (revision.labels(), linking.links.export(&outlet).map(|(_, last)| last));
        if let Some(label) = outlet.follow_up.clone().filter(|_| !labels.is_empty()) {
            let known = labels.iter().find(|known| ***known == label).ok_or_else(|| {
                let labels = text::join(&labels, ", ");
                let message =
                    format!("{} has no follow-up {label}. Its labels: {labels}.", revision.revision_id);
                let retire =
                    last.map(|_| task.command("retire", format!("{} --reason 'WHY'", outlet.flags())));
                Error { hints: retire.into_iter().collect(), ..Error::new("unknown-follow-up", message) }
            })?;
            outlet.follow_up = Some((*known).clone());
        }
        let label = outlet.follow_up.as_ref();
        let pin = Pin {
            task: task.clone(),
            revision_id: revision.revision_id.clone(),
            content_digest: publication.content_digest.clone(),
            follow_up: label.cloned(),
            requirement_ids: revision.requirements_for(label).map(|item| item.id).collect(),
        };
        let selection = Selection { revision: &revision, label, pin_line: pin.line() };
        let places = Places { source, task, outlet: &outlet };
        let path = places.choose(last, &revision)?;
        let files = match outlet.export_format {
            Format::SpecKit => vec![File { text: speckit::render(&selection, folder_of(&path)), path }],
            Format::Madr => vec![File { text: madr::render(&selection), path }],
            Format::OpenSpec => {
                let capability = last.and_then(openspec::capability).map_or_else(|| places.name(), Ok)?;
                openspec::render(&selection, source, folder_of(&path), &capability)?
            }
        };
        if let Some(file) = files.iter().find(|file| file.text.len() > text::LIMIT) {
            return Err(Error::new("too-large", format!("{} would be over the limit of 1 MiB.", file.path)));
        }
        let written =
            |file: &File| ExportedFile { path: file.path.clone(), digest: text::digest(&file.text) };
        let Pin { revision_id, content_digest, requirement_ids, .. } = pin;
        let export = Export {
            of: outlet,
            files: files.iter().map(written).collect(),
            revision_id,
            content_digest,
            requirement_ids,
        };
        Ok(Self { files, export })
    }
}
