//! The reply to `diagnose`.

use serde::Deserialize;

use crate::engine::citation::Source;
use crate::engine::reply::{self, List, RawCitation, RawQuestion, Unusable, Words, stored_text};
use crate::model::lifecycle::{Diagnosis, Hypothesis, Reply};

pub const EXAMPLE: &str = r#"{
  "symptom": "An invoice export of several pages lacks the last one",
  "hypotheses": [{
    "cause": "The invoice page loop stops one short of the page count",
    "evidence": [{"path": "src/export.py", "line": 41, "quote": "for page in range(count - 1):"}],
    "validation": "Export an invoice of one page, which would then come out empty"
  }],
  "reproductionGap": null,
  "questions": []
}"#;

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Diagnose"))]
#[serde(rename_all = "camelCase")]
pub(crate) struct RawDiagnosis {
    symptom: Option<Words>,
    hypotheses: List<RawHypothesis>,
    reproduction_gap: Option<Words>,
    #[serde(default)]
    questions: List<RawQuestion>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Hypothesis"))]
#[serde(expecting = "a hypothesis with a cause, evidence and a validation")]
struct RawHypothesis {
    cause: Words,
    #[serde(default)]
    evidence: List<RawCitation>,
    validation: Words,
}

pub fn read(printed: &str, source: &mut Source) -> Result<Reply, Unusable> {
    let raw: RawDiagnosis = reply::the_cited_object(printed, &["hypotheses"], EXAMPLE, source)?;
    let root = &source.root.clone();
    let hypothesis = |raw: RawHypothesis| {
        Ok(Hypothesis {
            cause: stored_text(Some(raw.cause), root).ok_or("a hypothesis has an empty cause")?,
            validation: stored_text(Some(raw.validation), root)
                .ok_or("a hypothesis has no way to test it")?,
            evidence: reply::citations(raw.evidence, source)?,
        })
    };
    let diagnosis = Diagnosis {
        symptom: stored_text(raw.symptom, root).unwrap_or_default(),
        hypotheses: raw.hypotheses.into_iter().map(hypothesis).collect::<Result<_, Unusable>>()?,
        reproduction_gap: stored_text(raw.reproduction_gap, root).filter(|gap| !super::is_nothing(gap)),
    };
    Ok(Reply::Diagnosis { diagnosis, questions: super::questions(raw.questions, root) })
}
