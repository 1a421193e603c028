//! The remote that a hand-off pushes to.

use std::fmt;

use super::address::Address;
use crate::app::worktree::repository::Repository;
use crate::base::error::{Error, Result};

pub struct Remote {
    pub name: String,
    /// Where a push goes. It may hold a password, so it is never shown as it is.
    pub url: String,
}

pub fn names(repository: &Repository) -> Vec<String> {
    repository.git.text(&[&"remote"]).unwrap_or_default().lines().map(String::from).collect()
}

impl Remote {
    /// `remote.pushDefault`, else `origin`, else the only one.
    pub fn for_pushing(repository: &Repository) -> Result<Self> {
        let names = names(repository);
        let choose = "git config remote.pushDefault NAME";
        let name = match (repository.git.text(&[&"config", &"--get", &"remote.pushDefault"]), &names[..]) {
            (Ok(configured), _) if names.contains(&configured) => configured,
            (Ok(configured), _) => {
                let message = format!(
                    "remote.pushDefault names {configured:?}, which is no remote of this repository."
                );
                return Err(Error::new("no-remote", message).hint(choose));
            }
            (_, []) => {
                return Err(Error::new("no-remote", "This repository has no remote to push to.")
                    .hint("git remote add origin URL"));
            }
            (_, [only]) => only.clone(),
            _ if names.iter().any(|name| name == "origin") => "origin".into(),
            _ => {
                let message = format!("It is not clear which remote to push to: {}.", names.join(", "));
                return Err(Error::new("no-remote", message).hint(choose));
            }
        };
        Ok(Self { url: repository.git.text(&[&"remote", &"get-url", &"--push", &"--", &name])?, name })
    }

    /// Whether the remote is a folder that git would look for from wherever it runs.
    pub fn is_a_relative_path(&self) -> bool {
        !self.url.contains(':') && !self.url.starts_with(['/', '~'])
    }
}

impl fmt::Display for Remote {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match Address::parse(&self.url) {
            Some(address) => write!(formatter, "{} ({address})", self.name),
            None if self.url.contains('@') => formatter.write_str(&self.name),
            None => write!(formatter, "{} ({})", self.name, self.url),
        }
    }
}
