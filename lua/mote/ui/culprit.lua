-- Lua blames a whole call for a mistake in its table. This finds the line of the key that is meant.
local culprit = {}

---Within a function, `a, b = 1, 2` looks like a key.
local BLOCK_STEPS = { ["function"] = 1, ["do"] = 1, ["if"] = 1, ["end"] = -1 }

---The keys that lead to the mistake, as in `group: look: unknown key "trial"` or
---`group: look.trail must be …`.
---@param message string without its place
---@return string? callee
---@return string[] keys
local function read_keys(message)
  local callee, rest = message:match "^([%w_.]+): (.*)"
  local keys = {}
  if not callee then return nil, keys end
  local path, unknown = rest:match '^(%S-):? ?unknown %a+ "([%w_]+)"'
  for key in (path or rest:match "^%S*"):gmatch "[%a_][%w_]*" do
    keys[#keys + 1] = key
  end
  keys[#keys + 1] = unknown
  return callee:match "[%w_]*$", keys
end

---Where a comment or a string that starts here ends.
---@param source string
---@param at integer
---@return integer?
local function end_of_text(source, at)
  local level = source:match("^%-%-%[(=*)%[", at) or source:match("^%[(=*)%[", at)
  if level then return select(2, source:find("]" .. level .. "]", at, true)) or #source end
  if source:find("^%-%-", at) then return (source:find("\n", at) or #source + 1) - 1 end
  local quote = source:match("^[\"']", at)
  if not quote then return nil end
  repeat
    at = at + (source:sub(at, at) == "\\" and 2 or 1)
  until at > #source or source:sub(at, at) == quote
  return at
end

---Where the innermost of the keys stands, in the first table from `at` on.
---@param source string
---@param at integer
---@param keys string[]
---@return integer?
local function find_keys(source, at, keys)
  local depth, blocks, wanted, found, previous = 0, 0, 1, nil, ""
  while at <= #source and keys[wanted] do
    local skipped = end_of_text(source, at)
    local token = not skipped and source:match("^[%w_]+", at) or source:sub(at, at)
    if not skipped and token:find "%S" then
      depth = depth + (token == "{" and 1 or token == "}" and -1 or 0)
      blocks = blocks + (BLOCK_STEPS[token] or 0)
      if token == "}" and depth < wanted then break end
      local is_key = blocks == 0 and previous:find "^[{,;]$" and source:find("^%s*=[^=]", at + #token)
      if is_key and depth == wanted and token == keys[wanted] then
        found, wanted = at, wanted + 1
      end
      previous = token
    end
    at = skipped and skipped + 1 or at + #token
  end
  return found
end

---@param message string without its place
---@param source string from the line that the error names on
---@return integer lines further down
---@return string text of that line
function culprit.find(message, source)
  local callee, keys = read_keys(message)
  local first_line = source:match "^[^\n]*"
  local start = callee and (first_line:find("%f[%w_]" .. callee .. "[%s(]*{") or first_line:find "{")
  local before = source:sub(1, (start and find_keys(source, start, keys) or 1) - 1)
  return select(2, before:gsub("\n", "")), source:match("^[^\r\n]*", before:match "^.*\n()" or 1)
end

return culprit
