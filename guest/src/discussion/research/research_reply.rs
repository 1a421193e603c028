//! Reads an analyser's research: its findings, and what it proposes.

use serde::Deserialize;

use super::instruction::RESEARCH_EXAMPLE;
use crate::discussion::editor::replies::{end_state, label};
use crate::engine::citation::Source;
use crate::engine::reply::{self, List, RawFinding, RawQuestion, Unusable, Words, stored_text, stored_texts};
use crate::model::{ProposedRequirement, ResearchReply};

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Research"))]
#[serde(rename_all = "camelCase")]
pub(crate) struct RawResearch {
    #[cfg_attr(test, schemars(length(max = reply::LIST_LIMIT)))]
    findings: List<RawFinding>,
    #[cfg_attr(test, schemars(length(max = reply::LIST_LIMIT)))]
    #[serde(default)]
    questions: List<RawQuestion>,
    #[cfg_attr(test, schemars(length(max = reply::LIST_LIMIT)))]
    #[serde(default)]
    requirements: List<RawRequirement>,
    #[cfg_attr(test, schemars(length(max = reply::LIST_LIMIT)))]
    #[serde(default)]
    in_scope: List<Words>,
    #[cfg_attr(test, schemars(length(max = reply::LIST_LIMIT)))]
    #[serde(default)]
    excluded: List<Words>,
    #[cfg_attr(test, schemars(length(max = reply::LIST_LIMIT)))]
    #[serde(default)]
    alternatives: List<Words>,
    direction: Option<Words>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Requirement"))]
#[serde(rename_all = "camelCase", expecting = "a requirement with a text")]
struct RawRequirement {
    text: Words,
    verify: Option<Words>,
    end_state: Option<Words>,
    #[cfg_attr(test, schemars(with = "Option<Words>"))]
    applies_to: List<Words>,
}

pub fn research_reply(printed: &str, source: &mut Source) -> Result<ResearchReply, Unusable> {
    let raw: RawResearch = reply::the_cited_object(printed, &["findings"], RESEARCH_EXAMPLE, source)?;
    let root = &source.root.clone();
    let requirement = |raw: RawRequirement| {
        Some(ProposedRequirement {
            text: stored_text(Some(raw.text), root)?,
            verify: stored_text(raw.verify, root),
            applies_to: label(raw.applies_to, root),
            // An odd word here is not worth the whole research. The requirement is then new behaviour.
            end_state: stored_text(raw.end_state, root).and_then(|word| end_state(&word)),
            from: Vec::new(),
        })
    };
    Ok(ResearchReply {
        findings: reply::findings(raw.findings, source)?,
        questions: raw.questions.into_iter().filter_map(|raw| reply::question(raw, root)).collect(),
        requirements: raw.requirements.into_iter().filter_map(requirement).collect(),
        in_scope: stored_texts(raw.in_scope, root),
        excluded: stored_texts(raw.excluded, root),
        alternatives: stored_texts(raw.alternatives, root),
        direction: stored_text(raw.direction, root),
    })
}
