-- Characters that text from a web page or a word processor brings, and that Lua names only by
-- their first byte.
local lookalike = {}

local NAMES = {
  ["\u{a0}"] = "a non-breaking space",
  ["\u{200b}"] = "an invisible space",
  ["\u{feff}"] = "an invisible space",
  ["\u{2018}"] = "a curly quote",
  ["\u{2019}"] = "a curly quote",
  ["\u{201c}"] = "a curly quote",
  ["\u{201d}"] = "a curly quote",
  ["\u{2013}"] = "a dash that only looks like -",
  ["\u{2014}"] = "a dash that only looks like -",
  ["\u{2212}"] = "a minus sign that only looks like -",
}

---What to add to a syntax error's message; often nothing.
---@param source string
---@param message? string
---@return string
function lookalike.explain(source, message)
  local number, byte = (message or ""):match ":(%d+): .*'<\\(%d+)>'$"
  if not byte or tonumber(byte) < 0xc2 then return "" end
  local start, tries = 1, 0
  for _ = 2, tonumber(number) do
    start = (source:find("\n", start, true) or #source) + 1
  end
  -- The same byte may come earlier in a string, so the one that counts is found by trial.
  for char, after in
    source:sub(start):gmatch("(" .. string.char(math.floor(tonumber(byte) or 0)) .. "[\x80-\xbf]*)()")
  do
    local _, why = load(source:sub(1, start + after - 2), "=", "t")
    if why and why:find "'<\\%d+>'$" then
      return (" (that is %s; retype it in plain ASCII)"):format(NAMES[char] or '"' .. char .. '"')
    end
    tries = tries + 1
    if tries == 50 then break end
  end
  return ""
end

return lookalike
