//! The files of one export, and the record that will say so.

use super::pin::ExportPin;
use super::place::Places;
use super::selection::Selection;
use super::{madr, openspec, speckit};
use crate::base::error::{Error, OkUnlessIo, Result};
use crate::base::text;
use crate::followup::linking::Linking;
use crate::model::{
    Export, ExportFormat, ExportTarget, ExportedFile, Publication, RenderedFile, Revision, Step,
};
use crate::store::io::Folder;
use crate::store::source_tree::{file_name, folder_of};

pub struct Rendering {
    /// The main file, which holds the pin, comes first.
    pub files: Vec<RenderedFile>,
    pub export: Export,
    /// The main file of the last export, where the user has sent this one to another folder.
    pub left_behind: Option<String>,
}

impl Rendering {
    /// `output` is the folder that the user named.
    pub fn of(
        linking: &Linking,
        source: &Folder,
        mut target: ExportTarget,
        revision: Option<&str>,
        output: Option<&str>,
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
        let places = Places { source, task, target: &target };
        let last_place = last.map(|last| places.find(last)).transpose()?;
        let main_file = places.choose(last_place.as_deref(), output, &revision)?;
        let pin = pin_of(&places, publication, &revision);
        let files = render(&places, &revision, &pin, last, &main_file)?;
        if let Some(file) = files.iter().find(|file| file.text.len() > text::LIMIT) {
            return Err(Error::new("too-large", format!("{} would be over the limit of 1 MiB.", file.path)));
        }
        let left_behind = match last_place {
            Some(old) if places.series_of(&old) != places.series_of(&main_file) && source.exists(&old)? => {
                Some(old)
            }
            _ => None,
        };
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
        Ok(Self { files, export, left_behind })
    }
}

/// The texts of a recorded export, of which the record has only digests. A text can depend on where it lies, so they
/// are rendered for the recorded place and for today's. There are none where a merge did not keep the revision.
pub fn recorded_texts(
    linking: &Linking,
    source: &Folder,
    export: &Export,
    main_file: &str,
) -> Result<Vec<String>> {
    let session = &linking.session;
    let published = session.state.publications.iter().find(|it| it.content_digest == export.content_digest);
    let Some(publication) = published else { return Ok(Vec::new()) };
    let Some(revision) = session.revision(publication).ok_unless_io()? else { return Ok(Vec::new()) };
    let places = Places { source, task: &session.state.task, target: &export.of };
    let (pin, mut texts) = (pin_of(&places, publication, &revision), Vec::new());
    for place in [export.main_file(), main_file] {
        texts
            .extend(render(&places, &revision, &pin, Some(export), place)?.into_iter().map(|file| file.text));
    }
    Ok(texts)
}

fn pin_of(places: &Places, publication: &Publication, revision: &Revision) -> ExportPin {
    let label = places.target.follow_up.as_ref();
    ExportPin {
        task: places.task.clone(),
        revision_id: revision.revision_id.clone(),
        content_digest: publication.content_digest.clone(),
        follow_up: label.cloned(),
        requirement_ids: revision.requirements_for(label).map(|item| item.id).collect(),
    }
}

fn render(
    places: &Places,
    revision: &Revision,
    pin: &ExportPin,
    last: Option<&Export>,
    main_file: &str,
) -> Result<Vec<RenderedFile>> {
    let selection = Selection { revision, label: pin.follow_up.as_ref(), pin_line: pin.line() };
    let alone = |text| Ok(vec![RenderedFile { path: main_file.into(), text }]);
    match places.target.export_format {
        ExportFormat::SpecKit => alone(speckit::render(&selection, file_name(folder_of(main_file)))),
        ExportFormat::Madr => alone(madr::render(&selection)),
        ExportFormat::OpenSpec => {
            let changes = places.series_of(main_file);
            let capability =
                last.and_then(openspec::capability).map_or_else(|| places.kebab_name(changes), Ok)?;
            openspec::render(&selection, places.source, folder_of(main_file), &capability)
        }
    }
}
