//! `census report`. It reads each domain once, and shows it to the `Counter` of every section.

mod authors;
mod closed_links;
mod counts;
mod files;
mod method;
mod output;
mod preferences;
mod quality;
mod slices;
mod stances;

use std::collections::BTreeMap;

use gatepost_crawlers::Registry;
use gatepost_evidence::State;
use gatepost_llms::LlmsTxt;
use gatepost_robots::Robots;

pub use self::authors::Cluster;
use self::counts::Count;
pub use self::counts::{Adoption, CountAndShare};
pub use self::files::{FileReport, ReasonCount};
pub use self::method::Method;
pub use self::output::Report;
use self::output::{caveats, warnings};
pub use self::quality::{Anomaly, AnomalyStatus, BurstSign, FailureClass, Rate, Sign, Window};
pub(crate) use self::quality::{find_bursts, mark_bursts};
pub use self::slices::Slice;
use self::slices::Slices;
pub use self::stances::{CrawlerStances, StanceSummary};
use super::agreement::CrosscheckResult;
use super::recheck::RecheckResult;
use crate::error::StoreResult;
use crate::model::{File, History, PassKind, band_of};
use crate::store::{self, Census, Scope};

pub fn build_report(census: &Census, registry: &Registry) -> StoreResult<Report> {
    let mut counters = Counters::new(census)?;
    store::each_history(census, Scope::All, |history| counters.add(census, registry, history))?;

    let (weights, domains) = (store::sample_weights(census)?, store::count_listed(census)?);
    let [robots, llms] = [File::Robots, File::Llms].map(|file| counters.files[&file].current);
    let passes = |kind| store::passes_of_kind(census, kind).map(Vec::into_iter);
    let rechecks = passes(PassKind::Recheck)?.map(|pass| RecheckResult::of(census, pass));
    let rechecks: Vec<_> = rechecks.collect::<Result<_, _>>()?;
    let crosschecks = passes(PassKind::Crosscheck)?.map(|pass| CrosscheckResult::of(census, pass));
    let finish = |(file, counter): (_, files::Counter)| {
        (file, counter.finish(&weights, !rechecks.is_empty()))
    };
    let Slices { bands, tlds, controls } = counters.slices.finish(&weights);
    let (usage, som) = counters.preferences.finish(&robots, &weights);
    let method = counters.method.finish(census)?;
    let report = Report {
        complete: llms.probed().total() == domains
            && method.archives.as_ref().is_none_or(|it| it.complete),
        warnings: Vec::new(),
        domains,
        probed: llms.probed().total(),
        reachable: llms.reachable.total(),
        files: counters.files.into_iter().map(finish).collect(),
        bands,
        tlds,
        controls,
        authors: counters.authors.finish(census, &llms, &weights)?,
        stances: counters.stances.finish(census, registry, &weights)?,
        usage,
        som,
        closed_links: counters.closed_links.finish(&llms, &weights),
        quality: counters.quality.finish(census)?,
        rechecks,
        crosschecks: crosschecks.collect::<Result<_, _>>()?,
        labels: store::comparisons(census)?,
        method,
        caveats: Vec::new(),
    };
    Ok(Report { warnings: warnings(&report), caveats: caveats(&report), ..report })
}

#[derive(Default)]
struct Counters {
    files: BTreeMap<File, files::Counter>,
    slices: slices::Counter,
    authors: authors::Counter,
    stances: stances::Counter,
    preferences: preferences::Counter,
    closed_links: closed_links::Counter,
    quality: quality::Counter,
    method: method::Counter,
    has_controls: bool,
    is_import: bool,
}

impl Counters {
    fn new(census: &Census) -> StoreResult<Self> {
        let plan = census.plan()?;
        let files = File::asked(plan.full).iter().map(|&file| (file, files::Counter::default()));
        let has_controls = !plan.controls.is_empty();
        Ok(Self {
            files: files.collect(),
            has_controls,
            is_import: store::is_import(census)?,
            ..Self::default()
        })
    }

    fn add(&mut self, census: &Census, registry: &Registry, history: &History) -> StoreResult<()> {
        let one = Count::one_in(band_of(history.rank));
        if self.has_controls {
            self.slices.add_controls(store::control_groups_of(census, history.id)?, one, history);
        }
        if !history.is_listed {
            return Ok(());
        }
        self.files.iter_mut().for_each(|(&file, counter)| counter.add(file, one, history));
        self.slices.add(one, history);
        // An archive's failures by time say nothing about our network.
        if !self.is_import {
            self.quality.add(history);
        }
        self.method.add(history);
        let present = |file| history.current(file).filter(|found| found.state() == State::Present);
        let mut closes_root = false;
        if let Some(robots) = present(File::Robots) {
            let details: preferences::Details<'_> =
                store::details_of(census, robots.result)?.unwrap_or_default();
            closes_root = match details.closes_root {
                Some(closes_root) => closes_root,
                None => !Robots::parse(store::body_of(census, robots.result)?).is_allowed("*", "/"),
            };
            self.preferences.add(one, details);
        }
        self.stances.add(census, registry, one, history, closes_root)?;
        self.authors.add_domain(one, history);
        if let Some(llms) = present(File::Llms) {
            let text = store::text_of(census, llms.result)?.unwrap_or_default();
            let file = LlmsTxt::parse(&text);
            self.authors.add_file(one, history, llms, &text, &file);
            if let Some(robots) = present(File::Robots) {
                let site =
                    closed_links::SiteFiles { name: &history.name, robots, llms, file: &file };
                let robots_txt = store::body_of(census, robots.result)?;
                self.closed_links.add(one, &site, &robots_txt, registry);
            }
        }
        Ok(())
    }
}
