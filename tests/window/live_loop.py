"""Saving, standard input and recovery, beside a real window."""

from support.live import LiveCase
from support.window import WindowCase, server

FAILING = """
    mote.scene { size = { 320, 240 } }
    p = mote.particle { velocity = { 60, 0 }, forces = { function(p, t) return t > 0.1 and 0 / 0 or 0 end } }
"""


class Beside(WindowCase):
    def test_an_error_in_a_step_pauses_and_a_fix_resumes(self):
        self.open(FAILING)
        self.holds("mote.paused and mote.steps > 5")
        self.assertIn("scene.lua:2", self.err.read_text())
        self.ask("rawset(mote.state, 'kept', p.x)")
        self.write("scene.lua", FAILING.replace("0 / 0", "0"))
        self.holds("not mote.paused and p.x > mote.state.kept + 5")
        self.close()

    def test_the_end_of_input_does_not_end_the_run(self):
        self.open("mote.on('key', print)")
        self.ask("1")
        self.process.stdin.close()
        self.key("j")
        self.until(lambda: "j\n" in self.out.read_text(), "the key")
        self.close()

    def test_an_unsaved_drawing_is_kept_and_a_saved_one_is_not(self):
        recovered, exported = self.folder / "scene-recovered-1.lua", self.folder / "scene-export-1.lua"
        for saves in (True, False):
            self.open("mote.scene { size = { 640, 480 }, paused = true } g = mote.graph { name = 'g' }")
            self.key("2")
            self.click((300, 200))
            self.click((360, 200))
            self.holds("#g == 2")
            if saves:
                self.key("ctrl+s")
                self.until(exported.exists, "the export")
            self.close()
            self.assertEqual(recovered.exists(), not saves)
        self.assertIn("kept in scene-recovered-1.lua", self.err.read_text())
        links = "for a, b in mote.groups.g:links() do print(a.x, b.x) end"
        for path in (recovered, exported):
            self.assertEqual(self.mote("repl", path, stdin=links).stdout, "300.0\t360.0\n")


class WithATerminal(LiveCase):
    def test_lines_run_while_the_scene_does_and_ctrl_c_ends_it(self):
        self.write("scene.lua", "mote.scene { size = { 64, 64 } } local answer = 21")
        self.env |= {
            "DISPLAY": server()[0],
            "SDL_RENDER_DRIVER": "software",
            "SDL_FRAMEBUFFER_ACCELERATION": "0",
        }
        self.env["ASAN_OPTIONS"] = "detect_leaks=0"
        terminal = self.terminal("scene.lua")
        terminal.until("> ")
        terminal.type("mote.after(0.1, function() print(answ\t * 202) end)\r")
        terminal.until("4242")
        terminal.until("> ")
        terminal.type("\x03")
        self.assertEqual(terminal.wait(), 0)
