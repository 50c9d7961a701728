//! Keyword arguments, read as the flags of the same names are.

use std::fmt::Display;
use std::path::PathBuf;

use gatepost_files::Input;
use gatepost_net::{
    MAX_RETRIES, Settings, Signer, SigningKey, parse_network, parse_resolver,
    parse_signature_agent, parse_timeout, parse_user_agent,
};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use crate::error::Raised;

/// Those that have not been read yet. `None` counts as not given.
pub(crate) struct Options<'py>(Bound<'py, PyDict>);

impl<'py> Options<'py> {
    /// Whatever `read` leaves is refused, as Python refuses an unknown keyword.
    pub(crate) fn read<T>(
        given: &Bound<'py, PyDict>,
        read: impl FnOnce(&Self) -> PyResult<T>,
    ) -> PyResult<T> {
        let options = Self(given.copy()?);
        let value = read(&options)?;
        match options.0.keys().iter().next() {
            Some(name) => {
                Err(PyTypeError::new_err(format!("unexpected keyword argument '{name}'")))
            }
            None => Ok(value),
        }
    }

    fn take(&self, name: &str) -> PyResult<Option<Bound<'py, PyAny>>> {
        Ok(Some(self.0.call_method1("pop", (name, None::<()>))?).filter(|value| !value.is_none()))
    }

    pub(crate) fn get<T: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<Option<T>> {
        self.take(name)?
            .map(|value| {
                value
                    .extract()
                    .map_err(|error| invalid(name, Into::<PyErr>::into(error).value(value.py())))
            })
            .transpose()
    }

    pub(crate) fn parse<T, E: Display>(
        &self,
        name: &str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> PyResult<Option<T>> {
        self.take(name)?
            .map(|value| parse(&as_text(&value)?).map_err(|error| invalid(name, error)))
            .transpose()
    }

    /// One value stands for a list of one.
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
        values
            .iter()
            .map(|value| parse(&as_text(value)?).map_err(|error| invalid(name, error)))
            .collect()
    }

    pub(crate) fn one_of<T: Copy>(&self, name: &str, words: &[(&str, T)]) -> PyResult<Option<T>> {
        self.parse(name, |text| {
            let known = words.iter().find(|(word, _)| word.eq_ignore_ascii_case(text));
            known.map(|&(_, value)| value).ok_or_else(|| {
                format!(
                    "expected one of {}",
                    Vec::from_iter(words.iter().map(|(word, _)| *word)).join(", ")
                )
            })
        })
    }

    pub(crate) fn network(&self) -> PyResult<Settings> {
        let defaults = Settings::default();
        let retries = |text: &str| {
            text.parse()
                .ok()
                .filter(|&retries| retries <= MAX_RETRIES)
                .ok_or(format!("expected a number from 0 to {MAX_RETRIES}"))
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
            signer: self.signer()?,
            ..defaults
        })
    }

    fn signer(&self) -> PyResult<Option<Signer>> {
        let key = self.parse("sign_key", |path| SigningKey::read(&Input::File(path.into())))?;
        let form = self.parse("signature_form", str::parse)?.unwrap_or_default();
        match (key, self.parse("signature_agent", parse_signature_agent)?) {
            (Some(key), Some(agent)) => Ok(Some(Signer { key, agent, form })),
            (None, None) => Ok(None),
            _ => Err(Raised::invalid(
                "sign_key and signature_agent go together; give both or neither",
            )
            .into()),
        }
    }
}

pub(crate) fn as_text(value: &Bound<'_, PyAny>) -> PyResult<String> {
    let value =
        if value.hasattr("__fspath__")? { &value.call_method0("__fspath__")? } else { value };
    crate::text::string(value).map(Into::into).or_else(|_| Ok(value.str()?.to_string()))
}

fn invalid(name: &str, problem: impl Display) -> PyErr {
    Raised::invalid(format!("invalid {name}: {problem}")).into()
}
