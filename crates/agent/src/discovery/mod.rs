//! Finds a site's pages, and tells which belong to it. Searches and crawls share this.

mod listings;
mod site_root;
mod twins;

pub(crate) use self::listings::{ListedLink, SiteFile, links_of_llms_txt, urls_in_sitemaps};
pub(crate) use self::site_root::{SiteRoot, is_asset};
pub(crate) use self::twins::{check_page_and_twin, check_page_of_twin, spellings};
