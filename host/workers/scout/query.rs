//! The words to search for, and which of them an identifier holds.

use super::words::{self, Script, listed};

/// Bit `n` stands for the query's term `n`.
pub type TermSet = u64;

pub fn members(mut set: TermSet) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (set != 0).then_some(set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(index)
    })
}

const FUNCTION_WORDS: &str = "a about after again against all also always an and another any anything are aren as at be because \
    been before being between both but by can cannot could did didn do does doesn don during each even ever every \
    everybody everyone for from had has have he her here his how i if in instead into is isn it its just ll may me might \
    more most much many must my never no nor not nothing now of off on once one only or other our out over own per please \
    re really same shall she should shouldn so some something still such than that the their them then there these they \
    this those through to too under until up us ve very was we were what when where whether which while who why will with \
    within without won would yet you your \
    그리고 그러나 또는 대한 대해 위한 위해 있다 있는 있게 있도록 없다 없는 한다 하는 해야 합니다 싶다 싶어요 어떻게 무엇 어디 어디서 \
    않는다 않게 않도록 너무 경우 모든 것을";

/// These words say that something is wanted but not what, so searching for them would only add noise.
const WISH_WORDS: &str = "able add allow better bug change different feature fix get give got implement improve keep let like \
    make need new possible support thing use want way work wrong wrongly 추가 변경 수정 개선 지원 기능 구현 가능 필요 문제";

#[derive(Debug)]
pub struct Term {
    /// The word as the user wrote it, which is how summaries show it.
    pub word: String,
    pub weight: f64,
    folded: String,
    stem: String,
    script: Script,
}

/// The terms that a piece of text holds.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Matches {
    /// The terms that appear as a whole word, in any inflection.
    pub exact: TermSet,
    /// The exact terms, and also those that are abbreviated or part of a longer word.
    pub all: TermSet,
}

impl std::ops::BitOrAssign for Matches {
    fn bitor_assign(&mut self, other: Self) {
        self.exact |= other.exact;
        self.all |= other.all;
    }
}

#[derive(Debug, Default)]
pub struct Query {
    pub terms: Vec<Term>,
    /// How many of the first terms are those of the focus.
    focused: usize,
    /// What looks like a path or a file name among the user's words.
    paths: Vec<String>,
}

impl Query {
    /// The words of `context` share a fixed weight, so a long document cannot drown `focus`.
    pub fn new(focus: &str, context: &[&str]) -> Self {
        let mut query = Self::default();
        query.extend(terms_of(focus, true));
        let focused = query.terms.len();
        query.focused = focused;
        query.extend(by_frequency(context.iter().flat_map(|text| terms_of(text, true))));
        if query.terms.is_empty() {
            query.extend(terms_of(focus, false));
        } else if focused > 0 {
            let others = &mut query.terms[focused..];
            let weight = (0.6 * focused.max(3) as f64 / others.len() as f64).min(0.5);
            others.iter_mut().for_each(|term| term.weight *= weight);
        }
        query.paths = context.iter().chain([&focus]).flat_map(|text| paths_in(text)).take(100).collect();
        query
    }

    fn extend(&mut self, terms: Vec<Term>) {
        for term in terms {
            if self.terms.len() < TermSet::BITS as usize
                && self.terms.iter().all(|known| known.stem != term.stem)
            {
                self.terms.push(term);
            }
        }
    }

    /// The words of the focus that are not among the `found` terms.
    pub fn missed(&self, found: TermSet) -> Vec<String> {
        let missed =
            self.terms[..self.focused].iter().enumerate().filter(|(index, _)| found >> index & 1 == 0);
        missed.map(|(_, term)| term.word.clone()).collect()
    }

    pub fn names_file(&self, path: &str) -> bool {
        let ends_with = |named: &String| {
            path.strip_suffix(named).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
        };
        self.paths.iter().any(ends_with)
    }

    pub fn matches(&self, identifier: &str) -> Matches {
        let mut found = Matches::default();
        let words = words::split(identifier);
        // People write `keepalive` for `keep_alive`, and quote whole identifiers.
        let pairs = words.windows(2).map(<[String]>::concat);
        for joined in pairs.chain((words.len() > 2).then(|| words.concat())) {
            found.exact |= self.matches_word(&joined).exact;
        }
        found.all = found.exact;
        words.iter().for_each(|word| found |= self.matches_word(word));
        found
    }

    fn matches_word(&self, word: &str) -> Matches {
        let mut found = Matches::default();
        let mut stem = None;
        for (index, term) in self.terms.iter().enumerate() {
            let exact = match term.script {
                // Stemming is slow and leaves the start of a word alone, so the first two bytes are compared before
                // it.
                Script::Spaced => {
                    word.bytes().take(2).eq(term.folded.bytes().take(2))
                        && *stem.get_or_insert_with(|| words::stem(word)) == term.stem
                }
                _ => word.contains(&term.stem),
            };
            found.exact |= TermSet::from(exact) << index;
            found.all |= TermSet::from(exact || term.resembles(word)) << index;
        }
        found
    }
}

impl Term {
    fn new(word: &str, folded: String) -> Self {
        let (stem, script) = (words::stem(&folded), Script::of_word(&folded));
        let word = if script == Script::Hangul { &stem } else { word };
        Self { word: word.into(), weight: 1.0, folded, stem, script }
    }

    /// Whether the word is a loose match, such as `config` for configuration, `httpcache` for cache, or 한도 for
    /// 결제한도.
    fn resembles(&self, word: &str) -> bool {
        let (folded, stem) = (self.folded.as_str(), self.stem.as_str());
        if self.script != Script::Spaced {
            return (stem.starts_with(word) || stem.ends_with(word)) && word.chars().count() >= 2;
        }
        let abbreviates = word.len() >= 3 && folded.len() >= word.len() + 3 && folded.starts_with(word);
        let singular = word.strip_suffix('s').unwrap_or(word);
        let joins = |part: &str| {
            part.len() >= 4
                && word.len() >= part.len() + 3
                && (word.starts_with(part) || singular.ends_with(part))
        };
        (abbreviates && !listed(FUNCTION_WORDS, word) && self.word.chars().skip(1).all(char::is_lowercase))
            || joins(stem)
            || joins(folded)
    }
}

fn terms_of(text: &str, without_wishes: bool) -> Vec<Term> {
    let wishes: Vec<String> = WISH_WORDS.split(' ').filter(|_| without_wishes).map(words::stem).collect();
    let mut terms = Vec::new();
    // A very long identifier is no word that anybody searches for, and a summary would have to repeat it.
    for identifier in
        words::identifiers(text).filter(|identifier| !identifier.is_ascii() || identifier.len() <= 80)
    {
        let words = words::split(identifier);
        let spaced: Vec<&str> =
            words.iter().map(String::as_str).filter(|word| Script::of_word(word) == Script::Spaced).collect();
        if spaced.len() > 1 {
            let written = identifier
                .trim_matches(|character: char| Script::of_word(&character.to_string()) != Script::Spaced);
            terms.push(Term::new(written, spaced.concat()));
        }
        for word in &words {
            let characters: Vec<char> = word.chars().collect();
            match Script::of_word(word) {
                Script::Hiragana if words.len() > 1 => {}
                Script::Unspaced if characters.len() > 2 => {
                    // These scripts do not mark words, so every short run of characters becomes a term. A Han word
                    // mostly has two characters, and a word in an alphabet such as Thai has more.
                    let length = if characters[0] >= '\u{3000}' { 2 } else { characters.len().min(4) };
                    let pieces = characters.windows(length).map(String::from_iter);
                    terms.extend(pieces.map(|piece| Term::new(&piece, piece.clone())));
                }
                Script::Unspaced => terms.push(Term::new(word, word.clone())),
                _ if characters.len() < 2 || listed(FUNCTION_WORDS, word) => {}
                _ => terms.push(Term::new(word, word.clone())),
            }
        }
    }
    terms.retain(|term| {
        !wishes.contains(&term.stem) && (term.script != Script::Hangul || !listed(FUNCTION_WORDS, &term.stem))
    });
    terms.extend(flags_in(text));
    terms
}

/// A flag such as `--changed-within` is a name, however common its words are.
fn flags_in(text: &str) -> impl Iterator<Item = Term> {
    let flags = text.split(|character| !words::in_identifier(character) && character != '-');
    flags.filter(|flag| flag.starts_with("--") && flag.len() <= 80).flat_map(|flag| {
        let words: Vec<String> = words::identifiers(flag)
            .flat_map(words::split)
            .filter(|word| word.len() > 1 && word.is_ascii())
            .collect();
        let whole = (words.len() > 1).then(|| Term::new(flag, words.concat()));
        whole.into_iter().chain(words.into_iter().map(|word| Term::new(&word, word.clone())))
    })
}

/// Puts the most repeated terms first, since a query holds only 64.
fn by_frequency(terms: impl Iterator<Item = Term>) -> Vec<Term> {
    let mut terms: Vec<Term> = terms.collect();
    let mut counts = std::collections::HashMap::<String, usize>::new();
    terms.iter().for_each(|term| *counts.entry(term.stem.clone()).or_default() += 1);
    terms.sort_by_cached_key(|term| std::cmp::Reverse(counts[&term.stem]));
    terms
}

fn paths_in(text: &str) -> impl Iterator<Item = String> {
    text.split(|character| !words::in_identifier(character) && !"./-".contains(character))
        .map(|word| word.trim_start_matches("./").trim_end_matches('.'))
        .filter(|word| word.contains(['.', '/']))
        .map(String::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words_of(subject: &str) -> Vec<String> {
        Query::new(subject, &[]).terms.into_iter().map(|term| term.word).collect()
    }

    #[test]
    fn grammar_and_wishes_are_not_searched_for() {
        assert_eq!(words_of("We should add a limit to the retries, and retry"), ["limit", "retries"]);
        assert_eq!(words_of("결제 한도를 변경하고 싶다"), ["결제", "한도"]);
        assert_eq!(words_of("支払上限をリセットする"), ["支払", "払上", "上限", "リセット"]);
    }

    #[test]
    fn a_subject_of_wishes_alone_is_taken_literally() {
        assert_eq!(words_of("fix add"), ["fix", "add"]);
    }

    #[test]
    fn a_quoted_identifier_is_a_term_beside_its_words() {
        assert_eq!(words_of("maxRedirects를"), ["maxRedirects", "max", "redirects"]);
        assert_eq!(Query::new("maxRedirects", &[]).matches("MAX_REDIRECTS").exact, 0b111);
    }

    #[test]
    fn a_flag_keeps_its_common_words() {
        assert_eq!(words_of("Fix `--changed-within` -- please"), ["--changed-within", "changed", "within"]);
    }

    #[test]
    fn abbreviations_and_compounds_match_loosely() {
        let query = Query::new("configuration cache", &[]);
        assert_eq!(query.matches("load_config"), Matches { exact: 0, all: 0b01 });
        assert_eq!(query.matches("httpcache"), Matches { exact: 0, all: 0b10 });
        assert_eq!(query.matches("confetti"), Matches::default());
    }

    #[test]
    fn a_long_context_weighs_less_than_the_subject() {
        let context: String = (100..900).map(|number| format!("{number} ")).collect();
        let query = Query::new("daily payment limit", &[&context]);
        assert_eq!(query.terms.len(), 64);
        assert!(query.terms[3..].iter().map(|term| term.weight).sum::<f64>() < 3.0);
    }

    #[test]
    fn a_file_is_named_by_whole_components() {
        let query = Query::new("Split up `pay/limit.rs`.", &[]);
        assert!(query.names_file("src/pay/limit.rs"));
        assert!(!query.names_file("src/repay/limit.rs"));
    }
}
