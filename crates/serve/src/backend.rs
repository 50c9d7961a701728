//! Where the site's own content comes from.

use gatepost_net::RelayedBody;
use gatepost_site::Folder;
use url::Url;

use crate::folder;
use crate::origin::OriginServer;
use crate::reply::{Reply, Response};
use crate::request::ClientRequest;

pub(crate) enum Backend {
    Folder(Folder),
    Origin(Box<OriginServer>),
}

impl Backend {
    pub(crate) fn folder(&self) -> Option<&Folder> {
        match self {
            Self::Folder(folder) => Some(folder),
            Self::Origin(_) => None,
        }
    }

    /// Whether a file answers `url`. For an origin this cannot be known, so it is false.
    pub(crate) fn has_file(&self, url: &Url) -> bool {
        self.folder().is_some_and(|site| site.disk_path(url.path()).is_some())
    }

    /// Reads `url` whole and without any client's headers, so that the result may be shared.
    pub(crate) async fn load(&self, url: &Url) -> Reply {
        match self {
            Self::Folder(site) => folder::load(site, url),
            Self::Origin(origin) => origin.load(url).await,
        }
    }

    /// Answers `request` as if it were for `url`, and streams the response.
    pub(crate) async fn forward(
        &self,
        request: &ClientRequest<'_>,
        url: &Url,
        body: Option<RelayedBody>,
    ) -> Response {
        match self {
            Self::Folder(site) => folder::serve(site, request, url).await,
            Self::Origin(origin) => origin.forward(request, url, body).await,
        }
    }
}
