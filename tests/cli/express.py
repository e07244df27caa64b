"""The native step must give the bits of the phases, which are all that the baseline has."""

from support.mote import MoteCase

RULES = """
    local P, lookup = mote.params { k = 0.7 }, { 1, 2.5, -3 }
    local function wavy(p, t) return math.sin(p.y + t) - P.k * p.x, -p.vy / (1 + p.v) + math.random(), -p.z end
    local function branchy(p)
      local cell = math.floor(p.x) % 3 + 1
      return lookup[cell] - math.min(p.vx, 1), math.max(math.abs(p.y) // 1, math.ceil(p.age)) * -0.1
    end
    local function wide(p)
      local terms, sum = {}, 0
      for i = 1, 40 do terms[i] = p.x * i + p.y end
      for i = 1, 40 do sum = sum + terms[i] * terms[41 - i] end
      return -sum * 1e-9
    end
    local function fence(p)
      if p.x <= 4 then return end
      if mote.world.space == "3d" then return 4, p.y, p.z, -p.vx, p.vy, p.vz end
      return 4, p.y, -p.vx, p.vy
    end
    local function churn(p, t, dt)
      p.a, p.b = p.b, p.a + dt * p.size
      if p.id % 501 == 0 then p.b = p.id * 4611686018427387904 % 7 end
      if p.a > 0.9 and p.y > 3 then p:kill() end
    end
    for _, motion in ipairs { "dynamic", "inertialess" } do
      for i, integrator in ipairs { "euler", "verlet", "rk4" } do
        mote.group {
          motion = motion, integrator = integrator, mass = i == 2 and mote.uniform(1, 2) or i, spin = i - 1,
          fields = { a = 0, b = mote.uniform(0, 1) }, lifetime = i == 1 and mote.uniform(0.2, 9) or math.huge,
          forces = { wavy, branchy, wide, mote.accel.uniform { 0.5, 0 } }, deflectors = { fence }, update = i < 3 and churn,
          emitters = { mote.emitter { rate = 500 } },
          events = { mote.event { when = "x == 3.9", once = i == 1, actions = { mote.action.set { frame = "frame + 1" } } } },
        }:spawn(3000, { position = mote.zone.box { min = { -4, -4 }, max = { 3.7, 4 } }, speed = 0.5 })
      end
    end
    mote.every(0.1, function() P.k, lookup[2] = P.k + 0.1, lookup[2] * 1.5 end)
    mote.after(0.25, function() mote.groups.group3.mass = 1 end)
"""


class Express(MoteCase):
    def hashes(self, source, steps, **options):
        runs = [("baseline", 1), ("avx2", 1), ("avx512", 3)]
        words = ("--eval", "mote.hash()", "--threads")
        return [self.headless(source, *words, n, steps=steps, MOTE_ISA=isa, **options) for isa, n in runs]

    def test_every_kind_of_rule_gives_one_hash(self):
        for scene in ["mote.scene { gravity = { 0, 1 } }", 'mote.scene { space = "3d" }']:
            results = {done.stdout for done in self.hashes(scene + RULES, 40)}
            self.assertEqual(len(results), 1, scene)

    def test_an_interpreted_group_may_change_a_large_one_in_mid_step(self):
        source = """
            local dust = mote.group { forces = { { "-x", "-y" } } }
            dust:spawn(2000, { speed = 1 })
            mote.particle { update = function(p, t) if t > 0.1 then dust:get(5).mass = t end end }
        """
        self.assertEqual(len({done.stdout for done in self.hashes(source, 20)}), 1)

    def test_a_lane_that_is_not_finite_is_reported_alike(self):
        source = """
            mote.group { forces = { function(p, t) return p.id == 700 and math.sqrt(0.1 - t) or 0 end } }:spawn(2000)
        """
        for done in self.hashes(source, 20, status=1):
            self.assertRegex(done.stderr, r"scene.lua:1: force: .*NaN.* particle 700 at t = 0.1166")
