//! Runs seeded histories. `OKSTRA_SEED=N` runs one seed, and `OKSTRA_SEEDS=N` runs that many.

use std::borrow::Borrow;
use std::collections::BTreeSet;
use std::fmt::Debug;
use std::panic::{self, AssertUnwindSafe};

pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// True in so many of a hundred cases.
    pub fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }
}

/// Each history returns what it has reached, and together they must reach each word of `goals`. A change to the rules
/// can give the `usual` seeds other histories, so up to `spare` further ones run while a goal is missing.
pub fn run<Goal: Borrow<str> + Debug>(
    usual: &[u64],
    spare: u64,
    goals: &str,
    mut history: impl FnMut(u64) -> BTreeSet<Goal>,
) {
    let number = |name| std::env::var(name).ok().map(|value| value.parse::<u64>().unwrap());
    let mut named = |seed| {
        let reached = panic::catch_unwind(AssertUnwindSafe(|| history(seed)));
        let reached = reached.unwrap_or_else(|_| panic!("Repeat it with OKSTRA_SEED={seed}"));
        println!("Seed {seed} reached {reached:?}");
        reached
    };
    if let Some(seed) = number("OKSTRA_SEED") {
        return drop(named(seed));
    }
    let wanted = number("OKSTRA_SEEDS").unwrap_or(0);
    let mut missed: BTreeSet<_> = goals.split_whitespace().collect();
    let further = (0..wanted.max(spare)).filter(|seed| !usual.contains(seed));
    for seed in usual.iter().copied().chain(further) {
        if usual.contains(&seed) || seed < wanted || !missed.is_empty() {
            for goal in named(seed) {
                missed.remove(goal.borrow());
            }
        }
    }
    assert!(missed.is_empty(), "no history reached {missed:?}");
}
