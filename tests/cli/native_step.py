"""The step runs in native code, whatever a scene has, and gives the bits of the VM."""

from support.mote import ROOT, MoteCase, stats

KINDS = ROOT / "tests/fixtures/kinds.lua"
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


class NativeStep(MoteCase):
    def hashes(self, source, steps, **options):
        runs = [("baseline", 1), ("avx2", 1), ("avx512", 3)]
        words = ("--stats", "--eval", "mote.hash()", "--threads")
        return [self.headless(source, *words, n, steps=steps, MOTE_ISA=isa, **options) for isa, n in runs]

    def need_target(self):
        if stats(self.headless("", "--stats"))["isa"] == "baseline":
            self.skipTest("this processor has no native target")

    def test_every_kind_of_rule_gives_one_hash(self):
        for scene in ["mote.scene { gravity = { 0, 1 } }", 'mote.scene { space = "3d" }']:
            runs = self.hashes(scene + RULES, 40)
            self.assertEqual(len({done.stdout for done in runs}), 1, scene)
            self.assertEqual(stats(runs[0])["isa"], "baseline")
            for figures in map(stats, runs):
                self.assertEqual(figures["native"] > 0.95, figures["isa"] != "baseline", figures)

    def test_no_kind_of_scene_falls_back(self):
        self.need_target()
        # Lanes that meet a wall are finished by scalar code.
        least = {
            1: 0.99,
            2: 1,
            3: 1,
            4: 1,
            5: 1,
            6: 1,
            8: 0.95,
            9: 1,
            10: 0.95,
            11: 1,
            12: 0.4,
            15: 0.8,
            18: 0.9,
        }
        for kind, share in least.items():
            done = self.mote(KINDS, "--headless", "--steps", 40, "--stats", "--set", f"kind={kind}")
            self.assertGreaterEqual(stats(done)["native"], share, kind)
        self.assertEqual(
            stats(self.mote(KINDS, "--headless", "--steps", 5, "--stats", "--set", "kind=17"))["native"], 0
        )

    def test_one_particle_runs_in_native_code_too(self):
        self.need_target()
        done = self.headless('mote.particle { x = 1, forces = { { "-x", 0 } } }', "--stats", steps=3)
        self.assertEqual(stats(done)["native"], 1)

    def test_check_says_how_each_group_runs(self):
        self.need_target()
        source = """
            mote.particle { forces = { { "-x", 0 } } }
            mote.particle { update = function(p) print(p.x) end }
            mote.group { forces = { mote.force.mutual_gravity {} } }
        """
        self.write("scene.lua", source)
        report = self.mote("check", "scene.lua").stdout
        self.assertRegex(report, r"scene.lua:1: group: runs native \(\w+\), in one loop")
        self.assertIn("scene.lua:2: group: runs in the interpreter, since", report)
        self.assertRegex(report, r"scene.lua:3: group: runs native \(\w+\), stage by stage")
        report = self.mote("check", "scene.lua", MOTE_ISA="baseline").stdout
        self.assertIn("scene.lua:1: group: runs in the block VM, since", report)

    def test_the_broad_phase_misses_no_wall(self):
        """Particles stay in a ring of many segments, which moves, and out of the pegs in it."""
        source = """
            local P, corners, walls = mote.params { n = 1 }, {}, {}
            for i = 1, P.n do corners[i] = { 9 * math.cos(2 * math.pi * i / P.n), 9 * math.sin(2 * math.pi * i / P.n) } end
            walls[1] = mote.deflector.polyline { points = corners, closed = true, velocity = { 1, 0 } }
            for i = 1, 6 do walls[i + 1] = mote.deflector.sphere { center = { i - 3.5, 3 }, radius = 0.3 } end
            g = mote.group { radius = 0.05, deflectors = walls }
            g:spawn(4000, { speed = mote.uniform(2, 12) })
            mote.on("step", function()
              assert(g:max "sqrt((x - t)^2 + y^2)" < 9)
              assert(g:min "sqrt((x - floor(x) - 0.5)^2 + (y - 3)^2) + (abs(x) > 3)" > 0.35 - 1e-9)
            end)
        """
        for corners in (30, 300):
            figures = stats(self.headless(source, "--stats", "--set", f"n={corners}", steps=120))
            self.assertEqual(figures["native"] > 0.7, figures["isa"] != "baseline", figures)

    def test_many_pegs_leave_most_particles_in_native_code_and_let_none_in(self):
        for space, depth, cell in (("2d", "nil", ""), ("3d", "10", " + (z - floor(z) - 0.5)^2")):
            source = f"""
                mote.scene {{ space = "{space}" }}
                local depth = {depth}
                local box = {{ min = {{ 0, 0, depth and 0 }}, max = {{ 10, 10, depth and 2 }} }}
                local walls = {{ mote.deflector.box(box) }}
                for i = 0, depth and 199 or 99 do
                  local center = {{ i % 10 + 0.5, i // 10 % 10 + 0.5, depth and i // 100 + 0.5 }}
                  walls[i + 2] = mote.deflector.sphere {{ center = center, radius = 0.08 }}
                end
                g = mote.group {{ radius = 0.02, deflectors = walls }}
                g:spawn(40000, {{ position = mote.zone.box(box), speed = 1 }})
                mote.on("step", function()
                  assert(g:min "sqrt((x - floor(x) - 0.5)^2 + (y - floor(y) - 0.5)^2{cell})" > 0.1 - 1e-9)
                end)
            """
            figures = stats(self.headless(source, "--stats", steps=30))
            self.assertEqual(figures["native"] > 0.87, figures["isa"] != "baseline", figures)

    def test_a_few_coupled_particles_leave_the_rest_of_their_group_in_one_loop(self):
        """With --no-compile every block is staged, and the bits must be the same."""
        couplings = [
            "mote.constraint.rod { from = a, to = b }",
            "mote.constraint.rope { from = b, to = { 0, 1 } }",
            "table.insert(g.forces, mote.force.links { stiffness = 9, damping = 1 }) g:connect(a, b)",
            "table.insert(g.forces, function(p) return b.x - p.x, a.vy - p.vy end)",
            "mote.particle { integrator = method, forces = { mote.force.spring { anchor = b, stiffness = 2 } } }",
        ]
        for coupling in couplings:
            source = f"""
                floor = mote.deflector.box {{ min = {{ -2, -2 }}, max = {{ 2, 2 }}, bounce = 0.3, friction = 0.2 }}
                for _, method in ipairs {{ "euler", "verlet", "rk4", "yoshida4" }} do
                  local g = mote.group {{
                    integrator = method, radius = 0.01, gravity = {{ 0, -30 }}, fields = {{ felt = 0 }},
                    forces = {{ {{ "-x", 0 }} }}, deflectors = {{ floor }}, update = function(p) p.felt = p.ay end,
                    emitters = {{ mote.emitter {{ rate = 200 }} }},
                    events = {{ mote.event {{ when = "x == 1", actions = {{ mote.action.kill() }} }} }},
                  }}
                  local spec = {{ position = mote.zone.box {{ min = {{ -1, -1.9 }}, max = {{ 1, 0 }} }}, speed = 3 }}
                  g:spawn(700, spec)
                  local a = g:add {{ x = -1 }}
                  g:spawn(1500, spec)
                  local b = g:add {{ x = -1.5, vx = -1 }}
                  g:spawn(800, spec)
                  {coupling}
                end
            """
            words = ("--stats", "--eval", 'mote.hash(), ("%a"):format(floor.impulse)')
            part, whole = (self.headless(source, *words, *more, steps=25) for more in ([], ["--no-compile"]))
            self.assertEqual(part.stdout, whole.stdout, coupling)
            self.assertGreater(stats(whole)["staged"], 0.99)
            self.assertTrue(0 < stats(part)["staged"] < 0.14, (coupling, stats(part)))

    def test_a_constraint_that_comes_or_goes_changes_the_fused_blocks_too(self):
        source = """
            local g = mote.group { integrator = "yoshida4", gravity = { 0, 200 } }
            g:spawn(2000, { position = mote.zone.box { min = { 0, 0 }, max = { 9, 9 } }, speed = 50 })
            local rod = mote.constraint.rod { from = g:get(1), to = g:get(2) }
            mote.on("step", function() rod.enabled = mote.steps < 6 end)
        """
        self.headless(source, "--save", "a.snap", steps=10)
        runs = [
            self.headless(source, *more, "--eval", "mote.hash()", steps=20)
            for more in ([], ["--resume", "a.snap"])
        ]
        self.assertEqual(runs[0].stdout, runs[1].stdout)

    def test_a_particle_that_only_a_trapped_lane_reads_is_warned_of(self):
        source = """
            local named = { moon1 = mote.particle { vx = 60 } }
            local function pull(p) return p.y > 0 and named["moon" .. math.floor(p.y)].x or 0, 0 end
            mote.group { forces = { pull } }:add { y = 1 }
        """
        self.assertRegex(self.headless(source, steps=2).stderr, r"\Ascene.lua:2: warning: .*a step ahead")
        self.assertEqual(self.headless(source, "--no-compile", steps=2).stderr, "")

    def test_so_is_one_that_a_trapped_lane_of_update_reads(self):
        for field in ("x", "laps"):
            source = f"""
                local moons = mote.group {{ fields = {{ laps = 0 }}, update = function(p) p.laps = p.laps + 1 end }}
                local named = {{ moon1 = moons:add {{ vx = 60 }} }}
                local function copy(p) if p.y > 0 then p.x = named["moon" .. math.floor(p.y)].{field} end end
                mote.group {{ update = copy }}:add {{ y = 1 }}
            """
            self.assertRegex(self.headless(source, steps=2).stderr, r"\Ascene.lua:3: warning: .*a step ahead")
            self.assertEqual(self.headless(source, "--no-compile", steps=2).stderr, "")

    def test_an_emitter_that_follows_a_reader_brings_no_such_warning(self):
        source = """
            local leader = mote.particle { vy = 1 }
            local rocket = mote.particle { vx = 1, forces = { function(p) return 0, leader.y - p.y end } }
            mote.group { emitters = { mote.emitter { rate = 300, follow = rocket } } }
        """
        self.assertEqual(self.headless(source, "--no-compile", steps=5).stderr, "")

    def test_a_particle_that_an_interrupt_gives_to_a_force_is_read_at_the_right_instant(self):
        source = """
            local target, second = mote.particle { vx = 10 }, mote.particle { vx = -10 }
            a = mote.particle {
              vx = 1, forces = { function() return 0, target.x end },
              events = { mote.event { when = "x == 0.025", interrupt = true, actions = { function() target = second end } } },
            }
        """
        for more in ([], ["--no-compile"]):
            run = self.headless(source, *more, "--eval", "a.vy", steps=3)
            # The velocity at the hit is interpolated, in mid-step, which adds jerk * dt^2 / 8.
            self.assertAlmostEqual(float(run.stdout), 10 * 0.025**2 - 5 * 0.05**2 + 10 / 60**2 / 8, places=12)
            self.assertEqual(run.stderr, "")

    def test_an_interrupt_among_damped_springs_has_the_same_bits_in_the_interpreter(self):
        source = """
            mote.scene { dt = 0.02, gravity = { 0, -10 } }
            local g = mote.group {
              forces = { mote.force.links { stiffness = 20, damping = 1 } },
              events = { mote.event { when = "y == -1", interrupt = true, actions = { mote.action.set { vy = 3 } } } },
            }
            a = g:add { y = -0.97, vy = -3 }
            g:connect(a, g:add { x = 1, vx = 2 })
        """
        words = ("--eval", "a.vy > 0, mote.hash()")
        compiled, plain = (self.headless(source, *words, *more, steps=2) for more in ([], ["--no-compile"]))
        self.assertRegex(compiled.stdout, "^true")
        self.assertEqual(compiled.stdout, plain.stdout)

    def test_threads_do_not_set_the_order_in_which_interrupted_particles_go_on(self):
        source = """
            local turn = mote.event { when = "abs(x) == 0.01", once = false, interrupt = true, actions = { mote.action.set { vx = "-vx" } } }
            g = mote.group { fields = { seen = 0 }, events = { turn } }
            g:spawn(30000, { vx = 1 })
            local leader = g:get(15000)
            g.update = function(p) p.seen = p.seen + leader.x end
        """
        runs = [self.headless(source, "--threads", n, "--eval", "mote.hash()", steps=10) for n in (1, 2, 4)]
        self.assertEqual(len({run.stdout for run in runs}), 1)

    def test_the_interpreter_tests_a_particle_that_update_has_just_killed(self):
        source = """
            g = mote.group {
              update = function(p) if p.x > 0.9 then p:kill() end end,
              events = { mote.event { when = function(p) return p.x > 0.5 end, actions = { function() print "hit" end } } },
            }
            g:add { vx = 60 }
        """
        for more in ([], ["--no-compile"]):
            self.assertEqual(self.headless(source, *more, "--eval", "#g", steps=2).stdout, "hit\n0\n")

    def test_picking_one_of_a_few_leaders_stays_in_one_loop(self):
        source = """
            local P, leaders = mote.params { n = 1 }, {}
            for i = 1, P.n do leaders[i] = mote.particle { x = i, vy = i, forces = { { "-x", "-y" } } } end
            local function follow(p)
              local leader = leaders[p.id % #leaders + 1]
              if not leader.alive then return 0, 0 end
              return leader.x - p.x, leader.vy - p.vy
            end
            mote.group { forces = { follow } }:spawn(2000)
            mote.after(0.2, function() leaders[2]:kill() end)
        """
        for count, is_staged in ((3, False), (40, True)):
            words = ("--set", f"n={count}", "--stats", "--eval", "mote.hash()")
            self.assertEqual(stats(self.headless(source, *words, steps=10))["staged"] > 0.05, is_staged)
            report = self.mote("check", "scene.lua", "--set", f"n={count}").stdout
            self.assertEqual("picks among many" in report, is_staged and "native" in report)
            runs = {self.headless(source, *words, *more, steps=20).stdout for more in ([], ["--no-compile"])}
            self.assertEqual(len(runs), 1)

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
