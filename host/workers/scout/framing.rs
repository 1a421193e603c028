//! The three questions that frame a change, and what follows from the user's words.

use serde::Serialize;

use super::Request;
use super::words::{self, listed};
use crate::model::EndStateKind;

pub const AFFECTED: &str = "Who is affected by this?";
const UNCHANGED: &str = "What must not change?";
const PRESERVE: &str = "Must not change:";
const SUCCESS: &str = "How will you see that it worked?";

/// Each kind of proposal is limited, because the user has to go through them one by one.
const PROPOSAL_LIMIT: usize = 10;
const ENTRY_LENGTH: usize = 400;

/// Scout recommends no option, because a search gives no ground for one.
#[derive(Debug, Serialize)]
pub struct Question {
    text: &'static str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    options: &'static [&'static str],
}

pub fn questions(request: &Request) -> Vec<Question> {
    let people = &[
        "People who use the product",
        "Developers who build on this code",
        "People who deploy or operate it",
    ];
    // Only the first question offers options. The other two answers become proposals, so they have to be the user's
    // own words.
    let all: [(_, &[_]); 3] = [(AFFECTED, people), (UNCHANGED, &[]), (SUCCESS, &[])];
    let asked = || request.asked.iter().chain(request.answers.iter().map(|answer| &answer.question));
    all.into_iter()
        .filter(|(text, _)| !asked().any(|asked| same_words(asked, text)))
        .map(|(text, options)| Question { text, options })
        .collect()
}

/// Every text is a piece of the request, word for word, but for the words around what must not change.
#[derive(Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Proposals {
    pub requirements: Vec<Requirement>,
    pub in_scope: Vec<String>,
    pub excluded: Vec<String>,
}

#[derive(Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Requirement {
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verify: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end_state: Option<EndStateKind>,
}

impl Requirement {
    fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), verify: None, end_state: None }
    }

    fn preserving(what: String) -> Self {
        let verify = Some("it behaves as it did before the change".into());
        Self { text: format!("{PRESERVE} {what}"), verify, end_state: Some(EndStateKind::Preserved) }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Requirement,
    Preserved,
    InScope,
    Excluded,
}

/// The requirements and scope that the user has already put into words.
pub fn proposals(request: &Request) -> Proposals {
    let answers_to = |question| {
        let answers = request.answers.iter().filter(move |answer| same_words(&answer.question, question));
        answers.map(|answer| answer.text.trim()).filter(|text| says_something(text))
    };
    let mut entries = vec![(Kind::InScope, request.subject.trim())];
    for answer in answers_to(UNCHANGED) {
        let items = answer.split(['\n', ';']).map(|item| list_item(item).unwrap_or(item.trim()));
        entries.extend(items.filter(|item| says_something(item)).map(|item| (Kind::Preserved, item)));
    }
    request.descriptions.iter().for_each(|description| entries.extend(entries_of_description(description)));
    for answer in &request.answers {
        if [AFFECTED, UNCHANGED, SUCCESS].iter().all(|question| !same_words(&answer.question, question)) {
            entries.extend(entries_of(&answer.text));
        }
    }

    let texts = |wanted| {
        let mut texts: Vec<String> = Vec::new();
        for &(_, text) in entries.iter().filter(|&&(kind, text)| kind == wanted && !text.is_empty()) {
            if texts.len() < PROPOSAL_LIMIT && !texts.iter().any(|known| same_words(known, text)) {
                texts.push(text.into());
            }
        }
        texts
    };
    let mut requirements: Vec<_> = texts(Kind::Requirement).into_iter().map(Requirement::new).collect();
    match (answers_to(SUCCESS).next_back(), requirements.as_mut_slice()) {
        (None, _) => {}
        (Some(success), [only]) => only.verify = Some(success.into()),
        // Scout cannot tell which of several requirements it would verify.
        (Some(success), _) => requirements.push(Requirement::new(success)),
    }
    // A sentence such as "The API must not change" says so itself.
    let preserving = |what: String| match kind_of_sentence(&what) {
        Some(Kind::Preserved) => Requirement { text: what.clone(), ..Requirement::preserving(what) },
        _ => Requirement::preserving(what),
    };
    requirements.extend(texts(Kind::Preserved).into_iter().map(preserving));
    Proposals { requirements, in_scope: texts(Kind::InScope), excluded: texts(Kind::Excluded) }
}

/// If a one-line description has no explicit requirement, its first sentence is taken as one, unless that is a
/// question or a URL.
fn entries_of_description(description: &str) -> Vec<(Kind, &str)> {
    let mut entries = entries_of(description);
    let description = description.trim();
    if !description.contains('\n') && entries.iter().all(|&(kind, _)| kind != Kind::Requirement) {
        let opening = sentences(description).next().filter(|opening| {
            let is_address = opening.contains("://") && !opening.contains(' ');
            is_statement(opening) && !is_address && kind_of_sentence(opening).is_none()
        });
        entries.extend(opening.map(|opening| (Kind::Requirement, opening)));
    }
    entries
}

/// Collects the list items under a heading such as "Requirements", and the sentences that say "must" or "out of
/// scope".
fn entries_of(text: &str) -> Vec<(Kind, &str)> {
    let (mut entries, mut section) = (Vec::new(), None);
    for block in blocks(text) {
        let item = list_item(block);
        if item.is_none() && (block.starts_with('#') || block.ends_with(':')) {
            section = kind_of_heading(block);
        } else if let (Some(kind), Some(item)) = (section, item) {
            entries.push((kind, item));
        } else {
            let sentences = sentences(item.unwrap_or(block));
            entries.extend(sentences.filter_map(|sentence| Some((kind_of_sentence(sentence)?, sentence))));
        }
    }
    entries.retain(|(_, text)| is_statement(text));
    entries
}

/// Splits the text into headings, list items and paragraphs, each with all its lines. Fenced code is left out.
fn blocks(text: &str) -> Vec<&str> {
    let mut spans: Vec<std::ops::Range<usize>> = Vec::new();
    let (mut start, mut fenced, mut open) = (0, false, false);
    for raw in text.split_inclusive('\n') {
        let (line, end) = (raw.trim(), start + raw.len());
        let is_fence = line.starts_with("```") || line.starts_with("~~~");
        fenced ^= is_fence;
        let is_prose =
            !(fenced || is_fence || line.is_empty() || line.starts_with(['|', '>']) || line == "---");
        match spans.last_mut() {
            _ if !is_prose => {}
            Some(span) if open && !line.starts_with('#') && list_item(line).is_none() => span.end = end,
            _ => spans.push(start..end),
        }
        open = is_prose && !line.starts_with('#') && !line.ends_with(':');
        start = end;
    }
    spans.into_iter().map(|span| text[span].trim()).collect()
}

fn list_item(line: &str) -> Option<&str> {
    let (marker, item) = line.trim().split_once(' ')?;
    let numbered = marker.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u8>().is_ok());
    (numbered || listed("- * + •", marker))
        .then(|| item.trim_start_matches("[ ]").trim_start_matches("[x]").trim())
}

fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let ends =
        text.match_indices(['.', '?', '!', '。', '？']).map(|(start, mark)| (start + mark.len(), mark));
    let ends = ends.filter(|&(end, mark)| {
        let abbreviated = ["e.g.", "i.e.", " vs."].iter().any(|short| text[..end].ends_with(short));
        !mark.is_ascii() || (text[end..].starts_with(char::is_whitespace) && !abbreviated)
    });
    let mut start = 0;
    ends.map(|(end, _)| end)
        .chain([text.len()])
        .map(move |end| text[std::mem::replace(&mut start, end)..end].trim())
}

fn is_statement(text: &str) -> bool {
    !text.ends_with(['?', '？']) && text.chars().count() <= ENTRY_LENGTH && says_something(text)
}

fn kind_of_heading(heading: &str) -> Option<Kind> {
    match plain(heading).as_str() {
        "out of scope" | "not in scope" | "non goals" | "excluded" | "제외" | "제외 범위" | "범위 밖" => {
            Some(Kind::Excluded)
        }
        "scope" | "in scope" | "범위" | "포함 범위" => Some(Kind::InScope),
        "requirements" | "acceptance criteria" | "goals" | "요구사항" | "요구 사항" | "목표" => {
            Some(Kind::Requirement)
        }
        _ => None,
    }
}

fn kind_of_sentence(sentence: &str) -> Option<Kind> {
    const EXCLUDES: &str = " out of scope | not in scope | do not touch | don t touch |범위 밖|건드리지 ";
    const PRESERVES: &str = " must not change | do not change | don t change |변경하지 않";
    const DEMANDS: &str =
        " must | should | shall | need to | needs to | has to | have to |야 한다|야 합니다|야 함|야 해";
    let sentence = format!(" {} ", plain(sentence));
    let says = |phrases: &str| phrases.split('|').any(|phrase| sentence.contains(phrase));
    let kinds = [(EXCLUDES, Kind::Excluded), (PRESERVES, Kind::Preserved), (DEMANDS, Kind::Requirement)];
    kinds.into_iter().find_map(|(phrases, kind)| says(phrases).then_some(kind))
}

fn says_something(answer: &str) -> bool {
    const EMPTY: &str = "|no|none|nothing|nothing in particular|n a|na|skip|tbd|unknown|not sure|no idea|idk|don t know|\
        i don t know|없음|없다|없어요|없습니다|모름|몰라요|모르겠다|모르겠습니다";
    let answer = plain(answer);
    EMPTY.split('|').all(|empty| empty != answer)
}

pub fn same_words(one: &str, other: &str) -> bool {
    plain(one) == plain(other)
}

/// Reduces the text to its words in lower case, so that punctuation does not affect a comparison.
fn plain(text: &str) -> String {
    words::identifiers(text).flat_map(words::split).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::super::Answer;
    use super::*;

    fn request(description: &str, answers: &[(&str, &str)]) -> Request {
        let answers =
            answers.iter().map(|&(question, text)| Answer { question: question.into(), text: text.into() });
        Request {
            subject: "Daily limit".into(),
            descriptions: vec![description.into()],
            answers: answers.collect(),
            ..Request::default()
        }
    }

    fn proposed(description: &str, answers: &[(&str, &str)]) -> Value {
        json!(proposals(&request(description, answers)))
    }

    #[test]
    fn a_question_is_asked_once() {
        let mut request = request("", &[(SUCCESS, "A test")]);
        request.asked.push("who is affected by this".into());
        assert_eq!(json!(questions(&request)), json!([{"text": UNCHANGED}]));
    }

    #[test]
    fn answers_become_behaviour_to_preserve_and_the_way_to_verify() {
        let as_before = "it behaves as it did before the change";
        let answers =
            [(AFFECTED, "Admins must know"), (UNCHANGED, "The API; refunds"), (SUCCESS, "Payment 101 fails")];
        assert_eq!(
            proposed("Cap payments at 100 a day", &answers),
            json!({
                "requirements": [
                    {"text": "Cap payments at 100 a day", "verify": "Payment 101 fails"},
                    {"text": "Must not change: The API", "verify": as_before, "endState": "PB"},
                    {"text": "Must not change: refunds", "verify": as_before, "endState": "PB"},
                ],
                "inScope": ["Daily limit"],
                "excluded": [],
            })
        );
    }

    #[test]
    fn questions_addresses_and_empty_answers_propose_nothing() {
        for description in ["Should we cap payments?", "https://example.com/issues/7", ""] {
            assert_eq!(
                proposed(
                    description,
                    &[(UNCHANGED, "Nothing."), (SUCCESS, "I don't know"), ("How many?", "100")]
                ),
                json!({"requirements": [], "inScope": ["Daily limit"], "excluded": []})
            );
        }
    }

    #[test]
    fn a_document_gives_its_demands_and_its_lists() {
        let document = "# Limits\n\nFraud is up. A card must stop\nat 100, e.g. today. Do not touch refunds.\n\n\
            ```\nassert!(must)\n```\n## Requirements\n- [ ] Reset at midnight\n\nOut of scope:\n1. Gift cards\n\n# Notes\n- Ask Kim\n";
        assert_eq!(
            proposed(document, &[(SUCCESS, "Fewer chargebacks")]),
            json!({
                "requirements": [
                    {"text": "A card must stop\nat 100, e.g. today."}, {"text": "Reset at midnight"}, {"text": "Fewer chargebacks"},
                ],
                "inScope": ["Daily limit"],
                "excluded": ["Do not touch refunds.", "Gift cards"],
            })
        );
    }

    #[test]
    fn korean_demands_and_what_must_not_change_are_seen() {
        let proposed = proposed(
            "사기가 늘었다. 한도는 100건이어야 한다. 환불은 변경하지 않는다.",
            &[(UNCHANGED, "없음")],
        );
        assert_eq!(proposed["requirements"][0], json!({"text": "한도는 100건이어야 한다."}));
        let preserved = &proposed["requirements"][1];
        assert_eq!(
            (&preserved["text"], &preserved["endState"]),
            (&json!("환불은 변경하지 않는다."), &json!("PB"))
        );
    }
}
