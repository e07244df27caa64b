"""What instruments keep when a scene is reloaded, rewound or resumed."""

from support.mote import MoteCase

SCENE = """
    mote.scene { dt = 1 }
    ball = mote.particle { velocity = { 1, 0 } }
    plot = mote.plot { name = "x", y = function() return ball.x end }
    bars = mote.histogram { name = "steps", min = 0, max = 9 }
    mote.on("step", function(t) bars:add(t) end)
    function show() print((plot:csv():gsub("\\n", " ")), bars.total) end
"""


class Keeping(MoteCase):
    def repl(self, *lines: str, words=()) -> list[str]:
        self.write("scene.lua", SCENE)
        output = self.mote("repl", "scene.lua", *words, stdin="\n".join(lines)).stdout
        return [line for line in output.splitlines() if line.startswith("t,x")]

    def test_a_reload_keeps_both_and_a_reset_neither(self):
        shown = self.repl("mote.step(2)", "mote.reload()", "mote.step()", "show()", "mote.reset()", "show()")
        self.assertEqual(shown, ["t,x 0,0 1,1 2,2 3,3\t3", "t,x 0,0\t0"])

    def test_a_plot_that_a_reload_adds_starts_at_the_present(self):
        self.write("scene.lua", SCENE.replace('name = "x"', 'name = mote.state.name or "old"'))
        lines = "mote.step(2) mote.state.name = 'x' mote.reload()\nshow()\nn = mote.step()\nshow()"
        shown = self.mote("repl", "scene.lua", stdin=lines).stdout.splitlines()
        self.assertEqual(shown, ["t,x 2,2\t2", "t,x 2,2 3,3\t3"])

    def test_rewinding_hides_the_later_data_until_the_run_takes_another_way(self):
        there_and_back = ["mote.step(3)", "mote.seek(1)", "show()", "mote.seek(3)", "show()"]
        shown = self.repl(*there_and_back, "mote.seek(1)", "ball.vx = 5", "mote.step(2)", "show()")
        self.assertEqual(shown, ["t,x 0,0 1,1\t1", "t,x 0,0 1,1 2,2 3,3\t3", "t,x 0,0 1,1 2,6 3,11\t3"])

    def test_a_snapshot_keeps_a_histogram_and_a_plot_starts_there(self):
        self.repl("mote.step(3)", "mote.save 'run.snap'")
        self.assertEqual(self.repl("mote.step()", "show()", words=["--resume", "run.snap"]), ["t,x 4,4\t4"])
