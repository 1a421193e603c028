//! The branches that a hand-off names: the base of its pull request, and the branch of a group of stages.

use super::remote;
use crate::app::worktree::repository::Repository;
use crate::base::error::{Error, Result};
use crate::model::lifecycle::HandoffOrder;

/// A number would make the name of stage 1's branch into that of stages 1 and 2.
const SUFFIX: &str = "-new";

/// The branch as a forge knows it: `main` for `origin/main` and for `refs/heads/main`. None for a tag or a commit.
pub fn branch_behind(repository: &Repository, revision: &str) -> Option<String> {
    let git = &repository.git;
    let full = git
        .text(&[&"rev-parse", &"--verify", &"--symbolic-full-name", &"--end-of-options", &revision])
        .ok()?;
    let on_a_remote = || {
        let tracking = full.strip_prefix("refs/remotes/")?;
        remote::names(repository)
            .iter()
            .find_map(|remote| tracking.strip_prefix(remote.as_str())?.strip_prefix('/'))
    };
    full.strip_prefix("refs/heads/").or_else(on_a_remote).map(String::from)
}

/// It may be a branch that only the forge has.
pub fn named_base(repository: &Repository, typed: &str) -> Result<String> {
    let typed = typed.trim();
    let name = typed.strip_prefix("refs/heads/").unwrap_or(typed);
    if name.starts_with('-')
        || repository.git.run(&[&"check-ref-format", &format!("refs/heads/{name}")]).is_err()
    {
        return Err(Error::usage(format!("{typed:?} is not the name of a branch."))
            .hint("Name the branch that the pull request is to go into, such as main."));
    }
    Ok(branch_behind(repository, typed).unwrap_or_else(|| name.into()))
}

/// The group's earlier branch where its commit can follow on there, and else one that nobody has.
pub fn of_group(repository: &Repository, order: &HandoffOrder) -> Result<String> {
    let git = &repository.git;
    if order.earlier.as_ref().is_some_and(|earlier| git.is_ancestor(&earlier.commit, &order.commit)) {
        return Ok(order.branch.clone());
    }
    // A hand-off that was killed or refused has made its branch, and has recorded nothing.
    let suffixed = format!("{}{SUFFIX}", order.branch);
    let holders = git.text(&[
        &"for-each-ref",
        &"--format=%(refname:lstrip=2)",
        &"--points-at",
        &order.commit,
        &"refs/heads",
    ])?;
    if let Some(made) = holders.lines().find(|name| *name == order.branch || name.starts_with(&suffixed)) {
        return Ok(made.into());
    }
    let is_free = order.earlier.is_none() && repository.free_branch(&order.branch)? == order.branch;
    if is_free { Ok(order.branch.clone()) } else { repository.free_branch(&suffixed) }
}

/// An earlier branch of the group follows, unless the user has committed on it or has it checked out.
pub fn make_for_group(repository: &Repository, order: &HandoffOrder) -> Result<()> {
    let git = &repository.git;
    match git.head_of(&order.branch) {
        None => git.run(&[&"branch", &"--no-track", &"--", &order.branch, &order.commit]),
        Some(head) if head == order.commit => Ok(()),
        // Unlike `update-ref`, a fetch refuses all but a fast-forward, and a branch that is checked out.
        Some(_) => {
            let refspec = format!("{}:refs/heads/{}", order.commit, order.branch);
            git.run(&[&"fetch", &"--quiet", &"--no-tags", &"--no-write-fetch-head", &".", &refspec]).map_err(
                |_| {
                    let message = format!(
                        "The branch {} has been moved or is checked out. Nothing was sent.",
                        order.branch
                    );
                    Error::new("branch-moved", message)
                        .hint("Rename that branch, and hand the stages off again.")
                },
            )
        }
    }
}

/// How many of the commits up to this one a push would be the first to publish, as far as the last fetch tells.
pub fn commits_on_no_remote(repository: &Repository, commit: &str) -> Result<usize> {
    let counted = repository.git.text(&[&"rev-list", &"--count", &commit, &"--not", &"--remotes"])?;
    Ok(counted.parse().unwrap_or_default())
}
