"""Emitters and moving walls are repeatable, and a snapshot carries all that changes in them."""

from support.mote import MoteCase

SCENE = """
    mote.scene { gravity = { 0, 300 } }
    mote.state.hand = { x = 0, y = 0 }
    local hand = setmetatable({}, { __index = function(_, key) return mote.state.hand[key] end })
    mote.on("step", function(t) mote.state.hand.x = 90 * math.sin(5 * t) end)
    local lift = mote.deflector.line { point = { 0, 40 }, normal = { 0, -1 }, velocity = { 0, -9 } }
    local paddle = mote.deflector.circle { center = { "50 sin(4t)", 20 }, radius = 9 }
    local seeds = mote.group {
      deflectors = { lift, paddle },
      emitters = { mote.emitter { burst = 3, every = 0.23, rate = "9 + 7t", follow = hand, speed = 40 } },
    }
    mote.group {
      deflectors = { lift },
      emitters = { mote.emitter { from = seeds, rate = 77, speed = mote.gaussian(9, 3), lifetime = 0.4 } },
    }:spawn(5000, { position = mote.zone.circle { radius = 30 } })
    function digest() print(mote.hash(), ("%a %a"):format(lift.point[2], lift.impulse + paddle.impulse)) end
"""


class EmitterState(MoteCase):
    def test_a_resumed_run_equals_the_unbroken_one(self):
        whole = self.headless(SCENE, "--eval", "digest()", "--threads", 3, steps=60).stdout
        self.headless(SCENE, "--save", "half.snap", "--threads", 1, steps=25, MOTE_ISA="baseline")
        resumed = self.headless(SCENE, "--resume", "half.snap", "--eval", "digest()", steps=60).stdout
        self.assertEqual(resumed, whole)

    def test_births_beyond_the_limit_are_dropped_with_one_warning(self):
        source = """
            g = mote.group { name = "g", emitters = {
              mote.emitter { rate = 1e300, burst = 1, every = 1e-300 },
              mote.emitter { from = "g", rate = 1e300 },
            } }
        """
        done = self.headless(source, "--max-particles", 1000, "--eval", "#g", steps=5)
        self.assertEqual(done.stdout.strip(), "1000")
        self.assertEqual(done.stderr.count("dropping births"), 1)
