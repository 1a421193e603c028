//! The secrets of this machine: what its environment and its `config.toml` give to a name that looks like a secret's.

use std::env;
use std::path::Path;

use serde_json::{Value, json};

use crate::workers::cutting::looks_like_a_path;

const SECRET_ENDINGS: [&str; 7] =
    ["key", "token", "secret", "password", "passwd", "passphrase", "credential"];
/// Everything in a table of such a name is a secret, whatever its own name is.
const PLURAL_ENDINGS: [&str; 5] = ["keys", "tokens", "secrets", "passwords", "credentials"];
const SECRET_WORDS: [&str; 8] = ["auth", "authorization", "cookie", "dsn", "pass", "pat", "pw", "pwd"];
/// What precedes the secret in an `Authorization` header.
const SCHEMES: [&str; 2] = ["bearer", "basic"];
/// A value this short protects nothing, and masking it would garble every text.
const SHORTEST: usize = 4;
/// A variable such as `LS_COLORS` reads as a pair within a pair, thousands of times over.
const DEEPEST: usize = 32;

pub fn of_the_environment() -> Vec<String> {
    let mut found = Found::default();
    for (name, value) in env::vars_os() {
        found.in_pair(&name.to_string_lossy(), &value.to_string_lossy());
    }
    found.secrets
}

pub fn in_toml(content: &str) -> Vec<String> {
    let mut found = Found::default();
    if let Ok(table) = content.parse::<toml::Table>() {
        found.in_value("", &json!(table));
        return found.secrets;
    }
    // The file may have been sound when the logs were written, so as much as can be is made of its words.
    let words_of = |line: &str| {
        let plain = line.replace([',', '[', ']', '{', '}'], " ").replace(" = ", "=");
        shlex::split(&plain).unwrap_or_else(|| plain.split_whitespace().map(String::from).collect())
    };
    content
        .lines()
        .filter_map(|line| line.parse::<toml::Table>().ok())
        .for_each(|it| found.in_value("", &json!(it)));
    found.in_words(&Vec::from_iter(content.lines().flat_map(words_of)));
    found.secrets
}

fn is_secret_name(name: &str, value: &str) -> bool {
    name.to_lowercase().split(|it: char| !it.is_alphabetic()).any(|word| {
        let is_a_count = word.ends_with("tokens") && value.parse::<u64>().is_ok();
        let mut endings = SECRET_ENDINGS.iter().chain(&PLURAL_ENDINGS);
        SECRET_WORDS.contains(&word) || (endings.any(|ending| word.ends_with(ending)) && !is_a_count)
    })
}

fn names_several_secrets(name: &str) -> bool {
    PLURAL_ENDINGS.iter().any(|ending| name.to_lowercase().ends_with(ending))
}

/// Whether a log may well hold it for another reason, so that a mask would garble the log.
pub fn is_ordinary(value: &str) -> bool {
    const WORDS: [&str; 7] =
        ["disabled", "required", "optional", "password", "postgres", "keychain", "localhost"];
    let is_mixed = value.contains(|it: char| it.is_ascii_digit()) && value.contains(char::is_alphabetic);
    value.len() < if is_mixed { 6 } else { 8 }
        || WORDS.iter().any(|word| value.eq_ignore_ascii_case(word))
        || (looks_like_a_path(value) && (value.starts_with(['/', '~']) || value.contains('.')))
}

/// Whether it only says where a secret is, or turns something on.
fn is_harmless(value: &str) -> bool {
    let variable = value.strip_prefix('$').map(|name| name.trim_matches(['{', '}']));
    value.len() < SHORTEST
        || ["true", "false", "none", "null", "auto"].iter().any(|word| value.eq_ignore_ascii_case(word))
        || variable.is_some_and(|name| name.chars().all(|it| it.is_ascii_uppercase() || it == '_'))
        || (value.starts_with('/') && Path::new(value).exists())
}

#[derive(Default)]
struct Found {
    secrets: Vec<String>,
    /// How many words within words lead to the one that is being looked at.
    depth: usize,
}

impl Found {
    /// A value may be a list of secrets, or run on into the next setting of a connection string.
    fn add(&mut self, value: &str) {
        self.add_one(value);
        let is_a_setting = |piece: &str| piece.trim_end_matches('=').contains('=');
        value.split([',', ';']).filter(|piece| !is_a_setting(piece)).for_each(|piece| self.add_one(piece));
        // The words of a passphrase are no secrets by themselves.
        let is_a_key = |word: &&str| word.len() >= 12 && word.contains(|it: char| it.is_ascii_digit());
        value.split_whitespace().filter(is_a_key).for_each(|word| self.add_one(word));
    }

    fn add_one(&mut self, value: &str) {
        let unquoted = value.trim().trim_matches(['"', '\'']);
        if !is_harmless(unquoted) {
            self.secrets.push(unquoted.into());
        }
    }

    fn in_value(&mut self, name: &str, value: &Value) {
        match value {
            Value::Object(table) if names_several_secrets(name) => {
                table.values().for_each(|value| self.in_value(name, value));
            }
            Value::Object(table) => table.iter().for_each(|(name, value)| self.in_value(name, value)),
            Value::Array(values) => {
                self.in_words(&Vec::from_iter(values.iter().filter_map(Value::as_str).map(String::from)));
                values.iter().for_each(|value| self.in_value(name, value));
            }
            Value::String(text) => self.in_pair(name, text),
            Value::Number(number) => self.in_pair(name, &number.to_string()),
            Value::Bool(_) | Value::Null => {}
        }
    }

    fn in_pair(&mut self, name: &str, value: &str) {
        if is_secret_name(name, value) {
            self.add(value);
        }
        match serde_json::from_str(value) {
            Ok(several @ (Value::Array(_) | Value::Object(_))) => self.in_value(name, &several),
            _ => self.in_word(value.trim()),
        }
    }

    /// A command line, where a flag's value may be the next word.
    fn in_words(&mut self, words: &[String]) {
        words.iter().for_each(|word| self.in_word(word));
        for (word, next) in words.iter().zip(words.iter().skip(1)) {
            let is_a_label = (word.starts_with('-') && !word.contains('=')) || word.ends_with(':');
            let names_the_next =
                (is_a_label && is_secret_name(word, next)) || SCHEMES.contains(&&*word.to_lowercase());
            if names_the_next && !next.starts_with("--") && !SCHEMES.contains(&&*next.to_lowercase()) {
                self.add(next);
            }
        }
    }

    fn in_word(&mut self, word: &str) {
        if self.depth < DEEPEST {
            self.depth += 1;
            self.take_apart(word);
            self.depth -= 1;
        }
    }

    /// One word may be JSON, `NAME=VALUE`, a header, or a whole script for `sh -c`.
    fn take_apart(&mut self, word: &str) {
        if let Ok(object @ Value::Object(_)) = serde_json::from_str(word) {
            return self.in_value("", &object);
        }
        let words = shlex::split(word).filter(|words| words.len() > 1);
        let pair = word.split_once(['=', ':']).filter(|(name, _)| !name.contains(char::is_whitespace));
        // Where a script's first value is quoted, it is plain where that ends. Otherwise a space may be part of it.
        let is_in_a_script = |value: &str| words.is_some() && value.starts_with(['"', '\'']);
        if let Some((_, value)) =
            pair.filter(|(name, value)| is_secret_name(name, value) && !is_in_a_script(value))
        {
            self.add(value);
            // In a query string, the value ends where the next one begins.
            self.add(value.split('&').next().unwrap_or(value));
        }
        match (words, pair) {
            (Some(words), _) => self.in_words(&words),
            (None, Some((_, value))) => self.in_word(value.trim_matches(['"', '\''])),
            (None, None) => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_of_several_secrets_under_one_name_is_found() {
        let found = in_toml(
            r#"
            API_KEYS = "key1,key2; key3"
            SETTINGS = '{"apiKeys": ["key4"], "secrets": {"one": "key5"}, "models": ["kept"], "maxTokens": 4096}'
            TOKENS = '["key6", "key7"]'
            passwords = ["key8"]
            CONNECTION = "Server=x;Password=s9s9;User=kept"
            SPACED_KEYS = "first-key-0123 second-key-4567"
            PASSPHRASE = "kept horse"
            "#,
        );
        let secrets =
            (1..=8).map(|number| format!("key{number}")).chain(["s9s9".into(), "second-key-4567".into()]);
        secrets.for_each(|secret| assert!(found.contains(&secret), "{secret} is not in {found:?}"));
        assert!(!found.iter().any(|it| ["kept", "User=kept", "4096"].contains(&it.as_str())), "{found:?}");
    }

    #[test]
    fn a_value_that_a_log_may_hold_by_chance_is_ordinary() {
        for value in ["test", "oauth", "100000", "Disabled", "/run/no/such", "~/.ssh/id_rsa", "keys/shop.pem"]
        {
            assert!(is_ordinary(value), "{value}");
        }
        for value in ["hunter2", "swordfish", "/K7MDENG/bPxRfiCYzq81Lm0Pw7", "correct horse"] {
            assert!(!is_ordinary(value), "{value}");
        }
    }
}
