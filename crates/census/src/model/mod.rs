//! The data types that all parts of the census share. Nothing here does I/O.

mod archive;
mod details;
mod estimate;
mod exchange;
mod file;
mod filter;
mod frequent;
mod history;
mod notice;
mod observation;
mod pass;
mod plan;
mod sample;
mod site;
mod stance;
mod tally;
mod time;
mod transitions;

pub use self::archive::ArchiveSummary;
pub(crate) use self::archive::{ArchiveCounts, ArchiveProblem};
pub(crate) use self::details::{LlmsDetails, robots_details};
pub(crate) use self::estimate::{Share, StratumWeights, Weights};
pub use self::exchange::{Role, StoredEnd, StoredExchange};
pub(crate) use self::exchange::{StoredError, StoredHop, StoredResponse};
pub use self::file::File;
pub use self::filter::Filter;
pub(crate) use self::filter::flag;
pub(crate) use self::frequent::FrequentNames;
pub use self::history::StoredVerdict;
pub(crate) use self::history::{
    FileResult, History, ONE_CRAWL_MS, ObservedFile, StoredObservation,
};
pub(crate) use self::notice::{Notice, StoredNotice};
pub(crate) use self::observation::{CompressedBody, FileRecord, Observation, SessionInfo, to_json};
pub use self::pass::PassKind;
pub(crate) use self::pass::{Domain, Pass};
pub(crate) use self::plan::StoredPlan;
pub use self::plan::{ControlGroup, Pacing, Plan, Sample, Shard, parse_contact, parse_vantage};
pub(crate) use self::sample::{BAND_NAMES, PerBand, Sampler, allocate_equally, band_of};
pub(crate) use self::site::{authority_of, without_port};
pub(crate) use self::stance::{StanceSet, StoredAccess, StoredStance};
pub use self::tally::{StateCounts, Tally};
pub use self::time::Time;
pub use self::transitions::Transitions;
