//! Task keys and follow-up labels. They become folder names, and are compared in NFC without case.

use std::fmt;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::error::{Error, Result};
use crate::text;

/// Two names and a suffix must fit the 255 bytes of a file name.
const NAME_LIMIT: usize = 120;
const SLUG_LIMIT: usize = 40;

/// One part of a task key, or a label.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Name(String);

impl Name {
    pub fn parse(typed: &str) -> Result<Self> {
        let name: String = typed.nfc().take(NAME_LIMIT + 1).collect();
        let forbidden = |character: char| character.is_control() || r#"/\:<>"|?*"#.contains(character);
        let fault = match () {
            _ if name.is_empty() => "it is empty",
            _ if name.len() > NAME_LIMIT => "it is over the limit of 120 bytes",
            _ if name.contains(char::is_whitespace) => "it holds whitespace",
            _ if name.contains(',') => "it holds a comma, and only one name fits here",
            _ if name.starts_with(['.', '-']) => "it starts with a dot or a dash",
            _ if name.contains(forbidden) => "it holds a character that a folder's name cannot",
            _ => return Ok(Self(name)),
        };
        Err(Error::new("invalid-name", format!("{name:?} cannot name a task or a follow-up: {fault}."))
            .hint("Use letters of any script, digits and dashes, as in rate-limits."))
    }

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
        Self::parse(&slug).unwrap_or_else(|_| Self(fallback.into()))
    }

    /// The text itself where it can be a name, and else its slug.
    pub fn nearest(typed: &str, fallback: &str) -> Self {
        Self::parse(typed).unwrap_or_else(|_| Self::slug(words(typed), fallback))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// The runs of letters and digits, with their combining marks.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let in_word = |character: char| {
        character.is_alphanumeric() || unicode_normalization::char::is_combining_mark(character)
    };
    text.split(move |character| !in_word(character)).filter(|word| !word.is_empty())
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        match self.0.is_ascii() && other.0.is_ascii() {
            true => self.0.eq_ignore_ascii_case(&other.0),
            false => text::fold(&self.0) == text::fold(&other.0),
        }
    }
}

impl TryFrom<String> for Name {
    type Error = String;

    fn try_from(stored: String) -> Result<Self, String> {
        Self::parse(&stored).map_err(|error| error.message)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct TaskKey {
    pub project: Name,
    pub group: Name,
    pub task: Name,
}

/// A task as a person types it, perhaps without its project and group.
pub struct TypedKey {
    pub project: Option<Name>,
    pub group: Option<Name>,
    pub task: Name,
}

impl TypedKey {
    pub fn parse(typed: &str) -> Result<Self> {
        let mut parts = typed.rsplitn(3, ':').map(Name::parse);
        let task = parts.next().unwrap_or_else(|| Name::parse(""))?;
        let group = parts.next().transpose()?;
        Ok(Self { project: parts.next().transpose()?, group, task })
    }

    pub fn matches(&self, key: &TaskKey) -> bool {
        self.task == key.task
            && self.group.as_ref().is_none_or(|group| *group == key.group)
            && self.project.as_ref().is_none_or(|project| *project == key.project)
    }
}

impl TaskKey {
    pub fn parse(typed: &str) -> Result<Self> {
        match TypedKey::parse(typed)? {
            TypedKey { project: Some(project), group: Some(group), task } => {
                Ok(Self { project, group, task })
            }
            _ => {
                Err(Error::new("invalid-name", format!("{typed:?} is not a whole key, project:group:task.")))
            }
        }
    }

    /// The project-relative path of a file of this task.
    pub fn path(&self, file: &str) -> String {
        format!(".okstra/tasks/{}/{}/{file}", self.group, self.task)
    }

    pub fn shell_word(&self) -> String {
        text::shell_word(&self.to_string())
    }

    /// An `okstra discussion` command about this task, ready to paste.
    pub fn command(&self, verb: &str, flags: impl AsRef<str>) -> String {
        format!("okstra discussion {verb} {} {}", self.shell_word(), flags.as_ref()).trim_end().into()
    }

    pub fn revision_id(&self, sequence: u32) -> String {
        format!("{self}/revision-{sequence:03}")
    }
}

impl fmt::Display for TaskKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}:{}", self.project, self.group, self.task)
    }
}

impl From<TaskKey> for String {
    fn from(key: TaskKey) -> Self {
        key.to_string()
    }
}

impl TryFrom<String> for TaskKey {
    type Error = String;

    fn try_from(stored: String) -> Result<Self, String> {
        Self::parse(&stored).map_err(|error| error.message)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_one_in_nfc_and_nfd_and_distinct_otherwise() {
        let name = |typed: &str| Name::parse(typed).unwrap();
        assert_eq!(name(&"결제-한도".nfd().collect::<String>()).as_str(), "결제-한도");
        assert_eq!(name("API"), name("api"));
        assert_ne!(name("결제"), name("한도"));
    }

    #[test]
    fn what_cannot_be_a_folder_is_refused() {
        for typed in
            ["", "..", "a/b", "a,b", "a b", "a\tb", "a\0", ".git", "a::b", "a:b:c:d", &"x".repeat(121)]
        {
            assert_eq!(TypedKey::parse(typed).err().unwrap().code, "invalid-name", "{typed}");
        }
    }

    #[test]
    fn a_hint_quotes_a_key_that_a_shell_would_expand() {
        let key = TaskKey::parse("shop:main:$(x)").unwrap();
        assert_eq!(key.command("status", ""), "okstra discussion status 'shop:main:$(x)'");
    }
}
