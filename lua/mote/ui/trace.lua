-- For tests of the window: if MOTE_UI_TRACE names a file, each frame lists its widgets and texts
-- there, one a line, as "x y width height name". A widget's name begins with "#". The first
-- line counts the keys and clicks so far.
local trace = {}

local path = os.getenv "MOTE_UI_TRACE"
local lines, inputs = {}, 0

trace.is_on = path ~= nil

function trace.clear() lines = {} end

---@param area Rect
---@param name string
function trace.add(area, name)
  if area.w > 0 and area.h > 0 then
    lines[#lines + 1] = ("%.0f %.0f %.0f %.0f %s\n"):format(area.x, area.y, area.w, area.h, name)
  end
end

---A test waits for this count, so that it never acts on a frame from before its last input.
---@param input Input
function trace.count(input)
  local is_key = input.kind == "key" and not input.key:find "^left ." and not input.key:find "^right ."
  if is_key or input.kind == "release" or input.kind == "wheel" then inputs = inputs + 1 end
end

function trace.write()
  local file = path and io.open(path .. ".new", "w")
  if file then
    file:write(inputs, "\n", table.concat(lines))
    file:close()
    os.rename(path .. ".new", path --[[@as string]])
  end
end

return trace
