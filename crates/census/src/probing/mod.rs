//! Probing on one machine. The `scheduler` starts attempts, `requests` makes their requests, and on
//! a second thread the `analyser` turns the responses into observations.

mod address_limiter;
mod analyser;
mod attempt;
mod descriptors;
mod domain_probes;
mod failure;
mod local;
mod metrics;
mod monitor;
mod origin_rules;
mod pack;
mod prober;
mod requests;
mod results;
mod scheduler;
mod session;
mod settings;
mod task;

pub(crate) use self::address_limiter::MAX_PAUSE;
pub(crate) use self::analyser::Analyser;
pub(crate) use self::domain_probes::{DomainProbes, JudgedProbe};
pub(crate) use self::local::probe_locally;
pub(crate) use self::monitor::QueueState;
pub use self::monitor::{Monitor, Progress};
pub(crate) use self::pack::stored_headers;
pub(crate) use self::prober::Prober;
pub(crate) use self::results::{ResultMessage, ResultReceiver, result_channel};
pub(crate) use self::scheduler::{Canaries, DomainFeed, Scheduler};
pub use self::session::SessionStats;
pub(crate) use self::session::SessionWork;
pub(crate) use self::settings::{NodeSettings, ProbeSettings};
