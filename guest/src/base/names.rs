//! Names made from a person's words.

use super::text;
use crate::model::Name;

const SLUG_LIMIT: usize = 40;

impl Name {
    /// A short name from any words, or `fallback` when they hold no letter or digit.
    pub fn slug<'a>(words: impl IntoIterator<Item = &'a str>, fallback: &str) -> Self {
        let mut slug = String::new();
        for word in words {
            let word: String = text::fold(word).chars().take(SLUG_LIMIT / 2).collect();
            if !slug.is_empty() && slug.len() + word.len() >= SLUG_LIMIT {
                break;
            }
            slug = if slug.is_empty() { word } else { format!("{slug}-{word}") };
        }
        Self::parse(&slug).or_else(|_| Self::parse(fallback)).expect("the fallback is a valid name")
    }

    /// The text itself where it can be a name, and else its slug.
    pub fn nearest(typed: &str, fallback: &str) -> Self {
        Self::parse(typed).unwrap_or_else(|_| Self::slug(words(typed), fallback))
    }
}

/// The runs of letters and digits, with their combining marks.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let in_word = |character: char| {
        character.is_alphanumeric() || unicode_normalization::char::is_combining_mark(character)
    };
    text.split(move |character| !in_word(character)).filter(|word| !word.is_empty())
}
