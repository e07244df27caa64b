-- Numbers as spreadsheets write them, with a decimal point or a decimal comma.
local numbers = {}

---What programs write where a number is missing.
---@type table<string, boolean>
numbers.MISSING = { [""] = true }
for word in ("- – — NA N/A n/a #N/A NaN nan NAN -nan"):gmatch "[^ ]+" do
  numbers.MISSING[word] = true
end

local LONGEST = 100
local UNUSUAL = { ["."] = "[^%d.eE+-]", [","] = "[^%d,eE+-]" }
local PARTS = { ["."] = "^([+-]?)([%d, ']*)%.?(%d*)(.*)", [","] = "^([+-]?)([%d. ']*),?(%d*)(.*)" }
local GROUPING = { ["."] = "%d(,)", [","] = "%d(%.)" }

---@param cell string
---@return string
local function in_ascii(cell)
  return (cell:gsub("−", "-"):gsub("\u{a0}", " "):gsub("\u{202f}", " "):gsub("’", "'"))
end

---The digits before the decimal mark, if any thousands are set apart properly.
---@param whole string
---@param mark string
---@return string?
local function ungroup(whole, mark)
  local sign = whole:match(GROUPING[mark]) or whole:match "%d([ '])"
  local rest = sign and whole:match "^[1-9]%d?%d?(.*)"
  return rest and rest:gsub("%" .. sign .. "%d%d%d", "") == "" and (whole:gsub("%D", "")) or nil
end

---@param cell string
---@param mark "."|"," the decimal one
---@return number? value always a float, since products of integers could overflow
function numbers.read(cell, mark)
  if #cell > LONGEST then return nil end
  if not cell:find(UNUSUAL[mark]) then
    local value = tonumber(mark == "." and cell or (cell:gsub(",", ".")))
    return value and value + 0.0
  end
  cell = in_ascii(cell)
  if cell:find "^[+-]?[Ii]nf$" or cell:find "^[+-]?Infinity$" then
    return cell:find "^%-" and -math.huge or math.huge
  end
  local sign, whole, fraction, exponent = cell:match(PARTS[mark])
  local digits = whole:find "%D" and ungroup(whole, mark) or whole
  -- Fortran writes D for a double's exponent, always with a sign.
  exponent = exponent:gsub("^[dD]([+-])", "e%1")
  if exponent ~= "" and not exponent:find "^[eE]" then return nil end
  return tonumber(sign .. digits .. "." .. fraction .. exponent)
end

---Whether it is one number under a decimal point, and another under a decimal comma.
---@param cell string
---@return boolean
function numbers.is_doubtful(cell) return cell:find "^[^%d.,]*[1-9]%d?%d?[.,]%d%d%d$" ~= nil end

---@param cell string
---@return boolean
function numbers.is_one(cell) return (numbers.read(cell, ".") or numbers.read(cell, ",")) ~= nil end

return numbers
