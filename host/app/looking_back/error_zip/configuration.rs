//! `config.toml` for a bug report: the secrets that it holds, and its settings without them.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use crate::base::text;
use crate::workers::secrets::{self, Masker};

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
        self.content.iter().flatten().flat_map(|content| secrets::in_toml(content)).collect()
    }

    /// The settings without their comments, where an old key may linger. An error says why they are left out.
    pub fn without_secrets(&self, masker: &Masker) -> Result<Option<String>, String> {
        let Some(content) = self.content.clone()? else { return Ok(None) };
        if self.is_a_symlink {
            return Err("It is a symlink.".into());
        }
        let table: toml::Table = content.parse().map_err(|error: toml::de::Error| {
            let line = text::line_of_toml_error(&content, &error);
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
