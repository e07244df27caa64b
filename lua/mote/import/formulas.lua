-- Particle Simulator's formulas are blind to case and read 1/2x as 1/2*x. These are rewritten so
-- that they mean the same here.
local formula = require "mote.formula"
local functions = require "mote.formula.functions"
local lexer = require "mote.formula.lexer"

local formulas = {}

---@param token Token
---@return boolean
local function ends_value(token)
  return token.kind == "number"
    or token.kind == ")"
    or (token.kind == "name" and not functions.ALL[token.text])
end

---@param text string
---@param label string
---@return string
function formulas.rewrite(text, label)
  local source = text:lower():gsub("%f[%w]math%.", ""):match "^%s*(.-)%s*$"
  local tokens, parts, copied = lexer.tokens(source, label), {}, 0
  for i = 2, #tokens do
    local before, token = tokens[i - 1], tokens[i]
    local begins_value = token.kind == "name"
      or token.kind == "("
      or (token.kind == "number" and before.kind ~= "number")
    if begins_value and ends_value(before) then
      parts[#parts + 1], copied = source:sub(copied + 1, before.at + #before.text - 1) .. "*", token.at - 1
    end
  end
  source = table.concat(parts) .. source:sub(copied + 1)
  formula.parse(source, label, {})
  return source
end

return formulas
