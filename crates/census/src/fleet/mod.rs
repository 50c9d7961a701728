//! The census across machines. Redis Streams deliver the work and the results; the SQLite file alone
//! says what is done, so whatever Redis loses or repeats costs only time.

mod connection;
mod coordinator;
mod leases;
mod queue_client;
mod result_writer;
mod streams;
mod wire;
mod worker;

pub use self::connection::QueueAddress;
pub(crate) use self::coordinator::Coordinator;
pub use self::coordinator::CoordinatorOptions;
pub use self::streams::{QueuedRun, queued_runs};
pub use self::worker::Worker;
