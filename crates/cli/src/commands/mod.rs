//! Each command has a module here, with its arguments and the call that does its job.

mod agent;
pub(crate) mod census;
pub(crate) mod check;
pub(crate) mod classify;
mod context;
pub(crate) mod convert;
pub(crate) mod crawl;
pub(crate) mod crawlers;
pub(crate) mod edge;
pub(crate) mod explain;
pub(crate) mod fetch;
pub(crate) mod filter;
pub(crate) mod generate;
pub(crate) mod init;
pub(crate) mod keys;
pub(crate) mod llms;
pub(crate) mod logs;
pub(crate) mod manuals;
pub(crate) mod mcp;
mod part;
pub(crate) mod robots;
pub(crate) mod search;
pub(crate) mod serve;
pub(crate) mod watch;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use etcetera::BaseStrategy;
use gatepost_audit::{CheckError, Loaded};
use gatepost_metrics::Monitored;
use tokio::runtime::Builder;

use crate::error::Error;
use crate::output;

/// The exit status. Over several inputs, the greatest counts.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum Answer {
    Yes = 0,
    No = 1,
    /// Some input could not be read; the run went on without it.
    Incomplete = 2,
}

impl From<bool> for Answer {
    fn from(is_yes: bool) -> Self {
        if is_yes { Self::Yes } else { Self::No }
    }
}

fn block_on<T, E: Into<Error>>(job: impl Future<Output = Result<T, E>>) -> Result<T, Error> {
    block_on_with(&mut Builder::new_current_thread(), job)
}

/// For a long job whose blocking work is all computation. The allocator keeps memory for each
/// thread, so more threads than cores would only add to the peak.
fn block_on_cores<T, E: Into<Error>>(job: impl Future<Output = Result<T, E>>) -> Result<T, Error> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    block_on_with(Builder::new_current_thread().max_blocking_threads(cores.min(4) + 1), job)
}

fn block_on_with<T, E: Into<Error>>(
    builder: &mut Builder,
    job: impl Future<Output = Result<T, E>>,
) -> Result<T, Error> {
    let runtime = builder.enable_all().build().map_err(Error::Runtime)?;
    let outcome = runtime.block_on(job).map_err(Into::into);
    // A thread that is blocked on standard input would otherwise keep the process alive.
    runtime.shutdown_background();
    outcome
}

fn load<T>(
    name: &str,
    job: impl Future<Output = Result<Loaded<T>, CheckError>>,
) -> Result<T, Error> {
    let Loaded { file, caveat } = block_on(job)?;
    caveat.iter().for_each(|caveat| output::report_warning(&format!("{name}: {caveat}")));
    Ok(file)
}

fn serve_metrics(address: Option<SocketAddr>, job: Arc<dyn Monitored>) -> Result<(), Error> {
    if let Some(address) = address {
        let bound = gatepost_metrics::listen(address, job)?;
        tracing::info!("metrics are at http://{bound}/metrics");
    }
    Ok(())
}

/// The default folder for a command's state.
fn data_folder(command: &str) -> PathBuf {
    let users_own = etcetera::choose_base_strategy().map(|base| base.data_dir().join("gatepost"));
    users_own.unwrap_or(".gatepost".into()).join(command)
}
