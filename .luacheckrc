std = "lua54"
max_line_length = 120
-- An annotation cannot be wrapped.
max_comment_line_length = 140

-- Scenes have the global `mote`, and some functions that Lua 5.4 dropped.
stds.scene = {
  globals = { "mote" },
  read_globals = { math = { fields = { "pow", "sinh", "cosh", "tanh", "log10" } } },
}
-- They spell out a rule's whole signature, as in function(p, t).
files["examples"] = { std = "+scene", unused_args = false }
files["tests"] = { std = "+scene", unused_args = false }
-- Declarations have no bodies, so their arguments are unused.
files["lua/types"] = { unused_args = false }
