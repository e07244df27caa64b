-- The scene of compiler.c. To see the rule behind a line Try '…' that it prints, run this with
-- --eval "Source '…'".
-- luacheck: globals Source Try
local generate = require "generate"
local trial = require "trial"

function Source(hex)
  local next_byte = hex:gmatch "%x%x"
  local function pick(count) return tonumber(next_byte() or "0", 16) % count + 1 end
  local role = trial.ROLES[pick(#trial.ROLES)]
  return generate(pick, role), role
end

function Try(hex)
  local source, role = Source(hex)
  local digest, _, failure = trial.run(source, role, 6, 3)
  error(("outcome: %s %s"):format(digest, failure), 0)
end
