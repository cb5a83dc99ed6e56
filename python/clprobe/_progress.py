"""A progress bar. It is one line that rewrites itself, which notebooks show as terminals do."""

import sys
from typing import Any

WIDTH = 20


def is_watched() -> bool:
    return "ipykernel" in sys.modules or sys.stderr.isatty()


class Bar:
    def __init__(self, label: str, shown: bool | None) -> None:
        self._label = label
        self._shown = is_watched() if shown is None else shown
        self._length = 0

    def show(self, share: float | None, text: str) -> None:
        if not self._shown:
            return
        filled = round(WIDTH * min(share or 0, 1))
        bar = "" if share is None else f" [{'#' * filled:<{WIDTH}}]"
        line = f"{self._label}{bar} {text}"
        sys.stderr.write("\r" + line.ljust(self._length))
        sys.stderr.flush()
        self._length = len(line)

    def show_search(self, progress: dict[str, Any]) -> None:
        text = f"{progress['tried']} tried, {progress['failed']} failed"
        if progress["best_ns"]:
            text += f", best {progress['best_ns'] / 1000:.1f} us"
        if progress["left_ns"]:
            text += f", {progress['left_ns'] / 1e9:.0f} s left"
        self.show(progress["tried"] / progress["planned"] if progress["planned"] else None, text)

    def __enter__(self) -> "Bar":
        return self

    def __exit__(self, *_: object) -> None:
        if self._length:
            sys.stderr.write("\n")
