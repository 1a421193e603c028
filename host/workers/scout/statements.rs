//! Finds the requirements and the scope that a text states.

use super::words::{self, listed};

/// A longer description is an essay, and its opening is no requirement.
const OPENING_LENGTH: usize = 400;
/// A template's sections with these words are about filling it in, and not about the change.
const PROCESS_HEADINGS: [&str; 5] =
    ["checklist", "questionnaire", "quick guidelines", "execution flow", "execution status"];
const OTHER_LISTS: [&str; 7] =
    ["key entities", "edge cases", "assumptions", "notes", "examples", "open questions", "references"];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Requirement,
    Preserved,
    InScope,
    Excluded,
}

/// If a one-line description has no explicit requirement, its first sentence is taken as one, unless that is a
/// question or a URL.
pub fn entries_of_description(description: &str) -> Vec<(Kind, &str)> {
    let mut entries = entries_of(description);
    let description = description.trim();
    if !description.contains('\n') && entries.iter().all(|&(kind, _)| kind != Kind::Requirement) {
        let opening = sentences(description).next().filter(|opening| {
            let is_address = opening.contains("://") && !opening.contains(' ');
            is_statement(opening)
                && opening.chars().count() <= OPENING_LENGTH
                && !is_address
                && kind_of_sentence(opening).is_none()
        });
        entries.extend(opening.map(|opening| (Kind::Requirement, opening)));
    }
    entries
}

/// Collects the list items under a heading such as "Requirements", and the sentences that say "must" or "out of
/// scope".
pub fn entries_of(text: &str) -> Vec<(Kind, &str)> {
    let (mut entries, mut headings, mut list_kind) = (Vec::new(), Headings::default(), None);
    for block in blocks(text) {
        let item = list_item(block);
        if block.starts_with('#') {
            headings.enter(block);
            list_kind = headings.kind();
        } else if headings.are_about_the_template() {
            continue;
        } else if item.is_none() && block.trim_end_matches(['*', '_']).ends_with(':') {
            list_kind = kind_of_lead_in(block, headings.kind());
        } else if let (Some(kind), Some(item)) = (list_kind, item) {
            entries.push((kind, item));
        } else {
            let sentences = sentences(item.unwrap_or(block)).filter(|sentence| is_statement(sentence));
            entries.extend(sentences.filter_map(|sentence| Some((kind_of_sentence(sentence)?, sentence))));
        }
    }
    entries.retain(|(_, text)| says_something(text) && !is_unfilled(text));
    entries
}

/// The headings that a place in a text stands under, each with its level, outermost first.
#[derive(Default)]
struct Headings<'a>(Vec<(usize, &'a str)>);

impl<'a> Headings<'a> {
    fn enter(&mut self, heading: &'a str) {
        let level = heading.bytes().take_while(|mark| *mark == b'#').count();
        self.0.retain(|(outer, _)| *outer < level);
        self.0.push((level, heading));
    }

    /// A subsection is of its section's kind, unless it lists something else.
    fn kind(&self) -> Option<Kind> {
        let headings = self.0.iter().rev().map(|(_, heading)| *heading);
        headings.take_while(|heading| !lists_something_else(heading)).find_map(kind_of_heading)
    }

    /// The first level is left out, since a title may well be about a checklist.
    fn are_about_the_template(&self) -> bool {
        let is_process =
            |heading| PROCESS_HEADINGS.iter().any(|words| heading_words(heading).ends_with(words));
        self.0.iter().any(|&(level, heading)| level > 1 && is_process(heading))
    }
}

/// A remark such as "(mandatory)" does not change what a section is.
fn heading_words(heading: &str) -> String {
    plain(heading.split('(').next().unwrap_or(heading))
}

fn lists_something_else(heading: &str) -> bool {
    OTHER_LISTS.contains(&heading_words(heading).as_str())
}

/// The kind of the list below a line such as "Out of scope:", "The system must:" or "This proposal aims to:".
fn kind_of_lead_in(line: &str, of_section: Option<Kind>) -> Option<Kind> {
    let demands = [" must", " shall", " should"].iter().any(|word| plain(line).ends_with(word));
    let inherited = of_section.filter(|_| !lists_something_else(line));
    kind_of_heading(line).or(inherited).or(demands.then_some(Kind::Requirement))
}

/// A template's row that still has its example, as in `MUST [capability, e.g., "log in"]`, or nothing but brackets.
fn is_unfilled(text: &str) -> bool {
    let mut bracketed = text.split('[').skip(1).filter_map(|part| Some(part.split_once(']')?.0));
    bracketed.any(|inside| inside.contains(", e.g.,") || inside.len() + 2 == text.len())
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

pub fn list_item(line: &str) -> Option<&str> {
    let (marker, item) = line.trim().split_once(' ')?;
    let numbered = marker.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u16>().is_ok());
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
    !text.ends_with(['?', '？']) && says_something(text)
}

fn kind_of_heading(heading: &str) -> Option<Kind> {
    match heading_words(heading).as_str() {
        "out of scope" | "not in scope" | "non goals" | "excluded" | "제외" | "제외 범위" | "범위 밖" => {
            Some(Kind::Excluded)
        }
        "scope" | "in scope" | "범위" | "포함 범위" => Some(Kind::InScope),
        "requirements" | "acceptance criteria" | "goals" | "요구사항" | "요구 사항" | "목표" => {
            Some(Kind::Requirement)
        }
        "success criteria" | "measurable outcomes" => Some(Kind::Requirement),
        // "Non-functional requirements" lists them, and "Exposing the pod's requirements" does not.
        other => {
            (other.ends_with(" requirements") && other.split(' ').count() <= 3).then_some(Kind::Requirement)
        }
    }
}

pub fn kind_of_sentence(sentence: &str) -> Option<Kind> {
    const EXCLUDES: &str = " out of scope | not in scope | do not touch | don t touch |범위 밖|건드리지 ";
    const PRESERVES: &str = " must not change | do not change | don t change |변경하지 않";
    const DEMANDS: &str =
        " must | should | shall | need to | needs to | has to | have to |야 한다|야 합니다|야 함|야 해";
    let sentence = format!(" {} ", plain(sentence));
    let says = |phrases: &str| phrases.split('|').any(|phrase| sentence.contains(phrase));
    let kinds = [(EXCLUDES, Kind::Excluded), (PRESERVES, Kind::Preserved), (DEMANDS, Kind::Requirement)];
    kinds.into_iter().find_map(|(phrases, kind)| says(phrases).then_some(kind))
}

pub fn says_something(answer: &str) -> bool {
    const EMPTY: &str = "|no|none|nothing|nothing in particular|n a|na|skip|tbd|unknown|not sure|no idea|idk|don t know|\
        i don t know|없음|없다|없어요|없습니다|모름|몰라요|모르겠다|모르겠습니다";
    let answer = plain(answer);
    EMPTY.split('|').all(|empty| empty != answer)
}

/// Reduces the text to its words in lower case, so that punctuation does not affect a comparison.
pub fn plain(text: &str) -> String {
    words::identifiers(text).flat_map(words::split).collect::<Vec<_>>().join(" ")
}
