-- The interface's colours, as 0xrrggbbaa, and its measures, in logical pixels.

---@class TextStyle
---@field face "mono"|"sans"|"bold"
---@field size number

return {
  panel = 0x151a24f0,
  backdrop = 0x0b0e14ff,
  solid = 0x1b212dff,
  edge = 0xffffff1c,
  shadow = 0x00000030,
  shade = 0x05070ba0,
  well = 0x0a0d13c8,
  raised = 0xffffff10,
  hovered = 0xffffff20,
  pressed = 0xffffff30,
  rule = 0xffffff12,

  text = 0xe2e7f0ff,
  dim = 0x97a2b6ff,
  faint = 0x626d82ff,
  accent = 0x62a8ffff,
  selection = 0x62a8ff50,
  yellow = 0xf5cf4aff,
  green = 0x5fd68aff,
  green_tint = 0x5fd68a26,
  red = 0xff7b7bff,
  red_tint = 0xff7b7b22,
  series = { 0x62a8ffff, 0xffa94dff, 0x5fd68aff, 0xff7eb6ff, 0xb79cffff, 0x4fd8e0ff, 0xf5cf4aff, 0xff7b7bff },

  body = { face = "sans", size = 12 },
  small = { face = "sans", size = 11 },
  strong = { face = "bold", size = 12 },
  title = { face = "bold", size = 17 },
  code = { face = "mono", size = 12 },
  console = { face = "mono", size = 13 },
  tick = { face = "mono", size = 10 },

  margin = 10,
  padding = 10,
  gap = 4,
  row = 22,
  line = 18,
  corner = 8,
  small_corner = 4,
}
