//! Writes the files of an export: with Spec Kit's pointer, the only ones of a project that okstra writes outside
//! `.okstra/`.

use std::path::Path;

use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::client::project::Project;
use crate::client::task::Task;
use crate::model::{ExportTarget, LinkRecorded, RecordedExport, RenderedFile};
use crate::runtime::folder::{Folder, STORE};
use crate::runtime::locks::Lock;

#[derive(Serialize)]
pub struct Exported {
    #[serde(flatten)]
    pub recorded: LinkRecorded<RecordedExport>,
    /// The files whose bytes this export changed.
    pub written: Vec<String>,
    /// The main file of the last export, where this one went to another folder.
    #[serde(rename = "leftBehind", skip_serializing_if = "Option::is_none")]
    pub left_behind: Option<String>,
}

/// `output` is a folder as the user typed it.
pub fn export(
    task: &Task,
    which: &ExportTarget,
    revision: Option<&str>,
    replace: bool,
    output: Option<&Path>,
) -> Result<Exported> {
    let folder = output.map(|typed| folder_in(&task.project, typed)).transpose()?;
    let rendered = task.render_export(which, revision, replace, folder.as_deref())?;
    let lock = Lock::take(&task.files()?)?;
    write(&task.project.root, &rendered.files)?;
    lock.finish();
    let recorded = task.record_export(which, &rendered.revision_id, folder.as_deref())?;
    let written = rendered.files.into_iter().map(|file| file.path).collect();
    Ok(Exported { recorded, written, left_behind: rendered.left_behind })
}

/// The path from the project's root of a typed folder, which need not exist yet.
fn folder_in(project: &Project, typed: &Path) -> Result<String> {
    // With `--project`, the current folder may have nothing to do with the project.
    let is_inside = project.relative(Path::new(".")).is_some();
    let path = if is_inside { Path::new(".").join(project.locate(typed)) } else { project.root.join(typed) };
    let from_root = path.ancestors().find(|above| above.exists()).and_then(|existing| {
        let folder = Path::new(&project.relative(existing)?).join(path.strip_prefix(existing).ok()?);
        folder.to_str().map(String::from)
    });
    from_root.ok_or_else(|| {
        Error::new(
            "invalid-output",
            format!("{} is outside the project, so no export can go there.", typed.display()),
        )
        .hint("Name a folder of the project with --output.")
    })
}

/// An export is documents, so whatever paths the component names, it cannot write code or change the store.
fn may_be_exported(path: &str) -> bool {
    let is_a_document = path.ends_with(".md") || path.ends_with("/.openspec.yaml");
    is_a_document && !path.split('/').any(|name| name.eq_ignore_ascii_case(STORE))
}

fn write(project_root: &Path, files: &[RenderedFile]) -> Result<()> {
    let project = Folder::for_export(project_root)?;
    for RenderedFile { path, .. } in files {
        if !may_be_exported(path) {
            return Err(Error::new(
                "denied",
                format!("{path} is no file of an export, so nothing was written."),
            ));
        }
        // A read refuses `..`, `.git` and every symlink on the way, before the first file is written.
        project.read(path, 0, 0)?;
    }
    files.iter().try_for_each(|file| project.replace_alone(&file.path, file.text.as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_path_that_is_no_document_of_the_source_stops_every_write() {
        let outside = tempfile::tempdir().unwrap();
        let project = outside.path().join("project");
        std::fs::create_dir(&project).unwrap();
        let file = |path: &str| RenderedFile { path: path.into(), text: "text".into() };
        for path in
            ["src/main.rs", "../a.md", "specs/../a.md", "specs//a.md", ".git/a.md", ".okstra/briefs/a.md"]
        {
            assert!(write(&project, &[file("specs/001-a/spec.md"), file(path)]).is_err(), "{path}");
            assert_eq!(project.read_dir().unwrap().count(), 0, "{path}");
        }
        write(&project, &[file("specs/001-a/spec.md")]).unwrap();
        assert!(project.join("specs/001-a/spec.md").is_file());
    }
}
