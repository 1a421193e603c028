//! The files that an agent reads and writes through its client.
//!
//! okstra does this outside the sandbox, so every path is opened below a folder's handle, which no symlink can leave.

use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use agent_client_protocol::Error;
use agent_client_protocol::v1::schema::{
    self, ReadTextFileRequest, ReadTextFileResponse, WriteTextFileRequest, WriteTextFileResponse,
};
use cap_fs_ext::OpenOptionsSyncExt;
use cap_std::ambient_authority;
use cap_std::fs::{Dir, File, OpenOptions};

use super::turn::Turn;
use crate::workers::launch::Context;
use crate::workers::places::real_path;

const FILE_LIMIT: usize = 16 << 20;
/// The answers wait in memory for as long as the agent does not read them.
const ATTEMPT_LIMIT: usize = 256 << 20;

pub struct Files {
    working_folder: PathBuf,
    /// The project, or the executor's whole worktree, and the attempt's private folder.
    roots: Vec<(PathBuf, Dir)>,
    is_for_the_executor: bool,
    bytes_served: AtomicUsize,
}

impl Files {
    pub fn of(context: &Context) -> io::Result<Self> {
        let working_folder = context.places.working_folder.clone();
        let source = context.job.building.map_or(working_folder.as_path(), |building| building.worktree);
        let open =
            |root: &Path| Ok((root.canonicalize()?, Dir::open_ambient_dir(root, ambient_authority())?));
        let roots = [source, context.scratch].into_iter().map(open).collect::<io::Result<_>>()?;
        Ok(Self { working_folder, roots, is_for_the_executor: context.is_executor(), bytes_served: 0.into() })
    }

    pub fn is_for_the_executor(&self) -> bool {
        self.is_for_the_executor
    }

    pub fn may_write(&self, path: &Path) -> bool {
        self.is_for_the_executor && self.locate(path).is_some()
    }

    fn locate(&self, path: &Path) -> Option<(&Dir, PathBuf)> {
        let path = real_path(&self.working_folder.join(path));
        self.roots.iter().find_map(|(root, folder)| Some((folder, path.strip_prefix(root).ok()?.into())))
    }

    pub fn read(
        &self,
        request: &ReadTextFileRequest,
        turn: &mut Turn,
    ) -> Result<ReadTextFileResponse, Error> {
        let path = &request.path;
        let Some((folder, inside)) = self.locate(path) else {
            return Err(refusal(turn, "read", path, "it is outside the project"));
        };
        let text = read_text(folder, &inside).map_err(|cause| io_error(path, &cause))?;
        let skipped = request.line.unwrap_or(1).saturating_sub(1) as usize;
        let most = request.limit.map_or(usize::MAX, |limit| limit as usize);
        let lines: String = text.split_inclusive('\n').skip(skipped).take(most).collect();
        let size_as_json = serde_json::to_string(&lines)?.len();
        if self.bytes_served.fetch_add(size_as_json, Ordering::Relaxed) + size_as_json > ATTEMPT_LIMIT {
            return Err(refusal(turn, "read", path, "this attempt has read 256 MiB"));
        }
        Ok(ReadTextFileResponse::new(lines))
    }

    pub fn write(
        &self,
        request: &WriteTextFileRequest,
        turn: &mut Turn,
    ) -> Result<WriteTextFileResponse, Error> {
        let path = &request.path;
        if !self.is_for_the_executor {
            return Err(refusal(turn, "write", path, "this worker only reads"));
        }
        let Some((folder, inside)) = self.locate(path) else {
            return Err(refusal(turn, "write", path, "it is outside the worktree"));
        };
        write_text(folder, &inside, &request.content).map_err(|cause| io_error(path, &cause))?;
        Ok(WriteTextFileResponse::new())
    }
}

/// Text in another encoding is refused, since the agent would write it back damaged.
fn read_text(folder: &Dir, path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    open_file(folder, path, OpenOptions::new().read(true))?
        .take(FILE_LIMIT as u64 + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() > FILE_LIMIT {
        return Err(io::Error::other("it is over 16 MiB"));
    }
    String::from_utf8(bytes).map_err(|_| io::Error::other("it is not UTF-8 text"))
}

fn write_text(folder: &Dir, path: &Path, text: &str) -> io::Result<()> {
    path.parent().map(|parent| folder.create_dir_all(parent)).transpose()?;
    open_file(folder, path, OpenOptions::new().write(true).create(true).truncate(true))?
        .write_all(text.as_bytes())
}

/// Opening a named pipe in the usual way would stop okstra, and its deadline too.
fn open_file(folder: &Dir, path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    let file = folder.open_with(path, options.nonblock(true))?;
    if file.metadata()?.is_file() { Ok(file) } else { Err(io::Error::other("it is not a file")) }
}

fn refusal(turn: &mut Turn, verb: &str, path: &Path, why: &str) -> Error {
    turn.refuse(format!("{verb} {}: {why}", path.display()));
    let message = format!("You may not {verb} {}: {why}.", path.display());
    Error::new(Error::invalid_params().code.value(), message)
}

/// Agents read a file before they create it, and tell a missing one by the protocol's own code.
fn io_error(path: &Path, cause: &io::Error) -> Error {
    match cause.kind() {
        ErrorKind::NotFound => schema::Error::resource_not_found(Some(path.display().to_string())).into(),
        _ => Error::new(Error::internal_error().code.value(), format!("{}: {cause}", path.display())),
    }
}
