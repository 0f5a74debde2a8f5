-- To-be-closed variables, which Lua has from 5.4 on, and its integer variables.
local ph = require "porthole"

pcall(function()
  local _ <close> = ph.span(nil, "Load", "Level", "Level 2")
  error("no such level", 0)
end)
pcall(function()
  local _ <close> = ph.report(nil, "Save", "Write", "Slot 4")
  error("disk full", 0)
end)
do
  local _ <close> = ph.stage(nil, "script")
  local _ <close> = ph.zone("scoped")
  local _ <close> = ph.log_scope()
  local _ <close> = ph.provider { gather = error }
  ph.log(ph.GAME, "info", "inside")
end
ph.zone("after"):finish()
ph.log(ph.GAME, "info", "outside")
assert(#ph.read_providers() == 0)
assert(math.type(ph.variable { name = "lives", default = 3 }:get()) == "integer")
assert(math.type(ph.variable { name = "speed", default = 3.0 }:get()) == "float")
print("done")
