-- Test cases inside a scene. They run in order after it has loaded, and share its world; the
-- particles of each case are removed before the next.
local test = {}
local cases = {}

function test.case(name, body) cases[#cases + 1] = { name = name, body = body } end

function test.run()
  for _, case in ipairs(cases) do
    local passed, why = pcall(case.body)
    print(passed and "ok " .. case.name or ("not ok %s\n  %s"):format(case.name, why))
    for _, group in pairs(mote.groups) do
      group.emitters = {}
      group:clear()
    end
  end
end

function test.near(what, got, want, tolerance)
  if type(got) ~= "number" or got ~= got or math.abs(got - want) > tolerance then
    error(("%s: got %s, want %.15g within %g"):format(what, got, want, tolerance), 2)
  end
end

function test.equal(what, got, want)
  if got ~= want then error(("%s: got %s, want %s"):format(what, got, want), 2) end
end

function test.that(what, holds)
  if not holds then error(what .. ": does not hold", 2) end
end

-- The error must hold each of the texts, and begin with a place outside Mote's own Lua.
function test.fails(body, ...)
  local passed, why = pcall(body)
  if passed then error("expected an error", 2) end
  for _, text in ipairs { ... } do
    if not why:find(text, 1, true) then error(("expected %q in the error: %s"):format(text, why), 2) end
  end
  if not why:find "^[^%[\n]+%.lua:%d+: " then error("the error has no place in the scene: " .. why, 2) end
end

return test
