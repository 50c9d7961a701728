//! Runs a check: it gathers the evidence, applies the rules, and makes the report.

use gatepost_crawlers::Registry;
use gatepost_net::Settings;

use crate::baseline;
use crate::error::CheckError;
use crate::gather::gather_evidence;
use crate::report::Report;
use crate::rules::apply_rules;
use crate::settings::CheckSettings;
use crate::target::Target;
use crate::url_pattern::UrlPattern;

pub async fn check(
    target: &Target,
    settings: &CheckSettings,
    registry: &Registry,
    network: Settings,
) -> Result<Report, CheckError> {
    let evidence = gather_evidence(target, settings, registry, network).await?;
    let mut findings = apply_rules(&evidence, |rule| !rule.is_in(&settings.ignore));
    let site = &evidence.site;
    let is_ignored = |text: &String| {
        site.base
            .join(text)
            .is_ok_and(|url| UrlPattern::any_matches(&settings.ignore_url, &url, site))
    };
    findings.retain(|finding| !finding.link.iter().chain([&finding.url]).any(is_ignored));
    let found = findings.len();
    if let Some(path) = &settings.baseline {
        if settings.updates_baseline {
            baseline::write(path, &findings)?;
        }
        baseline::remove_known(path, &mut findings)?;
    }
    Ok(Report { in_baseline: found - findings.len(), ..Report::new(&evidence, findings) })
}
