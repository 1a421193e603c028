//! The commit that holds several stages: for a stage that depends on them, and for a verification.

use super::files::is_lock_file;
use crate::base::text::join;
use crate::lifecycle::state::build::Build;
use crate::lifecycle::view::View;
use crate::model::lifecycle::{Commit, Merge, MergeOrder};

pub enum Unmerged<'a> {
    Due(Box<MergeOrder>),
    Failed(&'a Merge),
}

/// `onto` and the finished stages. The task's branch may hold some of those already, also after the user has rebased it.
pub fn merged<'a>(
    view: View<'a>,
    onto: Commit,
    builds: &[&Build],
    stage: Option<u32>,
) -> Result<Commit, Unmerged<'a>> {
    let state = view.state;
    let is_the_base = onto.commit == state.base_commit();
    let is_on_the_branch = |build: &Build| !is_the_base && state.integrated.contains(&build.begun.build);
    // A stage's commit holds those that it depends on, unless they were built anew since.
    let place = |build: &Build| state.builds.iter().rposition(|it| it.begun.build == build.begun.build);
    let is_in_another = |build: &Build| {
        builds
            .iter()
            .any(|other| other.stage.depends_on.contains(&build.stage.id) && place(other) > place(build))
    };
    let tips: Vec<_> =
        builds.iter().filter(|build| !is_on_the_branch(build) && !is_in_another(build)).collect();
    let made: Vec<_> = tips.iter().filter_map(|build| Some(&build.done.as_ref()?.made)).collect();
    let holds_them = |merge: &Merge| {
        merge.made.as_ref() == Some(&onto) && made.iter().all(|it| merge.of.contains(&it.commit))
    };
    if made.iter().all(|it| **it == onto) || state.merges.iter().any(holds_them) {
        return Ok(onto);
    }
    if let ([only], true) = (&made[..], is_the_base || tips.iter().all(|build| build.begun.start == onto)) {
        return Ok((*only).clone());
    }
    let first = (!is_the_base).then_some(&onto);
    let commits: Vec<_> = first.into_iter().chain(made).map(|it| it.commit.clone()).collect();
    if let Some(merge) = state.merges.iter().rfind(|merge| merge.of == commits) {
        return merge.made.clone().ok_or(Unmerged::Failed(merge));
    }
    let changed = builds.iter().flat_map(|build| &build.changes).flat_map(|changes| &changes.files);
    let branches =
        tips.iter().filter_map(|build| Some(format!("'{}'", build.done.as_ref()?.branch.as_ref()?)));
    Err(Unmerged::Due(Box::new(MergeOrder {
        commits,
        // Most hooks that check a message let git's own wording through.
        message: state
            .merge_message
            .clone()
            .unwrap_or_else(|| format!("Merge branch {}", join(branches, ", "))),
        hooks_of: state.base_commit(),
        stage,
        lock_files: changed.map(|file| file.path.clone()).filter(|path| is_lock_file(path)).collect(),
        setup: state.confirmed_checks().and_then(|checks| checks.setup.clone()),
        confined: view.is_confined(),
        linked: view.linked_folders(),
    })))
}
