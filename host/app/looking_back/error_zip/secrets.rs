//! The secrets of this machine: what its environment and its `config.toml` give to a name that looks like a secret's.

use std::io::ErrorKind;
use std::path::Path;
use std::{env, fs};

use serde_json::{Value, json};

use super::masking::Masker;
use crate::base::text;

const SECRET_ENDINGS: [&str; 9] =
    ["key", "keys", "token", "secret", "password", "passwd", "passphrase", "credential", "credentials"];
const SECRET_WORDS: [&str; 8] = ["auth", "authorization", "cookie", "dsn", "pass", "pat", "pw", "pwd"];
/// What precedes the secret in an `Authorization` header.
const SCHEMES: [&str; 2] = ["bearer", "basic"];
/// A value this short protects nothing, and masking it would garble every text.
const SHORTEST: usize = 4;
/// A variable such as `LS_COLORS` reads as a pair within a pair, thousands of times over.
const DEEPEST: usize = 32;

/// The file is read as plain TOML, so that a key which okstra refuses does not keep it out of a bug report.
pub struct Configuration {
    /// None where there is no file. An error says why it cannot be read.
    content: Result<Option<String>, String>,
    is_a_symlink: bool,
}

impl Configuration {
    /// A symlink is followed to learn the secrets, which the logs may hold, but its target is never packed.
    pub fn read(file: &Path) -> Self {
        let content = match fs::metadata(file) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            Ok(found) if !found.is_file() => Err("It is not a file.".into()),
            _ => text::read_file(file).map(Some).map_err(|error| error.message),
        };
        Self { content, is_a_symlink: file.is_symlink() }
    }

    pub fn secrets(&self) -> Vec<String> {
        self.content.iter().flatten().flat_map(|content| in_toml(content)).collect()
    }

    /// The settings without their comments, where an old key may linger. An error says why they are left out.
    pub fn without_secrets(&self, masker: &Masker) -> Result<Option<String>, String> {
        let Some(content) = self.content.clone()? else { return Ok(None) };
        if self.is_a_symlink {
            return Err("It is a symlink.".into());
        }
        let table: toml::Table = content.parse().map_err(|error: toml::de::Error| {
            let before = error.span().and_then(|span| content.get(..span.start)).unwrap_or_default();
            let line = before.matches('\n').count() + 1;
            format!("Line {line} is not valid TOML, so its secrets cannot be told from the rest.")
        })?;
        let masked = table.into_iter().map(|(key, value)| (key, with_masked_texts(value, masker)));
        Ok(Some(toml::Table::from_iter(masked).to_string()))
    }
}

/// The texts are masked before they are written, since TOML has several ways to escape one.
fn with_masked_texts(value: toml::Value, masker: &Masker) -> toml::Value {
    use toml::Value::{Array, String, Table};
    match value {
        String(text) => String(masker.mask_own_values(&text)),
        Array(values) => Array(values.into_iter().map(|it| with_masked_texts(it, masker)).collect()),
        Table(table) => {
            Table(table.into_iter().map(|(key, it)| (key, with_masked_texts(it, masker))).collect())
        }
        other => other,
    }
}

pub fn of_the_environment() -> Vec<String> {
    let mut found = Found::default();
    for (name, value) in env::vars_os() {
        found.in_pair(&name.to_string_lossy(), &value.to_string_lossy());
    }
    found.secrets
}

fn in_toml(content: &str) -> Vec<String> {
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

fn is_secret_name(name: &str) -> bool {
    name.to_lowercase().split(|it: char| !it.is_alphabetic()).any(|word| {
        SECRET_WORDS.contains(&word) || SECRET_ENDINGS.iter().any(|ending| word.ends_with(ending))
    })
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
    fn add(&mut self, value: &str) {
        let unquoted = value.trim().trim_matches(['"', '\'']);
        if !is_harmless(unquoted) {
            self.secrets.push(unquoted.into());
        }
    }

    fn in_value(&mut self, name: &str, value: &Value) {
        match value {
            Value::Object(table) => table.iter().for_each(|(name, value)| self.in_value(name, value)),
            Value::Array(values) => {
                self.in_words(&Vec::from_iter(values.iter().filter_map(Value::as_str).map(String::from)));
                values.iter().filter(|it| !it.is_string()).for_each(|value| self.in_value(name, value));
            }
            Value::String(text) => self.in_pair(name, text),
            Value::Number(number) => self.in_pair(name, &number.to_string()),
            Value::Bool(_) | Value::Null => {}
        }
    }

    fn in_pair(&mut self, name: &str, value: &str) {
        if is_secret_name(name) {
            self.add(value);
        }
        self.in_word(value.trim());
    }

    /// A command line, where a flag's value may be the next word.
    fn in_words(&mut self, words: &[String]) {
        words.iter().for_each(|word| self.in_word(word));
        for (word, next) in words.iter().zip(words.iter().skip(1)) {
            let is_a_label = (word.starts_with('-') && !word.contains('=')) || word.ends_with(':');
            let names_the_next =
                (is_a_label && is_secret_name(word)) || SCHEMES.contains(&&*word.to_lowercase());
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
        if let Some((_, value)) = pair.filter(|(name, value)| is_secret_name(name) && !is_in_a_script(value))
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

    const CONFIGURATION: &str = r#"
        # OLD_KEY = "in a comment"
        [workers.a]
        command = ["sh", "-c", "DB_PASSWORD='s1 two' exec tool --token s2s2 --key \"$MY_KEY\" --model kept-1"]
        args = ["--api-key", "s3\"s3", "--auth=s4s4", "-H", "Authorization: Bearer s5s5", "--max-tokens", "4096"]
        acp = ["agent", "-c", 'provider.api_key="s6s6"', "--url", "https://example.invalid/?key=s7s7&v=kept-2"]
        [workers.a.env]
        apiKey = "s8s8"
        SETTINGS = '{"provider": {"clientSecret": "s9s9", "name": "kept-3"}}'
        GIT_AUTHOR_NAME = "kept-4"
        USE_AUTH = "true"
    "#;
    const SECRETS: [&str; 9] = ["s1 two", "s2s2", "s3\"s3", "s4s4", "s5s5", "s6s6", "s7s7", "s8s8", "s9s9"];

    fn configuration(content: &str) -> Configuration {
        Configuration { content: Ok(Some(content.into())), is_a_symlink: false }
    }

    #[test]
    fn each_secret_of_the_configuration_is_found_and_the_other_settings_are_kept() {
        let configuration = configuration(CONFIGURATION);
        let found = configuration.secrets();
        for secret in SECRETS {
            assert!(found.iter().any(|it| it == secret), "{secret} is not in {found:?}");
        }
        let shown = configuration.without_secrets(&Masker::new(found, Vec::new())).unwrap().unwrap();
        for gone in SECRETS.into_iter().chain(["s3", "in a comment"]) {
            assert!(!shown.contains(gone), "{gone} is in {shown}");
        }
        for kept in ["kept-1", "kept-3", "kept-4", "4096", "$MY_KEY", "true", "exec tool"] {
            assert!(shown.contains(kept), "{kept} is not in {shown}");
        }
    }

    #[test]
    fn a_file_that_is_not_toml_is_left_out_and_still_gives_its_secrets() {
        let broken = configuration(&format!("{CONFIGURATION}args = [\n'--password',\n'last one',\n"));
        let found = broken.secrets();
        for secret in SECRETS.into_iter().chain(["last one"]) {
            assert!(found.iter().any(|it| it == secret), "{secret} is not in {found:?}");
        }
        let reason = broken.without_secrets(&Masker::new(found, Vec::new())).unwrap_err();
        assert!(reason.contains("is not valid TOML"), "{reason}");
    }
}
