//! The files that make a folder an okstra project.

use std::path::Path;

use serde_json::json;

use super::folder::Folder;
use crate::base::error::Result;

pub const PROJECT_FILE: &str = "project.json";

const GITATTRIBUTES: &str =
    "# Digests cover these bytes, so git must not convert their line ends.\n* -text\n";

const GITIGNORE: &str = "\
# Derived, or one person's. Everything else here is meant to be committed.
.*.tmp
*.before-repair-*
/tasks/*/*/discussion/.lock
/tasks/*/*/discussion/draft.json
/tasks/*/*/discussion/bookmark.json
/tasks/*/*/discussion/memory/
/tasks/*/*/discussion/*.html
/tasks/*/*/discussion/*.torn-*
/tasks/*/*/runs/*/.dispatch.lock
/tasks/*/*/runs/*/prompts/
/tasks/*/*/runs/*/logs/
/tasks/*/*/runs/*/reports/*.html
";

/// Adds the files that a project needs before its first write. Files that exist are left alone.
pub fn create_store(project_root: &Path, project_id: &str) -> Result<()> {
    let store = Folder::in_store(project_root, "", true)?;
    let project = format!("{:#}\n", json!({"format": 1, "projectId": project_id}));
    for (name, content) in
        [(".gitattributes", GITATTRIBUTES), (".gitignore", GITIGNORE), (PROJECT_FILE, &project)]
    {
        store.create(name, content.as_bytes(), false)?;
    }
    Ok(())
}
