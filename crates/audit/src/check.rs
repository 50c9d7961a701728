//! The entry point.

use gatepost_crawlers::Registry;
use gatepost_evidence::{Failure, Verdict};
use gatepost_net::{Client, Settings, SetupError};
use gatepost_text::{InputError, grouped};
use url::Url;

use crate::evidence::Evidence;
use crate::{CheckSettings, Report, Target, gather, rules};

/// Why a check could not be made. A fault of the site is a finding, not this.
#[derive(Debug, thiserror::Error)]
pub enum CheckError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    Setup(#[from] SetupError),
    #[error("{url} is {} ({}), so there is no llms.txt to read; `gatepost check` tells more", verdict.state, verdict.reason)]
    NotPresent { url: Url, verdict: Verdict },
    #[error("cannot reach {target}: {failure}")]
    Unreachable { target: Url, failure: Failure },
    #[error("the files name {} URLs, and the limit is {}; split llms.txt by directory and check each part", grouped(*found), grouped(*limit))]
    TooManyLinks { found: usize, limit: usize },
    #[error(
        "the links of {0} come to more than the limit of 32 MiB; split it by directory and check each part"
    )]
    TooLongLinks(String),
    #[error("the llms.txt files of {} come to more than the limit of 128 MiB; check each part of the folder by itself", .0.display())]
    TooManyFiles(std::path::PathBuf),
}

pub async fn check(
    target: &Target,
    settings: &CheckSettings,
    registry: &Registry,
    network: Settings,
) -> Result<Report, CheckError> {
    let evidence = examine(target, settings, registry, network).await?;
    Ok(Report::new(&evidence, rules::apply(&evidence, rules::RULES)))
}

pub(crate) async fn examine<'a>(
    target: &Target,
    settings: &'a CheckSettings,
    registry: &'a Registry,
    network: Settings,
) -> Result<Evidence<'a>, CheckError> {
    let named = if let Target::Site(url) = target { Some(url) } else { settings.base_url.as_ref() };
    let exempt = named.filter(|_| !settings.guards_target).map(Url::origin);
    let client = Client::new(Settings { exempt, ..network })?;
    gather::gather(target, settings, registry, &client).await
}
