"""Probe OpenCL devices, tune kernels on NumPy arrays, and run the winners from their binaries.

This is a thin client: tuning talks to `cltuner serve`, and plans call libclrecords. `clprobe.tvm`
is imported on its own, since it needs TVM.
"""

from ._arguments import InOut, Local, Out, Temp
from ._errors import BadInputError, Error, NotFoundError
from ._programs import probe
from ._store import Plan, Store
from ._tuning import tune, tune_spec

__all__ = [
    "BadInputError",
    "Error",
    "InOut",
    "Local",
    "NotFoundError",
    "Out",
    "Plan",
    "Store",
    "Temp",
    "probe",
    "tune",
    "tune_spec",
]
