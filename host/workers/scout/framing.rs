//! The three questions that frame a change, and what follows from the user's words.

use std::collections::HashSet;

use serde::Serialize;

use super::Request;
use super::statements::{
    Kind, entries_of, entries_of_description, kind_of_sentence, list_item, plain, says_something,
};
use crate::model::{EndStateKind, start_input};

pub const AFFECTED: &str = "Who is affected by this?";
const UNCHANGED: &str = "What must not change?";
const PRESERVE: &str = "Must not change:";
const SUCCESS: &str = "How will you see that it worked?";

/// A reply's lists may hold 1,000 entries, and requirements come from two kinds. One more entry counts the rest.
const PROPOSAL_LIMIT: usize = 400;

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
    let descriptions: Vec<_> = request.descriptions.iter().map(|it| start_input::without_notes(it)).collect();
    descriptions.iter().for_each(|description| entries.extend(entries_of_description(description)));
    for answer in &request.answers {
        if [AFFECTED, UNCHANGED, SUCCESS].iter().all(|question| !same_words(&answer.question, question)) {
            entries.extend(entries_of(&answer.text));
        }
    }

    let texts = |wanted| {
        let mut seen = HashSet::new();
        let of_kind = entries.iter().filter(|&&(kind, text)| kind == wanted && !text.is_empty());
        let mut texts: Vec<_> =
            of_kind.filter(|(_, text)| seen.insert(plain(text))).map(|it| it.1.to_string()).collect();
        if texts.len() > PROPOSAL_LIMIT {
            let rest = texts.split_off(PROPOSAL_LIMIT).len();
            texts.push(format!("The {rest} further entries of the start input, which are too many to list"));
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

pub fn same_words(one: &str, other: &str) -> bool {
    plain(one) == plain(other)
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
    fn entries_past_the_limit_are_counted() {
        let rows: String =
            (1..=PROPOSAL_LIMIT + 7).map(|number| format!("{number}. Stop card {number}\n")).collect();
        let requirements = proposals(&request(&format!("The system must:\n{rows}"), &[])).requirements;
        assert_eq!(requirements[PROPOSAL_LIMIT - 1].text, "Stop card 400");
        assert!(requirements[PROPOSAL_LIMIT].text.starts_with("The 7 further entries"));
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
