//! Chooses the places to cite, and says what each one is.

use std::path::Path;

use serde::Serialize;

use super::query::{Matches, Query};
use super::rank::Ranking;
use super::role::Role;
use super::scan::{self, Scanned};
use super::syntax::{self, Usage};
use super::{sources, words};
use crate::base::error::Result;

/// This many places are chosen by score alone. After them a caller, a test, a setting and a manual come first, so
/// that the findings show several sides of the subject.
const LEADERS: usize = 3;
/// A file that scores under this share of the best score is noise.
const LEAST_SHARE: f64 = 0.25;
/// The best test, setting or manual is worth citing at a lower share.
const LEAST_SHARE_FOR_A_ROLE: f64 = 0.15;
/// How far down the ranking a caller is looked for.
const CALLER_DEPTH: usize = 200;
const QUOTE_LENGTH: usize = 160;

#[derive(Debug, Serialize)]
pub struct Finding {
    pub summary: String,
    pub evidence: Vec<Citation>,
}

#[derive(Debug, Serialize)]
pub struct Citation {
    pub path: String,
    pub line: usize,
    pub quote: String,
}

/// Returns up to `limit` places, best first, each in a different file.
pub fn search(root: &Path, query: &Query, limit: usize) -> Result<Vec<Finding>> {
    let files = scan::project(root, query)?;
    let ranking = Ranking::new(query, &files);
    let ranked = ranking.order(&files);
    let best = ranked.first().map_or(0.0, |&(_, score)| score);
    let places: Vec<Place> = ranked
        .into_iter()
        .filter_map(|(file, score)| {
            Some(Place { file, share: score / best, text: sources::read(root, &file.path)? })
        })
        .take(CALLER_DEPTH)
        .collect();

    let mut leaders = places
        .iter()
        .take(LEADERS)
        .filter(|place| place.share >= LEAST_SHARE && place.file.role == Role::Code);
    // A leader that defines a name is cited for that definition, which says more than its use of another file's
    // name.
    let may_be_caller = |index: usize| index >= LEADERS || places[index].defined_name(&ranking).is_none();
    let caller =
        leaders.find_map(|leader| caller_of(leader.defined_name(&ranking)?, leader, &places, may_be_caller));
    let of_role = |role| {
        places.iter().position(|place| place.file.role == role && place.share >= LEAST_SHARE_FOR_A_ROLE)
    };
    let strong = (0..places.len()).take_while(|&index| places[index].share >= LEAST_SHARE);
    let wanted = (strong.clone().take(LEADERS))
        .chain(caller.as_ref().map(|caller| caller.place))
        .chain([Role::Test, Role::Setting, Role::Documentation].into_iter().filter_map(of_role))
        .chain(strong);
    let mut chosen = Vec::new();
    for index in wanted {
        if chosen.len() < limit && !chosen.contains(&index) {
            chosen.push(index);
        }
    }
    chosen.sort_unstable();
    let describe = |index: usize| match &caller {
        Some(caller) if caller.place == index => places[index].as_caller(caller, query, &ranking),
        _ => places[index].as_match(query, &ranking),
    };
    // Without this, a place that matches only the lesser words would pass for what the user asked about.
    let missed = query.missed(files.iter().fold(0, |found, file| found | file.matches().all)).join(", ");
    let warn = |mut finding: Finding| {
        finding.summary.extend((!missed.is_empty()).then(|| format!(". No file matches: {missed}")));
        finding
    };
    Ok(chosen.into_iter().filter_map(describe).map(warn).collect())
}

struct Place<'a> {
    file: &'a Scanned,
    /// The file's score, as a share of the best one.
    share: f64,
    text: String,
}

struct Caller<'a> {
    place: usize,
    line: usize,
    name: &'a str,
    usage: Usage,
}

/// Finds the best other file of code that uses `name`. It finds none if another file also defines the name, since a
/// use could then mean either.
fn caller_of<'a>(
    name: &'a str,
    definer: &Place,
    places: &[Place],
    may_be_caller: impl Fn(usize) -> bool,
) -> Option<Caller<'a>> {
    let others = || {
        let is_other = |place: &Place| place.file.role == Role::Code && place.file.path != definer.file.path;
        places.iter().enumerate().filter(move |(_, place)| is_other(place) && place.text.contains(name))
    };
    let is_plain_word = words::split(name).len() == 1 && !name.starts_with(char::is_uppercase);
    let defines = |line: &str| line.contains(name) && syntax::defined_name(line) == Some(name);
    if others().any(|(_, place)| place.text.lines().any(defines)) {
        return None;
    }
    others().filter(|&(index, _)| may_be_caller(index)).find_map(|(index, place)| {
        let uses =
            (1..).zip(place.text.lines()).filter_map(|(line, text)| Some((line, syntax::usage(text, name)?)));
        let (line, usage) = uses.min_by_key(|&(_, usage)| std::cmp::Reverse(usage))?;
        (usage == Usage::Call || !is_plain_word).then_some(Caller { place: index, line, name, usage })
    })
}

impl Place<'_> {
    fn line(&self, number: usize) -> Option<&str> {
        self.text.lines().nth(number - 1)
    }

    fn defined_name(&self, ranking: &Ranking) -> Option<&str> {
        let hit = ranking.best_lines(self.file).into_iter().next().filter(|hit| hit.defines.all != 0)?;
        syntax::defined_name(self.line(hit.line)?)
    }

    fn as_match(&self, query: &Query, ranking: &Ranking) -> Option<Finding> {
        let mut lines: Vec<usize> = ranking.best_lines(self.file).iter().map(|hit| hit.line).collect();
        if lines.is_empty() {
            // Only the file's name matched, so its first words stand for it.
            lines.push(self.text.lines().position(|line| line.contains(char::is_alphanumeric))? + 1);
        }
        let kind = match (self.file.role, self.defined_name(ranking)) {
            (Role::Code, Some(name)) => &format!("Definition of `{name}`"),
            (Role::Code, None) if syntax::is_comment(self.line(lines[0])?) => "Comment",
            (Role::Code, None) => "Code",
            (Role::Test, _) => "Test",
            (Role::Example, _) => "Example",
            (Role::Setting, _) => "Setting",
            (Role::Documentation, _) => "Documentation",
            (Role::Changelog, _) => "Changelog entry",
            (Role::Licence, _) => "Licence",
            (Role::Other, _) => "Text",
        };
        self.finding(kind, &lines, query, ranking)
    }

    fn as_caller(&self, caller: &Caller, query: &Query, ranking: &Ranking) -> Option<Finding> {
        let kind = if caller.usage == Usage::Call { "Caller" } else { "Use" };
        let own =
            ranking.best_lines(self.file).first().map(|hit| hit.line).filter(|&line| line != caller.line);
        let lines: Vec<usize> = [caller.line].into_iter().chain(own).collect();
        self.finding(&format!("{kind} of `{}`", caller.name), &lines, query, ranking)
    }

    /// The summary claims only the words that the path and the quotes show.
    fn finding(&self, kind: &str, lines: &[usize], query: &Query, ranking: &Ranking) -> Option<Finding> {
        let path = &self.file.path;
        let cite = |&line: &usize| {
            Some(Citation { path: path.clone(), line, quote: quote(self.line(line)?, query)?.into() })
        };
        let evidence: Vec<Citation> = lines.iter().filter_map(cite).collect();
        let mut shown = self.file.in_name;
        evidence.iter().for_each(|citation| shown |= matches_in(&citation.quote, query));
        let list = |terms| ranking.words(terms).into_iter().take(4).collect::<Vec<_>>().join(", ");
        let matched = match (shown.exact, shown.all) {
            (_, 0) => return None,
            (0, loose) => format!("resembles: {}", list(loose)),
            (exact, _) => format!("matches: {}", list(exact)),
        };
        (!evidence.is_empty()).then(|| Finding { summary: format!("{kind} in {path} ({matched})"), evidence })
    }
}

fn matches_in(text: &str, query: &Query) -> Matches {
    let mut found = Matches::default();
    words::identifiers(text).for_each(|identifier| found |= query.matches(identifier));
    found
}

/// Quotes the line, or the part of a long one that holds the most terms. Bytes that did not decode are never
/// quoted.
fn quote<'a>(line: &'a str, query: &Query) -> Option<&'a str> {
    let parts = line.split(['\u{fffd}', '\r']).map(str::trim).flat_map(|piece| {
        let starts = piece.char_indices().map(|(start, _)| start).step_by(QUOTE_LENGTH / 2);
        starts.map(|start| {
            // Where it can, a part starts at a word.
            let space = piece[start..].find(' ').filter(|&space| start > 0 && space < 20);
            let rest = &piece[start + space.unwrap_or(0)..];
            rest[..rest.char_indices().nth(QUOTE_LENGTH).map_or(rest.len(), |(end, _)| end)].trim()
        })
    });
    parts.filter(|part| !part.is_empty()).min_by_key(|part| matches_in(part, query).all.count_zeros())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_is_quoted_where_it_matches() {
        let line = format!("  {} daily limit {}", "긴 문장 ".repeat(100), "끝 ".repeat(100));
        let quote = quote(&line, &Query::new("limit", &[])).unwrap();
        assert!(line.contains(quote) && quote.contains("limit"), "{quote}");
        assert!(quote.chars().count() <= QUOTE_LENGTH);
    }

    #[test]
    fn a_quote_leaves_out_bytes_that_did_not_decode() {
        assert_eq!(
            quote("\t// Ren\u{fffd} set the limit ", &Query::new("limit", &[])),
            Some("set the limit")
        );
    }
}
