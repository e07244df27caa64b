"""Files as people save them, and machines as people have them."""

import subprocess

from support.mote import MOTE, MoteCase

SCENE = """\
-- Größe
mote.params { k = 0.5 }
p = mote.particle { name = "bäll", velocity = { 1.5, 2 }, forces = { { "-k·x", "0.25" } } }
print(p.group.name, #[[
a
b]])
"""
RUN = ("--headless", "--steps", 3, "--set", "k=1.5", "--record", "-", "--eval", "p.x, mote.hash()")


class Files(MoteCase):
    def test_a_scene_and_its_modules_give_one_result_however_they_are_saved(self):
        want = self.mote(self.write("scene.lua", SCENE), *RUN).stdout
        forms = [SCENE.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "cp1252")]
        forms += [text.encode() for text in (SCENE.replace("\n", "\r\n"), SCENE.replace("\n", "\r"))]
        forms += [f"#!/usr/bin/env mote\n{SCENE}".encode(name) for name in ("utf-8", "utf-8-sig")]
        user = self.write("Übung 1 (neu)/é user.lua", "require 'saved'")
        for form in forms:
            with self.subTest(form[:30]):
                user.with_name("saved.lua").write_bytes(form)
                self.assertEqual(self.mote(user.with_name("saved.lua"), *RUN).stdout, want)
                self.assertEqual(self.mote(user, *RUN).stdout, want)

    def test_json_edited_by_hand_gets_the_cause(self):
        for text, cause in [
            ('{"particulas": [{},]}', "a comma after the last entry"),
            ('{"particulas": [],\n}\n', "a comma after the last entry"),
            ('// mine\n{"particulas": []}', "a comment"),
            ('```json\n{"particulas": []}\n```', "a Markdown fence"),
            ('{"particulas": [{"mass": NaN}]}', "not finite"),
        ]:
            self.assertIn(cause, self.mote("import", self.write("in.json", text), status=1).stderr)


class Machines(MoteCase):
    def test_a_locale_with_a_decimal_comma_changes_nothing(self):
        numbers = 'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n'
        letters = "CHARMAP\n<U002C> \\x2c\n<U002E> \\x2e\nEND CHARMAP\n"
        files = ["-i", self.write("numbers", numbers), "-f", self.write("letters", letters)]
        subprocess.run(["localedef", "-c", *files, self.folder / "de"], capture_output=True)
        german = {"LOCPATH": str(self.folder), "LC_ALL": "", "LANG": "C", "LC_NUMERIC": "de"}
        self.assertEqual(subprocess.check_output(["locale", "decimal_point"], env=self.env | german), b",\n")
        scene = self.write("scene.lua", SCENE)
        self.assertEqual(self.mote(scene, *RUN, **german).stdout, self.mote(scene, *RUN).stdout)


class ClosedPipes(MoteCase):
    def head(self, source: str, *words, status=0) -> str:
        """Reads one line of the output, and gives standard error."""
        self.write("scene.lua", source)
        command = [MOTE, "scene.lua", "--headless", "--script-timeout", "0", *words]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, cwd=self.folder, env=self.env, **pipes) as process:
            try:
                process.stdout.readline()
                process.stdout.close()
                self.assertEqual(process.wait(60), status)
                return process.stderr.read()
            finally:
                process.kill()

    def test_an_endless_run_ends_quietly_and_finishes_its_files(self):
        scene = "mote.particle { events = { mote.event { name = 'born', on = 'birth' } } }\n"
        for more, *words in [
            ("", "--record", "-"),
            ("", "--record", "-", "--steps", "0", "--eval", "mote.step(1e15)"),
            ("mote.on('step', print)", "--eval", "print 'more'"),
            ("for i = 1, 5e4 do print(i) end",),
        ]:
            with self.subTest(more, words=words):
                self.assertEqual(self.head(scene + more, *words, "--save", "s", "--events", "e.csv"), "")
                self.assertRegex((self.folder / "e.csv").read_text(), r"(?s)^t,event,.*\n$")
                self.headless(scene, "--resume", "s")
                (self.folder / "s").unlink()

    def test_a_script_that_prints_for_ever_is_interrupted(self):
        self.assertEqual(self.head("while true do print 'y' end", status=1), "scene.lua:1: interrupted\n")
