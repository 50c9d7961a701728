//! Runs `fetch`, `search` and `check` on our own threads, and settles a promise with each result.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};

use gatepost_agent::json::{PageJson, SearchJson};
use gatepost_agent::{Client, Form};
use gatepost_audit::Target;
use gatepost_bindings::{Exception, REGISTRY, settings};
use gatepost_evidence::web_address;
use napi::bindgen_prelude::{Buffer, Object};
use napi::{Env, Result};
use napi_derive::napi;
use tokio::runtime::Runtime;
use tokio::task::{AbortHandle, block_in_place};

use crate::options::JsonOptions;
use crate::values::{throw, to_json};

const MAX_CLIENTS: usize = 64;

static RUNTIME: LazyLock<std::io::Result<Runtime>> = LazyLock::new(Runtime::new);
/// Calls with the same settings share a client, and so its robots.txt files and its pauses.
static CLIENTS: LazyLock<Mutex<HashMap<String, Client>>> = LazyLock::new(Mutex::default);

/// A result as JSON, and the bytes of a binary file.
type Outcome = (String, Option<Vec<u8>>);

/// One call, which can be cancelled.
#[napi]
#[derive(Default)]
pub struct Job {
    task: Option<AbortHandle>,
}

#[napi]
impl Job {
    #[napi(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    #[napi]
    pub fn cancel(&self) {
        self.task.iter().for_each(AbortHandle::abort);
    }

    #[napi(catch_unwind)]
    pub fn fetch<'e>(&mut self, env: &'e Env, url: String, options: String) -> Result<Object<'e>> {
        let (options, selection, client) = JsonOptions::read(&options, |options| {
            Ok((settings::fetch(options)?, settings::selection(options)?, client(options, &url)?))
        })?;
        if options.form == Form::Som {
            selection.check_for_som().map_err(throw)?;
        }
        self.start(env, async move {
            let mut page = client.fetch_with(&url, &options).await.map_err(throw)?;
            // Counting tokens takes long enough to hold up other requests.
            block_in_place(|| {
                let excerpt = page.excerpt(&selection).map_err(throw)?;
                Ok((to_json(&PageJson::new(&page, excerpt))?, page.bytes.take()))
            })
        })
    }

    #[napi(catch_unwind)]
    pub fn search<'e>(
        &mut self,
        env: &'e Env,
        site: String,
        phrasings: Vec<String>,
        options: String,
    ) -> Result<Object<'e>> {
        let (options, client) = JsonOptions::read(&options, |options| {
            Ok((settings::search(options)?, client(options, &site)?))
        })?;
        self.start(env, async move {
            let found = client.search(&site, &phrasings, &options).await.map_err(throw)?;
            Ok((to_json(&SearchJson::from(found))?, None))
        })
    }

    #[napi(catch_unwind)]
    pub fn check<'e>(
        &mut self,
        env: &'e Env,
        target: String,
        options: String,
    ) -> Result<Object<'e>> {
        let (settings, network) = JsonOptions::read(&options, |options| {
            Ok((settings::check(options)?, settings::network(options)?))
        })?;
        // A library must not read standard input.
        let target = if target == "-" {
            Ok(Target::on_disk(target.as_ref()))
        } else {
            Target::parse(&target)
        };
        let target = target.map_err(Exception::invalid).map_err(throw)?;
        self.start(env, async move {
            let report = gatepost_audit::check(&target, &settings, &REGISTRY, network)
                .await
                .map_err(throw)?;
            let mut json = serde_json::json!(report);
            json["passed"] = report.passes(settings.deny).into();
            Ok((to_json(&json)?, None))
        })
    }

    fn start<'e>(
        &mut self,
        env: &'e Env,
        work: impl Future<Output = Result<Outcome>> + Send + 'static,
    ) -> Result<Object<'e>> {
        let unstarted =
            |error| throw(Exception::other(format!("cannot start the network runtime: {error}")));
        let (runtime, (deferred, promise)) =
            (RUNTIME.as_ref().map_err(unstarted)?, env.create_deferred()?);
        let task = runtime.spawn(work);
        self.task = Some(task.abort_handle());
        runtime.spawn(async move {
            let outcome = task.await.unwrap_or_else(|ended| Err(throw(Exception::other(ended))));
            deferred.resolve(|_| outcome.map(|(json, bytes)| (json, bytes.map(Buffer::from))));
        });
        Ok(promise)
    }
}

/// Takes all the options that are left. A header is for the site of `url`, unless they name another.
fn client(options: &JsonOptions, url: &str) -> Result<Client> {
    if options.has("header") {
        let url = web_address(url).map_err(Exception::invalid).map_err(throw)?;
        options.set_default("header_origin", url.origin().ascii_serialization());
    }
    let (key, builder) = (options.rest()?, settings::client(options)?);
    let mut clients = CLIENTS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(client) = clients.get(&key) {
        return Ok(client.clone());
    }
    if clients.len() == MAX_CLIENTS {
        clients.clear();
    }
    Ok(clients.entry(key).or_insert(builder.build().map_err(throw)?).clone())
}
