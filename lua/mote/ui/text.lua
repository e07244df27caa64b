-- Strings as the interface shows them.
local text = {}

---Valid UTF-8, with no control character but the line feed.
---@param raw string
---@return string
function text.clean(raw)
  local parts, from = {}, 1
  while true do
    local valid, bad = utf8.len(raw, from)
    parts[#parts + 1] = raw:sub(from, valid and -1 or bad - 1)
    if valid then break end
    from = bad + 1
  end
  local joined = table.concat(parts, "\u{fffd}"):gsub("\r\n?", "\n"):gsub("\t", "  ")
  return (joined:gsub("[\0-\9\11-\31\127]", "\u{fffd}"))
end

---@param line string valid UTF-8
---@return integer
function text.length(line) return utf8.len(line) or #line end

---The number of bytes in the first `count` characters.
---@param line string
---@param count integer
---@return integer
function text.bytes(line, count) return (utf8.offset(line, math.max(count, 0) + 1) or #line + 1) - 1 end

---The characters after the first `from`, up to and with number `to`.
---@param line string
---@param from integer
---@param to integer
---@return string
function text.slice(line, from, to) return line:sub(text.bytes(line, from) + 1, text.bytes(line, to)) end

---@param whole string
---@return string[]
function text.lines(whole)
  local lines = {}
  for line in (whole .. "\n"):gmatch "([^\n]*)\n" do
    lines[#lines + 1] = line
  end
  return lines
end

---@param value number
---@param digits? integer significant ones; 5
---@return string
function text.number(value, digits)
  if value ~= value then return "NaN" end
  if math.abs(value) == math.huge then return value > 0 and "inf" or "-inf" end
  digits = digits or 5
  local is_whole = math.abs(value) < 1e9 and (value % 1 == 0 or math.abs(value) >= 10 ^ digits)
  if is_whole then return ("%.0f"):format(value + 0.0) end
  return (("%." .. digits .. "g"):format(value):gsub("e%+?(%-?)0*", "e%1"))
end

---A finite number or an infinity, as a person would type it.
---@param typed string
---@return number?
function text.to_number(typed)
  return ({ inf = math.huge, ["-inf"] = -math.huge })[typed:match "^%s*(.-)%s*$"] or tonumber(typed)
end

---With its thousands set apart, and its noun.
---@param count number
---@param noun string
---@return string
function text.count(count, noun)
  local digits = ("%.0f"):format(count):reverse():gsub("%d%d%d", "%0,"):reverse():gsub("^,", "")
  return ("%s %s%s"):format(digits, noun, count == 1 and "" or "s")
end

return text
