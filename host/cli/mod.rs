#[allow(dead_code)]
pub mod doctor;
pub mod output;
