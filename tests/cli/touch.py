"""What touches keeps its bits through threads, snapshots and rewinding, and its turning shows."""

import re
import struct

from support.mote import MoteCase, stats

# A heap of two groups, large enough for several tasks, with births and deaths; and an exact stack.
SCENE = """
    local P = mote.params { deep = 0, count = 1300 }
    local deep = P.deep == 1
    mote.scene { space = deep and "3d" or "2d", gravity = { 0, -40 } }
    drum = mote.deflector.circle { radius = deep and 7 or 24, keep = "inside", bounce = 0, friction = 1, spin = 0.5 }
    local inside = (deep and mote.zone.sphere or mote.zone.circle) { radius = drum.radius - 1 }
    local stones = mote.group { name = "stones", radius = 1.2, mass = 20, inertia = 0.4, deflectors = { drum } }
    stones:spawn(8, { position = inside })
    sand = mote.group {
      name = "sand", radius = mote.uniform(0.4, 0.55), inertia = 0.4, rolling_friction = 0.1,
      collide = { bounce = 0.2, friction = 0.5, with = stones }, deflectors = { drum },
      position = inside, lifetime = mote.uniform(0.2, 3), emitters = { mote.emitter { rate = 60 } },
    }
    sand:spawn(P.count)
    local stack = mote.group { name = "stack", collide = { bounce = 0 }, deflectors = { mote.deflector.line { normal = { 0, 1 } } } }
    for i = 1, 5 do stack:add { position = { 0, 8 * i - 4 } } end
"""


class Touch(MoteCase):
    def test_a_heap_that_sinks_in_is_warned_of_and_a_shorter_dt_cures_it(self):
        source = """
            local P = mote.params { dt = 1 }
            mote.scene { gravity = { 0, -3000 }, dt = P.dt }
            local bin = mote.deflector.box { min = { 0, 0 }, max = { 12.6, 200 }, bounce = 0 }
            g = mote.group { radius = 0.5, collide = { bounce = 0 }, deflectors = { bin } }
            g:spawn(720, { init = function(p, i)
              local row = (i - 1) // 12
              p.x, p.y = 0.55 + (i - 1) % 12 + row % 2 / 2, 0.5 + 0.867 * row
            end })
        """
        for dt, steps, sinks in ((0.02, 30, True), (0.004, 150, False)):
            done = self.headless(source, "--set", f"dt={dt}", "--eval", "g:mean 'y' / 26.07", steps=steps)
            self.assertEqual(float(done.stdout) < 0.95, sinks, done.stdout)
            self.assertRegex(
                done.stderr, r"\Ascene.lua:4: warning: .*heap.*shorter dt\n\Z" if sinks else r"\A\Z"
            )

    def test_elastic_particles_with_no_room_to_part_are_warned_of(self):
        source = """
            local P, box = mote.params { n = 1 }, { min = { 0, 0 }, max = { 50, 50 } }
            local g = mote.group { collide = true, deflectors = { mote.deflector.box(box) } }
            g:spawn(P.n, { position = mote.zone.box(box), speed = 20 })
            mote.group { collide = true, emitters = { mote.emitter { rate = 600, speed = 100 } } }
        """
        self.assertEqual(self.headless(source, "--set", "n=120", steps=90).stderr, "")
        self.assertRegex(
            self.headless(source, "--set", "n=200", steps=90).stderr,
            r"\Ascene.lua:2: warning: .*deep in each other.*more room.*\n\Z",
        )

    def hash_of(self, *words, steps=30, **env):
        return self.headless(SCENE, *words, "--eval", "mote.hash(), drum.impulse", steps=steps, **env).stdout

    def test_threads_vector_width_and_resuming_change_no_bit(self):
        for deep in ("deep=0", "deep=1"):
            self.hash_of("--set", deep, "--save", "a.snap", "--threads", 3, steps=20, MOTE_ISA="baseline")
            saved = (self.folder / "a.snap").read_bytes()
            self.assertEqual(struct.unpack("<I", saved[8:12])[0], 2)
            self.assertGreater(len(saved) - saved.rindex(b"contacts"), 20_000, "there is a heap")
            resumed = self.hash_of("--resume", "a.snap", "--threads", 2, MOTE_ISA="avx2")
            self.assertEqual(resumed, self.hash_of("--set", deep, "--threads", 1))

    def test_a_slow_gas_keeps_its_list_whose_age_changes_no_bit(self):
        source = """
            local P = mote.params { deep = 0, wraps = 0 }
            local deep = P.deep == 1
            mote.scene { space = deep and "3d" or "2d", dt = 0.004 }
            local sites = mote.lattice { kind = deep and "sc" or "square", cells = deep and 12 or 40, spacing = 1 }
            local box = { min = { -0.5, -0.5, deep and -0.5 or 0 }, max = deep and { 11.5, 11.5, 11.5 } or { 39.5, 39.5 } }
            local walls = { (P.wraps == 1 and mote.deflector.wrap or mote.deflector.box)(box) }
            local dust = mote.group { name = "dust", radius = 0.05, deflectors = walls }
            dust:spawn(300, { position = mote.zone.box(box), speed = 1 })
            hit = mote.event { on = "collision", once = false }
            gas = mote.group {
              name = "gas", radius = mote.uniform(0.2, 0.45), lifetime = mote.uniform(0.1, 3),
              collide = { with = dust }, deflectors = walls, events = { hit },
            }
            gas:spawn(#sites, { position = sites, speed = 1.5 })
            mote.on("step", function()
              if mote.steps == 60 then gas:add { x = 3.5, y = 3.5, radius = 1.5 } end
              if mote.steps == 90 then gas:set { x = "(x + 0.3) % 11" } end
            end)
        """
        for deep, wraps in ((0, 0), (0, 1), (1, 1)):
            words = ("--set", f"deep={deep}", "--set", f"wraps={wraps}")
            early = self.headless(source, *words, "--stats", "--eval", "hit.fired", steps=58)
            self.assertGreater(int(early.stdout), 100)
            self.assertIn(stats(early)["searches"], range(2, 30))
            whole = self.headless(source, *words, "--eval", "mote.hash()", steps=100).stdout
            for cut, isa in ((7, "baseline"), (45, "avx2"), (77, "avx512")):
                self.headless(source, *words, "--save", "cut.snap", steps=cut)
                again = (*words, "--resume", "cut.snap", "--eval", "mote.hash()")
                self.assertEqual(self.headless(source, *again, steps=100, MOTE_ISA=isa).stdout, whole)

    def test_a_long_heap_has_the_same_bits_however_far_its_substeps_are_skewed(self):
        """One thread takes eight passes together, two take three, and nine take each by itself."""
        source = """
            mote.scene { gravity = { 0, -10 } }
            floor = mote.deflector.line { normal = { 0, 1 }, bounce = 0, friction = 0.5 }
            g = mote.group { radius = 0.5, inertia = 0.5, collide = { bounce = 0, friction = 0.3 }, deflectors = { floor } }
            g:spawn(76000, { speed = 0.3, init = function(p, i)
              p.x, p.y = 0.98 * (i // 8 + i % 2 / 2), 0.5 + 0.85 * (i % 8)
            end })
        """
        words = ("--eval", "mote.hash(), floor.impulse > 0", "--threads")
        results = {self.headless(source, *words, threads, steps=3).stdout for threads in (1, 2, 9)}
        self.assertEqual(len(results), 1)
        self.assertIn("true", results.pop())

    def test_a_rewind_and_a_reload_change_no_bit(self):
        run = "while mote.steps < 150 do mote.step() end print('hash', mote.hash())\n"
        lines = f"{run}mote.seek(2.2)\nmote.reload()\n{run}"
        done = self.mote("repl", self.write("a.lua", SCENE), "--set", "count=150", stdin=lines)
        first, second = re.findall(r"(?m)^hash.*", done.stdout)
        self.assertEqual(first, second)

    def test_an_export_keeps_how_far_a_wall_has_turned(self):
        scene = """
            local blade = mote.deflector.line { normal = { 0, 1 }, angle = 0.25, spin = 1, velocity = { 1, 0 } }
            mote.particle { name = "ball", radius = 0.1, position = { 0, 5 }, deflectors = { blade } }
        """
        show = "('%.6f %.6f'):format(mote.groups.ball:sum 'x', mote.groups.ball.deflectors[1].angle)"
        self.headless(scene, "--eval", "mote.export 'kept.lua'", steps=30)
        straight = self.headless(scene, "--eval", show, steps=120).stdout
        self.assertRegex(straight, r"^-[1-9].* 2.250000")
        self.assertEqual(self.mote("kept.lua", "--headless", "--steps", 90, "--eval", show).stdout, straight)

    def test_turning_shows(self):
        for space, view in (("2d", "center = { 0, 0 }"), ("3d", "position = { 300, 200, 300 }")):
            for thing in (
                "mote.particle { radius = 50, inertia = 0.4, spin = 1 }",
                "mote.group { deflectors = { mote.deflector.circle { radius = 90, spin = 1 } } }",
                "mote.group { deflectors = { mote.deflector.box { min = { 0, 0 }, max = { 90, 90, Z }, spin = 1 } } }",
            ):
                setup = f'mote.scene {{ space = "{space}", view = {{ {view} }} }}\n'
                pictures = set()
                for steps in (1, 15):
                    source = setup + thing.replace("Z", "90" if space == "3d" else "0")
                    self.headless(source, "--screenshot", "a.png", steps=steps)
                    pictures.add((self.folder / "a.png").read_bytes())
                self.assertEqual(len(pictures), 2, (space, thing))
