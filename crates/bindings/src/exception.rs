//! Describes an error as a class, a message and attributes, from which each language makes its own.

use std::fmt::Display;

use gatepost_agent::Error;
use gatepost_audit::CheckError;
use gatepost_robots::json::preferences;
use serde::Serialize;
use serde_json::{Value, json};

/// It needs no interpreter, so any thread can make one.
#[derive(Serialize)]
pub struct Exception {
    pub class: &'static str,
    pub message: String,
    pub attributes: Value,
}

impl Exception {
    pub fn invalid(message: impl Display) -> Self {
        Self::new("InvalidArgument", message, Value::Null)
    }

    pub fn of_argument(name: &str, problem: impl Display) -> Self {
        Self::invalid(format!("invalid {name}: {problem}"))
    }

    pub fn unreadable(message: impl Display) -> Self {
        Self::new("Unreadable", message, Value::Null)
    }

    pub fn other(message: impl Display) -> Self {
        Self::new("Error", message, Value::Null)
    }

    fn new(class: &'static str, message: impl Display, attributes: Value) -> Self {
        Self { class, message: message.to_string(), attributes }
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
        // Each option has the name of a flag, so the flag is the remedy here too.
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
