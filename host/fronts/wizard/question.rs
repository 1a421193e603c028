//! One question of the wizard, and how a typed answer is read.

use serde::Serialize;

use crate::base::error::{Error, Result};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct WizardQuestion {
    pub id: &'static str,
    pub prompt: &'static str,
    pub options: Vec<Choice>,
    /// What an empty answer means.
    pub default: Option<String>,
    /// What may be typed in place of an option.
    pub free_text: Option<&'static str>,
}

#[derive(Serialize)]
pub struct Choice {
    pub value: String,
    pub label: String,
}

impl Choice {
    pub fn new(value: impl Into<String>, label: impl Into<String>) -> Self {
        Self { value: value.into(), label: label.into() }
    }
}

impl WizardQuestion {
    pub(super) fn new(id: &'static str, prompt: &'static str, options: Vec<Choice>) -> Self {
        let default = options.first().map(|first| first.value.clone());
        Self { id, prompt, options, default, free_text: None }
    }

    pub(super) fn or_typed(self, what: &'static str) -> Self {
        Self { free_text: Some(what), ..self }
    }

    pub(super) fn preferring(self, value: Option<String>) -> Self {
        Self { default: value.or(self.default), ..self }
    }

    /// Each option's number, and its line.
    pub fn rows(&self) -> impl Iterator<Item = (String, String)> {
        (1..)
            .zip(&self.options)
            .map(|(number, it)| (format!("{number}."), format!("{}: {}", it.value, it.label)))
    }

    pub fn how_to_answer(&self) -> String {
        let number = (!self.options.is_empty()).then_some("a number");
        let ways: Vec<_> = number.into_iter().chain(self.free_text).collect();
        let default = self.options.iter().position(|it| Some(&it.value) == self.default.as_ref());
        let default = default.map(|index| format!(" The default is {}.", index + 1)).unwrap_or_default();
        format!("Give {}.{default}", ways.join(", or "))
    }

    fn read(&self, typed: &str) -> Result<String> {
        let typed = typed.trim();
        let named = self.options.iter().find(|it| it.value.to_lowercase() == typed.to_lowercase());
        let value = match typed.parse::<usize>() {
            _ if typed.is_empty() => self.default.clone(),
            Ok(number) if !self.options.is_empty() => {
                number.checked_sub(1).and_then(|index| self.options.get(index)).map(|it| it.value.clone())
            }
            _ => named.map(|it| it.value.clone()).or(self.free_text.map(|_| typed.into())),
        };
        value.ok_or_else(|| {
            Error::new("invalid-choice", format!("{typed:?} does not answer {:?}", self.prompt))
                .hint(self.how_to_answer())
        })
    }
}

pub enum Halt {
    Unanswered(WizardQuestion),
    Refused(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

pub struct Answers<'a> {
    typed: &'a [String],
    pub taken: Vec<String>,
}

impl<'a> Answers<'a> {
    pub fn new(typed: &'a [String]) -> Self {
        Self { typed, taken: Vec::new() }
    }

    pub fn to(&mut self, question: WizardQuestion) -> Result<String, Halt> {
        let Some(typed) = self.typed.get(self.taken.len()) else { return Err(Halt::Unanswered(question)) };
        let value = question.read(typed)?;
        self.taken.push(value.clone());
        Ok(value)
    }

    /// An answer too many means that the others went to the wrong questions, so nothing is prepared.
    pub fn last(&mut self, question: WizardQuestion) -> Result<String, Halt> {
        let (value, asked, given) = (self.to(question)?, self.taken.len(), self.typed.len());
        if given > asked {
            return Err(Error::usage(format!(
                "The wizard has {asked} questions here, and got {given} answers."
            ))
            .into());
        }
        Ok(value)
    }
}
