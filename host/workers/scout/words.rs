//! Cuts text into identifiers, and identifiers into words, in any script.

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Script {
    /// Words stand apart, and a stemmer may know their endings.
    Spaced,
    /// Words stand apart, but particles attach to them and nouns to each other.
    Hangul,
    /// This script mostly writes the grammar between the words of a Japanese sentence.
    Hiragana,
    Katakana,
    /// Han, Thai and their neighbours: nothing marks where a word ends.
    Unspaced,
}

impl Script {
    fn of(character: char) -> Self {
        match character as u32 {
            0x1100..=0x11ff | 0x3130..=0x318f | 0xac00..=0xd7af => Self::Hangul,
            0x3040..=0x309f => Self::Hiragana,
            0x30a0..=0x30ff => Self::Katakana,
            0x0e00..=0x0eff | 0x1000..=0x109f | 0x1780..=0x17ff => Self::Unspaced,
            0x3005 | 0x3400..=0x9fff | 0x20000..=0x323af => Self::Unspaced,
            _ => Self::Spaced,
        }
    }

    pub fn of_word(word: &str) -> Self {
        word.chars().next().map_or(Self::Spaced, Self::of)
    }
}

pub fn in_identifier(character: char) -> bool {
    if character.is_ascii() {
        character.is_ascii_alphanumeric() || character == '_'
    } else {
        character.is_alphanumeric() || is_combining_mark(character)
    }
}

pub fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character| !in_identifier(character)).filter(|identifier| !identifier.is_empty())
}

/// The words of an identifier, in lower case and NFKC: `parseHTTPHeader2` has parse, http, header and 2.
pub fn split(identifier: &str) -> Vec<String> {
    let characters: Vec<char> =
        if identifier.is_ascii() { identifier.chars().collect() } else { identifier.nfkc().collect() };
    let mut words = Vec::new();
    for part in characters.split(|&character| character == '_') {
        let mut start = 0;
        for end in 1..=part.len() {
            if end == part.len() || starts_word(part[end - 1], part[end], &part[end + 1..]) {
                words.push(part[start..end].iter().collect::<String>().to_lowercase());
                start = end;
            }
        }
    }
    words
}

fn starts_word(before: char, character: char, after: &[char]) -> bool {
    let ends_acronym = match after {
        // The plural of an acronym, as in `URLs`.
        ['s'] => false,
        [next, ..] => next.is_lowercase(),
        [] => false,
    };
    Script::of(before) != Script::of(character)
        || before.is_numeric() != character.is_numeric()
        || (character.is_uppercase() && (before.is_lowercase() || ends_acronym))
}

/// Returns the stem, which the forms of a word have in common.
pub fn stem(word: &str) -> String {
    let algorithm = match word.chars().next().map_or(0, u32::from) {
        0x0370..=0x03ff => Algorithm::Greek,
        0x0400..=0x04ff => Algorithm::Russian,
        0x0600..=0x06ff => Algorithm::Arabic,
        0xac00..=0xd7af => return without_korean_ending(word).into(),
        _ => Algorithm::English,
    };
    Stemmer::create(algorithm).stem(word).into_owned()
}

/// Particles and the forms of 하다 and 되다. 도 is missing because it ends too many nouns, such as 재시도.
const KOREAN_ENDINGS: &str = "은 는 이 가 을 를 의 에 와 과 로 만 들 으로 에서 에게 에는 에도 부터 까지 마다 보다 처럼 별 별로 \
    로는 으로는 에서는 에서도 들을 들이 들의 들은 이다 입니다 한 할 함 해 하다 한다 하기 하게 하고 하는 하면 하여 하자 하지 하도록 \
    하려면 해서 해야 해요 해줘 해주세요 합니다 했다 할까 할까요 된 될 됨 되다 된다 되게 되고 되는 되면 되어 되지 되도록 되어야 됩니다";

fn without_korean_ending(word: &str) -> &str {
    let stems = KOREAN_ENDINGS.split(' ').filter_map(|ending| word.strip_suffix(ending));
    // One syllable is rarely a whole noun: 경로 is not 경 with a particle.
    let whole = |stem: &&str| stem.chars().count() >= 2 || (!stem.is_empty() && word.ends_with(['을', '를']));
    stems.filter(whole).min_by_key(|stem| stem.len()).unwrap_or(word)
}

/// Whether a list of words, separated by spaces, holds this one.
pub fn listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| entry == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_split_at_case_underscores_digits_and_scripts() {
        assert_eq!(split("parseHTTPHeader2"), ["parse", "http", "header", "2"]);
        assert_eq!(split("__MAX_RETRY__"), ["max", "retry"]);
        assert_eq!(split("combineURLs"), ["combine", "urls"]);
        assert_eq!(split("dailyLimit을"), ["daily", "limit", "을"]);
    }

    #[test]
    fn decomposed_text_gives_the_same_words() {
        let decomposed: String = "결제 café".nfd().collect();
        assert_eq!(identifiers(&decomposed).flat_map(split).collect::<Vec<_>>(), ["결제", "café"]);
    }

    #[test]
    fn forms_of_a_word_share_a_stem() {
        for (form, word) in
            [("retries", "retry"), ("한도를", "한도"), ("결제에서는", "결제"), ("платежей", "платежи")]
        {
            assert_eq!(stem(form), stem(word));
        }
    }

    #[test]
    fn a_korean_noun_that_ends_like_a_particle_stays_whole() {
        assert_eq!(["경로", "재시도", "결과"].map(stem), ["경로", "재시도", "결과"]);
    }
}
