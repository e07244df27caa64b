-- Rods, ropes, equations and rigid links in 2D, against closed forms.
local test = require "lib.test"
local G = 9.81
mote.scene { dt = 0.01, gravity = { 0, -G } }
local rod, rope, equation = mote.constraint.rod, mote.constraint.rope, mote.constraint.equation
local INTEGRATORS = { "euler", "verlet", "yoshida4", "rk4", "adaptive" }

local function at(x, y, options)
  options = options or {}
  options.position, options.radius = { x, y }, options.radius or 0
  return mote.particle(options)
end

local function distance(a, b) return math.sqrt((a.x - b.x) ^ 2 + (a.y - b.y) ^ 2) end
local function energy() return (mote.energy()) end
local function floor(options)
  return mote.deflector.line { normal = { 0, 1 }, bounce = options.bounce or 0, friction = options.friction }
end

local function clear()
  for _, group in pairs(mote.groups) do
    group:clear()
  end
end

-- Takes these steps in this time.
local function run(time, steps)
  mote.world.dt = time / steps
  mote.step(steps)
  mote.world.dt = 0.01
end

-- Of a pendulum of length 1 that starts level: K(1/2) / sqrt(g).
local QUARTER = 1.8540746773013719 / math.sqrt(G)

test.case("each integrator keeps its order", function()
  local function off(integrator, steps, is_equation)
    clear()
    local bob = at(1, 0, { integrator = integrator })
    local _ = is_equation and equation { particles = { bob }, zero = "x^2 + y^2 - 1" }
      or rod { from = { 0, 0 }, to = bob }
    run(QUARTER, steps)
    return math.abs(bob.x)
  end
  for _, is_equation in ipairs { false, true } do
    for integrator, order in pairs { euler = 2, verlet = 2, yoshida4 = 4, rk4 = 4 } do
      local ratio = off(integrator, 40, is_equation) / off(integrator, 80, is_equation)
      test.near(integrator, math.log(ratio, 2), order, 0.25)
    end
    test.near("adaptive", off("adaptive", 5, is_equation), 0, 1e-12)
  end
end)

test.case("a rod pulls with 3mg at the bottom, and pushes at the top", function()
  local bob, upright = at(1, 0, { mass = 2, integrator = "adaptive" }), at(5, 1, { mass = 2 })
  local arm, strut = rod { from = { 0, 0 }, to = bob }, rod { from = upright, to = { 5, 0 } }
  test.near("level", arm.tension, 0, 1e-12)
  test.near("strut", strut.tension, -2 * G, 1e-12)
  run(QUARTER, 10)
  test.near("tension", arm.tension, 6 * G, 1e-9)
  test.near("ay", bob.ay, 2 * G, 1e-9)
  test.near("it stands", upright.ay, 0, 1e-12)
end)

test.case("a pendulum is the same at any scale", function()
  for _, length in ipairs { 1e-9, 1e-3, 400, 1e11 } do
    for _, mass in ipairs { 1e-27, 1e24 } do
      clear()
      local bob = at(length, 0, { mass = mass, integrator = "rk4" })
      local bead = at(length, 0, { mass = mass, integrator = "rk4" })
      local string = rope { from = { 0, 0 }, to = bob }
      equation { particles = { bead }, zero = function(p) return p.x ^ 2 + p.y ^ 2 - length ^ 2 end }
      run(QUARTER * math.sqrt(length), 100)
      test.near("rope at " .. length, bob.x / length, 0, 1e-6)
      test.near("equation at " .. length, bead.x / length, 0, 1e-6)
      test.near("tension", string.tension / mass, 3 * G, 1e-5)
    end
  end
end)

test.case("a double pendulum's energy does not drift", function()
  local elbow, hand = at(1, 0), at(2, 0)
  rod { from = { 0, 0 }, to = elbow }
  rod { from = elbow, to = hand }
  mote.world.dt = 0.002
  for _ = 1, 100 do
    mote.step(200)
    test.near("energy", energy(), 0, 0.01)
  end
  mote.world.dt = 0.01
  test.near("length", distance(elbow, hand), 1, 1e-12)
end)

test.case("Atwood's machine, with any two integrators", function()
  for _, first in ipairs(INTEGRATORS) do
    for _, second in ipairs(INTEGRATORS) do
      clear()
      local light, heavy =
        at(0, -5, { mass = 2, integrator = first }), at(1, -5, { mass = 3, integrator = second })
      local cord = rope { from = light, to = heavy, over = { { 0, 0 }, { 1, 0 } } }
      mote.step(100)
      test.near(first .. " and " .. second, heavy.y, -5 - G / 10, 1e-9)
      test.near("tension", cord.tension, 2.4 * G, 1e-9)
      test.near("ay", light.ay, G / 5, 1e-9)
    end
  end
end)

test.case("the light end flies on when the heavy one lands, and jerks it up again", function()
  for _, integrator in ipairs(INTEGRATORS) do
    clear()
    local light = at(0, 1, { mass = 2, integrator = integrator })
    local heavy = at(1, 1, { mass = 3, integrator = integrator, deflectors = { floor {} } })
    local cord = rope { from = light, to = heavy, over = { { 0, 5 }, { 1, 5 } } }
    local speed, landing = math.sqrt(2 * G / 5), math.sqrt(10 / G)
    run(landing + speed / G, 97)
    test.near(integrator .. ": highest", light.y, 2.2, 1e-8)
    test.equal("slack", cord.tension, 0)
    run(speed / G + 0.1, 31)
    test.near(integrator .. ": shared momentum", heavy.vy, 0.4 * speed - 0.1 * G / 5, 1e-8)
  end
end)

test.case("an end stops at its pulley", function()
  local light, heavy = at(0, -1, { radius = 0.05 }), at(1, -2, { mass = 3 })
  local cord = rope { from = light, to = heavy, over = { { 0, 0 }, { 1, 0 } } }
  mote.step(300)
  test.near("light", light.y, -0.05, 1e-6)
  test.near("tension", cord.tension, 3 * G, 1e-6)
end)

test.case("a hanging mass drags a block over a rough table, or is held by it", function()
  for _, integrator in ipairs(INTEGRATORS) do
    for _, friction in ipairs { 0.2, 0.6 } do
      clear()
      local surface = floor { friction = friction }
      local block = at(-3, 0, { mass = 4, integrator = integrator, deflectors = { surface } })
      local weight = at(0, -1, { mass = 2, integrator = integrator })
      local cord = rope { from = block, to = weight, over = { { 0, 0 } } }
      mote.step(100)
      local a = math.max(2 - 4 * friction, 0) * G / 6
      test.near(integrator .. ": x", block.x, -3 + a / 2, 1e-9)
      test.near("tension", cord.tension, 2 * (G - a), 1e-9)
      test.near("ax", block.ax, a, 1e-9)
      test.near("ay", block.ay, 0, 1e-9)
      test.near("the table's impulse", surface.impulse, 4 * G, 1e-8)
    end
  end
end)

test.case("a swing on a rope leaves its circle where the tension ends", function()
  for _, integrator in ipairs { "verlet", "yoshida4", "rk4", "adaptive" } do
    clear()
    -- With v² = 3.5 g l it leaves at 30° above the level, rises to 11/16 l, and comes down through its start.
    local bob = at(0, -1, { velocity = { math.sqrt(3.5 * G), 0 }, integrator = integrator })
    rope { from = { 0, 0 }, to = bob }
    local peak = mote.event { when = "vy == 0" }
    bob.group.events = { peak }
    run(1, 500)
    test.near(integrator, peak.last.y, 11 / 16, 1e-4)
  end
end)

test.case("a ladder leaves the wall at two thirds of its height", function()
  local walls = { floor {}, mote.deflector.line { normal = { 1, 0 }, bounce = 0 } }
  local ends = mote.group { radius = 0, deflectors = walls }
  local top, foot = ends:add { position = { 0, 0.8 } }, ends:add { position = { 0.6, 0 } }
  rod { from = top, to = foot }
  run(0.6, 600)
  -- Its foot then has the speed sqrt(2 g h / 3) · 2h / 3l, and no wall changes that momentum.
  test.near("momentum", top.vx + foot.vx, math.sqrt(2 * G * 0.8 / 3) * 1.6 / 3, 1e-4)
end)

test.case("a cycloid takes the same time from any height", function()
  for _, start in ipairs { 0.3, 1, 2.5 } do
    local bead = at(start + math.sin(start), 1 - math.cos(start), { integrator = "rk4" })
    local function off_cycloid(p)
      local angle = p.x / 2
      for _ = 1, 8 do
        angle = angle - (angle + math.sin(angle) - p.x) / (1 + math.cos(angle))
      end
      return p.y - 1 + math.cos(angle)
    end
    equation { particles = { bead }, zero = off_cycloid }
    run(math.pi / math.sqrt(G), 100)
    test.near("from " .. start, bead.x, 0, 1e-6)
    clear()
  end
end)

test.case("a bead on a turning wire flies out as cosh", function()
  for integrator, tolerance in pairs { verlet = 1e-3, yoshida4 = 1e-6, rk4 = 1e-7, adaptive = 1e-11 } do
    local start, bead = mote.time, at(1, 0, { gravity = { 0, 0 }, mass = 3, integrator = integrator })
    local wire = equation {
      particles = { bead },
      zero = function(p, t) return p.y * math.cos(2 * (t - start)) - p.x * math.sin(2 * (t - start)) end,
    }
    mote.step(100)
    test.near(integrator, distance(bead, { x = 0, y = 0 }), (math.exp(2) + math.exp(-2)) / 2, tolerance)
    test.near("Coriolis", wire.force, 3 * 2 * 2 * (math.exp(2) - math.exp(-2)), 100 * tolerance)
    clear()
  end
end)

test.case("a block slides down a wedge that is free to slide", function()
  local block, wedge = at(0, 0, { mass = 1 }), at(0, 0, { mass = 3 })
  equation { particles = { wedge }, zero = "y" }
  local face = equation { particles = { block, wedge }, zero = function(b, w) return b.y + (b.x - w.x) end }
  mote.step(100)
  test.near("wedge", wedge.x, -G / 7 / 2, 1e-9)
  test.near("normal force", face.force, G * 3 * math.sqrt(0.5) / 3.5, 1e-9)
end)

test.case("a support that accelerates tilts the plumb line, whatever drives it", function()
  for _, integrator in ipairs(INTEGRATORS) do
    clear()
    local start = mote.time
    local supports = {
      { function(t) return G * (t - start) ^ 2 / 2 end, 0 },
      at(0, 0, { motion = "kinematic", gravity = { 0, 0 }, path = { "4.905 t^2", 0 } }),
    }
    local bobs, lines = {}, {}
    for i, support in ipairs(supports) do
      bobs[i] = at(-1, -1, { integrator = integrator })
      lines[i] = rod { from = support, to = bobs[i] }
    end
    mote.step(100)
    for i, bob in ipairs(bobs) do
      test.near(integrator .. i, bob.x, G / 2 - 1, 1e-6)
      test.near("tension", lines[i].tension, math.sqrt(2) * G, 1e-5)
    end
  end
end)

test.case("a shaken support holds a pendulum upside down", function()
  local start, bob = mote.time, at(math.sin(0.1), 0.05 + math.cos(0.1))
  rod { from = { 0, function(t) return 0.05 * math.cos(150 * (t - start)) end }, to = bob }
  for _ = 1, 30 do
    run(0.1, 100)
    test.that("it is up", bob.y > 0.9)
  end
end)

test.case("a rope that is drawn in keeps the angular momentum", function()
  local start, puck = mote.time, at(2, 0, { velocity = { 0, 1 }, gravity = { 0, 0 } })
  local cord = rope { from = { 0, 0 }, to = puck, length = function(t) return 2 - (t - start) / 2 end }
  mote.step(200)
  test.near("radius", distance(puck, { x = 0, y = 0 }), 1, 1e-12)
  test.near("angular momentum", puck.x * puck.vy - puck.y * puck.vx, 2, 1e-10)
  test.near("tension", cord.tension, 4, 1e-9)
end)

test.case("redundant rods share their load", function()
  local bob = at(0, -1)
  local twins = { rod { from = { 0, 0 }, to = bob }, rod { from = { 0, 0 }, to = bob } }
  local corners = {}
  for i, corner in ipairs { { 1, 0 }, { 0, 1 }, { -1, 0 }, { 0, -1 } } do
    corners[i] = at(5 + corner[1], corner[2], { velocity = { -3 * corner[2], 3 * corner[1] } })
    for k = 1, i - 1 do
      rod { from = corners[k], to = corners[i] }
    end
  end
  mote.step(100)
  test.near("each", twins[1].tension, G / 2, 1e-5)
  test.near("both", twins[1].tension + twins[2].tension, G, 1e-9)
  test.near("a braced square turns", corners[1].x, 5 + math.cos(3), 1e-4)
  test.near("its ax", corners[1].ax, -9 * (corners[1].x - 5), 1e-6)
end)

test.case("a rod joins a tonne to a gram", function()
  local light, heavy = at(0, -1, { mass = 1e-3 }), at(0, -2, { mass = 1e3 })
  local upper = rod { from = { 0, 0 }, to = light }
  rod { from = light, to = heavy }
  mote.step(20)
  test.near("y", heavy.y, -2, 1e-9)
  test.near("tension", upper.tension, 1000.001 * G, 1e-4)
end)

test.case("other forces act on a constrained particle", function()
  for _, integrator in ipairs(INTEGRATORS) do
    clear()
    local weightless = { gravity = { 0, 0 }, radius = 0, integrator = integrator }
    local function on_circle(force)
      weightless.forces = { force }
      local p = mote.group(weightless):add { position = { 1, 0 }, velocity = { 0, 2 } }
      return p, rod { from = { 0, 0 }, to = p }
    end
    local slowed = on_circle(mote.force.drag { linear = 1 })
    local ion, arm = on_circle(mote.force.lorentz { magnetic = 3, charge = 1 })
    mote.step(100)
    test.near(integrator .. ": drag", slowed.v, 2 / math.exp(1), 2e-4)
    test.near(integrator .. ": magnet", ion.v, 2, 2e-3)
    test.near("tension", arm.tension, 4 + 6, 2e-2)
  end
end)

test.case("without inertia, a bead creeps along its wire", function()
  local bead = at(0, 0, { motion = "inertialess", forces = { { 1, 0 } } })
  local wire = equation { particles = { bead }, zero = "y - x" }
  mote.step(100)
  test.near("x", bead.x, 0.5, 1e-9)
  test.near("force", wire.force, math.sqrt(0.5), 1e-9)
end)

test.case("a start that breaks a constraint is moved onto it", function()
  local light, heavy = at(0, 0, { velocity = { -4, 1 } }), at(1, 0, { mass = 3 })
  rod { from = light, to = heavy, length = 5 }
  local bead = at(0, 3)
  equation { particles = { bead }, zero = "y - x - 1" }
  mote.step(1)
  test.near("centre of mass", light.x + 3 * heavy.x, 3 - 0.04, 1e-9)
  test.near("length", distance(light, heavy), 5, 1e-9)
  test.near("bead", bead.x, 1, 1e-3)
end)

test.case("it lets go when it is disabled, and ends with its particle", function()
  local elbow, hand = at(0, -1), at(0, -2)
  local upper, lower = rod { name = "upper", from = { 0, 0 }, to = elbow }, rod { from = elbow, to = hand }
  test.equal("by name", mote.constraints.upper, upper)
  test.near("both", upper.tension, 2 * G, 1e-9)
  lower.enabled = false
  mote.step(10)
  test.near("falls", hand.vy, -G / 10, 1e-9)
  test.equal("none", lower.tension, 0)
  lower.length, lower.enabled = 2, true
  mote.step(1)
  test.near("longer", hand.y, -3, 1e-9)
  elbow:kill()
  mote.step(10)
  test.near("free", hand.vy, -G / 10, 1e-9)
end)

test.case("an event can cut a rope at a given tension", function()
  local bob = at(1, 0)
  local cord = rope { from = { 0, 0 }, to = bob }
  local snap = mote.event {
    when = function() return cord.tension > 1.5 * G end,
    actions = { function() cord.enabled = false end },
  }
  bob.group.events = { snap }
  run(0.6, 600)
  test.near("at 30°", snap.last.y, -0.5, 0.01)
  test.that("it is free", distance(bob, { x = 0, y = 0 }) > 1.05)
end)

test.case("a pendulum bounces off a wall, and its event fires", function()
  for _, integrator in ipairs(INTEGRATORS) do
    clear()
    local wall = mote.deflector.line { normal = { 1, 0 }, bounce = 0.5 }
    local hit = mote.event { on = wall }
    local bob = at(1, 0, { deflectors = { wall }, events = { hit }, integrator = integrator })
    rod { from = { 0, 0 }, to = bob }
    run(0.9, 900)
    test.near(integrator .. ": when", hit.last.t - mote.time + 0.9, QUARTER, 1e-5)
    test.near("energy", energy(), -0.75 * G, 1e-4)
    test.near("impulse", wall.impulse, 1.5 * math.sqrt(2 * G), 1e-4)
  end
end)

test.case("random free linkages keep momentum, angular momentum and energy", function()
  math.randomseed(15)
  local function any() return 2 * math.random() - 1 end
  for round = 1, 30 do
    clear()
    local has_ropes = round % 2 == 0
    local group, all = mote.group { gravity = { 0, 0 }, integrator = INTEGRATORS[round % 5 + 1] }, {}
    for i = 1, math.random(2, 7) do
      all[i] =
        group:add { position = { i + any() / 3, any() }, velocity = { any(), any() }, mass = 3 ^ any() }
      for _ = 1, math.min(i - 1, math.random(2)) do
        (has_ropes and math.random() < 0.5 and rope or rod) { from = all[math.random(i - 1)], to = all[i] }
      end
    end
    local function totals()
      local x, y, turning = 0, 0, 0
      for _, p in ipairs(all) do
        x, y, turning = x + p.mass * p.vx, y + p.mass * p.vy, turning + p.mass * (p.x * p.vy - p.y * p.vx)
      end
      return { x, y, turning }
    end
    local before = totals()
    mote.step(1)
    local start = energy()
    mote.step(200)
    for i, total in ipairs(totals()) do
      test.near(("round %d, total %d"):format(round, i), total, before[i], 1e-5)
    end
    test.that("no gain in round " .. round, energy() < 1.001 * start)
    test.that("no loss in round " .. round, has_ropes or energy() > 0.999 * start)
  end
end)

local function chain(count, place, options)
  options = options or {}
  options.radius, options.forces = options.radius or 0, { mote.force.links { rigid = true }, options.drag }
  options.drag = nil
  local group, knots = mote.group(options), {}
  for i = 0, count do
    knots[i] = group:add { position = { place(i / count) } }
    if i > 0 then group:connect(knots[i - 1], knots[i]) end
  end
  return knots, group
end

local function worst_strain(group)
  local worst = 0
  for a, b, length in group:links() do
    worst = math.max(worst, math.abs(distance(a, b) / length - 1))
  end
  return worst
end

test.case("a chain that whips about does not heat up", function()
  chain(4, function(s) return s, 0 end)[0].pinned = true
  run(120, 7200)
  test.near("energy, of 25 that it can lose", energy(), 0, 1)
end)

test.case("a chain of thousands swings down whole", function()
  local knots, group = chain(5000, function(s) return s, 0 end)
  knots[0].pinned = true
  run(0.2, 12)
  test.near("its end falls freely", knots[5000].y, -G * 0.02, 1e-3)
  test.near("strain", worst_strain(group), 0, 0.01)
  test.near("energy", energy() / 5000, 0, 0.01)
end)

test.case("a chain, short or long, comes to hang as a catenary", function()
  for _, count in ipairs { 40, 400 } do
    clear()
    -- y = cosh x from -1 to 1 has the length 2 sinh 1.
    local half = (math.exp(1) - math.exp(-1)) / 2
    local function vee(s) return 2 * s - 1, (math.abs(2 * s - 1) - 1) * math.sqrt(half ^ 2 - 1) end
    local knots, group = chain(count, vee, { drag = mote.force.drag { linear = 6 } })
    knots[0].pinned, knots[count].pinned = true, true
    mote.step(300)
    test.near("sag of " .. count, knots[count // 2].y, 1 - (math.exp(1) + math.exp(-1)) / 2, 1e-3)
    test.near("strain", worst_strain(group), 0, 1e-4)
    test.near("at rest", knots[count // 2].ay, 0, 0.05)
  end
end)

test.case("a chain that is dropped lies on the floor with its weight", function()
  for _, count in ipairs { 20, 400 } do
    clear()
    local ground = floor { friction = 0.5 }
    local knots, group = chain(count, function(s) return 2 * s, 0.1 + s / 2 end, { deflectors = { ground } })
    mote.step(150)
    local before = ground.impulse
    mote.step(10)
    test.near("weight of " .. count, (ground.impulse - before) / 0.1 / (count + 1), G, 0.01)
    test.near("lies", knots[count].y, 0, 1e-6)
    test.near("strain", worst_strain(group), 0, count < 300 and 1e-9 or 0.01)
  end
end)

test.case("a curtain that starts squeezed between its pegs gets no kick", function()
  local cloth, knots = mote.group { forces = { mote.force.links { rigid = true } } }, {}
  for i = 0, 25 * 16 - 1 do
    knots[i] = cloth:add { position = { i % 25 * 0.094, i // 25 * -0.1 }, pinned = i < 25 and i % 8 == 0 }
    if i % 25 > 0 then cloth:connect(knots[i - 1], knots[i], 0.1) end
    if i >= 25 then cloth:connect(knots[i - 25], knots[i], 0.1) end
  end
  mote.step(2)
  test.near("kinetic energy", select(2, mote.energy()) / #cloth, 0, 0.1)
  mote.step(100)
  test.near("strain", worst_strain(cloth), 0, 0.05)
end)

test.case("mistakes are named", function()
  local a, b = at(0, 0), at(1, 0)
  test.fails(function() rod { from = { 0, 0 }, to = { 1, 0 } } end, "must be a particle")
  test.fails(function() rod { from = a, to = a } end, "the same particle")
  test.fails(function() rod { from = a, to = { 0, 0 } } end, "needs a length")
  test.fails(function() rod { from = a, to = b, lenght = 1 } end, 'did you mean "length"')
  test.fails(function() rod { from = a, to = b, length = -1 } end, "length")
  test.fails(function() rod { from = a, to = { 0, 1, 2 } } end, "to")
  test.fails(function() rope { from = a, to = b, over = { 0, 1 } } end, "over")
  test.fails(function() equation { particles = { a, b }, zero = "x" } end, "must be a function")
  test.fails(function()
    equation { particles = { a, a }, zero = function() return 0 end }
  end, "twice")
  test.fails(function() equation { particles = { a }, zero = "vx - 1" } end, "velocit")
  test.fails(function() equation { particles = { a }, zero = "y == x" } end, "not a comparison")
  test.fails(function() rod({ from = a, to = b }).tension = 1 end, "tension")
  test.fails(function() mote.force.links {} end, "stiffness is missing")
end)

test.case("a bob on a rope keeps its energy through every impact on an elastic wall", function()
  local wall = mote.deflector.line { normal = { 1, 0 }, bounce = 1 }
  for i = 1, 10 do
    rope {
      from = { 0, 0 },
      to = at(1, 0, { radius = 0.1, gravity = { 0, -9 - i / 5 }, deflectors = { wall } }),
    }
  end
  run(40, 5000)
  test.near("energy", energy(), 0, 0.05)
end)

test.case("under wrap, a rod's length is by default the shorter way", function()
  local g = mote.group { deflectors = { mote.deflector.wrap { min = { 0, 0 }, max = { 10, 10 } } } }
  test.equal("to a particle", rod({ from = g:add { x = 9.5 }, to = g:add { x = 0.5 } }).length, 1)
  test.equal("from a point", rod({ from = { 9, 5 }, to = g:add { x = 1, y = 5 } }).length, 2)
end)
