-- The cost of each way in which particles act on each other, at one density for any n. Run it
-- headless with --steps and --stats, and divide step_seconds by steps.
local mote = require "mote"
local P = mote.params { n = 100000, kind = 1, dimensions = 2, mixed = 0 }
local is_3d = P.dimensions == 3
mote.scene { space = is_3d and "3d" or "2d", dt = 0.005 }

local GAP = 1.12
local side = math.ceil(P.n ^ (1 / P.dimensions))
local box = { min = { 0, 0, 0 }, max = { side * GAP, side * GAP, is_3d and side * GAP or 0 } }

local function lennard_jones(_, _, r)
  local s6 = 1 / (r * r * r * r * r * r)
  return 24 * s6 * (2 * s6 - 1) / r
end

local KINDS = {
  { forces = { mote.force.pair { range = 2.5, law = lennard_jones } } },
  {
    forces = {
      mote.force.pair { range = 2.5, law = function(a, b, r) return a.vx * b.vx * (2.5 - r) / 99 end },
    },
  },
  { fields = { count = 0, drift = 0 }, neighbors = { range = 2.5, sum = { count = "1", drift = "dx" } } },
  { radius = 0.35, collide = true },
  { forces = { mote.force.mutual_gravity { G = 1e-3, softening = 1 } } },
  { forces = { mote.force.links { stiffness = 100, damping = 1 } }, links = true },
  {
    repulsion = 0.3,
    center = { side * GAP / 2, side * GAP / 2 },
    bounds = false,
    signal = 0.1,
    links = true,
  },
}

local options = KINDS[P.kind]
local has_links = options.links
options.links, options.deflectors = nil, { mote.deflector.wrap(box) }
local g = (options.repulsion and mote.graph or mote.group)(options)
local last
g:spawn(P.n, {
  speed = 1.4,
  init = function(p, i)
    -- When mixed, as in a gas that has run for long, neighbours are far apart in birth order.
    if P.mixed == 1 then i = i * 7919 % P.n end
    p.x, p.y = (i % side + 0.5) * GAP, (i // side % side + 0.5) * GAP
    p.z = is_3d and (i // side // side % side + 0.5) * GAP or 0
    if has_links and last then g:connect(last, p) end
    last = p
  end,
})
