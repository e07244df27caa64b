-- Built-in deflectors in 2D, against closed forms.
local leaks, test = require "lib.leaks", require "lib.test"
local deflector = mote.deflector
mote.scene { dt = 0.01 }

local function each_integrator(name, body)
  for _, integrator in ipairs { "verlet", "euler", "rk4" } do
    test.case(name .. ", " .. integrator, function() body(integrator, integrator == "euler") end)
  end
end

-- A force of 0 keeps Verlet and RK4 from taking the short cut of a pure parabola.
local function ball(integrator, options)
  options.integrator, options.forces = integrator, options.forces or { function() return 0, 0 end }
  options.gravity, options.radius = options.gravity or { 0, 10 }, options.radius or 0
  return mote.particle(options)
end

local function stay_still(particles)
  local places = {}
  for _ = 1, 50 do
    mote.step()
    for i, p in ipairs(particles) do
      places[i] = places[i] or { p.x, p.y }
      test.near("creep of " .. i, math.abs(p.x - places[i][1]) + math.abs(p.y - places[i][2]), 0, 1e-9)
      test.near("speed of " .. i, p.v, 0, 1e-9)
    end
  end
end

test.case("nothing leaks through random walls at random speeds", function()
  for seed = 1, 40 do
    leaks.try(2, seed)
  end
end)

each_integrator("a ramp of segments gives g(sin - mu cos)", function(integrator)
  local points = {}
  for i = 0, 20 do
    points[i + 1] = { 0.8 * i, 0.6 * i }
  end
  for _, radius in ipairs { 0, 0.5 } do
    local function on(friction)
      local ramp =
        deflector.polyline { points = points, friction = friction, bounce = friction > 0.5 and 0 or 1 }
      local lift = radius + 1e-9
      return ball(
        integrator,
        { position = { 0.4 + 0.6 * lift, 0.3 - 0.8 * lift }, radius = radius, deflectors = { ramp } }
      )
    end
    local slips, sticks = on(0.25), on(0.8)
    mote.step(200)
    test.near("speed", slips.v, 2 * 10 * (0.6 - 0.25 * 0.8), 1e-3)
    test.near("held", sticks.x, 0.4 + 0.6 * radius, 1e-6)
  end
end)

each_integrator("a pendulum keeps its period and its energy", function(integrator, is_euler)
  local bob =
    ball(integrator, { position = { 1, 0 }, deflectors = { deflector.circle { radius = 1, keep = "on" } } })
  local period, start, crossed, x = 4 * 1.8540746773 / math.sqrt(10), mote.time, 0, 1
  for _ = 1, 2400 do
    mote.step()
    if x > 0 and bob.x <= 0 then crossed = mote.time - start - 0.01 * bob.x / (bob.x - x) end
    x = bob.x
    test.near("length", math.sqrt(bob.x ^ 2 + bob.y ^ 2), 1, 1e-12)
    test.near("energy", bob.v ^ 2 / 2 - 10 * bob.y, 0, is_euler and 0.25 or 1e-6)
  end
  test.near("the tenth swing", crossed, 9.25 * period, is_euler and 0.02 or 0.005)
end)

each_integrator("it leaves a dome at two thirds of its height", function(integrator)
  local dome = deflector.circle { radius = 1, bounce = 0 }
  local p = ball(integrator, { position = { 0, -1 }, velocity = { 0.01, 0 }, deflectors = { dome } })
  mote.step(300)
  -- From then on it keeps the sideways speed that it had there.
  test.near("vx", p.vx, math.sqrt(10 * 2 / 3) * 2 / 3, 0.01)
end)

each_integrator("it falls from a table at the edge", function(integrator, is_euler)
  for _, top in ipairs {
    deflector.box { min = { -1, 0 }, max = { 1.003, 5 }, keep = "outside", bounce = 0 },
    deflector.polyline { points = { { -1, 0 }, { 1.003, 0 } }, bounce = 0 },
  } do
    local p = ball(integrator, { position = { 0, -1e-9 }, velocity = { 2, 0 }, deflectors = { top } })
    mote.step(100)
    test.near("x", p.x, 2, 1e-6)
    test.near("y", p.y, 5 * (1 - 0.5015) ^ 2, is_euler and 0.03 or 1e-5)
  end
end)

each_integrator("elastic walls keep the energy under gravity", function(integrator, is_euler)
  local walls = {
    deflector.circle { radius = 5, keep = "inside" },
    deflector.circle { center = { 1, 3 }, radius = 1 },
    deflector.box { min = { -3, 1 }, max = { -2, 2 }, keep = "outside" },
    deflector.polyline { points = { { -1, 0 }, { 0, 1 }, { 2, -1 } } },
  }
  local gas = mote.group { integrator = integrator, radius = 0.1, gravity = { 0, 10 }, deflectors = walls }
  gas:spawn(100, { position = { 0, -2 }, speed = 6 })
  -- Euler's velocity is that of half a step ago.
  local function energy(p) return (p.vx ^ 2 + (p.vy + (is_euler and 0.05 or 0)) ^ 2) / 2 - 10 * p.y end
  local before = gas:sum(energy)
  mote.step(2000)
  test.near("mean energy", gas:mean(energy), before / 100, 1e-3)
end)

each_integrator("nothing trembles in a corner", function(integrator)
  local particles = {}
  for _, bounce in ipairs { 0, 0.6 } do
    for _, radius in ipairs { 0, 0.05 } do
      local function made(kind, options)
        options.bounce, options.friction = bounce, bounce / 6
        return deflector[kind](options)
      end
      for _, walls in ipairs {
        { made("polyline", { points = { { -0.3, -1 }, { 0, 1 }, { 0.2, -1 } } }) },
        {
          made("line", { point = { 0, 1 }, normal = { 1, -1 } }),
          made("line", { point = { 0, 1 }, normal = { -1, -0.3 } }),
        },
        {
          made("circle", { center = { -1, 1 }, radius = 1.02 }),
          made("circle", { center = { 1, 1 }, radius = 1.02 }),
        },
        {
          made("box", { min = { -1, -1 }, max = { 1, 1 } }),
          made("circle", { center = { -1, 2 }, radius = 2.1 }),
        },
      } do
        particles[#particles + 1] = ball(
          integrator,
          { position = { 0.1, -0.6 }, radius = radius, gravity = { 1, 10 }, deflectors = walls }
        )
      end
    end
  end
  mote.step(1200)
  stay_still(particles)
end)

test.case("a circle keeps the speed of the fastest", function()
  local gas = mote.group { radius = 0, deflectors = { deflector.circle { radius = 1, keep = "inside" } } }
  gas:spawn(200, { position = mote.zone.sector { radius = 1 }, speed = 1e7 })
  mote.step(10)
  test.near("slowest", gas:min "v", 1e7, 1)
  test.near("fastest", gas:max "v", 1e7, 1)
end)

test.case("one born inside a solid is moved to its surface", function()
  local in_ball =
    mote.particle { position = { 0.5, 0 }, radius = 1, deflectors = { deflector.circle { radius = 2 } } }
  local wedge = { deflector.line { normal = { 0.01, 1 } }, deflector.line { normal = { 0.01, -1 } } }
  local in_wedge = mote.particle { position = { -5, 0 }, radius = 0, deflectors = wedge }
  mote.step()
  test.near("ball", in_ball.x, 3, 1e-12)
  test.near("wedge", in_wedge.x, 0, 1e-9)
  test.near("at rest", in_ball.v + in_wedge.v, 0, 0)
end)

test.case("one that has no room neither trembles nor gains speed", function()
  local particles = {}
  for i, wall in ipairs {
    deflector.box { min = { 0, 0 }, max = { 1, 1 }, bounce = 0.5 },
    deflector.circle { radius = 1, keep = "inside", bounce = 0.5 },
    deflector.box { min = { 0, 0 }, max = { 1, 4 }, bounce = 0 },
  } do
    particles[i] =
      mote.particle { radius = 2, velocity = { 1, 0 }, gravity = { 0, 10 }, deflectors = { wall } }
  end
  mote.step(100)
  stay_still(particles)
end)

test.case("a wrap is exact at any speed, and walls beyond the seam are met", function()
  local wrap = deflector.wrap { min = { 0, 0 }, max = { 10, 0 } }
  local free = mote.particle { position = { 1, 1 }, velocity = { -1e6 - 300, 700 }, deflectors = { wrap } }
  local fence = deflector.polyline { points = { { 0.5, -1 }, { 0.5, 1 } } }
  local stopped =
    mote.particle { position = { 9, 0 }, velocity = { 400, 0 }, radius = 0, deflectors = { wrap, fence } }
  mote.step()
  test.near("x", free.x, 8, 1e-9)
  test.near("the open axis", free.y, 8, 1e-9)
  test.near("there and back", stopped.x, 8, 1e-6)
  test.equal("vx", stopped.vx, -400)
end)

test.case("a moving wall reads where it is, and moves once for all its groups", function()
  local start = { 0, 0 }
  local piston = deflector.line { point = start, normal = { 1, 0 }, velocity = { 2, 0 }, bounce = 0.5 }
  local a = mote.particle { position = { 1, 0 }, radius = 0, mass = 3, deflectors = { piston } }
  local b = mote.particle { position = { 1, 0 }, radius = 0, deflectors = { piston } }
  mote.step(100)
  test.near("point", piston.point[1], 2, 1e-12)
  test.equal("the scene's own table", start[1], 0)
  test.near("kicked", a.vx, 3, 1e-12)
  test.near("at the instant", b.x, 2.5, 1e-9)
  test.near("impulse", piston.impulse, 12, 1e-9)
  piston.point[2], piston.bounce = 7, 1
  mote.step(50)
  test.near("an edit of y leaves x", piston.point[1], 3, 1e-12)
  piston.velocity[1] = -1
  mote.step(100)
  test.near("turned", piston.point[1], 2, 1e-12)
  piston.point = { 0, 0 }
  mote.step(100)
  test.near("put back", piston.point[1], -1, 1e-12)
end)

each_integrator("a belt drags, and a piston shoves along a rough floor", function(integrator)
  local belt = deflector.line { normal = { 0, -1 }, velocity = { 2, 0 }, friction = 0.5, bounce = 0 }
  local floor = deflector.line { normal = { 0, -1 }, friction = 0.5, bounce = 0 }
  local piston = deflector.line { normal = { 1, 0 }, velocity = { 1, 0 }, bounce = 0 }
  local carried = ball(integrator, { deflectors = { belt } })
  local shoved = ball(integrator, { position = { 0.2, 0 }, deflectors = { floor, piston } })
  mote.step(20)
  test.near("speeding up at mu g", carried.vx, 1, 1e-9)
  mote.step(80)
  test.near("with the belt", carried.vx, 2, 1e-12)
  test.near("with the piston", shoved.x, 1, 1e-9)
  test.near("at its speed", shoved.vx, 1, 1e-9)
end)

each_integrator("a thin cage that is shaken keeps its own in and the rest out", function(integrator)
  local cage = deflector.polyline {
    points = { { -1, -1 }, { 1, -1 }, { 1, 1 }, { -1, 1 } },
    closed = true,
    velocity = { "20 cos(20t)", "10 sin(31t)" },
    bounce = 0.4,
    friction = 0.3,
  }
  local room = deflector.circle { radius = 6, keep = "inside", bounce = 0.9 }
  local g =
    mote.group { integrator = integrator, radius = 0, gravity = { 0, 10 }, deflectors = { cage, room } }
  g:spawn(60, { speed = mote.uniform(0, 50), frame = 2 })
  g:spawn(60, { position = { 0, -3 }, speed = mote.uniform(0, 50) })
  for _ = 1, 300 do
    mote.step()
    local x, y = cage.points[1][1] + 1, cage.points[1][2] + 1
    for p in g:each() do
      test.equal("inside", math.max(math.abs(p.x - x), math.abs(p.y - y)) < 1, p.frame == 2)
    end
  end
end)

test.case("a wall placed by a formula hits with its speed", function()
  local start = mote.time
  local function rising(t) return 2 * (t - start) end
  local floor = deflector.line { point = { rising, 0 }, normal = { 1, 0 }, bounce = "1/2" }
  local room = deflector.box { min = { -9, -1 }, max = { function(t) return 2 - rising(t) end, 1 } }
  local hit = mote.particle { position = { 1, 0 }, radius = 0, deflectors = { floor } }
  local shut_in = mote.particle { position = { 1, 0 }, radius = 0, deflectors = { room } }
  local swelling = deflector.circle { radius = function(t) return 1 + rising(t) end }
  local shoved = mote.particle { position = { 2, 0 }, radius = 0, deflectors = { swelling } }
  mote.step(100)
  test.near("line", hit.x, 2.5, 1e-9)
  test.near("a box's far face", shut_in.x, -1, 1e-9)
  test.equal("its near face", room.min[1], -9)
  test.near("circle", shoved.x, 3, 1e-9)
  floor.friction = "-1 - t"
  test.fails(mote.step, "friction must be")
  floor.friction = 0
end)

test.case("events see impacts and wraps", function()
  local wrap = deflector.wrap { min = { -1, -1 }, max = { 1, 1 } }
  for _, others in ipairs { {}, { deflector.circle { center = { 0, 0.9 }, radius = 0.05 } } } do
    local wraps, middle, start =
      mote.event { on = wrap }, mote.event { when = "x == 0", once = false }, mote.time
    mote.particle {
      position = { 0.501, 0 },
      velocity = { 1, 0 },
      radius = 0,
      deflectors = { wrap, others[1] },
      events = { wraps, middle },
    }
    mote.step(100)
    test.equal("wraps", wraps.fired, 1)
    test.near("when", wraps.last.t - start, 0.499, 1e-9)
    test.equal("a wrap is no crossing", middle.fired, 0)
  end
end)

test.case("motion that overflows is an error, not a hang", function()
  local walls = {
    deflector.circle { radius = 1, keep = "inside" },
    deflector.polyline { points = { { 0, 0 }, { 1, 1 } } },
  }
  local function huge() return 1e308, 1e308 end
  local p = mote.particle { radius = 0, position = { 0.5, 0 }, forces = { huge, huge }, deflectors = walls }
  test.fails(mote.step, "not finite")
  test.equal("it keeps its state", p.x, 0.5)
  p.group.forces, p.vx = {}, 1e200
  test.fails(mote.step, "not finite")
end)

test.case("bad walls are refused", function()
  test.fails(function() deflector.line { normal = { 0, 0 } } end, "normal must not be zero")
  test.fails(function() deflector.circle { radius = 0 } end, "radius")
  test.fails(function() deflector.circle { radius = 1, keep = "insde" } end, 'did you mean "inside"')
  test.fails(function() deflector.wrap { min = { 1, 0 }, max = { 0, 1 } } end, "min is above max along x")
  test.fails(function() deflector.polyline { points = { { 1, 1 }, { 1, 1 } } } end, "two different points")
  test.fails(
    function() mote.group { deflectors = { deflector.circle { radius = 1, center = { 0, 0, 1 } } } } end,
    "2D"
  )
end)
