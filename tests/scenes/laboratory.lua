-- Lattices, the heat bath, unwrapped positions, g(r) and the scene's energy, in 2D.
-- also: --no-compile
local test = require "lib.test"
local accel, force = mote.accel, mote.force
mote.params { G = 2 }
mote.scene { dt = 0.01 }

local function box(side, unwrap)
  return mote.deflector.wrap { min = { 0, 0 }, max = { side, side }, unwrap = unwrap }
end

test.case("a lattice gives its sites in turn, across calls and groups", function()
  local sites = mote.lattice { kind = "hex", cells = { 3, 2 }, spacing = 2, origin = { 1, 0 } }
  test.equal("sites", #sites, 12)
  test.near("height", sites.size[2], 4 * math.sqrt(3), 1e-15)
  local a, b = mote.group {}, mote.group { position = sites }
  a:add {}
  test.equal("the first", a:add({ position = sites }).x, 1)
  test.near("the second", b:add({}).y, math.sqrt(3), 1e-15)
  test.equal("the third", b:add({}).x, 3)
  b:spawn(9)
  test.equal("and round again", a:add({ position = sites }).x, 1)
  test.equal("all once", b:sum "x" + 1, 2 * (1 + 2 + 3 + 4 + 5 + 6))
  sites.cells = 5
  test.equal("after a change", #sites, 50)
  test.fails(function() a:add { position = mote.lattice { kind = "fcc", cells = 2 } } end, "for 3D scenes")
  test.fails(function() mote.lattice { kind = "hex", cells = { 1, 2, 3 } } end, "one number or 2")
end)

test.case("an emitter goes through a lattice too", function()
  local sites = mote.lattice { kind = "square", cells = { 100, 1 } }
  local row = mote.group { emitters = { mote.emitter { rate = 100, position = sites } } }
  mote.step(10)
  test.equal("sum", row:sum "x", #row * (#row - 1) / 2)
  test.that("some are born", #row > 5)
end)

test.case("g(r) has a crystal's shells, and is 1 in an ideal gas", function()
  local atoms = mote.group { deflectors = { box(20) } }
  atoms:spawn(400, { position = mote.lattice { kind = "square", cells = 20, origin = { -3, 0 } } })
  local g, r = atoms:rdf { range = 2.4, bins = 8 }
  for i, neighbours in ipairs { 0, 0, 0, 4, 4, 0, 4, 8 } do
    test.near("shell " .. i, g[i] * 2 * math.pi * r[i] * 0.3, neighbours, 1e-12)
  end
  atoms:clear()
  atoms:spawn(1000, { position = mote.zone.box { min = { 0, 0 }, max = { 20, 20 } } })
  for _, value in ipairs(atoms:rdf { bins = 4 }) do
    test.near("gas", value, 1, 0.02)
  end
  test.fails(function() atoms:rdf { range = 11 } end, "half the periodic box")
  test.fails(function() mote.group({}):rdf {} end, "needs a wrap")
  test.equal("an own field wins", mote.group({ fields = { rdf = 1 }, rdf = 2 }).rdf, 2)
end)

test.case("an unwrapped particle moves as a free one, and its forces and events see that", function()
  for _, integrator in ipairs { "euler", "verlet", "rk4", "yoshida4", "adaptive" } do
    local fired = {}
    local function make(x, walls)
      local event =
        mote.event { when = x .. " > 7.5", actions = { function(_, hit) fired[x] = fired[x] or hit.t end } }
      return mote.particle {
        integrator = integrator,
        velocity = { 30, -250 },
        forces = { force.potential { energy = "5 " .. x .. "^2" } },
        deflectors = walls,
        events = { event },
      }
    end
    local wrapped, free = make("xu", { box(1, true) }), make("x", {})
    mote.step(60)
    test.near(integrator .. ": x", wrapped.xu, free.x, 1e-9)
    test.near(integrator .. ": y", wrapped.group:sum "yu", free.y, 1e-9)
    test.near(integrator .. ": the event", fired.xu, fired.x, 1e-4)
  end
end)

test.case("only a wrap is left out of xu", function()
  local p = mote.particle { position = { 1, 1 }, velocity = { -200, 0 }, deflectors = { box(10, true) } }
  mote.step(1)
  p.x = 2
  test.near("moved by hand", p.xu, -8, 1e-12)
  p.group.update = function(q)
    q.x, q.vx = 9.5, 0
  end
  mote.step(2)
  test.near("moved by update", p.xu, -0.5, 1e-12)
  test.fails(function() p.xu = 1 end, "xu is read-only")
  test.fails(function() return mote.particle({ deflectors = { box(1) } }).xu end, "unwrap = true")
  test.equal("an own field wins", mote.particle({ fields = { xu = 4 }, deflectors = { box(1, true) } }).xu, 4)
end)

test.case("collisions and interrupts lose no wrap", function()
  local stop = mote.event { when = "sin(70 t) > 0", interrupt = true }
  for _, options in ipairs { { collide = { bounce = 1 } }, { events = { stop } } } do
    options.radius, options.deflectors = 0.2, { box(4, true) }
    local gas = mote.group(options)
    gas:spawn(36, { position = mote.lattice { kind = "square", cells = 6, spacing = 4 / 6 }, speed = 9 })
    local start, drift = gas:mean "xu", gas:mean "vx"
    mote.step(100)
    test.near("the centre of mass", gas:mean "xu", start + drift, 1e-6)
  end
end)

test.case("a heat bath gives every mass kT / 2 an axis, and Einstein's diffusion", function()
  for _, integrator in ipairs { "verlet", "rk4" } do
    local bath = force.langevin { temperature = 3, damping = 10 }
    local gas =
      mote.group { integrator = integrator, mass = 4, forces = { bath }, deflectors = { box(1, true) } }
    gas:spawn(4000)
    mote.step(200)
    test.near("kT", gas:mean "mass v^2 / 2", 3, 0.15)
    test.near("spread", gas:mean "xu^2 + yu^2", 4 * 3 / 40 * (2 - 0.15), 0.03)
    gas:clear()
  end
  local trapped = mote.group {
    motion = "inertialess",
    mass = 2,
    forces = { force.langevin { temperature = 3 }, force.spring { stiffness = 10 } },
  }
  trapped:spawn(4000)
  mote.step(100)
  test.near("without inertia", trapped:mean "10 (x^2 + y^2) / 2", 3, 0.15)
end)

test.case("the energy has its closed forms", function()
  local function potential(options)
    options.mass, options.position, options.velocity = 2, { 3, 4 }, { 1, 2 }
    local p = mote.particle(options)
    local total, kinetic, stored = mote.energy()
    test.equal("kinetic", kinetic, 5)
    test.equal("total", total, kinetic + stored)
    p:kill()
    return stored
  end
  test.equal("gravity", potential { gravity = { 0, -10 } }, 80)
  test.equal("spring", potential { forces = { force.spring { stiffness = 3, length = 1 } } }, 24)
  test.near("Kepler", potential { forces = { accel.radial { strength = 10 } } }, -4, 1e-14)
  local cubic = accel.radial { strength = 1, power = 3, softening = 12 }
  test.near("softened", potential { forces = { cubic } }, 2 * (5 / 13 - 1) / 144, 1e-12)
  test.equal("drag", potential { forces = { force.drag { linear = 1 } } }, 0)
  test.equal("switched off", potential { forces = { force.spring { stiffness = 1, enabled = false } } }, 0)
end)

test.case("a pinned particle has no kinetic energy", function()
  local p = mote.particle { velocity = { 3, 0 }, pinned = true }
  test.equal("at once", select(2, mote.energy()), 0)
  p:kill()
end)

test.case("whatever has an energy keeps the total", function()
  local forces = {
    force.mutual_gravity { G = "G", softening = 0.5 },
    force.links { stiffness = 3 },
    force.potential { energy = "x^4 / 10" },
    force.lorentz { electric = { 1, 2 }, magnetic = 1, charge = "mass - 3" },
    accel.uniform { 1, 0 },
    force.spring { anchor = { 9, 9 }, stiffness = 2, length = 1 },
  }
  for i, power in ipairs { -1, 0.5, 1, 2, 2.5 } do
    forces[#forces + 1] = accel.radial { center = { i, -9 }, strength = 5, power = power, softening = 2 }
    forces[#forces + 1] = accel.radial { center = { i, -30 }, strength = 30 ^ power, power = power }
  end
  for _, each in ipairs(forces) do
    local bodies = mote.group { integrator = "rk4", mass = mote.uniform(1, 2), forces = { each } }
    bodies:connect(bodies:add { speed = 1 }, bodies:add { position = { 2, 0 }, speed = 1 })
    bodies:add { speed = 2 }
    local total, kinetic = mote.energy()
    mote.step(30)
    test.near(tostring(each), mote.energy(), total, 1e-5)
    test.that(tostring(each) .. " does work", math.abs(select(2, mote.energy()) - kinetic) > 1e-4)
    bodies:clear()
  end
end)

test.case("two groups that attract each other count their pairs once, and a tree is near the sum", function()
  local sun = mote.particle { name = "sun", mass = 3 }
  local earth = mote.particle { position = { 2, 0 }, forces = { force.mutual_gravity { with = sun.group } } }
  test.equal("one way", mote.energy(), -1.5)
  sun.group.forces = { force.mutual_gravity { with = earth.group } }
  test.equal("both ways", mote.energy(), -1.5)
  sun:kill()
  local gravity = force.mutual_gravity { softening = 0.01 }
  mote.group({ forces = { gravity } }):spawn(2000, { position = mote.zone.circle { radius = 1 } })
  local near = mote.energy()
  gravity.theta = 0
  test.near("a disc", mote.energy() / 2000 ^ 2, -8 / (3 * math.pi), 0.03)
  test.near("by the tree", near / mote.energy(), 1, 5e-3)
  test.that("which was used", near ~= mote.energy())
end)
