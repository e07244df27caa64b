-- Top-level locals, of the scene and of earlier console lines.
--
-- A chunk is compiled with one more statement, which hands over a function `return NAME` for each
-- name that may be a local. Those that are have it as their upvalue, which a later chunk can share.
local locals = {}

---The method of strings through which a chunk hands them over. A scene can change its globals'
---metatable, but not that of strings.
locals.KEY = "top-level locals"

local MOST_RETURNS = 200

---For each name, its function. One without an upvalue returns a constant.
---@type table<string, function>
locals.getters = {}

---@param getters table<string, function>
function locals.receive(getters)
  for name, getter in next, getters do
    if debug.getupvalue(getter, 1) ~= "_ENV" then locals.getters[name] = getter end
  end
end

---Every name that follows the word `local`. Too many do no harm.
---@param source string
---@return string[]
local function candidates(source)
  local names, seen = {}, {}
  local function add(name)
    if not seen[name] and load("local " .. name) then names[#names + 1] = name end
    seen[name] = true
  end
  for found in source:gmatch "%f[%w_]local%s+()" do
    local after = found --[[@as integer]]
    ---@type any
    local at = source:match("^function%s+()", after) or after
    while at do
      local name, stop = source:match("^([%a_][%w_]*)%s*()", at)
      if not name then break end
      add(name)
      stop = source:match("^<%s*%a+%s*>%s*()", stop) or stop
      stop = source:match("^,%s*()", stop)
      at = stop and (source:match("^%-%-[^\n]*%s*()", stop) or stop)
    end
  end
  return names
end

---Adds the statement that hands the locals over, and keeps the numbers of the lines.
---@param source string
---@return string source as it was, if it has no locals or no room for the statement
function locals.expose(source)
  local entries = {}
  for i, each in ipairs(candidates(source)) do
    if each == "_ENV" then return source end
    entries[i] = ("%s = function() return %s end"):format(each, each)
  end
  if not entries[1] then return source end
  local handover = (';("")[%q] { %s };'):format(locals.KEY, table.concat(entries, ", "))
  local exposed = source .. "\n" .. handover
  if load(exposed, "", "t") then return exposed end
  if not load(source, "", "t") then return source end
  -- It may end in a return: the last one in whose place any statement could stand.
  local returns = {}
  for at in source:gmatch "()%f[%w_]return%f[^%w_]" do
    returns[#returns + 1] = at
  end
  for i = #returns, math.max(1, #returns - MOST_RETURNS), -1 do
    local before = source:sub(1, returns[i] - 1)
    if load(before .. "\ndo end") then
      exposed = before .. handover .. source:sub(returns[i])
      return load(exposed) and exposed or source
    end
  end
  return source
end

---Compiles code, which must be valid by itself, so that it shares the locals that it names.
---@param code string
---@param globals table
---@param more table<string, function> getters that yield to the scene's names
---@return function
function locals.bind(code, globals, more)
  local getters, head, constants = {}, {}, {}
  for name in code:gmatch "[%a_][%w_]*" do
    local getter = locals.getters[name] or rawget(globals, name) == nil and more[name]
    if getter and not getters[name] then
      getters[name], head[#head + 1] = getter, ("local %s;"):format(name)
      if not debug.getupvalue(getter, 1) then
        constants[name], head[#head] = getter(), ("local %s <const> = (...).%s;"):format(name, name)
      end
    end
  end
  local source = table.concat(head) .. "return function(...) " .. code .. "\nend"
  local outer, why = load(source, "=console", "t", globals)
  local chunk = (outer or error(why, 0))(constants)
  for i = 1, debug.getinfo(chunk, "u").nups do
    local getter = getters[debug.getupvalue(chunk, i)]
    if getter and debug.getupvalue(getter, 1) then debug.upvaluejoin(chunk, i, getter, 1) end
  end
  return chunk
end

return locals
