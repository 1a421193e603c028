//! The other files of a task that two branches both write: each numbers its runs by itself.
//!
//! One branch's files are taken throughout, so that a manifest, its inputs and its plan still belong together.

use serde_json::Value;

use super::Mended;
use super::markers::{self, Branch};
use crate::error::{Error, Result};
use crate::io::{self, Folder, STORED_LIMIT};
use crate::runs::Manifest;
use crate::text;

const TASK_MANIFEST: &str = "task-manifest.json";
const NOT_COMMITTED: [&str; 2] = ["prompts", "logs"];

pub fn settle(folder: &Folder, branch: Branch) -> Result<Vec<Mended>> {
    let mut mended = Vec::new();
    for file in [TASK_MANIFEST, "discussion/input.md"] {
        mended.extend(settle_file(folder, file, branch)?);
    }
    for task_type in folder.entries("runs")? {
        let (files, before) = (files_of(folder, &format!("runs/{task_type}"))?, mended.len());
        for file in files.iter().filter(|file| file.ends_with(".json")) {
            mended.extend(settle_file(folder, file, branch)?);
        }
        // A plan may quote conflict markers. They are git's only where the runs themselves collided.
        if mended.len() > before {
            for file in files.iter().filter(|file| file.ends_with(".md")) {
                mended.extend(settle_file(folder, file, branch)?);
            }
        }
    }
    Ok(mended)
}

fn files_of(folder: &Folder, runs: &str) -> Result<Vec<String>> {
    let mut files = Vec::new();
    for kind in folder.entries(runs)?.iter().filter(|kind| !NOT_COMMITTED.contains(&kind.as_str())) {
        let path = format!("{runs}/{kind}");
        files.extend(folder.entries(&path)?.iter().map(|name| format!("{path}/{name}")));
    }
    Ok(files)
}

fn settle_file(folder: &Folder, file: &str, branch: Branch) -> Result<Option<Mended>> {
    let Some(original) = folder.bytes(file, STORED_LIMIT)? else { return Ok(None) };
    let merged = String::from_utf8_lossy(&original);
    let text = if markers::has_conflict(&merged) {
        if file == TASK_MANIFEST { with_later_run(&merged) } else { markers::text_of(&merged, branch) }
    } else if file.contains("/run-manifest-")
        && folder.json::<Manifest>(file).is_err_and(|error| error.code == "damaged")
    {
        without_repeated_keys(&merged)
    } else {
        return Ok(None);
    };
    let text = text.ok_or_else(|| {
        let path = folder.shown(file);
        Error::damaged(format!("{path} is neither branch's file. Nothing was changed."))
            .hint(format!("git checkout HEAD -- {}", text::shell_word(&path)))
            .hint("Or take it from a commit before the merge. Then run repair again.")
    })?;
    Ok(Some(Mended { file: file.into(), original, text }))
}

fn with_later_run(merged: &str) -> Option<String> {
    let latest_run = |text: &String| {
        serde_json::from_str::<Value>(text).ok().map(|manifest| manifest["latestRun"].to_string())
    };
    let sides = [Branch::Theirs, Branch::Ours].into_iter();
    sides.filter_map(|branch| markers::text_of(merged, branch)).max_by_key(latest_run)
}

/// Keeping both sides of a manifest repeats the keys in which they differ. The last of each stands.
fn without_repeated_keys(merged: &str) -> Option<String> {
    let manifest: Manifest = serde_json::from_value(serde_json::from_str(merged).ok()?).ok()?;
    Some(io::pretty(&manifest))
}
