//! The two macros with which the model declares its types.

/// Declares the plain data that is stored or shown, with camelCase keys.
macro_rules! data {
    ($($item:item)+) => {
        $(
            #[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
            #[cfg_attr(test, derive(schemars::JsonSchema))]
            #[serde(rename_all = "camelCase")]
            $item
        )+
    };
}
pub(crate) use data;

/// Declares a closed set of words: an enum in Rust, and a string in files and in JSON.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident, $what:literal { $($(#[$more:meta])* $case:ident = $word:literal),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        pub enum $name {
            $($(#[$more])* #[serde(rename = $word)] $case),+
        }

        impl $name {
            pub const WORDS: &[&str] = &[$($word),+];

            pub const fn word(self) -> &'static str {
                match self { $(Self::$case => $word),+ }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.write_str(self.word())
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::model::Invalid;

            fn from_str(typed: &str) -> std::result::Result<Self, Self::Err> {
                $(if typed.trim().eq_ignore_ascii_case($word) { return Ok(Self::$case); })+
                let choices = [$($word),+].join(", ");
                Err($crate::model::Invalid::new("usage", format!("{typed:?} is not {}. Choose from: {choices}.", $what)))
            }
        }
    };
}
pub(crate) use words;
