-- The console's earlier entries, kept across runs. The file has a line for each entry, in which
-- backslashes and line feeds are escaped.
local host = require "mote.ui.host"

local history = {}

local MOST_ENTRIES = 1000

---@type string[]?
local entries
---Which entry is shown; one past the last for the draft.
local position, draft = 0, ""

---@param entry string
---@return string
local function escape(entry) return entry:gsub("[\\\n]", { ["\\"] = "\\\\", ["\n"] = "\\n" }) .. "\n" end

---@param mode "r"|"a"|"w"
---@return file*?
local function open(mode)
  local has_folder, path = host.act("state file", "console_history")
  return has_folder and path and io.open(path, mode) or nil
end

---@return string[]
local function load()
  if entries then return entries end
  entries = {}
  local file <close> = open "r"
  for line in (file and file:read "a" or ""):gmatch "[^\n]+" do
    entries[#entries + 1] = line:gsub("\\(.)", { ["\\"] = "\\", n = "\n" })
  end
  if #entries > 2 * MOST_ENTRIES then
    entries = table.move(entries, #entries - MOST_ENTRIES + 1, #entries, 1, {})
    local shorter <close> = open "w"
    for _, entry in ipairs(shorter and entries or {}) do
      assert(shorter):write(escape(entry))
    end
  end
  position = #entries + 1
  return entries
end

function history.rewind() position = #load() + 1 end

---It is written at once, so that neither a crash nor a second window loses it.
---@param entry string
function history.add(entry)
  local list = load()
  if entry ~= list[#list] then
    list[#list + 1] = entry
    local file <close> = open "a"
    if file then file:write(escape(entry)) end
  end
  history.rewind()
end

---@param direction -1|1
---@param present string what is typed now
---@return string? entry unless there is none that way
function history.browse(direction, present)
  local list = load()
  if position > #list then draft = present end
  if position + direction < 1 or position + direction > #list + 1 then return nil end
  position = position + direction
  return list[position] or draft
end

return history
