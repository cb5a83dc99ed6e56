"""Resuming reads a binary a few times, however many trials share it."""

import contextlib
import ctypes
import os
import struct

from tuning import binaries, tune, write_spec

IN_OPEN, IN_CLOSE_NOWRITE = 0x20, 0x10


@contextlib.contextmanager
def opened_in(folder):
    """Gives a list that, after the block, has a file's name for each time that it was opened."""
    libc, names = ctypes.CDLL(None), []
    watcher = libc.inotify_init1(os.O_NONBLOCK)
    # Equal events in a row are merged, so the closing between them is watched too.
    assert libc.inotify_add_watch(watcher, os.fsencode(folder), IN_OPEN | IN_CLOSE_NOWRITE) >= 0
    yield names
    events = os.read(watcher, 1 << 20)
    os.close(watcher)
    while events:
        _, mask, _, size = struct.unpack_from("iIII", events)
        if mask & IN_OPEN:
            names.append(events[16 : 16 + size].rstrip(b"\0").decode())
        events = events[16 + size :]


def test_neither_old_nor_new_trials_each_read_their_shared_binary():
    spec, options = write_spec(range(500), start=None), ("--strategy", "random", "--jobs", 1)
    tune(spec, *options, "--budget", 30)
    (binary,) = binaries()
    with opened_in(binary.parent) as names:
        summary = tune(spec, *options, "--budget", 60)
    assert (summary["resumed"], summary["tried"], summary["builds"]) == (30, 30, 0)
    assert 1 <= names.count(binary.name) <= 6
