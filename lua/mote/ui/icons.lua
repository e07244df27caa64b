-- Icons, drawn from strokes on a grid that runs from -8 to 8.
local draw = require "mote.ui.draw"

---Each part is a shape's name and its numbers: a `path` through points, a `fill`ed triangle, a
---`dot` or a `ring` (x, y, radius, and for an arc two angles).
---@type table<string, any[][]>
local ICONS = {
  play = { { "fill", -4, -6, -4, 6, 6, 0 } },
  pause = { { "bar", -3, -4.5, -3, 4.5 }, { "bar", 3, -4.5, 3, 4.5 } },
  step = { { "fill", -5, -5.5, -5, 5.5, 3, 0 }, { "path", 4.5, -5, 4.5, 5 } },
  reset = { { "ring", 0, 0.5, 5.2, -2.1, 3.0 }, { "fill", -6.5, -7, -6.5, -1, -0.5, -1.8 } },
  undo = {
    { "path", -2, -6, -6, -2.5, -2, 1 },
    { "path", -6, -2.5, 2, -2.5 },
    { "ring", 2, 1.5, 4, -1.57, 1.57 },
    { "path", 2, 5.5, -2, 5.5 },
  },
  console = { { "path", -6, -4, -2, 0, -6, 4 }, { "path", 0.5, 4.5, 6, 4.5 } },
  help = { { "ring", 0, -2.8, 3.2, -3.1, 1.1 }, { "path", 1.4, 0, 0, 1, 0, 2 }, { "dot", 0, 5.5, 1.1 } },
  gallery = {
    { "dot", -3.5, -3.5, 2.4 },
    { "dot", 3.5, -3.5, 2.4 },
    { "dot", -3.5, 3.5, 2.4 },
    { "dot", 3.5, 3.5, 2.4 },
  },
  close = { { "path", -3.5, -3.5, 3.5, 3.5 }, { "path", 3.5, -3.5, -3.5, 3.5 } },
  plus = { { "path", -4, 0, 4, 0 }, { "path", 0, -4, 0, 4 } },
  tick = { { "path", -4.5, 0.5, -1.5, 3.5, 4.5, -3.5 } },
  open = { { "path", -3, -1.5, 0, 1.5, 3, -1.5 } },
  folded = { { "path", -1.5, -3, 1.5, 0, -1.5, 3 } },
  save = { { "path", 0, -5, 0, 2 }, { "path", -3, -1, 0, 2, 3, -1 }, { "path", -5, 5.5, 5, 5.5 } },
  follow = {
    { "ring", 0, 0, 4.5 },
    { "dot", 0, 0, 1.5 },
    { "path", 0, -7, 0, -5 },
    { "path", 0, 7, 0, 5 },
    { "path", -7, 0, -5, 0 },
    { "path", 7, 0, 5, 0 },
  },
  warning = { { "ring", 0, 0, 6.5 }, { "path", 0, -3.2, 0, 0.6 }, { "dot", 0, 3.3, 1 } },
  select = { { "fill", -5, -8, -5, 5.5, 5.5, 1.5 }, { "bar", -0.5, 1.5, 2.3, 7 } },
  chain = {
    { "path", -6.5, 5, -1, -4, 6.5, 3 },
    { "dot", -6.5, 5, 2.5 },
    { "dot", -1, -4, 2.5 },
    { "dot", 6.5, 3, 2.5 },
  },
  hub = {
    { "path", 0, -6.5, 0, 1, -6.5, 5.5 },
    { "path", 0, 1, 6.5, 5.5 },
    { "dot", 0, 1, 3 },
    { "dot", 0, -6.5, 2 },
    { "dot", -6.5, 5.5, 2 },
    { "dot", 6.5, 5.5, 2 },
  },
  link_out = {
    { "dot", -5.5, 5.5, 3 },
    { "path", -5, 5, 4, -4 },
    { "fill", 7.5, -7.5, 0.5, -5.5, 5.5, -0.5 },
  },
  link_in = { { "dot", -5.5, 5.5, 3 }, { "path", 7, -7, 1, -1 }, { "fill", -3, 3, -1, -4, 4, 1 } },
  signal = { { "fill", 3, -8.5, -5.5, 1.5, 1, 1.5 }, { "fill", -3, 8.5, 5.5, -1.5, -1, -1.5 } },
}

---@param part any[]
---@param x number
---@param y number
---@param scale number
---@param color integer
local function draw_part(part, x, y, scale, color)
  ---@param i integer
  ---@return number
  ---@return number
  local function point(i) return x + scale * part[2 * i], y + scale * part[2 * i + 1] end
  local shape, x1, y1 = part[1], point(1)
  if shape == "dot" then
    draw.disc(x1, y1, scale * part[4], color)
  elseif shape == "ring" then
    draw.arc(x1, y1, scale * part[4], 1.4 * scale, color, part[5], part[6])
  elseif shape == "fill" then
    local x2, y2 = point(2)
    local x3, y3 = point(3)
    draw.triangle(x1, y1, x2, y2, x3, y3, color)
  else
    for i = 2, #part // 2 do
      local x2, y2 = point(i)
      draw.line(x1, y1, x2, y2, (shape == "bar" and 3 or 1.6) * scale, color)
      x1, y1 = x2, y2
    end
  end
end

---Draws an icon in the middle of an area.
---@param name string
---@param area Rect
---@param color integer
---@param scale? number
return function(name, area, color, scale)
  local x, y = area:middle()
  for _, part in ipairs(ICONS[name]) do
    draw_part(part, x, y, scale or 1, color)
  end
end
