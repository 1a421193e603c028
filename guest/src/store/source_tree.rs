//! Paths in the project's source, and a walk over it for a file that somebody has moved.

use std::collections::VecDeque;

use super::io::Folder;
use crate::base::error::{OkUnlessIo, Result};

/// A walk lists at most this many folders, those nearest to the root first.
const MOST_FOLDERS: usize = 10_000;

/// These hold other people's code, or copies of the project's files that a build has made.
#[rustfmt::skip]
const FOREIGN_FOLDERS: &[&str] = &[
    "__pycache__", "_build", "_site", "bower_components", "build", "dist", "node_modules", "Pods", "site-packages",
    "target", "third_party", "vendor", "venv",
];
/// Other hidden folders belong to tools.
const OWN_HIDDEN_FOLDERS: &[&str] = &[".github", ".specify"];

/// The root is the empty path.
pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.into() } else { format!("{folder}/{name}") }
}

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub fn extension(path: &str) -> Option<&str> {
    file_name(path).rsplit_once('.').map(|(_, extension)| extension)
}

fn is_own_folder(name: &str) -> bool {
    OWN_HIDDEN_FOLDERS.contains(&name) || !(name.starts_with('.') || FOREIGN_FOLDERS.contains(&name))
}

/// Whether a file lies outside the folders of dependencies, builds and tools.
pub fn is_own(path: &str) -> bool {
    folder_of(path).split('/').all(is_own_folder)
}

/// The import does not say which names are folders, and asking it about every file would be slow.
pub fn is_surely_a_file(name: &str) -> bool {
    let is_usual = |it: &str| it.len() <= 5 && it.starts_with(|first: char| first.is_ascii_lowercase());
    extension(name).is_some_and(is_usual) && !OWN_HIDDEN_FOLDERS.contains(&name)
}

/// The project's own files, those nearest to the root first. No symlink and no other checkout is entered.
pub fn files(source: &Folder) -> Result<Vec<String>> {
    let (mut files, mut unlisted) = (Vec::new(), VecDeque::from([String::new()]));
    for _ in 0..MOST_FOLDERS {
        let Some(path) = unlisted.pop_front() else { break };
        let names = source.entries(&path).ok_unless_io()?.unwrap_or_default();
        if names.is_empty() {
            files.push(path);
        } else if path.is_empty() || !names.iter().any(|name| name == ".git" || name == ".okstra") {
            for name in names {
                if is_surely_a_file(&name) {
                    files.push(join(&path, &name));
                } else if is_own_folder(&name) {
                    unlisted.push_back(join(&path, &name));
                }
            }
        }
    }
    Ok(files)
}
