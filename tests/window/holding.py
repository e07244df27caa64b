"""A particle in the user's hand."""

from support.window import WindowCase

RED, WEIGHT = (255, 0, 0), (0xC5, 0x8C, 0xFF)
SCENE = """
    mote.scene { size = { 800, 500 }, dt = 0.01, paused = true }
    ball = mote.particle { name = "ball", position = { 200, 200 }, radius = 12, color = "red", %s }
"""


class Holding(WindowCase):
    def lift(self, start=(200, 200), to=(220, 200)):
        self.addCleanup(self.xdotool, "mouseup", 1)
        self.xdotool("mousemove", *start, "mousedown", 1)
        self.holds("mote.mouse.down")
        self.carry(*to)

    def carry(self, *to):
        """Waits until the scene has heard of the move."""
        before = self.ask("mote.mouse.x, mote.mouse.y")
        self.move(to)
        self.until(lambda: self.ask("mote.mouse.x, mote.mouse.y") != before, "the move")

    def drop(self):
        self.xdotool("mouseup", 1)
        self.holds("not mote.mouse.down")

    def test_a_fitted_view_stands_still(self):
        self.open("""
            mote.scene { size = { 800, 500 }, space = "3d", paused = true, view = { axes = false } }
            mote.particle { position = { 0, 0, 0 } }
            mote.particle { position = { 2, 2, 0 } }
            ball = mote.particle { position = { 1, 1, 0 }, color = "red", look = { shape = "square" } }
        """)
        self.see_at(RED, 400, 250)
        self.lift((400, 250), (410, 250))
        for x in range(450, 751, 50):
            self.carry(x, 200)
            self.see_at(RED, x, 200)

    def test_it_stays_above_the_ground(self):
        for motion in "dynamic", "kinematic":
            self.open(f"""
                mote.scene {{ size = {{ 800, 500 }}, ground = {{}}, paused = true,
                              view = {{ center = {{ 400, 0 }} }} }}
                ball = mote.particle {{ position = {{ 200, 50 }}, radius = 12, motion = "{motion}" }}
            """)
            self.lift(to=(300, 400))
            self.holds("ball.x == 300")
            self.assertEqual(self.ask("ball.y == 0, mote.step(3), ball.y == 0"), "true\t3\ttrue")
            self.drop()
            self.close()

    def test_it_stays_on_its_track(self):
        self.open(
            SCENE
            % 'deflectors = { mote.deflector.circle { center = { 300, 200 }, radius = 100, keep = "on" } }'
        )
        self.lift(to=(300, 400))
        self.see_at(RED, 300, 300)

    def test_a_save_does_not_drop_it(self):
        self.open(SCENE % "")
        self.lift()
        self.write(
            "scene.lua",
            (SCENE % "gravity = { 0, 900 }").replace("ball =", "mote.group { name = 'a' } ball =", 1),
        )
        self.see("Reloaded")
        self.carry(300, 250)
        self.assertEqual(self.ask("mote.step(9), ball.x, ball.y"), "9\t300.0\t250.0")
        self.drop()
        self.holds("mote.step() and ball.y > 250")

    def test_an_undone_restart_does_not_hold_it_again(self):
        self.open(SCENE % "gravity = { 0, 900 }")
        self.lift()
        self.key("r")
        self.drop()
        self.key("ctrl+z")
        self.assertEqual(self.ask("mote.step(9), ball.x, ball.y > 200"), "9\t220.0\ttrue")

    def test_ctrl_z_undoes_a_drag_and_keeps_the_timeline(self):
        self.open(SCENE % "velocity = { 10, 0 }")
        self.key("r")
        self.ask("mote.step(200)")
        self.drag((220, 200), (300, 300))
        self.holds("ball.y == 300")
        self.ask("mote.step(50)")
        self.key("ctrl+z")
        self.assertEqual(self.ask("mote.time, ball.y"), "2.0\t200.0")
        self.click(self.find("#timeline").at(0))
        self.see_at(RED, 200, 200)
        self.close()
        self.assertEqual([path.name for path in self.folder.glob("*.lua")], ["scene.lua"])

    def test_it_strikes_others_with_the_speed_of_the_hand(self):
        self.open("""
            mote.scene { size = { 800, 500 } }
            local g = mote.group { radius = 25, collide = true }
            g:add { position = { 200, 200 } }
            other = g:add { position = { 300, 200 } }
        """)
        self.lift()

        def is_struck() -> bool:
            self.ask("other.group:set({ x = 300, y = 200, vx = 0, vy = 0 }, 'id == 2'), 0")
            self.carry(270, 200)
            has_moved = self.ask("mote.step(), other.vx > 0").endswith("true")
            self.carry(200, 200)
            return has_moved

        self.until(is_struck, "a blow")

    def test_a_seek_replays_the_hand(self):
        self.open(
            SCENE % ""
            + """
            pet = mote.particle { forces = { mote.force.spring { anchor = mote.mouse, stiffness = 9 } } }
        """
        )
        self.lift()
        state, seen = "ball.x, pet.x", []
        for x in 300, 400, 500:
            self.carry(x, 200)
            # In one line, so that no checkpoint falls on the step that is compared.
            seen.append("\t".join(self.ask(f"mote.step(5), {state}, mote.step(5)").split()[1:-1]))
        self.drop()
        for i, expected in enumerate(seen):
            self.ask(f"mote.seek({0.05 + 0.1 * i}), 0")
            self.assertEqual(self.ask(state), expected)

    def test_what_it_does_to_a_spring_leaves_the_arrows_as_long_as_they_were(self):
        self.open(
            SCENE
            % """gravity = { 0, 10 }, look = { arrows = { "forces" } },
            forces = { mote.force.spring { anchor = { 200, 200 }, stiffness = 100 } }"""
        )
        self.see_color((200, 300), WEIGHT)
        self.lift(to=(400, 200))
        self.holds("ball.x == 400")
        self.ask("mote.step(20)")
        self.carry(200, 200)
        self.see_color((200, 300), WEIGHT)

    def test_the_arrows_recover_when_it_is_let_go_before_the_first_step(self):
        self.open(
            SCENE
            % """gravity = { 0, 10 }, look = { arrows = { "forces" } },
            forces = { mote.force.spring { anchor = { 200, 200 }, stiffness = 100, damping = 20 } }"""
        )
        self.drag((200, 200), (400, 200))
        self.ask("mote.step(400)")
        self.see_color((200, 300), WEIGHT)
