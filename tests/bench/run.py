"""usage: run.py BUILD_FOLDER [PART OF A ROW'S NAME]...

Prints the project's benchmarks. Each figure is the best of three runs, on one thread unless it says
otherwise. They are measurements, not tests.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

HERE = Path(__file__).resolve().parent
MOTE = Path(sys.argv[1] if len(sys.argv) > 1 else "build").resolve() / "mote"
MILLION = 1_000_000


def run(scene: str, *flags, threads=1, **params) -> tuple[str, dict, int]:
    """Its output, its statistics, and its peak memory in bytes."""
    settings = [word for name, value in params.items() for word in ("--set", f"{name}={value}")]
    command = [MOTE, HERE / f"{scene}.lua", "--headless", "--stats", "--threads", threads, *flags, *settings]
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        child = subprocess.Popen(list(map(str, command)), stdout=out, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        out.seek(0), errors.seek(0)
        if status != 0:
            sys.exit(errors.read())
        return out.read(), json.loads(errors.readlines()[-1]), usage.ru_maxrss * 1024


def step_cost(scene: str, steps: int, *flags, n=MILLION, **params) -> float:
    """In nanoseconds for one particle."""
    return run(scene, "--steps", steps, *flags, n=n, **params)[1]["step_seconds"] / steps / n * 1e9


def settled_cost(scene: str, steps: int, n: int, **params) -> float:
    """The same without the first steps, which pay for fresh memory."""
    timing = f"local start = os.clock(); mote.step({steps}); print(os.clock() - start)"
    return (
        float(run(scene, "--steps", 0, "--eval", f"mote.step(3); {timing}", n=n, **params)[0])
        / steps
        / n
        * 1e9
    )


def by_hand() -> float:
    with tempfile.TemporaryDirectory() as folder:
        flags = ["-O3", "-march=native", "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math"]
        subprocess.run(["cc", *flags, HERE / "orbits.c", "-o", f"{folder}/orbits", "-lm"], check=True)
        return float(subprocess.run([f"{folder}/orbits"], capture_output=True, check=True).stdout)


def start_up() -> float:
    start = time.perf_counter()
    run("singles", "--steps", 0, n=1)
    return (time.perf_counter() - start) * 1e3


ROWS = [
    ("orbits, by hand in C", "ns", by_hand),
    ("orbits, a plain Lua loop", "ns", lambda: step_cost("orbits_plain", 30, n=100_000)),
    ("orbits, interpreted", "ns", lambda: step_cost("orbits", 20, "--no-compile", n=100_000)),
    ("orbits, Euler", "ns", lambda: step_cost("orbits", 300)),
    ("orbits, two threads", "ns", lambda: step_cost("orbits", 300, threads=2)),
    ("orbits, as formulas", "ns", lambda: step_cost("orbits", 300, formula=1)),
    ("orbits, with an event that never fires", "ns", lambda: step_cost("orbits", 300, event=1)),
    ("orbits, Verlet", "ns", lambda: step_cost("orbits", 200, order=2)),
    ("orbits, RK4", "ns", lambda: step_cost("orbits", 150, order=4)),
    ("orbits, Euler in 3D", "ns", lambda: step_cost("orbits", 200, dimensions=3)),
    ("orbits, ten million", "ns", lambda: step_cost("orbits", 100, n=10 * MILLION)),
    ("orbits, memory at ten million", "bytes", lambda: run("orbits", "--steps", 3, n=10**7)[2] / 10**7),
    ("sparks", "ns", lambda: step_cost("sparks", 900)),
    (
        "sparks, slowest step over the median",
        "x",
        lambda: float(run("sparks", "--steps", 1150)[0]),
    ),
    ("under gravity, free", "ns", lambda: step_cost("resting", 2000, n=100_000, floor=0)),
    ("under gravity, resting on a floor", "ns", lambda: step_cost("resting", 2000, n=100_000)),
    ("a thousand groups", "µs a step", lambda: step_cost("singles", 500, n=1000)),
    ("a thousand groups and a step hook", "µs a step", lambda: step_cost("singles", 500, n=1000, hook=1)),
    ("start-up", "ms", lambda: min(start_up() for _ in range(10))),
]

WAYS = ["a law of r", "a potential", "a law of both particles", "a table of kinds", "two tables of kinds"]
for dimensions, atoms in [(2, 102_400), (3, 32_000)]:
    for way, what in enumerate(WAYS, 1):
        cost = partial(settled_cost, "atoms", 100, n=atoms, dimensions=dimensions, way=way)
        ROWS.append((f"atoms in {dimensions}D, {what}", "ns", cost))

CHANGES = ["none", "a pinned particle", "a magnetic field", "reading a particle", "g:sum in each step"]
CHANGES += ["an event that fires", "a polygon", "100 pegs", "50 wells", "100 wells", "100 groups"]
CHANGES += ["a rod", "a spring", "reading one of its own", "a wall that turns", "two balls that hit it"]
for change, what in enumerate(CHANGES):
    steps = 100 if any(word in what for word in ("wells", "turns", "balls")) else 1000
    ROWS.append((f"change: {what}", "ns", partial(step_cost, "orbits", steps, n=100_000, change=change)))

PAIR_KINDS = ["a law of r", "a law of both", "neighbour sums", "collisions", "gravity", "springs", "graph"]
for kind, what in enumerate(PAIR_KINDS, 1):
    for n, steps in [(10_000, 40), (100_000, 40)]:
        ROWS.append((f"{what}, {n:,}", "ns", partial(settled_cost, "pairs", steps, n=n, kind=kind)))

for n in (1000, 10_000, 100_000):
    ROWS.append((f"a heap, {n:,}", "ns", partial(step_cost, "heap", 180, n=n)))

for kind, what, n in [
    (1, "double pendulums", 2000),
    (2, "a chain", 1000),
    (3, "a cloth", 900),
    (3, "a cloth", 10_000),
]:
    ROWS.append(
        (f"constraints: {what}, {n:,}", "ns", partial(settled_cost, "constraints", 40, n=n, kind=kind))
    )


def edit_cost(kind: int, steps: int, n: int, is_for_each: bool) -> float:
    """In microseconds for a step, or for each of its n calls."""
    return step_cost("edits", steps, n=n, kind=kind) * (1 if is_for_each else n) / 1e3


EDITS = [
    ("no hook", 100_000, 1, False),
    ("an empty hook", 100_000, 1, False),
    ("dt", 100_000, 1, False),
    ("a pair force's option", 50_000, 1, False),
    ("a force's option", 50_000, 1, False),
    ("a group's default", 20_000, 1, False),
    ("a param and a field", 50_000, 1, False),
    ("a point of 1,000", 200, 1000, False),
    ("g:add", 20, 10_000, True),
    ("g:nearest among 20,000", 5, 20_000, True),
    ("a timer among 12,000", 600, 100, True),
    ("a new emitter, to 2,000", 2000, 1, False),
    ("a new group, to 5,000", 5000, 1, False),
]
for kind, (what, *sizes) in enumerate(EDITS):
    ROWS.append((f"each step: {what}", "µs", partial(edit_cost, kind, *sizes)))
ROWS.append(("each step: dt, with a thousand groups", "µs", partial(edit_cost, 2, 500, 1000, False)))


def frame_cost(post: int) -> float:
    """In milliseconds, for a million additive dots in a window that nobody sees."""
    words = ["--steps", "40", "--threads", "1", "--stats"]
    for setting in (f"n={MILLION}", "look=2", "radius=1", f"post={post}"):
        words += ["--set", setting]
    environment = os.environ | {"SDL_VIDEODRIVER": "dummy"}
    done = subprocess.run(
        [MOTE, HERE / "looks.lua", *words], env=environment, capture_output=True, check=True
    )
    figures = json.loads(done.stderr.splitlines()[-1])
    return figures["draw_seconds"] / figures["frames"] * 1e3


for post, what in enumerate(["plain", "with post", "with post and bloom"]):
    ROWS.append((f"pictures: a million dots, {what}", "ms", partial(frame_cost, post)))
ROWS.append(("pictures: a walker on a grid", "ns", lambda: settled_cost("walkers", 20, n=500_000)))

if __name__ == "__main__":
    chosen = [row for row in ROWS if len(sys.argv) < 3 or any(part in row[0] for part in sys.argv[2:])]
    # Whole rounds, so that a busy minute on a shared machine does not spoil every run of one row.
    rounds = [[measure() for _, _, measure in chosen] for _ in range(3)]
    for (name, unit, _), figures in zip(chosen, zip(*rounds, strict=True), strict=True):
        print(f"{name:42}{min(figures):8.2f} {unit}")
