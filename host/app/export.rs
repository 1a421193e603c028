//! Writes the files of an export: the only ones of a project that okstra writes outside `.okstra/`.

use std::path::Path;

use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::client::task::Task;
use crate::model::{ExportFormat, ExportTarget, LinkRecorded, RecordedExport, RenderedFile};
use crate::runtime::folder::Folder;
use crate::runtime::locks::Lock;

#[derive(Serialize)]
pub struct Exported {
    #[serde(flatten)]
    pub recorded: LinkRecorded<RecordedExport>,
    /// The files whose bytes this export changed.
    pub written: Vec<String>,
}

/// The only places that this command may write to. The host checks them, whatever paths the component names.
fn allowed_folder(format: ExportFormat) -> &'static str {
    match format {
        ExportFormat::OpenSpec => "openspec/changes",
        ExportFormat::SpecKit => "specs",
        ExportFormat::Madr => "docs/decisions",
    }
}

pub fn export(task: &Task, which: &ExportTarget, revision: Option<&str>, replace: bool) -> Result<Exported> {
    let rendered = task.render_export(which, revision, replace)?;
    let lock = Lock::take(&task.files()?)?;
    write(&task.project.root, which.export_format, &rendered.files)?;
    lock.finish();
    let recorded = task.record_export(which, &rendered.revision_id)?;
    Ok(Exported { recorded, written: rendered.files.into_iter().map(|file| file.path).collect() })
}

fn write(project_root: &Path, format: ExportFormat, files: &[RenderedFile]) -> Result<()> {
    let allowed = allowed_folder(format);
    let folder = Folder::for_export(project_root, allowed)?;
    let mut checked = Vec::new();
    for RenderedFile { path, text } in files {
        let below = path.strip_prefix(&format!("{allowed}/")).ok_or_else(|| {
            Error::new("denied", format!("{path} is outside {allowed}/, so nothing was written."))
        })?;
        // A read refuses `..` and every symlink on the way, before the first file is written.
        folder.read(below, 0, 0)?;
        checked.push((below, text));
    }
    checked.into_iter().try_for_each(|(path, text)| folder.replace_alone(path, text.as_bytes()))
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn one_path_outside_the_formats_folder_stops_every_write() {
        let project = tempfile::tempdir().unwrap();
        let file = |path: &str| RenderedFile { path: path.into(), text: "text".into() };
        for path in
            ["src/main.rs", "specs/../src/main.rs", "specs-old/a.md", "specs//a.md", "docs/decisions/a.md"]
        {
            assert!(
                write(project.path(), ExportFormat::SpecKit, &[file("specs/001-a/spec.md"), file(path)])
                    .is_err(),
                "{path}"
            );
            assert_eq!(project.path().read_dir().unwrap().count(), 0, "{path}");
        }
        write(project.path(), ExportFormat::SpecKit, &[file("specs/001-a/spec.md")]).unwrap();
        assert!(project.path().join("specs/001-a/spec.md").is_file());
    }
}
