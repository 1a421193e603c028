//! Refusals and failures, in the one shape that crosses to a host.

pub use crate::bindings::okstra::discussion::types::Error;

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.into(), message: message.into(), hints: Vec::new() }
    }

    pub fn damaged(message: impl Into<String>) -> Self {
        Self::new("damaged", message)
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hints.push(hint.into());
        self
    }
}

pub trait Tolerant<T> {
    /// None for a refusal or for damage. A disk that failed says nothing about a file, so that stays an error.
    fn if_sound(self) -> Result<Option<T>>;
}

impl<T> Tolerant<T> for Result<T> {
    fn if_sound(self) -> Result<Option<T>> {
        match self {
            Err(error) if error.code == "io" => Err(error),
            other => Ok(other.ok()),
        }
    }
}

/// Declares a closed set of words: an enum inside the rules, and a string in files and at the boundary.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident, $what:literal { $($case:ident = $word:literal),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        pub enum $name {
            $(#[serde(rename = $word)] $case),+
        }

        impl $name {
            pub const WORDS: &[&str] = &[$($word),+];
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.write_str(match self { $(Self::$case => $word),+ })
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::error::Error;

            fn from_str(typed: &str) -> $crate::error::Result<Self> {
                $(if typed.trim().eq_ignore_ascii_case($word) { return Ok(Self::$case); })+
                let choices = [$($word),+].join(", ");
                Err($crate::error::Error::new("usage", format!("{typed:?} is not {}. Choose from: {choices}.", $what)))
            }
        }
    };
}
pub(crate) use words;
