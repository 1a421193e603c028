//! Mending a task, and what git can tell about its logs.

use super::task::{Task, call};
use crate::base::error::Result;
use crate::base::git;
use crate::model::{Event, Kinds, LinkEvent, Repaired};
use crate::runtime::bindings::exported::revisions::LogsAtCommit;

/// The commits that a log can have lost records to: the last one, one that git is in the middle of bringing in, and
/// the parents of the last one, in case the conflict is committed already.
const COMMITS: [&str; 6] = ["HEAD", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD", "HEAD~1", "HEAD^2"];

impl Task {
    pub fn repair(&self, dry_run: bool, without_missing: bool) -> Result<Repaired> {
        // A broken log of links cannot say which projects it names, so a first look at the outcome tells.
        let first_look: Repaired =
            call!(self.read(), revisions.call_repair_with_history(true, without_missing, &[]))?;
        let roots =
            first_look.state.follow_ups.into_iter().filter_map(|link| link.target_project_root).collect();
        let access = if dry_run { self.read() } else { self.write_as_user() };
        let commits = self.logs_in_git();
        call!(
            access.with_projects(roots),
            revisions.call_repair_with_history(dry_run, without_missing, &commits)
        )
    }

    /// The first commit that has `missing`, with each of its run files that the project lacks.
    pub fn run_files_in_git(&self, missing: &str) -> Option<(&'static str, Vec<String>)> {
        COMMITS.into_iter().find_map(|commit| {
            let listed =
                self.git(&["ls-tree", "-r", "-z", "--name-only", commit, "--", &self.key.path("runs")])?;
            let files = listed.split_terminator('\0').filter(|file| !self.project.root.join(file).exists());
            let files: Vec<_> = files.map(String::from).collect();
            files.iter().any(|file| file == missing).then_some((commit, files))
        })
    }

    fn logs_in_git(&self) -> Vec<LogsAtCommit> {
        let logs = |commit: &str| {
            let read = |file| self.git(&["cat-file", "blob", &format!("{commit}:./{}", self.key.path(file))]);
            let (records, links) = (read(Event::FILE)?, read(LinkEvent::FILE).unwrap_or_default());
            Some(LogsAtCommit { commit: commit.into(), records, links })
        };
        COMMITS.into_iter().filter_map(logs).collect()
    }

    /// None where git fails, as it does for a commit that is not there, or is not installed.
    fn git(&self, arguments: &[&str]) -> Option<String> {
        git::output(&self.project.root, arguments)
    }
}
