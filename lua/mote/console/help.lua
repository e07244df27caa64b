-- help(x): the annotations in Mote's own Lua, as text for a reader.
local core = require "mote.core"
local environment = require "mote.environment"
local errors = require "mote.errors"
local object = require "mote.object"
local order = require "mote.order"

local help = {}

local OVERVIEW = [[
Type Lua. An expression prints its value, and unfinished input goes on in the next line.
The scene's globals and top-level locals are here, and `selected` is the picked particle.

  help(mote)             all of the API        mote.step(n)    take n steps
  help(mote.emitter)     one function          mote.pause()    stop the clock
  help(g), help(p)       a group, a particle   mote.reset()    start again
  help "bounce"          an option or a field  mote.undo()     take that back]]

---@class Field
---@field name string
---@field type string
---@field text string

---@class Class
---@field name string
---@field parents string
---@field text string[]
---@field fields Field[]

---The lines of each module.
---@type table<string, string[]>
local modules = {}
---@type table<string, Class>
local classes = {}

---Splits "{ a: number }|nil and words" after the type.
---@param text string
---@return string type
---@return string words
local function split_type(text)
  local depth = 0
  for at, char in text:gmatch "()([][(){}<> ])" do
    depth = depth + (char:find "[[({<]" and 1 or char ~= " " and -1 or 0)
    if char == " " and depth <= 0 and not text:find("^[:,]", at - 1) then
      return text:sub(1, at - 1), text:sub(at + 1)
    end
  end
  return text, ""
end

---@param lines string[]
---@param number integer of the line below the comment
---@return string[] text
---@return string[] tags without their @
local function comment_above(lines, number)
  local text, tags = {}, {}
  for i = number - 1, 1, -1 do
    local line = lines[i]:match "^%s*%-%-%-(.*)"
    if not line then break end
    table.insert(line:find "^@" and tags or text, 1, (line:gsub("^@", "")))
  end
  return text, tags
end

for name, source in order.pairs(core.embedded_sources()) do
  local lines, class = {}, nil
  modules[name] = lines
  for line in source:gmatch "(.-)\n" do
    lines[#lines + 1] = line
    local class_name, parents = line:match "^%-%-%-@class (mote[%w_.]*):?(.*)"
    local field, rest = line:match "^%-%-%-@field ([%w_]+)%?? (.*)"
    if class_name then
      class = classes[class_name] or { name = class_name, parents = "", fields = {} }
      class.text, class.parents = comment_above(lines, #lines), class.parents .. parents
      classes[class_name] = class
    elseif field and class then
      local kind, text = split_type(rest)
      table.insert(class.fields, { name = field, type = kind, text = text })
    elseif not line:find "^%-%-%-" then
      class = nil
    end
  end
end

---@param out string[]
---@param field Field
local function add_field(out, field)
  local arguments = field.type:match "^fun%([%w_]+: mote%.[GP][%a]+,? ?(.*)"
  local is_method = arguments and field.type:find "^fun%(g:" or field.name == "kill"
  local head = is_method and (":%s(%s"):format(field.name, arguments)
    or ("%-14s %s"):format(field.name, field.type)
  out[#out + 1] = ("  %s%s"):format(head:gsub("mote%.", ""), field.text ~= "" and "  -- " .. field.text or "")
end

---Adds the fields of each class that the text names, and of their parents.
---@param out string[]
---@param types string
---@param seen table<Class|string, boolean>
local function add_classes(out, types, seen)
  for name in types:gmatch "mote[%w_.]*" do
    local class = classes[name]
    if class and not seen[class] then
      seen[class] = true
      for _, field in ipairs(class.fields) do
        if not seen[field.name] then add_field(out, field) end
        seen[field.name] = true
      end
      add_classes(out, class.parents, seen)
    end
  end
end

---@param pattern string
---@param names string[] of the modules to search
---@return string[]? lines
---@return integer number
local function find_line(pattern, names)
  for _, name in ipairs(names) do
    for number, line in ipairs(modules[name]) do
      if line:find(pattern) then return modules[name], number end
    end
  end
  return nil, 0
end

---The comment above a function's definition, or else above its entry in a table.
---@param name string
---@param value any
---@return string[] text
---@return string[] tags
local function find_comment(name, value)
  if getmetatable(value) == "params" then value = require("mote.params").declare end
  if type(value) == "function" then
    local inner = debug.getinfo(value, "S").what == "C" and select(2, debug.getupvalue(value, 1))
    local info = debug.getinfo(type(inner) == "function" and inner or value, "S")
    local lines = modules[info.source:match "^=%[(.*)%]$"]
    if lines and lines[info.linedefined]:find "^function" then
      return comment_above(lines, info.linedefined)
    end
  end
  local word = name:match "[%w_]*$"
  local lines, number = find_line("^  " .. word .. " = ", { "mote" })
  local source = lines and lines[number]:match "= ([%w_]+%.[%w_]+),$"
  if not lines or (source and not lines[number - 1]:find "^%s*%-%-%-") then
    lines, number =
      find_line("^" .. (source or "api." .. word):gsub("%.", "%%.") .. " = ", order.keys(modules))
  end
  return comment_above(lines or {}, number)
end

---@param name string
---@param value any
---@return string[]
local function about_function(name, value)
  local text, tags = find_comment(name, value)
  local arguments, results, details, types = {}, {}, {}, ""
  for _, tag in ipairs(tags) do
    local argument, rest = tag:match "^param (%S+) (.*)"
    local kind, words = split_type(rest or tag:match "^return (.*)" or "")
    if argument then
      arguments[#arguments + 1], types = argument, types .. " " .. kind
      add_field(details, { name = argument, type = kind, text = words })
      if classes[kind] and argument == "options" then details[#details] = nil end
    elseif kind ~= "" then
      results[#results + 1] = kind
    end
  end
  local head = ("%s(%s)%s"):format(name, table.concat(arguments, ", "), results[1] and ": " or "")
  local typed = (tags[1] or ""):match "^type fun(.*)"
  local out = { typed and name .. typed or head .. table.concat(results, ", "), table.unpack(text) }
  table.move(details, 1, #details, #out + 1, out)
  if arguments[1] == "options" then add_classes(out, types, {}) end
  add_classes(out, typed and typed:match "^%(options: ([^)]*)" or "", {})
  return out
end

---@param value any
---@return boolean
local function is_namespace(value)
  local tag = getmetatable(value)
  return type(value) == "table" and type(tag) == "string" and tag:find "^mote" ~= nil
end

---Everything that can be reached from `mote`, by its full name.
---@type table<string, any>
local api = {}

---@param name string
---@param value any
local function list_api(name, value)
  api[name] = value
  for key, entry in pairs(is_namespace(value) and value or {}) do
    list_api(name .. "." .. key, entry)
  end
end

list_api("mote", environment.loaded.mote)

---@param name string
---@param namespace table
---@return string[]
local function about_namespace(name, namespace)
  local out = { name }
  for key, value in pairs(namespace) do
    local summary = table.concat((find_comment(key, value)), " "):gsub("([.:]) .*", "."):gsub("`", "")
    if is_namespace(value) then summary = ("See help(%s.%s)."):format(name, key) end
    out[#out + 1] = ("  %-14s %s"):format(key, summary):gsub(" +$", "")
  end
  add_classes(out, name, {})
  return out
end

---@param word string
---@return string[]
local function about_word(word)
  local out, known = {}, {}
  for name, value in order.pairs(api) do
    known[name:match "[^.]*$"] = true
    if name == word or name:sub(-#word - 1) == "." .. word then
      local lines = is_namespace(value) and about_namespace(name, value) or about_function(name, value)
      if type(value) ~= "function" and not is_namespace(value) then lines[1] = name end
      table.move(lines, 1, #lines, #out + 1, out)
    end
  end
  for name, class in order.pairs(api[word] == nil and classes or {}) do
    for _, field in ipairs(class.fields) do
      known[field.name] = true
      if field.name == word:gsub("^mote%.", "") then
        out[#out + 1] = "in " .. name
        add_field(out, field)
      end
    end
  end
  return out[1] and out
    or { ("There is no help on %s%s."):format(errors.show(word), errors.suggest(word, known)) }
end

---@param name string
---@return string[]
local function about_class(name)
  local out = { name, table.unpack(classes[name].text) }
  add_classes(out, name, {})
  return out
end

---@param topic any
---@return string[]
local function about(topic)
  if type(topic) == "string" then
    return classes[topic] and topic:find "%u" and about_class(topic) or about_word(topic)
  end
  if getmetatable(topic) == "particle" then return about_class "mote.Particle" end
  for name, value in order.pairs(api) do
    if rawequal(value, topic) and not object.state(topic) then return about_word(name) end
  end
  local state = object.state(topic)
  if state and state.kind.name == "group" then return about_class "mote.Group" end
  if state then return about_word("mote." .. state.kind.name) end
  for _, group in ipairs(require("mote.registry").all) do
    for name, method in next, group.kind.exported do
      if method == topic then return about_word(name) end
    end
  end
  return { ("There is no help on %s. Try help()."):format(errors.show(topic)) }
end

---@param ... any a function, an object or a particle, or a name
function help.print(...)
  core.write((select("#", ...) == 0 and OVERVIEW or table.concat(about((...)), "\n")) .. "\n")
end

return help
