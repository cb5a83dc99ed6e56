"""Where schedules come from: a Relax module's fused functions, DLight's rules and MetaSchedule."""

import sys
import types
from typing import Any

import tvm
from tvm import relax
from tvm.s_tir import dlight
from tvm.s_tir import meta_schedule as ms

SCHEDULED = "tirx.is_scheduled"
# The attribute in which a tuned module keeps its earlier self, for LLVM to compile.
UNSCHEDULED = "clprobe.unscheduled"


def fuse(module: Any) -> Any:
    """The module with its operators lowered to TIR and fused, as TVM's own pipelines do it."""
    has_relax = any(isinstance(function, relax.Function) for function in module.functions.values())
    if not has_relax or any(map(is_scheduled, tir_functions(module).values())):
        return module
    passes = relax.transform
    return tvm.transform.Sequential(
        [
            passes.DecomposeOpsForInference(),
            passes.LegalizeOps(),
            passes.AnnotateTIROpPattern(),
            passes.FoldConstant(),
            passes.FuseOps(),
            passes.FuseTIR(),
            passes.DeadCodeElimination(),
        ]
    )(module)


def tir_functions(module: Any) -> dict[str, Any]:
    """By name, in the names' order."""
    found = {str(v.name_hint): f for v, f in module.functions.items()}
    return {n: found[n] for n in sorted(found) if isinstance(found[n], tvm.tirx.PrimFunc)}


def is_scheduled(function: Any) -> bool:
    return bool(function.attrs and function.attrs.get(SCHEDULED, False))


def default_schedule(function: Any, target: dict[str, Any]) -> Any:
    """The function under DLight's rules, which need no search. A scheduled one stays as it is."""
    gpu = dlight.gpu
    rules = gpu.Matmul(), gpu.GEMV(), gpu.Reduction(), gpu.GeneralReduction(), gpu.Fallback()
    with tvm.target.Target(target):
        return dlight.ApplyDefaultSchedule(*rules)(tvm.IRModule({"main": function}))["main"]


def in_place_of(original: Any, scheduled: Any) -> Any:
    """MetaSchedule calls every function `main`. This gives it the original's name, or none."""
    scheduled = scheduled.without_attr("global_symbol").with_attr(SCHEDULED, True)
    symbol = original.attrs.get("global_symbol") if original.attrs else None
    return scheduled.with_attr("global_symbol", symbol) if symbol else scheduled


def search_context(function: Any, target: dict[str, Any], strategy: Any, **options: Any) -> Any:
    """MetaSchedule's TuneContext for one function.

    Its constructor imports the tensor intrinsics of every back end, which takes about a minute.
    OpenCL's rules use none of them, so an empty module stands in for that moment.
    """
    intrinsics = "tvm.s_tir.tensor_intrin"
    stand_in = types.ModuleType(intrinsics)
    sys.modules.setdefault(intrinsics, stand_in)
    try:
        return ms.TuneContext(
            tvm.IRModule({"main": function.with_attr("global_symbol", "main")}),
            target=tvm.target.Target(target),
            space_generator="post-order-apply",
            search_strategy=strategy,
            **options,
        )
    finally:
        if sys.modules[intrinsics] is stand_in:
            del sys.modules[intrinsics]


def sample(function: Any, target: dict[str, Any], count: int, seed: int) -> list[Any]:
    """Up to `count` of MetaSchedule's random schedules for the search target, as functions."""
    context = search_context(function, target, "replay-trace", rand_state=seed, num_threads=1)
    context.pre_tuning(max_trials=count, num_trials_per_iter=count)
    return [candidate.sch.mod["main"] for candidate in context.generate_measure_candidates() or []]
