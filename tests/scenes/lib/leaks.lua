-- A property of walls: whatever they are, and however fast the particles, none gets through.
local leaks = {}
local deflector = mote.deflector

local function between(low, high) return low + (high - low) * math.random() end
local function pick(...) return (select(math.random(select("#", ...)), ...)) end

local function distance(a, b)
  return math.sqrt((a[1] - b[1]) ^ 2 + (a[2] - b[2]) ^ 2 + ((a[3] or 0) - (b[3] or 0)) ^ 2)
end

local function is_in_polygon(points, x, y)
  local inside = false
  for i, a in ipairs(points) do
    local b = points[i % #points + 1]
    if (a[2] > y) ~= (b[2] > y) and x < a[1] + (y - a[2]) / (b[2] - a[2]) * (b[1] - a[1]) then
      inside = not inside
    end
  end
  return inside
end

-- Each shape gives a wall about `size` large, and how far a particle is on its wrong side.
local function box(site, center, size, keep)
  local min, max = {}, {}
  for axis = 1, site.dimensions do
    min[axis], max[axis] = center[axis] - size * between(0.7, 1), center[axis] + size * between(0.7, 1)
  end
  local wall = deflector.box(site.options { min = min, max = max, keep = keep })
  return wall,
    function(at, radius)
      local low, high, most, squares = wall.min, wall.max, -math.huge, 0
      for axis = 1, site.dimensions do
        local beyond = math.max(low[axis] - at[axis], at[axis] - high[axis])
        most, squares = math.max(most, beyond), squares + math.max(beyond, 0) ^ 2
      end
      return keep == "inside" and most + radius or radius - (most > 0 and math.sqrt(squares) or most)
    end
end

local function ball(site, center, size, keep)
  local wall = deflector.sphere(site.options { center = center, radius = size, keep = keep })
  return wall,
    function(at, radius) return (distance(at, wall.center) - size) * (keep == "inside" and 1 or -1) + radius end
end

local function star(site, center, size, keep)
  local points, count = {}, math.random(6, 12)
  for i = 1, count do
    local angle, reach = 2 * math.pi * (i + between(0, 0.5)) / count, size * between(0.6, 1.7)
    points[i] = { center[1] + reach * math.cos(angle), center[2] + reach * math.sin(angle) }
  end
  local wall = deflector.polyline(site.options { points = points, closed = true })
  return wall,
    function(at) return is_in_polygon(wall.points, at[1], at[2]) == (keep == "inside") and 0 or math.huge end
end

local function plane(site, center, size)
  local point, normal = {}, site.vector(1)
  local length = distance(normal, { 0, 0, 0 })
  for axis = 1, site.dimensions do
    point[axis] = center[axis] - normal[axis] / length * size
  end
  local wall = deflector.plane(site.options { point = point, normal = normal })
  return wall,
    function(at, radius)
      local height, on = 0, wall.point
      for axis = 1, site.dimensions do
        height = height + (at[axis] - on[axis]) * normal[axis] / length
      end
      return radius - height
    end
end

-- An enclosure with obstacles in it, which may overlap it and each other but not its middle.
local function build(site, center, size)
  local walls, depths = {}, {}
  local function add(wall, depth)
    walls[#walls + 1], depths[#depths + 1] = wall, depth
  end
  local function shape() return site.dimensions == 2 and pick(box, ball, star, star) or pick(box, ball) end
  add(shape()(site, center, size, "inside"))
  for _ = 1, math.random(0, 4) do
    local way, at = site.vector(1), {}
    for axis = 1, site.dimensions do
      at[axis] = center[axis] + way[axis] / distance(way, { 0, 0, 0 }) * size * 0.6
    end
    add(shape()(site, at, size * between(0.05, 0.25), "outside"))
  end
  for _ = 1, math.random(0, 2) do
    add(plane(site, center, size * between(0.3, 0.9)))
  end
  return walls, depths
end

function leaks.try(dimensions, seed)
  math.randomseed(seed)
  local size, site = 10 ^ between(-2, 3), { dimensions = dimensions }
  function site.vector(reach)
    return {
      between(-reach, reach),
      between(-reach, reach),
      dimensions == 3 and between(-reach, reach) or nil,
    }
  end
  local velocity, bounce = site.vector(size * pick(0, 0, 1, 30)), pick(false, false, 0, 1)
  function site.options(options)
    options.velocity, options.bounce, options.friction =
      velocity, bounce or pick(0, 0.3, 0.8, 1), pick(0, 0, 0.2, 2)
    return options
  end
  local center, radius = site.vector(size * pick(0, 3, 100)), size * pick(0, 0, 0.001, 0.05)
  local walls, depths = build(site, center, size)
  local function wavy(p, t) return size * 30 * math.sin(5 * t + p.y / size), size * 9 end
  local group = mote.group {
    name = "trial " .. seed,
    radius = radius,
    integrator = pick("euler", "verlet", "rk4"),
    gravity = site.vector(size * pick(0, 10, 100, 1e4)),
    forces = pick({}, {}, { wavy }, { mote.force.lorentz { magnetic = { 0, 0, pick(3, 300) } } }),
    deflectors = walls,
  }
  for _ = 1, 12 do
    group:add { position = center, speed = size * 10 ^ pick(between(-1, 2), between(-1, 2), between(2, 12)) }
  end
  for step = 1, 40 do
    mote.step()
    for p in group:each() do
      for i, depth in ipairs(depths) do
        local wrong = depth({ p.x, p.y, p.z }, radius)
        if wrong > 1e-7 * size then
          error(
            ("seed %d, step %d: %g sizes into %s, at speed %g"):format(
              seed,
              step,
              wrong / size,
              walls[i],
              p.v
            )
          )
        end
      end
    end
  end
  group:clear()
  group.deflectors = {}
end

return leaks
