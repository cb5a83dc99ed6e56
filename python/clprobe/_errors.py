"""The package's exceptions. The class follows from a status or an exit code, never from a text."""


class Error(Exception):
    """A failure of the programs or the library. `status` is its name in C, such as "CLREC_IO"."""

    def __init__(self, message: str, status: str = "CLREC_FAILED") -> None:
        super().__init__(message)
        self.status = status


class BadInputError(Error, ValueError):
    """An argument, a kernel's description or a file is not valid."""

    def __init__(self, message: str, status: str = "CLREC_BAD_INPUT") -> None:
        super().__init__(message, status)


class NotFoundError(Error, LookupError):
    """There is no such device or record, or no variant works."""

    def __init__(self, message: str, status: str = "CLREC_NOT_FOUND") -> None:
        super().__init__(message, status)


def from_status(status: str, message: str) -> Error:
    if status in ("CLREC_BAD_INPUT", "CLREC_NEWER_FORMAT"):
        return BadInputError(message, status)
    if status in ("CLREC_NOT_FOUND", "CLREC_WOULD_COMPILE"):
        return NotFoundError(message, status)
    return Error(message, status)


def from_exit(program: str, code: int, stderr: str) -> Error:
    status = {2: "CLREC_BAD_INPUT", 3: "CLREC_NOT_FOUND"}.get(code, "CLREC_FAILED")
    message = stderr.strip().removeprefix("error: ")
    return from_status(status, message or f"{program} ended with status {code}")
