-- Draws a plot and its legend.
local axis = require "mote.ui.charts.axis"
local clamp = require "mote.ui.clamp"
local draw = require "mote.ui.draw"
local frame = require "mote.ui.charts.frame"
local gui = require "mote.ui.gui"
local rect = require "mote.ui.rect"
local text = require "mote.ui.text"
local theme = require "mote.ui.theme"

---In pixels: nearer samples are drawn as one.
local DETAIL = 1.2
local FAR = 1e5

---What is worked out once for each reading of a plot.
---@class Chart
---@field across Axis
---@field up Axis
---@field paths number[][]
---@field size? string for which the paths were traced

---@type table<Instrument, Chart>
local charts = setmetatable({}, { __mode = "k" })

---@param plot Instrument
---@param height number
---@return Chart
local function chart_of(plot, height)
  local columns, x_column = plot.columns, plot.first_curve - 1
  local left, right = axis.extent(columns, x_column, x_column)
  if x_column == 1 then right = math.max(right, left + (plot.span or left == right and 1 or 0)) end
  local low, high = axis.extent(columns, plot.first_curve, #columns)
  low, high = plot.min or math.min(low, plot.max or low), plot.max or math.max(high, plot.min or high)
  return {
    across = axis.new(left, right, 5, x_column > 1 and 0.06 or 0),
    up = axis.new(low, high, height / 26, not (plot.min and plot.max) and 0.06 or 0),
    paths = {},
  }
end

---Segments, as four numbers each, from the corner of the chart. A sample that is no number leaves a gap.
---@param chart Chart
---@param xs number[]
---@param ys number[]
---@param inside Rect
---@return number[]
local function trace(chart, xs, ys, inside)
  local path, count, last_x, last_y = {}, 0, nil, 0
  local left, x_scale = chart.across.low, inside.w / (chart.across.high - chart.across.low)
  local top, y_scale = chart.up.high, inside.h / (chart.up.high - chart.up.low)
  for row = 1, #xs do
    local x, y = (xs[row] - left) * x_scale, (top - ys[row]) * y_scale
    if x - x ~= 0 or y - y ~= 0 then
      last_x = nil
    elseif not last_x or (x - last_x) ^ 2 + (y - last_y) ^ 2 >= DETAIL ^ 2 or row == #xs then
      if y > FAR or y < -FAR then y = clamp(y, -FAR, FAR) end
      path[count + 1], path[count + 2], path[count + 3], path[count + 4] =
        last_x or x, last_x and last_y or y, x, y
      count, last_x, last_y = count + 4, x, y
    end
  end
  return path
end

---@param plot Instrument
---@param column integer
---@return integer
local function color_of(plot, column) return theme.series[(column - plot.first_curve) % #theme.series + 1] end

---The sample under the pointer, or else the latest.
---@param plot Instrument
---@param chart Chart
---@param inside Rect
---@return integer
local function sample_shown(plot, chart, inside)
  local times = plot.columns[1]
  local row = #times
  if plot.first_curve > 2 or not gui.is_over(inside) or row == 0 then return row end
  local time = chart.across.low + (gui.x - inside.x) / inside.w * (chart.across.high - chart.across.low)
  while row > 1 and times[row - 1] + times[row] > 2 * time do
    row = row - 1
  end
  local x = inside.x + inside.w * axis.share(chart.across, times[row])
  draw.box(rect(x, inside.y, 1, inside.h), theme.faint, 0)
  draw.text(inside:inset(4, 1):top(14), "t = " .. text.number(times[row]), theme.text, theme.tick, 1)
  return row
end

---@param column Rect
---@param plot Instrument
---@param row integer
local function legend(column, plot, row)
  for i = plot.first_curve > 2 and 2 or plot.first_curve, #plot.names do
    local line, value = column:top(16, 0), plot.columns[i][row]
    local swatch = line:left(12, 6):centered(12, 3)
    if i >= plot.first_curve then draw.box(swatch, color_of(plot, i), 1.5) end
    draw.text(
      line:right(90),
      value and value == value and text.number(value) or "–",
      theme.text,
      theme.code,
      1
    )
    local is_lone = plot.names[i] == plot.name and #plot.names == plot.first_curve
    draw.text(line, is_lone and plot.first_curve > 2 and "y" or plot.names[i], theme.dim, theme.small)
  end
  column:top(0)
end

---@param column Rect
---@param plot Instrument
return function(column, plot)
  local area = column:top(column.w * (plot.first_curve > 2 and 0.7 or 0.5) // 1, 2)
  local chart = charts[plot] or chart_of(plot, area.h)
  charts[plot] = chart
  local inside = frame(area, chart.across, chart.up)
  local size = inside.w .. " " .. inside.h
  if chart.size ~= size then
    chart.size, chart.paths = size, {}
  end
  local row, xs = sample_shown(plot, chart, inside), plot.columns[plot.first_curve - 1]
  draw.clipped(inside:inset(-3, 0), function()
    for i = plot.first_curve, #plot.columns do
      local path, color = chart.paths[i] or trace(chart, xs, plot.columns[i], inside), color_of(plot, i)
      local x, y, line = inside.x, inside.y, draw.line
      chart.paths[i] = path
      for k = 1, #path, 4 do
        line(x + path[k], y + path[k + 1], x + path[k + 2], y + path[k + 3], 1.4, color)
      end
      local dot = trace(chart, { xs[row] }, { plot.columns[i][row] }, inside)
      if dot[1] then draw.disc(x + dot[1], y + dot[2], 2.8, color) end
    end
  end)
  legend(column, plot, row)
end
