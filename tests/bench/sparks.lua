-- Births and deaths, with about n alive after two seconds. `spikes()` prints the slowest of a
-- thousand steps over the median.
local P = mote.params { n = 1000000 }
mote.group {
  integrator = "euler",
  gravity = { 0, 150 },
  forces = { mote.force.drag { linear = 0.3 } },
  emitters = {
    mote.emitter { rate = P.n / 2, speed = mote.uniform(50, 250), lifetime = mote.uniform(1.8, 2.2) },
  },
}

function _G.spikes()
  local times = {}
  for i = 1, 1000 do
    local start = os.clock()
    mote.step()
    times[i] = os.clock() - start
  end
  table.sort(times)
  print(times[1000] / times[500])
end
