//! Task keys and follow-up labels. They become folder names, and are compared in NFC without case.

use std::fmt;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::{Invalid, text};

/// Two names and a suffix must fit the 255 bytes of a file name.
const NAME_LIMIT: usize = 120;

/// One part of a task key, or a label.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Name(String);

impl Name {
    pub fn parse(typed: &str) -> Result<Self, Invalid> {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-';
        // Nearly every name is such a one, and a store holds thousands.
        if (1..=NAME_LIMIT).contains(&typed.len()) && typed.bytes().all(is_plain) && !typed.starts_with('-') {
            return Ok(Self(typed.into()));
        }
        let name: String = typed.nfc().take(NAME_LIMIT + 1).collect();
        let forbidden = |character: char| character.is_control() || r#"/\:<>"|?*"#.contains(character);
        let faults = [
            (name.is_empty(), "it is empty"),
            (name.len() > NAME_LIMIT, "it is over the limit of 120 bytes"),
            (name.contains(char::is_whitespace), "it holds whitespace"),
            (name.contains(','), "it holds a comma, and only one name fits here"),
            (name.starts_with(['.', '-']), "it starts with a dot or a dash"),
            (name.contains(forbidden), "it holds a character that a folder's name cannot"),
        ];
        let Some((_, fault)) = faults.into_iter().find(|(applies, _)| *applies) else {
            return Ok(Self(name));
        };
        Err(Invalid::new("invalid-name", format!("{name:?} cannot name a task or a follow-up: {fault}."))
            .hint("Use letters of any script, digits and dashes, as in rate-limits."))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whatever its letter case and Unicode form.
    pub fn is(&self, other: &str) -> bool {
        if self.0.is_ascii() && other.is_ascii() {
            self.0.eq_ignore_ascii_case(other)
        } else {
            text::fold(&self.0) == text::fold(other)
        }
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.is(&other.0)
    }
}

impl TryFrom<String> for Name {
    type Error = Invalid;

    fn try_from(stored: String) -> Result<Self, Invalid> {
        Self::parse(&stored)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// A task's identity, which records, revisions and pins hold for ever.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct TaskKey {
    pub project: Name,
    pub group: Name,
    pub task: Name,
    /// What the user has renamed the task to, where that is known. It is no part of the key: only commands and
    /// headings use it.
    renamed_to: Option<Name>,
}

impl PartialEq for TaskKey {
    fn eq(&self, other: &Self) -> bool {
        (&self.project, &self.group, &self.task) == (&other.project, &other.group, &other.task)
    }
}

/// A task as a person types it, perhaps without its project and group.
pub struct TypedKey {
    pub project: Option<Name>,
    pub group: Option<Name>,
    pub task: Name,
}

impl TypedKey {
    pub fn parse(typed: &str) -> Result<Self, Invalid> {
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
    pub fn new(project: Name, group: Name, task: Name) -> Self {
        Self { project, group, task, renamed_to: None }
    }

    pub fn named(self, name: Option<Name>) -> Self {
        Self { renamed_to: name, ..self }
    }

    /// Whether the two are one task of a store. Their projects may differ, since a task keeps the id that it began under.
    pub fn has_place_of(&self, other: &Self) -> bool {
        (&self.group, &self.task) == (&other.group, &other.task)
    }

    /// The name that the task has today.
    pub fn name(&self) -> &Name {
        self.renamed_to.as_ref().unwrap_or(&self.task)
    }

    /// The key with today's name in it, which finds the task too.
    pub fn shown(&self) -> String {
        format!("{}:{}:{}", self.project, self.group, self.name())
    }

    pub fn parse(typed: &str) -> Result<Self, Invalid> {
        match TypedKey::parse(typed)? {
            TypedKey { project: Some(project), group: Some(group), task } => {
                Ok(Self::new(project, group, task))
            }
            _ => Err(Invalid::new(
                "invalid-name",
                format!("{typed:?} is not a whole key, project:group:task."),
            )),
        }
    }

    /// The project-relative path of a file of this task.
    pub fn path(&self, file: &str) -> String {
        format!(".okstra/tasks/{}/{}/{file}", self.group, self.task)
    }

    pub fn shell_word(&self) -> String {
        text::shell_word(&self.shown())
    }

    /// An `okstra discussion` command about this task, ready to paste.
    pub fn command(&self, verb: &str, flags: impl AsRef<str>) -> String {
        format!("okstra discussion {verb} {} {}", self.shell_word(), flags.as_ref()).trim_end().into()
    }

    /// The command that goes on with this discussion in a terminal.
    pub fn discuss_command(&self) -> String {
        format!("okstra discuss --task {}", self.shell_word())
    }

    /// A command of the task's lifecycle, such as `okstra run` or `okstra plan show`, ready to paste.
    pub fn lifecycle_command(&self, verb: &str, flags: impl AsRef<str>) -> String {
        format!("okstra {verb} {} {}", self.shell_word(), flags.as_ref()).trim_end().into()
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
    type Error = Invalid;

    fn try_from(stored: String) -> Result<Self, Invalid> {
        Self::parse(&stored)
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
