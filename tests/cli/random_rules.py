"""Random functions give the same bits compiled and interpreted. MOTE_SEEDS=FIRST-LAST tries others."""

import os

from support.mote import ROOT, MoteCase

FIRST, LAST = os.environ.get("MOTE_SEEDS", "1-160").split("-")


class RandomRules(MoteCase):
    def outcomes(self, *flags) -> list[list[str]]:
        seeds = ["--set", f"first={FIRST}", "--set", f"last={LAST}", "--script-timeout", 600]
        scene = ROOT / "tests/fuzz/random_rules.lua"
        done = self.mote(scene, "--headless", "--steps", 0, *seeds, "--eval", "Run()", *flags)
        return [line.split("\t") for line in done.stdout.splitlines()]

    def test_compiled_equals_interpreted(self):
        compiled, interpreted = self.outcomes(), self.outcomes("--no-compile")
        self.assertEqual(len(compiled), int(LAST) - int(FIRST) + 1)
        differing = [(one, other) for one, other in zip(compiled, interpreted) if one[:3] != other[:3]]
        self.assertEqual(differing[:5], [])
        refused = [(seed, why) for seed, _, _, why in compiled if why]
        self.assertLessEqual(len(refused), 0.05 * len(compiled), refused[:10])
        failed = [(seed, error) for seed, _, error, _ in compiled if error]
        self.assertLessEqual(len(failed), 0.1 * len(compiled), failed[:10])
