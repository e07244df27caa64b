"""Driving the real window, on an X server of the test's own."""

import atexit
import functools
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from support.mote import MOTE, MoteCase
from support.picture import Picture

PATIENCE = 60
SCREEN = (1400, 900)


@functools.cache
def server() -> tuple[str, Path]:
    """The display's name, and the file that holds its screen. One serves all tests of a file."""
    folder = tempfile.mkdtemp(prefix="mote-screen-")
    reader, writer = os.pipe()
    command = [
        "Xvfb",
        "-displayfd",
        str(writer),
        "-fbdir",
        folder,
        "-nolisten",
        "tcp",
        "-noreset",
        "-nocursor",
    ]
    size = ["-screen", "0", f"{SCREEN[0]}x{SCREEN[1]}x24"]
    process = subprocess.Popen(command + size, pass_fds=[writer], stderr=subprocess.DEVNULL)
    atexit.register(lambda: (process.terminate(), process.wait(), shutil.rmtree(folder)))
    os.close(writer)
    with os.fdopen(reader) as announcement:
        return ":" + announcement.readline().strip(), Path(folder) / "Xvfb_screen0"


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    def at(self, across=0.5, down=0.5) -> tuple[int, int]:
        return round(self.x + across * (self.width - 1)), round(self.y + down * (self.height - 1))


class WindowCase(MoteCase):
    """Places are in the window's pixels. A widget goes by "#" and its id, a text by itself."""

    def open(self, source: str | None, *words, **env):
        """Runs the source as scene.lua, and waits for the first frame."""
        scene = [] if source is None else [self.write("scene.lua", source).name]
        self.trace, self.out, self.err = (self.folder / name for name in ("trace", "out", "err"))
        self.trace.unlink(missing_ok=True)
        self.env |= {
            "DISPLAY": server()[0],
            "MOTE_UI_TRACE": str(self.trace),
            # Without a graphics card, OpenGL is slow to start and leaks.
            "SDL_RENDER_DRIVER": "software",
            "SDL_FRAMEBUFFER_ACCELERATION": "0",
            "LSAN_OPTIONS": f"suppressions={Path(__file__).with_name('window.supp')}:print_suppressions=0",
        }
        with self.out.open("w") as out, self.err.open("w") as err:
            self.process = subprocess.Popen(
                [MOTE, *scene, *map(str, words)],
                cwd=self.folder,
                env=self.env | env,
                stdin=subprocess.PIPE,
                stdout=out,
                stderr=err,
                encoding="utf-8",
            )
        self.addCleanup(self.end, self.process)
        self.addCleanup(lambda: self.assertNotIn("a fault in the interface", self.err.read_text()))
        self.questions = 0
        self.until(self.trace.exists, "the first frame")
        self.window = self.until(self.find_window, "the window")
        self.xdotool("windowmove", self.window, 0, 0, "windowfocus", self.window, "mousemove", *SCREEN)

    def find_window(self) -> str:
        return self.xdotool("search", "--onlyvisible", "--pid", self.process.pid, check=False).strip()

    @staticmethod
    def end(process: subprocess.Popen):
        process.kill()
        process.wait()
        process.stdin.close()

    def close(self, status=0) -> str:
        """Quits as a user would, and gives the standard output."""
        self.xdotool("key", "ctrl+q")
        self.assertEqual(self.process.wait(PATIENCE), status, self.err.read_text())
        return self.out.read_text()

    def until(self, condition, what: str):
        """Gives the condition's first true value."""
        deadline = time.monotonic() + PATIENCE
        while not (value := condition()):
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.fail(f"waited in vain for {what}\nshown: {self.texts()}\n{self.err.read_text()}")
            time.sleep(0.01)
        return value

    def xdotool(self, *words, check=True) -> str:
        command = ["xdotool", *map(str, words)]
        environment = self.env | {"LC_ALL": "C.UTF-8"}
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=check).stdout

    def shown(self) -> list[tuple[str, Box]]:
        lines = self.trace.read_text(encoding="utf-8").splitlines()[1:] if self.trace.exists() else []
        return [(parts[4], Box(*map(int, parts[:4]))) for parts in (line.split(" ", 4) for line in lines)]

    def texts(self) -> list[str]:
        return [name for name, _ in self.shown()]

    def find(self, name: str) -> Box:
        return self.until(lambda: dict(self.shown()).get(name), name)

    def see(self, part: str):
        self.until(lambda: any(part in text for text in self.texts()), part)

    def see_no(self, part: str):
        self.until(lambda: not any(part in text for text in self.texts()), f"the end of {part}")

    def place(self, target: str | tuple[int, int]) -> tuple[int, int]:
        return self.find(target).at() if isinstance(target, str) else target

    def move(self, target):
        self.xdotool("mousemove", *self.place(target))

    def send(self, count: int, *words):
        """Gives this many keys and clicks, and waits for a frame that has seen them."""

        def seen() -> int:
            return int(self.trace.read_text(encoding="utf-8").partition("\n")[0])

        goal = seen() + count
        self.xdotool(*words)
        self.until(lambda: seen() >= goal, f"the effect of {words}")

    def click(self, target, button=1):
        self.send(1, "mousemove", *self.place(target), "mousedown", button, "mouseup", button)

    def drag(self, start, end, button=1):
        press = ["mousemove", *self.place(start), "mousedown", button]
        self.send(1, *press, "mousemove", *self.place(end), "mouseup", button)

    def key(self, *chords: str):
        """Any faster, and SDL takes a second press of one key for a repeat."""
        self.send(len(chords), "key", "--delay", 8, *chords)

    def type(self, text: str):
        self.send(len(text), "type", "--delay", 4, "--", text.replace("\n", "\r"))

    def enter(self, field: str, text: str):
        self.click(field)
        self.type(text + "\n")

    def ask(self, expression: str) -> str:
        """What the console on standard input prints for it."""
        self.questions += 1
        tag = f"answer {self.questions}\t"
        self.process.stdin.write(f"print('answer {self.questions}', {expression})\n")
        self.process.stdin.flush()
        self.until(lambda: "\n" in self.out.read_text().partition(tag)[2], expression)
        return self.out.read_text().partition(tag)[2].partition("\n")[0]

    def holds(self, condition: str):
        """Waits until a Lua condition is true in the scene."""
        self.until(lambda: self.ask(f"not not ({condition})") == "true", condition)

    def screen(self) -> Picture:
        return Picture.from_xwd(server()[1].read_bytes())

    def see_color(self, place: tuple[int, int], color: tuple[int, int, int]):
        self.until(lambda: self.screen().at(*place) == color, f"{color} at {place}")

    def middle_of(self, color: tuple[int, int, int]) -> tuple[float, float] | None:
        """Of the pixels that have this colour."""
        pixels = self.screen().find(color)
        return tuple(sum(axis) / len(pixels) + 0.5 for axis in zip(*pixels)) if pixels else None

    def see_at(self, color: tuple[int, int, int], x: float, y: float):
        def is_there():
            middle = self.middle_of(color)
            return middle and abs(middle[0] - x) <= 1 and abs(middle[1] - y) <= 1

        self.until(is_there, f"{color} around {x}, {y}")
