//! Cuts a text into words, and finds a query's word among them.
//!
//! English is stemmed on both sides. Korean is stored as written, because only a dictionary could tell the
//! particle in `결제도` from the last syllable of `재시도`: a query tries its word with and without one.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Further repeats would hardly move a rank, and would swell the index.
const MOST_REPEATS: usize = 3;
/// What a part of a longer word counts for, against 1 for a whole word.
const PARTIAL: f32 = 0.3;
const LONGEST_ENDING: usize = 4;
const LONGEST_JOINED_WORD: usize = 12;
const REVISION_MARK: &str = "/revision-";

const PARTICLES: &str = "은 는 이 가 을 를 의 에 와 과 도 만 로 으로 에서 에게 부터 까지 보다 처럼 마다 이나 \
    나 에는 에도 에서는 에서도 에서의 로는 으로는 와의 과의 이다 입니다 인가 인가요 이란 란";
const VERB_ENDINGS: &str = "하다 한다 했다 하는 하기 하고 하면 하여 하지 하자 할 할까 할까요 할지 해야 합니다 \
    했습니다 되다 된다 됐다 되는 된 될 됩니다";
/// The particles that seldom end a noun, and so may come off a word of two syllables.
const UNAMBIGUOUS_PARTICLES: &str = "은 는 이 을 를 에 에서 으로";

/// The form in which names and words are compared.
pub fn fold(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.nfkc().collect::<String>().to_lowercase() }
}

/// Returns the words of `texts`, with a space on both sides of each. A revision id is also kept whole. Nothing in
/// the result needs an escape in JSON, so the index can search it without decoding.
pub fn searchable<'a>(texts: impl Iterator<Item = &'a str>) -> String {
    let text = fold(&texts.collect::<Vec<_>>().join("\n"));
    let revision_ids = tokens(&text).filter(|token| token.contains(REVISION_MARK));
    let mut line = String::from(" ");
    let mut repeats = HashMap::new();
    for word in split(&text).map(stem).chain(revision_ids.map(String::from)) {
        if *repeats.entry(word.clone()).and_modify(|count| *count += 1).or_insert(1) <= MOST_REPEATS {
            line.extend([&word, " "]);
        }
    }
    line
}

/// A word of a query.
pub struct Term {
    /// The word as typed, followed by its forms without a particle or an ending.
    forms: Vec<String>,
    /// Searches for the shortest form, with which all the others begin.
    finder: Finder<'static>,
    /// Each way to cut a Korean compound in two, so that `결제한도` finds `결제 한도`.
    halves: Vec<[Finder<'static>; 2]>,
    script: Script,
}

#[derive(Clone, Copy, PartialEq)]
enum Script {
    Spaced,
    /// Korean, Chinese and Japanese join words without a space.
    Joined,
    RevisionId,
}

/// Returns a term for each different word of `query`.
pub fn terms(query: &str, at_most: usize) -> Vec<Term> {
    let mut terms: Vec<Term> = Vec::new();
    for token in tokens(&fold(query)) {
        let of_token: Vec<Term> = if token.contains(REVISION_MARK) {
            vec![Term::new(vec![token.into()], Script::RevisionId)]
        } else {
            // Splitting `API를` leaves a particle standing alone, which is not worth searching for.
            let words = split(token).enumerate().filter(|(place, word)| *place == 0 || !is_ending(word));
            words.map(|(_, word)| Term::of_word(word)).collect()
        };
        for term in of_token {
            if terms.len() < at_most && terms.iter().all(|known| known.forms.last() != term.forms.last()) {
                terms.push(term);
            }
        }
    }
    terms
}

impl Term {
    fn new(forms: Vec<String>, script: Script) -> Self {
        let finder = |text: &str| Finder::new(text).into_owned();
        let mut halves = Vec::new();
        for form in forms.iter().filter(|_| script == Script::Joined) {
            // Each half has two syllables or more.
            let cuts = form.char_indices().skip(2).take(form.chars().count().saturating_sub(3).min(6));
            halves.extend(cuts.map(|(at, _)| [finder(&form[..at]), finder(&form[at..])]));
        }
        Self { finder: finder(&forms[forms.len() - 1]), forms, halves, script }
    }

    fn of_word(word: &str) -> Self {
        if !word.starts_with(is_joined) {
            return Self::new(vec![stem(word)], Script::Spaced);
        }
        let mut forms = vec![word.to_owned()];
        for (at, _) in word.char_indices().rev().take(LONGEST_ENDING) {
            let (start, end) = word.split_at(at);
            let syllables = start.chars().count();
            if (syllables > 1 && is_ending(end))
                || (syllables == 1 && UNAMBIGUOUS_PARTICLES.split(' ').any(|it| it == end))
            {
                forms.push(start.into());
            }
        }
        Self::new(forms, Script::Joined)
    }

    /// Whether this is one of the words of a `searchable` line, leaving compounds aside.
    pub fn is_among(&self, line: &str) -> bool {
        self.forms.iter().any(|form| line.contains(&format!(" {form} ")))
    }

    /// How often this occurs in a `searchable` line. A partial match counts for less than one.
    pub fn count_in(&self, line: &[u8]) -> f32 {
        let count: f32 = self.finder.find_iter(line).map(|at| self.strength(line.split_at(at))).sum();
        let is_written_apart = |halves: &[Finder; 2]| halves.iter().all(|half| half.find(line).is_some());
        if count == 0.0 && self.halves.iter().any(is_written_apart) { PARTIAL } else { count }
    }

    /// Where this first occurs in a text as it was written. For a compound that is written apart, its first half.
    pub fn place_in(&self, text: &str) -> Option<Range<usize>> {
        let matches = |word: &&str| self.count_in(searchable([*word].into_iter()).as_bytes()) > 0.0;
        let is_first_half =
            |word: &&str| self.halves.iter().any(|[half, _]| half.find(fold(word).as_bytes()).is_some());
        let word = match self.script {
            Script::RevisionId => tokens(text).find(matches),
            Script::Spaced => split(text).find(matches),
            Script::Joined => split(text).find(matches).or_else(|| split(text).find(is_first_half)),
        }?;
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        // Chinese and Japanese can run for a whole sentence without a break.
        let is_sentence = self.script == Script::Joined && word.chars().count() > LONGEST_JOINED_WORD;
        Some(match self.finder.find(word.as_bytes()).filter(|_| is_sentence) {
            Some(at) => start + at..start + at + self.finder.needle().len(),
            None => start..start + word.len(),
        })
    }

    fn strength(&self, (before, rest): (&[u8], &[u8])) -> f32 {
        let word = str::from_utf8(&rest[..memchr::memchr(b' ', rest).unwrap_or(0)]).unwrap_or_default();
        let starts_word = before.ends_with(b" ");
        let strength_as = |form: &String| {
            let Some(tail) = word.strip_prefix(form.as_str()) else { return 0.0 };
            let is_long = |letters: usize| form.chars().nth(letters - 1).is_some();
            match self.script {
                Script::RevisionId if matches!(before, [.., b' ' | b':' | b'=' | b'(']) => 1.0,
                Script::Spaced if starts_word && tail.is_empty() => 1.0,
                Script::Spaced if starts_word && is_long(4) => PARTIAL,
                Script::Joined if (starts_word || is_long(2)) && is_ending(tail) => 1.0,
                Script::Joined if *form == self.forms[0] => PARTIAL,
                _ => 0.0,
            }
        };
        self.forms.iter().map(strength_as).fold(0.0, f32::max)
    }
}

/// Whether `text` is a particle or an ending that attaches to a Korean word. An empty text counts as one.
fn is_ending(text: &str) -> bool {
    static ENDINGS: LazyLock<HashSet<&str>> =
        LazyLock::new(|| PARTICLES.split(' ').chain(VERB_ENDINGS.split(' ')).collect());
    let singular = text.strip_prefix('들').unwrap_or(text);
    singular.is_empty() || ENDINGS.contains(singular)
}

fn is_joined(character: char) -> bool {
    matches!(character, '가'..='힣' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

/// Splits at spaces and quotes, and trims the punctuation from the ends of each piece.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| it.is_whitespace() || it.is_control() || matches!(it, '"' | '\\' | '`'))
        .map(|token| token.trim_matches(|it| !is_letter(it)))
}

fn is_letter(character: char) -> bool {
    character.is_alphanumeric() || is_combining_mark(character)
}

/// Splits into runs of letters and digits, and also where the script changes.
fn split(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = &rest[rest.find(is_letter)?..];
        let joined = rest.starts_with(is_joined);
        let end = rest.find(|character| !is_letter(character) || is_joined(character) != joined);
        let (word, after) = rest.split_at(end.unwrap_or(rest.len()));
        rest = after;
        Some(word)
    })
}

fn stem(word: &str) -> String {
    let is_english = word.len() < 40 && word.bytes().all(|byte| byte.is_ascii_lowercase());
    if is_english { Stemmer::create(Algorithm::English).stem(word).into() } else { word.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn count(query: &str, text: &str) -> f32 {
        let line = searchable([text].into_iter());
        terms(query, 9).iter().map(|term| term.count_in(line.as_bytes())).sum()
    }

    #[test]
    fn a_word_is_found_in_its_other_forms() {
        let decomposed: String = "한도".nfd().collect();
        for (query, text) in [
            ("Limits", "limiting"),
            ("한도", "한도를 정한다"),
            ("한도는", "결제한도에서"),
            (&decomposed, "한도"),
            ("한도", &decomposed),
            ("재시도", "재시도를"),
            ("사용자들에게", "사용자"),
            ("변경하기", "변경했다"),
            ("돈을", "돈은"),
            ("api를", "ＡＰＩ는"),
            ("shop:main:a/revision-001", "see `shop:main:a/revision-001`."),
        ] {
            assert_eq!(count(query, text), 1.0, "{query} in {text}");
        }
    }

    #[test]
    fn a_part_of_a_word_counts_for_less() {
        for (query, text) in [("postgre", "postgresql"), ("결제한도를", "결제 한도"), ("限度", "決済限度額")]
        {
            assert_eq!(count(query, text), PARTIAL, "{query} in {text}");
        }
    }

    #[test]
    fn a_word_that_only_looks_alike_is_not_found() {
        for (query, text) in [
            ("재시도", "재시작"),
            ("한도", "한 번"),
            ("rate", "separate"),
            ("shop:main:a/revision-001", "workshop:main:a/revision-001"),
        ] {
            assert_eq!(count(query, text), 0.0, "{query} in {text}");
        }
    }
}
