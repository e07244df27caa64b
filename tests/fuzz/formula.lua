-- The scene of formula.c.
-- luacheck: globals Try
mote.params { k = 2 }
local group = mote.group { fields = { charge = 1 } }
group:add { position = { 1.5, -2 }, velocity = { 3, 4 } }

function Try(text)
  for _, method in ipairs { "sum", "select" } do
    local passed, why = pcall(group[method], group, text)
    assert(passed or why:find "\n *%^$" or why:find "not a number %(NaN%)" or why:find "too complicated", why)
  end
end
