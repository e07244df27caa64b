-- mote.read_csv: tables of measurements, as people save them. What could be meant in two ways is an
-- error that names the option which settles it.
local check = require "mote.support.check"
local core = require "mote.core"
local errors = require "mote.support.errors"
local folder = require "mote.sandbox.folder"
local layout = require "mote.csv.layout"
local numbers = require "mote.csv.numbers"
local records = require "mote.csv.records"

local csv = {}

---@class mote.CsvOptions
---@field separator? string one character; " " is any run of spaces
---@field decimal? "."|"," the other may then set thousands apart
---@field header? integer the line with the columns' names; 0 for none
---@field names? string[] for the columns, in place of the header's
---@field skip? integer[] lines to leave out; -1 is the last row
---@field text? string[] columns that stay text
---@field encoding? string such as "WINDOWS-1252" or "UTF-16"; "UTF-8"

local MOST_MEGABYTES = 8

local check_options = check.record {
  separator = function(value, label)
    if not check.text(value, label):find '^[^%w"\r\n\0\128-\255]$' then
      errors.expected(label, 'one character, such as ";" or "\\t"', value)
    end
    return value
  end,
  decimal = check.one_of(".", ","),
  header = check.count,
  names = check.list_of(check.name),
  skip = check.list_of(check.integer),
  text = check.list_of(check.name),
  encoding = check.name,
}

---@class CsvJob: mote.CsvOptions
---@field file string

---@param job CsvJob
---@param format string
---@param ... any
local function refuse(job, format, ...) errors.raise("read_csv: %s: %s", job.file, format:format(...)) end

---@param cell string
---@return string
local function show(cell) return (errors.show(cell):gsub("\t", "\\t"):gsub("%c", " ")) end

---@param job CsvJob
---@return string text with "\n" at the end of every line
local function read_text(job)
  local bytes, why, is_large = core.read_source(folder.use(job.file, "read_csv"), MOST_MEGABYTES << 20)
  if is_large then refuse(job, "is larger than the limit of %d MB", MOST_MEGABYTES) end
  if not bytes then errors.raise("read_csv: %s", why) end
  local text = job.encoding and core.to_utf8(bytes --[[@as string]], job.encoding) or bytes --[[@as string]]
  local bad = select(2, utf8.len(text)) or text:find("\0", 1, true)
  if bad then
    local cure = 'save it as CSV in UTF-8, or name its encoding, as in encoding = "WINDOWS-1252" or "UTF-16"'
    refuse(
      job,
      "line %d is not %s text; %s",
      select(2, text:sub(1, bad):gsub("\n", "")) + 1,
      job.encoding or "UTF-8",
      cure
    )
  end
  return text:gsub("^\u{feff}", ""):gsub("\r\n?", "\n") .. "\n"
end

---@param job CsvJob
---@param text string
---@return CsvRecord[] list without those that `skip` names
local function split(job, text)
  if not job.separator then
    local separator, rival = layout.find_separator(text)
    if rival then
      refuse(
        job,
        "its cells may be set apart by %s or by %s; give separator = one of them",
        show(separator),
        show(rival)
      )
    end
    job.separator = separator
  end
  local all, trouble = records.split(text, job.separator)
  if trouble then refuse(job, "%s", trouble) end
  local list, skipped = {}, {}
  for _, line in ipairs(job.skip or {}) do
    skipped[line] = true
  end
  for i, record in ipairs(all) do
    local is_hint = record.line == 1 and record[1]:find "^sep="
    if not (skipped[record.line] or skipped[i - #all - 1] or is_hint) then list[#list + 1] = record end
  end
  return list
end

---@param job CsvJob
---@param list CsvRecord[]
---@return integer index 0 if there is none
local function find_header(job, list)
  if not list[1] then refuse(job, "is empty") end
  for i, record in ipairs(list) do
    if record.line == job.header then return i end
  end
  if job.header and job.header > 0 then
    refuse(job, "header is %d, but that line has no names", job.header)
  end
  local index = job.header or layout.find_header(list) or 0
  if index == 0 and not job.names then
    local line = list[1].line
    local cure = 'give names = { "t", "x", … }, or header = %d if that line has them'
    refuse(job, "no line above the numbers of line %d names the columns; " .. cure, line, line)
  end
  return index
end

---A column without a name goes by its number.
---@param job CsvJob
---@param header CsvRecord?
---@return (string|integer)[]
local function name_columns(job, header)
  local names, seen = {}, {}
  for i, name in
    ipairs(job.names or header --[[@as CsvRecord]])
  do
    if seen[name] then
      refuse(
        job,
        "columns %d and %d are both named %s; give names = { … }, one for each",
        seen[name],
        i,
        show(name)
      )
    end
    names[i], seen[name] = name ~= "" and name or i, name ~= "" and i or nil
  end
  for _, name in ipairs(job.text or {}) do
    if not seen[name] then errors.unknown("read_csv: text", "column", name, seen) end
  end
  return names
end

---@param record CsvRecord
---@return boolean whether it has more than gaps and units in brackets
local function has_data(record)
  for _, cell in ipairs(record) do
    if not numbers.MISSING[cell] and not cell:find(records.UNIT) then return true end
  end
  return false
end

local SUMMARY = { total = true, totals = true, sum = true, mean = true, average = true }

---@param job CsvJob
---@param list CsvRecord[]
---@param header integer
---@param width integer
---@return CsvRecord[]
local function take_body(job, list, header, width)
  local body, widest = {}, 0
  for i = header + 1, #list do
    local record = list[i]
    if not record.is_comment and (body[1] or has_data(record)) then
      if #record > width then
        local cure = "quote a cell that holds the separator, or give separator, header or names"
        refuse(
          job,
          "line %d has %d cells, but only %d columns are named; %s",
          record.line,
          #record,
          width,
          cure
        )
      end
      body[#body + 1], widest = record, math.max(widest, #record)
    end
  end
  if job.separator == " " and not job.names and body[1] and widest < width then
    local cure = 'if a name has a space in it, give names = { "t", "x", … }'
    refuse(
      job,
      "line %d names %d columns, but no row has more than %d cells; %s",
      list[header].line,
      width,
      widest,
      cure
    )
  end
  local last = body[2] and not job.skip and body[#body]
  if last and SUMMARY[last[1]:lower():match "^(%a+):?$"] then
    local cure = "give skip = { -1 } to leave it out, or skip = {} to keep it"
    refuse(job, "line %d, %s, seems to sum up the others; %s", last.line, show(last[1]), cure)
  end
  return body
end

---What the cells have told of a point, or of a comma.
---@class CsvMark
---@field is_decimal? boolean
---@field doubt? { cell: string, line: integer } the first cell in which it may also set thousands apart

---@param job CsvJob
---@param cell string
---@param line integer
---@param marks table<string, CsvMark>
---@return number?
local function read_number(job, cell, line, marks)
  local mark = job.decimal or cell:match "^.*([.,])"
  local value = numbers.read(cell, mark or ".")
  if job.decimal or not mark then return value end
  if not value then return numbers.read(cell, mark == "." and "," or ".") end
  if numbers.is_doubtful(cell) then
    marks[mark].doubt = marks[mark].doubt or { cell = cell, line = line }
  else
    marks[mark].is_decimal = true
  end
  return value
end

---Replaces a column's cells with numbers, if it has any.
---@param job CsvJob
---@param body CsvRecord[]
---@param column integer
---@param name string|integer
---@param marks table<string, CsvMark>
local function convert_column(job, body, column, name, marks)
  local worded, has_numbers, gaps = nil, false, {}
  for _, record in ipairs(body) do
    local cell = record[column] or ""
    local value = not numbers.MISSING[cell] and read_number(job, cell, record.line, marks)
    if value then
      record[column], has_numbers = value, true
    elseif numbers.MISSING[cell] then
      gaps[#gaps + 1] = record
    else
      worded = worded or record
    end
  end
  if worded and has_numbers then
    local what = ("line %d has %s in column %s, among numbers"):format(
      worded.line,
      show(worded[column]),
      errors.show(name)
    )
    local cure = worded == body[1] and ("header = %d if it names the columns, "):format(worded.line) or ""
    refuse(
      job,
      "%s; mend it, or give %sskip = { %d } to leave the line out, or text = { %s }",
      what,
      cure,
      worded.line,
      errors.show(name)
    )
  end
  for _, record in ipairs(worded and {} or gaps) do
    record[column] = ""
  end
end

---A number like 1,234 was read as a decimal. That stands if the rest of the file has that mark alone;
---or, for a point, if nothing speaks of decimal commas, as semicolons do.
---@param job CsvJob
---@param marks table<string, CsvMark>
local function check_doubts(job, marks)
  local has_point, has_comma = marks["."].is_decimal, marks[","].is_decimal
  local doubt = (has_point or not has_comma) and marks[","].doubt
    or (has_comma or (job.separator == ";" and not has_point)) and marks["."].doubt
  if doubt then
    local point, comma = numbers.read(doubt.cell, "."), numbers.read(doubt.cell, ",")
    local cure = 'give decimal = "." for the first, or decimal = "," for the second'
    refuse(job, "%s in line %d may be %.14g or %.14g; %s", show(doubt.cell), doubt.line, point, comma, cure)
  end
end

---Lets `row.mass` find "Mass" or "MASS". Rows of a header in lower case stay plain tables.
---@param names (string|integer)[]
---@return table?
local function any_case(names)
  local aliases, has_capitals = {}, false
  for _, name in ipairs(names) do
    local lower = tostring(name):lower()
    has_capitals = has_capitals or lower ~= tostring(name)
    for _, alias in ipairs { lower, lower:upper(), (lower:gsub("^%l", string.upper)) } do
      aliases[alias] = (aliases[alias] == nil or aliases[alias] == name) and name
    end
  end
  return has_capitals and { __index = function(row, key) return rawget(row, aliases[key] or key) end } or nil
end

---The rows of a table of measurements, each keyed by the names in its header. Numbers are numbers, and
---an empty cell is nil. Saving the file reloads the scene.
---@param file string below the scene's folder; at most 8 MB and a million cells
---@param options? mote.CsvOptions for a file that could be read in two ways
---@return table<string, any>[] rows
---@return string[] names in the file's order
function csv.read(file, options)
  ---@type CsvJob
  local job = check_options(options == nil and {} or options, "read_csv: options")
  job.file = check.name(file, "read_csv: the file")
  local list = split(job, read_text(job))
  local header = find_header(job, list)
  local names = name_columns(job, list[header])
  local body, marks, stays_text = take_body(job, list, header, #names), { ["."] = {}, [","] = {} }, {}
  if #body * #names > records.MOST_CELLS then refuse(job, "has over %d cells", records.MOST_CELLS) end
  for _, name in ipairs(job.text or {}) do
    stays_text[name] = true
  end
  for column, name in ipairs(names) do
    if not stays_text[name] then convert_column(job, body, column, name, marks) end
  end
  check_doubts(job, marks)
  local rows, metatable = {}, any_case(names)
  for i, record in ipairs(body) do
    local row = {}
    for column, name in ipairs(names) do
      if record[column] ~= "" then row[name] = record[column] end
    end
    rows[i] = setmetatable(row, metatable)
  end
  return rows, names
end

return csv
