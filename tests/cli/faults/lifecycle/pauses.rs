//! Runs okstra with a `git`, a `gh` and gates that pause, so that a test can choose the moment of a kill.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::os::unix::fs::{MetadataExt, symlink};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Child;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{CWD, Mode, mkfifoat};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, kill_process_group, waitid};

use super::facts::is_a_set_up;
use crate::planners::LOG;
use crate::support::{Ran, Shop};

const TICK: Timespec = Timespec { tv_sec: 0, tv_nsec: 5_000_000 };
/// The time that a second host gets to come to the same call, which it must not.
const TIME_TO_CATCH_UP: Duration = Duration::from_millis(500);
/// As `pausing.sh` writes it.
pub const OWN_INDEX: &str = "+index";
/// What a shell makes of a SIGKILL.
const KILLED: &str = "137";
/// With it, commits that have the same content have the same id.
const DATE: &str = "1700000000 +0000";

/// One call of a program that pauses, in words that are the same in every lifecycle.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Call {
    /// How many records the task's log has, other than set-ups.
    pub records: usize,
    pub last_record: String,
    /// The name of the folder in which it runs, and [`OWN_INDEX`] after it where git is given one.
    pub place: String,
    pub command: String,
    /// How often this process has made the same call since the last record.
    pub repeats: usize,
}

pub enum Pause {
    /// `follows_a_write` where okstra has changed the log or what it knows of its worktrees since its last call.
    Before { follows_a_write: bool },
    /// `changes` are the system calls by which a traced program has changed the disk.
    After { changes: Vec<String> },
}

pub enum Order {
    Go,
    /// Pauses after the call too.
    Watch,
    Trace,
    KillTheHost,
    /// Kills the program just before it renames a file for the nth time, and then the host. That is how git gives up
    /// each of its locks.
    KillBothAtRename(usize),
    /// The call waits for [`TIME_TO_CATCH_UP`] meanwhile.
    StartAnotherHost,
}

pub type Director<'a> = &'a mut dyn FnMut(&Call, Pause) -> Order;

/// A process of okstra.
struct Host {
    number: String,
    child: Child,
    outputs: [File; 2],
    last_seen: Option<Written>,
    counts: BTreeMap<(usize, String, String), usize>,
}

/// The length of the log, and the inode and time of each file that okstra keeps about the checkout.
type Written = (u64, Vec<(u64, i64)>);

impl Host {
    /// It stays unreaped, so that no other process can get the number of its group.
    fn has_ended(&self, options: WaitIdOptions) -> bool {
        let options = options | WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        waitid(WaitId::Pid(Pid::from_child(&self.child)), options).unwrap().is_some()
    }

    fn kill(&self) {
        kill_process(Pid::from_child(&self.child), Signal::KILL).unwrap();
        self.has_ended(WaitIdOptions::empty());
    }

    fn ran(&self) -> Ran {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        let status = waitid(WaitId::Pid(Pid::from_child(&self.child)), options).unwrap().unwrap();
        let [stdout, stderr] = self.outputs.each_ref().map(|mut file| {
            let mut text = String::new();
            file.rewind().and_then(|()| file.read_to_string(&mut text)).unwrap();
            text
        });
        Ran { status: status.exit_status().unwrap_or(-1), stdout, stderr }
    }
}

impl Drop for Host {
    /// A test that fails leaves no program waiting for its answer.
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        let _ = self.child.wait();
    }
}

/// From now on `git`, `gh` and `gate` pause. The last runs a shell script, and is for the project's commands.
pub fn install(shop: &Shop, gh: &str) {
    fs::create_dir(shop.outside("real")).unwrap();
    fs::rename(shop.outside("bin/git"), shop.outside("real/git")).unwrap();
    symlink("/bin/sh", shop.outside("real/gate")).unwrap();
    shop.write_program("../real/gh", gh);
    for name in ["git", "gh", "gate"] {
        let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/faults/lifecycle/pausing.sh");
        symlink(script, shop.outside("bin").join(name)).unwrap();
    }
    ["mkfifo", "strace"].into_iter().for_each(|program| shop.install(program));
    fs::create_dir(shop.outside("pauses")).unwrap();
    mkfifoat(CWD, shop.outside("pauses/asks"), Mode::RWXU).unwrap();
    shop.configure("[checks]\nwritable = ['~/pauses']");
}

pub struct Session<'a> {
    shop: &'a Shop,
    asks: BufReader<File>,
    /// The calls that have begun, by the id of their process.
    watched: BTreeMap<String, Call>,
    /// What they have left running may go on beside the next one.
    killed: Vec<Host>,
    /// The log's length in bytes, the number of its records, and the kind of the last.
    log: (u64, usize, String),
}

fn open_both_ways(fifo: PathBuf) -> File {
    File::options().read(true).write(true).open(fifo).unwrap()
}

impl<'a> Session<'a> {
    pub fn of(shop: &'a Shop) -> Self {
        let asks = BufReader::new(open_both_ways(shop.outside("pauses/asks")));
        Self { shop, asks, watched: BTreeMap::new(), killed: Vec::new(), log: Default::default() }
    }

    pub fn kills(&self) -> usize {
        self.killed.len()
    }

    /// Runs the command, and again after each kill. Returns how each process that was not killed has ended.
    pub fn finish(&mut self, line: &str, director: Director) -> Vec<Ran> {
        let (mut hosts, mut held) = (vec![self.start(line)], Vec::<(Instant, String)>::new());
        while !hosts.iter().all(|host| host.has_ended(WaitIdOptions::NOHANG)) {
            for (_, process) in held.extract_if(.., |(since, _)| since.elapsed() > TIME_TO_CATCH_UP) {
                self.answer(&process, "go");
            }
            let Some([number, process, status, place, command]) = self.next_ask() else { continue };
            let Some(asking) = hosts.iter().position(|host| host.number == number) else {
                self.answer(&process, "stop");
                continue;
            };
            let order = match status.as_str() {
                "before" => {
                    let (call, pause) = self.begin(&mut hosts[asking], place, &command);
                    self.watched.insert(process.clone(), call.clone());
                    director(&call, pause)
                }
                KILLED => Order::KillTheHost,
                _ => director(&self.watched[&process], Pause::After { changes: self.changes_by(&process) }),
            };
            let answer = match order {
                Order::Go => "go".into(),
                Order::Watch => "watch".into(),
                Order::Trace => "--signal=none".into(),
                Order::KillBothAtRename(nth) => format!("--inject=/^rename:signal=KILL:when={nth}"),
                Order::KillTheHost => {
                    hosts[asking].kill();
                    self.answer(&process, "stop");
                    self.killed.push(hosts.remove(asking));
                    hosts.push(self.start(line));
                    continue;
                }
                Order::StartAnotherHost => {
                    hosts.push(self.start(line));
                    held.push((Instant::now(), process));
                    continue;
                }
            };
            self.answer(&process, &answer);
        }
        hosts.iter().map(Host::ran).collect()
    }

    fn start(&self, line: &str) -> Host {
        static STARTED: AtomicUsize = AtomicUsize::new(0);
        let number = STARTED.fetch_add(1, Ordering::Relaxed).to_string();
        let outputs = [(); 2].map(|()| tempfile::tempfile().unwrap());
        let mut command = self.shop.command(&format!("{line} --json"));
        command.stdout(outputs[0].try_clone().unwrap()).stderr(outputs[1].try_clone().unwrap());
        command.envs([("PAUSED_RUN", &*number), ("GIT_AUTHOR_DATE", DATE), ("GIT_COMMITTER_DATE", DATE)]);
        // What a kill leaves there goes with the test.
        command.env("TMPDIR", self.shop.outside("pauses")).env("GH_HOST", super::project::FORGE);
        let child = command.process_group(0).spawn().unwrap();
        Host { number, child, outputs, last_seen: None, counts: BTreeMap::new() }
    }

    fn next_ask(&mut self) -> Option<[String; 5]> {
        let mut watched = [PollFd::new(self.asks.get_ref(), PollFlags::IN)];
        if self.asks.buffer().is_empty() && poll(&mut watched, Some(&TICK)) != Ok(1) {
            return None;
        }
        let mut ask = Vec::new();
        self.asks.read_until(0, &mut ask).unwrap();
        let ask = String::from_utf8_lossy(&ask);
        let fields: Vec<_> = ask.trim_end_matches('\0').splitn(5, '\t').map(String::from).collect();
        Some(fields.try_into().unwrap())
    }

    fn answer(&self, process: &str, answer: &str) {
        let mut fifo = open_both_ways(self.shop.outside("pauses").join(process));
        fifo.write_all(format!("{answer}\n").as_bytes()).unwrap();
    }

    fn begin(&mut self, host: &mut Host, place: String, command: &str) -> (Call, Pause) {
        let written = self.written();
        if written.0 != self.log.0 {
            let log = self.shop.read(LOG);
            let last =
                log.lines().last().and_then(|line| line.split("\"kind\":\"").nth(1)?.split('"').next());
            self.log = (
                written.0,
                log.lines().filter(|line| !is_a_set_up(line)).count(),
                last.unwrap_or_default().into(),
            );
        }
        let follows_a_write = host.last_seen.replace(written.clone()).is_some_and(|seen| seen != written);
        let (command, (_, records, last_record)) = (in_lasting_words(command), self.log.clone());
        let count = host.counts.entry((records, place.clone(), command.clone())).or_default();
        *count += 1;
        (
            Call { records, last_record, place, command, repeats: *count - 1 },
            Pause::Before { follows_a_write },
        )
    }

    fn written(&self) -> Written {
        let known = self.shop.home.join("checkouts").read_dir().into_iter().flatten().flatten();
        let known = known.filter(|file| file.path().extension().is_some_and(|it| it == "json"));
        let versions = known.filter_map(|file| file.metadata().ok()).map(|it| (it.ino(), it.mtime_nsec()));
        (self.shop.root.join(LOG).metadata().map_or(0, |log| log.len()), versions.collect())
    }

    fn changes_by(&self, process: &str) -> Vec<String> {
        let file = self.shop.outside("pauses").join(format!("{process}.trace"));
        let trace = fs::read_to_string(&file).unwrap_or_default();
        // A later process may get the same id.
        let _ = fs::remove_file(file);
        trace.lines().filter_map(|line| Some(line.split_once('(')?.0.into())).collect()
    }
}

/// Without git's settings, the ids of objects, the folders of a path, and all but the first line of a message.
fn in_lasting_words(command: &str) -> String {
    const ID_LENGTH: usize = 40;
    let (mut words, mut lasting) = (command.lines().next().unwrap().split(' '), Vec::new());
    while let Some(word) = words.next() {
        match word.split_at_checked(ID_LENGTH) {
            _ if ["-c", "--git-dir", "--work-tree"].contains(&word) => drop(words.next()),
            _ if word.starts_with('/') => lasting.extend(word.rsplit('/').next()),
            Some((id, rest)) if id.bytes().all(|it| it.is_ascii_hexdigit()) => lasting.push(rest),
            _ => lasting.push(word),
        }
    }
    lasting.join(" ")
}
