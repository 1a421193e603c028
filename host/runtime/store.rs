//! The files that make a folder an okstra project, and that tell git what to take from it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::json;

use super::folder::{Folder, STORE};
use crate::base::error::Result;
use crate::base::{git, text};

pub const PROJECT_FILE: &str = "project.json";

const GITATTRIBUTES: &str =
    "# Digests cover these bytes, so git must not convert their line ends.\n* -text\n";

/// The committed ignore file. Its first lines take precedence over the ignore files above it.
const SHARED_RULES: &str = ".gitignore";
const TAKE_BACK_IN: &str = "\
# A rule of the project such as tasks/ or *.jsonl does not apply here. To commit none of this, ignore .okstra/ itself.
!*/
!*.json
!*.jsonl
!*.md
!*.md.as-added
!/.gitattributes
!/.gitignore
";
const LEAVE_OUT: &str = "# Derived, or one person's. Everything else here is meant to be committed.\n";

/// This ignore file ignores itself. It therefore stays when git switches to a branch that has no store, and so do
/// the private files that it covers. A new kind of private file needs only a line in [`PRIVATE`].
const LOCAL_RULES: &str = "tasks/.gitignore";
const LOCAL_HEAD: &str = "# Never committed, so that it holds on every branch.\n/.gitignore\n";

/// What is derived or one person's, from `tasks/`.
const PRIVATE: [&str; 20] = [
    ".*.tmp",
    "*.before-repair-*",
    "/*/*/discussion/.lock",
    "/*/*/discussion/draft.json",
    "/*/*/discussion/bookmark.json",
    "/*/*/discussion/memory/",
    "/*/*/discussion/*.html",
    "/*/*/discussion/report.md",
    "/*/*/discussion/*.torn-*",
    "/*/*/discussion/revisions/*.changed-*",
    "/*/*/lifecycle/.run.lock",
    "/*/*/lifecycle/*.torn-*",
    "/*/*/lifecycle/handoff/",
    "/*/*/lifecycle/locks/",
    "/*/*/lifecycle/logs/",
    "/*/*/lifecycle/report.*",
    "/*/*/runs/*/.dispatch.lock",
    "/*/*/runs/*/prompts/",
    "/*/*/runs/*/logs/",
    "/*/*/runs/*/reports/*.html",
];

/// Adds the files that a project needs before a write, and brings those of an earlier okstra up to date.
pub fn create_store(project_root: &Path, project_id: &str) -> Result<()> {
    let store = Folder::in_store(project_root, "", true)?;
    store.create(".gitattributes", GITATTRIBUTES.as_bytes())?;
    update_shared_rules(project_root, &store)?;
    update_local_rules(project_root, &store)?;
    let project = format!("{:#}\n", json!({"format": 1, "projectId": project_id}));
    store.create(PROJECT_FILE, project.as_bytes()).map(drop)
}

/// For a write that takes no lock, such as that of the derived draft in a fresh clone. It changes no committed file.
pub fn cover_private_files(project_root: &Path) {
    if project_root.join(STORE).join("tasks").is_dir() {
        // Where this fails, as in a read-only checkout, no private file can be written either.
        let _ = Folder::in_store(project_root, "", true)
            .and_then(|store| update_local_rules(project_root, &store));
    }
}

/// The kinds of private file that were committed before a rule covered them, as git's pathspecs.
pub fn committed_private_files(project_root: &Path) -> Vec<String> {
    let pathspec = |rule: &str| format!("{STORE}/tasks{rule}{}", if rule.ends_with('/') { "*" } else { "" });
    let all: Vec<_> = PRIVATE.into_iter().filter(|rule| rule.starts_with('/')).map(pathspec).collect();
    if !git::tracks_any(project_root, &all.iter().map(String::as_str).collect::<Vec<_>>()) {
        return Vec::new();
    }
    all.into_iter().filter(|pathspec| git::tracks_any(project_root, &[pathspec])).collect()
}

/// git reads an ignore file as bytes, so a comment in any encoding is kept as it is.
fn read(store: &Folder, file: &str) -> Result<Option<Vec<u8>>> {
    let found = store.read(file, 0, u32::MAX)?;
    Ok(found.map(|(bytes, _)| bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).into()))
}

fn has_line(rules: &[u8], wanted: &str) -> bool {
    rules.split(|byte| *byte == b'\n').any(|line| line.trim_ascii_end() == wanted.as_bytes())
}

/// What the user has added to the file stays below our lines, so it has the last word.
fn update_shared_rules(project_root: &Path, store: &Folder) -> Result<()> {
    let stored = read(store, SHARED_RULES)?;
    if stored.as_ref().is_some_and(|rules| has_line(rules, "!*/")) {
        return Ok(());
    }
    let take_back_in = if has_a_rule_about_the_store(project_root) { "" } else { TAKE_BACK_IN };
    let from_store =
        |rule: &str| if rule.starts_with('/') { format!("/tasks{rule}\n") } else { format!("{rule}\n") };
    let rest = match stored {
        Some(_) if take_back_in.is_empty() => return Ok(()),
        Some(rules) => rules,
        None => format!("{LEAVE_OUT}{}", PRIVATE.map(from_store).concat()).into(),
    };
    store.replace(SHARED_RULES, &[take_back_in.as_bytes(), &rest].concat(), true)
}

/// A rule that names the store, such as `.okstra/tasks/private/`, was written to keep something out of git, and our
/// rules would overrule it. It counts even before there is a file that it matches.
pub fn has_a_rule_about_the_store(project_root: &Path) -> bool {
    let names_the_store = |rule: &str| {
        let is_whole_name = |(at, _): (usize, &str)| !rule[at + STORE.len()..].starts_with(['-', '_', '.']);
        !rule.starts_with(['#', '!']) && rule.match_indices(STORE).any(is_whole_name)
    };
    let mut files = git::ignore_files(project_root).into_iter().filter_map(|file| fs::read(file).ok());
    files.any(|rules| String::from_utf8_lossy(&rules).lines().any(names_the_store))
}

/// Lines are only added, so that two versions of okstra on one machine do not undo each other's work.
fn update_local_rules(project_root: &Path, store: &Folder) -> Result<()> {
    let stored = read(store, LOCAL_RULES)?;
    if stored.is_none() {
        unlock_old_files(project_root);
    }
    let stored = stored.unwrap_or_default();
    let is_missing = |rule: &&str| !has_line(&stored, rule);
    let missing = text::join(LOCAL_HEAD.lines().chain(PRIVATE).filter(is_missing), "\n");
    if missing.is_empty() {
        return Ok(());
    }
    let rules = [stored.trim_ascii_end(), missing.as_bytes(), b""].join(&b'\n');
    store.replace(LOCAL_RULES, rules.trim_ascii_start(), true)
}

/// An okstra that wrote no local rules made revisions read-only, and a formatter that meets such a file fails.
fn unlock_old_files(project_root: &Path) {
    const OWNER_WRITES: u32 = 0o200;
    let tasks = project_root.join(STORE).join("tasks");
    // The walk follows no symlink below its start, so the start must be none either.
    if tasks.is_symlink() {
        return;
    }
    for entry in ignore::WalkBuilder::new(tasks).standard_filters(false).build().flatten() {
        if let Ok(found) = entry.metadata()
            && found.is_file()
            && found.permissions().readonly()
        {
            let writable = fs::Permissions::from_mode(found.permissions().mode() | OWNER_WRITES);
            // Another user's file stays as it is, which is no reason to refuse the write.
            let _ = fs::set_permissions(entry.path(), writable);
        }
    }
}
