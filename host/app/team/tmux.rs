//! Panes of tmux. Only the user's own pane and okstra's are ever divided or resized, so the rest of a layout stays.

use std::cmp::Reverse;
use std::process::Command;

use super::multiplexer::{Window, ask, trouble, variable};
use crate::base::error::Result;
use crate::home::panes::Address;

/// The server's process id, the time at which it started, and the id of the process in the pane.
const ORIGIN: &str = "#{pid}-#{start_time}-#{pane_pid}";
const GEOMETRY: &str = "#{pane_left} #{pane_top} #{pane_width} #{pane_height} #{window_zoomed_flag}";

/// What the user's pane keeps at least, of the side that is divided.
const USER_COLUMNS: u32 = 80;
const USER_ROWS: u32 = 12;
const LEAST_COLUMNS: u32 = 39;
const LEAST_ROWS: u32 = 5;

pub struct Tmux {
    socket: String,
    users_pane: String,
    panes: Vec<Listed>,
}

#[derive(Default)]
struct Listed {
    id: String,
    origin: String,
    left: u32,
    top: u32,
    columns: u32,
    rows: u32,
    is_in_zoomed_window: bool,
}

/// Where a new pane goes, and its size. One more column or row is taken by the border.
#[derive(Debug, PartialEq)]
enum Split {
    Right { columns: u32 },
    Below { rows: u32 },
}

fn client(socket: &str) -> Command {
    let mut command = Command::new("tmux");
    command.args(["-S", socket]);
    command
}

/// The panes of the window that holds `pane`.
fn list(socket: &str, pane: &str) -> Result<Vec<Listed>> {
    let format = format!("#{{pane_id}} {ORIGIN} {GEOMETRY}");
    let printed = ask(client(socket).args(["list-panes", "-t", pane, "-F", &format]))?;
    Ok(printed.lines().filter_map(Listed::parse).collect())
}

pub fn has(socket: &str, id: &str, origin: &str) -> bool {
    list(socket, id).is_ok_and(|panes| panes.iter().any(|pane| pane.id == id && pane.origin == origin))
}

pub fn close(socket: &str, id: &str, origin: &str) {
    if has(socket, id, origin) {
        let _ = ask(client(socket).args(["kill-pane", "-t", id]));
    }
}

impl Listed {
    fn parse(line: &str) -> Option<Self> {
        let mut words = line.split(' ');
        let (id, origin) = (words.next()?.into(), words.next()?.into());
        let numbers: Vec<u32> = words.map(|word| word.parse().ok()).collect::<Option<_>>()?;
        let [left, top, columns, rows, zoomed] = numbers[..] else { return None };
        Some(Self { id, origin, left, top, columns, rows, is_in_zoomed_window: zoomed == 1 })
    }

    fn split_as_the_users(&self) -> Option<Split> {
        let spare = |size: u32, kept: u32| size.saturating_sub(kept + 1).min(size / 2);
        let (columns, rows) = (spare(self.columns, USER_COLUMNS), spare(self.rows, USER_ROWS));
        if columns >= LEAST_COLUMNS {
            Some(Split::Right { columns })
        } else {
            (rows >= LEAST_ROWS).then_some(Split::Below { rows })
        }
    }

    fn split_as_ours(&self) -> Option<Split> {
        let (columns, rows) = (self.columns.saturating_sub(1) / 2, self.rows.saturating_sub(1) / 2);
        if rows >= LEAST_ROWS {
            Some(Split::Below { rows })
        } else {
            (columns >= LEAST_COLUMNS).then_some(Split::Right { columns })
        }
    }
}

impl Tmux {
    pub fn is_here() -> bool {
        variable("TMUX").is_some()
    }

    pub fn here() -> Result<Self> {
        // It is `SOCKET,PID,SESSION`, and the socket's path may have commas of its own.
        let server = variable("TMUX").unwrap_or_default();
        let parts: Vec<_> = server.rsplitn(3, ',').collect();
        let (&[_, pid, socket], Some(users_pane)) = (&parts[..], variable("TMUX_PANE")) else {
            return Err(trouble("TMUX and TMUX_PANE do not say in which pane okstra runs."));
        };
        let panes = list(socket, &users_pane)?;
        if !panes.iter().all(|pane| pane.origin.split('-').next() == Some(pid)) {
            return Err(trouble("The tmux server in which okstra was started has ended."));
        }
        Ok(Self { socket: socket.into(), users_pane, panes })
    }

    fn find(&self, address: &Address) -> Option<&Listed> {
        let Address::Tmux { id, origin, .. } = address else { return None };
        self.panes.iter().find(|pane| pane.id == *id && pane.origin == *origin)
    }

    fn find_room<'a>(&'a self, ours: &[&'a Listed]) -> Option<(&'a Listed, Split)> {
        // A split would end the zoom that the user has chosen.
        if self.panes.iter().any(|pane| pane.is_in_zoomed_window) {
            return None;
        }
        if ours.is_empty() {
            let users = self.panes.iter().find(|pane| pane.id == self.users_pane)?;
            return Some((users, users.split_as_the_users()?));
        }
        let splits = ours.iter().filter_map(|pane| Some((*pane, pane.split_as_ours()?)));
        splits.min_by_key(|(pane, _)| (Reverse(pane.columns * pane.rows), Reverse(pane.top)))
    }

    /// Gives our panes the same height, where they are one column with nothing between them.
    fn even_out(&self, ids: &[&str]) -> Result<()> {
        let mut column = list(&self.socket, &self.users_pane)?;
        column.retain(|pane| ids.contains(&pane.id.as_str()));
        column.sort_by_key(|pane| pane.top);
        let are_stacked = |pair: &[Listed]| {
            let (upper, lower) = (&pair[0], &pair[1]);
            (lower.left, lower.columns, lower.top) == (upper.left, upper.columns, upper.top + upper.rows + 1)
        };
        if column.len() < 3 || !column.windows(2).all(are_stacked) {
            return Ok(());
        }
        let rows = column.iter().map(|pane| pane.rows).sum::<u32>() / column.len() as u32;
        for pane in &column[..column.len() - 1] {
            ask(client(&self.socket).args(["resize-pane", "-t", &pane.id, "-y", &rows.to_string()]))?;
        }
        Ok(())
    }
}

impl Window for Tmux {
    fn has(&self, pane: &Address) -> bool {
        self.find(pane).is_some()
    }

    fn open(&self, ours: &[&Address], command: &[String]) -> Result<Option<Address>> {
        let ours: Vec<_> = ours.iter().filter_map(|address| self.find(address)).collect();
        let Some((divided, split)) = self.find_room(&ours) else { return Ok(None) };
        let (direction, size) = match split {
            Split::Right { columns } => ("-h", columns),
            Split::Below { rows } => ("-v", rows),
        };
        // Given as several words, a command meets no shell and no format. Only a final `;` means something to tmux.
        let words =
            command.iter().map(|word| word.strip_suffix(';').map_or(word.clone(), |it| format!("{it}\\;")));
        let printed = ask(client(&self.socket)
            .args(["split-window", "-d", direction, "-l", &size.to_string(), "-t", &divided.id, "-c", "/"])
            .args(["-P", "-F", &format!("#{{pane_id}} {ORIGIN}")])
            .args(words))?;
        let (id, origin) =
            printed.trim().split_once(' ').ok_or_else(|| trouble("tmux named no new pane."))?;

        // The pane is of use also if these two fail. With `remain-on-exit`, it would outlast its viewer.
        let _ = ask(client(&self.socket).args(["set-option", "-p", "-t", id, "remain-on-exit", "off"]));
        let _ = self.even_out(&ours.iter().map(|pane| pane.id.as_str()).chain([id]).collect::<Vec<_>>());
        Ok(Some(Address::Tmux { socket: self.socket.clone(), id: id.into(), origin: origin.into() }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sized(columns: u32, rows: u32) -> Listed {
        Listed { columns, rows, ..Listed::default() }
    }

    #[test]
    fn the_user_keeps_a_usable_pane() {
        assert_eq!(sized(240, 60).split_as_the_users(), Some(Split::Right { columns: 120 }));
        assert_eq!(sized(120, 40).split_as_the_users(), Some(Split::Right { columns: 39 }));
        assert_eq!(sized(119, 40).split_as_the_users(), Some(Split::Below { rows: 20 }));
        assert_eq!(sized(80, 24).split_as_the_users(), Some(Split::Below { rows: 11 }));
        assert_eq!(sized(80, 17).split_as_the_users(), None);
    }

    #[test]
    fn our_panes_are_halved_while_both_halves_can_be_read() {
        assert_eq!(sized(80, 11).split_as_ours(), Some(Split::Below { rows: 5 }));
        assert_eq!(sized(80, 5).split_as_ours(), Some(Split::Right { columns: 39 }));
        assert_eq!(sized(40, 10).split_as_ours(), None);
    }
}
