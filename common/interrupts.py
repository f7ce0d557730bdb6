"""Stopping a command at Ctrl-C, `kill` or a closed terminal, so that it deletes its working files on the way out."""

import contextlib
import os
import signal
import socket
import threading
from collections.abc import Callable, Collection, Iterator

_USUAL_HANDLERS = {"SIGINT": signal.default_int_handler, "SIGTERM": signal.SIG_DFL, "SIGHUP": signal.SIG_DFL}

_cancellations: list[Callable[[], object]] = []


class _Interrupt(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        self.number = number


@contextlib.contextmanager
def interruptible() -> Iterator[None]:
    """Each of those signals leaves the block as a KeyboardInterrupt, whatever error a library has made of it."""
    received: list[int] = []
    process = os.getpid()

    def interrupt(number: int, frame: object) -> None:
        if os.getpid() != process:  # a forked worker must not delete its parent's files
            os._exit(128 + number)
        is_repeated = bool(received)
        received.append(number)
        if not is_repeated or number == signal.SIGINT:  # `timeout` sends two, and the second would end the tidying
            raise _Interrupt(number)

    with contextlib.ExitStack() as stack:
        if numbers := _unclaimed_signals():
            stack.enter_context(_watching(numbers))
        for number in numbers:
            stack.callback(signal.signal, number, signal.signal(number, interrupt))
        try:
            yield
        except Exception:
            if received:
                raise _Interrupt(received[0]) from None
            raise


def exit_status(interruption: KeyboardInterrupt) -> int:
    """As shells give it."""
    return 128 + (interruption.number if isinstance(interruption, _Interrupt) else signal.SIGINT)


@contextlib.contextmanager
def cancelling(cancel: Callable[[], object]) -> Iterator[None]:
    """An interruption within the block also calls `cancel`, from another thread, to end a long call into a library."""
    _cancellations.append(cancel)
    try:
        yield
    finally:
        _cancellations.remove(cancel)


def _unclaimed_signals() -> list[int]:
    """One that is ignored, as under `nohup`, or that the calling program handles, stays so."""
    if threading.current_thread() is not threading.main_thread():
        return []
    usual = {getattr(signal, name): handler for name, handler in _USUAL_HANDLERS.items() if hasattr(signal, name)}
    return [number for number, handler in usual.items() if signal.getsignal(number) == handler]


@contextlib.contextmanager
def _watching(numbers: Collection[int]) -> Iterator[None]:
    """Python runs a handler only between two calls, but writes the signal's number to a socket at once."""
    receiver, sender = socket.socketpair()

    def watch() -> None:
        while (number := receiver.recv(1)) != b"\0":
            for cancel in [*_cancellations] if number[0] in numbers else []:
                cancel()

    sender.setblocking(False)
    watcher = threading.Thread(target=watch, daemon=True)
    with receiver, sender:
        watcher.start()
        earlier = signal.set_wakeup_fd(sender.fileno())
        try:
            yield
        finally:
            signal.set_wakeup_fd(earlier)
            sender.send(b"\0")
            watcher.join()
