-- Prints a line for each of a range of seeds: the seed, a digest of what its rule did, the rule's
-- error if any, and why it was interpreted if it was. --set show=1 prints the rules too.
local generate = require "generate"
local trial = require "trial"

local P = mote.params { first = 1, last = 100, show = 0 }

local function try(seed)
  math.randomseed(seed)
  local role = trial.ROLES[seed % #trial.ROLES + 1]
  local source = generate(math.random, role)
  if P.show == 1 then print(source) end
  local digest, why, failure = trial.run(source, role, seed % 32 == 0 and 135 or 11, 4)
  print(seed, digest, (failure or ""):gsub("%s+", " "), why or "")
end

function Run() -- luacheck: globals Run
  for seed = math.tointeger(P.first), P.last do
    try(seed)
  end
end
