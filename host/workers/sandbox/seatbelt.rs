//! macOS's `sandbox-exec`.

use std::ffi::OsString;
use std::path::PathBuf;

const PROFILE: &str = r#"(version 1) (allow default) (deny file-write*)
(allow file-write* (literal "/dev/null") (literal "/dev/zero") (literal "/dev/dtracehelper") (subpath "/dev/fd"))"#;

/// Paths go in as parameters, so that no file name is read as part of the profile.
pub fn prefix(writable: &[PathBuf]) -> Vec<OsString> {
    let mut words = vec!["/usr/bin/sandbox-exec".into()];
    let mut profile = PROFILE.to_owned();
    for (index, path) in writable.iter().enumerate() {
        profile += &format!("\n(allow file-write* (subpath (param \"W{index}\")))");
        let mut definition = OsString::from(format!("-DW{index}="));
        definition.push(path);
        words.push(definition);
    }
    words.extend(["-p".into(), profile.into(), "--".into()]);
    words
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_path_never_enters_the_profile() {
        let words = super::prefix(&["/a\") (allow default".into()]);
        assert_eq!(words[1], "-DW0=/a\") (allow default");
        assert!(words[3].to_string_lossy().ends_with("\n(allow file-write* (subpath (param \"W0\")))"));
    }
}
