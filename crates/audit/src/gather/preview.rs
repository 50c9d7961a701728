//! `--base-url` with a live target, which is then a preview whose links name the production site.

use gatepost_site::as_directory;
use url::Url;

use crate::audited_site::Preview;
use crate::evidence::Evidence;

/// A preview usually has the production site's paths. But it may lie in a folder of its own, such as
/// `/pr-7/`, or lack the production site's base path. Then no link of its llms.txt starts with the
/// directory of that file, or that directory is outside the base path.
pub(super) fn take_as_preview_of(production: &Url, evidence: &mut Evidence<'_>) {
    let production = as_directory(production);
    let Ok(same_paths) = evidence.site.base.join(production.path()) else { return };
    let elsewhere = evidence.present_llms().next().and_then(|llms| {
        let directory = llms.file.exchange().request.url.join(".").ok()?;
        let mut links = llms.web_links().filter(|(_, url)| url.host() == production.host());
        let has_same_paths = directory.path().starts_with(production.path())
            && (directory == same_paths
                || links.any(|(_, url)| url.path().starts_with(directory.path())));
        (!has_same_paths).then_some(directory)
    });
    if production.origin() != evidence.site.base.origin() {
        evidence.site.preview =
            Some(Preview { production, preview: elsewhere.unwrap_or(same_paths) });
        evidence.llms.iter_mut().for_each(|llms| llms.redirect_to_preview(&evidence.site));
    }
}
