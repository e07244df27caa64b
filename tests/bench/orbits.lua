-- Particles circle a softened well between two fences: a Lua force and a Lua deflector.
-- orbits.c and orbits_plain.lua do the same by hand.
local P =
  mote.params { n = 1000000, order = 1, dimensions = 2, event = 0, formula = 0, pull = 9000, drag = 0.02 }
local is_3d = P.dimensions == 3
mote.scene { space = is_3d and "3d" or "2d" }

local function well(p)
  local squared = p.x * p.x + p.y * p.y + 400
  if is_3d then squared = squared + p.z * p.z end
  local inward = P.pull / (squared * math.sqrt(squared))
  return -inward * p.x - P.drag * p.vx, -inward * p.y - P.drag * p.vy, -inward * p.z - P.drag * p.vz
end

local function fence(p)
  if math.abs(p.x) > 300 and p.x * p.vx > 0 then
    if is_3d then return p.x, p.y, p.z, -p.vx, p.vy, p.vz end
    return p.x, p.y, -p.vx, p.vy
  end
end

local SQUARED = "(x x + y y + 400)"
local INWARD = ("(pull / (%s sqrt(%s)))"):format(SQUARED, SQUARED)

local dust = mote.group {
  integrator = ({ "euler", "verlet", [4] = "rk4" })[P.order],
  radius = 1,
  forces = { P.formula == 1 and { "-" .. INWARD .. "x - drag vx", "-" .. INWARD .. "y - drag vy" } or well },
  deflectors = { fence },
  events = { P.event == 1 and mote.event { when = "y > 1e9" } or nil },
}
dust:spawn(P.n, { position = mote.zone.box { min = { -300, -300 }, max = { 300, 300 } }, speed = 40 })
