//! What a fresh worktree lacks beside its tracked files: submodules, ignored files, and linked folders.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use cap_std::ambient_authority;
use cap_std::fs::Dir;
use sha2::{Digest, Sha256};

use super::git::Git;
use super::repository::Repository;
use crate::base::error::{Error, Result, Warn};
use crate::base::git::is_checkout;

const INCLUDE_FILE: &str = ".worktreeinclude";

/// A write through it stays inside, wherever the commit's symlinks point.
pub fn confined(folder: &Path) -> Result<Dir> {
    Dir::open_ambient_dir(folder, ambient_authority()).map_err(Error::io("open", folder))
}

fn make_parent(folder: &Dir, path: &Path) -> std::io::Result<()> {
    path.parent()
        .filter(|parent| *parent != Path::new(""))
        .map_or(Ok(()), |parent| folder.create_dir_all(parent))
}

/// Without git-lfs the worktree would hold pointers in place of files, and the checks would fail for no clear reason.
pub fn require_lfs(repository: &Repository, commit: &str) -> Result<()> {
    let git = &repository.git;
    let uses_it =
        git.text(&[&"grep", &"-l", &"-e", &"^[^#]*filter=lfs", &commit, &"--", &"*.gitattributes"]).is_ok();
    if uses_it && git.text(&[&"lfs", &"version"]).is_err() {
        return Err(Error::new(
            "no-git-lfs",
            "The project keeps files in Git LFS, and git-lfs is not installed.",
        )
        .hint("Install it, and run: git lfs install"));
    }
    Ok(())
}

pub struct Submodule {
    pub path: String,
    /// The one that the worktree's index names.
    pub commit: String,
    /// Where the git folder of its clone belongs.
    pub git_folder: PathBuf,
}

/// `git_folders` is where the clones' git folders go, out of a sandboxed command's reach.
pub fn submodules(git: &Git, worktree: &Path, git_folders: &Path) -> Result<Vec<Submodule>> {
    if !worktree.join(".gitmodules").exists() {
        return Ok(Vec::new());
    }
    let submodule = |entry: &String| {
        let (commit, path) = entry.strip_prefix("160000 ")?.split_once(" 0\t")?;
        let name = format!("{:.16x}", Sha256::digest(worktree.join(path).as_os_str().as_encoded_bytes()));
        Some(Submodule { path: path.into(), commit: commit.into(), git_folder: git_folders.join(name) })
    };
    Ok(git.entries(&[&"ls-files", &"--stage", &"-z"])?.iter().filter_map(submodule).collect())
}

/// Each submodule is cloned from the user's own copy, so no network is needed and their configuration stays as it is.
pub fn check_out_submodules(
    git: &Git,
    checkout: &Path,
    worktree: &Path,
    git_folders: &Path,
    warn: Warn,
) -> Result<()> {
    for Submodule { path, commit, git_folder } in submodules(git, worktree, git_folders)? {
        let (original, copy) = (checkout.join(&path), worktree.join(&path));
        if !is_checkout(&original) || Git::trusting(&original).commit_at(&commit).is_none() {
            warn(&format!(
                "The submodule {path} is empty in the task's worktree, because your checkout lacks its commit. \
                 Run `git submodule update --init --recursive`, and delete {} to have it made anew.",
                worktree.display()
            ));
            continue;
        }
        if !git_folder.exists() {
            std::fs::create_dir_all(git_folders).map_err(Error::io("make", git_folders))?;
            Git::trusting(checkout).run(&[
                &"clone",
                &"--quiet",
                &"--shared",
                &"--no-checkout",
                &"--separate-git-dir",
                &git_folder,
                &"--",
                &original,
                &copy,
            ])?;
        }
        let submodule = Git::of_worktree(&copy, &git_folder);
        submodule.run(&[&"checkout", &"--quiet", &"--detach", &commit])?;
        check_out_submodules(&submodule, &original, &copy, git_folders, warn)?;
    }
    Ok(())
}

/// Copies the files that git ignores and `.worktreeinclude` names, such as `.env`, and returns their paths.
pub fn copy_included(repository: &Repository, worktree: &Path) -> Result<Vec<PathBuf>> {
    let mut copied = Vec::new();
    let folders = BTreeSet::from([repository.top.clone(), repository.top.join(&repository.prefix)]);
    for folder in folders.iter().filter(|folder| folder.join(INCLUDE_FILE).is_file()) {
        let git = Git::trusting(folder);
        let rules = format!("--exclude-per-directory={INCLUDE_FILE}");
        let named = git.entries(&[&"ls-files", &"-z", &"--full-name", &"--others", &"--ignored", &rules])?;
        let not_ignored =
            git.entries(&[&"ls-files", &"-z", &"--full-name", &"--others", &"--exclude-standard"])?;
        let (not_ignored, from, to) =
            (BTreeSet::from_iter(not_ignored), confined(&repository.top)?, confined(worktree)?);
        for path in named.iter().filter(|path| !not_ignored.contains(*path)).map(Path::new) {
            if from.is_file(path) && to.symlink_metadata(path).is_err() {
                make_parent(&to, path)
                    .and_then(|()| from.copy(path, &to, path))
                    .map_err(Error::io("copy", path))?;
                copied.push(path.into());
            }
        }
    }
    Ok(copied)
}

/// `project` is the project's folder in the worktree. A folder that the commit has itself is left as it is.
pub fn link_folders(project_root: &Path, project: &Path, old: &[String], new: &[String]) -> Result<()> {
    let inside = confined(project)?;
    for folder in old.iter().filter(|folder| !new.contains(folder)) {
        if inside.read_link_contents(folder).is_ok_and(|target| target == project_root.join(folder)) {
            inside.remove_file(folder).map_err(Error::io("unlink", Path::new(folder)))?;
        }
    }
    for folder in new.iter().map(Path::new).filter(|folder| inside.symlink_metadata(folder).is_err()) {
        let link = || inside.symlink_contents(project_root.join(folder), folder);
        make_parent(&inside, folder).and_then(|()| link()).map_err(Error::io("link", folder))?;
    }
    Ok(())
}
