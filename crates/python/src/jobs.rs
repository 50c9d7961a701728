//! Runs async work on our own threads, and delivers the result to a `concurrent.futures.Future`.

use std::sync::{Mutex, PoisonError, RwLock};

use gatepost_bindings::Exception;
use pyo3::prelude::*;
use tokio::runtime::Runtime;
use tokio::task::AbortHandle;

use crate::error::{python_exception, raise};

/// Only a thread that holds the GIL locks this, so it is never locked at a fork.
static BACKGROUND: Mutex<Option<&'static Background>> = Mutex::new(None);

struct Background {
    /// The process that started the runtime. A forked child has none of its parent's threads, so it
    /// starts its own.
    process: u32,
    runtime: Runtime,
    /// This is read-locked while a result is delivered, since Python kills a thread that enters it
    /// during shutdown.
    is_python_alive: RwLock<bool>,
}

impl Background {
    fn running() -> Option<&'static Self> {
        let background = BACKGROUND.lock().unwrap_or_else(PoisonError::into_inner);
        background.filter(|background| background.process == std::process::id())
    }

    fn start() -> Result<&'static Self, Exception> {
        let runtime = Runtime::new().map_err(|error| {
            Exception::other(format!("cannot start the network runtime: {error}"))
        })?;
        let background =
            Self { process: std::process::id(), runtime, is_python_alive: RwLock::new(true) };
        let mut slot = BACKGROUND.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(slot.insert(Box::leak(Box::new(background))))
    }

    fn deliver<T: for<'py> IntoPyObject<'py>>(
        &self,
        future: &Py<PyAny>,
        outcome: Result<T, Exception>,
    ) {
        let is_python_alive = self.is_python_alive.read().unwrap_or_else(PoisonError::into_inner);
        if *is_python_alive {
            // It fails only if the future was cancelled, and then nobody waits.
            let _ = Python::attach(|py| match outcome {
                Ok(value) => future.call_method1(py, "set_result", (value,)),
                Err(raised) => {
                    future.call_method1(py, "set_exception", (python_exception(py, raised)?,))
                }
            });
        }
    }
}

#[pyclass(frozen, module = "gatepost._native")]
pub(crate) struct Job(AbortHandle);

#[pymethods]
impl Job {
    fn cancel(&self) {
        self.0.abort();
    }
}

impl Job {
    pub(crate) fn start<T: for<'py> IntoPyObject<'py> + Send + 'static>(
        future: Py<PyAny>,
        work: impl Future<Output = Result<T, Exception>> + Send + 'static,
    ) -> PyResult<Self> {
        let background = Background::running().map_or_else(Background::start, Ok).map_err(raise)?;
        if !*background.is_python_alive.read().unwrap_or_else(PoisonError::into_inner) {
            return Err(raise(Exception::other(
                "no request can begin while Python is shutting down",
            )));
        }
        let task = background.runtime.spawn(work);
        let job = Self(task.abort_handle());
        background.runtime.spawn(async move {
            let outcome = match task.await {
                Err(error) if error.is_cancelled() => return,
                outcome => outcome.unwrap_or_else(|panic| Err(Exception::other(panic))),
            };
            // Waiting for the interpreter must not hold up other requests.
            background.runtime.spawn_blocking(move || background.deliver(&future, outcome));
        });
        Ok(job)
    }
}

pub(crate) fn stop_at_exit(module: &Bound<'_, PyModule>) -> PyResult<()> {
    #[pyfunction]
    fn stop(py: Python<'_>) {
        if let Some(background) = Background::running() {
            py.detach(|| {
                *background.is_python_alive.write().unwrap_or_else(PoisonError::into_inner) = false
            });
        }
    }
    let atexit = module.py().import("atexit")?;
    atexit.call_method1("register", (wrap_pyfunction!(stop, module)?,)).map(drop)
}
