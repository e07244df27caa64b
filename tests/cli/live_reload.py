"""Hot reload: noticing a save, what stays, what restarts, and undo."""

import os
import time
from pathlib import Path

from support.live import LiveCase

BUSY = """
    version = 1
    local P = mote.params { pull = 10 }
    mote.scene { gravity = { 0, 100 } }
    floor = mote.deflector.line { point = { 0, 20 }, normal = { 0, -1 }, bounce = 0.5, velocity = { 0, -1 } }
    low = mote.event { name = "low", when = "y > 5" }
    sparks = mote.group {
      name = "sparks", fields = { heat = 1 }, deflectors = { floor }, events = { low },
      emitters = { mote.emitter { rate = 37.3, lifetime = mote.uniform(0.5, 2), speed = 30 } },
      forces = { function(p) return P.pull * math.random(), 0 end },
    }
    chain = mote.group { name = "chain", gravity = false, color = "red" }
    a, b = chain:add { velocity = { 1, 0 }, mass = 2 }, chain:add { position = { 9, 0 } }
    chain:connect(a, b)
    orbit = mote.particle { name = "orbit", motion = "kinematic", path = { "cos(t)", "sin(t)" } }
    mote.every(0.25, function() mote.state.ticks = (mote.state.ticks or 0) + math.random() end)
    mote.after(0.5, function() sparks:spawn(3, { speed = 5 }) end)
"""
EVERYTHING = "mote.hash(), mote.time, mote.state.ticks, floor.impulse, floor.point[2], low.fired, low.last.t"


class Case(LiveCase):
    def edit(self, repl, *swaps: str):
        text = (self.folder / "scene.lua").read_text()
        for old, new in zip(swaps[::2], swaps[1::2], strict=True):
            self.assertIn(old, text)
            text = text.replace(old, new)
        version = int(repl.ask("version")) + 1
        self.write("scene.lua", f"{text}\nversion = {version}")
        repl.wait_for("version", str(version))


class Saving(Case):
    def test_every_way_of_saving_is_noticed(self):
        scene, other, target = (self.folder / name for name in ("scene.lua", "new", "elsewhere/real.lua"))

        def by_rename(text):
            other.write_text(text)
            other.rename(scene)

        def by_delete_and_create(text):
            scene.unlink()
            time.sleep(0.08)
            scene.write_text(text)

        def keeping_the_time(text):
            before = scene.stat()
            scene.write_text(text)
            os.utime(scene, ns=(before.st_atime_ns, before.st_mtime_ns))

        def as_a_new_link(text):
            self.write("elsewhere/real.lua", text)
            other.symlink_to(target)
            other.rename(scene)

        def by_renaming_the_target(text):
            other.write_text(text)
            other.rename(target)

        repl = self.repl("version = 10")
        ways = [scene.write_text, scene.write_text, by_rename, by_delete_and_create, keeping_the_time]
        for version, save in enumerate([*ways, as_a_new_link, target.write_text, by_renaming_the_target], 11):
            save(f"version = {version}")
            repl.wait_for("version", str(version))
        self.assertEqual(repl.errors(), "")

    def test_an_empty_or_half_written_file_is_waited_out(self):
        rest = "g = mote.group { name = 'g' }"
        repl = self.repl("version = 1\n" + rest)
        repl.ask("g:spawn(5)")
        self.write("scene.lua", "")
        time.sleep(0.15)
        with open(self.folder / "scene.lua", "w") as file:
            file.write("version = 2\n")
            file.flush()
            time.sleep(0.15)
            file.write(rest)
        repl.wait_for("version", "2")
        self.assertEqual((repl.ask("#g"), repl.errors()), ("5", ""))

    def test_modules_count_even_before_they_exist(self):
        self.write("lib/push.lua", "return function() return 1, 0 end")
        repl = self.repl("p = mote.particle { forces = { (require 'lib.push') } }")
        repl.ask("mote.step(60)")
        self.write("lib/push.lua", "return require 'later'")
        repl.err.until('no module "later"')
        self.write("later.lua", "return function() return 5, 0 end")
        repl.wait_for("p.ax, mote.steps", "5.0\t60")

    def test_a_bad_save_leaves_the_old_scene_running(self):
        repl = self.repl(BUSY, "--script-timeout", 0.4)
        before = repl.ask("mote.step(60)\n" + EVERYTHING).split("\n")[1]
        spoil = "mote.state.ticks = 0 mote.save 'no.snap' mote.quit(4)\n"
        for bad, message in [
            ("x = = 1", "near '='"),
            ("error 'no'", "no"),
            ("repeat until false", "stopped"),
        ]:
            self.write("scene.lua", spoil + bad)
            repl.err.until("scene.lua:2: ")
            self.assertIn(message, repl.err.until("\n"))
            self.assertEqual(repl.ask(EVERYTHING), before)
        self.write("scene.lua", BUSY.replace("version = 1", "version = 2"))
        repl.wait_for("version, mote.steps", "2\t60")
        self.assertFalse((self.folder / "no.snap").exists())

    def test_the_next_save_ends_a_load_that_hangs(self):
        repl = self.repl("version = 1", "--script-timeout", 0, "--trust")
        repl.ask("version")
        self.write("scene.lua", "io.stderr:write 'hanging' while true do end")
        repl.err.until("hanging")
        self.write("scene.lua", "version = 2")
        repl.wait_for("version", "2")


class WhatStays(Case):
    def test_reloads_do_not_change_a_run(self):
        straight = self.lines(BUSY, "x = mote.step(150)", EVERYTHING).stdout
        broken = self.lines(BUSY, "mote.reload()", *["mote.step(15) mote.reload()"] * 10, EVERYTHING).stdout
        self.assertEqual(broken, straight)

    def test_velocities_that_follow_from_the_rules_do_not_restart(self):
        repl = self.repl("""
            version = 1
            mote.particle { motion = "kinematic", path = { "100t", 0 } }
            mote.particle { motion = "inertialess", position = { 1, 0 }, forces = { { "-3x", 0 } } }
            local graph = mote.graph { repulsion = 1000 }
            graph:spawn(3, { position = mote.zone.circle { radius = 50 } })
            local spread = graph:max "x"
        """)
        repl.ask("mote.step(60)")
        for old, new in [("100t", "200t"), ("-3x", "-2x"), ("= 1000", "= 2000")]:
            self.edit(repl, old, new)
            self.assertEqual(repl.ask("mote.steps"), "60", new)

    def test_an_edited_default_reaches_the_past_and_an_assigned_one_does_not(self):
        repl = self.repl("version = 1 p = mote.particle { color = 'red', mass = 2 }")
        repl.ask("mote.step(60)")
        self.edit(repl, "red", "blue")
        repl.ask("p.group.mass = 3 mote.step(60) mote.seek(0.5)")
        self.assertEqual(repl.ask("mote.steps, p.color, p.mass"), "30\t#0000ff\t2.0")

    def test_an_edited_starting_value_reaches_the_past(self):
        repl = self.repl("version = 1 g = mote.group { fields = { q = 0 } } a, b = g:add { q = 2 }, g:add {}")
        repl.ask("mote.step(90)")
        self.edit(repl, "q = 2", "q = 3", "q = 0", "added = 1, q = 0")
        self.assertEqual(repl.ask("mote.seek(0.5)\nmote.steps, a.q, b.q, a.added"), "30\t3.0\t0.0\t1.0")

    def test_fields_go_by_name_and_edited_values_reach_the_living(self):
        repl = self.repl(BUSY)
        repl.ask("mote.step(60) b.color = 'lime' sparks:set { heat = 7 } mote.selected = b")
        self.edit(repl, "heat = 1", "age2 = 4, heat = 2", '"red"', '"blue"', "mass = 2", "mass = 3")
        got = repl.ask("sparks:min 'heat', sparks:max 'age2', a.color, b.color, a.mass, a.x, selected == b")
        self.assertEqual(got, "7.0\t4.0\t#0000ff\t#00ff00\t3.0\t1.0\ttrue")
        self.assertEqual(repl.ask("chain:connected(a, b)"), "true")

    def test_the_kth_particle_is_the_same_when_groups_change_places(self):
        groups = "version = 1 g, h = mote.group { name = 'g' }, mote.group { name = 'h' }\n"
        first, second = "a = g:add { velocity = { 60, 0 } }\n", "b = h:add {} c = h:add {}\n"
        repl = self.repl(groups + first + second)
        repl.ask("mote.step(2) b:kill() c.x = 8")
        self.edit(repl, first + second, second + first)
        self.assertEqual(repl.ask("a.id, a.x, b.alive, c.id, c.x, g:add().id"), "1\t2.0\tfalse\t3\t8.0\t4")

    def test_only_edited_events_are_armed(self):
        repl = self.repl("""
            version = 1
            same, edited = mote.event { when = function(p) return p.x > 1 end }, mote.event { when = "x > 2" }
            mote.particle { name = "p", velocity = { 60, 0 }, events = { same, edited } }
        """)
        repl.ask("mote.step(9)")
        self.edit(repl, "same, edited =", "\n\nsame, edited =", "x > 2", "x > 3")
        self.assertEqual(repl.ask("same.fired, edited.fired"), "1\t0")
        self.assertEqual(repl.ask("mote.step(), same.fired, edited.fired"), "1\t1\t1")

    def test_a_param_keeps_its_value_unless_its_default_changes(self):
        repl = self.repl("version = 1 P = mote.params { a = 1, b = 2, c = 3 }", "--set", "c=30")
        repl.ask("P.a, P.b = 10, 20")
        self.edit(repl, "b = 2", "b = 2.5")
        self.assertEqual(repl.ask("P.a, P.b, P.c"), "10\t2.5\t30")

    def test_a_param_that_the_load_read_reloads(self):
        scene = """
            P = mote.params { size = 1, count = 2, later = 0 }
            mote.state.loads = (mote.state.loads or 0) + 1
            g = mote.group {}
            g:spawn(P.count, { radius = P.size })
        """
        state = "mote.steps, #g, g:max 'radius', mote.state.loads"
        lines = ["mote.step(3) P.later = 1", state, "P.size = 4", state, "P.count = 5", state]
        out = self.lines(scene, *lines, "mote.undo()", "P.count, " + state).stdout
        self.assertEqual(out, "3\t2\t1.0\t1\n3\t2\t4.0\t2\n0\t5\t4.0\t1\n2\t3\t2\t4.0\t2\n")

    def test_state_keeps_cycles_and_particles_and_drops_functions(self):
        lines = ["s = mote.state s.me, s.p, s.f, s[2.5] = s, a, print, 3", "mote.reload()", "s = mote.state"]
        done = self.lines(
            BUSY, *lines, "s.me == s, s.p == a, s.f, s[2.5]", "mote.reset()", "next(mote.state)"
        )
        self.assertEqual(done.stdout, "true\ttrue\tnil\t3\nnil\n")
        self.assertIn("mote.state.f is not plain data", done.stderr)

    def test_a_headless_run_can_reload(self):
        scene = "p = mote.particle { velocity = { 60, 0 } } print 'load' mote.after(0.1, mote.reload)"
        self.assertEqual(self.headless(scene, "--eval", "p.x", steps=12).stdout, "load\nload\n12.0\n")

    def test_many_reloads_do_not_grow_memory(self):
        repl = self.repl(BUSY)

        def resident_after(reloads: int) -> int:
            repl.ask("mote.reload()\n" * reloads)
            return int(Path(f"/proc/{repl.process.pid}/statm").read_text().split()[1]) * 4096

        repl.ask("mote.step(60)")
        before = resident_after(10)
        if "asan" not in Path(f"/proc/{repl.process.pid}/maps").read_text():
            self.assertLess(resident_after(60) - before, 2 << 20)


class Restarting(Case):
    def test_each_cause_restarts_and_can_be_undone(self):
        for old, new in [
            ("mote.scene {", "mote.scene { seed = 2,"),
            ("mote.scene {", 'mote.scene { space = "3d",'),
            ("chain:connect(a, b)", "chain:connect(b, a)"),
            ("chain:connect(a, b)", "chain:connect(a, b, 5)"),
            ("chain:connect", "chain:add() chain:connect"),
            ("chain:connect", "mote.group {} chain:connect"),
            ("{ 9, 0 }", "{ 8, 0 }"),
            ("{ 1, 0 }", "{ 2, 0 }"),
        ]:
            repl = self.repl(BUSY)
            before = repl.ask("mote.step(60)\n" + EVERYTHING).split("\n")[1]
            self.edit(repl, old, new)
            self.assertEqual(repl.ask("mote.steps, mote.state.ticks"), "0\tnil", new)
            self.assertEqual(repl.ask("mote.undo()\n" + EVERYTHING), before, new)
            repl.process.stdin.close()

    def test_undo_keeps_the_saved_rules_when_the_particles_fit_them(self):
        repl = self.repl(BUSY)
        repl.ask("mote.step(60)")
        self.edit(repl, "{ 9, 0 }", "{ 8, 0 }")
        self.assertEqual(repl.ask("mote.undo()\nversion, mote.steps, b.x"), "2\t60\t9.0")
        self.edit(repl)
        self.assertEqual(repl.ask("mote.steps"), "60")

    def test_a_dropped_group_can_be_brought_back(self):
        repl = self.repl("version = 1 g = mote.group { name = 'old' }")
        repl.ask("g:spawn(4)")
        self.edit(repl, "old", "typo")
        self.assertEqual(repl.ask("#g\nmote.undo()\n#g"), "0\n4")

    def test_a_reset_waits_for_the_line_and_can_be_undone(self):
        lines = ["mote.step(5) mote.reset() print(mote.steps)", "mote.steps", "mote.undo()", "mote.steps"]
        self.assertEqual(self.lines(BUSY, *lines, "mote.undo()", "mote.steps").stdout, "5\n0\n5\n5\n")
