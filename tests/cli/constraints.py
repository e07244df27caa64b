"""Constraints that cannot hold, and constraints in reloads, snapshots, seeks and exports."""

from support.live import LiveCase

MACHINE = """
    mote.scene { dt = 0.01, gravity = { 0, -9.81 } }
    g = mote.group { name = "g", radius = 0.05 }
    a, b, c = g:add { position = { 1, 0 } }, g:add { position = { 2, 0 } }, g:add { position = { 3, 9 } }
    mote.constraint.rod { from = { 0, 0 }, to = a }
    lower = mote.constraint.rope { name = "lower", from = a, to = b, over = { { 1.5, 1 } } }
    mote.constraint.equation { particles = { c }, zero = "y - x^2" }
    for _, name in ipairs { "chain", "whip" } do
      local chain = mote.group { name = name, radius = 0.01, forces = { mote.force.links { rigid = true } } }
      for i = 0, 220 do
        local knot = chain:add { position = { i / 50, 0 }, pinned = i == 0 }
        if i > 0 then chain:connect(chain:get(knot.id - 1), knot) end
      end
    end
    local cradle = mote.group { name = "cradle", radius = 0.1, collide = { with = "chain" } }
    for i = 1, 3 do
      mote.constraint.rod { from = { i, -0.5 }, to = cradle:add { position = { i + 0.8, -0.7 } } }
    end
    mote.after(0.2, function()
      lower.length = 2
      mote.constraint.rod { name = "late", from = b, to = g:add { position = { b.x + 1, b.y } } }
    end)
"""
STATE = "mote.hash(), mote.constraints.lower.length, mote.constraints.late.tension"


class Keeping(LiveCase):
    def test_the_run_goes_on_bit_for_bit(self):
        whole = self.lines(MACHINE, "n = mote.step(60)", STATE).stdout
        for lines in (
            ["n = mote.step(30) mote.save 'half.snap' mote.reload()", "n = mote.step(30)"],
            ["mote.restore 'half.snap'", "n = mote.step(30)"],
            ["n = mote.step(70)", "mote.seek(0.1)", "assert(not mote.constraints.late)", "n = mote.step(50)"],
            ["for _ = 1, 60 do mote.step(1) local _ = a.ax + lower.tension + mote.groups.chain:sum 'ay' end"],
        ):
            done = self.lines(MACHINE, *lines, STATE, words=("--threads", 3))
            self.assertEqual(done.stdout.splitlines()[-1], whole.strip(), lines)

    def test_an_export_has_them(self):
        go_on = "n = mote.step(30)\nmote.groups.g:sum 'x', mote.constraints.late.tension"
        go_on += "\n('%.5f'):format(mote.groups.whip:sum 'y')"
        done = self.lines(MACHINE, "n = mote.step(30) mote.export 'out.lua'", go_on)
        again = self.mote("repl", "out.lua", stdin=go_on)
        self.assertEqual(again.stdout, done.stdout)

    def test_a_new_length_in_the_script_takes_hold(self):
        scene = """
            mote.scene { gravity = { 0, 10 } }
            bob = mote.particle { position = { 0, 1 } }
            rod = mote.constraint.rod { from = { 0, 0 }, to = bob, length = %d }
        """
        repl = self.repl(scene % 1)
        repl.ask("mote.step(6)")
        self.write("scene.lua", scene % 3)
        repl.wait_for("rod.length", "3")
        self.assertEqual(repl.ask("mote.step(1), math.abs(bob.y - 3) < 1e-9, mote.steps"), "1\ttrue\t7")


class Conflicts(LiveCase):
    def test_rods_that_are_too_short_stand_still_until_they_are_mended(self):
        done = self.lines(
            """
            mote.scene { dt = 0.01, gravity = { 0, -10 } }
            bob, free = mote.particle { position = { 2, -1 } }, mote.particle {}
            left = mote.constraint.rod { from = { 0, 0 }, to = bob, length = 1 }
            mote.constraint.rod { from = { 4, 0 }, to = bob, length = 2.5 }
            """,
            "n = mote.step(100)",
            "('%g %g %g'):format(bob.x, bob.y, free.y)",
            "left.length = 2.5 mote.step(10)",
            "('%g %g'):format(bob.x, bob.y)",
        )
        self.assertEqual(done.stdout, "2 -1 -5\n2 -1.5\n")
        self.assertRegex(done.stderr, r"\Ascene.lua:3: warning: constraint.rod: .*cannot hold.*\n\Z")

    def test_each_kind_is_named_and_the_scene_survives(self):
        start = "mote.scene { gravity = { 0, -10 } } p = mote.particle { position = { 1, -1 } }\n"
        for name, source in {
            "constraint.equation": "mote.constraint.equation { particles = { p }, zero = 'x^2 + y^2 + 1' }",
            "constraint.rope": "mote.constraint.rope { from = p, to = { 9, 0 }, over = { { 0, 0 } }, length = 2 }",
            "constraint.rod": "mote.constraint.rod { from = p, to = { 0, 0 } }"
            " mote.constraint.rod { from = p, to = { '2 + t', 0 } }",
            "force.links": "local g = mote.group { forces = { mote.force.links { rigid = true } } }"
            " for i = 0, 400 do p = g:add { position = { i, 0 }, pinned = i % 400 == 0 }"
            " if i > 0 then g:connect(g:get(p.id - 1), p, 0.5) end end p = g:get(200)",
        }.items():
            done = self.headless(start + source, "--eval", "assert(p.v < 100 and p.y > -400)", steps=90)
            self.assertRegex(done.stderr, f"scene.lua:2: warning: {name}: .*cannot hold")

    def test_a_cloth_that_stretches_is_warned_of_and_a_shorter_dt_cures_it(self):
        source = """
            mote.scene { space = "3d", gravity = { 0, 0, -mote.g }, dt = mote.params { dt = 1 }.dt }
            local g, knots = mote.group { forces = { mote.force.links { rigid = true } } }, {}
            for i = 0, 3599 do
              knots[i] = g:add { position = { i % 60 / 60, i // 60 / 60, 0 }, pinned = i == 0 or i == 59 }
              if i % 60 > 0 then g:connect(knots[i - 1], knots[i]) end
              if i >= 60 then g:connect(knots[i - 60], knots[i]) end
            end
        """
        done = self.headless(source, "--set", "dt=0.1", steps=15)
        self.assertRegex(done.stderr, r"scene.lua:2: warning: force.links: .*off by \d+%.*shorter dt")
        self.assertEqual(self.headless(source, "--set", "dt=0.004", steps=375).stderr, "")

    def test_an_equation_that_does_not_compile_is_an_error_at_its_line(self):
        scene = """
            mote.constraint.equation { particles = { mote.particle {} }, zero = function(p)
              print(p.x)
              return p.y
            end }
        """
        self.assertRegex(self.headless(scene, steps=1, status=1).stderr, r"scene.lua:2: .*print")
