//! `discussion status` with the rules compiled natively, for the benchmark to hold the component against.
//! Usage: `status TASK_FOLDER TASK_KEY`.

use std::any::Any;
use std::fs::File;
use std::io::{ErrorKind, Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::rc::Rc;

use okstra_discussion::base::error::{Error, Result};
use okstra_discussion::base::wit::{Call, MemoryEntry, Scope, ToolOutput};
use okstra_discussion::discussion::views;
use okstra_discussion::model::Versioned;
use okstra_discussion::store::io::{Files, Host, compact};

struct ReadOnly(PathBuf);

fn denied<T>() -> Result<T> {
    Err(Error::new("denied", "This host only reads."))
}

impl Host for ReadOnly {
    fn open(&self, _: &Scope) -> Result<Rc<dyn Files>> {
        Ok(Rc::new(Self(self.0.clone())))
    }

    fn lock(&self) -> Result<Box<dyn Any>> {
        denied()
    }

    fn memory_add(&self, _: &MemoryEntry) -> Result<ToolOutput> {
        denied()
    }
}

impl Files for ReadOnly {
    fn read(&self, path: &str, offset: u64, limit: u32) -> Result<Option<(Vec<u8>, u64)>> {
        let read = || {
            let (mut file, mut bytes) = (File::open(self.0.join(path))?, Vec::new());
            file.seek(SeekFrom::Start(offset))?;
            (&file).take(limit.into()).read_to_end(&mut bytes)?;
            Ok(Some((bytes, file.metadata()?.len())))
        };
        read().or_else(|cause: std::io::Error| match cause.kind() {
            ErrorKind::NotFound => Ok(None),
            _ => Err(Error::new("io", cause.to_string())),
        })
    }

    fn entries(&self, _: &str) -> Result<Vec<String>> {
        denied()
    }

    fn append(&self, _: &str, _: &str) -> Result<()> {
        denied()
    }

    fn truncate(&self, _: &str, _: u64) -> Result<()> {
        denied()
    }

    fn create(&self, _: &str, _: &[u8]) -> Result<bool> {
        denied()
    }

    fn replace(&self, _: &str, _: &str, _: bool) -> Result<()> {
        denied()
    }

    fn rename(&self, _: &str, _: &str) -> Result<()> {
        denied()
    }
}

fn main() -> Result<()> {
    let [_, folder, task] = Vec::from_iter(std::env::args())
        .try_into()
        .map_err(|_| Error::new("usage", "status TASK_FOLDER TASK_KEY"))?;
    let call = Call { task, now: String::new(), run: None, user_name: None };
    println!("{}", compact(&Versioned::new(views::status(&ReadOnly(folder.into()), &call)?)));
    Ok(())
}
