//! Where a worker's program is found, where it may write, and where it never may.

use std::path::{Component, Path, PathBuf};
use std::{env, fs, io};

use gix_discover::DOT_GIT_DIR;
use tempfile::TempDir;

use super::failure::{Cause, Failure};
use crate::base::error::{Error, Result};

/// All paths are free of symlinks, because a sandbox rule binds to the real place.
pub struct Places {
    /// Where workers start: the user's checkout, or the project's folder in a task's worktree.
    pub working_folder: PathBuf,
    pub checkout: PathBuf,
    pub home: PathBuf,
}

impl Places {
    pub fn new(home: &Path, project: &Path) -> Result<Self> {
        let home = real_path(&std::path::absolute(home).map_err(Error::io("find", home))?);
        let project = project.canonicalize().map_err(Error::io("find", project))?;
        Ok(Self { checkout: project.clone(), working_folder: project, home })
    }

    pub fn config_file(&self) -> PathBuf {
        self.home.join("config.toml")
    }

    /// Looks on `PATH`, but not in the project: a clone must not supply its own `claude` or `bwrap`.
    pub fn installed(&self, name: &str) -> Option<PathBuf> {
        let project_is_the_users_home = env::home_dir().is_some_and(|home| home.starts_with(&self.checkout));
        which::which_all_global(name).ok()?.find(|program| {
            let in_project =
                program.parent().is_some_and(|folder| real_path(folder).starts_with(&self.checkout));
            program.is_absolute() && (project_is_the_users_home || !in_project)
        })
    }

    /// Makes a private temporary folder. `TMPDIR` is passed over if it lies in a protected place, such as the
    /// project.
    pub fn scratch(&self) -> io::Result<TempDir> {
        use std::os::unix::fs::PermissionsExt;
        let protected = self.protected();
        let mut builder = tempfile::Builder::new();
        builder.prefix("okstra-").permissions(fs::Permissions::from_mode(0o700));
        let folders = [env::temp_dir(), "/tmp".into(), "/var/tmp".into()];
        (folders.iter().filter_map(|folder| folder.canonicalize().ok()))
            .filter(|folder| !protected.iter().any(|place| folder.starts_with(place)))
            .find_map(|folder| builder.tempdir_in(folder).ok())
            .ok_or_else(|| io::Error::other("no temporary folder outside the project can be written"))
    }

    /// Resolves a `writable` entry, and refuses one that contains a protected place or lies inside one.
    pub fn writable(&self, entry: &Path) -> Result<PathBuf, Failure> {
        let path = real_path(&expand_tilde(entry));
        match self.protected().iter().find(|place| path.starts_with(place) || place.starts_with(&path)) {
            None => Ok(path),
            Some(place) => Err(Failure::new(
                Cause::Misconfigured,
                format!("`writable` names {}, which would open {}.", entry.display(), place.display()),
                format!(
                    "In {}, name a folder apart from the project and OKSTRA_HOME.",
                    self.config_file().display()
                ),
            )),
        }
    }

    fn protected(&self) -> Vec<PathBuf> {
        let own = [self.checkout.clone(), self.home.clone(), real_path(&self.checkout.join(".okstra"))];
        own.into_iter().chain(git_folders(&self.checkout)).collect()
    }
}

/// Returns the folder of the project's repository and, for a linked work tree, the folder that it shares with
/// the main one.
///
/// `gix_discover::upwards` is not used because it passes over an incomplete repository. Such a folder needs
/// protection too: a worker could complete it, and git would then run the hooks that the worker put there.
pub fn git_folders(project: &Path) -> Vec<PathBuf> {
    let Some(root) = project.ancestors().find(|folder| folder.join(DOT_GIT_DIR).exists()) else {
        return Vec::new();
    };
    let named = folder_named_by(&root.join(DOT_GIT_DIR));
    let own = real_path(&root.join(named.unwrap_or_else(|| DOT_GIT_DIR.into())));
    let common = gix_discover::path::from_plain_file(&own.join("commondir")).and_then(Result::ok);
    let shared =
        common.map(|path| real_path(&own.join(path.to_str().map_or(&*path, |text| Path::new(text.trim())))));
    [own].into_iter().chain(shared).collect()
}

/// Reads the `.git` file of a linked work tree or a submodule. Returns `None` if `.git` is a folder.
fn folder_named_by(dot_git: &Path) -> Option<PathBuf> {
    let content = fs::read(dot_git).ok()?;
    // The parser wants exactly one space after the colon. A slip there should not leave the folder unprotected.
    let path = content.strip_prefix(b"gitdir:")?.trim_ascii_start();
    gix_discover::parse::gitdir(&[b"gitdir: ", path].concat()).ok()
}

pub fn expand_tilde(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}

/// Works like `canonicalize`, but the end of the path need not exist yet.
pub fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| {
        path.components().fold(PathBuf::new(), |mut real, part| {
            if part == Component::ParentDir {
                real.pop();
            } else {
                real.push(part);
            }
            real.canonicalize().unwrap_or(real)
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_spelling_makes_a_protected_place_writable() {
        let root = tempfile::tempdir().unwrap();
        let at = |path: &str| root.path().join(path);
        fs::create_dir(at("project")).unwrap();
        fs::write(at("project/.git"), "gitdir: ../repository\n").unwrap();
        std::os::unix::fs::symlink(at("project"), at("link")).unwrap();
        let places = Places::new(&at("home"), &at("project")).unwrap();

        for entry in ["", "project", "project/new", "link/new", "new/../link", "home", "repository/hooks"] {
            assert_eq!(places.writable(&at(entry)).unwrap_err().cause, Cause::Misconfigured, "{entry}");
        }
        assert!(places.writable(&at("project-cache")).is_ok());
    }

    /// None of these repositories is complete: each lacks `HEAD`, `objects` and `refs`.
    #[test]
    fn every_kind_of_work_tree_names_its_git_folders() {
        let root = tempfile::tempdir().unwrap();
        let at = |path: &str| root.path().canonicalize().unwrap().join(path);
        for (path, content) in [
            ("main/.git/worktrees/linked/commondir", "../..\n"),
            ("main/module/.git", "gitdir: ../.git/modules/module\n"),
            ("linked/.git", &format!("gitdir: {}\r\n", at("main/.git/worktrees/linked").display())),
            ("unspaced/.git", "gitdir:../absent"),
            ("garbled/.git", "no pointer"),
        ] {
            fs::create_dir_all(at(path).parent().unwrap()).unwrap();
            fs::write(at(path), content).unwrap();
        }
        assert_eq!(git_folders(&at("main/src")), [at("main/.git")]);
        assert_eq!(git_folders(&at("main/module")), [at("main/.git/modules/module")]);
        assert_eq!(git_folders(&at("linked")), [at("main/.git/worktrees/linked"), at("main/.git")]);
        assert_eq!(git_folders(&at("unspaced")), [at("absent")]);
        assert_eq!(git_folders(&at("garbled")), [at("garbled/.git")]);
    }
}
