-- also: --no-compile
local test = require "lib.test"
local g = mote.g
mote.scene { space = "3d", dt = 0.01, gravity = { 0, 0, -g }, ground = { friction = 0.25 } }

-- Closed forms hold to rounding; a kinematic velocity is a difference, and holds to 1e-8.
test.case("a projectile is the same whether kinematic or dynamic", function()
  local shots = {}
  for i, motion in ipairs { "kinematic", "dynamic" } do
    shots[i] = mote.particle { motion = motion, position = { 1, 2, 3 }, velocity = { 4, 5, 6 } }
  end
  mote.step(100)
  for _, p in ipairs(shots) do
    test.near("x", p.x, 5, 1e-12)
    test.near("z", p.z, 9 - g / 2, 1e-12)
    test.near("vz", p.vz, 6 - g, 1e-12)
    test.near("az", p.az, -g, 1e-12)
  end
end)

test.case("a path is a function of age, with its derivatives", function()
  mote.step(7)
  local p = mote.particle {
    motion = "kinematic",
    gravity = false,
    position = { 1, 0, 5 },
    velocity = { 0, 0, 2 },
    path = { "3cos(2t)", "3sin(2t)", "" },
    mass = 9,
    forces = { { 1000, 0, 0 } },
  }
  test.near("x at birth", p.x, 4, 1e-12)
  test.near("vy at birth", p.vy, 6, 1e-8)
  mote.step(150)
  test.near("x", p.x, 1 + 3 * math.cos(3), 1e-12)
  test.near("z", p.z, 8, 1e-12)
  test.near("vy", p.vy, 6 * math.cos(3), 1e-8)
  test.near("ax", p.ax, -12 * math.cos(3), 1e-5)
end)

test.case("a path need not exist before birth, and sees the previous position", function()
  local root = mote.particle { motion = "kinematic", gravity = false, path = { "t^1.5", "y + 1", 1 } }
  mote.step(100)
  test.near("x", root.x, 1, 1e-12)
  test.near("vx", root.vx, 1.5, 1e-8)
  test.near("one more at birth and in each step", root.y, 101, 1e-9)
end)

test.case("switching motion and poking continue from the present state", function()
  local p =
    mote.particle { gravity = false, position = { 0, 0, 9 }, velocity = { 1, 0, 0 }, path = { "t^2", 0 } }
  mote.step(100)
  p.group.motion = "kinematic"
  mote.step(100)
  test.near("keeps its velocity, and gains the path's acceleration", p.x, 3, 1e-8)
  p.x, p.vy = 50, 2
  mote.step(100)
  test.near("x after a poke", p.x, 54, 1e-8)
  test.near("y after a poke", p.y, 2, 1e-12)
  p.group.motion = "dynamic"
  mote.step(100)
  test.near("flies off along the tangent", p.x, 59, 1e-7)
  p.group.motion, p.pinned = "kinematic", true
  mote.step(10)
  test.near("pinned", p.x, 59, 1e-7)
end)

test.case("the ground holds a path that lies below it, and lets go", function()
  local landing = mote.event { on = "ground" }
  local p = mote.particle {
    motion = "kinematic",
    gravity = false,
    path = { "t", 0, "sin(pi t / 1.005)" },
    events = { landing },
  }
  local start = mote.time
  mote.step(150)
  test.that("held", p.z == 0 and p.vz == 0 and p.az == 0)
  test.near("goes on sideways", p.x, 1.5, 1e-12)
  test.equal("one impact", landing.fired, 1)
  test.near("its time", landing.last.t - start, 1.005, 1e-8)
  test.near("its velocity", landing.last.vz, -math.pi / 1.005, 1e-5)
  mote.step(100)
  test.near("aloft again", p.z, math.sin(2.5 * math.pi / 1.005), 1e-12)
end)

test.case("without inertia each method has its order, and the velocity is F/m", function()
  local function error_at(integrator, dt)
    mote.world.dt = dt
    local p = mote.particle {
      motion = "inertialess",
      integrator = integrator,
      mass = 2,
      position = { 1, 0, 1 },
      forces = { { "-2x age", 0 } },
    }
    mote.step(math.floor(2 / dt + 0.5))
    test.near("velocity", p.vx, -2 * p.x, 1e-12)
    test.equal("no gravity from the scene", p.z, 1)
    return math.abs(p.x - math.exp(-2))
  end
  for integrator, order in pairs { euler = 1, verlet = 2, rk4 = 4 } do
    test.near(integrator, math.log(error_at(integrator, 0.02) / error_at(integrator, 0.01), 2), order, 0.1)
  end
end)

test.case("without inertia a particle slides along a wall", function()
  local p = mote.particle { motion = "inertialess", position = { 0, 0, 0.255 }, forces = { { 1, 0, -1 } } }
  mote.step(100)
  test.near("on the ground", p.z, 0, 1e-12)
  test.near("slowed by friction once it touches", p.x, 0.255 + 0.745 * 0.75, 1e-9)
end)

test.case("the ground's friction stops a slide, holds a weak pull, and lets a strong one lift", function()
  for _, integrator in ipairs { "verlet", "rk4" } do
    local stop = mote.event { when = "v == 0" }
    local sliding = mote.particle { integrator = integrator, velocity = { 3, 4, 0 }, events = { stop } }
    local held = mote.particle { integrator = integrator, forces = { { 2.4, 0, 0 } } }
    local dragged = mote.particle { integrator = integrator, forces = { { 5, 0, 0 } } }
    local lifted = mote.particle { integrator = integrator, forces = { { 0, 0, 12 } } }
    local start = mote.time
    mote.step(300)
    test.near("distance", sliding.x, 0.6 * 25 / (0.5 * g), 1e-9)
    test.near("when it stops", stop.last.t - start, 20 / g, 1e-9)
    test.that("no creep, and no net force", held.x == 0 and held.ax == 0 and held.az == 0)
    test.near("dragged", dragged.x, 4.5 * (5 - 0.25 * g), 1e-9)
    test.near("its acceleration", dragged.ax, 5 - 0.25 * g, 1e-12)
    test.near("lifted", lifted.z, 4.5 * (12 - g), 1e-9)
  end
end)

test.case("a path may read a newborn of its own group", function()
  local leader
  local function trailing(p, t) return p == leader and t or leader.vx end
  local pack = mote.group { motion = "kinematic", gravity = false, path = trailing }
  leader = pack:add {}
  mote.compiled(trailing)
  test.near("its velocity at birth", pack:sum "vx", 1, 1e-8)
end)

test.case("mistakes are named", function()
  test.fails(function() mote.group { motion = "kinetic" } end, 'did you mean "kinematic"')
  test.fails(function() mote.group { path = "sin(t)" } end, "path must be")
  test.fails(function() mote.group { path = { "q", 0 } } end, 'unknown name "q"')
end)
