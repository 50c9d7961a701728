//! Why a census could not go on. A site's failure is a result, and never one of these errors.

mod list;
mod merge;
mod queue;
mod store;

use gatepost_evidence::Failure;
use gatepost_net::SetupError;
use gatepost_text::Input;

pub use self::list::ListError;
pub(crate) use self::merge::MergeError;
pub(crate) use self::queue::QueueError;
pub use self::store::StoreError;
pub(crate) use self::store::StoreProblem;

#[derive(Debug, thiserror::Error)]
pub enum CensusError {
    #[error(transparent)]
    List(#[from] ListError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Setup(#[from] SetupError),
    #[error(transparent)]
    Merge(#[from] MergeError),
    #[error(transparent)]
    Write(#[from] gatepost_text::WriteError),
    #[error(transparent)]
    Queue(#[from] QueueError),
    #[error("nothing in {labels} could be compared: {why}")]
    NothingCompared { labels: Input, why: String },
    #[error("{0}")]
    Machine(Failure),
    #[error(
        "this process may open only {0} files, which is too few; raise the limit with `ulimit -n 1024`"
    )]
    TooFewDescriptors(u64),
}
