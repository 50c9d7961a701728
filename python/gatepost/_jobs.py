"""Waits for work that the native runtime does."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from . import _native

Start = Callable[[Future[Any]], _native.Job]


def wait(start: Start) -> Any:
    future: Future[Any] = Future()
    job = start(future)
    try:
        return future.result()
    finally:
        job.cancel()


async def wait_async(start: Start) -> Any:
    # Importing it would double the time that every other user of the package takes to start.
    import asyncio

    future: Future[Any] = Future()
    job = start(future)
    try:
        return await asyncio.wrap_future(future)
    finally:
        job.cancel()
