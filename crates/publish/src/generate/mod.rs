//! `gatepost generate FOLDER`: robots.txt, llms.txt and Markdown twins for a built site.

mod inject;
mod options;
mod output_folder;
mod plan;
mod scan;
mod twins;

use gatepost_site::as_directory;

pub use self::options::{GenerateOptions, GenerateReport};
pub use self::output_folder::FileChange;
use self::plan::Plan;
use self::scan::{ScannedSite, scan};
use crate::admitted::AdmittedCrawlers;
use crate::editions::Editions;
use crate::error::PublishError;
use crate::llms_txt::Site;
use crate::pages::assign_titles;

pub fn generate(options: &GenerateOptions<'_>) -> Result<GenerateReport, PublishError> {
    let (base, settings) = (as_directory(options.base), &options.policy.llms);
    let ScannedSite { names, mut pages, menus, unread, has_injected } =
        scan(options.folder, &base, options.policy)?;
    let mut plan = Plan::new(options, &base, &names)?;
    let robots = plan.add_robots_txt()?;
    let crawlers = AdmittedCrawlers::new(&robots, options.registry, &base);
    plan.skip_pages(&mut pages, &crawlers);
    assign_titles(&mut pages);
    let twin_files = plan.name_twins(&mut pages, &crawlers);
    twins::finish_markdown(&mut pages);

    let editions = Editions::of(&pages, &base, settings);
    let site = Site { base: &base, pages: &pages, menus: &menus, editions: &editions, settings };
    plan.add_llms_files(&site, &crawlers);
    plan.add_twins(&site, twin_files, &crawlers);
    let mut report = plan.carry_out(&site, &crawlers)?;
    unread
        .into_iter()
        .for_each(|(reason, name)| report.skipped.entry(reason).or_default().push(name));
    if has_injected
        && !options.inject
        && report.changes.values().any(|it| *it == FileChange::Removed)
    {
        report.notes.push("the pages have links from an earlier --inject, which may lead to removed files; run it again".to_owned());
    }
    Ok(report)
}
