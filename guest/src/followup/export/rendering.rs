//! The files of one export, and the record that will say so.

use super::pin::ExportPin;
use super::place::{Places, folder_of};
use super::selection::Selection;
use super::{madr, openspec, speckit};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::followup::linking::Linking;
use crate::model::{Export, ExportFormat, ExportTarget, ExportedFile, RenderedFile, Step};
use crate::store::io::Folder;

pub struct Rendering {
    /// The main file, which holds the pin, comes first.
    pub files: Vec<RenderedFile>,
    pub export: Export,
}

impl Rendering {
    pub fn of(
        linking: &Linking,
        source: &Folder,
        mut target: ExportTarget,
        revision: Option<&str>,
    ) -> Result<Self> {
        let (task, publication) = (&linking.session.state.task, linking.publication(revision)?);
        let revision = linking.session.revision(publication)?;
        let (labels, last) = (revision.labels(), linking.links.export(&target).map(|(_, last)| last));
        if let Some(label) = target.follow_up.clone().filter(|_| !labels.is_empty()) {
            let known = labels.iter().find(|known| ***known == label).ok_or_else(|| {
                let labels = text::join(&labels, ", ");
                let message =
                    format!("{} has no follow-up {label}. Its labels: {labels}.", revision.revision_id);
                let retire = last.map(|_| Step::Retire { which: target.selector() }.of(task).command());
                Error { hints: retire.into_iter().collect(), ..Error::new("unknown-follow-up", message) }
            })?;
            target.follow_up = Some((*known).clone());
        }
        let label = target.follow_up.as_ref();
        let pin = ExportPin {
            task: task.clone(),
            revision_id: revision.revision_id.clone(),
            content_digest: publication.content_digest.clone(),
            follow_up: label.cloned(),
            requirement_ids: revision.requirements_for(label).map(|item| item.id).collect(),
        };
        let selection = Selection { revision: &revision, label, pin_line: pin.line() };
        let places = Places { source, task, target: &target };
        let path = places.choose(last, &revision)?;
        let files = match target.export_format {
            ExportFormat::SpecKit => {
                vec![RenderedFile { text: speckit::render(&selection, folder_of(&path)), path }]
            }
            ExportFormat::Madr => vec![RenderedFile { text: madr::render(&selection), path }],
            ExportFormat::OpenSpec => {
                let capability = last.and_then(openspec::capability).map_or_else(|| places.name(), Ok)?;
                openspec::render(&selection, source, folder_of(&path), &capability)?
            }
        };
        if let Some(file) = files.iter().find(|file| file.text.len() > text::LIMIT) {
            return Err(Error::new("too-large", format!("{} would be over the limit of 1 MiB.", file.path)));
        }
        let written =
            |file: &RenderedFile| ExportedFile { path: file.path.clone(), digest: text::digest(&file.text) };
        let ExportPin { revision_id, content_digest, requirement_ids, .. } = pin;
        let export = Export {
            of: target,
            files: files.iter().map(written).collect(),
            revision_id,
            content_digest,
            requirement_ids,
        };
        Ok(Self { files, export })
    }
}
