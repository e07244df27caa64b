"""Talking to a running `mote repl`, through pipes or a pseudo-terminal."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import termios
import time

from support.mote import MOTE, MoteCase

PATIENCE = 60


class Stream:
    """What a file descriptor has given, read as it is asked for."""

    def __init__(self, descriptor: int):
        self.descriptor, self.unread = descriptor, b""

    def drain(self, seconds=0.0) -> bool:
        """False at the end."""
        if not select.select([self.descriptor], [], [], seconds)[0]:
            return True
        try:
            more = os.read(self.descriptor, 1 << 16)
        except OSError:
            more = b""
        self.unread += more
        return bool(more)

    def until(self, text: str) -> str:
        """All that comes before the text, which is consumed too."""
        deadline = time.monotonic() + PATIENCE
        while text.encode() not in self.unread:
            if not self.drain(0.1) or time.monotonic() > deadline:
                raise AssertionError(f"{text!r} never came; got {self.unread!r}")
        before, _, self.unread = self.unread.partition(text.encode())
        return before.decode(errors="replace")


class Repl:
    def __init__(self, process: subprocess.Popen):
        self.process = process
        self.out, self.err = Stream(process.stdout.fileno()), Stream(process.stderr.fileno())

    def send(self, line: str):
        self.process.stdin.write(line.encode() + b"\n")
        self.process.stdin.flush()

    def ask(self, line: str) -> str:
        self.send(line + '\n"<done>"')
        return self.out.until("<done>\n").rstrip("\n")

    def wait_for(self, line: str, answer: str):
        deadline = time.monotonic() + PATIENCE
        while (got := self.ask(line)) != answer:
            if time.monotonic() > deadline:
                raise AssertionError(f"{line} gives {got!r}, not {answer!r}; {self.errors()}")
            time.sleep(0.01)

    def errors(self) -> str:
        self.err.drain()
        text, self.err.unread = self.err.unread.decode(), b""
        return text


class Terminal(Stream):
    def __init__(self, process: subprocess.Popen, descriptor: int):
        super().__init__(descriptor)
        self.process = process

    def type(self, keys: str):
        os.write(self.descriptor, keys.encode())

    def wait(self) -> int:
        deadline = time.monotonic() + PATIENCE
        while self.drain(0.1) and self.process.poll() is None and time.monotonic() < deadline:
            pass
        return self.process.wait(10)


class LiveCase(MoteCase):
    def start(self, *words, **options) -> subprocess.Popen:
        process = subprocess.Popen([MOTE, *map(str, words)], cwd=self.folder, env=self.env, **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def repl(self, source: str | None, *words) -> Repl:
        """With the source as scene.lua. When the test ends, so must the program, in good order."""
        if source is not None:
            self.write("scene.lua", source)
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        repl = Repl(self.start("repl", "scene.lua", *words, **pipes))

        def finish():
            repl.process.stdin.close()
            self.assertIn(repl.process.wait(PATIENCE), (0, 1), repl.errors())

        self.addCleanup(finish)
        return repl

    def lines(self, source: str, *lines, words=(), status=0) -> subprocess.CompletedProcess:
        """Pipes the lines to a repl on the source."""
        self.write("scene.lua", source)
        return self.mote("repl", "scene.lua", *words, stdin="\n".join(lines) + "\n", status=status)

    def terminal(self, *words) -> Terminal:
        ours, theirs = pty.openpty()
        fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("4H", 24, 100, 0, 0))
        self.addCleanup(os.close, ours)
        self.env["TERM"] = "xterm"
        # libedit never frees the name and the description of a function that is added to it.
        known = self.write("leaks.supp", "leak:wcsdup")
        self.env["LSAN_OPTIONS"] = f"suppressions={known}:print_suppressions=0"
        process = self.start(
            *words,
            **dict.fromkeys(("stdin", "stdout", "stderr"), theirs),
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(theirs)
        return Terminal(process, ours)
