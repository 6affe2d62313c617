"""Finding the other machines of a run, and noticing when one of them is gone.

Gloo waits half an hour for a peer whose cable was pulled. A short timeout would not do, as the first process may
rightly be busy for minutes. So each process counts up a number in the launcher's store, and watches the others'.
"""

import ipaddress
import os
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

import psutil
from torch import distributed

from omgim.errors import InputError, OmgimError

LONGEST_SILENCE = 60  # seconds
_LONGEST_START = 90  # for a peer that may still be loading its libraries
_BEAT = 1


@contextmanager
def watched_peers(what_is_left: Callable[[], str]) -> Iterator[None]:
    """For the whole job, from before the processes connect. Does nothing for a process that is alone."""
    if int(os.environ.get("WORLD_SIZE", "1")) < 2 or "MASTER_ADDR" not in os.environ:
        yield
        return

    def explain(cause: str) -> str:
        return f"{cause}. {what_is_left()} Run the same command on every machine to go on."

    try:
        with _Watch(explain):
            _choose_interface()
            yield
    except RuntimeError as error:
        if not isinstance(error, distributed.DistError) and "gloo" not in str(error).lower():
            raise
        raise OmgimError(explain("the connection to another process of this run was lost")) from None


def _store() -> Any:
    """A connection of its own for each thread, since a call holds it until it is answered."""
    address, port = os.environ["MASTER_ADDR"], int(os.environ.get("MASTER_PORT", "29500"))
    store = distributed.TCPStore(address, port, timeout=timedelta(minutes=30), wait_for_workers=False)
    return distributed.PrefixStore(f"omgim/{os.environ.get('TORCHELASTIC_RESTART_COUNT', 0)}", store)


class _Watch:
    def __init__(self, explain: Callable[[str], str]) -> None:
        self._explain = explain
        self._rank, ranks = int(os.environ.get("RANK", "0")), range(int(os.environ["WORLD_SIZE"]))
        # Counted down and not read from a clock, so that a pause of this process is not blamed on the others.
        self._patience = {rank: _LONGEST_START for rank in ranks if rank != self._rank}
        self._stopped = threading.Event()
        # Two threads, because a call to a store that has vanished may never return.
        self._threads = [threading.Thread(target=job, daemon=True) for job in (self._listen, self._count_down)]

    def __enter__(self) -> None:
        for thread in self._threads:
            thread.start()

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        for thread in self._threads:
            thread.join(5 * _BEAT)

    def _listen(self) -> None:
        with suppress(RuntimeError):  # the store is gone, so the countdown will end this process
            store, heard = _store(), dict.fromkeys(self._patience, 0)
            while not self._stopped.is_set():
                store.add(f"beats/{self._rank}", 1)
                for rank, before in heard.items():
                    heard[rank] = store.add(f"beats/{rank}", 0)
                    if heard[rank] != before:
                        self._patience[rank] = LONGEST_SILENCE
                self._stopped.wait(_BEAT)

    def _count_down(self) -> None:
        while not self._stopped.wait(_BEAT):
            for rank in self._patience:
                self._patience[rank] -= _BEAT
                if self._patience[rank] <= 0:
                    try:
                        message = self._explain(f"process {rank} of this run has stopped answering")
                        print(f"\nerror: {message}", file=sys.stderr, flush=True)
                    finally:
                        os._exit(
                            OmgimError.exit_status
                        )  # the main thread waits inside Gloo, where no exception reaches it


def _choose_interface() -> None:
    """Gloo would offer the address of this machine's name, which is often a loopback one that no peer can reach."""
    if sys.platform == "win32" or distributed.is_initialized():
        return
    address = _way_to(os.environ["MASTER_ADDR"])
    if os.environ.get("TORCHELASTIC_USE_AGENT_STORE") == "True":  # a launcher's store is there before any process
        # The first machine may know itself by a loopback address. The last one knows its real address.
        if int(os.environ["RANK"]) == int(os.environ["WORLD_SIZE"]) - 1:
            _store().set("first machine", address[1])
        elif ipaddress.ip_address(address[0]).is_loopback:
            address = _way_to(_store().get("first machine").decode())
    if name := _interface_with(address[0]):
        os.environ.setdefault("GLOO_SOCKET_IFNAME", name)


def _way_to(host: str) -> tuple[str, str]:
    """This machine's address on the route to `host`, and the host's. No packet is sent."""
    try:
        ways = socket.getaddrinfo(host, os.environ.get("MASTER_PORT", "29500"), type=socket.SOCK_DGRAM)
        family, kind, _, _, address = min(ways, key=lambda way: way[0] != socket.AF_INET)
        with socket.socket(family, kind) as probe:
            probe.connect(address)
            return probe.getsockname()[0], str(address[0])
    except OSError as error:
        raise InputError(f"{host} cannot be reached ({error.strerror}). Check --main_process_ip.") from None


def _interface_with(address: str) -> str | None:
    address = "127.0.0.1" if ipaddress.ip_address(address).is_loopback else address
    named = psutil.net_if_addrs().items()
    return next((name for name, own in named if address in [entry.address for entry in own]), None)
