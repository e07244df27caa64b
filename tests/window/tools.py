"""Drawing a signal graph with the mouse."""

from support.window import WindowCase

SCENE = """
    mote.scene { size = { 800, 600 }, paused = true }
    graph = mote.graph {}
    function links()
      local list = {}
      for a, b in graph:links() do list[#list + 1] = a.id .. ">" .. b.id end
      return table.concat(list, " ")
    end
    turned = 0
    mote.on("step", function(_, dt)
      local x, y = graph:mean "x", graph:mean "y"
      turned = turned + dt * graph:mean(function(p)
        return ((p.x - x) * p.vy - (p.y - y) * p.vx) / ((p.x - x) ^ 2 + (p.y - y) ^ 2)
      end)
    end)
"""
CORNERS = [(400, 220), (470, 270), (445, 360), (355, 360), (330, 270)]


class Tools(WindowCase):
    def test_build_a_ring_that_turns(self):
        self.open(SCENE)
        self.move("#chain")
        self.find("Chain (2)")
        self.click("#chain")
        for corner in CORNERS[:3]:
            self.click(corner)
        self.key("3")
        self.click(CORNERS[3])
        self.click((150, 400))
        self.holds("links() == '1>2 2>3 3>4 3>5' and selected.id == 3")
        self.click((150, 400))
        self.holds("#graph == 4")
        self.key("ctrl+z")
        self.holds("links() == '1>2 2>3 3>4 3>5'")

        self.key("1")
        self.drag((150, 400), CORNERS[4])
        self.holds("selected.id == 5 and selected.x == 330")
        self.click("#link_out")
        self.click(CORNERS[0])
        self.click("#link_in")
        self.click(CORNERS[2])
        self.click(CORNERS[3])
        self.holds("links() == '1>2 2>3 3>4 4>5 5>1'")
        self.click("#signal")
        self.click(CORNERS[0])
        self.holds("graph:sum 'signal' == 10")

        self.key("bracketright", "bracketright", "space")
        self.holds("turned > math.pi")
        self.close()

    def test_do_nothing_where_there_is_nothing_to_do(self):
        self.open(SCENE)
        self.key("2")
        self.click(CORNERS[0])
        self.key("4")
        self.click(CORNERS[0])
        self.key("1")
        self.click(CORNERS[1])
        self.key("5")
        self.click(CORNERS[0])
        self.see("First select a node")
        self.click("#undo")
        self.holds("#graph == 0")
        self.close()

    def test_are_absent_without_a_graph(self):
        self.open("mote.scene { size = { 640, 400 } }")
        self.find("#step")
        self.assertNotIn("#chain", self.texts())
        self.key("2")
        self.write("scene.lua", SCENE)
        self.find("#chain")
        self.click((300, 200))
        self.assertEqual(self.ask("#graph"), "0")
