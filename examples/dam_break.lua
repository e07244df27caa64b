-- A column of water collapses, in slow motion, beside Martin and Moyce's measurements of 1952.
-- Gallery: Fields and fluids, at 0.6 s, rank 30
local mote = require "mote"
local P = mote.params { across = { 26, min = 10, max = 80 } }

local WIDTH = 0.05715 -- of the column, in metres; it is twice as high
local TANK = 5 * WIDTH
local gap = WIDTH / math.floor(P.across)
local sound = 10 * math.sqrt(2 * mote.g * 2 * WIDTH) -- ten times the speed of a fall from its top

mote.scene {
  title = "Dam break",
  dt = gap / sound,
  gravity = { 0, -mote.g },
  view = { center = { 1.85 * WIDTH, 1.65 * WIDTH }, height = 3.9 * WIDTH, y_up = true },
}
mote.speed = 0.1

local water = mote.group {
  name = "water",
  radius = gap / 2,
  mass = 1000 * gap ^ 2,
  forces = { mote.force.fluid { spacing = gap, sound_speed = sound } },
  deflectors = { mote.deflector.box { min = { 0, 0 }, max = { TANK, 3.2 * WIDTH }, bounce = 0 } },
  look = {
    shape = "liquid",
    color_by = { value = "v", min = 0, max = 1.6, map = { "#1256b8", "#2fa4f0", "#e4f8ff" } },
  },
}

local column = mote.lattice {
  kind = "square",
  cells = { math.floor(P.across), 2 * math.floor(P.across) },
  spacing = gap,
  origin = { gap / 2, gap / 2 },
}
water:spawn(#column, { position = column })

local function scaled_time(t) return t * math.sqrt(2 * mote.g / WIDTH) end

-- The reading ends before the front meets the far wall.
mote.plot {
  name = "Front",
  x = function(t) return scaled_time(t) < 3.6 and scaled_time(t) or nil end,
  y = { simulated = function(t) return scaled_time(t) < 3.6 and (water:max "x" + gap / 2) / WIDTH or nil end },
  data = { rows = mote.read_csv "dam_break.csv", x = "T", y = "Z", name = "measured" },
  x_label = "time × √(2g / width)",
  y_label = "distance / width",
}
