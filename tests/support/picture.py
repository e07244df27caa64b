"""Reading pixels from PNG files and from the X server's screen."""

import struct
import subprocess
from pathlib import Path


class Picture:
    def __init__(self, width: int, height: int, rgb: bytes):
        self.width, self.height, self.rgb = width, height, rgb

    @classmethod
    def from_png(cls, path: Path) -> "Picture":
        width, height = struct.unpack(">II", path.read_bytes()[16:24])
        command = ["ffmpeg", "-v", "error", "-i", path, "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
        return cls(width, height, subprocess.run(command, capture_output=True, check=True).stdout)

    @classmethod
    def from_xwd(cls, data: bytes) -> "Picture":
        """Of 32 bits a pixel, as Xvfb keeps its screen."""
        header = struct.unpack(">25I", data[:100])
        width, height, start = header[4], header[5], header[0] + 12 * header[19]
        bgrx, rgb = data[start : start + 4 * width * height], bytearray(3 * width * height)
        rgb[0::3], rgb[1::3], rgb[2::3] = bgrx[2::4], bgrx[1::4], bgrx[0::4]
        return cls(width, height, bytes(rgb))

    def at(self, x: int, y: int) -> tuple[int, ...]:
        start = 3 * (y * self.width + x)
        return tuple(self.rgb[start : start + 3])

    def crop(self, left: int, top: int, width: int, height: int) -> "Picture":
        starts = (3 * (y * self.width + left) for y in range(top, top + height))
        return Picture(width, height, b"".join(self.rgb[start : start + 3 * width] for start in starts))

    def find(self, color: tuple[int, int, int]) -> list[tuple[int, int]]:
        """The pixels of exactly this colour."""
        found, at = [], self.rgb.find(bytes(color))
        while at >= 0:
            if at % 3 == 0:
                found.append((at // 3 % self.width, at // 3 // self.width))
            at = self.rgb.find(bytes(color), at + 1)
        return found
