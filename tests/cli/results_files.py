"""CSV, video, screenshots, the progress bar and sweeps."""

import csv
import io
import json
import os
import signal
import subprocess

from support.live import LiveCase, Stream
from support.mote import MOTE, ROOT

THROW = """
    mote.scene { size = { 65, 49 }, dt = 0.01, gravity = { 0, 10 } }
    ball = mote.particle {
      name = '=cmd,"x"', velocity = { 0.1, 1 / 3 }, radius = 9, color = "#ff8000", fields = { charge = 1e-300 },
      events = { mote.event { name = "down", when = "y > 1" } },
    }
    mote.particle { name = "plain", position = { 32, 24 }, radius = 9, color = "#3070f0", gravity = false }
"""


def rows(text: str) -> list[dict]:
    return list(csv.DictReader(io.StringIO(text)))


class Tables(LiveCase):
    def test_doubles_round_trip_and_names_stay_text(self):
        words = ["--record", "r.csv", "--every", 25, "--eval", "('%a %a'):format(ball.y, ball.vy)"]
        done = self.headless(THROW, *words, steps=50, LC_ALL="de_DE.UTF-8")
        table = rows((self.folder / "r.csv").read_text())
        self.assertEqual(list(table[0]), ["t", "group", "id", "x", "y", "vx", "vy", "charge"])
        self.assertEqual([row["t"] for row in table], ["0", "0", "0.25", "0.25", "0.5", "0.5"])
        self.assertEqual(
            [float(table[4][key]) for key in ("y", "vy")], [*map(float.fromhex, done.stdout.split())]
        )
        self.assertEqual(
            [(row["group"], row["charge"]) for row in table[:2]], [('\'=cmd,"x"', "1e-300"), ("plain", "")]
        )

    def test_standard_output_3d_and_steps_from_the_console(self):
        scene = "mote.scene { space = '3d', dt = 1 } mote.particle { velocity = { 1, 2, 3 } }"
        out = self.lines(scene, "n = mote.step()", words=("--record", "-")).stdout
        self.assertEqual(out, "t,group,id,x,y,z,vx,vy,vz\n0,group1,1,0,0,0,1,2,3\n1,group1,1,1,2,3,1,2,3\n")

    def test_a_firing_is_written_at_its_instant(self):
        (row,) = rows(self.headless(THROW, "--events", "-", steps=99).stdout)
        self.assertEqual(list(row), ["t", "event", "group", "id", "x", "y", "vx", "vy"])
        self.assertAlmostEqual(float(row["t"]), ((1 / 9 + 20) ** 0.5 - 1 / 3) / 10, 9)
        self.assertEqual((row["event"], row["id"]), ("down", "1"))

    def test_a_file_that_cannot_be_written_is_an_error(self):
        self.assertIn("No space left", self.headless(THROW, "--record", "/dev/full", status=1).stderr)
        for flag, name in [
            ("--record", "r.csv"),
            ("--save", "s"),
            ("--screenshot", "s.png"),
            ("--video", "v.mp4"),
        ]:
            done = self.headless(THROW + "mote.on('step', print)", flag, "no/" + name, steps=1, status=1)
            self.assertEqual(done.stdout, "")
            self.assertIn(f"no/{name}: cannot be written", done.stderr)

    def test_wrong_usage(self):
        for words in [
            ("--every", 2),
            ("--fps", 30),
            ("--record", "scene.lua"),
            ("--video", "v.avi"),
            ("--video", "%s.png"),
            ("--record", "-", "--events", "-"),
            ("--script-timeout", -1),
        ]:
            self.headless(THROW, *words, status=2)


class Films(LiveCase):
    def probe(self, name: str) -> tuple[int, float]:
        asked = ["-count_frames", "-show_entries", "stream=nb_read_frames:format=duration", "-of", "json"]
        found = json.loads(subprocess.check_output(["ffprobe", "-v", "error", *asked, self.folder / name]))
        return int(found["streams"][0]["nb_read_frames"]), float(found["format"]["duration"])

    def test_frames_length_and_colours(self):
        for name, rate in [("a.mp4", 30), ("-b:c.webm", 24), ("c.gif", 25)]:
            self.headless(THROW, f"--video={name}", "--fps", rate, steps=100, TMPDIR=str(self.folder))
            frames, seconds = self.probe(name)
            self.assertEqual(frames, rate)
            self.assertAlmostEqual(seconds, 1, delta=0.011)
            decode = ["-vf", "format=rgb24,crop=1:1:32:24", "-frames:v", "1", "-f", "rawvideo", "-"]
            pixel = subprocess.check_output(["ffmpeg", "-v", "error", "-i", self.folder / name, *decode])
            for got, wanted in zip(pixel, (0x30, 0x70, 0xF0), strict=True):
                self.assertAlmostEqual(got, wanted, delta=5, msg=name)
        self.assertEqual(len(os.listdir(self.folder)), 4)

    def test_a_frame_is_the_screenshot_of_its_time(self):
        scene = THROW + "ball.vx = 99 mote.after(0.3, function() mote.screenshot 'hook.png' end)"
        self.headless(scene, "--video", "f%02d.png", "--fps", 10, steps=50, PATH="")
        self.assertEqual(
            sorted(path.name for path in self.folder.glob("f*")), [f"f0{i}.png" for i in range(1, 6)]
        )
        self.headless(scene, "--screenshot", "last.png", steps=30)
        third, fourth, hook, last = (
            (self.folder / f"{n}.png").read_bytes() for n in ("f03", "f04", "hook", "last")
        )
        self.assertTrue(third != fourth == hook == last)

    def test_ffmpeg_is_looked_for_before_any_work(self):
        done = self.headless("print 'loaded'", "--video", "a.mp4", status=1, PATH="")
        self.assertEqual(done.stdout, "")
        self.assertIn("needs the ffmpeg program", done.stderr)

    def test_a_terminal_shows_progress_and_ctrl_c_leaves_valid_files(self):
        self.write("scene.lua", THROW)
        outputs = ["--video", "a.mp4", "--fps", 1, "--record", "r.csv", "--every", 50, "--save", "s"]
        terminal = self.terminal("scene.lua", "--headless", "--time", 1e7, *outputs)
        terminal.until(" left  t = ")
        terminal.type("\x03")
        self.assertEqual(terminal.wait(), 0)
        steps = int(self.headless(THROW, "--resume", "s", "--eval", "mote.steps").stdout)
        self.assertEqual(self.probe("a.mp4")[0], -(-steps // 100))
        self.assertEqual(len(rows((self.folder / "r.csv").read_text())), 2 * (steps // 50 + 1))

    def test_sigterm_ends_a_run_in_good_order(self):
        self.write("scene.lua", "mote.after(1, function() print 'running' end)")
        process = self.start("scene.lua", "--headless", "--eval", "'ended'", stdout=subprocess.PIPE)
        output = Stream(process.stdout.fileno())
        output.until("running")
        process.send_signal(signal.SIGTERM)
        output.until("ended")
        self.assertEqual(process.wait(), 0)


class Sweeps(LiveCase):
    def best_angle(self, drag: float) -> int:
        run = [
            MOTE,
            ROOT / "examples/best_angle.lua",
            "--headless",
            "--threads",
            "1",
            "--set",
            f"drag={drag}",
        ]
        angles = [str(angle) for angle in range(30, 55, 5)]
        command = ["parallel", "--will-cite", "-q", *run, "--set", "angle={}", ":::", *angles]
        out = subprocess.check_output(command, env=self.env, text=True, stderr=subprocess.DEVNULL)
        ranges = {int(angle): float(reach) for angle, reach in csv.reader(io.StringIO(out))}
        if drag == 0:
            self.assertAlmostEqual(ranges[45], 40**2 / 9.80665, 3)
        return max(ranges, key=ranges.get)

    def test_drag_lowers_the_best_angle(self):
        self.assertEqual((self.best_angle(0), self.best_angle(0.01)), (45, 40))
