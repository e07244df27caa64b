-- Where one wall meets another.
local test = require "lib.test"
local deflector = mote.deflector
mote.scene { dt = 0.01, gravity = { 0, 10 } }

-- A force of 0 keeps Verlet and RK4 from taking the short cut of a pure parabola.
local function ball(integrator, options)
  options.integrator, options.forces = integrator, { function() return 0, 0 end }
  options.radius = options.radius or 0
  return mote.particle(options)
end

local function slide_over_joins(integrator)
  local function tile(from, to, bounce)
    return deflector.box { min = { from, 3 }, max = { to, 4 }, keep = "outside", bounce = bounce }
  end
  local function strip(from, to, bounce, rise)
    return deflector.polyline { points = { { from, 3 }, { to, 3 - (rise or 0) } }, bounce = bounce }
  end
  local function floor(_, _, bounce)
    return deflector.line { point = { 0, 3 }, normal = { 0, -1 }, bounce = bounce }
  end
  local cases = {}
  for _, bounce in ipairs { 0, 1 } do
    for _, radius in ipairs { 0, 0.05, 0.5 } do
      local joins = {
        tiles = { tile(-1, 1, bounce), tile(1, 9, bounce) },
        ["tiles that overlap"] = { tile(-1, 1.5, bounce), tile(1, 9, bounce) },
        strips = { strip(-1, 1, bounce), strip(1, 9, bounce) },
        ["strips, backward"] = { strip(1, -1, bounce), strip(9, 1, bounce) },
        ["a tile in a floor"] = { floor(0, 0, bounce), tile(1, 2, bounce) },
        ["a strip on a floor"] = { floor(0, 0, bounce), strip(1, 2, bounce) },
        ["a slight ramp"] = { floor(0, 0, bounce), strip(1, 9, bounce, 8e-5) },
      }
      for name, walls in pairs(joins) do
        local options = { radius = radius, position = { 0, 3 - radius - 1e-9 }, velocity = { 1, 0 } }
        options.deflectors = walls
        cases[("%s, radius %g, bounce %g"):format(name, radius, bounce)] = ball(integrator, options)
      end
    end
  end
  mote.step(300)
  for name, p in pairs(cases) do
    test.near(name .. ": x", p.x, 3, 1e-3)
    test.near(name .. ": y", p.y, 3 - p.radius, 1e-3)
  end
end

for _, integrator in ipairs { "verlet", "euler", "rk4" } do
  test.case("it slides on where two walls join, " .. integrator, function() slide_over_joins(integrator) end)
end

test.case("a point climbs a ramp from a floor, and does not fall between tiles", function()
  local floor = deflector.line { normal = { 0, -1 }, bounce = 0 }
  local ramp = deflector.polyline { points = { { 1, 0 }, { 5, -3 } }, bounce = 0 }
  local top = mote.event { when = "vx == 0" }
  ball("verlet", { velocity = { 5, 0 }, deflectors = { floor, ramp }, events = { top } })
  local tiles = {}
  for i = 1, 2 do
    tiles[i] = deflector.box { min = { i - 1, 0 }, max = { i, 1 }, keep = "outside", bounce = 0 }
  end
  local dropped = ball("verlet", { position = { 1, -1 }, deflectors = tiles })
  mote.step(100)
  test.near("the height that 4 m/s along the ramp gives", top.last.y, -0.8, 1e-6)
  test.near("the dropped one", dropped.y, 0, 1e-9)
end)

test.case("a block that is put on a thin ramp is put on top", function()
  local blocks = {}
  for _, points in ipairs { { { 0, 3 }, { 4, 0 } }, { { 4, 0 }, { 0, 3 } } } do
    for x = 1, 3 do
      local ramp = deflector.polyline { points = points, friction = 2 }
      blocks[#blocks + 1] = ball("verlet", { position = { x, 3 - 0.75 * x }, deflectors = { ramp } })
    end
  end
  mote.step(20)
  for i, p in ipairs(blocks) do
    test.near("block " .. i, p.y, 3 - 0.75 * p.x, 1e-6)
  end
end)

-- Round numbers make points hit edges and corners exactly.
local function try_tile_map(seed)
  math.randomseed(seed)
  local is_open, tiles = {}, {}
  for cell = 0, 35 do
    local x, y = cell % 6, cell // 6
    if x % 5 == 0 or y % 5 == 0 or math.random() < 0.25 then
      local tile = { min = { x, y }, max = { x + 1, y + 1 }, keep = "outside" }
      tile.bounce, tile.friction = seed % 3 / 2, seed % 2 / 10
      tiles[#tiles + 1] = deflector.box(tile)
    else
      is_open[x .. " " .. y] = true
    end
  end
  local function is_outside(x, y)
    for corner = 0, 3 do
      local dx, dy = corner % 2 - 0.5, corner // 2 - 0.5
      if is_open[math.floor(x + 1e-6 * dx) .. " " .. math.floor(y + 1e-6 * dy)] then return true end
    end
  end
  local g =
    mote.group { radius = 0, deflectors = tiles, gravity = seed > 12 and { 4, 8 } or { 0, seed // 7 * 8 } }
  for _ = 1, 100 do
    local x, y = math.random(2, 10) / 2, math.random(2, 10) / 2
    if is_outside(x, y) then
      g:add { position = { x, y }, velocity = { math.random(-2, 2), math.random(-2, 2) } }
    end
  end
  mote.step(40)
  for p in g:each() do
    test.that(("seed %d: %g, %g is outside"):format(seed, p.x, p.y), is_outside(p.x, p.y))
  end
  g:clear()
end

test.case("no point gets in between the tiles of a map", function()
  mote.world.dt = 0.125
  for seed = 1, 18 do
    try_tile_map(seed)
  end
end)
