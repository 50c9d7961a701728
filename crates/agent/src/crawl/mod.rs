//! Reads every page under a URL's path into a file, and later refreshes that file.
//!
//! A *pass* is one crawl or refresh of the site, which may take several runs if one is killed.
//! Visits are made several at once, but recorded in the order of the queue, so that a pass ends
//! with the same pages however often it is interrupted.

mod database;
mod file;
mod folder;
mod in_flight;
mod options;
mod page_store;
mod queue;
mod recorder;
mod run;
mod scope;
mod summary;
mod traps;
mod visit;

use std::path::Path;

pub use self::file::{Change, CrawlFile, CrawledPage, CrawledPages};
pub use self::folder::WrittenFolder;
pub use self::options::{CrawlOptions, CrawlProgress};
pub use self::summary::{CrawlSummary, SkipReason, Skipped};
use crate::client::{Client, web_address};
use crate::error::Error;

impl Client {
    /// Reads every page under the path of `url` into the SQLite file at `file`, which [`CrawlFile`] opens.
    ///
    /// If the last crawl into that file was interrupted, this resumes it. If it ended, this refreshes
    /// its pages by conditional requests. Dropping the future interrupts the crawl and loses nothing.
    pub async fn crawl(
        &self,
        url: &str,
        file: impl AsRef<Path>,
        options: &CrawlOptions,
    ) -> Result<CrawlSummary, Error> {
        run::crawl(&self.fetcher, web_address(url)?, file.as_ref().to_owned(), options.clone())
            .await
    }
}
