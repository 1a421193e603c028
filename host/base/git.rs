//! Questions that only git can answer. Without git, or outside a repository, there is no answer.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// What a git command prints, if it succeeds.
pub fn output(folder: &Path, arguments: &[&str]) -> Option<String> {
    let output =
        Command::new("git").args(arguments).current_dir(folder).stdin(Stdio::null()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into())
}

/// The same without its last line end, and None where that leaves nothing.
fn ask(folder: &Path, arguments: &[&str]) -> Option<String> {
    Some(output(folder, arguments)?.trim().to_string()).filter(|printed| !printed.is_empty())
}

/// A repository, a worktree or a submodule.
pub fn is_checkout(folder: &Path) -> bool {
    folder.join(".git").exists()
}

pub fn user_name(folder: &Path) -> Option<String> {
    ask(folder, &["config", "user.name"])
}

/// Whether git tracks a file that one of these pathspecs matches.
pub fn tracks_any(folder: &Path, pathspecs: &[&str]) -> bool {
    ask(folder, &[&["ls-files", "--"], pathspecs].concat()).is_some()
}

/// The files whose rules apply to what is in a folder. They need not exist.
pub fn ignore_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for above in folder.ancestors() {
        files.push(above.join(".gitignore"));
        if is_checkout(above) {
            break;
        }
    }
    let of_repository = ask(folder, &["rev-parse", "--git-path", "info/exclude"]);
    let of_user = ask(folder, &["config", "--path", "core.excludesFile"]);
    files.extend(of_repository.into_iter().chain(of_user).map(|file| folder.join(file)));
    let settings = std::env::var_os("XDG_CONFIG_HOME").map(PathBuf::from);
    files.extend(
        settings.or_else(|| Some(std::env::home_dir()?.join(".config"))).map(|it| it.join("git/ignore")),
    );
    files
}

pub struct IgnoreRule {
    /// The file and the line, as in `.gitignore:3`.
    pub place: String,
    pub pattern: String,
}

/// The rule that keeps `git add` from taking the first of these paths that it would not take. They need not exist.
pub fn rule_that_ignores(folder: &Path, paths: &[&str]) -> Option<IgnoreRule> {
    let printed = ask(folder, &[&["check-ignore", "--verbose", "--"], paths].concat())?;
    let rule = |line: &str| {
        let (file, rest) = line.split_once('\t')?.0.split_once(':')?;
        let (number, pattern) = rest.split_once(':')?;
        Some(IgnoreRule { place: format!("{file}:{number}"), pattern: pattern.into() })
    };
    // git also prints the rules that take a path back in.
    printed.lines().filter_map(rule).find(|rule| !rule.pattern.starts_with('!'))
}
