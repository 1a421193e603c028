//! The words of an entry that a query matched, with some of the text around them.

use std::cmp::Reverse;
use std::ops::Range;

use super::entry::Entry;
use super::words::{self, Term};

const MOST_LINES: usize = 3;
/// How many characters are shown on each side of a matching word.
const CONTEXT: usize = 60;
const SOURCE_HEADING: &str = "\n## Source\n";

#[derive(Debug)]
pub struct Excerpt {
    /// None where the query names the entry and matches none of its words.
    pub excerpt: Option<String>,
    /// As the entry writes them.
    pub matched_words: Vec<String>,
}

/// Takes the line with the most terms, and then further lines for the terms that are still not shown.
pub fn of(entry: &Entry, body: &str, terms: &[Term]) -> Excerpt {
    let lines = lines_by_interest(entry, body);
    let terms_in = |line: &&str| {
        let words = words::searchable([*line].into_iter());
        (0..terms.len()).filter(|term| terms[*term].count_in(words.as_bytes()) > 0.0).collect()
    };
    let mut unshown: Vec<Vec<usize>> = lines.iter().map(terms_in).collect();
    let (mut parts, mut matched_words) = (Vec::new(), Vec::new());
    for _ in 0..MOST_LINES {
        let best = (0..lines.len()).min_by_key(|line| Reverse(unshown[*line].len()));
        let Some(best) = best.filter(|line| !unshown[*line].is_empty()) else { break };
        let (line, shown) = (lines[best], unshown[best].clone());
        let mut places: Vec<_> = shown.iter().filter_map(|term| terms[*term].place_in(line)).collect();
        places.sort_by_key(|place| place.start);
        places.dedup();
        matched_words.extend(places.iter().map(|place| line[place.clone()].to_string()));
        parts.push(around(line, &places));
        unshown.iter_mut().for_each(|of_line| of_line.retain(|term| !shown.contains(term)));
    }
    Excerpt { excerpt: (!parts.is_empty()).then(|| parts.join(" | ")), matched_words }
}

/// A listing shows the subject anyway, and a summary's source only repeats names, so those come after the other lines.
fn lines_by_interest<'a>(entry: &'a Entry, body: &'a str) -> Vec<&'a str> {
    let (text, source) =
        body.rsplit_once(SOURCE_HEADING).filter(|_| entry.revision_id().is_some()).unwrap_or((body, ""));
    let lines = |text: &'a str| text.split(['\n', '\r']).map(without_marker);
    let labels = entry.tags.iter().chain(&entry.project).chain(&entry.source_key).map(String::as_str);
    let others = lines(text).filter(|line| *line != entry.subject());
    others.chain([entry.subject(), &entry.title]).chain(lines(source)).chain(labels).collect()
}

/// The line without the `#` of a heading or the `-` of a list.
fn without_marker(line: &str) -> &str {
    let line = line.trim();
    let is_marker = |start: &str| start == "-" || start.chars().all(|character| character == '#');
    line.split_once(' ').filter(|(start, _)| is_marker(start)).map_or(line, |(_, rest)| rest.trim_start())
}

/// The parts of the line around `places`, with an ellipsis wherever text is left out.
fn around(line: &str, places: &[Range<usize>]) -> String {
    let (mut shown, mut reached) = (String::new(), 0);
    for place in places {
        let start = line[..place.start].char_indices().nth_back(CONTEXT).map_or(0, |(at, _)| at);
        let end = line[place.end..].char_indices().nth(CONTEXT).map_or(line.len(), |(at, _)| place.end + at);
        if start > reached {
            shown.push('…');
        }
        shown.push_str(&line[start.max(reached)..end.max(reached)]);
        reached = end.max(reached);
    }
    if reached < line.len() { shown + "…" } else { shown }
}
