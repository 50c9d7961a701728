//! The connection to Redis, which reconnects after a failure.

use std::path::PathBuf;
use std::time::Duration;

use gatepost_net::roots_as_pem;
use redis::{
    Client, Connection, ConnectionAddr, ConnectionInfo, ErrorKind, IntoConnectionInfo, RedisError,
    RedisResult, TlsCertificates,
};

use crate::error::{CensusError, QueueError};
use crate::model::Notice;

/// A few timeouts must fit in the 30 seconds that a container is given to stop.
const TIMEOUT: Duration = Duration::from_secs(5);

/// The address and credentials of Redis. It has no `Debug`, which would show the password.
#[derive(Clone)]
pub struct QueueAddress(ConnectionInfo);

impl QueueAddress {
    /// Uses `password` only if the URL has none.
    pub fn new(url: &str, password: Option<&str>) -> Result<Self, QueueError> {
        let info = url.trim().into_connection_info().map_err(|_| QueueError::Url)?;
        let settings = info.redis_settings().clone();
        let password = password.filter(|password| !password.is_empty());
        Ok(Self(match password.filter(|_| settings.password().is_none()) {
            Some(password) => info.set_redis_settings(settings.set_password(password)),
            None => info,
        }))
    }
}

pub(super) struct RedisConnection {
    client: Client,
    connection: Option<Connection>,
    /// Whether the last round of calls failed, and the user has been told.
    is_down: bool,
}

impl RedisConnection {
    /// Fails unless Redis answers now and has the commands that we need.
    pub(super) fn open(
        QueueAddress(info): QueueAddress,
        cacerts: &[PathBuf],
    ) -> Result<Self, CensusError> {
        let client = if matches!(info.addr(), ConnectionAddr::TcpTls { .. }) && !cacerts.is_empty()
        {
            let root_cert = Some(roots_as_pem(cacerts)?.into_bytes());
            Client::build_with_tls(info, TlsCertificates { client_tls: None, root_cert })
        } else {
            Client::open(info)
        };
        let mut connection =
            Self { client: client.map_err(|_| QueueError::Url)?, connection: None, is_down: false };
        // Test the newest command that we use, on a stream that never exists.
        let mut newest = redis::cmd("XAUTOCLAIM");
        newest.arg(&["gatepost:none", "none", "none", "0", "0"]);
        match connection.call(|redis| newest.exec(redis)) {
            Ok(()) | Err(QueueError::Emptied) => Ok(connection),
            Err(error) => Err(error.into()),
        }
    }

    pub(super) fn call<T>(
        &mut self,
        work: impl FnOnce(&mut Connection) -> RedisResult<T>,
    ) -> Result<T, QueueError> {
        let connection = self.connection.take().map_or_else(|| self.connect(), Ok);
        let mut connection = connection.map_err(|error| self.explain(&error))?;
        let outcome = work(&mut connection).map_err(|error| self.explain(&error));
        // After any other error a reply may still arrive, so the connection cannot be reused.
        self.connection = matches!(outcome, Ok(_) | Err(QueueError::Emptied)).then_some(connection);
        outcome
    }

    pub(super) fn is_connected(&self) -> bool {
        !self.is_down
    }

    /// Records how a round of calls ended, and returns a notice if Redis was lost or came back.
    pub(super) fn connection_notice(&mut self, failure: Option<&QueueError>) -> Option<Notice> {
        let failure = failure.filter(|error| !matches!(error, QueueError::Emptied));
        match (std::mem::replace(&mut self.is_down, failure.is_some()), failure) {
            (false, Some(error)) => Some(Notice::QueueLost { problem: error.to_string() }),
            (true, None) => Some(Notice::QueueBack),
            _ => None,
        }
    }

    fn connect(&self) -> RedisResult<Connection> {
        let connection = self.client.get_connection_with_timeout(TIMEOUT)?;
        connection.set_read_timeout(Some(TIMEOUT))?;
        connection.set_write_timeout(Some(TIMEOUT))?;
        Ok(connection)
    }

    fn explain(&self, error: &RedisError) -> QueueError {
        let info = self.client.get_connection_info();
        let (address, mut cause) = (info.addr().to_string(), error.to_string().replace('\n', " "));
        // A server that does not know a command repeats its arguments, the password among them.
        if let Some(password) = info.redis_settings().password() {
            cause = cause.replace(password, "…");
        }
        let errors = error.clone().into_server_errors();
        let has_code = |code: &str| {
            errors.iter().flat_map(|errors| errors.iter()).any(|(_, error)| error.code() == code)
        };
        match error.kind() {
            _ if has_code("NOGROUP") => QueueError::Emptied,
            ErrorKind::AuthenticationFailed => QueueError::Password { address },
            _ if has_code("NOAUTH") || has_code("WRONGPASS") => QueueError::Password { address },
            ErrorKind::Io if cause.contains("certificate") => {
                QueueError::Certificate { address, cause }
            }
            ErrorKind::Io if error.is_timeout() => {
                QueueError::Unreachable { address, cause: "it does not answer in time".to_owned() }
            }
            ErrorKind::Io | ErrorKind::Parse => QueueError::Unreachable { address, cause },
            _ => QueueError::Refused { address, cause },
        }
    }
}
