-- Rules that read other particles see them at the same instant.
-- also: --no-compile
local test = require "lib.test"
local scene = mote.scene {}

local function between(low, high) return low + (high - low) * math.random() end

-- Each makes two bodies on a spring of length 1 and stiffness 4, written in another way.
local WAYS = {}
function WAYS.two_groups(first, second, drift)
  local a, b
  a = mote.particle {
    integrator = first,
    velocity = drift,
    forces = { function(p) return 4 * (b.x - p.x - 1), 0 end },
  }
  b = mote.particle {
    integrator = second,
    position = { 1.5, 0 },
    velocity = drift,
    forces = { function(p) return 4 * (a.x - p.x + 1), 0 end },
  }
  return a, b
end
function WAYS.list(integrator, _, drift)
  local bodies = {}
  local function pull(p)
    local other = bodies[p.other]
    return 4 * (other.x - p.x + 3 - 2 * p.other), 0
  end
  local g =
    mote.group { integrator = integrator, velocity = drift, fields = { other = 0 }, forces = { pull } }
  bodies[1], bodies[2] = g:add { other = 2 }, g:add { other = 1, position = { 1.5, 0 } }
  return bodies[1], bodies[2]
end
function WAYS.interpreted(first, second, drift)
  local a, b = WAYS.two_groups(first, second, drift)
  local calls = 0
  a.group.forces = {
    function(p)
      calls = calls + 1
      return 4 * (b.x - p.x - 1), 0
    end,
  }
  return a, b
end
function WAYS.anchor(first, second, drift)
  local a = mote.particle { integrator = first, velocity = drift }
  local b = mote.particle { integrator = second, position = { 1.5, 0 }, velocity = drift }
  a.group.forces = { mote.force.spring { anchor = b, stiffness = 4, length = 1 } }
  b.group.forces = { mote.force.spring { anchor = a, stiffness = 4, length = 1 } }
  return a, b
end

local function miss(way, first, second, steps)
  scene.dt = 2 / steps
  local a, b = way(first, second, { 30, -7 })
  mote.step(steps)
  local gap = b.x - a.x
  a.group.forces, b.group.forces = {}, {}
  a:kill()
  b:kill()
  return math.abs(gap - 1 - 0.5 * math.cos(2 * math.sqrt(8)))
end

for _, name in ipairs { "two_groups", "list", "interpreted", "anchor" } do
  for _, row in ipairs { { "verlet", 2 }, { "rk4", 4 }, { "yoshida4", 4 } } do
    test.case(("%s keeps its order with %s"):format(row[1], name), function()
      local ratio = miss(WAYS[name], row[1], row[1], 100) / miss(WAYS[name], row[1], row[1], 200)
      test.near("order", math.log(ratio, 2), row[2], 0.25)
    end)
  end
  test.case(
    "adaptive is exact with " .. name,
    function() test.near("miss", miss(WAYS[name], "adaptive", "adaptive", 2), 0, 1e-12) end
  )
end

for _, pair in ipairs {
  { "verlet", "rk4" },
  { "yoshida4", "verlet" },
  { "rk4", "yoshida4" },
  { "adaptive", "verlet" },
  { "rk4", "adaptive" },
} do
  test.case(("%s with %s is of second order"):format(pair[1], pair[2]), function()
    local coarse, fine =
      miss(WAYS.two_groups, pair[1], pair[2], 100), miss(WAYS.two_groups, pair[1], pair[2], 400)
    assert(fine < coarse / 12 and fine < 1e-4, coarse .. " " .. fine)
  end)
end

test.case("a moon keeps its circle about a planet that speeds up", function()
  scene.dt = 2 * math.pi / 200
  local planet = mote.particle { velocity = { 40, 0 }, gravity = { 0, 3 } }
  local moon = mote.particle {
    integrator = "rk4",
    position = { 1, 0 },
    velocity = { 40, 1 },
    gravity = { 0, 3 },
    forces = { mote.accel.radial { strength = 1, center = planet } },
  }
  mote.step(200)
  test.near("moon.x - planet.x", moon.x - planet.x, 1, 1e-6)
  test.near("moon.y - planet.y", moon.y - planet.y, 0, 1e-6)
end)

test.case("update still sees others as at the step's start", function()
  scene.dt = 0.5
  local mover = mote.particle { velocity = { 2, 0 } }
  local reader = mote.particle {
    fields = { seen = -1 },
    update = function(p) p.seen = mover.x end,
    forces = { function() return mover.x, 0 end },
  }
  mote.step(3)
  test.near("reader.seen", reader.seen, 2, 0)
end)

test.case("a condition that is not compiled sees a plain group in mid-step", function()
  scene.dt = 0.1
  local quarry, calls = mote.particle { position = { 100.2, 0 }, velocity = { 600, 0 } }, 0
  local caught = mote.event {
    when = function(p)
      calls = calls + 1
      return quarry.x - p.x < 10
    end,
  }
  local start = mote.time
  mote.particle { velocity = { 650, 0 }, events = { caught } }
  mote.step(20)
  test.near("time", caught.last.t - start, 1.804, 1e-9)
end)

-- Large enough to be staged only in part.
local function marching_crowd()
  local crowd = mote.group {}
  crowd:spawn(2000, {
    init = function(p, i)
      p.x, p.vx = i, 8
    end,
  })
  return crowd
end

test.case("a force follows the particle that its variable is given", function()
  scene.dt = 0.125
  local crowd = marching_crowd()
  local near, far = crowd:select("x == 1")[1], crowd:select("x == 1500")[1]
  local target, listed = near, { near, crowd:select("x == 2")[1] }
  local one = mote.particle { forces = { function() return target.x, 0 end } }
  local other = mote.particle { forces = { function(p) return listed[p.y + 1].x, 0 end } }
  mote.step()
  target, listed[1] = far, far
  mote.step()
  test.near("a variable", one.vx, (1.5 + 1501.5) / 8, 1e-12)
  test.near("a list", other.vx, one.vx, 0)
  one:kill()
  other:kill()
  crowd:clear()
end)

test.case("a part of a force that is not compiled sees any particle of an observed group in time", function()
  scene.dt = 0.125
  local crowd = marching_crowd()
  local first, named = crowd:select("x == 1")[1], { moon1 = crowd:select("x == 1500")[1] }
  local readers = mote.group {
    forces = { function(p) return p.y > 0 and named["moon" .. math.floor(p.y)].x or first.x, 0 end },
  }
  local p = readers:add { y = 1 }
  mote.step()
  test.near("vx", p.vx, 1500.5 / 8, 1e-12)
  readers:clear()
  crowd:clear()
end)

-- Three bodies on springs and dampers, with an event for two that come near, and one that interrupts.
local function run_in_frame(seed, drift)
  math.randomseed(seed)
  local choices, bodies, events = { "euler", "verlet", "rk4", "yoshida4", "adaptive" }, {}, {}
  local common = seed % 2 == 0 and choices[seed // 2 % 5 + 1]
  for i = 1, 3 do
    bodies[i] = mote.particle {
      integrator = common or choices[math.random(5)],
      mass = between(1, 2),
      position = { between(-2, 2), between(-2, 2) },
      velocity = { between(-1, 1) + drift[1], between(-1, 1) + drift[2] },
    }
  end
  for i, body in ipairs(bodies) do
    local other, stiffness, reach = bodies[i % 3 + 1], between(1, 3), between(0.5, 1.5)
    body.group.forces = {
      function(p) return stiffness * (other.x - p.x) + 0.3 * (other.vx - p.vx), stiffness * (other.y - p.y) end,
      mote.accel.radial { center = other, strength = 0.2, softening = 0.5 },
    }
    events[i] = mote.event {
      when = function(p) return (p.x - other.x) ^ 2 + (p.y - other.y) ^ 2 < reach ^ 2 end,
      once = false,
      interrupt = i == 1,
    }
    body.group.events = { events[i] }
  end
  local start, seen, fired = mote.time, {}, 0
  mote.step(60)
  for i, body in ipairs(bodies) do
    local event = events[i]
    fired = fired + event.fired
    table.move({
      body.x - bodies[1].x,
      body.y - bodies[1].y,
      body.vx - drift[1],
      event.fired,
      event.last and event.last.t - start or 0,
    }, 1, 5, #seen + 1, seen)
  end
  for _, body in ipairs(bodies) do
    body:kill()
  end
  return seen, fired
end

test.case("one velocity added to all changes no relative motion and no event's time", function()
  scene.dt = 0.05
  local firings = 0
  for seed = 1, 24 do
    local still, fired = run_in_frame(seed, { 0, 0 })
    local moving = run_in_frame(seed, { 31.7 * seed, -170 })
    firings = firings + fired
    for i, value in ipairs(still) do
      assert(
        math.abs(moving[i] - value) < 1e-8,
        ("seed %d, value %d: %.12g, not %.12g"):format(seed, i, moving[i], value)
      )
    end
  end
  assert(firings > 24)
end)
