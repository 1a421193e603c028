//! Writes the files of an export: the only ones of a project that okstra writes outside `.okstra/`.

use std::path::Path;

use serde_json::Value;

use crate::base::error::{Error, Result};
use crate::client::json::Model;
use crate::client::task::{Task, call};
use crate::runtime::bindings::exported::follow_ups::Export;
use crate::runtime::folder::Folder;
use crate::runtime::locks::Lock;

/// All that the user's command allows to be written, whatever the component answers.
const FOLDERS: [(&str, &str); 3] =
    [("openspec", "openspec/changes"), ("speckit", "specs"), ("madr", "docs/decisions")];

pub fn export(task: &Task, which: &Export, revision: Option<&str>, replace: bool) -> Result<Value> {
    let rendered = call!(task.write(), follow_ups.call_render_export(which, revision, replace))?;
    let lock = Lock::take(&task.files()?)?;
    write(&task.project.root, &which.format, rendered.list("files"))?;
    lock.finish();
    let mut recorded =
        call!(task.write_as_user(), follow_ups.call_record_export(which, rendered.text("revisionId")))?;
    recorded["written"] = rendered.list("files").iter().map(|file| file["path"].clone()).collect();
    Ok(recorded)
}

fn write(project_root: &Path, format: &str, files: &[Value]) -> Result<()> {
    let known = FOLDERS.iter().find(|(name, _)| name.eq_ignore_ascii_case(format.trim()));
    let (_, allowed) = known.ok_or_else(|| Error::usage(format!("{format:?} is not an export format.")))?;
    let folder = Folder::for_export(project_root, allowed)?;
    let mut checked = Vec::new();
    for file in files {
        let path = file.text("path");
        let below = path.strip_prefix(&format!("{allowed}/")).ok_or_else(|| {
            Error::new("denied", format!("{path} is outside {allowed}/, so nothing was written."))
        })?;
        // A read refuses `..` and every symlink on the way, before the first file is written.
        folder.read(below, 0, 0)?;
        checked.push((below, file.text("text")));
    }
    checked.into_iter().try_for_each(|(path, text)| folder.replace_alone(path, text.as_bytes()))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn one_path_outside_the_formats_folder_stops_every_write() {
        let project = tempfile::tempdir().unwrap();
        let file = |path: &str| json!({"path": path, "text": "text"});
        for path in
            ["src/main.rs", "specs/../src/main.rs", "specs-old/a.md", "specs//a.md", "docs/decisions/a.md"]
        {
            assert!(
                write(project.path(), "speckit", &[file("specs/001-a/spec.md"), file(path)]).is_err(),
                "{path}"
            );
            assert_eq!(project.path().read_dir().unwrap().count(), 0, "{path}");
        }
        write(project.path(), "speckit", &[file("specs/001-a/spec.md")]).unwrap();
        assert!(project.path().join("specs/001-a/spec.md").is_file());
    }
}
