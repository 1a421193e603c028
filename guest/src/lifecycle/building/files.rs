//! What kind of file a path is: planned or not, a test, a manifest, or something that a command has left behind.

use crate::base::text;
use crate::lifecycle::state::Lifecycle;
use crate::model::lifecycle::{ChangeKind, ChangedFile, CommandRole, Mixes, Stage};

/// Each manifest's name, and those of the lock files that go with it.
const MANIFESTS: [(&str, &[&str]); 14] = [
    ("build.gradle", &["gradle.lockfile"]),
    ("build.gradle.kts", &["gradle.lockfile"]),
    ("cargo.toml", &["cargo.lock"]),
    ("composer.json", &["composer.lock"]),
    ("gemfile", &["gemfile.lock"]),
    ("go.mod", &["go.sum"]),
    ("mix.exs", &["mix.lock"]),
    (
        "package.json",
        &["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"],
    ),
    ("package.swift", &["package.resolved"]),
    ("pipfile", &["pipfile.lock"]),
    ("pom.xml", &[]),
    ("pubspec.yaml", &["pubspec.lock"]),
    ("pyproject.toml", &["poetry.lock", "uv.lock", "pdm.lock"]),
    (".csproj", &["packages.lock.json"]),
];
const OTHER_MANIFESTS: [&str; 4] = ["setup.py", "setup.cfg", "environment.yml", "pnpm-workspace.yaml"];
const TEST_FOLDERS: [&str; 6] = ["test", "tests", "__tests__", "spec", "testdata", "__snapshots__"];
const TEST_ENDINGS: [&str; 6] = ["_test", "_tests", "_spec", ".test", ".spec", ".test-d"];
/// A project that has had no tests may not ignore these yet, and its base shows nothing of them.
const CACHE_FOLDERS: [&str; 2] = ["__pycache__/", ".pytest_cache/"];

fn name_of(path: &str) -> String {
    text::fold(path.rsplit('/').next().unwrap_or(path))
}

fn lock_files_of(manifest: &str) -> Option<&'static [&'static str]> {
    let name = name_of(manifest);
    let is_it = |known: &str| name == known || (known.starts_with('.') && name.ends_with(known));
    MANIFESTS.iter().find(|(known, _)| is_it(known)).map(|(_, locks)| *locks)
}

/// A set-up makes these anew, so stages that run side by side may share one.
pub fn is_lock_file(path: &str) -> bool {
    let name = name_of(path);
    name.ends_with(".lock") || MANIFESTS.iter().any(|(_, locks)| locks.contains(&name.as_str()))
}

fn is_read_by_a_setup(path: &str) -> bool {
    let name = name_of(path);
    lock_files_of(path).is_some()
        || is_lock_file(path)
        || OTHER_MANIFESTS.contains(&name.as_str())
        || (name.ends_with(".txt") && text::fold(path).contains("requirements"))
}

/// A planner may leave out a folder's final slash, or misremember a letter's case.
fn covers(entry: &str, path: &str) -> bool {
    let rest = text::fold(path).strip_prefix(&text::fold(entry.trim_end_matches('/'))).map(String::from);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

fn has_a_tests_name(path: &str) -> bool {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    // `spec/` also holds specifications, and `tests/README.md` is no test.
    let is_a_document = extension.eq_ignore_ascii_case("md") && (folders == "spec" || stem == "README");
    let is_a_class = ["java", "kt", "cs", "php", "swift", "scala"].contains(&extension)
        && (stem.ends_with("Test") || stem.ends_with("Tests"));
    let stem = text::fold(stem);
    let is_named_so = stem.starts_with("test_")
        || ["test", "tests", "conftest"].contains(&stem.as_str())
        || TEST_ENDINGS.iter().any(|ending| stem.ends_with(ending));
    // `.github/workflows/test.yml` runs the tests, and is none of them.
    let is_a_setting = ["yml", "yaml", "toml", "json", "md"].contains(&extension);
    let is_in_their_folder = text::fold(folders).split('/').any(|folder| TEST_FOLDERS.contains(&folder));
    (is_in_their_folder && !is_a_document) || (is_named_so && !is_a_setting) || is_a_class
}

impl Stage {
    pub fn entries(&self) -> impl Iterator<Item = &String> {
        self.files.iter().chain(&self.tests)
    }

    /// A planned manifest brings its lock file, which lies beside it or, in a workspace, above it.
    pub fn plans(&self, path: &str, changed: &[ChangedFile]) -> bool {
        let is_listed = |path: &str| self.entries().any(|entry| covers(entry, path));
        let manifests = changed.iter().filter(|file| is_listed(&file.path)).map(|file| &file.path);
        let locks = |manifest: &String| {
            let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
            let is_above =
                folder.split('/').all(|name| matches!(name, "" | "..")) || covers(folder, manifest);
            is_above && lock_files_of(manifest).is_some_and(|locks| locks.contains(&name_of(path).as_str()))
        };
        is_listed(path) || (is_lock_file(path) && self.entries().chain(manifests).any(locks))
    }

    pub fn has_as_a_test(&self, path: &str) -> bool {
        self.tests.iter().any(|entry| covers(entry, path)) || has_a_tests_name(path)
    }

    /// A new `conftest.py` can keep pytest from running them, without a change to any.
    pub fn can_weaken_old_tests(&self, file: &ChangedFile) -> bool {
        (file.change != ChangeKind::Added || name_of(&file.path) == "conftest.py")
            && self.has_as_a_test(&file.path)
    }

    /// The planned entries under which nothing has changed.
    pub fn untouched(&self, changed: &[ChangedFile]) -> Vec<&String> {
        self.entries().filter(|entry| !changed.iter().any(|file| covers(entry, &file.path))).collect()
    }

    /// The changes that make each of the trees on which its gates run.
    pub fn mixes(&self, changed: &[ChangedFile]) -> Mixes<Vec<String>> {
        let those = |is_in: &dyn Fn(&str) -> bool| {
            changed.iter().map(|file| file.path.clone()).filter(|path| is_in(path)).collect()
        };
        let is_test = |path: &str| self.has_as_a_test(path);
        Mixes {
            new: those(&|_| true),
            old_code_new_tests: those(&is_test),
            new_code_old_tests: those(&|path| !is_test(path)),
            manifests: those(&|path| is_read_by_a_setup(path) && !is_test(path)),
        }
    }
}

/// What the project's own commands are known to leave in a worktree. Leaving a file out of a stage can never help a
/// cheat, since the gates run on the tree without it.
pub struct Leftovers<'a>(Vec<&'a str>);

impl<'a> Leftovers<'a> {
    pub fn of(state: &'a Lifecycle) -> Self {
        let in_stages = state.builds.iter().flat_map(|build| &build.runs).map(|run| &run.result);
        let runs = state.command_runs.iter().chain(in_stages.filter(|run| run.of.role == CommandRole::Setup));
        Self(runs.flat_map(|run| &run.leftovers).map(String::as_str).chain(CACHE_FOLDERS).collect())
    }

    fn matching(&self, file: &ChangedFile) -> Option<&'a str> {
        let is_in_a_cache = |known: &str| {
            CACHE_FOLDERS.contains(&known) && format!("/{}", file.path).contains(&format!("/{known}"))
        };
        self.0.iter().copied().find(|known| {
            let is_in_its_folder = known.ends_with('/') && file.path.starts_with(known);
            *known == file.path
                || (file.change == ChangeKind::Added && (is_in_its_folder || is_in_a_cache(known)))
        })
    }

    /// The changes that are somebody's work. What a stage plans is, unless it only lies in a planned folder.
    pub fn work_among(&self, changed: &[ChangedFile], stages: &[&Stage]) -> Vec<ChangedFile> {
        let is_work = |file: &&ChangedFile| {
            let Some(leftover) = self.matching(file) else { return true };
            let is_its_own_entry = |entry: &String| covers(entry, &file.path) && covers(leftover, entry);
            let is_rewritten = file.change != ChangeKind::Added || is_lock_file(&file.path);
            stages.iter().any(|stage| {
                stage.entries().any(is_its_own_entry) || (is_rewritten && stage.plans(&file.path, changed))
            })
        };
        changed.iter().filter(is_work).cloned().collect()
    }
}
