//! Work that runs on threads of our own, and ends in a `concurrent.futures.Future`.

use std::sync::{Mutex, PoisonError, RwLock};

use pyo3::prelude::*;
use tokio::runtime::Runtime;
use tokio::task::AbortHandle;

use crate::error::Raised;

/// Locked only by a thread that has the interpreter, so never at a fork.
static ENGINE: Mutex<Option<&'static Engine>> = Mutex::new(None);

struct Engine {
    /// A forked child has none of its parent's threads, and needs an engine of its own.
    process: u32,
    runtime: Runtime,
    /// Held while a result is handed over. A thread that Python finds at work as it ends is killed.
    is_python_alive: RwLock<bool>,
}

impl Engine {
    fn running() -> Option<&'static Self> {
        ENGINE
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .filter(|engine| engine.process == std::process::id())
    }

    fn start() -> Result<&'static Self, Raised> {
        let runtime = Runtime::new()
            .map_err(|error| Raised::other(format!("cannot start the network runtime: {error}")))?;
        let engine =
            Self { process: std::process::id(), runtime, is_python_alive: RwLock::new(true) };
        Ok(ENGINE
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(Box::leak(Box::new(engine))))
    }

    fn hand_over(
        &self,
        future: &Py<PyAny>,
        outcome: Result<impl for<'py> IntoPyObject<'py>, Raised>,
    ) {
        let is_python_alive = self.is_python_alive.read().unwrap_or_else(PoisonError::into_inner);
        if *is_python_alive {
            // It fails only if the future was cancelled, and then nobody waits.
            let _ = Python::attach(|py| match outcome {
                Ok(value) => future.call_method1(py, "set_result", (value,)),
                Err(raised) => future.call_method1(py, "set_exception", (raised.exception(py)?,)),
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
        work: impl Future<Output = Result<T, Raised>> + Send + 'static,
    ) -> PyResult<Self> {
        let engine = Engine::running().map_or_else(Engine::start, Ok)?;
        if !*engine.is_python_alive.read().unwrap_or_else(PoisonError::into_inner) {
            return Err(Raised::other("no request can begin while Python is shutting down").into());
        }
        let task = engine.runtime.spawn(work);
        let job = Self(task.abort_handle());
        engine.runtime.spawn(async move {
            let outcome = match task.await {
                Err(error) if error.is_cancelled() => return,
                outcome => outcome.unwrap_or_else(|panic| Err(Raised::other(panic))),
            };
            // Waiting for the interpreter must not hold up other requests.
            engine.runtime.spawn_blocking(move || engine.hand_over(&future, outcome));
        });
        Ok(job)
    }
}

pub(crate) fn stop_at_exit(module: &Bound<'_, PyModule>) -> PyResult<()> {
    #[pyfunction]
    fn stop(py: Python<'_>) {
        if let Some(engine) = Engine::running() {
            py.detach(|| {
                *engine.is_python_alive.write().unwrap_or_else(PoisonError::into_inner) = false
            });
        }
    }
    module
        .py()
        .import("atexit")?
        .call_method1("register", (wrap_pyfunction!(stop, module)?,))
        .map(drop)
}
