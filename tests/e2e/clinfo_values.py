"""Comparing clprobe's output with `clinfo --raw`, which asks the same driver independently."""

import re
from typing import Any

# Stated here again, so that a wrong row in the probe's own table shows.
HW_QUERIES = {
    "compute_units": "MAX_COMPUTE_UNITS",
    "local_mem_bytes": "LOCAL_MEM_SIZE",
    "global_mem_bytes": "GLOBAL_MEM_SIZE",
    "max_alloc_bytes": "MAX_MEM_ALLOC_SIZE",
    "max_constant_buffer_bytes": "MAX_CONSTANT_BUFFER_SIZE",
    "global_mem_cache_bytes": "GLOBAL_MEM_CACHE_SIZE",
    "global_mem_cache_line_bytes": "GLOBAL_MEM_CACHELINE_SIZE",
    "max_clock_mhz": "MAX_CLOCK_FREQUENCY",
    "little_endian": "ENDIAN_LITTLE",
    "timer_resolution_ns": "PROFILING_TIMER_RESOLUTION",
    "max_parameter_bytes": "MAX_PARAMETER_SIZE",
    "max_sub_groups": "MAX_NUM_SUB_GROUPS",
    "mem_base_align_bits": "MEM_BASE_ADDR_ALIGN",
    "error_correction": "ERROR_CORRECTION_SUPPORT",
    "image_max_buffer_pixels": "IMAGE_MAX_BUFFER_SIZE",
    "image_pitch_align_pixels": "IMAGE_PITCH_ALIGNMENT",
    "image_base_align_pixels": "IMAGE_BASE_ADDRESS_ALIGNMENT",
    "hardware_max_work_group_size": "MAX_WORK_GROUP_SIZE_AMD",
    "simds_per_compute_unit": "SIMD_PER_COMPUTE_UNIT_AMD",
    "simd_width": "SIMD_WIDTH_AMD",
    "local_mem_banks": "LOCAL_MEM_BANKS_AMD",
    "compute_capability_major": "COMPUTE_CAPABILITY_MAJOR_NV",
    "compute_capability_minor": "COMPUTE_CAPABILITY_MINOR_NV",
    "registers_per_work_group": "REGISTERS_PER_BLOCK_NV",
}


def plain_values(hw: dict[str, Any]) -> dict[str, Any]:
    """hw.json by the names of queries. A derived value gets a name that no query has."""
    values = {f"CL_DEVICE_{HW_QUERIES.get(key, key.upper())}": value for key, value in hw.items()}
    values |= {f"CL_DEVICE_{key.upper()}": value for key, value in hw["device"].items()}
    values |= {f"CL_PLATFORM_{key.upper()}": value for key, value in hw["platform"].items()}
    values["CL_DRIVER_VERSION"] = hw["device"]["driver_version"]
    values["CL_DEVICE_BOARD_NAME_AMD"] = hw["device"]["board_name"]
    values["CL_DEVICE_LOCAL_MEM_TYPE"] = {True: "Local", False: "Global", None: None}[
        hw["local_mem_dedicated"]
    ]
    values["CL_DEVICE_TYPE"] = hw["device"]["type"].upper()
    return values


def clinfo_device(raw: str, platform: int, device: int) -> dict[str, str]:
    """One device's lines, with its platform's."""
    head, *sections = re.split(r"^\[\S*/\*\] +CL_PLATFORM_NAME.*$", raw, flags=re.M)
    own_head = "CL_PLATFORM_NAME" + head.split("CL_PLATFORM_NAME")[platform + 1]
    return dict(
        re.findall(r"^ *(CL_PLATFORM_\w+) *(.*)$", own_head, re.M)
        + re.findall(rf"^\[\S*/{device}\] +(CL_\w+) *(.*)$", sections[platform], re.M)
    )


def agrees(ours: Any, theirs: str) -> bool:
    words = theirs.split()
    if isinstance(ours, bool):
        return words == ["CL_TRUE" if ours else "CL_FALSE"]
    if isinstance(ours, int):
        return int(theirs, 0) == ours
    if isinstance(ours, list):
        return words == [str(item) for item in ours]
    if ours is None:
        return not words
    return theirs.strip() in (ours, f"CL_{ours.upper()}") or f"CL_DEVICE_TYPE_{ours}" in words


def compare(hw: dict[str, Any], raw: str) -> tuple[int, list[str]]:
    """How many values both show, and those that differ."""
    theirs = clinfo_device(raw, hw["platform_index"], hw["device_index"])
    ours = plain_values(hw)
    shared = [name for name in ours if name in theirs and not theirs[name].startswith("<")]
    return len(shared), [
        f"{name}: {ours[name]!r}, but clinfo has {theirs[name]!r}"
        for name in shared
        if not agrees(ours[name], theirs[name])
    ]
