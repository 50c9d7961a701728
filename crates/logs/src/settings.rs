//! The options of `gatepost logs`.

use gatepost_crawlers::Registry;
use ipnet::IpNet;
use jiff::{Timestamp, tz::Offset};

use crate::{Ranges, RobotsPolicy};

pub struct LogSettings {
    pub registry: Registry,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    /// The offset of times that state none, in formats that do not require UTC.
    pub utc_offset: Offset,
    /// If this is not empty, requests for other hosts are left out.
    pub hosts: Vec<String>,
    pub by_host: bool,
    /// The header or field that holds the client's address behind a proxy.
    pub real_ip: Option<String>,
    pub trusted_proxies: Vec<IpNet>,
    /// The request headers that HAProxy captures, in order.
    pub captures: Vec<String>,
    /// A format in nginx's syntax, which has passed `check_log_format`. It is tried before the known ones.
    pub log_format: Option<String>,
    /// Each is `FIELD=KEY`, and has passed `check_json_field`.
    pub json_fields: Vec<String>,
    pub policy: Option<RobotsPolicy>,
    pub ranges: Option<Ranges>,
    pub verify_dns: bool,
    /// How many paths to report for each crawler and engine.
    pub top: usize,
}

impl LogSettings {
    pub fn new(registry: Registry) -> Self {
        Self {
            registry,
            since: None,
            until: None,
            utc_offset: Offset::UTC,
            hosts: Vec::new(),
            by_host: false,
            real_ip: None,
            trusted_proxies: Vec::new(),
            captures: Vec::new(),
            log_format: None,
            json_fields: Vec::new(),
            policy: None,
            ranges: None,
            verify_dns: false,
            top: 10,
        }
    }

    /// Defaults to X-Forwarded-For if the user names a trusted proxy.
    pub(crate) fn forwarding_header(&self) -> Option<&str> {
        let usual = (!self.trusted_proxies.is_empty()).then_some("X-Forwarded-For");
        self.real_ip.as_deref().or(usual)
    }

    pub(crate) fn checks_identity(&self) -> bool {
        self.ranges.is_some() || self.verify_dns
    }
}
