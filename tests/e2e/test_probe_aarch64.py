"""The aarch64 build of clprobe, under qemu-user, against the replay driver."""

import json
import os
import subprocess

import pytest
from programs import BUILD, ROOT, run
from replay_driver import DEVICES, replay

TOOLCHAINS = ROOT / "cmake" / "toolchains"


@pytest.mark.heavy
def test_cross_built_probe_gives_the_native_answers():
    root, build = BUILD / "arm64-root", BUILD / "arm64"
    libraries = root / "usr" / "lib" / "aarch64-linux-gnu"
    if not (libraries / "libOpenCL.so").exists():
        subprocess.run([TOOLCHAINS / "fetch-arm64-root", root], check=True)
    settings = [
        f"-DCMAKE_TOOLCHAIN_FILE={TOOLCHAINS / 'aarch64-linux-gnu.cmake'}",
        f"-DCLPROBE_BOARD_ROOT={root}",
        "-DCLPROBE_WERROR=ON",
        "-DCLPROBE_REPLAY=ON",
    ]
    subprocess.run(["cmake", "-S", ROOT, "-B", build, *settings], check=True)
    targets = ["clprobe", "clreplay", "minimal"]  # the last links the shared library
    subprocess.run(["cmake", "--build", build, "-j2", "-t", *targets], check=True)
    program = build / "bin" / "clprobe"
    assert program.read_bytes()[18:20] == (183).to_bytes(2, "little")  # EM_AARCH64

    qemu = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-E", f"LD_LIBRARY_PATH={libraries}"]
    cases = [(path, "") for path in sorted(DEVICES.glob("*.json"))]
    for machine, faults in [*cases, ("adreno_650", "exit clBuildProgram")]:
        env = replay(machine, faults)
        driver = {"OCL_ICD_VENDORS": str(build / "lib" / "libclreplay.so")}
        emulated = subprocess.check_output([*qemu, program], env={**os.environ, **env, **driver})
        assert json.loads(emulated) == json.loads(run("clprobe", env=env).stdout), machine
