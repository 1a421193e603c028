//! A task's way from its brief through the phases. Its types have a namespace of their own, because a discussion has
//! questions, answers and failures too.

mod building;
mod calls;
mod machine;
mod plan;
mod records;
mod report;
mod request;
mod results;
mod status;
mod verification;
mod work;

pub use self::building::*;
pub use self::calls::*;
pub use self::machine::*;
pub use self::plan::*;
pub use self::records::*;
pub use self::report::*;
pub use self::request::*;
pub use self::results::*;
pub use self::status::*;
pub use self::verification::*;
pub use self::work::*;
