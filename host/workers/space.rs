//! Notices that a running command is filling a disk, while there is still room to record that.

use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rustix::fs::{FallocateFlags, fallocate, statvfs};

/// A chatty command wakes its reader far more often, and on a network's disk each look is a round trip.
const INTERVAL: Duration = Duration::from_millis(20);
/// Enough for a command's log and its record.
const RESERVED_BYTES: u64 = 4 << 20;

pub struct SpaceWatch {
    disks: Vec<Disk>,
    last_look: Instant,
    /// A command can fill a disk between two looks. This nameless file then gives its room back when it is dropped.
    _reserve: Option<File>,
}

struct Disk {
    device: u64,
    folder: PathBuf,
    floor: u64,
}

impl SpaceWatch {
    /// Watches each disk that holds one of the `writable` places. Room is reserved in `home`.
    pub fn start(writable: &[PathBuf], home: &Path, keep_free: u64) -> Self {
        let mut disks: Vec<Disk> = Vec::new();
        for disk in writable.iter().filter_map(|folder| Disk::of(folder, keep_free)) {
            if disks.iter().all(|known| known.device != disk.device) {
                disks.push(disk);
            }
        }
        let reserve = Disk::of(home, RESERVED_BYTES).and_then(|disk| disk.reserve());
        Self { disks, last_look: Instant::now(), _reserve: reserve }
    }

    /// Like [`Self::full_disk`], but cheap enough for every turn of a loop.
    pub fn poll(&mut self) -> Option<String> {
        if self.last_look.elapsed() < INTERVAL {
            return None;
        }
        self.last_look = Instant::now();
        self.full_disk()
    }

    /// Names a disk that is nearly full, by where it is mounted.
    pub fn full_disk(&self) -> Option<String> {
        let is_full = |disk: &&Disk| free_bytes(&disk.folder).is_some_and(|free| free < disk.floor);
        let disk = self.disks.iter().find(is_full)?;
        let is_on_it = |folder: &&Path| folder.metadata().is_ok_and(|it| it.dev() == disk.device);
        let mount_point = disk.folder.ancestors().take_while(is_on_it).last().unwrap_or(&disk.folder);
        Some(format!("the disk at {}", mount_point.display()))
    }
}

impl Disk {
    /// The floor is at most a tenth of what is free now, so that honest work goes on where room is short anyway.
    fn of(folder: &Path, keep_free: u64) -> Option<Self> {
        let floor = keep_free.min(free_bytes(folder)? / 10);
        Some(Self { device: folder.metadata().ok()?.dev(), folder: folder.into(), floor })
    }

    fn reserve(&self) -> Option<File> {
        let file = tempfile::tempfile_in(&self.folder).ok()?;
        fallocate(&file, FallocateFlags::empty(), 0, self.floor).ok().map(|()| file)
    }
}

fn free_bytes(folder: &Path) -> Option<u64> {
    statvfs(folder).ok().map(|disk| disk.f_bavail.saturating_mul(disk.f_frsize))
}
