//! The other files of a task that two branches both write: each numbers its runs by itself.
//!
//! One branch's files are taken throughout, so that a manifest, its inputs and its plan still belong together.

use serde_json::Value;

use super::mended::Mended;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::engine::runs::TASK_MANIFEST;
use crate::model::{Branch, Filing, Manifest};
use crate::store::filing;
use crate::store::io::{self, Folder, STORED_LIMIT};
use crate::store::merge::markers;

const NOT_COMMITTED: [&str; 2] = ["prompts", "logs"];

pub fn settle(folder: &Folder, branch: Branch) -> Result<Vec<Mended>> {
    let mut settling = Settling { folder, branch, mended: Vec::new(), garbled: Vec::new() };
    [TASK_MANIFEST, filing::FILE, "discussion/input.md"]
        .into_iter()
        .try_for_each(|file| settling.take(file))?;
    for task_type in folder.entries("runs")? {
        let (files, before) = (files_of(folder, &format!("runs/{task_type}"))?, settling.mended.len());
        let of_kind = |extension| files.iter().filter(move |file| file.ends_with(extension));
        of_kind(".json").try_for_each(|file| settling.take(file))?;
        // A plan may quote conflict markers. They are git's only where the runs themselves collided.
        if settling.mended.len() > before {
            of_kind(".md").try_for_each(|file| settling.take(file))?;
        }
    }
    if settling.garbled.is_empty() {
        return Ok(settling.mended);
    }
    let paths = text::join(settling.garbled.iter().map(|path| text::shell_word(path)), " ");
    Err(Error::damaged(format!("No marker says which lines are whose in {paths}. Nothing was changed."))
        .hint(format!("git checkout HEAD^ -- {paths}"))
        .hint("That is for a merge that is the last commit; during one, use HEAD. Then run repair again."))
}

fn files_of(folder: &Folder, runs: &str) -> Result<Vec<String>> {
    let mut files = Vec::new();
    for kind in folder.entries(runs)?.iter().filter(|kind| !NOT_COMMITTED.contains(&kind.as_str())) {
        let path = format!("{runs}/{kind}");
        files.extend(folder.entries(&path)?.iter().map(|name| format!("{path}/{name}")));
    }
    Ok(files)
}

struct Settling<'a> {
    folder: &'a Folder,
    branch: Branch,
    mended: Vec<Mended>,
    /// The files that hold both branches' lines, as `merge=union` leaves them.
    garbled: Vec<String>,
}

impl Settling<'_> {
    fn take(&mut self, file: &str) -> Result<()> {
        let Some(original) = self.folder.bytes(file, STORED_LIMIT)? else { return Ok(()) };
        let merged = String::from_utf8_lossy(&original);
        let text = match markers::has_conflict(&merged) {
            true if file == TASK_MANIFEST => with_later_run(&merged),
            true if file == filing::FILE => with_both_branches_names(&merged, self.branch),
            true => markers::text_of(&merged, self.branch),
            false if self.is_garbled(file)? => None,
            false => return Ok(()),
        };
        match text {
            Some(text) => self.mended.push(Mended { file: file.into(), original, text }),
            None => self.garbled.push(self.folder.shown(file)),
        }
        Ok(())
    }

    fn is_garbled(&self, file: &str) -> Result<bool> {
        let fault = if file.contains("/run-manifest-") {
            self.folder.json::<Manifest>(file).err()
        } else if file == TASK_MANIFEST || file.contains("/run-inputs-") {
            self.folder.json::<Value>(file).err()
        } else {
            None
        };
        match fault {
            Some(error) if error.code == "io" => Err(error),
            other => Ok(other.is_some_and(|error| error.code == "damaged")),
        }
    }
}

fn with_later_run(merged: &str) -> Option<String> {
    let latest_run = |text: &String| {
        serde_json::from_str::<Value>(text).ok().map(|manifest| manifest["latestRun"].to_string())
    };
    let sides = [Branch::Theirs, Branch::Ours].into_iter();
    sides.filter_map(|branch| markers::text_of(merged, branch)).max_by_key(latest_run)
}

/// Every name goes on finding the task. The kept branch says which is shown, and whether the task is discarded.
fn with_both_branches_names(merged: &str, kept: Branch) -> Option<String> {
    let of = |branch| serde_json::from_str::<Filing>(&markers::text_of(merged, branch)?).ok();
    let (mut filing, other) =
        (of(kept)?, of(if kept == Branch::Ours { Branch::Theirs } else { Branch::Ours })?);
    let only_others: Vec<_> = other.names.into_iter().filter(|name| !filing.names.contains(name)).collect();
    filing.names.splice(0..0, only_others);
    Some(io::pretty(&filing))
}
