"""mote.read_csv, on files as people save them."""

import random

from support.live import LiveCase

SHOW = """
    function show(file, options)
      local ok, rows, names = pcall(mote.read_csv, file, options)
      if not ok then return print(rows) end
      local lines = {}
      for i, row in ipairs(rows) do
        local cells = {}
        for k, name in ipairs(names) do
          local cell = row[name]
          cells[k] = type(cell) == "number" and ("%.14g"):format(cell) or ("%q"):format(cell):gsub("\\\\\\n", "|")
        end
        lines[i] = table.concat(cells, " ")
      end
      print(table.concat(names, " ") .. ": " .. table.concat(lines, ", "))
    end
"""
CLEAN = 't x name: 0 -1.25 "Zoë", 0.5 nil "b", 1.5 1200.5 "c"'
ROWS = [["t", "x", "name"], ["0", "-1.25", "Zoë"], ["0.5", "", "b"], ["1.5", "1200.5", "c"]]


def saved(rng: random.Random) -> str:
    """The same table, with a mixture of habits."""
    separator, has_comma, quotes_all = rng.choice(",;\t"), rng.random() < 0.5, rng.random() < 0.3
    lines = []
    for row in ROWS:
        cells = [cell.replace(".", ",") if has_comma else cell for cell in row]
        cells = [f'"{cell}"' if quotes_all or separator in cell else cell for cell in cells]
        lines.append((separator + rng.choice(["", " "])).join(cells) + rng.choice(["", separator]))
        lines += rng.choices(["", "  ", separator * 2], k=rng.choice([0, 0, 1]))
    titles = [[], ["Throw 3"], ["A title, with; signs", ""], [f"Run{separator}3"], ["# by: a, b, c; d; e; f"]]
    end = rng.choice(["\n", "\r\n", "\r"])
    return rng.choice(["", "\ufeff"]) + end.join(rng.choice(titles) + lines) + rng.choice(["", end])


class ReadCsv(LiveCase):
    def read(self, *cases: tuple[str | bytes, str]) -> list[str]:
        """Each case is a file and its options."""
        for i, (text, _) in enumerate(cases):
            (self.folder / f"{i}.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        calls = "".join(f'show("{i}.csv", {{ {options} }})\n' for i, (_, options) in enumerate(cases))
        return self.headless(SHOW + calls).stdout.splitlines()

    def test_every_habit_gives_the_clean_rows(self):
        texts = [saved(random.Random(seed)) for seed in range(300)]
        for text, got in zip(texts, self.read(*((text, "") for text in texts)), strict=True):
            self.assertEqual(got, CLEAN, repr(text))

    def test_names_with_spaces_between_spaces_are_refused(self):
        text = "mean speed  time\n1  2\n3  4"
        refused, named = self.read((text, ""), (text, 'names = { "v", "t" }'))
        self.assertRegex(refused, "line 1 names 3 columns, but no row has more than 2 cells; .*names =")
        self.assertEqual(named, "v t: 1 2, 3 4")

    def test_particular_files(self):
        cases = {
            'a,b\n"x, ""y""\nz",1': 'a b: "x, \\"y\\"|z" 1',
            "x\n0,5\n1,5": "x: 0.5, 1.5",
            "t,x\n0,5\n1,5": "t x: 0 5, 1 5",
            "# t  x\n 0   1e3\n 1\t−2": "t x: 0 1000, 1 -2",
            ",t\n0,7": "1 t: 0 7",
            "t (s)   x [m]\n1   2": "t (s) x [m]: 1 2",
            "t x\n(s) (m)\n1.0D+00 2.5D-01": "t x: 1 0.25",
            "t,x\n(s),[m]\n1,2\n# a note\n3,n/a": "t x: 1 2, 3 nil",
            "t;x\n1.234,5;1,234\n2;-1 000": "t x: 1234.5 1.234, 2 -1000",
            "e,c,n\nNa,#ff0000,0x10\nNA,-,1e": 'e c n: "Na" "#ff0000" "0x10", "NA" "-" "1e"',
            "sep=|\nt|x\n1|inf": "t x: 1 inf",
            "Title\nt,x": "t x: ",
        }
        self.assertEqual(self.read(*((text, "") for text in cases)), list(cases.values()))

    def test_a_doubt_names_its_cause_and_the_option_that_settles_it(self):
        cases = [
            ("t;x\n1;1,234", "may be 1234 or 1.234", 'decimal = ","', "t x: 1 1.234"),
            ("t;x\n1;1.234", '"1.234" in line 2', 'decimal = ","', "t x: 1 1234"),
            ('t,x\n0.5,"1,234"', "may be 1234 or 1.234", 'decimal = "."', "t x: 0.5 1234"),
            ("1,2\n3,4", "names the columns", 'names = { "t", "x"', "t x: 1 2, 3 4"),
            ("t,1\n3,4", "names the columns", "header = 1", "t 1: 3 4"),
            ("By,Ann\nt,x\n3,4", 'line 2 has "t"', "header = 2", "t x: 3 4"),
            ("t,x\ns,m\n3,4", 'line 2 has "s"', "skip = { 2 }", "t x: 3 4"),
            ("n,x\na,1\nTotal,1", "line 3", "skip = { -1 }", 'n x: "a" 1'),
            ("n,x\n007,1\nb,2", 'line 3 has "b"', 'text = { "n" }', 'n x: "007" 1, "b" 2'),
            (b"t,\xb5m\n1,2", "line 1 is not UTF-8", 'encoding = "WINDOWS-1252"', "t µm: 1 2"),
        ]
        refusals = self.read(*((text, "") for text, *_ in cases))
        settled = self.read(*((text, cure + "}" * (cure[-3:] == '"x"')) for text, _, cure, _ in cases))
        for (text, cause, cure, rows), refusal, got in zip(cases, refusals, settled, strict=True):
            with self.subTest(text):
                self.assertRegex(refusal, r"^scene.lua:\d+: read_csv: \d+.csv: ")
                self.assertIn(cause, refusal)
                self.assertIn(cure, refusal)
                self.assertEqual(got, rows)
        self.assertEqual(self.read(("t\tx\n1\t2".encode("utf-16"), 'encoding = "UTF-16"')), ["t x: 1 2"])

    def test_refusals(self):
        cases = {
            "": "is empty",
            't,x\n1,"2\n3,4': "line 2 opens a quote",
            "t,x\n0.5,1\n1,5,2,5": "line 3 has 4 cells",
            "t,x,x\n1,2,3": 'both named "x"',
            "a,b;c\nd,e;f": "give separator",
            "t,x\n" + "1" * (8 << 20): "limit of 8 MB",
            "t,x\n" + "1,2\n" * 500_000: "over 1000000 cells",
        }
        for cause, got in zip(cases.values(), self.read(*((text, "") for text in cases)), strict=True):
            self.assertIn(cause, got)
        self.write("inner/scene.lua", 'mote.read_csv "../0.csv"')
        self.assertIn("not below the scene's", self.mote("inner/scene.lua", "--headless", status=1).stderr)

    def test_names_in_another_case_and_rows_in_kernels(self):
        self.write("d.csv", "T,t,MASS\n1,2,3")
        scene = """
            local rows = mote.read_csv "d.csv"
            print(rows[1].T, rows[1].t, rows[1].mass, rows[1].other)
            print(mote.particle({ forces = { mote.force.potential { energy = function(p) return rows[1].mass * p.x end } } }).ax)
        """
        self.assertEqual(self.headless(scene).stdout, "1.0\t2.0\t3.0\tnil\n-3.0\n")

    def test_saving_the_file_reloads_the_scene(self):
        self.write("d.csv", "x\n1")
        repl = self.repl('rows = mote.read_csv "d.csv"')
        repl.ask("mote.step(5)")
        self.write("d.csv", "x\n2")
        repl.wait_for("rows[1].x, mote.steps", "2.0\t5")
