//! Formats the numbers that a job already keeps in Prometheus's text format.

use prometheus::core::Collector;
use prometheus::{IntCounterVec, IntGaugeVec, Opts, Registry, TextEncoder};

/// One response of `/metrics`. No label may come from a site, or the series would be unbounded.
pub struct Scrape {
    namespace: &'static str,
    registry: Registry,
}

impl Scrape {
    pub fn named(namespace: &'static str) -> Self {
        Self { namespace, registry: Registry::new() }
    }

    pub fn counter<'v, const N: usize>(
        &self,
        name: &str,
        help: &str,
        labels: [&str; N],
        series: impl IntoIterator<Item = ([&'v str; N], usize)>,
    ) {
        self.add(IntCounterVec::new(self.describe(name, help), &labels).inspect(|family| {
            for (values, count) in series {
                family.with_label_values(&values).inc_by(count as u64);
            }
        }));
    }

    pub fn gauge<'v, const N: usize>(
        &self,
        name: &str,
        help: &str,
        labels: [&str; N],
        series: impl IntoIterator<Item = ([&'v str; N], usize)>,
    ) {
        self.add(IntGaugeVec::new(self.describe(name, help), &labels).inspect(|family| {
            for (values, value) in series {
                family.with_label_values(&values).set(value as i64);
            }
        }));
    }

    pub fn into_text(self) -> String {
        TextEncoder::new().encode_to_string(&self.registry.gather()).unwrap_or_default()
    }

    fn describe(&self, name: &str, help: &str) -> Opts {
        Opts::new(name, help).namespace(self.namespace)
    }

    fn add(&self, family: prometheus::Result<impl Collector + 'static>) {
        let added = family.and_then(|family| self.registry.register(Box::new(family)));
        added.expect("names are fixed, valid and distinct");
    }
}
