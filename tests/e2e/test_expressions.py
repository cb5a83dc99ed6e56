"""Expressions against Python itself, on seeded random input."""

import ast
import json
import math
import os
import random
import re
import struct
import subprocess
import warnings
from pathlib import Path

import pytest
from programs import BUILD, ROOT

VARIABLES = {"a": 7, "b": -3, "z": 0, "big": 2**62 + 1, "f": 2.5, "s": "añb", "v": [1, 2, 8]}
MATH = ["ceil", "floor", "sqrt", "log2", "exp", "sin", "cos", "gcd", "prod"]
BINARY = ["+", "-", "*", "/", "//", "%", "**", "<<", ">>", "&", "|", "^", "and", "or"]
RELATIONS = ["<", "<=", ">", ">=", "==", "!="]
EDGES = [2**31, 2**32 - 1, 2**32, 2**53 + 1, 2**63 - 1, 63, 64, "0x1F", "0b101", "1_000"]
REALS = ["0.0", ".5", "1.5", "2.", "0.1", "1e16", "2.675", "1e-7", "1e308", "9007199254740992.0"]
STRINGS = ["''", "'a'", '"ab"', "' 12 '", "'-1.5e2'", r"'\x41\n'", '"it\'s"', "'ñ'", "s"]
# N is a number, L a list, S a string and C the inside of a comprehension.
NUMBER_FORMS = ["-N", "+N", "~N", "not N", "(not N)", "N if N else N", "(N if N else N)", "L[N]"]
NUMBER_FORMS += ["(N in L)", "(N not in range(N, N, N))", "(N in range(N))", "(S in S)"]
NUMBER_FORMS += [f"{name}(N)" for name in ["abs", "int", "float", "bool", "round", *MATH[:-2]]]
NUMBER_FORMS += [f"{name}(N, N)" for name in ["min", "pow", "round", "ceil_div", "round_up", "gcd"]]
NUMBER_FORMS += [f"{name}({x})" for name in ["min", "max", "sum", "any", "all"] for x in "LC"]
NUMBER_FORMS += ["len(L)", "len(S)", "int(S)", "float(S)", "max(N, N, N)", "sum(L, N)", "prod(L)"]
NUMBER_FORMS += ["pow(N, a, N)"]


def evaluate(expressions, **env):
    Path("variables.json").write_text(json.dumps(VARIABLES))
    done = subprocess.run(
        [BUILD / "tests" / "evaluate", "variables.json"],
        input="".join(text + "\n" for text in expressions).encode(),
        stdout=subprocess.PIPE,
        env={**os.environ, "LC_ALL": "C", **env},
        check=True,
    )
    return done.stdout.decode(errors="replace").split("\n")[:-1]


class Generator:
    """Mostly well-typed expressions, with brackets left out at random to test precedence."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = ["a", "b", "z", "big", "f", "True", "False"]

    def fill(self, depth, *patterns):
        parts = {"N": self.number, "L": self.list, "S": self.string, "C": self.loop}
        pattern = self.random.choice(patterns)
        return "".join(parts[c](depth - 1) if c in parts else c for c in pattern)

    def number(self, depth):
        pick, chance = self.random.choice, self.random.random()
        if depth <= 0 or chance < 0.1:
            return str(pick(pick([range(10)] * 4 + [self.names] * 2 + [EDGES, REALS])))
        if chance < 0.12:
            return self.fill(depth, "L", "S", "len(N)") if chance < 0.118 else "None"
        if chance < 0.55:
            return self.fill(depth, f"N {pick(BINARY)} N", f"(N {pick(BINARY)} N)")
        if chance < 0.65:
            one, two = pick(RELATIONS), pick(RELATIONS)
            return self.fill(
                depth, f"N {one} N", f"(N {one} N {two} N)", f"(L {one} L)", f"(S {one} S)"
            )
        return self.fill(depth, *NUMBER_FORMS)

    def loop(self, depth):
        first = self.list(depth)
        self.names.append("x")
        rest = self.fill(depth + 1, "", " if (N)", " for y in L", " if (N) for y in range(N)")
        element = self.number(depth)
        self.names.pop()
        return f"{element} for x in {first}{rest}"

    def list(self, depth):
        if depth <= 0:
            return self.random.choice(["v", "[]", "[0, 1.0, 3]", "list(range(4))"])
        return self.fill(
            depth,
            *["[N]", "[N, N,]", "[L, N]", "[C]", "[C]", "(L + L)", "(L * (N))", "list(S)"],
            *["list(range(N))", "list(range(N, N, N))", "list((N, N))"],
        )

    def string(self, depth):
        if depth <= 0:
            return self.random.choice(STRINGS)
        return self.fill(depth, "(S + S)", "((N) * S)", "S[N]", "str((N) / 1)", "max(S, S)")


class Refused(Exception):
    """Python goes on where the docs promise an error."""


class TooLarge(Exception):
    """Not worth Python's time; the limits have their own tests."""


def bounded(value):
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        raise Refused
    if isinstance(value, complex) or (isinstance(value, float) and not math.isfinite(value)):
        raise Refused
    if isinstance(value, range) and value[300:]:
        raise TooLarge
    return value


def binary(symbol, x, y):
    whole = isinstance(x, int) and isinstance(y, int)
    if whole and y > 200 and (symbol == "**" and abs(x) > 1 or symbol == "<<" and x):
        raise Refused
    if symbol == "%" and isinstance(x, str):
        raise Refused
    for sequence, times in [(x, y), (y, x)]:
        if symbol == "*" and isinstance(sequence, str | list) and isinstance(times, int):
            bounded(range(times))
    return bounded(eval(f"x {symbol} y"))


def reduce(symbol, items, start):
    if isinstance(start, str):
        raise TypeError
    for item in items:
        start = binary(symbol, start, item)
    return start


def ceil_div(x, y):
    return bounded(-binary("//", bounded(-x), y))


FUNCTIONS = {name: getattr(math, name) for name in MATH} | {
    "bounded": bounded,
    "binary": binary,
    "pow": lambda x, y, m=None: binary("**", x, y) if m is None else pow(x, y, m),
    "round": lambda x, n=None: round(x, max(n, -500) if isinstance(n, int) else n),
    "sum": lambda items, start=0: reduce("+", items, start),
    "prod": lambda items: reduce("*", items, 1),
    "ceil_div": ceil_div,
    "round_up": lambda x, y: binary("*", ceil_div(x, y), y),
}


class Bound(ast.NodeTransformer):
    """Makes Python refuse every intermediate result that overflows."""

    def call(self, name, *args):
        return ast.Call(ast.Name(name, ast.Load()), list(args), [])

    def visit_BinOp(self, node):
        self.generic_visit(node)
        symbol = ast.unparse(ast.BinOp(ast.Name("x"), node.op, ast.Name("y")))[2:-2]
        return self.call("binary", ast.Constant(symbol), node.left, node.right)

    def visit_Call(self, node):
        return self.call("bounded", self.generic_visit(node))

    visit_UnaryOp = visit_Call


def in_python(text):
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.fix_missing_locations(Bound().visit(ast.parse(text, mode="eval")))
            return repr(eval(compile(tree, "", "eval"), FUNCTIONS | VARIABLES))
    except TooLarge:
        return None
    except (ArithmeticError, IndexError, Refused, SyntaxError, TypeError, ValueError):
        return "error"


def test_random_expressions_give_pythons_results():
    generator = Generator(int(os.environ.get("SEED", 1)))
    texts = [generator.fill(2 + i % 4, "N", "N", "N", "L", "S") for i in range(8000)]
    wanted = {text: want for text in texts if (want := in_python(text))}
    errors = list(wanted.values()).count("error")
    assert errors > 1000 and len(wanted) - errors > 3000
    wrong = [
        (text, want, got)
        for (text, want), got in zip(wanted.items(), evaluate(wanted), strict=True)
        if want != ("error" if got.startswith("error: ") else got)
    ]
    assert not wrong, sorted(wrong, key=lambda case: len(case[0]))[:8]


def number_cases():
    chance = random.Random(2)
    reals = [struct.unpack("d", chance.randbytes(8))[0] for _ in range(1500)]
    reals += [2.0**power for power in range(-1074, 1024)]
    texts = [repr(real) for real in reals if math.isfinite(real)]
    for _ in range(1500):
        x, y = (chance.getrandbits(chance.randint(1, 63)) for _ in range(2))
        texts += [f"-{x} / {y + 1}", f"{x} < {float(x)}", f"pow(-{x}, {y}, {y // 3 + 1})"]
        texts.append(f"round({chance.randrange(10**5) / 8}, {chance.randint(-6, 3)})")
    return texts + ["9007199254740993." + "0" * 900 + "1", "0." + "0" * 900 + "1e901"]


def test_numbers_are_read_rounded_and_printed_exactly():
    texts = number_cases()
    assert evaluate(texts) == [repr(eval(text)) for text in texts]


@pytest.mark.heavy
def test_a_decimal_comma_changes_nothing(tmp_path):
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de"], check=True)
    texts = number_cases()
    assert evaluate(texts, LOCPATH=str(tmp_path), LC_ALL="de") == [repr(eval(t)) for t in texts]


def test_the_manuals_examples():
    page = (ROOT / "docs/reference/expressions.md").read_text()
    rows = re.findall(r"^\| `(.*)` \| `(.*)` \|$", page, re.MULTILINE)
    assert len(rows) > 5
    assert evaluate(text for text, _ in rows) == [result for _, result in rows]
