-- Runs a generated rule in its role, and tells all that it did.
local trial = { ROLES = { "update", "force", "deflector", "condition", "value" } }

mote.params { k = 0.5 }
local group = mote.group { fields = { a = 0, b = 0, kind = 1 } }
local stars = mote.group {}

local CORNERS = { 0, 1, -1, 2, 0.5, -2.5, 3, 1e-9, 1e15, -7 }
local REPORTED = { "id", "x", "y", "vx", "vy", "a", "b", "radius", "red", "green", "blue" }

local function populate(count)
  group:clear()
  stars:clear()
  local own
  for i = 1, count do
    own = group:add {
      position = { i * 0.37 % 5 - 2, i % 4 },
      velocity = { i % 3 - 1, i * 0.61 % 2 },
      mass = 1 + i % 2,
      kind = i % 3 + 1,
      a = CORNERS[i % #CORNERS + 1],
      b = i * 1.37 % 6 - 3,
    }
  end
  local sun = stars:add { position = { 1, 2 }, velocity = { 3, -1 } }
  return { sun = sun, others = { sun, own, stars:add { position = { -4, 0.5 } } } }
end

-- Adding 0.0 drops the sign of zero, which may differ.
local function describe(particles)
  local words = {}
  for p in particles do
    for _, field in ipairs(REPORTED) do
      words[#words + 1] = string.pack("d", p[field] + 0.0)
    end
    words[#words + 1] = p.pinned and "pinned" or ""
  end
  return table.concat(words)
end

local function digest(text)
  local hash = 0
  for i = 1, #text, 8 do
    hash = (hash ~ hash >> 29) * 0x2545f4914f6cdd1d + string.unpack("i8", text:sub(i, i + 7) .. "       ")
  end
  return ("%016x"):format(hash)
end

local function run_once(rule, role)
  if role == "condition" then group:set({ b = function(p) return p.b + 1 end }, rule) end
  if role == "value" then group:set { b = rule } end
  mote.step()
  return describe(group:each())
end

-- Gives a digest of the state after each round, up to the first error and its message; then whether the rule
-- was compiled in every round, or else why not.
function trial.run(source, role, count, rounds)
  local rule, change = assert(load(source, "@rule.lua"))(populate(count))
  group.update = role == "update" and rule
  group.forces = { role == "force" and rule or nil }
  group.deflectors = { role == "deflector" and rule or nil }
  local record, why = {}, nil
  for round = 1, rounds do
    local passed, state = pcall(run_once, rule, role)
    record[round] = state
    why = why or select(2, mote.compiled(rule))
    if not passed then return digest(table.concat(record)), why, state end
    change(round)
  end
  return digest(table.concat(record)), why
end

return trial
