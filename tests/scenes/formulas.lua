-- also: --no-compile
local test = require "lib.test"
mote.scene { space = "3d", dt = 0.01 }
local P = mote.params { k = 3, E = 7, whole = 4 }
local group = mote.group { fields = { charge = 5, sin = 0.5 } }

local function value(source)
  if #group == 0 then group:add { position = { 2, 3, -4 }, velocity = { 1, 2, 2 } } end
  return group:sum(source)
end

local function values(cases)
  for source, want in pairs(cases) do
    test.near(source, value(source), want, 1e-12)
  end
end

test.case(
  "operators bind as in mathematics",
  function()
    values {
      ["-x^2"] = -4,
      ["2^3^2"] = 512,
      ["x**-1"] = 0.5,
      ["1 - 2 - 3"] = -4,
      ["12 / x / y"] = 2,
      ["-7 % 3"] = 2,
      ["2 + 3 * 4"] = 14,
      ["+x - -y"] = 5,
      [""] = 0,
      [".5 + 1."] = 1.5,
      ["1.5e-3x"] = 0.003,
      ["--x"] = 2,
    }
  end
)

test.case(
  "products may be implicit",
  function()
    values {
      ["2x y"] = 12,
      ["3(z-1)"] = -15,
      ["x(1-x)"] = -2,
      ["(x)(y)"] = 6,
      ["2pi x"] = 4 * math.pi,
      ["2x^2"] = 8,
      ["x^2y"] = 12,
      ["2e"] = 2 * math.exp(1),
      ["k cos(0)"] = 3,
      ["(1/2)x"] = 1,
      ["1/(2x)"] = 0.25,
    }
  end
)

test.case(
  "truths and numbers mix",
  function()
    values {
      ["x == 2 && y != 3.001"] = 1,
      ["x == 2.001 || !(y > 0)"] = 0,
      ["not x ~= 2 and z <= -4"] = 1,
      ["5(x >= 2)"] = 5,
      ["1 < x < 3"] = 1,
      ["3 > x > 2"] = 0,
      ["x and 0"] = 0,
      ["pinned"] = 0,
    }
  end
)

test.case(
  "every function gives its value",
  function()
    values {
      ["cos(1)"] = math.cos(1),
      ["tan(1)"] = math.tan(1),
      ["asin(.5)"] = math.pi / 6,
      ["acos(.5)"] = math.pi / 3,
      ["atan(1)"] = math.pi / 4,
      ["atan2(1, -1)"] = 0.75 * math.pi,
      ["asinh(sinh(x))"] = 2,
      ["acosh(cosh(x))"] = 2,
      ["atanh(tanh(1/x))"] = 0.5,
      ["sinh(x) + cosh(x) - exp(x)"] = 0,
      ["log1p(expm1(x))"] = 2,
      ["ln(e) + log(e^2)"] = 3,
      ["log2(4x) + log10(500x) + log(81, y)"] = 10,
      ["sqrt(x) - sqrt2"] = 0,
      ["cbrt(2z)"] = -2,
      ["pow(x, y)"] = 8,
      ["abs(z) + sign(z) + sign(0)"] = 3,
      ["floor(-x/4)"] = -1,
      ["ceil(x/4)"] = 1,
      ["trunc(z/3)"] = -1,
      ["round(-2.5) + round(x/4)"] = -1,
      ["round(0.49999999999999994)"] = 0,
      ["clamp(z, -1, 1)"] = -1,
      ["lerp(x, y, .25)"] = 2.25,
      ["min(x, y, z) + max(x)"] = -2,
      ["hypot(vx, vy, vz) - v"] = 0,
      ["noise(x, y)"] = mote.noise(2, 3),
      ["0 <= random() < 1"] = 1,
      ["5 <= random(5, 6) < 6"] = 1,
    }
  end
)

test.case("the scene's names come first, and built-in ones ignore case", function()
  values { ["E"] = 7, ["e"] = math.exp(1), ["charge"] = 5, ["sin(x)"] = 1, ["SIN(PI/2) + X"] = 3 }
  P.k = 4
  values { ["k x"] = 8, ["whole^40 / 2^80"] = 1, ["1 / (whole - 4) > 1e300"] = 1 }
end)

test.case(
  "signs pasted from a document are understood",
  function()
    values {
      ["2π·x"] = 4 * math.pi,
      ["x² × y³"] = 108,
      ["−x\u{A0}+\u{A0}y"] = 1,
      ["x⁻¹"] = 0.5,
      ["y ÷ x ≥ 1.5"] = 1,
    }
  end
)

test.case("a mistake gets a caret", function()
  for source, expected in pairs {
    ["1/2x"] = "add parentheses\n  1/2x\n     ^",
    ["x + sine(t)"] = '"sine" (did you mean "sin"?)\n  x + sine(t)\n      ^',
    ["π × ?"] = 'unexpected "?"\n  π × ?\n      ^',
    ["(x"] = 'ends where ")"',
    ["x +"] = "ends where a value",
    ["2 3"] = "expected an operator",
    ["cos x"] = "needs parentheses",
    ["atan2(1)"] = "takes 2 values, not 1",
    ["1,5x"] = "decimal comma",
    ["cos(1,5)"] = "decimal comma",
    ["“x”"] = "curly quotes",
    ["x = 1"] = '"=="',
    ["xy"] = '"x y"',
    ["1e999"] = "too large",
    ["P.k"] = "by its name alone",
    ["x) os.exit("] = "unexpected",
  } do
    test.fails(function() value(source) end, expected)
  end
  local passed, why = pcall(value, ("("):rep(100000))
  test.that("deep nesting is refused briefly", not passed and why:find "nested more than" and #why < 400)
  test.near("a long flat sum is fine", value(("x + "):rep(2000) .. "1"), 4001, 0)
end)

test.case("formulas serve as conditions and assignments", function()
  group:spawn(10, { init = function(p, i) p.x = i end })
  group:set({ x = "y + 100", y = "x", color = "red" }, "x > 7")
  test.equal("selected", #group:select "x == 100 and y > 7 and green == 0", 3)
  test.fails(function() group:set { mass = "x - 5" } end, "mass must be")
  test.equal("a refused assignment writes nothing", group:max "mass", 1)
end)
