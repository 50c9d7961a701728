//! A rule for each page that has a twin, for servers that cannot look for a file at request time.

use std::collections::BTreeMap;
use std::path::Path;

use gatepost_site::{Folder, directory_of_index};

use crate::error::PublishError;
use crate::headers::{LLMS_TXT_LINK_PARAMETERS, TWIN_LINK_PARAMETERS};
use crate::html_files::html_files;

/// Cloudflare Pages reads 100 rules, and the template needs five of them.
const MAX_CLOUDFLARE_PAGE_RULES: usize = 95;

struct PageWithTwin {
    /// The URL paths that give the page. The first is the one without an extension.
    paths: Vec<String>,
    /// The twin's path is the stem, which all of those start with, and then the suffix.
    stem: String,
    suffix: String,
}

fn pages_with_twins(root: &Path, base: &str) -> Result<Vec<PageWithTwin>, PublishError> {
    let (folder, mut pages) = (Folder::new(root, base), Vec::new());
    let exists = |path: String| folder.disk_path(&path).is_some();
    // These characters mean something in the servers' own syntax.
    for name in
        html_files(root)?.pages.into_iter().filter(|it| !it.contains(['\'', '*', ':', '$', ';']))
    {
        let path = folder.url_path(&name);
        let Some((page, extension)) = path.rsplit_once('.') else { continue };
        let (stem, index) = page.strip_suffix("/index").map_or((page, ""), |stem| (stem, "/index"));
        // `a.md` is not the twin of `a/index.html` if there is an `a.html`.
        let bare = (stem != base && !exists(format!("{stem}.html"))).then(|| ".md".to_owned());
        let mut suffixes =
            [format!("{index}.{extension}.md"), format!("{index}.md")].into_iter().chain(bare);
        let Some(suffix) = suffixes.find(|suffix| exists(format!("{stem}{suffix}"))) else {
            continue;
        };
        let clean =
            directory_of_index(&name).or(name.strip_suffix(".html")).map(|it| folder.url_path(it));
        let stem = stem.to_owned();
        pages.push(PageWithTwin { paths: clean.into_iter().chain([path]).collect(), stem, suffix });
    }
    Ok(pages)
}

/// The pages are grouped by suffix, so that a request costs a few lookups however large the site is.
pub(super) fn for_haproxy(root: &Path, base: &str) -> Result<String, PublishError> {
    let mut by_suffix = BTreeMap::<String, Vec<String>>::new();
    for PageWithTwin { paths, suffix, .. } in pages_with_twins(root, base)? {
        by_suffix.entry(suffix).or_default().extend(paths);
    }
    let mut rules = String::new();
    for (nth, (suffix, paths)) in by_suffix.iter().enumerate() {
        // A line has room for 64 words.
        for some in paths.chunks(50) {
            rules += &format!("\n    acl twins_{nth} path -m str '{}'", some.join("' '"));
        }
        rules += &format!(
            "\n    http-request set-var-fmt(txn.twin) '%[var(txn.stem)]{suffix}' if twins_{nth}"
        );
    }
    Ok(rules)
}

/// The rules of `_headers`. Cloudflare Pages redirects every other spelling of a page to the one
/// without an extension, so it gets a rule for that alone.
pub(super) fn for_static_host(
    root: &Path,
    base: &str,
    scopes: &[String],
    is_cloudflare: bool,
) -> Result<String, PublishError> {
    let pages = pages_with_twins(root, base)?;
    if is_cloudflare && pages.len() > MAX_CLOUDFLARE_PAGE_RULES {
        return Ok("\n# Cloudflare Pages has no room for a Link rule for each page; `gatepost generate --inject` puts the links in the pages.".to_owned());
    }
    let mut rules = String::new();
    for PageWithTwin { paths, stem, suffix } in &pages {
        let below_base = format!("{}/", &stem[base.len()..]);
        let scope = scopes
            .iter()
            .find(|scope| below_base.starts_with(&format!("{scope}/")))
            .map_or("", |it| it);
        for path in paths.iter().take(if is_cloudflare { 1 } else { usize::MAX }) {
            rules += &format!(
                "\n{path}\n  Link: <{stem}{suffix}>; {TWIN_LINK_PARAMETERS}, <{base}{scope}/llms.txt>; {LLMS_TXT_LINK_PARAMETERS}\n"
            );
        }
    }
    Ok(rules)
}
