"""The manual names all that the program has, and nothing that it lacks."""

import re

from support.mote import ROOT, MoteCase

MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/*.md"))

LIST_NAMES = """
    for name, value in pairs(mote) do
      if getmetatable(value) == "mote." .. name then
        for member in pairs(value) do print(name .. "." .. member) end
      else
        print(name)
      end
    end
"""


class Reference(MoteCase):
    def test_the_index_lists_exactly_the_names_in_mote(self):
        init = (ROOT / "lua/mote/init.lua").read_text(encoding="utf-8")
        properties = re.findall(r"(?m)^  (\w+) = \{\s+get =", init)
        listed = re.findall(r"`mote\.([\w.]+)`", (ROOT / "docs/api.md").read_text(encoding="utf-8"))
        self.assertEqual(set(listed), {*self.headless(LIST_NAMES).stdout.split(), *properties})

    def test_every_option_is_in_the_manual(self):
        code = " ".join(re.findall(r"(?s)```.*?```|`[^`\n]+`", MANUAL))
        words = set(re.findall(r"\w+", code))
        options = set()
        for module in ROOT.glob("lua/mote/**/*.lua"):
            options |= set(re.findall(r"\b([a-z_]+) = \{\s+check =", module.read_text(encoding="utf-8")))
        self.assertGreater(len(options), 50)
        # The list of mote.choice is given without a key.
        self.assertEqual(options - words - {"values"}, set())

    def test_every_flag_is_in_the_manual_and_the_man_page(self):
        flags = set(re.findall(r"(?m)^  (--[a-z-]+)", self.mote("--help").stdout))
        for page in ["docs/command-line.md", "docs/mote.1"]:
            text = (ROOT / page).read_text(encoding="utf-8").replace("\\-", "-")
            self.assertEqual(flags - set(re.findall(r"--[a-z-]+", text)), set(), page)
