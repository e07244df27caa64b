-- Evaluates a line of Lua among the scene's globals.
local environment = require "mote.environment"

local console = {}

---Prints the values of an expression; runs anything else as statements.
---@param code string
function console.evaluate(code)
  local chunk, why = load("return " .. code, "=console", "t", environment.globals)
  if not chunk then
    chunk, why = load(code, "=console", "t", environment.globals)
  end
  if not chunk then error(why, 0) end
  local results = table.pack(chunk())
  if results.n > 0 then print(table.unpack(results, 1, results.n)) end
end

return console
