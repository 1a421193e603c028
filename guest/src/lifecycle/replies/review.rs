//! The reply to `review`.

use serde::Deserialize;

use crate::base::text;
use crate::engine::citation::Source;
use crate::engine::reply::{self, List, RawCitation, Unusable, Words, stored_text};
use crate::lifecycle::requirements::named_in;
use crate::model::TaskType;
use crate::model::lifecycle::{Assessment, Defect, Reply, Requirement, RequirementVerdict, ReviewReply};

pub const EXAMPLE: &str = r#"{
  "requirements": [{
    "id": "N-0000",
    "verdict": "met",
    "reason": "The invoice loop now runs over every invoice page, and a test exports three",
    "evidence": [{"path": "src/export.py", "line": 41, "quote": "for page in range(count):"}]
  }],
  "defects": [{
    "summary": "An invoice without pages now raises IndexError, where it gave an empty invoice export",
    "evidence": [{"path": "src/export.py", "line": 44, "quote": "last = pages[-1]"}]
  }]
}"#;

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Review"))]
pub(crate) struct RawReview {
    requirements: List<RawAssessment>,
    #[serde(default)]
    defects: List<RawDefect>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Assessment"))]
#[serde(expecting = "a requirement with an id, a verdict and a reason")]
struct RawAssessment {
    id: Words,
    /// `met`, `unmet` or `unverifiable`.
    verdict: Words,
    reason: Option<Words>,
    #[serde(default)]
    evidence: List<RawCitation>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Defect"))]
#[serde(expecting = "a defect with a summary and evidence")]
struct RawDefect {
    summary: Words,
    #[serde(default)]
    evidence: List<RawCitation>,
    owner: Option<Words>,
}

fn assessment(raw: RawAssessment, source: &mut Source) -> Result<Assessment, Unusable> {
    let [id, verdict, reason] = [Some(raw.id), Some(raw.verdict), raw.reason]
        .map(|words| stored_text(words, &source.root).unwrap_or_default());
    let verdict = match text::gist(&verdict).replace(['_', '-'], " ").as_str() {
        "met" => RequirementVerdict::Met,
        "unmet" | "not met" => RequirementVerdict::Unmet,
        "unverifiable" => RequirementVerdict::Unverifiable,
        other => {
            return Err(format!(
                "its verdict {:?} is not met, unmet or unverifiable",
                text::shorten(other, 40)
            ));
        }
    };
    Ok(Assessment { id, verdict, reason, evidence: reply::citations(raw.evidence, source)? })
}

fn defect(raw: RawDefect, source: &mut Source) -> Result<Defect, Unusable> {
    let owner = stored_text(raw.owner, "").and_then(|phase| phase.trim().parse().ok());
    Ok(Defect {
        id: None,
        summary: stored_text(Some(raw.summary), &source.root).ok_or("a defect has an empty summary")?,
        evidence: reply::citations(raw.evidence, source)?,
        owner: owner.filter(|phase| (TaskType::Discovery..=TaskType::Implementation).contains(phase)),
    })
}

pub fn read(printed: &str, source: &mut Source) -> Result<Reply, Unusable> {
    let raw: RawReview = reply::the_cited_object(printed, &["requirements", "defects"], EXAMPLE, source)?;
    let requirements =
        raw.requirements.into_iter().map(|raw| assessment(raw, source)).collect::<Result<_, _>>()?;
    let defects = raw.defects.into_iter().map(|raw| defect(raw, source)).collect::<Result<_, _>>()?;
    Ok(Reply::Review(ReviewReply { requirements, defects }))
}

/// Silence on a requirement would let a stage through, so the reviewer is asked again.
pub fn require_complete(reply: &ReviewReply, asked: &[Requirement]) -> Result<(), Unusable> {
    let judged = named_in(&Vec::from_iter(reply.requirements.iter().map(|it| it.id.clone())), asked);
    match text::join(asked.iter().map(|it| &it.id).filter(|id| !judged.contains(id)), ", ") {
        none if none.is_empty() => Ok(()),
        missing => Err(format!("it has no verdict on {missing}")),
    }
}
