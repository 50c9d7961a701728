#![allow(clippy::unwrap_used)]

mod errors;
mod forms;
mod politeness;
mod terms;

use gatepost_agent::{Client, ClientBuilder, Error, FetchOptions, Page, Refusal};
use gatepost_testweb::{Reply, Site, SiteBuilder};

/// Every name leads to a site, so no resolver is asked.
fn builder(sites: &[&Site]) -> ClientBuilder {
    let builder = Client::builder().allow_net("127.0.0.1").retries(0);
    sites.iter().fold(builder, |builder, site| builder.connect_to(&site.connect_to()))
}

fn client(sites: &[&Site]) -> Client {
    builder(sites).build().unwrap()
}

fn html(head: &str) -> Reply {
    Reply::typed(
        "text/html",
        format!(
            "<!doctype html>{head}<nav><a href=/>Home</a></nav><main><h1>Page</h1><p>From HTML.</main>"
        ),
    )
}

/// `robots` follows `User-agent: *`, with ` | ` between its lines.
fn site(robots: &str) -> SiteBuilder {
    Site::named("site.test")
        .at("/robots.txt", Reply::text(format!("User-agent: *\n{}\n", robots.replace(" | ", "\n"))))
        .at("/page", html(""))
}

async fn fetch(site: &Site, set: impl FnOnce(&mut FetchOptions)) -> Result<Page, Error> {
    let mut options = FetchOptions::default();
    set(&mut options);
    client(&[site]).fetch_with(&site.url("/page"), &options).await
}

#[track_caller]
fn refusal(outcome: Result<Page, Error>) -> Refusal {
    match outcome {
        Err(Error::Refused(refusal)) => *refusal,
        other => panic!("{other:?}"),
    }
}

fn times_asked(site: &Site, path: &str) -> usize {
    site.seen().iter().filter(|seen| seen.path.starts_with(path)).count()
}
