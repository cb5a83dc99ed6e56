"""A real sshd, a real Slurm and GNU parallel, all started here and on loopback only."""

import getpass
import json
import os
import shlex
import signal
import socket
import subprocess
from pathlib import Path

import pytest
from links import (
    CLTUNER,
    assert_each_tried_once,
    outcomes,
    processes_here,
    script,
    tune,
    tune_words,
    wait_until,
    write_spec,
)
from programs import QUICK_ICD, ROOT, command, run, run_json

pytestmark = pytest.mark.heavy
RECIPES = ROOT / "examples" / "cluster"


@pytest.fixture(autouse=True)
def programs_on_the_path(monkeypatch):
    monkeypatch.setenv("PATH", f"{CLTUNER.parent}:{os.environ['PATH']}:/usr/sbin")


def answers(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def sshd(tmp_path):
    """The server's process, and the command that logs in to it."""
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    with socket.create_server(("127.0.0.1", 0)) as vacant:
        port = vacant.getsockname()[1]
    Path("known").write_text(f"[127.0.0.1]:{port} {Path('host.pub').read_text()}")
    login = f'cd {tmp_path}; echo Welcome to the board; eval "$SSH_ORIGINAL_COMMAND"'
    Path("sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {tmp_path}/host\nPidFile none\n"
        f"AuthorizedKeysFile {tmp_path}/user.pub\nAuthenticationMethods publickey\n"
        f"StrictModes no\nDisableForwarding yes\nForceCommand {login}\n"
        f"SetEnv POCL_CACHE_DIR={tmp_path}/pocl-cache\n"
    )
    if os.getuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    options = [
        "BatchMode=yes",
        "IdentitiesOnly=yes",
        "IdentityAgent=none",
        "UserKnownHostsFile=known",
    ]
    ssh = ["ssh", "-T", "-F", "none", "-i", "user", "-p", str(port), *(f"-o{o}" for o in options)]
    with subprocess.Popen(["/usr/sbin/sshd", "-D", "-e", "-f", tmp_path / "sshd_config"]) as server:
        try:
            wait_until(lambda: server.poll() is not None or answers(port))
            assert server.poll() is None
            yield server, shlex.join([*ssh, f"{getpass.getuser()}@127.0.0.1"])
        finally:
            server.terminate()


def sessions(pid):
    """The processes of sshd below this one."""
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            name, _, rest = stat.read_text().rpartition(")")
        except OSError:
            continue
        if int(rest.split()[1]) == pid and "(sshd" in name:
            found += [int(stat.parent.name), *sessions(int(stat.parent.name))]
    return found


def journal_lines():
    return sum(path.read_text().count("\n") for path in Path("store").rglob("*.jsonl"))


def test_tuning_through_sshd_survives_a_cut_link(sshd):
    server, via = sshd
    Path("a $(touch ran) b").symlink_to(CLTUNER.parent)
    link = ["--via", via, "--worker-path", "./a $(touch ran) b/cltuner"]
    assert run_json("clprobe", *link)["identity"] == run_json("clprobe")["identity"]
    values = range(16)
    words = command(*tune_words(write_spec(values), *link, "--jobs", 2))
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as tuner:
        wait_until(lambda: journal_lines() >= 3 or tuner.poll() is not None)
        for session in reversed(sessions(server.pid)):
            os.kill(session, signal.SIGKILL)
        assert journal_lines() < len(values)
        errors = tuner.communicate(timeout=600)[1]
    assert tuner.returncode == 0 and "the link dropped" in errors, errors
    assert_each_tried_once(values)
    assert run_json("clrecords", "run", "store", "fill", "--no-compile")["correct"]
    assert not Path("ran").exists()
    wait_until(lambda: not processes_here())


@pytest.fixture
def single_run(monkeypatch):
    """The trials of a plain run of fill.json, among them a variant that does not build."""
    monkeypatch.setenv("OCL_ICD_VENDORS", QUICK_ICD)
    write_spec(range(12))
    with Path("fill.cl").open("a") as source:
        source.write("#if V == 5\n#error five\n#endif\n")
    tune("fill.json", store="single")
    assert [status for _, status in outcomes("single")].count("ok") == 11
    return outcomes("single")


def assert_only_resumed(summary):
    assert (summary["resumed"], summary["tried"]) == (12, 0) and summary["best"]


def test_slurms_job_array_and_srun_give_the_trials_of_a_single_run(single_run):
    steps = f"""set -e
        {shlex.quote(str(RECIPES / "slurm-array.sh"))} 3 array fill.json --jobs 1 --no-race --json
        while [ -n "$(squeue --noheader)" ]; do sleep 0.2; done
        cltuner tune fill.json --records srun --no-race --jobs 1 --json >srun.json \\
            --via 'srun --ntasks=1' --via 'srun --ntasks=1'
        srun ss -Hltnp >listeners"""
    with_slurm = ROOT / "tests" / "support" / "cluster" / "with-slurm"
    subprocess.run([with_slurm, "timeout", "400", script("steps", steps)], check=True)
    assert outcomes("array") == outcomes("srun") == single_run
    log = Path("array.log").read_text()
    assert_only_resumed(json.JSONDecoder().raw_decode(log, log.index("{"))[0])
    assert json.loads(Path("srun.json").read_text())["device_count"] == 2
    for store in ("array", "srun"):
        run("clrecords", "verify", store)
    lines = Path("listeners").read_text().splitlines()
    for program in ("slurmctld", "slurmd", "srun"):
        addresses = {line.split()[3].split(":")[0] for line in lines if f'"{program}"' in line}
        assert addresses == {"127.0.0.1"}, lines


def test_gnu_parallel_gives_the_trials_of_a_single_run(single_run):
    recipe = [RECIPES / "parallel.sh", "1", "3", "my store", "fill.json", "--no-race", "--json"]
    assert_only_resumed(json.loads(subprocess.check_output(recipe, timeout=600)))
    assert outcomes("my store") == single_run
    run("clrecords", "verify", "my store")
