-- help(x): the annotations in Mote's own Lua, as text for a reader.
local annotations = require "mote.console.annotations"
local core = require "mote.core"
local environment = require "mote.environment"
local errors = require "mote.errors"
local object = require "mote.object"
local order = require "mote.order"

local help = {}

local classes = annotations.classes

local OVERVIEW = [[
Type Lua. An expression prints its value, and unfinished input goes on in the next line.
The scene's globals and top-level locals are here, and `selected` is the picked particle.

  help(mote)             all of the API        mote.step(n)    take n steps
  help(mote.emitter)     one function          mote.pause()    stop the clock
  help(g), help(p)       a group, a particle   mote.reset()    start again
  help "bounce"          an option or a field  mote.undo()     take that back]]

---@param out string[]
---@param field Field
local function add_field(out, field)
  local head = field.is_method and (":%s(%s"):format(field.name, field.type:match "^fun%([^,)]*,? ?(.*)")
    or ("%-14s %s"):format(field.name, field.type)
  out[#out + 1] = ("  %s%s"):format(head:gsub("mote%.", ""), field.text ~= "" and "  -- " .. field.text or "")
end

---@param out string[]
---@param types string a text that names classes
local function add_classes(out, types)
  for _, field in ipairs(annotations.fields(types)) do
    add_field(out, field)
  end
end

---@param name string
---@param value any
---@return string[]
local function about_function(name, value)
  local text, tags = annotations.comment(name, value)
  local arguments, results, details, types = {}, {}, {}, ""
  for _, tag in ipairs(tags) do
    local argument, rest = tag:match "^param (%S+) (.*)"
    local kind, words = annotations.split_type(rest or tag:match "^return (.*)" or "")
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
  if arguments[1] == "options" then add_classes(out, types) end
  add_classes(out, typed and typed:match "^%(options: ([^)]*)" or "")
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
    local summary = table.concat((annotations.comment(key, value)), " "):gsub("([.:]) .*", "."):gsub("`", "")
    if is_namespace(value) then summary = ("See help(%s.%s)."):format(name, key) end
    out[#out + 1] = ("  %-14s %s"):format(key, summary):gsub(" +$", "")
  end
  add_classes(out, name)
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
  add_classes(out, name)
  return out
end

---@param kind Kind one that has methods
---@return string
local function class_of(kind) return "mote." .. kind.name:gsub("^.", string.upper) end

---@param class string
---@param name string
---@return string[]
local function about_method(class, name)
  local out = { "in " .. class }
  for _, field in ipairs(annotations.fields(class)) do
    if field.name == name then add_field(out, field) end
  end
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
  local state, method = object.state(topic), object.methods[topic]
  if state and next(state.kind.methods) then return about_class(class_of(state.kind)) end
  if state then return about_word("mote." .. state.kind.name) end
  if method then return about_method(class_of(method.kind), method.name) end
  return { ("There is no help on %s. Try help()."):format(errors.show(topic)) }
end

---@param ... any a function, an object or a particle, or a name
function help.print(...)
  core.write((select("#", ...) == 0 and OVERVIEW or table.concat(about((...)), "\n")) .. "\n")
end

return help
