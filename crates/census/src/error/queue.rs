//! Why Redis cannot be used. No message contains the password.

#[derive(Debug, thiserror::Error)]
pub enum QueueError {
    #[error(
        "--queue is no URL like redis://HOST:6379/0 or rediss://USER:PASSWORD@HOST; percent-encode any @, / or # in a password, or give it in GATEPOST_QUEUE_PASSWORD"
    )]
    Url,
    #[error(
        "Redis at {address} cannot be reached ({cause}); check that it runs, and that --queue has its address and scheme"
    )]
    Unreachable { address: String, cause: String },
    #[error(
        "the certificate of Redis at {address} is not trusted ({cause}); name its authority with --cacert"
    )]
    Certificate { address: String, cause: String },
    #[error(
        "Redis at {address} wants another password; give it in GATEPOST_QUEUE_PASSWORD, or in the URL"
    )]
    Password { address: String },
    #[error(
        "Redis at {address} refuses a command ({cause}); it must be Redis 6.2 or Valkey, not a cluster or a replica, with memory to spare"
    )]
    Refused { address: String, cause: String },
    #[error("Redis has lost the run's streams")]
    Emptied,
    #[error("{0}; use the same version of gatepost on every machine")]
    Incompatible(String),
}
