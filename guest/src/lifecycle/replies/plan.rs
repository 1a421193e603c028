//! The reply to `plan`, and the verdicts on its stages.

use serde::Deserialize;
use serde_json::Value;

use crate::base::{secrets, text};
use crate::engine::citation::Source;
use crate::engine::reply::{self, List, Unusable, Words, stored_text, stored_texts};
use crate::lifecycle::plan::validity;
use crate::model::Ballot;
use crate::model::lifecycle::{Invalidation, Reply, Stage, StageMap};

pub const EXAMPLE: &str = r#"{
  "outcome": "plan-ready",
  "reason": null,
  "rollback": "Revert the commit, since no stored invoice export changes",
  "stages": [{
    "id": 1,
    "title": "Stream invoice pages to the export file",
    "dependsOn": [],
    "files": ["src/export.py"],
    "tests": ["tests/test_export.py"],
    "steps": [
      "In render_invoice, write each page as it is rendered and drop the list of pages",
      "Test that an invoice of three pages gives three pages"
    ],
    "covers": ["N-0000"],
    "proof": "pytest tests/test_export.py"
  }]
}"#;

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Plan"))]
pub(crate) struct RawPlan {
    outcome: Option<Words>,
    reason: Option<Words>,
    rollback: Option<Words>,
    #[serde(default)]
    stages: List<RawStage>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Stage"))]
#[serde(rename_all = "camelCase", expecting = "a stage with an id, a title, files, steps and covers")]
struct RawStage {
    id: Words,
    title: Words,
    #[serde(default)]
    depends_on: List<Words>,
    #[serde(default)]
    files: List<String>,
    #[serde(default)]
    tests: List<String>,
    #[serde(default)]
    steps: List<Words>,
    #[serde(default)]
    covers: List<Words>,
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    proof: Option<Value>,
    /// Models also write `false`.
    #[cfg_attr(test, schemars(with = "Option<Words>", description = ""))]
    no_proof: Option<Value>,
    #[cfg_attr(test, schemars(with = "Option<Words>"))]
    changes_tests: Option<Value>,
}

/// The heading under which verifiers see a stage.
pub fn item_id(stage: u32) -> String {
    format!("P-{stage:03}")
}

/// The number that a text begins with, as in `2`, `P-002` or `### Stage 2: its title`, and what follows it.
fn leading_number(written: &str) -> Option<(u32, String)> {
    let folded = text::fold(written);
    let is_a_mark = |character: char| !character.is_alphanumeric();
    let word = folded.trim_matches(is_a_mark);
    let numbered = ["stage", "p", "s"].iter().find_map(|prefix| word.strip_prefix(prefix)).unwrap_or(word);
    let numbered = numbered.trim_start_matches(is_a_mark);
    let (digits, rest) = numbered.split_at(numbered.find(is_a_mark).unwrap_or(numbered.len()));
    Some((digits.parse().ok()?, rest.into()))
}

/// Only a title may follow it, after a colon, so that `1.2` and `1-3` are not taken for 1.
fn stage_number(written: &str) -> Option<u32> {
    leading_number(written.split(':').next()?).filter(|(_, rest)| rest.is_empty()).map(|(number, _)| number)
}

/// Those of a list in one text, such as `P-001, P-002`.
fn stage_numbers(written: &str) -> Option<Vec<u32>> {
    written.split(':').next()?.split(',').map(stage_number).collect()
}

/// The stages that a verdict is on. Whatever follows a number is passed over, so that no objection is lost to it.
fn judged_stages(written: &str) -> Vec<u32> {
    let mut stages = stage_numbers(written)
        .unwrap_or_else(|| leading_number(written).into_iter().map(|(number, _)| number).collect());
    stages.retain(|number| *number > 0);
    stages
}

/// A bare yes or no is no reason, and a "no" that was taken for one would turn a gate off.
fn why(key: &str, written: Option<Value>, root: &str) -> Result<Option<String>, Unusable> {
    let words = match written {
        None => return Ok(None),
        Some(Value::Bool(flag)) => flag.to_string().into(),
        Some(words) => Words::deserialize(words).map_err(|cause| format!("{key}: {cause}"))?,
    };
    let Some(why) = stored_text(Some(words), root) else { return Ok(None) };
    match text::gist(&why).as_str() {
        "true" | "yes" => Err(format!("a stage's {key} is true, where it must say why")),
        "false" | "no" => Ok(None),
        _ => Ok(Some(why).filter(|why| !super::is_nothing(why))),
    }
}

/// A list is read as commands that must all pass.
fn proof(written: Option<Value>, root: &str) -> Result<Option<String>, Unusable> {
    let Some(written) = written.filter(|written| *written != Value::Bool(false)) else { return Ok(None) };
    let mut commands = Vec::new();
    for command in List::<String>::deserialize(written).map_err(|cause| format!("proof: {cause}"))? {
        commands.extend(super::command(Some(command), root)?);
    }
    Ok((!commands.is_empty()).then(|| commands.join(" && ")))
}

fn stage(raw: RawStage, root: &str) -> Result<Stage, Unusable> {
    let no_number = |written: &str| format!("{:?} is not a stage's number", text::shorten(written, 40));
    let id = stored_text(Some(raw.id), root).unwrap_or_default();
    let mut depends_on = Vec::new();
    for written in stored_texts(raw.depends_on, root).iter().filter(|written| !super::is_nothing(written)) {
        depends_on.extend(stage_numbers(written).ok_or_else(|| no_number(written))?);
    }
    let paths = |written: List<String>| {
        let mut seen = std::collections::BTreeSet::new();
        // `.` is no way to write nothing: it is the whole project, which is refused.
        let real = written.into_iter().filter(|path| path.contains('.') || !super::is_nothing(path));
        let tidied = real.map(|path| validity::tidy_path(&text::without_folder(&path, root)));
        let masked = tidied.map(|path| secrets::mask(&path).into_owned());
        masked.filter(|path| seen.insert(path.clone())).collect()
    };
    let proof = proof(raw.proof, root)?;
    Ok(Stage {
        id: stage_number(&id).ok_or_else(|| no_number(&id))?,
        title: stored_text(Some(raw.title), root).ok_or("a stage has an empty title")?,
        depends_on,
        files: paths(raw.files),
        tests: paths(raw.tests),
        steps: stored_texts(raw.steps, root),
        covers: stored_texts(raw.covers, root),
        no_proof: if proof.is_some() { None } else { why("noProof", raw.no_proof, root)? },
        proof,
        changes_tests: why("changesTests", raw.changes_tests, root)?,
    })
}

/// Whether the plan is valid depends on the requirements, and is checked where those are known.
pub fn read(printed: &str, root: &str) -> Result<Reply, Unusable> {
    let raw: RawPlan = reply::the_object(printed, &["stages", "outcome"], EXAMPLE)?;
    let note = stored_text(raw.reason, root).filter(|reason| !super::is_nothing(reason));
    match stored_text(raw.outcome, root)
        .map(|outcome| text::gist(&outcome).replace([' ', '_'], "-"))
        .as_deref()
    {
        None | Some("plan-ready") => {}
        Some("direction-invalidated") => {
            let reason = note.unwrap_or("The planner gave no reason.".into());
            return Ok(Reply::DirectionInvalidated(Invalidation { reason }));
        }
        Some(other) => {
            let outcome = text::shorten(other, 40);
            return Err(format!("its outcome {outcome:?} is neither plan-ready nor direction-invalidated"));
        }
    }
    let mut stages = raw.stages.into_iter().map(|raw| stage(raw, root)).collect::<Result<Vec<_>, _>>()?;
    if stages.len() <= validity::MOST_STAGES {
        validity::put_in_order(&mut stages);
    }
    Ok(Reply::Plan { map: StageMap { stages, rollback: stored_text(raw.rollback, root) }, note })
}

/// A verdict on an id that can be no stage's is ignored. One that cannot be read may be an objection, so it is asked
/// for again.
pub fn verdicts(printed: &str, source: &mut Source) -> Result<Reply, Unusable> {
    let mut ballots = Vec::new();
    for written in reply::verdicts(printed, source)? {
        let stages = judged_stages(&written.written_id);
        if stages.is_empty() && !written.written_id.is_empty() {
            continue;
        }
        let Some(vote) = written.vote.filter(|_| !stages.is_empty()) else {
            return Err(format!("not every verdict can be read. {}", written.fault().trim_end_matches('.')));
        };
        ballots.extend(stages.into_iter().map(|stage| Ballot {
            finding: item_id(stage),
            vote,
            reason: written.reason.clone(),
            evidence: written.evidence.clone(),
        }));
    }
    Ok(Reply::Verdicts(ballots))
}
