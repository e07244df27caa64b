-- Draws a histogram.
local axis = require "mote.ui.charts.axis"
local draw = require "mote.ui.draw"
local frame = require "mote.ui.charts.frame"
local gui = require "mote.ui.gui"
local rect = require "mote.ui.rect"
local text = require "mote.ui.text"
local theme = require "mote.ui.theme"

---Over the logarithms of counts. It starts below that of 1, so that a single value shows.
---@param most integer
---@return Axis
local function log_axis(most)
  local high, ticks = math.max(math.log(most, 10), 1) * 1.05, {}
  for power = 0, math.floor(high), math.ceil(high / 4) do
    ticks[#ticks + 1] = { value = power + 1, label = power > 3 and "1e" .. power or text.number(10 ^ power) }
  end
  return { low = 0.7, high = high + 1, ticks = ticks }
end

---@param column Rect
---@param histogram Instrument
return function(column, histogram)
  local counts, most, within = histogram.counts, 0, 0
  for _, count in ipairs(counts) do
    most, within = math.max(most, count), within + count
  end
  local area, across = column:top(column.w // 2, 2), axis.new(histogram.min, histogram.max, 5)
  local up = histogram.log and log_axis(most)
    or axis.new(0, math.max(most * 1.06, 4), math.min(area.h / 26, 4))
  local inside = frame(area, across, up)
  local width = inside.w / #counts
  local pointed = gui.is_over(inside) and math.floor((gui.x - inside.x) / width) + 1
  for bin, count in ipairs(counts) do
    if count > 0 then
      local height =
        math.max(inside.h * axis.share(up, histogram.log and math.log(count, 10) + 1 or count), 1)
      local bar = rect(
        inside.x + (bin - 1) * width,
        inside.y + inside.h - height,
        width >= 4 and width - 1 or math.max(width, 1),
        height
      )
      draw.box(bar, bin == pointed and theme.text or theme.accent, 0)
    end
  end
  local summary = text.count(histogram.total, "value")
  if counts[pointed] then
    local size = (across.high - across.low) / #counts
    local from = across.low + (pointed - 1) * size
    summary = ("%s to %s: %d"):format(text.number(from, 4), text.number(from + size, 4), counts[pointed])
  elseif within < histogram.total then
    summary = ("%s, %d outside"):format(summary, histogram.total - within)
  end
  draw.text(column:top(16), summary, theme.dim, theme.small, 1)
end
