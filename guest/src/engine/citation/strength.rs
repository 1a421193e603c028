//! How much a quote says. `)` or `return` stands in almost every file, so finding it shows nothing.

use crate::base::names;

/// A quote of this weight identifies its place.
const ENOUGH: usize = 8;
/// A name beside its value, such as `MAX = 5`, needs less.
const ENOUGH_WITH_A_SYMBOL: usize = 5;
/// From this weight on, a quote of several words may begin or end inside one.
const AMPLE: usize = 16;
/// One character of Chinese, Japanese or Korean says about as much as this many letters.
const DENSE_CHARACTER: usize = 4;
/// A run of this many letters is data, such as a digest, and a quote may stop inside it.
const BLOB: usize = 64;

/// Each of these weighs as much as one letter.
#[rustfmt::skip]
const COMMON_WORDS: &[&str] = &[
    "abstract", "and", "async", "await", "boolean", "break", "case", "catch", "class", "const", "continue",
    "def", "default", "else", "end", "except", "exception", "export", "extends", "false", "final", "for",
    "from", "func", "function", "if", "impl", "implements", "import", "in", "include", "int", "interface",
    "is", "let", "mut", "namespace", "new", "nil", "none", "not", "null", "of", "override", "package",
    "pass", "private", "protected", "pub", "public", "return", "self", "static", "string", "struct",
    "template", "that", "the", "this", "to", "true", "try", "type", "undefined", "unsigned", "use", "var",
    "void", "while", "with",
];

/// Where finding a quote grounds it.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// It has no letter or digit, as `});` has none.
    Nowhere,
    AsItsWholeLine,
    OnItsLine,
    Anywhere,
}

pub struct Strength {
    pub reach: Reach,
    /// `IMIT = 100` is not a quote of `LIMIT = 100`.
    pub needs_whole_words: bool,
}

fn is_dense(character: char) -> bool {
    matches!(character, '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..)
}

/// Whether this is a letter or a digit of a script that parts its words with spaces. Thai, Lao, Burmese and Khmer
/// do not, and Korean joins its particles to the word.
pub fn is_spelt(character: char) -> bool {
    let is_unspaced = matches!(character, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}');
    character.is_alphanumeric() && !is_dense(character) && !is_unspaced
}

fn weight_of(word: &str) -> usize {
    if COMMON_WORDS.iter().any(|common| common.eq_ignore_ascii_case(word)) {
        return 1;
    }
    word.chars().map(|character| if is_dense(character) { DENSE_CHARACTER } else { 1 }).sum()
}

/// Whether a word is a name such as `maxBytes`, or a phrase in a script without spaces.
fn is_compound(word: &str) -> bool {
    let has_a_hump =
        word.chars().zip(word.chars().skip(1)).any(|(one, next)| one.is_lowercase() && next.is_uppercase());
    has_a_hump || (!word.chars().any(is_spelt) && weight_of(word) >= AMPLE)
}

impl Strength {
    pub fn of(quote: &str) -> Self {
        let words: Vec<_> = names::words(quote).take(AMPLE).collect();
        let is_symbol = |character: &char| !character.is_alphanumeric() && !character.is_whitespace();
        // A row of brackets or dashes says no more than its first few.
        let symbols = quote.chars().filter(is_symbol).take(3).count();
        let weight = symbols + words.iter().map(|word| weight_of(word)).sum::<usize>();
        let is_one_plain_word = matches!(words[..], [word] if symbols == 0 && !is_compound(word));
        let is_a_statement = words.len() > 1 && symbols > 0;
        let reach = if words.is_empty() {
            Reach::Nowhere
        } else if (weight >= ENOUGH && !is_one_plain_word)
            || (weight >= ENOUGH_WITH_A_SYMBOL && is_a_statement)
        {
            Reach::Anywhere
        } else if weight >= ENOUGH || (is_a_statement && quote.contains(['=', '<', '>', ':'])) {
            Reach::OnItsLine
        } else {
            Reach::AsItsWholeLine
        };
        let is_cut_from_a_blob = words.iter().any(|word| word.len() >= BLOB);
        Self { reach, needs_whole_words: (weight < AMPLE || words.len() == 1) && !is_cut_from_a_blob }
    }
}
