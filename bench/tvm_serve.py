"""TVM's candidates through `cltuner serve` and through release 1, and the network of the winners.

    PYTHONPATH=python:examples/tvm python3 bench/tvm_serve.py candidates.json.xz \\
        --release1 OLD/bin/cltuner --classify ./classify

bench/tvm_lower.py writes the file, and TVM is not needed here. The target is 3 times the rate of
release 1's `cltuner build FOLDER`. That builds a whole folder in parallel, and then times and
stores one candidate after another. It gets the candidates in interleaved folders, as many as fit
its time cap. Its rate is the higher of two: over whole commands, and between a folder's first and
last record. The second leaves out its start and its builds, so no size of folder would do better.
Both sides take the candidates in one order and check them against the same data, with the driver's
cache off.
"""

import argparse
import itertools
import json
import lzma
import os
import runpy
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import clprobe
import network
import numpy as np
from clprobe._programs import command
from clprobe._server import Json, Server

# By its path, because importing clprobe.tvm needs TVM.
linking = runpy.run_path(str(Path(clprobe.__file__).parent / "tvm" / "linking.py"))


def seeded(shape: list[int], seed: int) -> Any:
    return np.random.default_rng(seed).random(shape, np.float32) * 2 - 1


def save(path: Path, array: Any) -> dict[str, str]:
    np.save(path, np.ravel(array).astype(np.float32))
    return {"file": str(path)}


def layer_output(name: str, inputs: list[Any], shape: list[int]) -> Any:
    x, weight, *addends = inputs
    if "matmul" in name:
        y = x @ weight
    else:
        size, stride = weight.shape[-1], -(-x.shape[-1] // shape[-1])
        padded = np.pad(x[0], [(0, 0), (size // 2,) * 2, (size // 2,) * 2])
        windows = np.lib.stride_tricks.sliding_window_view(padded, (size, size), (1, 2))
        y = np.tensordot(weight, windows[:, ::stride, ::stride], ([1, 2, 3], [0, 3, 4]))[None]
    y = y + sum(addends)
    return np.maximum(y, 0) if "relu" in name else y


def workload_args(name: str, layer: Json, stride: int, folder: Path) -> list[Json]:
    """NumPy's result stands in for LLVM's, once it agrees with the sample of that."""
    *shapes, output_shape = layer["shapes"]
    inputs = [seeded(shape, seed) for seed, shape in enumerate(shapes)]
    want = layer_output(name, inputs, output_shape)
    np.testing.assert_allclose(want.ravel()[::stride], layer["sample"], **layer["tolerance"])
    args: list[Json] = []
    for i, array in enumerate([*inputs, want]):
        data = save(folder / f"{name}-{i}.npy", array)
        output = {"access": "out", "expect": data, "tolerance": layer["tolerance"]}
        role = output if array is want else {"fill": data}
        args.append({"name": f"arg{i}", "type": "float", "size": array.size, **role})
    return args


def interleave(layers: Json, parts: int) -> list[list[tuple[str, Json]]]:
    """Each part has the same share of every layer's candidates."""
    candidates = [(name, k) for name, layer in layers.items() for k in layer["candidates"]]
    return [candidates[part::parts] for part in range(parts)]


def through_serve(
    layers: Json, args: Json, folder: Path, options: argparse.Namespace
) -> tuple[float, Json]:
    """The rate, and each layer's fastest kernels."""
    began = time.monotonic()
    deadline = began + options.serve_cap
    sent: dict[Future[Json], tuple[str, Json]] = {}
    ended_s: list[float] = []
    server = Server(
        {"device": options.device, "records": folder / "served", "timeout": options.timeout}
    )
    for name in layers:
        server.submit("open", workload=name, spec={"args": args[name]})
    for name, kernels in itertools.chain(*interleave(layers, options.folders)):
        if time.monotonic() < deadline:
            future = server.submit(
                "measure", workload=name, candidate=linking["candidate"](kernels)
            )
            future.add_done_callback(lambda _: ended_s.append(time.monotonic() - began))
            sent[future] = name, kernels
    done = wait(sent, max(deadline - time.monotonic(), 0)).done
    seconds = time.monotonic() - began
    results = [(future.result(), *sent[future]) for future in done]
    server._process.kill()  # Closing would store the layers' winners, which is not measured.
    outcomes = Counter(result["outcome"] for result, _, _ in results)
    building_s = sum(result["build_ns"] for result, _, _ in results) / 1e9
    print(f"serve: {len(done)} in {seconds:.1f} s, {len(done) / seconds:.2f}/s; {dict(outcomes)}")
    shares = ", ".join(f"{s:.1f}" for s in np.percentile(ended_s[: len(done)], [0, 50, 90, 99]))
    print(f"  the first, 50%, 90% and 99% were done at {shares} s; builds took {building_s:.0f} s")
    for failure in {r["outcome"]: r["message"] for r, _, _ in results if r["message"]}.items():
        print("  for example, {}: {:.200}".format(*failure))
    working = sorted((r for r in results if r[0]["time_ns"]), key=lambda r: -r[0]["time_ns"])
    return len(done) / seconds, {name: kernels for _, name, kernels in working}


def storing_rate(store: Path) -> float:
    """Records a second, from the first to the last."""
    times = sorted(path.stat().st_mtime for path in store.glob("records/**/*.json"))
    if len(times) < 2:
        return 0
    print(f"  release 1 stored {len(times)} records in {times[-1] - times[0]:.1f} s")
    return (len(times) - 1) / (times[-1] - times[0])


def through_release1(layers: Json, args: Json, folder: Path, options: argparse.Namespace) -> float:
    count, made, seconds, rates = 0, 0, 0.0, []
    for part, chosen in enumerate(interleave(layers, options.folders)):
        specs = folder / f"part{part}"
        specs.mkdir()
        for i, (name, kernels) in enumerate(chosen):
            spec = {"name": f"c{i}", **linking["candidate"](kernels)}
            spec["args"] = args[name] + spec["args"]
            (specs / f"c{i}.json").write_text(json.dumps(spec))
        line = [options.release1, "build", specs, "--device", options.device, "--json"]
        line += ["--timeout", str(options.timeout)]
        began = time.monotonic()
        try:
            done = subprocess.run(line, capture_output=True, timeout=options.cap - seconds)
        except subprocess.TimeoutExpired:
            print(f"  release 1 was stopped at {options.cap:g} s, in a folder of {len(chosen)}")
            break
        finally:
            rates.append(storing_rate(specs))
        seconds += time.monotonic() - began
        count += len(chosen)
        made += sum(bool(record["best"]) for record in json.loads(done.stdout)["records"])
        if seconds / (part + 1) > options.cap - seconds:
            break
    if count:
        print(f"release 1: {count} in {seconds:.1f} s, {count / seconds:.2f}/s; {made} work")
        rates.append(count / seconds)
    if not max(rates):
        raise SystemExit("release 1 stored nothing; raise --cap or --folders")
    print(f"release 1: at most {max(rates):.2f}/s")
    return max(rates)


class Recorder:
    """Stands for a framework in network.forward, and only keeps the weights."""

    def __init__(self) -> None:
        self.weights: list[Any] = []

    def conv(self, x: int, weight: Any, bias: Any, *_: int) -> int:
        self.weights += [weight, bias]
        return x

    dense = conv
    relu = max_pool = mean = staticmethod(lambda x: x)


def run_network(data: Json, winners: Json, folder: Path, options: argparse.Namespace) -> None:
    recorder = Recorder()
    network.forward(0, recorder)
    by_start = {tuple(weight.ravel()[:4].tolist()): weight for weight in recorder.weights}
    image, want = seeded([1, 3, data["size"], data["size"]], 0), np.array(data["scores"])
    spec = linking["link"](data["graph"], data["defaults"] | winners)
    for arg in spec["args"]:
        path = folder / f"{arg['name']}.npy"
        if arg["access"] == "weight":
            arg["fill"] = save(path, by_start[tuple(data["weight_starts"][arg["name"]])])
        elif arg["access"] == "in":
            arg["fill"] = save(path, image)
        elif arg["access"] == "out":
            arg["expect"] = save(path, want)
            arg["tolerance"] = {"atol": 1e-4 * float(np.sqrt(np.mean(want**2)))}
    (folder / "net.json").write_text(json.dumps({"name": "resnet18", **spec}))
    where = {"device": options.device, "records": folder / "net", "timeout": 600}
    subprocess.run(command("cltuner", "build", folder / "net.json", options=where), check=True)
    image.tofile(folder / "image.f32")
    files = [folder / name for name in ("net", "image.f32", "scores.f32")]
    subprocess.run([options.classify, *files], check=True)
    report_difference("the C program", np.fromfile(files[-1], np.float32), want)


def report_difference(who: str, got: Any, want: Any) -> None:
    print(f"{who} is within {abs(got - want).max() / abs(want).max():.1e} of LLVM's largest score")


def run_pytorch(data: Json, runs: int = 20) -> None:
    """As classify.c times it: the image goes up and the scores come down in every run."""
    import torch
    from torch.nn import functional

    recorder = Recorder()
    network.forward(0, recorder)
    weights = [torch.from_numpy(weight).cuda() for weight in recorder.weights]
    ops = SimpleNamespace(
        relu=torch.relu,
        conv=lambda x, weight, bias, *rest: functional.conv2d(x, weight, bias.view(-1), *rest),
        max_pool=lambda x: functional.max_pool2d(x, 3, 2, 1),
        mean=lambda x: x.mean((2, 3)),
        dense=lambda x, weight, bias: x @ weight + bias,
    )
    image = torch.from_numpy(seeded([1, 3, data["size"], data["size"]], 0))
    on_gpu = image.cuda()

    def eager() -> Any:
        left = iter(weights)
        return network.forward(on_gpu, ops, weights=lambda *_, fan_in: next(left))

    def measure(how: str, run: Callable[[], Any]) -> None:
        for count in (5, runs):
            began = time.perf_counter()
            for _ in range(count):
                on_gpu.copy_(image)
                scores = run().cpu()
        each_ms = (time.perf_counter() - began) / runs * 1e3
        print(f"PyTorch {torch.__version__}, {how}, float32 without TF32: {each_ms:.3f} ms each")
        report_difference("  it", scores.numpy().ravel(), np.array(data["scores"]))

    torch.backends.cudnn.allow_tf32 = False
    measure("eager", eager)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        captured = eager()
    measure("as a CUDA graph", lambda: graph.replay() or captured)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("candidates", type=Path)
    parser.add_argument("--device", default="0")
    parser.add_argument("--timeout", type=int, default=15, help="for each build, on both sides")
    parser.add_argument("--serve-cap", type=float, default=600, help="our seconds")
    parser.add_argument("--release1", help="its cltuner")
    parser.add_argument("--cap", type=float, default=600, help="release 1's seconds")
    parser.add_argument("--folders", type=int, default=1, help="how many release 1 gets")
    parser.add_argument("--classify", help="examples/tvm/classify.c, compiled")
    parser.add_argument("--pytorch", action="store_true", help="time PyTorch, and nothing else")
    options = parser.parse_args()
    os.environ.update(CUDA_CACHE_DISABLE="1", POCL_KERNEL_CACHE="0")
    data = json.loads(lzma.decompress(options.candidates.read_bytes()))
    if options.pytorch:
        return run_pytorch(data)
    layers, stride = data["layers"], data["sample_stride"]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        args = {name: workload_args(name, layer, stride, folder) for name, layer in layers.items()}
        rate, winners = through_serve(layers, args, folder, options)
        if options.release1:
            ratio = rate / through_release1(layers, args, folder, options)
            print(f"serve has {ratio:.2f} times release 1's rate; the target is 3")
        if options.classify:
            run_network(data, winners, folder, options)


if __name__ == "__main__":
    main()
