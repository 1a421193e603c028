//! A whole lifecycle of the real binary, killed around each git command and each gate, or run several times at once.
//!
//! Whatever happens to it, it must leave what an undisturbed one leaves: the same records, replies, commits, branches,
//! worktrees, pushes and pull requests, and the user's checkout as it was.

mod facts;
mod pauses;
mod points;
mod project;

use std::collections::BTreeSet;

use self::pauses::{Order, Pause};
use self::points::{Census, Killer, Moment, Point};
use self::project::{BUILD, BUILD_SIDE_BY_SIDE, CLEAN, Lived, Project};

/// Without it, there is one kill for each kind of point. `distinct` makes one at each distinct point, `every` at every
/// point, and `alone` gives each distinct point a lifecycle of its own. These take from minutes to an hour.
const KILLS: &str = "OKSTRA_KILLS";

fn undisturbed(project: &Project) -> Lived {
    project.live(BUILD, &mut |_, _, _| Order::Go)
}

#[track_caller]
fn assert_same(lived: &Lived, expected: &Lived, context: &str) {
    for (facts, expected) in lived.facts.iter().zip(&expected.facts) {
        if let Some(difference) = facts.difference_from(expected) {
            panic!("{context}\n{difference}");
        }
        assert_eq!(facts.calls_recorded, expected.calls_recorded + facts.interrupted, "{context}");
        assert!((expected.calls_seen..=facts.calls_recorded).contains(&facts.calls_seen), "{context}");
    }
}

/// Every other lifecycle is only compared with this one.
fn assert_has_gone_all_the_way(lived: &Lived) {
    let [first, .., last] = &lived.facts[..] else { unreachable!() };
    let records = |kind: &str| {
        last.about("record").iter().filter(|it| it.contains(&format!(r#""kind":"{kind}""#))).count()
    };
    assert_eq!(
        ["gate-failure", "stage-done", "merge", "verification-ended", "handoff"].map(records),
        [1, 2, 1, 1, 2]
    );
    assert_eq!(["push", "pull request", "git folder", "lock"].map(|it| last.about(it).len()), [1, 1, 0, 0]);
    assert_eq!(
        (last.about("checkout"), last.calls_seen),
        (first.about("checkout"), last.about("attempt").len())
    );
}

#[test]
fn a_kill_around_any_git_command_or_gate_changes_nothing_of_a_lifecycle() {
    let project = Project::new();
    let Census { lived: expected, all, distinct } = Census::of(&project);
    assert_has_gone_all_the_way(&expected);
    let kinds: BTreeSet<_> = distinct.iter().map(Point::kind).collect();
    let gates =
        all.iter().filter(|it| it.moment == Moment::Before && it.call.command.starts_with("gate ")).count();
    eprintln!(
        "{} points with {gates} gates: {} distinct, of {} kinds",
        all.len(),
        distinct.len(),
        kinds.len()
    );
    assert!(gates >= 15 && distinct.len() >= 150 && kinds.len() >= 80);

    let (left, listed_as, most_in_a_lifecycle): (_, fn(&Point) -> Point, _) =
        match std::env::var(KILLS).as_deref() {
            Err(_) => (kinds, Point::kind, usize::MAX),
            Ok("distinct") => (distinct, Point::clone, usize::MAX),
            Ok("every") => (all, Point::clone, usize::MAX),
            Ok("alone") => (distinct, Point::clone, 1),
            Ok(other) => panic!("{KILLS} is `distinct`, `every` or `alone`, and not {other:?}"),
        };
    let (points, mut kills) = (left.len(), 0);
    let mut killer = Killer { left, listed_as, most_in_a_lifecycle, struck: Vec::new() };
    // A resumed command may take another way, and so pass points by. The next lifecycle comes to those.
    while !killer.left.is_empty() {
        let lived = project.live(BUILD, &mut |line, call, pause| killer.direct(line, call, &pause));
        let struck = std::mem::take(&mut killer.struck);
        eprintln!("{} kills in one lifecycle, and {} points are left", lived.kills, killer.left.len());
        assert!(!struck.is_empty(), "no lifecycle comes to {:#?}", killer.left);
        assert_same(&lived, &expected, &format!("The first kill was at {:?}", struck[0]));
        assert_eq!(lived.facts.last().unwrap().interrupted, 0, "no worker was running at any kill");
        kills += lived.kills;
    }
    // After a resume git may have fewer files to rename, and then it is not killed.
    assert!(kills * 100 >= points * 95, "{kills} kills at {points} points");
}

/// Each kill also strikes the other stage, wherever that is: in a worker's call, in a gate, or in a git that goes on.
#[test]
fn kills_among_stages_side_by_side_repeat_only_the_calls_that_they_cut_short() {
    let project = Project::new();
    let (expected, mut seen) = (undisturbed(&project), BTreeSet::new());
    let lived = project.live(BUILD_SIDE_BY_SIDE, &mut |line, call, _| {
        let verb = call.command.split(' ').nth(1).map(String::from);
        let is_in_a_stage = line == BUILD_SIDE_BY_SIDE && call.place.starts_with("limits-api-s");
        if is_in_a_stage && seen.insert((call.place.ends_with("-gates"), verb)) {
            Order::KillTheHost
        } else {
            Order::Go
        }
    });
    eprintln!("{} kills, which cut {} calls short", lived.kills, lived.facts.last().unwrap().interrupted);
    assert!(lived.kills >= 15);
    assert_same(&lived, &expected, "");
}

#[test]
fn the_same_command_again_at_any_gate_commit_merge_or_push_does_nothing_twice() {
    let project = Project::new();
    let (expected, mut seen) = (undisturbed(&project), BTreeSet::new());
    let lived = project.live(BUILD, &mut |line, call, _: Pause| {
        let moments = ["gate ", "gh ", "git worktree add", "git commit", "git merge ", "git push"];
        let moment = moments.into_iter().find(|it| call.command.starts_with(it));
        // With no moment, it is the command's first call, so the two start together.
        let place = moment.map(|_| call.place.clone());
        // A second clean-up is refused.
        if line != CLEAN && seen.insert((line.to_string(), moment, place)) {
            Order::StartAnotherHost
        } else {
            Order::Go
        }
    });
    eprintln!("{} processes", lived.hosts);
    assert!(lived.hosts >= 20);
    assert_eq!(lived.facts.last().unwrap().interrupted, 0);
    assert_same(&lived, &expected, "");
}
