//! How both sides compare, count and quote words.

use unicode_normalization::UnicodeNormalization;

const SHORT_COMMIT: usize = 10;

/// The form in which names are compared.
pub fn fold(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.to_lowercase().nfc().collect() }
}

/// "1 finding", "2 findings".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn join(items: impl IntoIterator<Item = impl std::fmt::Display>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

/// A commit's id, as people read it.
pub fn short_commit(id: &str) -> String {
    id.chars().take(SHORT_COMMIT).collect()
}

/// One word of a command that a person will paste into a shell.
pub fn shell_word(word: &str) -> String {
    // shlex quotes every letter outside ASCII. No shell gives those a meaning, and names read better without quotes.
    let is_plain = |character: char| character.is_alphanumeric() || "-_./:".contains(character);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.into();
    }
    shlex::Quoter::new().allow_nul(true).quote(word).expect("only a NUL can be refused").into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_reads_a_quoted_word_as_it_was() {
        for word in ["", "it's", "$(x) `y`", "a b", "~", "*", "a\nb", "\"!\\", "한도 100"] {
            assert_eq!(shlex::split(&shell_word(word)).unwrap(), [word]);
            assert_ne!(shell_word(word), word);
        }
        assert_eq!(shell_word("shop:main:한도"), "shop:main:한도");
    }
}
