//! Tells the pages that only list other pages, such as tags, archives and indexes, from content.

use std::collections::HashSet;

/// As a folder, each of these holds lists of pages.
const LISTING_FOLDERS: [&str; 9] =
    ["archive", "archives", "author", "authors", "categories", "category", "page", "tag", "tags"];
const BLOG_FOLDERS: [&str; 6] = ["articles", "blog", "blogs", "journal", "news", "posts"];
/// Indexes that generators make, by the start of their name.
const GENERATED_INDEXES: [&str; 5] =
    ["_modules", "bookindex", "genindex", "modindex", "py-modindex"];
/// At the top of a site, these are a search form, a list of everything or a legal notice.
const TOP_LEVEL_NAMES: [&str; 8] =
    ["contents", "cookies", "imprint", "privacy", "privacy-policy", "search", "sitemap", "toc"];

/// `path` is the page's segments below its edition's folder. A manual may well have a page about
/// tags or search, so a page that is in the site's main menu and has text of its own is no listing.
pub(crate) fn is_listing(path: &[String], is_mostly_links: bool, is_in_menu: bool) -> bool {
    let is_any = |name: &str, names: &[&str]| names.iter().any(|it| name.eq_ignore_ascii_case(it));
    let may_be_listing = is_mostly_links || !is_in_menu;
    let is_listing_segment = |(depth, name): (usize, &String)| match depth.checked_sub(1) {
        _ if GENERATED_INDEXES.iter().any(|start| name.starts_with(start)) => true,
        _ if !is_any(name, &LISTING_FOLDERS) => {
            depth == 0 && may_be_listing && is_any(name, &TOP_LEVEL_NAMES)
        }
        _ if name == "page" => path.get(depth + 1).is_some_and(|next| next.parse::<u32>().is_ok()),
        Some(parent) => is_any(&path[parent], &BLOG_FOLDERS) || is_mostly_links,
        None => may_be_listing,
    };
    path.iter().enumerate().any(is_listing_segment)
}

/// Whether a page repeats several others whole, as a "single page" view of a manual does.
pub(crate) fn is_compilation(markdown: &str, titles: &HashSet<&str>) -> bool {
    let headings = markdown.split("\n\n# ").skip(1).filter_map(|rest| rest.lines().next());
    headings.filter(|heading| titles.contains(heading)).count() >= 4
}
