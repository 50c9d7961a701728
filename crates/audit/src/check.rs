//! Runs a check: it gathers the evidence, applies the rules, and makes the report.

use gatepost_crawlers::Registry;
use gatepost_net::Settings;

use crate::error::CheckError;
use crate::gather::gather_evidence;
use crate::report::Report;
use crate::rules::apply_rules;
use crate::settings::CheckSettings;
use crate::target::Target;

pub async fn check(
    target: &Target,
    settings: &CheckSettings,
    registry: &Registry,
    network: Settings,
) -> Result<Report, CheckError> {
    let evidence = gather_evidence(target, settings, registry, network).await?;
    Ok(Report::new(&evidence, apply_rules(&evidence, |rule| !rule.is_in(&settings.ignore))))
}
