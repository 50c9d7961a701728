//! The census across machines. Redis Streams deliver the work and the results; the SQLite file alone
//! says what is done, so whatever Redis loses or repeats costs only time.

mod coordinator;
mod courier;
mod holdings;
mod ledger;
mod link;
mod streams;
mod wire;
mod worker;

pub use self::coordinator::Coordination;
pub(crate) use self::coordinator::Coordinator;
pub use self::link::{Queue, QueueError};
pub use self::streams::QueuedRun;
pub use self::worker::Worker;
