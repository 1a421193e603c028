//! Why a text is not a value of one of the model's types.

use std::fmt;

/// The guest and the host each turn this into their own error, with the same code.
#[derive(Debug)]
pub struct Invalid {
    pub code: &'static str,
    pub message: String,
    pub hint: Option<&'static str>,
}

impl Invalid {
    pub fn new(code: &'static str, message: String) -> Self {
        Self { code, message, hint: None }
    }

    pub fn hint(self, hint: &'static str) -> Self {
        Self { hint: Some(hint), ..self }
    }
}

impl fmt::Display for Invalid {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}
