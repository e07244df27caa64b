-- Births and deaths, with about n alive after two seconds. At step 1150 it prints the
-- slowest of the last thousand over their median.
local P = mote.params { n = 1000000 }
mote.group {
  integrator = "euler",
  gravity = { 0, 150 },
  forces = { mote.force.drag { linear = 0.3 } },
  emitters = {
    mote.emitter { rate = P.n / 2, speed = mote.uniform(50, 250), lifetime = mote.uniform(1.8, 2.2) },
  },
}

local times, last = {}, 0
mote.on("step", function()
  local now = os.clock()
  times[#times + 1], last = mote.steps > 150 and now - last or nil, now
  if #times == 1000 then
    table.sort(times)
    print(times[1000] / times[500])
  end
end)
