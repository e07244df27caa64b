"""The window draws what a headless run does, and follows its files."""

from support.drawing import BLUE, RED, png_bytes
from support.picture import Picture
from support.window import WindowCase


class SamePicture(WindowCase):
    def test_frames_on_the_way_leave_no_trace(self):
        source = """
            mote.scene { space = "3d", size = { 640, 400 },
                         gravity = { 0, 0, -9 }, ground = { bounce = 0.6 } }
            mote.particle { velocity = { 3, 1, 4 }, forces = { { "-vx", "9 sin(20 t)", "random()" } },
                            look = { trail = 1, arrows = { "velocity", "forces" }, label = true } }
            mote.on("draw", function() mote.draw.circle { center = { 0, 0 }, radius = 1 + math.random() } end)
            mote.after(0.5, function()
              mote.screenshot "seen.png"
              print(mote.hash(), math.random())
              mote.pause()
            end)
        """
        printed = self.headless(source, steps=30).stdout
        headless = Picture.from_png(self.folder / "seen.png")
        self.open(source)
        self.holds("mote.steps == 30")
        self.assertIn(printed, self.close())
        self.assertTrue(Picture.from_png(self.folder / "seen.png").rgb == headless.rgb)

    def test_saving_a_sprite_reloads_it(self):
        (self.folder / "a.png").write_bytes(png_bytes([[RED]]))
        self.open('mote.particle { position = { 640, 360 }, radius = 30, look = { sprite = "a.png" } }')
        self.see_color((640, 360), RED)
        (self.folder / "a.png").write_bytes(png_bytes([[BLUE]]))
        self.see_color((640, 360), BLUE)
        self.close()
