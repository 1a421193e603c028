#[allow(dead_code)]
pub mod doctor;
#[allow(dead_code)]
pub mod memory;
pub mod output;
#[allow(dead_code)]
pub mod runs;
