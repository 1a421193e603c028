//! The repository around a project. Its checkout is only ever read.

use std::path::{Path, PathBuf};

use super::git::Git;
use crate::base::error::{Error, Result};
use crate::model::lifecycle::{Base, Commit, ForeignBranch};

const USUAL_BASES: [&str; 6] = ["HEAD", "origin/HEAD", "main", "master", "origin/main", "origin/master"];
const DEEPEN: &str = "This clone is shallow: git fetch --unshallow";

pub struct Repository {
    pub top: PathBuf,
    /// The project's folder below the top, which is empty unless the project is a package of a monorepo.
    pub prefix: String,
    pub git_folder: PathBuf,
    pub git: Git,
}

impl Repository {
    pub fn around(project_root: &Path) -> Result<Self> {
        let here = Git::trusting(project_root);
        let top = here.text(&[&"rev-parse", &"--show-toplevel"]).map_err(|error| {
            if error.code == "git" && !project_root.ancestors().any(crate::base::git::is_checkout) {
                Error::new("no-repository", "The project is in no git repository.")
                    .hint("Run `git init`, and commit.")
            } else {
                error
            }
        })?;
        let (top, prefix) = (PathBuf::from(top), here.text(&[&"rev-parse", &"--show-prefix"])?);
        let git_folder = here.text(&[&"rev-parse", &"--absolute-git-dir"])?.into();
        Ok(Self { git: Git::trusting(&top), top, prefix, git_folder })
    }

    /// The commit that is checked out.
    pub fn head(&self) -> Result<Base> {
        self.base("HEAD").map_err(|error| match self.git.object("HEAD") {
            Some(_) => error,
            None => {
                Error::new("no-commit", "The branch has no commit yet.").hint("Commit the project's files.")
            }
        })
    }

    pub fn base(&self, revision: &str) -> Result<Base> {
        let Commit { commit, tree } =
            self.git.commit_at(revision).ok_or_else(|| self.lacks_base(revision))?;
        if !self.prefix.is_empty() && self.git.object(&format!("{commit}:{}", self.prefix)).is_none() {
            let message = format!("The project's folder {} is not in {revision}.", self.prefix);
            return Err(Error::new("no-commit", message).hint("Commit the project's files."));
        }
        // A detached HEAD abbreviates to itself, and a commit's id to nothing.
        let name =
            self.git.text(&[&"rev-parse", &"--verify", &"--abbrev-ref", &"--end-of-options", &revision]).ok();
        Ok(Base { commit, tree, name: name.filter(|name| !name.is_empty() && name != "HEAD") })
    }

    /// A branch to review, and where it left `base`. Without one, that is the first of the usual bases which the branch
    /// is ahead of.
    pub fn foreign_branch(&self, revision: &str, base: Option<&str>) -> Result<ForeignBranch> {
        self.git
            .commit_at(revision)
            .ok_or_else(|| self.lacks(revision).hint("Or name another with --head."))?;
        let head = self.base(revision)?;
        let bases = match base {
            Some(named) => vec![self.git.commit_at(named).ok_or_else(|| self.lacks_base(named))?],
            None => USUAL_BASES.iter().filter_map(|usual| self.git.commit_at(usual)).collect(),
        };
        let mut forks =
            bases.iter().filter_map(|it| self.git.text(&[&"merge-base", &it.commit, &head.commit]).ok());
        match forks.find(|fork| *fork != head.commit) {
            Some(fork) => Ok(ForeignBranch { head, fork }),
            None => {
                let base = base.map_or(format!("any of {}", USUAL_BASES.join(", ")), String::from);
                let error =
                    Error::new("nothing-to-review", format!("{revision} does not branch off from {base}."))
                        .hint("Name the branch or commit that its work began from with --base-ref.");
                Err(if self.is_shallow() { error.hint(DEEPEN) } else { error })
            }
        }
    }

    /// A path from the repository's top, as the project sees it. That of a folder keeps its final slash.
    pub fn in_project(&self, path: &Path) -> String {
        let path = path.to_string_lossy();
        let (mut shared, mut up) = (self.prefix.as_str(), String::new());
        while !path.starts_with(shared) {
            shared = &shared[..shared.trim_end_matches('/').rfind('/').map_or(0, |slash| slash + 1)];
            up.push_str("../");
        }
        up + &path[shared.len()..]
    }

    /// The project's folder in a worktree.
    pub fn project_in(&self, worktree: &Path) -> PathBuf {
        worktree.join(&self.prefix).components().collect()
    }

    pub(super) fn require_commit(&self, id: &str) -> Result<()> {
        let is_there = self.git.object(&format!("{id}^{{commit}}")).as_deref() == Some(id);
        if is_there { Ok(()) } else { Err(self.lacks_base(id)) }
    }

    fn is_shallow(&self) -> bool {
        self.git.text(&[&"rev-parse", &"--is-shallow-repository"]).is_ok_and(|it| it == "true")
    }

    fn lacks(&self, revision: &str) -> Error {
        let fetch = if self.is_shallow() { DEEPEN } else { "git fetch" };
        Error::new("unknown-ref", format!("This repository has no commit {revision:?}.")).hint(fetch)
    }

    pub(super) fn lacks_base(&self, revision: &str) -> Error {
        self.lacks(revision).hint("Or name another base with --base-ref.")
    }

    /// How many files of the project differ from its last commit, apart from the store.
    pub fn uncommitted_files(&self) -> usize {
        let paths =
            [format!(":(literal){}", self.prefix), format!(":(exclude,literal){}.okstra", self.prefix)];
        let project = if self.prefix.is_empty() { "." } else { &paths[0] };
        let status = self.git.entries(&[
            &"status",
            &"--porcelain",
            &"-z",
            &"--no-renames",
            &"--",
            &project,
            &paths[1],
        ]);
        status.map_or(0, |entries| entries.len())
    }

    /// `wanted`, or the like of it that no branch has, here or on a remote.
    pub fn free_branch(&self, wanted: &str) -> Result<String> {
        let listed =
            self.git.text(&[&"for-each-ref", &"--format=%(refname)", &"refs/heads", &"refs/remotes"])?;
        let without_remote =
            |name: &'_ str| Some(name.strip_prefix("refs/remotes/")?.split_once('/')?.1.to_lowercase());
        let own = |name: &str| name.strip_prefix("refs/heads/").map(str::to_lowercase);
        let taken: Vec<_> =
            listed.lines().filter_map(|name| own(name).or_else(|| without_remote(name))).collect();
        // git keeps a branch as a file, so with a branch `fix` there can be none called `fix/anything`.
        let is_below =
            |name: &str, folder: &str| name.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'));
        let is_blocked = taken.iter().any(|other| is_below(&wanted.to_lowercase(), other));
        let stem = if is_blocked { wanted.replace('/', "-") } else { wanted.into() };
        let is_free = |name: &String| {
            let name = name.to_lowercase();
            taken.iter().all(|other| *other != name && !is_below(other, &name))
        };
        let name = with_suffixes(&stem).find(is_free).unwrap_or_default();
        self.git.text(&[&"check-ref-format", &"--branch", &name])
    }
}

/// `name`, `name-2`, `name-3` and so on.
pub(super) fn with_suffixes(name: &str) -> impl Iterator<Item = String> {
    [name.to_string()].into_iter().chain((2..).map(move |number| format!("{name}-{number}")))
}
