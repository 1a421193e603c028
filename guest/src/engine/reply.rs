//! Turns what a worker printed into a reply, or into the reason why it is unusable.

use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::citation::Source;
use super::prompts::VERIFY_EXAMPLE;
use crate::base::error::Result;
use crate::base::{secrets, text};
use crate::model::{Ballot, Check, Citation, Finding, ProposedQuestion};

const REPLY_LIMIT: usize = 16 << 20;
pub const LIST_LIMIT: usize = 1000;

/// Why a reply is unusable, in words that the worker is shown when it tries again.
pub type Unusable = String;

/// Text where a model may write a bare number, as in `"options": [60, 100]`.
pub struct Words(String);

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

/// A text as it is committed: without secrets, and without the project's place on this machine. None where it is blank.
pub fn stored_text(words: Option<Words>, root: &str) -> Option<String> {
    let stored = words.map(|words| secrets::mask(&text::without_folder(&words.0, root)).into_owned());
    stored.filter(|text| !text.trim().is_empty())
}

pub fn stored_texts(list: Option<Vec<Words>>, root: &str) -> Vec<String> {
    list.into_iter().flatten().filter_map(|words| stored_text(Some(words), root)).collect()
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Finding"))]
#[serde(expecting = "a finding with a summary and evidence")]
pub struct RawFinding {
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
pub struct RawQuestion {
    text: Words,
    options: Option<Vec<Words>>,
    recommended: Option<Words>,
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
    #[cfg_attr(test, schemars(with = "crate::model::Vote"))]
    verdict: Words,
    reason: Option<Words>,
    evidence: Option<Vec<RawCitation>>,
}

pub fn findings(raw: Vec<RawFinding>, source: &mut Source) -> Result<Vec<Finding>, Unusable> {
    let finding = |raw: RawFinding| {
        let summary = stored_text(Some(raw.summary), &source.root).ok_or("a finding has an empty summary")?;
        Ok(Finding { summary, evidence: citations(raw.evidence, source)? })
    };
    raw.into_iter().map(finding).collect()
}

/// None for a question without a text.
pub fn question(raw: RawQuestion, root: &str) -> Option<ProposedQuestion> {
    let mut options = stored_texts(raw.options, root);
    let recommended = stored_text(raw.recommended, root).and_then(|named| {
        let listed = options.iter().find(|option| text::gist(option) == text::gist(&named)).cloned();
        // A bare number may count the options from 0 or from 1, and we do not guess for the user.
        let is_a_position =
            !options.is_empty() && named.parse().is_ok_and(|position: usize| position <= options.len());
        listed.or((!is_a_position).then_some(named))
    });
    options.extend(recommended.clone().filter(|recommended| !options.contains(recommended)));
    Some(ProposedQuestion { text: stored_text(Some(raw.text), root)?, options, recommended })
}

pub fn ballots(printed: &str, source: &mut Source) -> Result<Vec<Ballot>, Unusable> {
    let raw: RawVerdicts = the_object(printed, &["verdicts"], VERIFY_EXAMPLE)?;
    let root = &source.root.clone();
    let ballot = |raw: RawVerdict| {
        Ok(Ballot {
            finding: stored_text(Some(raw.finding), root).unwrap_or_default().trim().to_ascii_uppercase(),
            vote: raw.verdict.0.parse().map_err(|_| "a verdict is not agree, disagree or unverifiable")?,
            reason: stored_text(raw.reason, root).unwrap_or_default(),
            evidence: citations(raw.evidence, source)?,
        })
    };
    raw.verdicts.into_iter().map(ballot).collect()
}

pub fn prose(printed: &str, source: &Source) -> Result<String, Unusable> {
    match text::without_folder(printed, &source.root).trim_start_matches('\u{feff}').trim() {
        "" => Err("it is empty".into()),
        text if text.len() > text::LIMIT => Err("it is over the limit of 1 MiB for a text".into()),
        text => Ok(secrets::mask(text).into_owned()),
    }
}

fn citations(raw: Option<Vec<RawCitation>>, source: &mut Source) -> Result<Vec<Citation>, Unusable> {
    let citation = |raw: RawCitation| {
        let (path, url) = (stored_text(raw.path, &source.root), stored_text(raw.url, ""));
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

/// Finds the one JSON object that has one of `keys`, whether it is bare, fenced or among prose. A copy of the
/// instruction's own `example` is skipped.
pub fn the_object<T: DeserializeOwned>(printed: &str, keys: &[&str], example: &str) -> Result<T, Unusable> {
    let key = keys[0];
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
                if keys.iter().any(|key| value.get(key).is_some()) && Some(&value) != example.as_ref() {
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
    // `verdicts` is exempt from the limit, because one verifier may judge the findings of all the others.
    let mut lists = object.as_object().into_iter().flatten().filter(|(name, _)| *name != "verdicts");
    if let Some((name, _)) =
        lists.find(|(_, list)| list.as_array().is_some_and(|list| list.len() > LIST_LIMIT))
    {
        return Err(format!("its {:?} are over the limit of 1,000", text::shorten(name, 40)));
    }
    serde_path_to_error::deserialize(object)
        .map_err(|cause| text::shorten(&secrets::mask(&cause.to_string()), 300))
}
