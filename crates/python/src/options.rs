//! Parses keyword arguments in the same way as the flags of the same names.

use std::fmt::Display;
use std::path::PathBuf;

use gatepost_files::Input;
use gatepost_net::{
    MAX_RETRIES, Settings, Signer, SigningKey, parse_network, parse_resolver,
    parse_signature_agent, parse_timeout, parse_user_agent,
};
use gatepost_robots::Use;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use crate::error::{Exception, invalid};

/// The keyword arguments that have not been read yet. `None` counts as not given.
pub(crate) struct Kwargs<'py>(Bound<'py, PyDict>);

impl<'py> Kwargs<'py> {
    /// Raises `TypeError` for any argument that `read` does not take, as Python does for an unknown keyword.
    pub(crate) fn read<T>(
        given: &Bound<'py, PyDict>,
        read: impl FnOnce(&Self) -> PyResult<T>,
    ) -> PyResult<T> {
        let options = Self(given.copy()?);
        let value = read(&options)?;
        let Some(name) = options.0.keys().iter().next() else { return Ok(value) };
        Err(PyTypeError::new_err(format!("unexpected keyword argument '{name}'")))
    }

    fn take(&self, name: &str) -> PyResult<Option<Bound<'py, PyAny>>> {
        Ok(Some(self.0.call_method1("pop", (name, None::<()>))?).filter(|value| !value.is_none()))
    }

    pub(crate) fn get<T: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<Option<T>> {
        let Some(value) = self.take(name)? else { return Ok(None) };
        let extracted = value.extract().map_err(Into::<PyErr>::into);
        extracted.map(Some).map_err(|error| invalid(name, error.value(value.py())))
    }

    pub(crate) fn parse<T, E: Display>(
        &self,
        name: &str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> PyResult<Option<T>> {
        let Some(value) = self.take(name)? else { return Ok(None) };
        parse(&as_text(&value)?).map(Some).map_err(|error| invalid(name, error))
    }

    /// Parses a list. A single value counts as a list of one.
    pub(crate) fn parse_each<T, E: Display>(
        &self,
        name: &str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> PyResult<Vec<T>> {
        let Some(value) = self.take(name)? else { return Ok(Vec::new()) };
        // An `ipaddress` network is iterable too, and is one value.
        let is_list = !value.is_instance_of::<PyString>() && value.len().is_ok();
        let values =
            if is_list { value.try_iter()?.collect::<PyResult<_>>()? } else { vec![value] };
        values.iter().map(|it| parse(&as_text(it)?).map_err(|error| invalid(name, error))).collect()
    }

    pub(crate) fn one_of<T: Copy>(&self, name: &str, words: &[(&str, T)]) -> PyResult<Option<T>> {
        self.parse(name, |text| {
            let known = words.iter().find(|(word, _)| word.eq_ignore_ascii_case(text));
            let names = || Vec::from_iter(words.iter().map(|(word, _)| *word)).join(", ");
            known.map(|&(_, value)| value).ok_or_else(|| format!("expected one of {}", names()))
        })
    }

    pub(crate) fn purpose(&self) -> PyResult<Option<Use>> {
        self.one_of("purpose", &Vec::from_iter(Use::ALL.iter().map(|&kind| (kind.label(), kind))))
    }

    pub(crate) fn network(&self) -> PyResult<Settings> {
        let defaults = Settings::default();
        let retries = |text: &str| {
            let retries = text.parse().ok().filter(|&retries| retries <= MAX_RETRIES);
            retries.ok_or(format!("expected a number from 0 to {MAX_RETRIES}"))
        };
        Ok(Settings {
            resolvers: self.parse_each("dns", parse_resolver)?,
            cacerts: self.parse_each("cacert", str::parse::<PathBuf>)?,
            connect_to: self.parse_each("connect_to", str::parse)?,
            allow_nets: self.parse_each("allow_net", parse_network)?,
            timeout: self.parse("timeout", parse_timeout)?.unwrap_or(defaults.timeout),
            retries: self.parse("retries", retries)?.unwrap_or(defaults.retries),
            user_agent: self.parse("user_agent", parse_user_agent)?.unwrap_or(defaults.user_agent),
            proxy: self.parse("proxy", str::parse)?,
            proxy_dns: self.get("proxy_dns")?.unwrap_or_default(),
            signer: self.signer()?,
            ..defaults
        })
    }

    fn signer(&self) -> PyResult<Option<Signer>> {
        let key = self.parse("sign_key", |path| SigningKey::read(&Input::File(path.into())))?;
        let form = self.parse("signature_form", str::parse)?.unwrap_or_default();
        let unpaired = "sign_key and signature_agent go together; give both or neither";
        match (key, self.parse("signature_agent", parse_signature_agent)?) {
            (Some(key), Some(agent)) => Ok(Some(Signer { key, agent, form })),
            (None, None) => Ok(None),
            _ => Err(Exception::invalid(unpaired).into()),
        }
    }
}

pub(crate) fn as_text(value: &Bound<'_, PyAny>) -> PyResult<String> {
    let value =
        if value.hasattr("__fspath__")? { &value.call_method0("__fspath__")? } else { value };
    crate::text::string(value).map(Into::into).or_else(|_| Ok(value.str()?.to_string()))
}
