-- Particles circle a softened well between two fences: a Lua force and a Lua deflector.
-- orbits.c and orbits_plain.lua do the same by hand.
local P = mote.params {
  n = 1000000,
  order = 1,
  dimensions = 2,
  event = 0,
  formula = 0,
  change = 0,
  pull = 9000,
  drag = 0.02,
}
local is_3d = P.dimensions == 3
mote.scene { space = is_3d and "3d" or "2d" }

local function well(p)
  local squared = p.x * p.x + p.y * p.y + 400
  if is_3d then squared = squared + p.z * p.z end
  local inward = P.pull / (squared * math.sqrt(squared))
  return -inward * p.x - P.drag * p.vx, -inward * p.y - P.drag * p.vy, -inward * p.z - P.drag * p.vz
end

local function fence(p)
  if math.abs(p.x) > 300 and p.x * p.vx > 0 then
    if is_3d then return p.x, p.y, p.z, -p.vx, p.vy, p.vz end
    return p.x, p.y, -p.vx, p.vy
  end
end

local SQUARED = "(x x + y y + 400)"
local INWARD = ("(pull / (%s sqrt(%s)))"):format(SQUARED, SQUARED)

local dust = mote.group {
  integrator = ({ "euler", "verlet", [4] = "rk4" })[P.order],
  radius = 1,
  forces = { P.formula == 1 and { "-" .. INWARD .. "x - drag vx", "-" .. INWARD .. "y - drag vy" } or well },
  deflectors = { fence },
  events = { P.event == 1 and mote.event { when = "y > 1e9" } or nil },
}
local SPEC = { position = mote.zone.box { min = { -300, -300 }, max = { 300, 300 } }, speed = 40 }

local function add_wells(count)
  local wells = {}
  for i = 1, count do
    wells[i] = { x = 5 * i - 250, y = i }
  end
  table.insert(dust.forces, function(p)
    local fx, fy = 0, 0
    for _, each in ipairs(wells) do
      local dx, dy = each.x - p.x, each.y - p.y
      local pull = 1 / (dx * dx + dy * dy + 400)
      fx, fy = fx + pull * dx, fy + pull * dy
    end
    return fx, fy
  end)
end

-- Small changes that a user makes, in the order of run.py's names.
local CHANGES = {
  function() dust:add { pinned = true } end,
  function() table.insert(dust.forces, mote.force.lorentz { magnetic = 0.5 }) end,
  function()
    local sun = mote.particle { velocity = { 1, 0 } }
    table.insert(dust.forces, function(p) return (sun.x - p.x) / 100, (sun.y - p.y) / 100 end)
  end,
  function()
    mote.on("step", function() mote.state.energy = dust:sum "v^2 / 2" end)
  end,
  function()
    dust.events = { mote.event { when = "x == 0", once = false, actions = { mote.action.color "red" } } }
  end,
  function()
    local points = {}
    for i = 1, 30 do
      points[i] = { 450 * math.cos(i * math.pi / 15), 450 * math.sin(i * math.pi / 15) }
    end
    table.insert(dust.deflectors, mote.deflector.polyline { points = points, closed = true })
  end,
  function()
    for i = 0, 99 do
      local center = { i % 10 * 60 - 270, i // 10 * 60 - 270 }
      table.insert(dust.deflectors, mote.deflector.circle { center = center, radius = 3 })
    end
  end,
  function() add_wells(50) end,
  function() add_wells(100) end,
  function()
    for _ = 1, 99 do
      mote.group({ integrator = "euler", forces = { well }, deflectors = { fence } }):spawn(P.n // 100, SPEC)
    end
    return P.n // 100
  end,
  function() mote.constraint.rod { from = dust:add { x = 50 }, to = dust:add { x = 90 } } end,
  function()
    table.insert(dust.forces, mote.force.links { stiffness = 10 })
    dust:connect(dust:add { x = 50 }, dust:add { x = 90 })
  end,
  function()
    local leader = dust:add { x = 50 }
    table.insert(dust.forces, function(p) return (leader.x - p.x) / 100, (leader.y - p.y) / 100 end)
  end,
  function()
    table.insert(dust.deflectors, mote.deflector.polyline { points = { { -40, 0 }, { 40, 0 } }, spin = 1 })
  end,
  function()
    local balls = mote.group { integrator = "euler", radius = 20, mass = 1000, collide = { with = dust } }
    balls:spawn(2, SPEC)
  end,
}
dust:spawn(P.change > 0 and CHANGES[P.change]() or P.n, SPEC)
