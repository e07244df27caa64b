-- Cases that hold the tree, the grid and collisions against direct sums, in 2D or in 3D.
local test = require "lib.test"

local AXES = { "x", "y", "z" }

---@param dimensions integer
return function(dimensions)
  local function vector(make)
    local list = {}
    for axis = 1, dimensions do
      list[axis] = make(axis)
    end
    return list
  end
  local function all(value)
    return vector(function() return value end)
  end
  local function fill(g, count, side, more)
    for i = 1, count do
      local p = g:add { position = vector(function() return side * math.random() end) }
      if more then more(p, i) end
    end
  end

  -- Plain copies, which are far quicker to sum over than handles.
  local function copy(g, ...)
    local list = {}
    for p in g:each() do
      local entry = vector(function(axis) return p[AXES[axis]] end)
      for _, name in ipairs { "id", "mass", ... } do
        entry[name] = p[name]
      end
      list[#list + 1] = entry
    end
    return list
  end

  -- Calls `visit(b, r, d)` for every other particle, at its nearest image.
  local function around(a, sources, period, visit)
    local d = { 0, 0, 0 }
    for _, b in ipairs(sources) do
      for axis = 1, dimensions do
        d[axis] = b[axis] - a[axis]
        if period then d[axis] = d[axis] - period * math.floor(d[axis] / period + 0.5) end
      end
      if a.id ~= b.id then visit(b, math.sqrt(d[1] ^ 2 + d[2] ^ 2 + d[3] ^ 2), d) end
    end
  end

  -- The RMS error of the acceleration as a share of its RMS, over about 25 particles.
  local function force_error(g, source, push, period)
    local targets, sources, wrong, total = copy(g, "kind"), copy(source, "kind"), 0, 0
    for i = 1, #targets, 1 + #targets // 25 do
      local a, sum = targets[i], all(0)
      around(a, sources, period, function(b, r, d)
        for axis = 1, r > 0 and dimensions or 0 do
          sum[axis] = sum[axis] - push(a, b, r) * d[axis] / r / a.mass
        end
      end)
      for axis = 1, dimensions do
        wrong = wrong + (g:get(a.id)["a" .. AXES[axis]] - sum[axis]) ^ 2
        total = total + sum[axis] ^ 2
      end
    end
    test.that("there are forces to compare", total > 0)
    return math.sqrt(wrong / total)
  end

  local function group(options)
    options.fields = options.fields or { kind = mote.choice { 1, 2, 3 } }
    options.mass = options.mass or mote.uniform(0.5, 3)
    return mote.group(options)
  end

  local function newton(a, b, r) return -2 * a.mass * b.mass * r / (r * r + 0.01) ^ 1.5 end

  test.case("gravity is exact up to 500 particles or at theta 0, and near it on the tree", function()
    local gravity = mote.force.mutual_gravity { G = 2, softening = 0.1 }
    local g = group { forces = { gravity } }
    fill(g, 500, 10)
    test.near("500", force_error(g, g, newton), 0, 1e-13)
    fill(g, 1000, 10)
    local approximate = force_error(g, g, newton)
    test.that("the tree is in use", approximate > 1e-7)
    test.near("theta 0.5", approximate, 0, 5e-3)
    gravity.theta = 0
    test.near("theta 0", force_error(g, g, newton), 0, 1e-13)
  end)

  test.case(
    "the tree gives every target every source, at a small theta and with a crowd at one point",
    function()
      local gravity = mote.force.mutual_gravity { softening = 0.5, theta = 0 }
      local g = group { forces = { gravity }, fields = { exact = 0 } }
      fill(g, 5000, 10)
      g:spawn(700, { position = all(3) })
      g:set { exact = "ax" }
      for theta, bound in pairs { [0.02] = 1e-5, [0.1] = 1e-3, [0.5] = 3e-2 } do
        gravity.theta = theta
        test.near("theta " .. theta, g:max "abs(ax - exact)" / g:mean "abs(exact)", 0, bound)
      end
    end
  )

  test.case("gravity from another group", function()
    local stars = group {}
    local dust = group { forces = { mote.force.mutual_gravity { G = 2, softening = 0.1, with = stars } } }
    fill(dust, 300, 12)
    fill(stars, 7, 10)
    test.near("few", force_error(dust, stars, newton), 0, 1e-13)
    fill(stars, 900, 10)
    test.near("many", force_error(dust, stars, newton), 0, 5e-3)
    mote.step()
    test.equal("no reaction", stars:max "v", 0)
  end)

  local AFFINITY = { { 1, -2, 3 }, { 0.5, 2, -1 }, { -3, 1, 1.5 } }
  local function lopsided(a, b, r) return AFFINITY[a.kind][b.kind] * (3 - r) + b.mass end
  local function plain(_, _, r) return 3 - r end

  test.case("pair laws equal direct sums: open and periodic, at any range, with deaths", function()
    for _, range in ipairs { 0.9, 2.5, 4.99, 5, 7, 40 } do
      for _, period in ipairs { false, 10 } do
        local law = (range == 2.5 or range == 7) and plain or lopsided
        local force = mote.force.pair { range = range, law = law }
        local walls = { period and mote.deflector.wrap { min = all(0), max = all(period) } or nil }
        local g = group { forces = { force }, deflectors = walls }
        local function cut(a, b, r) return r < range and law(a, b, r) or 0 end
        fill(g, range < 3 and 500 or 70, 10, function(p, i) return i % 11 == 0 and p:kill() end)
        local label = ("range %g, period %s"):format(range, period)
        test.near(label, force_error(g, g, cut, period), 0, 1e-12)
        local other = group {}
        fill(other, 90, period or 6)
        force.with = other
        test.near(label .. ", with", force_error(g, other, cut, period), 0, 1e-12)
      end
    end
  end)

  test.case("what a law asks of one particle may hold for all, and then for some, or fail", function()
    local function law(a, b, r)
      return AFFINITY[a.kind][b.kind] * (a.kind == 3 and 2 or 1) * (b.kind > 1 and r or 2 - r)
    end
    local function cut(a, b, r) return r < 2 and law(a, b, r) or 0 end
    local g = group { forces = { mote.force.pair { range = 2, law = law } } }
    fill(g, 300, 5)
    for _, kinds in ipairs { "1 + 0 id", "2 + 0 id", "1 + (id > 0) + (id % 2)", "1 + id % 3", "3 + 0 id" } do
      g:set { kind = kinds }
      for _ = 1, 3 do
        g:set { x = "x + 0.01 sin(id)" }
        test.near(kinds, force_error(g, g, cut), 0, 1e-12)
      end
    end
    for _, bad in ipairs { 4, 1.5 } do
      g:nearest(all(2)).kind = bad
      test.fails(function() return g:sum "ax" end, "nil value")
    end
    g.forces = {}
  end)

  test.case("a potential and a vector give the law's force, and energy and virial direct sums", function()
    local function energy(a, b, r) return a.mass * b.mass * (r < 1 and (2 - r) ^ 3 or math.exp(3 - 3 * r)) end
    local function push(a, b, r)
      return r < 2 and 3 * a.mass * b.mass * (r < 1 and (2 - r) ^ 2 or math.exp(3 - 3 * r)) or 0
    end
    local function along(a, b, r, dx, dy, dz)
      local pull = -push(a, b, r) / r
      return pull * dx, pull * dy, pull * dz
    end
    local g = group { deflectors = { mote.deflector.wrap { min = all(0), max = all(7) } } }
    fill(g, 120, 7)
    local list, total, virial = copy(g), 0, 0
    for _, a in ipairs(list) do
      around(a, list, 7, function(b, r)
        total, virial = total + (r < 2 and energy(a, b, r) / 2 or 0), virial + r * push(a, b, r) / 2
      end)
    end
    for key, law in pairs { law = push, potential = energy, vector = along } do
      local force = mote.force.pair { range = 2, [key] = law }
      g.forces = { force }
      test.near(key, force_error(g, g, push, 7), 0, 1e-13)
      test.near(key .. ": virial", force.virial / virial, 1, 1e-13)
      test.near(key .. ": energy", (force.energy or 0) / total, key == "potential" and 1 or 0, 1e-13)
    end
  end)

  test.case("a pair's potential may choose by position, but not vary with it", function()
    local force =
      mote.force.pair { range = 2, potential = function(a, _, r) return a.x > 0 and r or 3 * r end }
    local g = mote.group { forces = { force } }
    local left, right = g:add { position = { -0.5, 0 } }, g:add { position = { 0.5, 0 } }
    test.equal("left", left.ax, 3)
    test.equal("right", right.ax, -1)
    force.potential = function(a, b, r) return (a.x - b.x) ^ 2 * r end
    test.fails(mote.step, "other than through r")
    g.forces = {}
  end)

  test.case("a random number belongs to the pair, also between groups, and is new in each step", function()
    local function noise(with)
      return mote.force.pair { range = 3, law = function() return math.random() - 0.5 end, with = with }
    end
    local a, b = mote.group {}, mote.group {}
    a.forces, b.forces = { noise(), noise(b) }, { noise(a) }
    fill(a, 40, 4)
    fill(b, 40, 4)
    mote.step()
    local first = b:sum "vx"
    mote.step()
    test.that("it pushes", math.abs(first) > 1e-4)
    test.that("anew", math.abs(b:sum "vx" / first - 2) > 0.05)
    test.near("momentum", a:sum "vx" + b:sum "vx", 0, 1e-12)
  end)

  test.case("fresh sums follow the particles, and take in other groups", function()
    local others = group {}
    local g = group {
      fields = { count = 0 },
      neighbors = { range = 2, fresh = true, with = others, sum = { count = "2 - r" } },
      velocity = all(mote.gaussian(0, 20)),
    }
    fill(g, 50, 5)
    fill(others, 50, 5)
    mote.step(2)
    local sources = table.move(copy(others), 1, 50, 51, copy(g))
    for _, a in ipairs(copy(g, "count")) do
      local want = 0
      around(a, sources, nil, function(_, r) want = want + math.max(2 - r, 0) end)
      test.near("count", a.count, want, 1e-12)
    end
  end)

  test.case("clusters far apart, and a particle far beyond them all", function()
    local g = group { forces = { mote.force.pair { range = 2, law = lopsided } } }
    fill(g, 300, 6, function(p, i)
      p.x, p.y = p.x + i % 3 * 5e4, p.y - i % 2 * 3e5
    end)
    local function cut(a, b, r) return r < 2 and lopsided(a, b, r) or 0 end
    test.near("clusters", force_error(g, g, cut), 0, 1e-12)
    g:add { position = all(-1e30) }
    test.near("outlier", force_error(g, g, cut), 0, 1e-12)
    g.forces = { mote.force.mutual_gravity { G = 2, softening = 0.1 } }
    fill(g, 400, 6)
    test.near("tree", force_error(g, g, newton), 0, 5e-3)
  end)

  test.case("neighbour sums equal direct sums", function()
    local sums = {
      count = function() return 1 end,
      weight = function(a, b, r) return b.mass * r + a.mass end,
      offset = function(_, _, _, dx, dy, dz) return dx + 10 * dy + 100 * dz end,
      spread = "dx^2 + r",
    }
    local g = group {
      fields = { count = -1, weight = 0, offset = 0, spread = 0 },
      neighbors = { range = 2, sum = sums },
      deflectors = { mote.deflector.wrap { min = all(0), max = all(9) } },
    }
    fill(g, 200, 9)
    local list = copy(g)
    g:set { vx = 30 }
    mote.step()
    for _, a in ipairs(list) do
      local want = { count = 0, weight = 0, offset = 0, spread = 0 }
      around(a, list, 9, function(b, r, d)
        for name, law in pairs(r < 2 and sums or {}) do
          want[name] = want[name] + (name == "spread" and d[1] ^ 2 + r or law(a, b, r, d[1], d[2], d[3]))
        end
      end)
      for name, value in pairs(want) do
        test.near(name, g:get(a.id)[name], value, 1e-10)
      end
    end
  end)

  test.case("particles at one point give no NaN", function()
    local g = group {
      fields = { count = 0, away = 0 },
      forces = { mote.force.mutual_gravity {}, mote.force.pair { range = 1, law = "1/r^13" } },
      neighbors = { range = 1, sum = { count = "1", away = "-dx/r" } },
    }
    g:spawn(510, { position = all(3) })
    mote.step()
    test.equal("at rest", g:max "v", 0)
    test.equal("all are neighbours", g:min "count", 509)
    test.equal("with no direction", g:max "abs(away)", 0)
  end)

  test.case("a gas keeps its energy and momentum, and no two overlap for long", function()
    local side = dimensions == 2 and 40 or 14
    local g = group {
      radius = mote.uniform(0.3, 0.6),
      collide = true,
      velocity = all(mote.gaussian(0, 3)),
      deflectors = { mote.deflector.wrap { min = all(0), max = all(side) } },
    }
    fill(g, 300, side, function(p, i) p.radius = i <= 2 and 3 or p.radius end)
    local energy, momentum, first = g:sum "mass v^2", g:sum "mass vx", g:sum "id vx"
    mote.step(200)
    test.near("energy", g:sum "mass v^2" / energy, 1, 1e-12)
    test.near("momentum", g:sum "mass vx", momentum, 1e-10)
    test.that("they have collided", math.abs(g:sum "id vx" - first) > 100)
    test.that("inside the box", g:min "x" >= 0 and g:max "x" <= side)
    local list = copy(g, "radius")
    for _, a in ipairs(list) do
      around(a, list, side, function(b, r) test.that("apart", r > 0.97 * (a.radius + b.radius)) end)
    end
  end)

  test.case("balls made at one point come apart", function()
    local g = group { radius = 1, collide = { bounce = 0 } }
    g:spawn(60, {})
    mote.step(200)
    local list = copy(g)
    for _, a in ipairs(list) do
      around(a, list, nil, function(_, r) test.that("apart", r > 1.99) end)
    end
    test.equal("without speed", g:max "v", 0)
  end)
end
