//! The reply to `research` and to `critique`.

use serde::Deserialize;

use crate::engine::citation::Source;
use crate::engine::reply::{self, List, RawFinding, RawQuestion, Unusable};
use crate::model::lifecycle::Reply;

pub const EXAMPLE: &str = r#"{
  "findings": [{
    "summary": "Uploads are capped by one constant that every client shares",
    "evidence": [{"path": "src/upload.py", "line": 12, "quote": "MAX_BYTES = 5_000_000"}]
  }],
  "questions": []
}"#;

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Findings"))]
pub(crate) struct RawFindings {
    findings: List<RawFinding>,
    #[serde(default)]
    questions: List<RawQuestion>,
}

pub fn read(printed: &str, source: &mut Source) -> Result<Reply, Unusable> {
    let raw: RawFindings = reply::the_cited_object(printed, &["findings"], EXAMPLE, source)?;
    let questions = super::questions(raw.questions, &source.root).into_iter().map(|it| it.text).collect();
    Ok(Reply::Findings { findings: reply::findings(raw.findings, source)?, questions })
}
