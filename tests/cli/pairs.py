"""Particles that act on each other give the same bits however they are run."""

from support.live import LiveCase
from support.mote import MoteCase, stats

# Each group is large enough for several tasks, and has births and deaths.
SCENE = """
    local P = mote.params { dimensions = 2, count = 2500 }
    mote.scene { space = P.dimensions == 3 and "3d" or "2d" }
    local side = (P.count * 1.5) ^ (1 / P.dimensions)
    local function all(value) return { value, value, P.dimensions == 3 and value or 0 } end
    local box = { min = all(0), max = all(side) }
    local function crowd(options)
      options.position, options.velocity = mote.zone.box(box), all(mote.gaussian(0, 2))
      options.lifetime, options.mass = mote.uniform(0.02, 0.6), mote.uniform(1, 2)
      options.emitters = { mote.emitter { rate = 200 } }
      local g = mote.group(options)
      g:spawn(P.count, {})
      return g
    end
    local stars = crowd { forces = { mote.force.mutual_gravity { softening = 0.5 } } }
    crowd { forces = { mote.force.pair { range = 2, law = "2 - r", with = stars } } }
    crowd {
      integrator = "rk4",
      forces = { mote.force.pair { range = 2, law = function(_, _, r) return (2 - r) / (r + 1) end } },
      deflectors = { mote.deflector.wrap(box) },
    }
    crowd {
      fields = { drift = 0 },
      neighbors = { range = 2, sum = { drift = function(a, b, r, dx) return (b.vx - a.vx) * r + dx end } },
      forces = {
        { "drift", 0 },
        mote.force.pair { range = 1.5, law = function(a, b, r) return b.mass - a.vy * r end },
      },
    }
    crowd { radius = mote.choice { 0.2, 0.3, 0.3, 0.3, 0.3, 0.3, 0.3, 0.9 }, collide = { bounce = 0.8 },
            deflectors = { mote.deflector.box(box) } }
    local graph, last = mote.graph { bounds = false, lifetime = mote.uniform(0.02, 0.6) }, nil
    for i = 1, 2 * P.count do
      local zone = i % 9 > 0 and mote.zone.box { min = all(0), max = all(3000) } or nil
      local node = graph:add { position = zone, signal = i % 4 }
      if last then graph:connect(node, last) end
      last = node
    end
"""


class Determinism(MoteCase):
    def hash_of(self, *words, steps=8, **env):
        return self.headless(SCENE, *words, "--eval", "mote.hash()", steps=steps, **env).stdout

    def test_threads_and_vector_width_change_no_bit(self):
        for dimensions in (2, 3):
            hashes = {
                self.hash_of("--set", f"dimensions={dimensions}", "--threads", threads, MOTE_ISA=isa)
                for threads, isa in ((1, "avx512"), (2, "avx2"), (5, "baseline"))
            }
            self.assertEqual(len(hashes), 1, dimensions)

    def test_the_interpreter_gives_the_same_bits(self):
        small = ("--set", "count=300")
        self.assertEqual(self.hash_of(*small), self.hash_of(*small, "--no-compile"))

    def test_reading_an_acceleration_changes_nothing(self):
        small = ("--set", "count=600")
        reading = SCENE + 'mote.on("step", function() for _, g in pairs(mote.groups) do g:sum "ax" end end)'
        read = self.headless(reading, *small, "--eval", "mote.hash()", steps=8).stdout
        self.assertEqual(read, self.hash_of(*small))

    def test_a_resumed_run_equals_the_unbroken_one(self):
        small = ("--set", "count=700")
        self.hash_of(*small, "--save", "half.snap", steps=5)
        self.assertEqual(
            self.hash_of(*small, "--resume", "half.snap", steps=12), self.hash_of(*small, steps=12)
        )


# Slow enough that lists last for several steps. Slots are given again as the dead are compacted.
KEPT = """
    local P = mote.params { dimensions = 2 }
    local deep = P.dimensions == 3
    mote.scene { space = deep and "3d" or "2d", dt = 0.004 }
    local function lattice(cells)
      return mote.lattice { kind = deep and "sc" or "square", cells = deep and cells or 3 * cells, spacing = 1.1 }
    end
    local sites, thermal = lattice(7), mote.gaussian(0, 1)
    local atoms = mote.group {
      fields = { near = 0 },
      neighbors = { range = 2.2, sum = { near = "1 / r" } },
      forces = { mote.force.pair { range = 2.5, potential = "4 (r^-12 - r^-6)" }, { "near / 9", 0 } },
      deflectors = { mote.deflector.wrap { min = { 0, 0, 0 }, max = sites.size } },
    }
    atoms:spawn(#sites, {
      position = sites, lifetime = mote.uniform(0.1, 1), velocity = { thermal, thermal, deep and thermal or 0 },
    })
    local drops, tank = lattice(5), { min = { -0.5, -0.5, deep and -0.5 or 0 }, max = { 20, 99, deep and 5 or 0 } }
    mote.group {
      gravity = { 0, -20 },
      forces = { mote.force.fluid { spacing = 1.1, sound_speed = 150, viscosity = 1 } },
      deflectors = { mote.deflector.box(tank) },
      radius = 0.3,
    }:spawn(#drops, { position = drops })
"""


class KeptLists(LiveCase):
    def test_their_age_changes_no_bit(self):
        for dimensions in (2, 3):
            words = ("--set", f"dimensions={dimensions}")
            whole = self.headless(KEPT, *words, "--stats", "--eval", "mote.hash()", steps=70)
            # Made anew each time, they would be searched four times in a step.
            self.assertIn(stats(whole)["searches"], range(5, 50))
            for cut in (3, 41):
                self.headless(KEPT, *words, "--save", "cut.snap", steps=cut)
                again = ("--resume", "cut.snap", "--eval", "mote.hash()")
                self.assertEqual(self.headless(KEPT, *words, *again, steps=70).stdout, whole.stdout)
            lines = ["n = mote.step(70)"]
            for back in (1, 37):
                lines += [f"mote.seek({(70 - back) * 0.004})", f"n = mote.step({back})", "mote.hash()"]
            self.assertEqual(self.lines(KEPT, *lines, words=words).stdout, whole.stdout * 2)
