//! What a file is for, judged by its path.

use super::words::{self, listed};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    Code,
    Test,
    Example,
    Setting,
    Documentation,
    Changelog,
    Licence,
    /// Markup, translations, data and whatever else has no known kind.
    Other,
}

const CODE: &str = "rs c h cc cpp cxx hh hpp m mm go py pyi pyx rb js jsx mjs cjs ts tsx mts cts vue svelte astro java kt kts \
    scala groovy cs fs vb swift dart php pl pm lua r jl ex exs erl hs ml clj el lisp zig nim sh bash zsh fish ps1 tcl vim sql \
    proto graphql wit y l sol cu v sv f90 asm s";
const SETTINGS: &str = "toml yaml yml json jsonc json5 ini cfg conf config properties xml plist gradle tf hcl nix cmake mk am ac";
const SETTING_STEMS: &str =
    "makefile dockerfile containerfile justfile gemfile procfile cmakelists requirements";
const PROSE: &str = "md mdx markdown rst txt adoc org tex pod rdoc 1 3 5 7 8";

impl Role {
    pub fn of(path: &str) -> Self {
        let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        let name_words: Vec<String> = words::identifiers(stem).flat_map(words::split).collect();
        let (folders, stem, extension) =
            (folders.to_lowercase(), stem.to_lowercase(), extension.to_lowercase());
        let under = |list| folders.split('/').any(|folder| listed(list, folder));
        let is_code = listed(CODE, &extension);
        let named_as_test = match name_words.as_slice() {
            [first, ..] if listed("test tests conftest", first) => true,
            [_, .., last] => listed("test tests spec", last),
            _ => false,
        };
        if !is_code
            && listed("changelog changes history news releasenotes release-notes 00-releasenotes", &stem)
        {
            Self::Changelog
        } else if !is_code && name_words.first().is_some_and(|word| listed("license licence copying", word)) {
            Self::Licence
        } else if under("test tests __tests__ testdata fixtures e2e")
            || (is_code && (named_as_test || under("spec")))
        {
            Self::Test
        } else if listed(SETTING_STEMS, &stem) && !listed(CODE, &extension) && extension != "md" {
            Self::Setting
        } else if listed(PROSE, &extension) || (stem == "readme" && !is_code) {
            Self::Documentation
        } else if is_example(&folders) {
            Self::Example
        } else if is_code {
            Self::Code
        } else if under("doc docs man") {
            Self::Documentation
        } else if (listed(SETTINGS, &extension) && !under("locale locales i18n")) || stem.is_empty() {
            Self::Setting
        } else {
            Self::Other
        }
    }

    /// Tests and manuals repeat a subject's words more than the code does, yet the change starts in the code.
    pub fn weight(self) -> f64 {
        match self {
            Self::Code => 1.0,
            Self::Setting => 0.65,
            Self::Test | Self::Example | Self::Documentation | Self::Other => 0.55,
            Self::Changelog | Self::Licence => 0.3,
        }
    }
}

/// `com/example` is a package name, so folders below a source root do not count.
fn is_example(folders: &str) -> bool {
    let mut outer = folders.split('/').take_while(|folder| !listed("src com org", folder));
    outer.any(|folder| listed("example examples samples demo demos benches benchmarks", folder))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_tells_the_role() {
        for (role, paths) in [
            (Role::Code, "src/latest.rs src/history.go src/spec.rs src/main/java/com/example/Pay.java"),
            (Role::Test, "tests/a.rs pay_test.go test_pay.py src/PayTest.java pay.spec.ts spec/pay.rb"),
            (Role::Example, "examples/pay.rs"),
            (Role::Setting, "config/app.yml Makefile CMakeLists.txt .eslintrc"),
            (Role::Documentation, "README spec/pay.md docs/index.html tmux.1"),
            (Role::Changelog, "CHANGELOG.md docs/news.rst"),
            (Role::Licence, "LICENSE-MIT COPYING"),
            (Role::Other, "templates/pay.html locales/ko.json"),
        ] {
            paths.split(' ').for_each(|path| assert_eq!(Role::of(path), role, "{path}"));
        }
    }
}
