"""One scene and seed give the same bits with any number of threads and any vector width."""

from support.mote import MoteCase

SCENE = """
    local deep = mote.params({ dimensions = 2 }).dimensions == 3
    mote.scene { space = deep and "3d" or "2d", gravity = { 0, 300 } }
    local function swirl(p, t)
      local push, n = 0, p.id % 9 + 1
      while n > 1 do n, push = n // 2, push + math.atan(p.y, n) end
      local wave = math.sin(p.y / 9 + t) * math.exp(-p.age) + math.log(1 + p.v) ^ 1.7 + p.x % 0.3
      return 40 * wave + push + math.random(), 90 * mote.noise(p.x / 30, p.y / 30, t) - math.tanh(p.vy)
    end
    local far = { 200, 200, deep and 50 or 0 }
    for i, integrator in ipairs { "verlet", "euler", "rk4" } do
      local g = mote.group {
        integrator = integrator,
        fields = { heat = 0 },
        position = mote.zone.box { min = { 0, 0 }, max = far },
        speed = mote.gaussian(300, 50),
        lifetime = mote.uniform(0.02, 0.4),
        emitters = { mote.emitter { rate = 9000 } },
        forces = { swirl, mote.force.drag { quadratic = 0.001 } },
        deflectors = { mote.deflector.box { min = { -5, -5, deep and -5 or 0 }, max = far, bounce = 0.5 } },
        update = function(p, t, dt)
          p.heat = p.heat + p.v * dt
          if p.id % 1500 == 0 then p.heat = (math.maxinteger - p.id) % 7 end -- traps
          if math.random() < 0.01 then p:kill() end
        end,
      }
      g:spawn(9000, {})
      mote.on("step", function() g.gravity = { g:mean(function(p) return p.heat end), 300 } end)
    end
    """


class Determinism(MoteCase):
    def digest(self, *flags, **env) -> str:
        return self.headless(SCENE, *flags, "--eval", "mote.hash()", steps=8, **env).stdout

    def test_threads_and_vector_width_change_no_bit(self):
        for space in (["--set", "dimensions=2"], ["--set", "dimensions=3"]):
            want = self.digest(*space, "--threads", 1)
            self.assertRegex(want, "^[0-9a-f]{16,}$")
            for threads, isa in [(2, "avx512"), (7, "avx2"), (3, "baseline")]:
                self.assertEqual(self.digest(*space, "--threads", threads, MOTE_ISA=isa), want, isa)

    def test_the_seed_does(self):
        self.assertNotEqual(self.digest("--seed", 2), self.digest())

    def test_the_hash_sees_one_bit_of_any_field(self):
        source = """
            local p, seen = mote.particle { fields = { own = 1 }, x = 1, vy = 1, lifetime = 1 }, {}
            for _, field in ipairs { "x", "vy", "mass", "lifetime", "red", "own", "alpha", "scale" } do
              assert(not seen[mote.hash()], field)
              seen[mote.hash()], p[field] = true, p[field] - 2^-53
            end
            print(seen[mote.hash()])
            """
        self.assertEqual(self.headless(source).stdout, "nil\n")
