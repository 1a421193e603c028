//! How the user has filed a task: under which name, and whether it is discarded.

use super::io::Folder;
use crate::base::error::{Error, OkUnlessIo, Result};
use crate::base::text;
use crate::model::{FORMAT, Filing};

pub const FILE: &str = "filing.json";

impl Filing {
    pub fn read(task_folder: &Folder) -> Result<Self> {
        let name_the_remedy = |error: Error| {
            match error.code.as_str() {
            "damaged" => Error::damaged(error.message).hint(format!(
                "It holds only the task's name and whether it is discarded. Run `okstra discussion repair` after a \
                 merge, and otherwise: rm {}",
                text::shell_word(&task_folder.shown(FILE))
            )),
            _ => error,
        }
        };
        Ok(task_folder.json(FILE).map_err(name_the_remedy)?.unwrap_or_default())
    }

    /// A damaged file must not lock the user out of a task, so it counts as none. `okstra status` reports it.
    pub fn read_if_sound(task_folder: &Folder) -> Result<Self> {
        Ok(Self::read(task_folder).ok_unless_io()?.unwrap_or_default())
    }

    pub fn save(&mut self, task_folder: &Folder) -> Result<()> {
        self.format = FORMAT;
        task_folder.replace_json(FILE, self)
    }
}
