"""Zones in the shape of an image."""

import struct
import zlib

from support.mote import MoteCase


def png(opacities: list[list[int]]) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", len(opacities[0]), len(opacities), 8, 6, 0, 0, 0)
    rows = b"".join(b"\0" + b"".join(bytes([9, 9, 9, alpha]) for alpha in row) for row in opacities)
    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", header)
        + chunk(b"IDAT", zlib.compress(rows))
        + chunk(b"IEND", b"")
    )


class ImageZone(MoteCase):
    def test_particles_follow_the_opacity_and_stand_upright(self):
        (self.folder / "shape.png").write_bytes(png([[240, 0], [0, 80]]))
        for y_up, top_left in [("false", "x < 0 and y < 0"), ("true", "x < 0 and y > 0")]:
            source = f"""
                mote.scene {{ view = {{ y_up = {y_up} }} }}
                local g = mote.group {{}}
                g:spawn(20000, {{ position = mote.zone.image {{ file = "shape.png", height = 10 }} }})
                print(g:mean "{top_left}", g:mean "x y > 0", g:max "abs(x)")
            """
            share, diagonal, reach = map(float, self.headless(source).stdout.split())
            self.assertAlmostEqual(share, 0.75, delta=0.01)
            self.assertEqual(diagonal, y_up == "false")
            self.assertAlmostEqual(reach, 5, delta=0.01)

    def test_a_bad_image_is_an_error_at_its_line(self):
        (self.folder / "clear.png").write_bytes(png([[0]]))
        (self.folder / "cut.png").write_bytes(png([[255] * 9] * 9)[:45])
        cases = {
            "clear.png": "transparent",
            "cut.png": "cut.png",
            "none.png": "none.png",
            "../up.png": "not below",
        }
        for name, words in cases.items():
            done = self.headless(f'mote.zone.image {{ file = "{name}" }}', status=1)
            self.assertRegex(done.stderr, f"scene.lua:1: zone.image: .*{words}")
