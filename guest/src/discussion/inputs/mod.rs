//! What people and participants say. [`statements`], [`items`], [`acceptance`] and [`rulings`] are the rules, and
//! [`commands`] records what they decide.

pub mod acceptance;
pub mod commands;
pub mod items;
pub mod rulings;
pub mod statements;
