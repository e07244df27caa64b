-- Signal graphs: their equations, and what must emerge from them.
local test = require "lib.test"

local function gap(a, b) return math.sqrt((a.x - b.x) ^ 2 + (a.y - b.y) ^ 2) end
local function radius(p) return gap(p, { x = 640, y = 360 }) end
local function turning(p) return ((p.x - 640) * p.vy - (p.y - 360) * p.vx) / radius(p) ^ 2 end

local function copy(g)
  local list = {}
  for p in g:each() do
    list[#list + 1] = { x = p.x, y = p.y, s = p.signal, node = p }
  end
  return list
end

local function repulsion(a, nodes)
  local x, y = 0, 0
  for _, b in ipairs(nodes) do
    local share = 1000 * (1 + 2 * (a.s + b.s)) / (gap(a, b) ^ 2 + 1)
    x, y = x + share * (a.x - b.x), y + share * (a.y - b.y)
  end
  return x, y
end

local function ring(count, links, options)
  local g, nodes = mote.graph(options or {}), {}
  for i = 1, count do
    local angle, r = 2 * math.pi * i / count, 80 + 25 * (i % 2)
    nodes[i] = g:add { position = { 640 + 1.3 * r * math.cos(angle), 360 + r * math.sin(angle) } }
  end
  for i = 1, links do
    g:connect(nodes[i], nodes[i % count + 1])
  end
  nodes[1].signal = 8
  return g, nodes
end

test.case("a step follows the equations", function()
  local g, nodes = ring(6, 4, { leak = 0.5 })
  g:connect(nodes[1], nodes[4])
  g:set { signal = "1 + id % 3" }
  local function velocity(a, list)
    local x, y = repulsion(a, list)
    for _, b in ipairs(list) do
      local rate = g:connected(a.node, b.node) and 2 * a.s or 0
      x, y = x + rate * (b.x - a.x), y + rate * (b.y - a.y)
    end
    return x + 640 - a.x, y + 360 - a.y
  end
  local before = copy(g)
  mote.step()
  local after = copy(g)
  for i, a in ipairs(before) do
    test.near("x", after[i].x, a.x + velocity(a, before) / 60, 1e-10)
    test.near("vy", nodes[i].vy, select(2, velocity(after[i], after)), 1e-9)
  end
  local function rate(i) return (after[i].s - before[i].s) * 60 + 0.01 end
  test.near("a source", rate(1), -2 * before[1].s, 1e-10)
  test.near("a join", rate(4), before[1].s + 2 * before[3].s - 2 * before[4].s, 1e-10)
  test.near("an end", rate(5), 2 * before[4].s - 0.5 * before[5].s, 1e-10)
end)

test.case("the tree's error at 10,000 nodes is under 0.85%", function()
  for _, layout in ipairs { "spiral", "random" } do
    local g = mote.graph { centering = 0, bounds = false }
    g:spawn(10000, {
      init = function(p, i)
        local r = math.sqrt(1000 * (layout == "spiral" and i or 1e4 * math.random()))
        p.x, p.y, p.signal =
          r * math.cos(2.39996323 * i), r * math.sin(2.39996323 * i), i % 10 == 0 and 0.5 or 0
      end,
    })
    mote.step()
    local nodes, wrong, total = copy(g), 0, 0
    for i = 1, #nodes, 199 do
      local x, y = repulsion(nodes[i], nodes)
      wrong, total = wrong + (nodes[i].node.vx - x) ^ 2 + (nodes[i].node.vy - y) ^ 2, total + x * x + y * y
    end
    test.near(layout, math.sqrt(wrong / total), 0, 0.0085)
    g:clear()
  end
end)

test.case("seven idle nodes from one point become a centred hexagon", function()
  local g = mote.graph {}
  g:spawn(7, { position = { 100, 100 } })
  mote.step(6000)
  local middle = g:nearest { 640, 360 }
  test.near("the middle", radius(middle), 0, 0.01)
  for _, p in ipairs(g:select(function(p) return p ~= middle end)) do
    test.near("a spoke", radius(p), math.sqrt(3500), 0.05)
    test.equal("two beside it", #g:select(function(q) return math.abs(gap(p, q) - radius(p)) < 0.05 end), 3)
  end
end)

test.case("a crowd becomes a lattice in which nearly all have six neighbours", function()
  local g = mote.graph {}
  g:spawn(91, { position = mote.zone.box { min = { 440, 160 }, max = { 840, 560 } } })
  mote.step(6000)
  local inner, sixes = g:select "hypot(x - 640, y - 360) < 190", 0
  for _, p in ipairs(inner) do
    sixes = sixes + (#g:select(function(q) return gap(p, q) < 82 end) == 7 and 1 or 0)
  end
  test.that("most", sixes > 0.7 * #inner)
end)

test.case("a signalled node chases its target, which it pushes ahead of it", function()
  local g = mote.graph { centering = 0, flow = 0, decay = 0, bounds = false }
  local hunter, prey = g:add { signal = 1 }, g:add { position = { 300, 0 } }
  g:connect(hunter, prey)
  mote.step(900)
  test.near("the gap", gap(hunter, prey), math.sqrt(2999), 1e-6)
  test.near("the same speed", hunter.vx, prey.vx, 1e-6)
  test.near("of", prey.vx, math.sqrt(2999), 1e-6)
end)

test.case("a two-way structure is symmetric, still, and springs back", function()
  local g, nodes = ring(6, 6, { decay = 0 })
  for a, b in g:links() do
    g:connect(b, a)
  end
  mote.step(900)
  local side = gap(nodes[1], nodes[2])
  nodes[1].x = nodes[1].x + 30
  mote.step(900)
  for i, node in ipairs(nodes) do
    test.near("a side", gap(node, nodes[i % 6 + 1]), side, 0.01)
    test.near("a spoke", radius(node), side, 0.01)
    test.near("still", node.v, 0, 0.01)
  end
end)

test.case("a one-way cycle rounds out and turns", function()
  local g, nodes = ring(6, 6, { decay = 0 })
  mote.step(1500)
  test.near("round", g:max(radius) - g:min(radius), 0, 0.01)
  test.near("at pull·s·sin(2π/n)", turning(nodes[1]), 2 * 8 / 6 * math.sin(math.pi / 3), 1e-3)
end)

test.case("cycles hold signal far longer than chains and lone nodes", function()
  local graphs, emptied = { (ring(6, 0)), (ring(6, 5)), (ring(6, 6)) }, {}
  for second = 1, 140 do
    mote.step(60)
    for i, g in ipairs(graphs) do
      emptied[i] = emptied[i] or g:sum "signal" == 0 and second or nil
    end
  end
  test.equal("alone", emptied[1], 4)
  test.that("a chain", emptied[2] > 4 and emptied[2] < 12)
  test.near("a cycle", emptied[3], 8 / 0.06, 2)
end)

test.case("any strength of signal settles at the equilibrium", function()
  for _, signal in ipairs { 3, 12, 14, 30, 1e3, 1e9 } do
    local g = mote.graph { decay = 0, signal = signal }
    local a, b = g:add { position = { 600, 360 } }, g:add { position = { 680, 360 } }
    g:connect(a, b)
    g:connect(b, a)
    mote.step(300)
    test.near(("at %g"):format(signal), gap(a, b), math.sqrt(2000 - 1), 1e-6)
    g:clear()
  end
end)

test.case("a stiff pair drifts to the centre as fast as a lone node", function()
  local pairs_of = {}
  for _, signal in ipairs { 0, 20, 1e3, 1e6 } do
    local g = mote.graph { decay = 0, signal = signal }
    local a, b = g:add { position = { 220, 100 } }, g:add { position = { 260, 100 } }
    g:connect(a, b)
    g:connect(b, a)
    pairs_of[signal] = g
  end
  mote.step(180)
  for signal, g in pairs(pairs_of) do
    test.near(("at %g"):format(signal), g:mean "x", 640 - 400 * (1 - 1 / 60) ^ 180, 1e-6)
  end
end)

test.case("a stiff node settles beside one that a pin or a wall holds", function()
  for _, holder in ipairs { "pin", "wall" } do
    local g = mote.graph { decay = 0, signal = 1e3, center = { -500, 360 } }
    local held = g:add { position = { holder == "pin" and 300 or 10, 360 }, pinned = holder == "pin" }
    local free = g:add { position = { held.x + 60, 360 } }
    g:connect(held, free)
    g:connect(free, held)
    mote.step(600)
    test.near(holder, free.v, 0, 1e-6)
    g:clear()
  end
end)

test.case("a signal that flows through a value crosses it", function()
  local crossed = mote.event { when = "signal == 5" }
  local start = mote.time
  mote.graph({ events = { crossed }, decay = 0 }):add { signal = 10 }
  mote.step(60)
  test.near("in its step", crossed.last.t - start, math.ceil(math.log(0.5, 1 - 2 / 60)) / 60, 1e-9)
end)

test.case("a very fast flow neither makes nor loses signal", function()
  local g = ring(6, 6, { decay = 0, flow = 1e6 })
  mote.step(5)
  test.near("total", g:sum "signal", 8, 1e-9)
  test.near("shared out", g:min "signal", 8 / 6, 1e-6)
end)

test.case("nodes butt against the bounds at their size", function()
  local g = mote.graph { bounds = { min = { 500, 260 }, max = { 800, 460 } } }
  g:spawn(40, { position = { 0, 0 } })
  mote.step(300)
  test.near("left", g:min "x", 510, 1e-6)
  test.near("bottom", g:max "y", 450, 1e-6)
  for _, a in ipairs(copy(g)) do
    test.equal("alone", #g:select(function(b) return gap(a, b) < 1 end), 1)
  end
  g.bounds = false
  mote.step(300)
  test.that("lifted", g:max "y" > 500)
end)

test.case("nodes take forces, update and events like any particle", function()
  local drained =
    mote.event { when = "signal < 1", actions = { mote.action.set { signal = 5 } }, once = false }
  local g = mote.graph {
    fields = { peak = 0 },
    forces = { { 100, 0 } },
    events = { drained },
    update = function(p) p.peak = math.max(p.peak, p.signal) end,
  }
  local node = g:add { position = { 640, 360 }, signal = 2 }
  mote.step(1200)
  test.near("off centre", node.x, 740, 1e-3)
  test.near("a pacemaker", drained.fired, 25, 2)
  test.near("seen by update", node.peak, 5, 0.2)
end)

test.case("options are live and checked", function()
  local g = mote.graph { flow = 3 }
  test.equal("leak follows flow", g.leak, 3)
  test.equal("center", g.center[2], 360)
  local node = g:add { signal = 1 }
  g.leak, g.center[1] = 0, 100
  mote.step(1200)
  test.near("only decay", node.signal, 0.8, 1e-9)
  test.near("moved", node.x, 100, 1e-3)
  test.fails(function() mote.graph { repulsoin = 1 } end, 'did you mean "repulsion"')
  test.fails(function() g.pull = -1 end, "pull must be")
  test.fails(function() g.motion = "dynamic" end, "motion must be")
  test.fails(function() g.bounds = { min = { 0, 0 } } end, "bounds must be")
  node.signal = -1
  mote.step()
  test.equal("signal is never below 0 after a step", node.signal, 0)
end)
