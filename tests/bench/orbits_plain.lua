-- The step of orbits.lua as a plain Lua loop over arrays, in a step hook.
local P = mote.params { n = 100000 }
local xs, ys, vxs, vys, sqrt, abs = {}, {}, {}, {}, math.sqrt, math.abs
for i = 1, P.n do
  local angle = 2 * math.pi * math.random()
  xs[i], ys[i] = 600 * math.random() - 300, 600 * math.random() - 300
  vxs[i], vys[i] = 40 * math.cos(angle), 40 * math.sin(angle)
end

local function well(i)
  local squared = xs[i] * xs[i] + ys[i] * ys[i] + 400
  local inward = 9000 / (squared * sqrt(squared))
  return -inward * xs[i] - 0.02 * vxs[i], -inward * ys[i] - 0.02 * vys[i]
end

mote.on("step", function(_, dt)
  for i = 1, P.n do
    local fx, fy = well(i)
    local vx, vy = vxs[i] + fx * dt, vys[i] + fy * dt
    local x = xs[i] + vx * dt
    xs[i], ys[i], vxs[i], vys[i] = x, ys[i] + vy * dt, abs(x) > 300 and x * vx > 0 and -vx or vx, vy
  end
end)
