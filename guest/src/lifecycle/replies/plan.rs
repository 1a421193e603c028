//! The reply to `plan`, and the verdicts on its stages.

use serde::Deserialize;
use serde_json::Value;

use crate::base::text;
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
    proof: Option<String>,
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

/// The number in `2`, `P-002`, `Stage 2` or `### P-002: its title`.
fn stage_number(written: &str) -> Option<u32> {
    let folded = text::fold(written.split(':').next()?);
    let is_a_mark = |character: char| !character.is_alphanumeric();
    let word = folded.trim_matches(is_a_mark);
    let digits = ["stage", "p", "s"].iter().find_map(|prefix| word.strip_prefix(prefix)).unwrap_or(word);
    digits.trim_start_matches(is_a_mark).parse().ok()
}

fn why(key: &str, written: Option<Value>, root: &str) -> Result<Option<String>, Unusable> {
    match written {
        None | Some(Value::Bool(false)) => Ok(None),
        Some(Value::Bool(true)) => Err(format!("a stage's {key} is true, where it must say why")),
        Some(words) => {
            let words = Words::deserialize(words).map_err(|cause| format!("{key}: {cause}"))?;
            Ok(stored_text(Some(words), root).filter(|why| !super::is_nothing(why)))
        }
    }
}

fn stage(raw: RawStage, root: &str) -> Result<Stage, Unusable> {
    let number = |written: String| {
        stage_number(&written)
            .ok_or_else(|| format!("{:?} is not a stage's number", text::shorten(&written, 40)))
    };
    let paths = |written: List<String>| {
        let mut seen = std::collections::BTreeSet::new();
        let tidied = written.into_iter().map(|path| validity::tidy_path(&text::without_folder(&path, root)));
        tidied.filter(|path| seen.insert(path.clone())).collect()
    };
    let proof = super::command(raw.proof, root)?;
    Ok(Stage {
        id: number(stored_text(Some(raw.id), root).unwrap_or_default())?,
        title: stored_text(Some(raw.title), root).ok_or("a stage has an empty title")?,
        depends_on: stored_texts(raw.depends_on, root).into_iter().map(number).collect::<Result<_, _>>()?,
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
        let stage = stage_number(&written.written_id).filter(|number| *number > 0);
        match (stage, written.vote) {
            (Some(stage), Some(vote)) => {
                ballots.push(Ballot {
                    finding: item_id(stage),
                    vote,
                    reason: written.reason,
                    evidence: written.evidence,
                });
            }
            (None, _) if !written.written_id.is_empty() => {}
            _ => {
                return Err(format!(
                    "not every verdict can be read. {}",
                    written.fault().trim_end_matches('.')
                ));
            }
        }
    }
    Ok(Reply::Verdicts(ballots))
}
