//! Handles the signals that would otherwise kill a long job. Both functions need a Tokio runtime.

#[cfg(unix)]
use tokio::signal::unix::{SignalKind, signal};

/// Ends at Ctrl-C, or at the SIGTERM with which a service is stopped. It listens once it is polled.
pub(crate) async fn asked_to_stop() {
    let terminated = async {
        #[cfg(unix)]
        if let Ok(mut terminate) = signal(SignalKind::terminate()) {
            terminate.recv().await;
            return;
        }
        std::future::pending().await
    };
    tokio::select! {
        Ok(()) = tokio::signal::ctrl_c() => {}
        () = terminated => {}
    }
}

/// Makes a write past `ulimit -f` fail as it would on a full disk, and be reported as that.
pub(crate) fn survive_file_size_limit() {
    #[cfg(unix)]
    {
        const SIGXFSZ: i32 = 25;
        // The handler outlasts its stream.
        let _ = signal(SignalKind::from_raw(SIGXFSZ));
    }
}
