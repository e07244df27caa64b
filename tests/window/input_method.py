"""Text that an input method composes. tests/support/input_method.c stands in for one."""

import os
from pathlib import Path

from support.mote import MOTE
from support.window import WindowCase


class InputMethod(WindowCase):
    def setUp(self):
        super().setUp()
        self.open(
            "mote.scene { size = { 640, 480 }, paused = true }",
            LD_PRELOAD=str(Path(MOTE).parent / "tests/input_method.so"),
            ASAN_OPTIONS=os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
        )
        self.key("F2")
        self.type('#""')
        self.key("Left")
        self.type("nihon")
        self.find('#"nihon"')

    def test_has_the_keys_until_it_gives_its_word(self):
        self.key("BackSpace", "Return", "Escape")
        self.find('#"nihon"')
        self.type("1")
        self.find('#"日本"')
        self.key("Return")
        self.find("6")

    def test_unfinished_text_goes_when_the_console_closes(self):
        self.key("F2", "F2")
        self.find('#""')
        self.key("Return")
        self.find("0")
