-- Motion under forces, against closed forms.
-- also: --set dimensions=3
-- also: --no-compile
local test = require "lib.test"

local is_3d = mote.params({ dimensions = 2 }).dimensions == 3
local scene = mote.scene { space = is_3d and "3d" or "2d" }
local AXIS, SPEED = is_3d and "z" or "y", is_3d and "vz" or "vy"

-- A vector along the last axis.
local function along(value) return is_3d and { 0, 0, value } or { 0, value } end

local function push(law)
  return function(p, t)
    local size = law(p[AXIS], p[SPEED], t)
    return 0, is_3d and 0 or size, is_3d and size or nil
  end
end

-- The error in position after 2 s.
local function miss(integrator, steps, problem)
  scene.dt = 2 / steps
  local start = mote.time
  local p = mote.particle {
    integrator = integrator,
    mass = 2,
    position = along(1),
    velocity = along(problem.speed or 0),
    forces = { problem.force or push(function(x, v, t) return problem.law(x, v, t - start) end) },
  }
  mote.step(steps)
  local got = p[AXIS]
  p:kill()
  return math.abs(got - problem.exact)
end

local W = math.sqrt(3.75)
local PROBLEMS = {
  spring = { law = function(x) return -8 * x end, exact = math.cos(4) },
  damped = {
    law = function(x, v) return -8 * x - 2 * v end,
    exact = math.exp(-1) * (math.cos(2 * W) + math.sin(2 * W) / (2 * W)),
  },
  driven = { law = function(_, _, t) return 2 * math.exp(t) end, exact = math.exp(2) - 2 },
  linear_drag = { force = mote.force.drag { linear = 3 }, speed = 3, exact = 3 - 2 * math.exp(-3) },
  quadratic_drag = { force = mote.force.drag { quadratic = 1 }, speed = 2, exact = 1 + 2 * math.log(3) },
  wind = { force = mote.force.drag { linear = 2, wind = along(1) }, exact = 2 + math.exp(-2) },
}

for integrator, order in pairs { euler = 1, verlet = 2, rk4 = 4 } do
  for name, problem in pairs(PROBLEMS) do
    test.case(("%s has order %d: %s"):format(integrator, order, name), function()
      local coarse, fine = miss(integrator, 100, problem), miss(integrator, 200, problem)
      test.near("order", math.log(coarse / fine, 2), order, 0.15)
      test.near("error", fine, 0, 5 * 0.01 ^ order)
    end)
  end
end

test.case("a fall is exact, and Euler is semi-implicit", function()
  scene.dt, scene.gravity = 0.125, along(-8)
  local fallen = {}
  for _, integrator in ipairs { "verlet", "rk4", "euler" } do
    fallen[integrator] = mote.particle { integrator = integrator, mass = 7, velocity = along(1) }
  end
  local floating = mote.particle { gravity = false }
  mote.step(8)
  scene.gravity = nil
  test.near("verlet", fallen.verlet[AXIS], -3, 1e-14)
  test.near("rk4", fallen.rk4[AXIS], -3, 1e-14)
  test.near("euler", fallen.euler[AXIS], -3.5, 1e-14)
  test.equal("without gravity", floating[AXIS], 0)
end)

test.case("Verlet keeps an orbit's energy and angular momentum", function()
  scene.dt = 0.01
  local p = mote.particle {
    position = { 1, 0 },
    velocity = along(1.2),
    forces = {
      function(q)
        local pull = -(q.x ^ 2 + q.y ^ 2 + q.z ^ 2) ^ -1.5
        return pull * q.x, pull * q.y, is_3d and pull * q.z or nil
      end,
    },
  }
  mote.step(20000)
  test.near("energy", p.v ^ 2 / 2 - 1 / math.sqrt(p.x ^ 2 + p[AXIS] ^ 2), -0.28, 5e-5)
  test.near("angular momentum", p.x * p[SPEED] - p[AXIS] * p.vx, 1.2, 1e-12)
end)

test.case("Verlet never uses a stale acceleration", function()
  scene.dt = 0.5
  local k = 1
  local g = mote.group { forces = { function(p) return -k * p.x end } }
  local p = g:add { position = { 1, 0 } }
  local POKES = {
    function() p.x = 4 end,
    function() p.mass = 4 end,
    function() k = 3 end,
    function() g.gravity = { 2, 0 } end,
    function() g:set { x = -1 } end,
  }
  for i, poke in ipairs(POKES) do
    mote.step(2)
    poke()
    local twin = g:add { position = { p.x, 0 }, velocity = { p.vx, 0 }, mass = p.mass }
    mote.step()
    test.that("poke " .. i, p.x == twin.x and p.vx == twin.vx)
  end
end)
