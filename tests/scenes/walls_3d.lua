-- Built-in deflectors in 3D.
local leaks, test = require "lib.leaks", require "lib.test"
local deflector = mote.deflector
mote.scene { space = "3d", dt = 0.01, gravity = { 0, 0, -10 } }

test.case("nothing leaks through random walls at random speeds", function()
  for seed = 1, 40 do
    leaks.try(3, seed)
  end
end)

test.case("a conical pendulum stays level", function()
  local speed, rod = math.sqrt(10 * 0.6 * 0.6 / 0.8), deflector.sphere { radius = 1, keep = "on" }
  local bob = mote.particle { position = { 0.6, 0, -0.8 }, velocity = { 0, speed, 0 }, deflectors = { rod } }
  mote.step(1000)
  test.near("z", bob.z, -0.8, 1e-3)
  test.near("x", bob.x, 0.6 * math.cos(10 * speed / 0.6), 0.01)
  test.near("the rod's impulse", rod.impulse, 10 * 10 / 0.8, 0.1)
end)

test.case("it slides along a groove, and rests in the corner at its end", function()
  local walls = {
    deflector.plane { normal = { 0.1, 1, 1 }, bounce = 0 },
    deflector.plane { normal = { 0.1, -1, 1 }, bounce = 0 },
    deflector.sphere { radius = 3, keep = "inside", bounce = 0.4 },
  }
  local p = mote.particle { radius = 0, deflectors = walls }
  mote.step(100)
  test.near("speed", p.v, 10 * 0.1 / math.sqrt(1.01), 1e-9)
  mote.step(1000)
  test.near("x", p.x, 3 / math.sqrt(1.01), 1e-9)
  test.near("still", p.v, 0, 1e-9)
end)

test.case("a rough bowl brings all to rest near its bottom", function()
  local bowl = deflector.sphere { radius = 1, keep = "inside", bounce = 0.5, friction = 0.2 }
  local beads = mote.group { radius = 0, deflectors = { bowl } }
  beads:spawn(50, { speed = 3 })
  mote.step(800)
  test.near("still", beads:max "v", 0, 1e-9)
  test.that("within the cone of friction", beads:max "hypot(x, y) / -z" <= 0.2 + 1e-9)
end)

test.case("a wrap works on every axis, and a polyline is refused", function()
  local wrap = deflector.wrap { min = { 0, 0, 0 }, max = { 1, 1, 1 } }
  local p = mote.particle { gravity = false, velocity = { 25, 150, -325 }, deflectors = { wrap } }
  mote.step()
  test.near("sum", p.x + 10 * p.y + 100 * p.z, 80.25, 1e-9)
  test.fails(
    function() mote.group { deflectors = { deflector.polyline { points = { { 0, 0 }, { 1, 0 } } } } } end,
    "2D"
  )
end)
