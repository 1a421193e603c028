//! What people and participants say. [`statements`] and [`items`] are the rules, and [`commands`] records what they
//! decide.

pub mod commands;
pub mod items;
pub mod statements;
