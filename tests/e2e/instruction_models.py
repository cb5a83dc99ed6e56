"""Runs kernels that hold matrix instructions on Oclgrind, through tests/support/instructions."""

import re
import shutil
from pathlib import Path

from programs import ROOT

MODELS = ROOT / "tests" / "support" / "instructions" / "instructions.clh"

# What a device with each kind of matrix cores says of itself. Intel's come in two widths.
DEVICES = {
    "ptx_mma": {"matrix_vias": ["ptx_mma"], "warp_size": 32, "warp_sizes": [32]},
    "amd_mfma": {"matrix_vias": ["amd_mfma"], "warp_size": 64, "warp_sizes": [64]},
    "amd_wmma": {"matrix_vias": ["amd_wmma"], "warp_size": 32, "warp_sizes": [32, 64]},
    "intel_xmx_8": {"matrix_vias": ["intel_xmx"], "warp_size": 16, "warp_sizes": [8, 16, 32]},
    "intel_xmx_16": {"matrix_vias": ["intel_xmx"], "warp_size": 16, "warp_sizes": [16, 32]},
}

ONE_GROUP_AT_A_TIME = {"OCLGRIND_NUM_THREADS": "1"}

ASM = re.compile(r'\b(?:__asm__|asm)(?: volatile)?\(\s*((?:"[^"]*"\s*)+)([^;]*)\);')
OPERAND = re.compile(r'"[=+]?[rlfn]"\((.*?)\)\s*(?=,\s*"|:\s*[":]|$)', re.DOTALL)


def call_of_model(statement):
    """An asm statement as a call of its model, with the operands in the instruction's order."""
    instruction = "".join(re.findall(r'"([^"]*)"', statement[1]))
    opcode, *words = re.findall(r"[-%\w.]+", instruction) or [""]
    name = "ptx_" + opcode.replace(".", "_")
    if f"#define {name}(" not in MODELS.read_text():
        return statement[0]
    # A 32-bit address in local memory means nothing to the simulator, so it stays a pointer.
    operands = OPERAND.findall(statement[2].replace("(uint)(size_t)", ""))
    arguments = [f"({operands[int(word[1:])]})" if word[0] == "%" else word for word in words]
    return f"{name}({', '.join(arguments)});"


def with_models(spec, device):
    """The spec with its instructions modelled. Its sources, in this folder, are rewritten."""
    for path in [*Path().glob("*.cl"), *Path().glob("*.clh")]:
        path.write_text(ASM.sub(call_of_model, path.read_text()))
    shutil.copy(MODELS, ".")
    Path("modelled.cl").write_text(
        f"#define MODEL_SUB_GROUP {min(DEVICES[device]['warp_sizes'])}\n"
        f'#include "{MODELS.name}"\n#include "{spec["source"]}"\n'
    )
    return spec | {"source": "modelled.cl"}
