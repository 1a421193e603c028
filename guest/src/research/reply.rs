//! Turns what a worker printed into a reply, or into the reason why it is unusable.

use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::citation::Source;
use super::instruction::{RESEARCH_EXAMPLE, VERIFY_EXAMPLE};
use crate::names::Name;
use crate::records::*;
use crate::{secrets, text};

const REPLY_LIMIT: usize = 16 << 20;
const LIST_LIMIT: usize = 1000;

/// Why a reply is unusable, in words that the worker is shown when it tries again.
pub type Fault = String;

data! {
    /// A verdict on one finding.
    pub struct Ballot {
        pub finding: String,
        pub verdict: Vote,
        pub reason: String,
        pub evidence: Vec<Citation>,
    }
}

/// Text where a model may write a bare number, as in `"options": [60, 100]`.
pub(crate) struct Words(String);

impl<'de> Deserialize<'de> for Words {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(text) if text.len() > text::LIMIT => {
                Err(de::Error::custom("a text is over the limit of 1 MiB"))
            }
            Value::String(text) => Ok(Self(text)),
            Value::Number(number) => Ok(Self(number.to_string())),
            other => Err(de::Error::custom(format!("{} is not text", text::shorten(&other.to_string(), 60)))),
        }
    }
}

/// A text as it is committed: without secrets, and without the project's place on this machine.
fn present(words: Option<Words>, root: &str) -> Option<String> {
    let stored = words.map(|words| secrets::mask(&text::without_folder(&words.0, root)).into_owned());
    stored.filter(|text| !text.trim().is_empty())
}

fn all_present(list: Option<Vec<Words>>, root: &str) -> Vec<String> {
    list.into_iter().flatten().filter_map(|words| present(Some(words), root)).collect()
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Research"))]
#[serde(rename_all = "camelCase")]
pub(crate) struct RawResearch {
    #[cfg_attr(test, schemars(length(max = LIST_LIMIT)))]
    findings: Vec<RawFinding>,
    #[cfg_attr(test, schemars(length(max = LIST_LIMIT)))]
    questions: Option<Vec<RawQuestion>>,
    #[cfg_attr(test, schemars(length(max = LIST_LIMIT)))]
    requirements: Option<Vec<RawRequirement>>,
    #[cfg_attr(test, schemars(length(max = LIST_LIMIT)))]
    in_scope: Option<Vec<Words>>,
    #[cfg_attr(test, schemars(length(max = LIST_LIMIT)))]
    excluded: Option<Vec<Words>>,
    #[cfg_attr(test, schemars(length(max = LIST_LIMIT)))]
    alternatives: Option<Vec<Words>>,
    direction: Option<Words>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Finding"))]
#[serde(expecting = "a finding with a summary and evidence")]
struct RawFinding {
    summary: Words,
    evidence: Option<Vec<RawCitation>>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Citation"))]
#[serde(expecting = "evidence with a path, a line and a quote")]
#[cfg_attr(test, schemars(extend("anyOf" = [{"required": ["path"]}, {"required": ["url"]}])))]
struct RawCitation {
    path: Option<Words>,
    line: Option<Words>,
    url: Option<Words>,
    quote: Option<Words>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Question"))]
#[serde(expecting = "a question with a text")]
struct RawQuestion {
    text: Words,
    options: Option<Vec<Words>>,
    recommended: Option<Words>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Requirement"))]
#[serde(rename_all = "camelCase", expecting = "a requirement with a text")]
struct RawRequirement {
    text: Words,
    verify: Option<Words>,
    applies_to: Option<Words>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Verdicts"))]
pub(crate) struct RawVerdicts {
    verdicts: Vec<RawVerdict>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Verdict"))]
#[serde(expecting = "a verdict with a finding and a reason")]
struct RawVerdict {
    finding: Words,
    #[cfg_attr(test, schemars(with = "Vote"))]
    verdict: Words,
    reason: Option<Words>,
    evidence: Option<Vec<RawCitation>>,
}

pub fn research(printed: &str, source: &mut Source) -> Result<ResearchReply, Fault> {
    let raw: RawResearch = the_object(printed, "findings", RESEARCH_EXAMPLE)?;
    let root = &source.root.clone();
    let finding = |raw: RawFinding| {
        let summary = present(Some(raw.summary), root).ok_or("a finding has an empty summary")?;
        Ok(Finding { summary, evidence: citations(raw.evidence, source)? })
    };
    let requirement = |raw: RawRequirement| {
        let applies_to =
            present(raw.applies_to, root).map(|label| Name::nearest(label.trim(), "implementation"));
        Some(ProposedRequirement {
            text: present(Some(raw.text), root)?,
            verify: present(raw.verify, root),
            applies_to,
        })
    };
    Ok(ResearchReply {
        findings: raw.findings.into_iter().map(finding).collect::<Result<_, Fault>>()?,
        questions: raw.questions.into_iter().flatten().filter_map(|raw| question(raw, root)).collect(),
        requirements: raw.requirements.into_iter().flatten().filter_map(requirement).collect(),
        in_scope: all_present(raw.in_scope, root),
        excluded: all_present(raw.excluded, root),
        alternatives: all_present(raw.alternatives, root),
        direction: present(raw.direction, root),
    })
}

fn question(raw: RawQuestion, root: &str) -> Option<ProposedQuestion> {
    let mut options = all_present(raw.options, root);
    let recommended = present(raw.recommended, root).and_then(|named| {
        let listed = options.iter().find(|option| text::gist(option) == text::gist(&named)).cloned();
        // A bare number may count the options from 0 or from 1, and we do not guess for the user.
        let is_a_position =
            !options.is_empty() && named.parse().is_ok_and(|position: usize| position <= options.len());
        listed.or((!is_a_position).then_some(named))
    });
    options.extend(recommended.clone().filter(|recommended| !options.contains(recommended)));
    Some(ProposedQuestion { text: present(Some(raw.text), root)?, options, recommended })
}

pub fn ballots(printed: &str, source: &mut Source) -> Result<Vec<Ballot>, Fault> {
    let raw: RawVerdicts = the_object(printed, "verdicts", VERIFY_EXAMPLE)?;
    let root = &source.root.clone();
    let ballot = |raw: RawVerdict| {
        Ok(Ballot {
            finding: present(Some(raw.finding), root).unwrap_or_default().trim().to_ascii_uppercase(),
            verdict: raw.verdict.0.parse().map_err(|_| "a verdict is not agree, disagree or unverifiable")?,
            reason: present(raw.reason, root).unwrap_or_default(),
            evidence: citations(raw.evidence, source)?,
        })
    };
    raw.verdicts.into_iter().map(ballot).collect()
}

pub fn prose(printed: &str) -> Result<String, Fault> {
    match printed.trim_start_matches('\u{feff}').trim() {
        "" => Err("it is empty".into()),
        text if text.len() > text::LIMIT => Err("it is over the limit of 1 MiB for a text".into()),
        text => Ok(secrets::mask(text).into_owned()),
    }
}

fn citations(raw: Option<Vec<RawCitation>>, source: &mut Source) -> Result<Vec<Citation>, Fault> {
    let citation = |raw: RawCitation| {
        let (path, url) = (present(raw.path, &source.root), present(raw.url, ""));
        if path.is_none() && url.is_none() {
            return Err("a piece of evidence has neither a path nor a url".into());
        }
        let mut citation = Citation {
            path: path.map(|path| path.trim().trim_start_matches("./").into()),
            // A range such as "12-14" is cited by its first line.
            line: raw
                .line
                .and_then(|line| line.0.trim().split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()),
            url,
            quote: raw.quote.map(|quote| quote.0).unwrap_or_default(),
            check: Check::Unchecked,
            found_line: None,
        };
        source.check(&mut citation);
        citation.quote = secrets::mask(&citation.quote).into_owned();
        Ok(citation)
    };
    raw.into_iter().flatten().map(citation).collect()
}

/// The one JSON object with `key`, bare, fenced or among prose. An echo of our own example is not it.
fn the_object<T: DeserializeOwned>(printed: &str, key: &str, example: &str) -> Result<T, Fault> {
    if printed.len() > REPLY_LIMIT {
        return Err("it is over the limit of 16 MiB".into());
    }
    let example: Option<Value> = serde_json::from_str(example).ok();
    let (mut rest, mut found, mut longest_failure) = (printed, None, (0, String::new()));
    while let Some(start) = rest.find('{') {
        rest = &rest[start..];
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Value>();
        let consumed = match values.next() {
            Some(Ok(value)) => {
                if value.get(key).is_some() && Some(&value) != example.as_ref() {
                    if found.as_ref().is_some_and(|first| *first != value) {
                        return Err(format!("it holds more than one JSON object with \"{key}\""));
                    }
                    found = Some(value);
                }
                values.byte_offset()
            }
            Some(Err(cause)) if cause.to_string().starts_with("recursion limit") => {
                return Err("its JSON is nested past the limit of 128".into());
            }
            // Going on from the point of failure keeps the search linear.
            Some(Err(cause)) => {
                let lines_before = rest.split_inclusive('\n').take(cause.line().saturating_sub(1));
                let reached = lines_before.map(str::len).sum::<usize>() + cause.column().saturating_sub(1);
                if reached > longest_failure.0.max(key.len()) {
                    longest_failure = (reached, format!(" (its JSON breaks off: {cause})"));
                }
                reached
            }
            None => rest.len(),
        };
        rest = &rest[rest.ceil_char_boundary(consumed.max(1))..];
    }
    let object =
        found.ok_or_else(|| format!("it holds no JSON object with \"{key}\"{}", longest_failure.1))?;
    // A verifier may be given every other analyser's findings, so it may have more verdicts than that.
    let mut lists = object.as_object().into_iter().flatten().filter(|(name, _)| *name != "verdicts");
    if let Some((name, _)) =
        lists.find(|(_, list)| list.as_array().is_some_and(|list| list.len() > LIST_LIMIT))
    {
        return Err(format!("its {:?} are over the limit of 1,000", text::shorten(name, 40)));
    }
    serde_path_to_error::deserialize(object)
        .map_err(|cause| text::shorten(&secrets::mask(&cause.to_string()), 300))
}
