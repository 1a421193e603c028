//! What makes a stage map invalid. Each problem is worded so that the planner can mend it.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::text::{self, join};
use crate::lifecycle::building::files::is_lock_file;
use crate::model::lifecycle::{Requirement, Stage, StageMap};

pub const MOST_STAGES: usize = 50;
const MOST_PATHS: usize = 200;
const LONGEST_PATH: usize = 1024;
const LONGEST_COMMAND: usize = 4096;
const MOST_PROBLEMS: usize = 12;

/// Whether a character could make a text look like another on the approval screen.
fn can_hide(character: char) -> bool {
    let is_unseen = matches!(character, '\u{200b}' | '\u{2060}' | '\u{feff}');
    let turns_the_line = matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    character.is_control() || is_unseen || turns_the_line
}

/// Completes "The command …".
pub fn command_fault(command: &str) -> Option<&'static str> {
    if command.is_empty() {
        Some("is empty")
    } else if command.len() > LONGEST_COMMAND {
        Some("is over the limit of 4,096 bytes")
    } else {
        command
            .contains(can_hide)
            .then_some("holds a line break or a control character, and must be one line")
    }
}

/// Without `./` and doubled slashes.
pub fn tidy_path(written: &str) -> String {
    let written = written.trim();
    let names = join(written.split('/').filter(|name| !matches!(*name, "" | ".")), "/");
    let slash_if = |has_one: bool| if has_one { "/" } else { "" };
    format!(
        "{}{names}{}",
        slash_if(written.starts_with('/')),
        slash_if(written.ends_with('/') && !names.is_empty())
    )
}

/// Completes "The path …".
fn path_fault(path: &str) -> Option<&'static str> {
    let has_name = |wanted: &[&str]| path.split(['/', '\\']).any(|name| wanted.contains(&&*text::fold(name)));
    let faults = [
        (path.is_empty(), "is the whole project; name its files or folders"),
        (path.len() > LONGEST_PATH || path.contains(can_hide), "is no file's name"),
        (
            path.starts_with(['/', '\\'])
                || path.starts_with("~/")
                || matches!(path.get(1..3), Some(":\\" | ":/"))
                || has_name(&[".."]),
            "leads out of the project",
        ),
        (has_name(&[".git", ".okstra"]), "leads into .git or .okstra"),
        (path.contains('*'), "is a pattern; name each file, or a folder with a final /"),
    ];
    faults.into_iter().find(|(applies, _)| *applies).map(|(_, fault)| fault)
}

/// Letter case is ignored, because some file systems ignore it.
fn folded<'a>(paths: impl IntoIterator<Item = &'a String>) -> BTreeMap<String, &'a String> {
    paths.into_iter().map(|path| (text::fold(path.trim_end_matches('/')), path)).collect()
}

/// A path of one list that the other has too, or that lies in a folder of the other.
fn shared<'a>(
    one: &BTreeMap<String, &'a String>,
    other: &BTreeMap<String, &'a String>,
) -> Option<&'a String> {
    let covered = |paths: &BTreeMap<String, &'a String>, covering: &BTreeMap<String, &String>| {
        let is_covered = |path: &String| {
            covering.contains_key(path)
                || path.match_indices('/').any(|(at, _)| covering.contains_key(&path[..at]))
        };
        paths.iter().find(|(path, _)| is_covered(path)).map(|(_, as_written)| *as_written)
    };
    covered(one, other).or_else(|| covered(other, one))
}

fn of_stage(stage: &Stage, ids: &BTreeSet<u32>) -> Vec<String> {
    let (id, paths) = (stage.id, || stage.files.iter().chain(&stage.tests));
    if paths().count() > MOST_PATHS {
        return vec![format!("stage {id} lists more than {MOST_PATHS} paths; name a folder with a final /")];
    }
    let quoted = |path: &String| format!("{:?}", text::shorten(path, 100));
    let mut problems: Vec<_> = paths()
        .filter_map(|path| Some(format!("in stage {id} the path {} {}", quoted(path), path_fault(path)?)))
        .collect();
    problems.extend(paths().next().is_none().then(|| format!("stage {id} names no file")));
    let in_both = shared(&folded(&stage.files), &folded(&stage.tests));
    problems.extend(in_both.map(|path| format!("in stage {id} {} is in both files and tests", quoted(path))));
    let unknown = stage.depends_on.iter().filter(|other| !ids.contains(other));
    problems.extend(unknown.map(|other| format!("stage {id} depends on {other}, which is no stage")));
    problems.extend(match (&stage.proof, &stage.no_proof) {
        (Some(proof), _) => command_fault(proof).map(|fault| format!("the proof of stage {id} {fault}")),
        (None, None) => Some(format!("stage {id} has neither a proof nor a noProof")),
        (None, Some(_)) => None,
    });
    problems
}

/// For each stage, all that must be done before it. A stage that is in a cycle, or after one, is left out.
fn predecessors(stages: &[Stage]) -> BTreeMap<u32, BTreeSet<u32>> {
    let mut before: BTreeMap<u32, BTreeSet<u32>> = BTreeMap::new();
    let is_next = |stage: &Stage, before: &BTreeMap<u32, _>| {
        !before.contains_key(&stage.id) && stage.depends_on.iter().all(|other| before.contains_key(other))
    };
    while let Some(stage) = stages.iter().find(|stage| is_next(stage, &before)) {
        let all =
            stage.depends_on.iter().flat_map(|other| before[other].iter().chain([other])).copied().collect();
        before.insert(stage.id, all);
    }
    before
}

/// Sorts the stages so that each comes after those that it depends on.
pub fn put_in_order(stages: &mut [Stage]) {
    let before = predecessors(stages);
    let is_in_order = stages.iter().all(|stage| stage.depends_on.iter().all(|other| *other < stage.id));
    stages.sort_by_key(|stage| (before.get(&stage.id).filter(|_| !is_in_order).map(BTreeSet::len), stage.id));
}

fn of_the_order(stages: &[Stage]) -> Vec<String> {
    let before = predecessors(stages);
    let stuck = join(stages.iter().map(|stage| stage.id).filter(|id| !before.contains_key(id)), ", ");
    if !stuck.is_empty() {
        return vec![format!("the stages {stuck} can never begin, because dependsOn forms a cycle")];
    }
    let paths: Vec<_> = stages
        .iter()
        .map(|it| folded(it.files.iter().chain(&it.tests).filter(|path| !is_lock_file(path))))
        .collect();
    let pairs = (0..stages.len()).flat_map(|one| (one + 1..stages.len()).map(move |other| (one, other)));
    let clash = |(one, other): (usize, usize)| {
        let (a, b) = (stages[one].id, stages[other].id);
        let may_run_together = !before[&a].contains(&b) && !before[&b].contains(&a);
        let path = shared(&paths[one], &paths[other]).filter(|_| may_run_together)?;
        Some(format!(
            "the stages {a} and {b} share {path:?} and may run together; make one depend on the other"
        ))
    };
    pairs.filter_map(clash).take(MOST_PROBLEMS).collect()
}

/// Every problem at once, since the planner has only one more attempt. None for a valid map.
pub fn fault(map: &StageMap, requirements: &[Requirement]) -> Option<String> {
    let stages = &map.stages;
    let ids: BTreeSet<_> = stages.iter().map(|stage| stage.id).collect();
    let mut problems = if !(1..=MOST_STAGES).contains(&stages.len()) {
        vec![format!("it has {} stages, and a plan has 1 to {MOST_STAGES}", stages.len())]
    } else if ids.len() < stages.len() || ids.contains(&0) {
        vec!["each stage needs an id of its own, from 1".into()]
    } else {
        let mut problems: Vec<_> = stages.iter().flat_map(|stage| of_stage(stage, &ids)).collect();
        let is_sound = |stage: &Stage| {
            stage.files.len() + stage.tests.len() <= MOST_PATHS
                && stage.depends_on.iter().all(|it| ids.contains(it))
        };
        problems.extend(stages.iter().all(is_sound).then(|| of_the_order(stages)).into_iter().flatten());
        problems
    };
    let uncovered =
        join(requirements.iter().map(|it| &it.id).filter(|id| map.stages_covering(id).is_empty()), ", ");
    if !uncovered.is_empty() {
        problems.insert(0, format!("no stage covers {uncovered}"));
    }
    problems.truncate(MOST_PROBLEMS);
    (!problems.is_empty()).then(|| format!("the plan is invalid: {}", problems.join("; ")))
}
