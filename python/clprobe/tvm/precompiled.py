"""Gives a blob from `clrecords export --format tvm` to TVM's own OpenCL runtime.

TVM checks nothing: a stale blob runs and is wrong, and one for another device is ignored. So the
blob's manifest is compared with the module, the device and the driver before TVM sees it.
"""

import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tvm

from .._errors import BadInputError, NotFoundError
from .._programs import StrPath, probe

OPENCL_DEVICE_TYPE = 4  # DLPack's kDLOpenCL
REBUILD = "build and export it again"


def _modules(module: Any) -> Iterator[Any]:
    yield module
    for imported in module.imports:
        yield from _modules(imported)


def _opencl_module(library: Any) -> Any:
    root = getattr(library, "__dict__", {}).get("mod", library)
    found = [module for module in _modules(root) if module.kind == "opencl"]
    if len(found) != 1:
        raise BadInputError(f"the library must have one OpenCL module, and has {len(found)}")
    return found[0]


def opencl_source(library: Any) -> str:
    """The OpenCL source in what `tvm.compile` or `load_module` returned, however deep it lies."""
    return str(_opencl_module(library).inspect_source())


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as cause:
        raise NotFoundError(f"cannot read {path}: {cause.strerror}") from None


def _device_difference(built_for: dict[str, Any], hw: dict[str, Any]) -> str | None:
    model, driver, device = built_for["model"], built_for["driver"], hw["device"]
    # A store's name for a model lacks the parts that change with the driver.
    same_name = set(re.findall(r"\w+", model["name"])) <= set(re.findall(r"\w+", device["name"]))
    if not same_name or model["vendor"] != device["vendor"]:
        return f"{model['name']}, and this is {device['name']}"
    # A store appends the environment's compiler flags, each as NAME=VALUE.
    driver_version = re.split(r" \w+=", driver["driver_version"])[0]
    versions = {
        "compute units": (model["compute_units"], hw["compute_units"]),
        "platform": (driver["platform_version"], hw["platform"]["version"]),
        "OpenCL version": (driver["device_version"], device["version"]),
        "driver": (driver_version, device["driver_version"]),
    }
    for what, (then, now) in versions.items():
        if then != now:
            return f"the {what} {then}, and this device has {now}"
    return None


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _is_from(manifest: dict[str, Any], source: str) -> bool:
    """A blob that was learned from a run knows only the text that TVM built for each kernel."""
    if manifest["source_sha256"] is not None:
        return bool(manifest["source_sha256"] == _sha256(source))
    pieces = (piece.partition("\n") for piece in source.split("// Function: ")[1:])
    hashes = {name: _sha256(text) for name, _, text in pieces}
    return all(hashes.get(k["name"]) == k["source_sha256"] for k in manifest["kernels"])


def _check(path: Path, blob: bytes, source: str, hw: dict[str, Any]) -> None:
    manifest_path = Path(f"{path}.manifest.json")
    text = _read(manifest_path)
    try:
        manifest = json.loads(text)
        blob_sha256, is_fresh = manifest["blob_sha256"], _is_from(manifest, source)
        difference = _device_difference(manifest["device"], hw)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise BadInputError(f"{manifest_path} is not a blob's manifest; {REBUILD}") from None
    if blob_sha256 != hashlib.sha256(blob).hexdigest():
        raise BadInputError(f"{path} is damaged, or is not the blob of its manifest; {REBUILD}")
    if not is_fresh:
        raise BadInputError(f"{path} is stale: it was built from another source; {REBUILD}")
    if difference:
        raise BadInputError(f"{path} is stale: it was built for {difference}; {REBUILD}")


def load_precompiled(library: Any, path: StrPath, device: int | str = 0) -> Any:
    """Loads the blob before the library's first run, and returns the TVM device to run it on.

    `device` is as for `clprobe --device`. It becomes this thread's current device in TVM.
    """
    module, hw, blob = _opencl_module(library), probe(device), _read(Path(path))
    _check(Path(path), blob, str(module.inspect_source()), hw)
    if hw["tvm_index"] is None:
        raise NotFoundError(
            "TVM has no fixed index for this device; set OCL_ICD_VENDORS to its driver"
        )
    if not tvm.opencl(hw["tvm_index"]).exist:
        raise NotFoundError("this TVM has no OpenCL runtime; export_model needs none")
    tvm.get_global_func("__tvm_set_device")(OPENCL_DEVICE_TYPE, hw["tvm_index"])
    module["opencl.SetPreCompiledPrograms"](blob)
    return tvm.opencl(hw["tvm_index"])
