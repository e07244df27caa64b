"""usage: python3 tests/bench/reload.py [MOTE]

Times a save until the new script answers, with a million particles alive, and watches memory over a
thousand reloads.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MOTE = sys.argv[1] if len(sys.argv) > 1 else "build/mote"
GROUP = "g = mote.group { forces = { function(p) return -p.y, p.x end } }\n"
SPAWN = "g:spawn(1e6, { position = mote.zone.box { min = { 0, 0 }, max = { 9, 9 } } })\n"


def ask(process: subprocess.Popen, line: str) -> str:
    print(line, file=process.stdin, flush=True)
    return process.stdout.readline()


def start(scene: Path, source: str) -> subprocess.Popen:
    scene.write_text(source)
    return subprocess.Popen([MOTE, "repl", scene], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def time_saves(scene: Path, source: str, first_line: str) -> float:
    seconds = []
    with start(scene, source) as process:
        ask(process, first_line + " print()")
        for _ in range(15):
            time.sleep(0.1)
            begun = time.perf_counter()
            scene.write_text(source + "print 'loaded'")
            process.stdout.readline()
            ask(process, "#g")
            seconds.append(time.perf_counter() - begun)
    return 1000 * statistics.median(seconds)


with tempfile.TemporaryDirectory() as folder:
    path = Path(folder) / "scene.lua"
    print(f"a million that were born while running: {time_saves(path, GROUP, SPAWN):.0f} ms")
    print(f"a million starting particles: {time_saves(path, GROUP + SPAWN, ''):.0f} ms")
    with start(path, GROUP) as repl:
        for reloads in (10, 1000):
            ask(repl, "mote.step() mote.reload()\n" * reloads + "1")
            pages = int(Path(f"/proc/{repl.pid}/statm").read_text().split()[1])
            print(f"resident after {reloads} more steps and reloads: {pages * 4096 / 2**20:.1f} MB")
