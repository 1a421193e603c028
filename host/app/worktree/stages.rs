//! A stage's worktree and branch, in which its executor works.

use super::git::Git;
use super::{Worktrees, trees};
use crate::base::error::Result;
use crate::home::checkouts::{KnownWorktree, Purpose};

/// The state that the component asks for.
pub struct WantedStage<'a> {
    pub name: &'a str,
    pub stage: u32,
    pub start: &'a str,
    pub branch: &'a str,
    pub linked: &'a [String],
    /// The tree that it last held.
    pub restore: Option<&'a str>,
}

impl Worktrees<'_> {
    /// A worktree that is there keeps all that it holds. One that was deleted gets back its branch's commits and the
    /// work that was last seen in it.
    pub fn arrange_stage(&self, wanted: &WantedStage) -> Result<()> {
        self.repository.require_commit(wanted.start)?;
        let _turn = self.one_at_a_time()?;
        let purpose = Purpose::Stage { name: wanted.name.into(), stage: wanted.stage };
        let mut worktree = match self.known(Some(wanted.name))? {
            Some(usable) if usable.is_usable() && usable.base == wanted.start => usable,
            _ => self.create(purpose, wanted.start, &|worktree, git| self.fill(worktree, git, wanted))?,
        };
        if !worktree.is_on_its_branch {
            let git = worktree.require_git()?;
            let head = git.object("HEAD").unwrap_or(wanted.start.into());
            self.start_branch(&mut worktree, &git, wanted.branch, &head)?;
        }
        self.link(&mut worktree, wanted.linked)
    }

    fn fill(&self, worktree: &mut KnownWorktree, git: &Git, wanted: &WantedStage) -> Result<()> {
        let is_of_this_start = worktree.branch_base.as_deref() == Some(wanted.start);
        let earlier = worktree
            .branch
            .as_ref()
            .filter(|_| is_of_this_start)
            .and_then(|own| Some((own, git.head_of(own)?)));
        let earlier = earlier.filter(|(_, head)| git.is_ancestor(wanted.start, head));
        let head = earlier.as_ref().map_or(wanted.start.into(), |(_, head)| head.clone());
        // This fails where the user has the branch checked out elsewhere.
        if earlier.is_some_and(|(own, _)| git.run(&[&"checkout", &"--quiet", own, &"--"]).is_ok()) {
            worktree.is_on_its_branch = true;
        } else {
            if head != wanted.start {
                git.run(&[&"checkout", &"--quiet", &"--detach", &head])?;
            }
            self.start_branch(worktree, git, wanted.branch, &head)?;
        }
        let Some(tree) = wanted.restore.filter(|tree| git.object(&format!("{tree}^{{tree}}")).is_some())
        else {
            return Ok(());
        };
        // Where a commit has changed the same file, it may be the later of the two.
        let committed = trees::edits(git, wanted.start, &head)?;
        let mut seen = trees::edits(git, wanted.start, tree)?;
        seen.retain(|edit| committed.iter().all(|other| other.path != edit.path));
        git.run(&[&"read-tree", &"--reset", &"-u", &trees::edited(git, &head, seen.iter())?])?;
        git.run(&[&"reset", &"--quiet"])
    }
}
