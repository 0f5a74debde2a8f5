-- Tracked tables, whose fields come, go and change type. With an argument, frame 2 goes differently.
local ph = require "porthole"
assert(ph.start { when_full = "wait" })
print(ph.url())
print(ph.session_path())

local position = setmetatable({ x = 1, y = 2 }, { __eq = error, __index = error })
local hero = { hp = 10, state = "idle", alive = true, pos = position, think = print }
local bats = { { hp = 1, secret = 5 }, { hp = 2, secret = 6 } }
assert(ph.track(ph.obj(nil, 7), "Hero", hero, { editable = true }).object == 7)
for id, bat in ipairs(bats) do ph.track(ph.obj(nil, id), "Bat", bat, { fields = { "hp" } }) end
assert(select(2, ph.track(nil, "Hero", hero)):find("already") and ph.ref_of(hero).object == 7)

local function frame(name, change)
  local stage = ph.stage(nil, name)
  change()
  stage:finish()
  ph.tick()
end
frame("move", function() hero.pos.x, hero.state, hero.target = 3, "chase", bats[1] end)
frame("fight", function() hero.hp, hero.shield = nil, 4 end)
frame("revive", function() hero.hp, hero.state = 5, arg[1] or "a, b=c" end)
frame("curse", function() hero.hp, hero.target, hero.alive = "cursed", nil, 1 end)
frame("sweep", function()
  bats[1].hp = 0
  ph.untrack(bats[1])
  bats[2] = nil
  collectgarbage()
end)
ph.flush()
print("played")
io.stdout:flush()
for _ in io.lines() do ph.poll() end
print(hero.pos.x, hero.state, hero.shield == 9 and tostring(hero.shield))

local empty = {}
assert(select(2, ph.track(ph.obj(nil, 20), "Empty", empty)) == nil)
ph.stop()
assert(ph.ref_of(hero) == nil and select(2, ph.track(nil, "Hero", hero)):find("not running"))
