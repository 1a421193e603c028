//! The points at which a lifecycle can be cut short, as an undisturbed one shows them.

use std::collections::BTreeSet;

use super::pauses::{Call, OWN_INDEX, Order, Pause};
use super::project::{BUILD, Lived, Project};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Moment {
    Before,
    /// git dies with the host, just before it renames a file for the nth time.
    AtRename(usize),
    After,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Point {
    /// The user's command.
    pub line: String,
    pub call: Call,
    pub moment: Moment,
}

impl Point {
    /// Points of one kind are at the same step of the same work, in another stage or round or for another gate.
    pub fn kind(&self) -> Self {
        let any_stage = |text: &str| text.replace(|it: char| it.is_ascii_digit(), "");
        let Call { last_record, place, command, .. } = &self.call;
        // okstra's own writes tell apart the points before a call that only reads.
        let last_record = if self.moment == Moment::Before { last_record.clone() } else { String::new() };
        let call = Call {
            records: 0,
            repeats: 0,
            last_record,
            place: any_stage(place),
            command: any_stage(command),
        };
        Self { call, ..self.clone() }
    }
}

pub struct Census {
    pub lived: Lived,
    /// Before and after every call, and within each that renames a file.
    pub all: BTreeSet<Point>,
    /// Those that leave something else on the disk than the point before them does, and those of the gates and of gh.
    pub distinct: BTreeSet<Point>,
}

impl Census {
    pub fn of(project: &Project) -> Self {
        let (mut all, mut distinct) = (BTreeSet::new(), BTreeSet::new());
        let lived = project.live(BUILD, &mut |line, call, pause| {
            let is_git = call.command.starts_with("git ");
            let mut note = |moment, is_distinct: bool| {
                let point = Point { line: line.into(), call: call.clone(), moment };
                distinct.extend((is_distinct || !is_git).then(|| point.clone()));
                all.insert(point);
            };
            match pause {
                Pause::Before { follows_a_write } => note(Moment::Before, follows_a_write),
                Pause::After { changes } => {
                    let renames = changes.iter().filter(|it| it.starts_with("rename")).count();
                    (1..=renames).for_each(|nth| note(Moment::AtRename(nth), true));
                    note(Moment::After, !changes.is_empty());
                }
            }
            // Tracing takes time. Most calls only look a name up, or make objects that nothing refers to yet.
            let is_aside = call.place.ends_with(OWN_INDEX) && !call.command.starts_with("git commit");
            let looks_up = call.command.starts_with("git rev-");
            if is_git && !is_aside && !looks_up { Order::Trace } else { Order::Watch }
        });
        Self { lived, all, distinct }
    }
}

/// Kills at each of some points once. The command is then run again, and killed at the next that it comes to.
pub struct Killer {
    pub left: BTreeSet<Point>,
    /// Gives the name under which a point is listed.
    pub listed_as: fn(&Point) -> Point,
    /// Those of the current lifecycle.
    pub struck: Vec<Point>,
    pub most_in_a_lifecycle: usize,
}

impl Killer {
    /// git renames no more files than this in one call.
    const MOST_RENAMES: usize = 8;

    pub fn direct(&mut self, line: &str, call: &Call, pause: &Pause) -> Order {
        if self.struck.len() >= self.most_in_a_lifecycle {
            return Order::Go;
        }
        let listed_as = self.listed_as;
        let at = |moment| listed_as(&Point { line: line.into(), call: call.clone(), moment });
        if matches!(pause, Pause::After { .. }) {
            return if self.strike(at(Moment::After)) { Order::KillTheHost } else { Order::Go };
        }
        if self.strike(at(Moment::Before)) {
            Order::KillTheHost
        } else if let Some(nth) = (1..=Self::MOST_RENAMES).find(|nth| self.strike(at(Moment::AtRename(*nth))))
        {
            Order::KillBothAtRename(nth)
        } else if self.left.contains(&at(Moment::After)) {
            Order::Watch
        } else {
            Order::Go
        }
    }

    fn strike(&mut self, point: Point) -> bool {
        self.left.take(&point).map(|point| self.struck.push(point)).is_some()
    }
}
