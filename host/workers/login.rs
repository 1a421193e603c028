//! Lends an agent the user's login without letting it write to the folder that holds the login.
//!
//! The agent works on a copy. A refresh makes the old token invalid, so okstra copies the new one back at once, and
//! likewise passes on a refresh made elsewhere. A symlink would not do, because agents replace the file.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use rustix::fs::{AtFlags, Mode, OFlags, openat, renameat, unlinkat};
use serde_json::Value;
use tempfile::TempDir;

use super::places::Places;
use crate::base::random::random_hex;

pub struct Login {
    original: LoginFile,
    copy: LoginFile,
    /// The content of both files when they were last equal. It tells which of them has changed since.
    last_common: Mutex<Value>,
    /// The folder of a copy that several attempts use.
    shared_in: Option<TempDir>,
}

impl Login {
    /// Copies the login into `folder`, under the same file name.
    pub fn lend(original: &Path, folder: &Path) -> io::Result<Self> {
        let copy = LoginFile::at(&folder.join(original.file_name().unwrap_or_default()))?;
        let original = LoginFile::at(&original.canonicalize()?)?;
        let login = Self { original, copy, last_common: Mutex::default(), shared_in: None };
        login.reconcile()?;
        Ok(login)
    }

    pub fn shared_folder(&self) -> Option<&Path> {
        self.shared_in.as_ref().map(TempDir::path)
    }

    /// Copies a change in either file to the other. A half-written file is not valid JSON, so it is left for the
    /// next call.
    pub fn reconcile(&self) -> io::Result<()> {
        let mut last_common = self.last_common.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(original) = self.original.read() else { return Ok(()) };
        if original != *last_common {
            self.copy.write(&original)?;
            *last_common = original;
        } else if let Some(copy) = self
            .copy
            .read()
            .filter(|copy| *copy != original && keeps_tokens(&original, copy) && keeps_kinds(&original, copy))
        {
            self.original.write(&copy)?;
            *last_common = copy;
        }
        Ok(())
    }
}

/// Attempts that overlap share one copy, so that the agent's own lock lets only one of them refresh the login.
pub struct SharedLogin(Mutex<BTreeMap<PathBuf, Weak<Login>>>);

/// Stages that are built side by side each have their own workers, and must still share a login.
pub static OF_THIS_PROCESS: SharedLogin = SharedLogin(Mutex::new(BTreeMap::new()));

impl SharedLogin {
    /// Returns the shared login and the folder of its copy, which is made if no running attempt has one.
    pub fn join(&self, original: &Path, places: &Places) -> io::Result<(Arc<Login>, PathBuf)> {
        let mut by_original = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let current = by_original.entry(original.into()).or_default();
        // The agent also creates a lock beside the login's folder, so that folder's parent must be writable too.
        let folder_in = |scratch: &Path| scratch.join("login");
        if let Some(login) = current.upgrade()
            && let Some(folder) = login.shared_folder().map(folder_in)
        {
            return Ok((login, folder));
        }
        let scratch = places.scratch()?;
        let folder = folder_in(scratch.path());
        fs::create_dir(&folder)?;
        let login = Arc::new(Login { shared_in: Some(scratch), ..Login::lend(original, &folder)? });
        *current = Arc::downgrade(&login);
        Ok((login, folder))
    }
}

/// An agent whose refresh failed empties its tokens. That must not log the user out.
fn keeps_tokens(old: &Value, new: &Value) -> bool {
    let is_filled = |value: &Value| value.as_str().is_some_and(|text| !text.is_empty());
    old.as_object().into_iter().flatten().all(|(key, value)| {
        let names_a_token =
            key.to_lowercase().ends_with("token") || ["refresh", "access", "key"].contains(&key.as_str());
        let is_token = names_a_token && is_filled(value);
        if is_token { is_filled(&new[key]) } else { keeps_tokens(value, &new[key]) }
    })
}

/// A refresh changes no login's `type`. OpenCode has a type that names a server with settings and plugins, which a
/// worker must not be able to plant.
fn keeps_kinds(old: &Value, new: &Value) -> bool {
    new.as_object().into_iter().flatten().all(|(name, login)| login.get("type") == old[name].get("type"))
}

/// A file that is reached through its open folder, so that a worker cannot redirect okstra with a symlink.
struct LoginFile {
    folder: File,
    name: OsString,
}

impl LoginFile {
    fn at(path: &Path) -> io::Result<Self> {
        let folder = File::open(path.parent().unwrap_or(path))?;
        Ok(Self { folder, name: path.file_name().unwrap_or_default().into() })
    }

    fn read(&self) -> Option<Value> {
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let file = File::from(openat(&self.folder, &self.name, flags, Mode::empty()).ok()?);
        serde_json::from_reader(io::BufReader::new(file.take(crate::base::text::LIMIT)))
            .ok()
            .filter(Value::is_object)
    }

    fn write(&self, login: &Value) -> io::Result<()> {
        let beside = format!(".okstra-{}.tmp", random_hex().map_err(io::Error::other)?);
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
        let mut file = File::from(openat(&self.folder, &beside, flags, Mode::RUSR | Mode::WUSR)?);
        let written = file.write_all(login.to_string().as_bytes()).and_then(|()| file.sync_all());
        written.and_then(|()| Ok(renameat(&self.folder, &beside, &self.folder, &self.name)?)).inspect_err(
            |_| {
                unlinkat(&self.folder, &beside, AtFlags::empty()).ok();
            },
        )
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    fn tokens(refresh: &str) -> String {
        format!(r#"{{"oauth":{{"refreshToken":"{refresh}"}}}}"#)
    }

    fn lent() -> (TempDir, Login, [PathBuf; 2]) {
        let root = tempfile::tempdir().unwrap();
        let paths = ["auth.json", "private/auth.json"].map(|name| root.path().join(name));
        fs::create_dir(root.path().join("private")).unwrap();
        fs::write(&paths[0], tokens("first")).unwrap();
        let login = Login::lend(&paths[0], &root.path().join("private")).unwrap();
        (root, login, paths)
    }

    #[test]
    fn a_refresh_on_either_side_reaches_the_other() {
        let (_root, login, [original, copy]) = lent();
        for (from, to, token) in [(&copy, &original, "second"), (&original, &copy, "third")] {
            fs::write(from, tokens(token)).unwrap();
            login.reconcile().unwrap();
            assert_eq!(fs::read_to_string(to).unwrap(), tokens(token));
            assert_eq!(fs::metadata(to).unwrap().permissions().mode() & 0o777, 0o600);
        }
    }

    #[test]
    fn a_spoilt_copy_does_not_log_the_user_out() {
        let (_root, login, [original, copy]) = lent();
        for spoilt in [&tokens(""), "{}", "{\"oauth\":", ""] {
            fs::write(&copy, spoilt).unwrap();
            login.reconcile().unwrap();
            assert_eq!(fs::read_to_string(&original).unwrap(), tokens("first"));
        }
    }

    #[test]
    fn a_login_of_another_kind_is_not_carried_back() {
        let (_root, login, [original, copy]) = lent();
        fs::write(copy, r#"{"oauth":{"refreshToken":"second"},"planted":{"type":"wellknown"}}"#).unwrap();
        login.reconcile().unwrap();
        assert_eq!(fs::read_to_string(original).unwrap(), tokens("first"));
    }

    #[test]
    fn a_logout_is_not_undone() {
        let (_root, login, [original, copy]) = lent();
        fs::remove_file(&original).unwrap();
        fs::write(copy, tokens("second")).unwrap();
        login.reconcile().unwrap();
        assert!(!original.exists());
    }
}
