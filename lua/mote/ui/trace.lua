-- For tests of the window: if MOTE_UI_TRACE names a file, each frame lists its widgets and texts
-- there, one a line, as "x y width height name". A widget's name begins with "#".
local trace = {}

local path = os.getenv "MOTE_UI_TRACE"
local lines = {}

trace.is_on = path ~= nil

function trace.clear() lines = {} end

---@param area Rect
---@param name string
function trace.add(area, name)
  if area.w > 0 and area.h > 0 then
    lines[#lines + 1] = ("%.0f %.0f %.0f %.0f %s\n"):format(area.x, area.y, area.w, area.h, name)
  end
end

function trace.write()
  local file = path and io.open(path .. ".new", "w")
  if file then
    file:write(table.concat(lines))
    file:close()
    os.rename(path .. ".new", path --[[@as string]])
  end
end

return trace
