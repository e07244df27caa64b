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


def unfilter(kind: int, line: bytearray, above: bytes) -> bytes:
    """Both rows start with four zeros, which stand for the pixel to the left of the picture."""
    for i in range(4, len(line)):
        left, up, corner = line[i - 4], above[i], above[i - 4]
        if kind == 4 and left != corner:
            guess = left + up - corner
            up = min((abs(guess - near), rank, near) for rank, near in enumerate((left, up, corner)))[2]
        line[i] = line[i] + (0, left, up, (left + up) // 2, up)[kind] & 255
    return bytes(line)


def read_screenshot(data: bytes) -> Picture:
    """For a small and mostly empty picture, this takes a fraction of the time that ffmpeg needs to start."""
    width, height, depth, colors = struct.unpack(">IIBB", data[16:26])
    assert (depth, colors) == (8, 6), "not 8-bit RGBA"
    packed, at = b"", 8
    while at < len(data):
        size, name = struct.unpack(">I4s", data[at : at + 8])
        packed += data[at + 8 : at + 8 + size] if name == b"IDAT" else b""
        at += size + 12
    raw, stride = zlib.decompress(packed), 4 * width + 1
    rows, known = [bytes(stride + 3)], {}
    for start in range(0, len(raw), stride):
        key = raw[start : start + stride], rows[-1]
        if key not in known:
            known[key] = unfilter(key[0][0], bytearray(4) + key[0][1:], rows[-1])
        rows.append(known[key])
    rgb = bytearray(b"".join(row[4:] for row in rows[1:]))
    del rgb[3::4]
    return Picture(width, height, bytes(rgb))


class DrawingCase(MoteCase):
    def draw(self, source: str, scene="", size=(200, 100), words=(), **options) -> Picture:
        first = f'mote.scene {{ size = {{ {size[0]}, {size[1]} }}, background = "black", {scene} }}\n'
        self.headless(first + source, "--screenshot", "shot.png", *words, **options)
        return read_screenshot((self.folder / "shot.png").read_bytes())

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
