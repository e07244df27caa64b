-- A million particles in a flow field, moved by a plain Lua function.
local mote = require "mote"
local P = mote.params { n = 1000000, push = { 260, min = 0, max = 600 }, drag = { 2.2, min = 0.2, max = 6 } }
local WIDTH, HEIGHT = 1280, 720
mote.scene { title = "Flow", size = { WIDTH, HEIGHT }, background = "#05060f" }

-- Eddies of two sizes. Each runs along the contours of a wave, so it has no sources or sinks;
-- the threads appear because particles are flung outward, and gather between the eddies.
local function flow(p, t)
  local x, y = p.x / 150, p.y / 150
  local a = math.cos(0.9 * x + 0.6 * y + 0.21 * t)
  local b = math.cos(1.1 * y - 0.7 * x - 0.17 * t + 1)
  local c = 0.45 * math.cos(2.3 * x - 0.4 * y + 0.3 * t)
  local u, v = 0.6 * a + 1.1 * b - 0.4 * c, -0.9 * a + 0.7 * b - 2.3 * c
  return P.push * u - P.drag * p.vx, P.push * v - P.drag * p.vy
end

-- A few at a time start afresh somewhere else, so the picture never settles.
local function scatter(p)
  if math.random() < 0.004 then
    return (WIDTH + 200) * math.random() - 100, (HEIGHT + 200) * math.random() - 100, 0, 0
  end
end

-- Lighter particles follow the flow more closely, so the colours draw apart.
for _, dye in ipairs { { "#1f5cff", 0.7 }, { "#14c8d8", 1 }, { "#ff2e7e", 1.5 }, { "#ff9a24", 2.2 } } do
  mote
    .group({
      integrator = "euler",
      radius = 0.7,
      color = dye[1],
      alpha = 0.13,
      mass = dye[2],
      look = { blend = "add" },
      forces = { flow },
      deflectors = { scatter },
    })
    :spawn(
      P.n // 4,
      { position = mote.zone.box { min = { -100, -100 }, max = { WIDTH + 100, HEIGHT + 100 } } }
    )
end
