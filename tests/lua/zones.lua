-- Zones with errors and yields in them.
local ph = require "porthole"
local early_pcall = pcall
ph.thread_name("Script")
assert(ph.start {})
print(ph.url())
print(ph.session_path())
assert(pcall == early_pcall, "a script without zones keeps its own pcall")

local function leaf(name) ph.zone_end(ph.zone_begin(name)) end
local function fail()
  ph.zone_begin("failing")
  error("broken", 0)
end

local OUTER = ph.zone_id("outer", ph.GREEN) -- the id
local outer = ph.zone_begin(OUTER)
ph.zone_text("plain")
ph.zone_number(2.5)
ph.zone_object(ph.obj(nil, 7))
assert(select(2, pcall(fail)) == "broken")
leaf("after pcall")
assert(select(2, xpcall(fail, string.upper)) == "BROKEN")
leaf("after xpcall")

local function job(name)
  local zone = ph.zone_begin("job")
  assert(coroutine.yield(nil, 2) == "go on")
  leaf(name)
  ph.zone_end(zone)
end
local first, second = coroutine.create(job), coroutine.wrap(job)
assert(select("#", coroutine.resume(first, "in first")) == 3)
assert(select(2, second("in second")) == 2)
leaf("between")
ph.zone_end(outer)
assert(coroutine.resume(first, "go on"))
second("go on")
assert(not coroutine.resume(first))
assert(select(2, pcall(coroutine.wrap(fail))):find("broken$"))
leaf("after wrap")
pcall(function()
  ph.stage(nil, "failing stage")
  fail()
end)
leaf("after stage")

-- Errors that are caught out of the module's sight end with the zone around them, or after a whole frame.
local around = ph.zone_begin("around")
early_pcall(fail)
ph.zone_end(around)
ph.zone_end(around)
early_pcall(fail)
ph.tick()
ph.tick()
local frame = ph.zone("holds a tick")
ph.tick()
leaf("after the tick")
frame:finish()

ph.set_switch("profile", false)
local unseen = ph.zone_begin("switched off")
ph.set_switch("profile", true)
leaf("switched on")
ph.zone_end(unseen)
ph.tick()
