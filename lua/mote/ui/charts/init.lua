-- The scene's readouts, plots and histograms, as sections of the sidebar.
local draw = require "mote.ui.draw"
local gui = require "mote.ui.gui"
local panel = require "mote.ui.widgets.panel"
local scene = require "mote.ui.scene"
local text = require "mote.ui.text"
local theme = require "mote.ui.theme"
local toast = require "mote.ui.toast"
local widgets = require "mote.ui.widgets"

local charts = {}

local DRAWERS = { plot = require "mote.ui.charts.plot", histogram = require "mote.ui.charts.histogram" }

---While the scene runs, instruments are read no more often than this, in seconds, and take no
---more than this share of the time.
local PERIOD, BUDGET = 1 / 30, 0.1

---@type Instrument[]
local instruments = {}
---@type table<string, boolean>
local folded = {}
local read_at, next_reading = -1, 0

---@return boolean whether there are any
function charts.update()
  local status = scene.status
  if read_at ~= status.revision and (status.paused or gui.now >= next_reading) then
    local start = os.clock()
    instruments, read_at = scene.ask("instruments", "read", folded) or {}, status.revision
    next_reading = gui.now + math.max(PERIOD, (os.clock() - start) / BUDGET)
  elseif read_at ~= status.revision then
    gui.wake_at(next_reading)
  end
  return instruments[1] ~= nil
end

---In the working folder, and never over another file.
---@param instrument Instrument
local function save(instrument)
  local csv = scene.ask("instruments", "csv", instrument.index)
  if not csv then return end
  local stem =
    text.slice(text.clean(instrument.name), 0, 40):gsub("[^%w\128-\255]+", "-"):match "^%-?(.-)%-?$"
  stem = stem == "" and instrument.kind or stem
  local path, number = stem .. ".csv", 1
  -- Renaming a file to itself finds even one that cannot be read.
  while os.rename(path, path) do
    number = number + 1
    path = ("%s-%d.csv"):format(stem, number)
  end
  local file, why = io.open(path, "w")
  if file then
    why = select(2, file:write(csv, "\n"))
    why = select(3, file:close()) and "the file could not be finished" or why
    if why then os.remove(path) end
  end
  if why then
    toast.warn(("Cannot save %s: %s"):format(path, why))
  else
    toast.say("Saved " .. path)
  end
end

---@param row Rect
---@param readout Instrument
local function show_readout(row, readout)
  local value = readout.value == readout.value and text.number(readout.value, readout.digits) or "–"
  local width =
    draw.text(row, readout.unit and value .. " " .. readout.unit or value, theme.text, theme.console, 1)
  row:right(width, 8)
  draw.text(row, readout.name, theme.dim)
end

---@param column Rect
---@param instrument Instrument
local function show_chart(column, instrument)
  local id, row = instrument.kind .. " " .. instrument.name, column:top(theme.row - 2)
  local save_area = row:right(20)
  if widgets.button("save " .. id, save_area, { icon = "save", tip = "Save as CSV", scale = 0.85 }) then
    save(instrument)
  end
  local is_open = panel.heading(id, row, instrument.name)
  if is_open == (folded[id] == true) then
    folded[id], read_at, next_reading = not is_open or nil, -1, 0
  end
  if is_open and (instrument.columns or instrument.counts) then
    DRAWERS[instrument.kind](column, instrument)
  end
end

---@param column Rect
---@param follows boolean something is above them
function charts.show(column, follows)
  local has_readouts = false
  for _, instrument in ipairs(instruments) do
    if instrument.kind == "readout" then
      if follows and not has_readouts then panel.divide(column) end
      show_readout(column:top(theme.line, 2), instrument)
      has_readouts = true
    end
  end
  if has_readouts then column:top(0, 2) end
  follows = follows or has_readouts
  for _, instrument in ipairs(instruments) do
    if instrument.kind ~= "readout" then
      if follows then panel.divide(column) end
      show_chart(column, instrument)
      follows = true
    end
  end
end

return charts
