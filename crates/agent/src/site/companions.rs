//! The files that speak for many pages, llms.txt and tdmrep.json. Their absence is remembered too.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use gatepost_evidence::{Content, FileKind, Probe, Request, State, llms_txt_places};
use gatepost_llms::{LlmsTxt, twins};
use gatepost_net::control_request;
use serde::{Deserialize, Serialize};
use url::Url;

use super::shelf::Outcome;
use super::{Errand, Patience, Web};
use crate::Error;
use crate::terms::TdmRules;

/// Of one file, as whole URLs. Later links are not searched for twins.
const MAX_LINK_BYTES: usize = 8 << 20;
const MAX_TDM_BYTES: usize = 512 << 10;

/// An llms.txt.
#[derive(Deserialize, Serialize)]
pub(crate) struct Guide {
    /// After redirects.
    pub url: Url,
    pub text: String,
    #[serde(skip)]
    links: OnceLock<HashSet<Url>>,
}

impl Guide {
    pub(crate) fn twin_of(&self, page: &Url) -> Option<Url> {
        let links = self.links.get_or_init(|| {
            let file = LlmsTxt::parse(&self.text);
            let urls = file.links().filter_map(|link| file.resolve(link, &self.url).ok());
            let within_room = urls.scan(MAX_LINK_BYTES, |room, url| {
                *room = room.checked_sub(url.as_str().len())?;
                Some(url)
            });
            within_room.filter(|url| url.path().ends_with(".md")).collect()
        });
        // Many sites serve a page both with and without its final slash.
        let mut other = page.clone();
        other.set_path(
            &page
                .path()
                .strip_suffix('/')
                .map_or_else(|| format!("{}/", page.path()), str::to_owned),
        );
        twins(page).into_iter().chain(twins(&other)).find(|twin| links.contains(twin))
    }
}

impl Web {
    /// The first of `announced`, or else of the page's directories from the nearest up, that has one.
    /// It is an error if none has, and for the last that is unknown.
    pub(crate) async fn find_guide(
        &self,
        page: &Url,
        announced: Option<&Url>,
        patience: Patience,
        max_age: Duration,
    ) -> Result<Option<Arc<Guide>>, Error> {
        let mut outcome = Ok(None);
        for url in announced.cloned().into_iter().chain(llms_txt_places(page)) {
            outcome = self.guide_at(&url, patience, max_age).await;
            if let Ok(Some(_)) | Err(Error::TooSoon { .. }) = outcome {
                break;
            }
        }
        outcome
    }

    pub(crate) async fn guide_at(
        &self,
        url: &Url,
        patience: Patience,
        max_age: Duration,
    ) -> Result<Option<Arc<Guide>>, Error> {
        self.guides.look_up(self, url, patience, max_age, self.fetch_guide(url, patience)).await
    }

    /// The nearest that is known already. It makes no request.
    pub(crate) async fn known_guide(&self, page: &Url) -> Option<Arc<Guide>> {
        for url in llms_txt_places(page) {
            if let Some(guide) = self.guides.recall(self, &url, Duration::MAX).await {
                return Some(guide);
            }
        }
        None
    }

    pub(crate) async fn tdm_rules(
        &self,
        page: &Url,
        patience: Patience,
    ) -> Result<Option<Arc<TdmRules>>, Error> {
        let url = page.join(TdmRules::PATH).unwrap_or_else(|_| page.clone());
        let fetch = async {
            let request =
                Request { accept: "application/json", ..Request::get(url.clone(), MAX_TDM_BYTES) };
            let exchange = self.get(request, Errand { purpose: None, patience }).await?;
            let rules = exchange
                .success()
                .and_then(|it| Some((TdmRules::parse(&Content::of(it).text)?, it.body.len())));
            Ok(if exchange.may_pass() {
                Err("the site fails to give it".to_owned())
            } else {
                Ok(rules)
            })
        };
        self.tdm_rules.look_up(self, &url, patience, Duration::MAX, fetch).await
    }

    async fn fetch_guide(
        &self,
        url: &Url,
        patience: Patience,
    ) -> Result<Outcome<(Guide, usize)>, Error> {
        let errand = Errand { purpose: None, patience };
        let mut probe =
            Probe::new(FileKind::Llms, self.get(Probe::request(url.clone()), errand).await?);
        if probe.needs_control() {
            probe.control = self.get(control_request(&probe.file.request), errand).await.ok();
        }
        let verdict = probe.verdict();
        Ok(match (verdict.state, probe.file.response, probe.file.failure) {
            (State::Present, Some(response), _) => {
                let text = Content::of(&response).text;
                Ok(Some((
                    Guide { url: response.url, text, links: OnceLock::new() },
                    response.body.len(),
                )))
            }
            (State::Absent, ..) => Ok(None),
            (_, _, Some(failure)) if failure.cause.is_on_our_side() => {
                return Err(Error::network(url, &failure));
            }
            (_, _, Some(failure)) => Err(failure.detail),
            _ => Err(format!("the site does not give it ({})", verdict.reason)),
        })
    }
}
