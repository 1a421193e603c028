//! Finds likely secrets in a text, to refuse it or to mask them.
//!
//! One pass looks for the literals in `RULES`. A pattern is compiled when its literal first appears and
//! runs only from there, because regex-lite is far too slow to search a long reply by itself.

mod rules;
#[cfg(test)]
mod tests;
mod values;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use regex_lite::Regex;

use rules::{RULES, Rule, Trigger};

struct Secret {
    span: Range<usize>,
    kind: &'static str,
}

/// The kinds of secret in `text`, each once, in order of appearance.
pub fn kinds(text: &str) -> Vec<&'static str> {
    let mut kinds = Vec::new();
    for secret in find(text) {
        if !kinds.contains(&secret.kind) {
            kinds.push(secret.kind);
        }
    }
    kinds
}

/// Replaces each secret with `[secret: KIND]`. `kinds` finds nothing in the result.
pub fn mask(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    // A mask can cut a harmless value down to one that looks random, so look again.
    loop {
        let secrets = find(&text);
        if secrets.is_empty() {
            return text;
        }
        let mut masked = String::with_capacity(text.len());
        let mut copied = 0;
        for Secret { span, kind } in secrets {
            masked.extend([&text[copied..span.start], "[secret: ", kind, "]"]);
            copied = span.end;
        }
        text = Cow::Owned(masked + &text[copied..]);
    }
}

/// Returns the secrets in order. Those that overlap are merged, and take the kind of the one that starts first, or
/// of the earlier rule if they start together.
fn find(text: &str) -> Vec<Secret> {
    let mut found = Vec::new();
    let mut resume_at = [0; RULES.len()];
    let [by_first_byte, by_second_byte] = &RULES_BY_BYTE;
    for (at, pair) in text.as_bytes().windows(2).enumerate() {
        let mut candidates = by_first_byte[usize::from(pair[0])] & by_second_byte[usize::from(pair[1])];
        while candidates != 0 {
            let number = candidates.trailing_zeros() as usize;
            candidates &= candidates - 1;
            let rule = &RULES[number];
            if at < resume_at[number] || !is_triggered(rule, text.as_bytes(), at) {
                continue;
            }
            let Some(captures) = pattern(number).captures(&text[at..]) else { continue };
            resume_at[number] = at + captures[0].len();
            let value = captures.iter().skip(1).flatten().next();
            if let Some(value) = value.filter(|value| (rule.is_secret)(value.as_str())) {
                found.push((at + value.start(), number, at + value.end()));
            }
        }
    }
    found.sort_unstable();

    let mut secrets: Vec<Secret> = Vec::new();
    for (start, number, end) in found {
        match secrets.last_mut() {
            Some(last) if start < last.span.end => last.span.end = last.span.end.max(end),
            _ => secrets.push(Secret { span: start..end, kind: RULES[number].kind }),
        }
    }
    secrets
}

/// These tables rule out most positions with two look-ups. Indexed by a text's first and second byte, they give a
/// bit for each rule that has a literal with that byte there, in upper or lower case.
static RULES_BY_BYTE: [[u64; 256]; 2] = [rules_by_byte(0), rules_by_byte(1)];

const fn rules_by_byte(position: usize) -> [u64; 256] {
    let mut table = [0; 256];
    let mut number = 0;
    while number < RULES.len() {
        let (Trigger::Prefix(mut literals) | Trigger::Anywhere(mut literals)) = RULES[number].trigger;
        while let [literal, rest @ ..] = literals {
            let byte = literal.as_bytes()[position];
            table[byte.to_ascii_lowercase() as usize] |= 1 << number;
            table[byte.to_ascii_uppercase() as usize] |= 1 << number;
            literals = rest;
        }
        number += 1;
    }
    table
}

fn is_triggered(rule: &Rule, text: &[u8], at: usize) -> bool {
    let (before, rest) = text.split_at(at);
    match rule.trigger {
        Trigger::Prefix(literals) => {
            ends_at_word_boundary(before)
                && literals.iter().any(|literal| rest.starts_with(literal.as_bytes()))
        }
        Trigger::Anywhere(literals) => literals.iter().any(|literal| {
            rest.get(..literal.len()).is_some_and(|start| start.eq_ignore_ascii_case(literal.as_bytes()))
        }),
    }
}

/// Whether a new word may start after `before`. An escape such as `\n` or `%3D` ends in a letter, and still
/// separates two words.
fn ends_at_word_boundary(before: &[u8]) -> bool {
    matches!(before, [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', b'0'..=b'7', _])
        || !before.last().is_some_and(u8::is_ascii_alphanumeric)
}

fn pattern(number: usize) -> &'static Regex {
    static COMPILED: [OnceLock<Regex>; RULES.len()] = [const { OnceLock::new() }; RULES.len()];
    COMPILED[number].get_or_init(|| {
        Regex::new(&format!("^(?:{})", RULES[number].pattern)).expect("the tests compile every rule")
    })
}
