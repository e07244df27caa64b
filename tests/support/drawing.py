"""Drawing a small scene on black, and measuring the picture."""

import struct
import zlib

from support.mote import MoteCase
from support.picture import Picture

BLACK, WHITE = (0, 0, 0), (255, 255, 255)
RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


def png_bytes(rows: list[list[tuple[int, ...]]]) -> bytes:
    """Each pixel is red, green, blue and perhaps alpha."""

    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    lines = b"".join(b"\0" + b"".join(bytes((*pixel, 255)[:4]) for pixel in row) for row in rows)
    header = b"IHDR" + struct.pack(">IIBBBBB", len(rows[0]), len(rows), 8, 6, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT" + zlib.compress(lines)) + chunk(b"IEND")


class DrawingCase(MoteCase):
    def draw(self, source: str, scene="", size=(200, 100), words=(), **options) -> Picture:
        first = f'mote.scene {{ size = {{ {size[0]}, {size[1]} }}, background = "black", {scene} }}\n'
        self.headless(first + source, "--screenshot", "shot.png", *words, **options)
        return Picture.from_png(self.folder / "shot.png")

    @staticmethod
    def light(picture: Picture) -> float:
        """In white pixels."""
        return sum(picture.rgb) / (3 * 255)

    @staticmethod
    def bounds(picture: Picture, color=None) -> tuple[int, ...] | None:
        """Left, top, right and bottom of the pixels of a colour, or of all that are not black."""
        lit = (divmod(at // 3, picture.width)[::-1] for at, value in enumerate(picture.rgb) if value)
        pixels = picture.find(color) if color else list(lit)
        if not pixels:
            return None
        xs, ys = zip(*pixels, strict=True)
        return min(xs), min(ys), max(xs) + 1, max(ys) + 1

    def assertBounds(self, picture: Picture, expected, color=None, delta=1):
        found = self.bounds(picture, color)
        if (
            found is None
            or expected is None
            or any(abs(a - b) > delta for a, b in zip(found, expected, strict=True))
        ):
            self.assertEqual(found, expected)

    def assertRefused(self, source: str, message: str):
        """The source is one line, which the error must name."""
        error = self.headless(source, "--screenshot", "shot.png", status=1).stderr.splitlines()[-1]
        self.assertIn(message, error)
        self.assertTrue(error.startswith("scene.lua:1: "), error)
