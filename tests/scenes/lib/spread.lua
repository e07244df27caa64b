-- Statistical checks. Seeds are fixed, and the bounds are those that chance passes 999 times in 1000.
local spread = {}

function spread.sample(spec, count)
  local group = mote.group {}
  group:spawn(count or 4000, spec)
  return group
end

-- Kolmogorov and Smirnov's test that a function of the particles is even between 0 and 1.
function spread.is_even(what, group, share)
  local shares = {}
  for p in group:each() do
    shares[#shares + 1] = share(p)
  end
  table.sort(shares)
  for i, value in ipairs(shares) do
    local distance = math.abs(value - (i - 0.5) / #shares)
    if value < -1e-12 or value > 1 + 1e-12 or distance > 1.95 / math.sqrt(#shares) then
      error(("%s: %g is at rank %d of %d"):format(what, value, i, #shares), 2)
    end
  end
end

return spread
