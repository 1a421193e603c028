//! What kind of file a path is, for a stage's gates.

use okstra_discussion::lifecycle::building::files::{Leftovers, is_lock_file};
use okstra_discussion::lifecycle::state::Lifecycle;
use okstra_discussion::model::TaskKey;
use okstra_discussion::model::lifecycle::{ChangeKind, ChangedFile, Stage};
use serde_json::json;

use crate::world::TASK;

/// Here and below, a text is a list of paths.
fn stage(files: &str, tests: &str) -> Stage {
    let [files, tests] = [files, tests].map(|paths| Vec::from_iter(paths.split_whitespace()));
    let stage = json!({"id": 1, "title": "", "dependsOn": [], "files": files, "tests": tests, "steps": [], "covers": []});
    serde_json::from_value(stage).unwrap()
}

fn changed(change: ChangeKind, paths: &str) -> Vec<ChangedFile> {
    paths.split_whitespace().map(|path| ChangedFile { path: path.into(), change }).collect()
}

#[track_caller]
fn assert_sorts(is_it: impl Fn(&str) -> bool, these: &str, not_these: &str) {
    let missed = these.split_whitespace().filter(|path| !is_it(path));
    let mistaken = not_these.split_whitespace().filter(|path| is_it(path));
    assert_eq!((Vec::from_iter(missed), Vec::from_iter(mistaken)), (vec![], vec![]));
}

#[test]
fn a_test_is_known_by_the_plan_or_by_its_usual_name_or_folder() {
    let stage = stage("src/", "checks/");
    assert_sorts(
        |path| stage.has_as_a_test(path),
        "checks/a.sh tests/data.json tests/README spec/a.rb tests/expected.md a/test_b.py b_test.go src/c.spec.ts \
         conftest.py test.js src/tests.rs src/FooTest.java src/FooTests.cs",
        "src/latest.py contest.rs Latest.java src/FooTest.py .github/workflows/test.yml tests/README.md spec/api.md \
         docs/testing.md",
    );
}

#[test]
fn an_entry_covers_its_own_path_and_what_lies_in_it_in_any_letter_case() {
    let stage = stage("src/Limit.py docs lib/", "tests/a.py");
    assert_sorts(
        |path| stage.plans(path, &[]),
        "src/limit.py docs/api.md lib/a/b.py tests/a.py",
        "src/limit.pyc docs.md library/a.py a/lib/b.py ../lib/a.py",
    );
    let touched = changed(ChangeKind::Modified, "docs/api.md tests/a.py notes.md");
    assert_eq!(stage.untouched(&touched), ["src/Limit.py", "lib/"]);
}

#[test]
fn a_planned_manifest_brings_only_its_own_lock_files_beside_it_and_above_it() {
    assert_sorts(is_lock_file, "flake.lock a/go.sum Package.resolved", "lock.py go.mod");
    let stage = stage("apps/web/package.json Shop.csproj my-go.mod crates/", "");
    let manifests = changed(ChangeKind::Modified, "crates/a/Cargo.toml pyproject.toml");
    assert_sorts(
        |path| stage.plans(path, &manifests),
        "apps/web/yarn.lock apps/yarn.lock yarn.lock ../yarn.lock packages.lock.json Cargo.lock",
        "apps/api/yarn.lock apps/web/deep/yarn.lock apps/web/Gemfile.lock go.sum uv.lock apps/notes.md",
    );
}

#[test]
fn each_tree_has_its_own_share_of_the_changes() {
    let manifests = "package.json flake.lock setup.py requirements/dev.txt";
    let (code, tests) = ("limit.py notes.txt requirements.md", "tests/test_a.py tests/package.json");
    let all = format!("{manifests} {code} {tests}");
    let mixes = stage("", "").mixes(&changed(ChangeKind::Added, &all));
    assert_eq!(
        [mixes.new, mixes.old_code_new_tests, mixes.new_code_old_tests, mixes.manifests]
            .map(|it| it.join(" ")),
        [&all, tests, &format!("{manifests} {code}"), manifests]
    );
}

#[test]
fn only_a_changed_test_or_a_new_conftest_can_weaken_the_old_tests() {
    let weakens = |change| move |path: &str| stage("", "").can_weaken_old_tests(&changed(change, path)[0]);
    assert_sorts(weakens(ChangeKind::Added), "a/conftest.py", "tests/test_a.py a.py");
    assert_sorts(weakens(ChangeKind::Modified), "tests/test_a.py", "a.py");
    assert_sorts(weakens(ChangeKind::Deleted), "tests/test_a.py", "a.py");
}

#[test]
fn what_a_command_leaves_behind_is_work_only_where_the_plan_means_that_very_file() {
    let mut state = Lifecycle::new(&TaskKey::parse(TASK).unwrap());
    let run = json!({
        "role": "check", "command": "make", "tree": "", "passed": true, "ending": "", "output": "", "protection": "none",
        "elapsedMs": 1, "leftovers": ["build/", "src/made/", "src/version.py", "schema.json", "uv.lock", "go.sum", "out"],
    });
    state.command_runs.push(serde_json::from_value(run).unwrap());
    let (leftovers, stage) = (Leftovers::of(&state), stage("src/ build/rules.mk pyproject.toml", ""));
    let is_work = |change| {
        let (leftovers, stage) = (&leftovers, &stage);
        move |path: &str| !leftovers.work_among(&changed(change, path), &[stage]).is_empty()
    };
    assert_sorts(
        is_work(ChangeKind::Added),
        "notes.md build/rules.mk uv.lock outline.md a/build/b.c my__pycache__/a.py",
        "build/a.o src/made/a.py src/version.py schema.json go.sum src/__pycache__/a.pyc",
    );
    assert_sorts(is_work(ChangeKind::Modified), "src/version.py build/README", "schema.json go.sum");
}
