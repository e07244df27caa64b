-- Links between the particles of a group.
local test = require "lib.test"

test.case("links follow a model through random changes, deaths and compaction", function()
  local g, nodes, model = mote.group {}, {}, {}
  local function key(a, b) return a.id * 1e6 + b.id end
  for i = 1, 30 do
    nodes[i] = g:add {}
  end
  for turn = 1, 6000 do
    local i, roll = math.random(30), math.random()
    local a, b = nodes[i], nodes[(i + math.random(29) - 1) % 30 + 1]
    test.equal("connected", g:connected(a, b), model[key(a, b)] ~= nil)
    if roll < 0.6 then
      g:connect(a, b)
      model[key(a, b)] = { a, b }
    elseif roll < 0.99 then
      g:disconnect(a, b)
      model[key(a, b)] = nil
    else
      a:kill()
      nodes[i] = g:add {}
      mote.step()
    end
    if turn % 200 == 0 then
      local expected, last = 0, 0
      for _, link in pairs(model) do
        expected = expected + (link[1].alive and link[2].alive and 1 or 0)
      end
      for from, to in g:links() do
        test.that("listed once, in order", model[key(from, to)] and key(from, to) > last)
        expected, last = expected - 1, key(from, to)
      end
      test.equal("links not listed", expected, 0)
    end
  end
end)

test.case("a loop over links may change them", function()
  local g = mote.group {}
  local a, b, c = g:add {}, g:add { position = { 3, 4 } }, g:add {}
  g:connect(a, b)
  g:connect(a, c)
  g:connect(b, c)
  local seen = {}
  for from, to, length in g:links() do
    seen[#seen + 1] = length
    g:connect(to, from)
    if c.alive then c:kill() end
  end
  test.equal("lengths", table.concat(seen, " "), "5.0")
end)

test.case("bad ends are refused", function()
  local g = mote.group {}
  local a, dead, stranger = g:add {}, g:add {}, mote.particle { name = "other" }
  dead:kill()
  test.fails(function() g:connect(a, a) end, "cannot be linked to itself")
  test.fails(function() g:connect(a, dead) end, "is dead")
  test.fails(function() g:connect(a, stranger) end, 'is in the group "other"')
  test.fails(function() g:disconnect(a) end, "expected two particles")
  test.fails(function() g:connect(a, g:add {}, -1) end, "the length must be")
end)
