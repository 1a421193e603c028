//! Where the zip goes. It appears whole, only its owner can read it, and it replaces a file only when asked to.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::Request;
use crate::base::error::{Error, Result};

pub struct Destination {
    path: PathBuf,
    replace: bool,
}

/// A refusal comes here, before the work of packing.
pub fn destination(request: &Request, home: &Path) -> Result<Destination> {
    let named = request.output.map(|typed| std::path::absolute(typed).map_err(Error::io("find", typed)));
    let is_a_folder = |path: &Path| path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/");
    let path = match named.transpose()? {
        None => unused_name_in(&home.join("error-zips")),
        Some(folder) if is_a_folder(&folder) => unused_name_in(&folder),
        Some(file) => file,
    };
    let is_a_zip = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("zip"));
    match path.symlink_metadata() {
        Ok(found) if !(found.is_file() && is_a_zip) => {
            let message = format!("{} exists and is not a zip file, so it is not replaced.", path.display());
            Err(Error::new("invalid-output", message).hint("Name another file with --output."))
        }
        Ok(_) if !request.replace => Err(taken(&path)),
        _ => Ok(Destination { path, replace: request.replace }),
    }
}

fn unused_name_in(folder: &Path) -> PathBuf {
    let stem = format!("okstra-error-{}", Timestamp::now().strftime("%Y%m%d-%H%M%S"));
    let (mut path, mut number) = (folder.join(format!("{stem}.zip")), 1);
    while path.symlink_metadata().is_ok() {
        number += 1;
        path = folder.join(format!("{stem}-{number}.zip"));
    }
    path
}

fn taken(path: &Path) -> Error {
    Error::new("output-exists", format!("{} exists.", path.display()))
        .hint("Name another file with --output, or add --replace.")
}

impl Destination {
    pub fn write(self, bytes: &[u8]) -> Result<PathBuf> {
        let folder = self.path.parent().unwrap_or(&self.path);
        let written = || -> io::Result<tempfile::NamedTempFile> {
            fs::create_dir_all(folder)?;
            let create = |path: &Path| File::options().write(true).create_new(true).mode(0o600).open(path);
            let mut file = tempfile::Builder::new().make_in(folder, create)?;
            file.write_all(bytes).map(|()| file)
        };
        let cannot_write =
            |cause| Error::io("write", &self.path)(cause).hint("Name another place with --output.");
        let file = written().map_err(cannot_write)?;
        let moved = if self.replace { file.persist(&self.path) } else { file.persist_noclobber(&self.path) };
        match moved.map_err(io::Error::from) {
            Ok(_) => Ok(self.path),
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => Err(taken(&self.path)),
            Err(cause) => Err(cannot_write(cause)),
        }
    }
}
