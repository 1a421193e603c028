//! Findings, their citations, and questions for the user.

use serde::Deserialize;
use serde_json::Value;

use super::shapes::{List, Words, stored_text, stored_texts};
use super::{Unusable, json};
use crate::base::{secrets, text};
use crate::engine::citation::{Source, notation};
use crate::model::{Check, Citation, Finding, ProposedQuestion};

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Finding"))]
#[serde(expecting = "a finding with a summary and evidence")]
pub struct RawFinding {
    summary: Words,
    #[serde(default)]
    evidence: List<RawCitation>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Citation"))]
#[serde(expecting = "evidence with a path, a line and a quote")]
#[cfg_attr(test, schemars(extend("anyOf" = [{"required": ["path"]}, {"required": ["url"]}])))]
pub struct RawCitation {
    /// All of the citation, where it is one plain text such as `src/limit.py:12: LIMIT = 100`.
    #[cfg_attr(test, schemars(skip))]
    #[serde(rename = "plain text")]
    plain_text: Option<Words>,
    path: Option<Words>,
    line: Option<Words>,
    url: Option<Words>,
    /// A list holds the quote's lines.
    #[cfg_attr(test, schemars(with = "Option<Words>", description = ""))]
    quote: Option<Value>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Question"))]
#[serde(expecting = "a question with a text")]
pub struct RawQuestion {
    text: Words,
    #[serde(default)]
    options: List<Words>,
    #[cfg_attr(test, schemars(with = "Option<Words>"))]
    recommended: Option<Value>,
}

pub fn findings(
    raw: impl IntoIterator<Item = RawFinding>,
    source: &mut Source,
) -> Result<Vec<Finding>, Unusable> {
    let finding = |raw: RawFinding| {
        let summary = stored_text(Some(raw.summary), &source.root).ok_or("a finding has an empty summary")?;
        Ok(Finding { summary, evidence: citations(raw.evidence, source)? })
    };
    raw.into_iter().map(finding).collect()
}

/// Each is checked against the source.
pub fn citations(raw: List<RawCitation>, source: &mut Source) -> Result<Vec<Citation>, Unusable> {
    raw.into_iter().map(|raw| citation(raw, source)).collect()
}

/// None for a question without a text.
pub fn question(raw: RawQuestion, root: &str) -> Option<ProposedQuestion> {
    let mut options = stored_texts(raw.options, root);
    // Several recommendations are none, because we do not choose for the user.
    let recommended = match raw.recommended.as_ref().map(json::entries) {
        Some([only]) => Words::read(only).ok(),
        _ => None,
    };
    let recommended = stored_text(recommended, root).and_then(|named| {
        let gist = text::gist(&named);
        let listed = options.iter().find(|option| text::gist(option) == gist).cloned();
        // A bare number may count the options from 0 or from 1, and we do not guess for the user.
        let is_a_position =
            !options.is_empty() && named.parse().is_ok_and(|position: usize| position <= options.len());
        listed.or((!is_a_position).then_some(named))
    });
    options.extend(recommended.clone().filter(|recommended| !options.contains(recommended)));
    Some(ProposedQuestion {
        text: stored_text(Some(raw.text), root)?,
        options,
        recommended,
        split: Vec::new(),
    })
}

fn quote(written: Option<&Value>) -> Result<String, Unusable> {
    let lines = written.map(json::entries).unwrap_or_default().iter().map(|line| Ok(Words::read(line)?.0));
    let lines = lines.collect::<Result<Vec<_>, Unusable>>().map_err(|cause| format!("quote: {cause}"))?;
    Ok(Words::read(&lines.join("\n").into())?.0)
}

fn citation(mut raw: RawCitation, source: &mut Source) -> Result<Citation, Unusable> {
    if let Some(Words(plain)) = raw.plain_text {
        let (plain, place) = (plain.trim(), notation::place(&plain));
        let is_one_word = !place.path.contains(char::is_whitespace);
        if is_one_word && (plain.starts_with("https://") || plain.starts_with("http://")) {
            raw.url = Some(Words(plain.into()));
        } else if is_one_word && (place.line.is_some() || place.path.contains(['/', '.'])) {
            raw.path = Some(Words(place.path.into()));
            raw.line = place.line.map(|line| Words(line.to_string()));
            raw.quote = Some(place.rest.into());
        }
    }
    let (path, url) = (stored_text(raw.path, &source.root), stored_text(raw.url, ""));
    if path.is_none() && url.is_none() {
        return Err("a piece of evidence has neither a path nor a url".into());
    }
    let mut citation = Citation {
        path: path.map(|path| path.trim().trim_start_matches("./").into()),
        line: raw.line.and_then(|line| notation::line_number(&line.0)),
        url,
        quote: quote(raw.quote.as_ref())?,
        check: Check::Unchecked,
        found_line: None,
        cause: None,
    };
    source.check(&mut citation);
    citation.quote = secrets::mask(&citation.quote).into_owned();
    Ok(citation)
}

/// Each piece of an entry's `evidence`, checked, or as it was written where it is no citation.
pub(super) fn evidence<'a>(entry: &'a Value, source: &mut Source) -> Vec<Result<Citation, &'a Value>> {
    let mut evidence = Vec::new();
    for piece in json::entries(&entry["evidence"]) {
        match List::<RawCitation>::deserialize(piece) {
            Ok(list) => evidence.extend(list.into_iter().map(|raw| citation(raw, source).map_err(|_| piece))),
            Err(_) => evidence.push(Err(piece)),
        }
    }
    evidence
}

pub(super) fn true_citations(entry: &Value, source: &mut Source) -> Vec<Citation> {
    evidence(entry, source).into_iter().flatten().filter(Citation::grounds).collect()
}
