-- Custom shapes, matrices, attachments, the write trace and the like. The host ticks once more after it.
local ph = require "porthole"
local bot = ph.obj(nil, 3)

local kept
local function dot(pen) pen:draw("point", { 1, 2, 3 }) end
ph.draw(bot, function(pen)
  kept = pen
  pen:draw(dot, { matrix = { 2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 10, 20, 30, 1 } })
end, { lasting = 2 })
assert(select(2, pcall(kept.draw, kept, dot)):find("only until the callback"))
assert(select(2, pcall(ph.draw, bot, function(pen) pen:draw(function() error("deep") end) end)):find("deep"))
local provider = ph.provider { gather = function(snapshot) snapshot:shape("Bad", function() error("in a row") end) end }
assert(ph.read_snapshot_text(provider):find("Script error: .*in a row"))

assert(ph.attach { where = bot, name = "slot.sav", data = "a\0b", source = "Save.Disk" })
assert(select(2, ph.attach { data = ("x"):rep((16 << 20) + 1) }):find("16 MiB"))
assert(ph.was_seen("source", "Save") and not ph.was_seen("channel", "Door"))
ph.mark_seen("channel", "Door.Open")
assert(ph.was_seen("channel", "Door"))

local lives = ph.variable { name = "lives", default = 3, min = 0, max = 9 }
assert(lives:set(5) and select(2, lives:set(10)):find("from 0 to 9") and lives:get() == 5)

ph.set_switch("timeline", false)
assert(not ph.recording())
ph.set_switch("timeline", true)

local _ <close> = ph.stage(nil, "script")
ph.wrote(bot, "health", 80)
ph.wrote(bot, "health", 62.5)
ph.wrote(bot, "alive", true)
print("done")
