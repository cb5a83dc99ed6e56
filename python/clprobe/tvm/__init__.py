"""Tune a TVM network on any OpenCL device, and deploy it without TVM or a compiler.

This needs apache-tvm 0.27, but not its OpenCL runtime: kernels run in `cltuner`'s workers.
"""

from .exporting import export_model
from .graph import ExportError
from .measuring import Builder, Runner
from .precompiled import load_precompiled, opencl_source
from .tuning import tune

__all__ = [
    "Builder",
    "ExportError",
    "Runner",
    "export_model",
    "load_precompiled",
    "opencl_source",
    "tune",
]
