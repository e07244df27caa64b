-- Random numbers and zones in 2D.
local spread, test = require "lib.spread", require "lib.test"
local is_even, sample, zone = spread.is_even, spread.sample, mote.zone

test.case("uniform, gaussian and choice have their distributions", function()
  local g = sample(
    { spin = mote.uniform(2, 6), rotation = mote.gaussian(1, 2), frame = mote.choice { 1, 1, 1, 2 } },
    20000
  )
  is_even("uniform", g, function(p) return (p.spin - 2) / 4 end)
  test.near("mean", g:mean "rotation", 1, 0.05)
  test.near("within a deviation", g:mean "abs(rotation - 1) < 2", 0.6827, 0.011)
  test.near("beyond three", g:mean "abs(rotation - 1) > 6", 0.0027, 0.0012)
  test.near("choice", g:mean "frame == 1", 0.75, 0.01)
  test.near("independent", g:mean "(spin - 4)(rotation - 1)", 0, 0.055)
end)

test.case("a gaussian is cut off where the field ends, and colours are chosen whole", function()
  local g = sample { radius = mote.gaussian(0, 1), color = mote.choice { "red", "blue" } }
  test.near("half normal", g:mean "radius", math.sqrt(2 / math.pi), 0.032)
  test.equal("no purple", g:max "abs(red + blue - 1)", 0)
end)

test.case("a particle does not depend on how many are spawned with it", function()
  local function total(count, times)
    local g = mote.group { name = "batch" }
    for _ = 1, times do
      g:spawn(count, { speed = mote.gaussian(0, 1), radius = mote.gaussian(0, 1), y = 4 })
    end
    g.name = "batch " .. count
    test.equal("a part of a vector", g:min "y", 4)
    return g:sum "vx + radius"
  end
  test.equal("sum", total(5005, 1), total(77, 65))
end)

test.case("lines and boxes are even", function()
  local g = sample {
    position = zone.line { from = { 1, 1 }, to = { 5, -7 } },
    velocity = zone.box { min = { 1, 2 }, max = { 3, 7 } },
  }
  is_even("along", g, function(p) return (p.x - 1) / 4 end)
  test.near("on it", g:max "abs(2x + y - 3)", 0, 1e-12)
  is_even("vx", g, function(p) return (p.vx - 1) / 2 end)
  is_even("vy", g, function(p) return (p.vy - 2) / 5 end)
end)

test.case("rings and sectors are even over their area", function()
  local g = sample {
    position = zone.circle { center = { 5, 0 }, radius = { 1, 3 } },
    velocity = zone.sector { radius = 2, direction = 1, spread = 0.5 },
  }
  is_even("ring", g, function(p) return ((p.x - 5) ^ 2 + p.y ^ 2 - 1) / 8 end)
  is_even("around", g, function(p) return math.atan(p.y, p.x - 5) / (2 * math.pi) + 0.5 end)
  is_even("sector", g, function(p) return p.v ^ 2 / 4 end)
  is_even("across", g, function(p) return math.atan(p.vy, p.vx) - 0.5 end)
  test.near(
    "rim",
    sample({ position = zone.sphere { radius = { 2, 2 } } }):max "abs(hypot(x, y) - 2)",
    0,
    1e-12
  )
end)

test.case("a text is upright, centred and as tall as told", function()
  local letter = zone.text { text = "L", center = { 100, 50 }, height = 40 }
  local g = sample { position = letter }
  test.near("top", g:min "y", 30, 0.5)
  test.near("bottom", g:max "y", 70, 0.5)
  test.near("middle", g:min "x" + g:max "x", 200, 1)
  test.equal("the upper right is empty", g:sum "x > 101 and y < 55", 0)
  letter.text = "T"
  test.equal("it is live", sample({ position = letter }):sum "x > 107 and y > 45", 0)
end)

test.case("bad zones are refused", function()
  test.fails(function() zone.box { min = { 1, 0 }, max = { 0, 0 } } end, "min is above max")
  test.fails(function() zone.circle { radius = { 2, 1 } } end, "inner radius")
  test.fails(function() zone.cone { radius = 1, direction = { 0, 0 } } end, "must not be zero")
  test.fails(function() zone.text { text = " ", height = 1 } end, "zone.text")
  test.fails(function() zone.image { file = "absent.png" } end, "absent.png")
end)
