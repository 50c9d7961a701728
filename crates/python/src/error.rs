//! Converts errors to the exceptions of `gatepost._errors`.

use std::fmt::Display;

use gatepost_agent::Error;
use gatepost_audit::CheckError;
use gatepost_robots::json::preferences;
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::serialized::Serialized;

/// Describes an exception. It needs no interpreter, so any thread can make one.
pub(crate) struct Exception {
    class: &'static str,
    message: String,
    attributes: Value,
}

impl Exception {
    pub(crate) fn invalid(message: impl Display) -> Self {
        Self::new("InvalidArgument", message, Value::Null)
    }

    pub(crate) fn unreadable(message: impl Display) -> Self {
        Self::new("Unreadable", message, Value::Null)
    }

    pub(crate) fn other(message: impl Display) -> Self {
        Self::new("Error", message, Value::Null)
    }

    fn new(class: &'static str, message: impl Display, attributes: Value) -> Self {
        Self { class, message: message.to_string(), attributes }
    }

    pub(crate) fn exception(self, py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
        let exception = py.import("gatepost._errors")?.call_method1(self.class, (self.message,))?;
        for (name, value) in self.attributes.as_object().into_iter().flatten() {
            exception.setattr(name, Serialized(value))?;
        }
        Ok(exception)
    }
}

pub(crate) fn invalid(argument: &str, problem: impl Display) -> PyErr {
    Exception::invalid(format!("invalid {argument}: {problem}")).into()
}

impl From<Exception> for PyErr {
    fn from(raised: Exception) -> Self {
        Python::attach(|py| raised.exception(py).map_or_else(|error| error, Self::from_value))
    }
}

impl From<Error> for Exception {
    fn from(error: Error) -> Self {
        let (class, attributes) = match &error {
            Error::Refused(refusal) => (
                "Refused",
                json!({
                    "url": refusal.url,
                    "reason": refusal.kind.name(),
                    "rule": refusal.rule,
                    "line": refusal.line,
                    "usage": preferences(&refusal.terms.usage),
                }),
            ),
            Error::TooSoon { url, wait, .. } => {
                ("TooSoon", json!({ "url": url, "wait": wait.as_secs_f64() }))
            }
            Error::Network { url, reason, .. } => {
                ("NetworkError", json!({ "url": url, "reason": reason }))
            }
            Error::Status { url, status, reason, retry_after, body, .. } => {
                let wait = retry_after.map(|wait| wait.as_secs_f64());
                let fields = json!({"url": url, "status": status, "reason": reason, "retry_after": wait, "body": body});
                ("StatusError", fields)
            }
            Error::Unreadable { .. } | Error::File { .. } => return Self::unreadable(error),
            Error::Invalid(_) => return Self::invalid(error),
            _ => return Self::other(error),
        };
        // Each keyword argument has the name of a flag, so the flag is the remedy here too.
        Self::new(class, error.with_flag(), attributes)
    }
}

impl From<CheckError> for Exception {
    fn from(error: CheckError) -> Self {
        match &error {
            CheckError::Unreachable { target, failure } => {
                let attributes = json!({ "url": target, "reason": failure.cause.name() });
                Self::new("NetworkError", &error, attributes)
            }
            CheckError::Setup(_) => Self::invalid(error),
            _ => Self::unreadable(error),
        }
    }
}
