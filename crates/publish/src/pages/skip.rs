//! The pages that get no twin and no link, and why.

use gatepost_evidence::{Content, Response, RobotsTag};
use gatepost_page::{Conversion, Head};
use gatepost_site::page_path;
use serde::Serialize;

/// A longer page is likely an article about an error, and not the error page.
const MAX_ERROR_PAGE_BYTES: usize = 1000;
const ERROR_PAGE_NAMES: [&str; 8] = ["400", "401", "403", "404", "410", "500", "503", "50x"];
const PRINT_PAGE_NAMES: [&str; 4] = ["print", "_print", "print_page", "printall"];

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum SkipReason {
    Disallowed,
    /// The page is under `require-signature`, and llms-full.txt would show its text to everyone.
    NeedsSignature,
    /// The policy's `llms.exclude` names it.
    Excluded,
    Noindex,
    Redirect,
    /// The page repeats all the others, for printing.
    PrintAll,
    /// The page is an error page, such as `404.html`.
    Error,
    Empty,
    /// The page has no content until a script runs.
    NeedsScript,
    /// The HTML is past a limit of size or nesting.
    Unreadable,
    /// The file, or its folder, is a symbolic link.
    SymbolicLink,
    /// Its name ends in `.xhtml`, `.shtml` or a capitalised `.html`, which hosts treat in different ways.
    OtherExtension,
}

pub(super) fn reason(
    response: &Response,
    head: &Head,
    conversion: &Conversion,
) -> Option<SkipReason> {
    let markdown = &conversion.markdown;
    let mut tags = head.meta("robots").chain(response.headers.all("x-robots-tag"));
    let is_noindex = tags.any(|rules| RobotsTag::parse(rules, "*").noindex);
    let path = page_path(&response.url);
    let name = path.rsplit('/').next().unwrap_or_default();
    // A page about a function called `print` has one title, and a print-all page has many.
    let has_many_titles =
        || gatepost_page::headings(markdown).iter().filter(|it| it.level == 1).count() > 1;
    // A page that redirects by a script has no text, and names its target as the canonical URL.
    let names_another_page = || head.canonical().is_some_and(|url| page_path(&url) != path);
    // A manual may have a page for each status code.
    let is_about_errors = path
        .rsplit('/')
        .nth(1)
        .is_some_and(|folder| ["error", "status", "code"].iter().any(|it| folder.contains(it)));
    let is_error_page =
        || ERROR_PAGE_NAMES.contains(&name) || Content::of(response).not_found_message().is_some();
    if head.refresh_target().is_some() || markdown.is_empty() && names_another_page() {
        Some(SkipReason::Redirect)
    } else if PRINT_PAGE_NAMES.contains(&name)
        && (name != "print" || is_noindex || has_many_titles())
    {
        Some(SkipReason::PrintAll)
    } else if markdown.len() < MAX_ERROR_PAGE_BYTES && !is_about_errors && is_error_page() {
        Some(SkipReason::Error)
    } else if is_noindex {
        Some(SkipReason::Noindex)
    } else if conversion.needs_script {
        Some(SkipReason::NeedsScript)
    } else {
        markdown.is_empty().then_some(SkipReason::Empty)
    }
}
