-- Splits text into records of cells, as RFC 4180 does, but with any separator.
local records = {}

---A line that is not empty; quotes may carry it over several.
---@class CsvRecord
---@field [integer] any text without the spaces around it, up to the last that is not empty; later numbers
---@field line integer
---@field is_comment? boolean it began with "# ", which its first cell lacks

---Matches a unit in brackets.
records.UNIT = "^[%[(][^%d].*[%])]$"
records.MOST_CELLS = 1000000

---Takes linear time, which the usual pattern does not.
---@param text string
---@return string
local function trim(text)
  if #text > 0 and text:byte() > 32 and text:byte(-1) > 32 then return text end
  return text:match("^.*%S", text:find "%S" or #text + 1) or ""
end

---@param text string
---@param at integer of the opening quote
---@return string? cell nil if the quote is never closed
---@return integer after
local function quoted(text, at)
  local close = text:find('"', at + 1, true)
  while close and text:byte(close + 1) == 34 do
    close = text:find('"', close + 2, true)
  end
  if not close then return nil, at end
  return text:sub(at + 1, close - 1):gsub('""', '"'), close + 1
end

---@param text string with "\n" at the end of every line
---@param separator string " " stands for any run of spaces and tabs, and "" for none
---@param most? integer records to give
---@return CsvRecord[]
---@return string? trouble why they stop short
function records.split(text, separator, most)
  local ends = "[\n" .. (separator == " " and " \t" or separator:gsub("%p", "%%%0")) .. "]"
  local starts = separator == "\t" and "[^ ]" or "[^ \t]"
  local list, at, line, cells = {}, 1, 1, 0
  while at <= #text and #list ~= most do
    local record, count = { line = line, is_comment = text:find("^#%s", at) and true }, 0
    at = record.is_comment and at + 1 or at
    repeat
      local head
      at = text:find(starts, at) --[[@as integer]]
      if text:byte(at) == 34 and not record.is_comment then
        head, at = quoted(text, at)
        if not head then return list, ("line %d opens a quote that is never closed"):format(line) end
        line = line + select(2, head:gsub("\n", ""))
      end
      local stop = text:find(ends, at) --[[@as integer]]
      count, cells = count + 1, cells + 1
      if cells > records.MOST_CELLS then return list, ("has over %d cells"):format(records.MOST_CELLS) end
      record[count], at = trim(head and head .. text:sub(at, stop - 1) or text:sub(at, stop - 1)), stop + 1
      -- Between spaces, a unit in brackets belongs to the name before it.
      if
        separator == " "
        and count > 1
        and record[count]:find(records.UNIT)
        and record[count - 1]:find "^%a"
      then
        record[count - 1], record[count], count = record[count - 1] .. " " .. record[count], nil, count - 1
      end
    until text:byte(stop) == 10
    while record[count] == "" do
      record[count], count = nil, count - 1
    end
    -- A table that was copied from a web page may still have its code fence.
    if count > 0 and not record[1]:find "^```" then list[#list + 1] = record end
    line = line + 1
  end
  return list
end

return records
