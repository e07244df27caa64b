-- When and where emitters give birth.
local test = require "lib.test"
local P = mote.params { k = 100 }
mote.scene { dt = 0.01 }

-- `start` and `stop` count from now.
local function emitting(spec, options)
  options = options or {}
  spec.start, spec.stop = mote.time + (spec.start or 0), spec.stop and mote.time + spec.stop
  local emitter = mote.emitter(spec)
  options.emitters = { emitter }
  return mote.group(options), emitter
end

local function listed(group, value)
  local list = {}
  for p in group:each() do
    list[#list + 1] = value and p[value] or p
  end
  return list
end

test.case("birth k falls where the integral of a formula reaches k", function()
  local rising = emitting { rate = "3k t^2" }
  local wavy = emitting { rate = function(t) return 500 + 500 * math.sin(2 * math.pi * t) end }
  mote.step(200)
  test.equal("rising", #rising, 800)
  test.equal("wavy", #wavy, 1000)
  for k, age in ipairs(listed(rising, "age")) do
    test.near("instant", 2 - age, (k / 100) ^ (1 / 3), 1e-7)
  end
  P.k = 0
  mote.step(10)
  test.equal("a param is live", #rising, 800)
end)

test.case("fractions carry over a change of rate, which leaves the living alone", function()
  local g, e = emitting { rate = 30, speed = mote.uniform(1, 2) }
  mote.step(5)
  local first = listed(g)[1]
  local vx = first.vx
  e.rate = 10
  mote.step(4)
  test.equal("owed 0.9", #g, 1)
  mote.step()
  test.equal("owed 1", #g, 2)
  test.equal("vx", first.vx, vx)
  e.enabled = false
  mote.step(50)
  test.equal("disabled", #g, 2)
end)

test.case("bursts fall at their instants, and end at stop", function()
  local g = emitting { burst = 3, start = 0.005, every = 0.25, stop = 0.755, velocity = { 1, 0 } }
  local dense = emitting { burst = 1, every = 0.001, rate = 1000 }
  local on_steps = emitting { burst = 1, every = 0.1 }
  mote.step(100)
  test.equal("count", #g, 9)
  test.near("first", g:max "x", 0.995, 1e-9)
  test.near("last", g:min "x", 0.495, 1e-9)
  test.equal("several in a step", #dense, 2001)
  test.equal("none twice", #on_steps, 11)
  local ages = listed(dense, "age")
  for i = 2, #ages do
    test.that("birth order", ages[i] <= ages[i - 1])
  end
end)

test.case("an emitter made late bursts at once, and once", function()
  local g = mote.group { emitters = { mote.emitter { burst = 5 } } }
  mote.step(3)
  test.equal("count", #g, 5)
end)

test.case("e:burst fires now, and e.burst is the count", function()
  local numbers = {}
  local g, e = emitting { burst = 2, start = 99, init = function(_, i) numbers[#numbers + 1] = i end }
  e.position = { 7, 0 }
  e:burst(3)
  e.burst = e.burst + 2
  e:burst()
  test.equal("count", #g, 7)
  test.equal("at the new position", g:min "x", 7)
  test.equal("i", table.concat(numbers), "1234567")
  test.fails(function() e:burst(-1) end, "count")
  test.fails(function() mote.emitter({}):burst(1) end, "not among")
  test.fails(function() e.start(1) end, "attempt to call a number")
end)

test.case("a followed table is swept, and assigning position jumps", function()
  local hand = { x = 0, y = 0 }
  local g, e = emitting { rate = 1000, follow = hand, position = { 0, 5 }, inherit = 0.5, pinned = false }
  mote.step()
  g:clear()
  hand.x, e.position = 10, { 0, 9 }
  mote.step()
  for k, p in ipairs(listed(g)) do
    test.near("vx", p.vx, 500, 1e-9)
    test.near("x", p.x - p.vx * p.age, k, 1e-9)
    test.equal("y", p.y, 9)
  end
  g:clear()
  e.follow = { x = -50, y = 0 }
  mote.step()
  test.equal("a new target is not swept to", g:max "x", -50)
  e.follow.x = 0 / 0
  test.fails(mote.step, "follow.x")
end)

test.case("a followed particle leaves an even trail, until it dies", function()
  local rocket = mote.particle { velocity = { 300, 0 }, lifetime = 0.105 }
  local g = emitting { rate = 1000, follow = rocket }
  mote.step(20)
  test.equal("count", #g, 105)
  for k, x in ipairs(listed(g, "x")) do
    test.near("x", x, 0.3 * k, 1e-9)
  end
end)

test.case("each particle of a group emits, and is the parent", function()
  local g, e = emitting(
    { rate = 200, from = "later", init = function(p, _, parent) p.tag = parent.mass end },
    { fields = { tag = 0 } }
  )
  local later = mote.group { name = "later" }
  later:add { mass = 2, position = { 0, 2 }, velocity = { 100, 0 } }
  later:add { mass = 3, position = { 0, 3 } }
  mote.step(10)
  test.equal("count", #g, 40)
  test.equal("parents", g:max "abs(tag - y)", 0)
  test.near("swept", g:sum "x", 0.5 * 210, 1e-9)
  e:burst(5)
  test.equal("a burst from each", #g, 50)
end)

test.case("a second emitter does not change the first", function()
  local function run(count)
    local emitters = {}
    for i = 1, count do
      emitters[i] = mote.emitter { rate = 500, speed = mote.gaussian(5, 1), mass = i }
    end
    local g = mote.group { name = "twin", emitters = emitters }
    mote.step(10)
    g.name, g.emitters = "twin " .. count, {}
    return g:sum "(mass == 1) * vx"
  end
  test.equal("vx", run(1), run(2))
end)

test.case("bad emitters are refused", function()
  test.fails(function() mote.emitter { rate = -1 } end, "rate must be")
  test.fails(function() mote.emitter { burst = 1.5 } end, "burst must be")
  test.fails(function() mote.emitter { every = 0 } end, "every must be")
  test.fails(function() mote.emitter { start = 2, stop = 1 } end, "stop is before start")
  test.fails(function() mote.emitter { follow = { 1, 2 } } end, "x and y")
  test.fails(function() mote.emitter { follow = mote.mouse, from = "later" } end, "not both")
  local g, e = emitting { rate = "-1 - t" }
  test.fails(mote.step, "rate must be", "-1 - t")
  e.rate, e.from = 1, "latr"
  test.fails(mote.step, 'did you mean "later"')
  e.from, g.emitters = nil, {}
end)
