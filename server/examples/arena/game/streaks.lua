-- Kill streaks: a bot that makes enough kills in one life wins health back with each.
local ph = require "porthole"

---@type integer
local world = ...

local threshold = ph.variable {
  name = "streak.kills", default = 2, min = 1, max = 10, help = "Kills that make a streak",
}
local reward = ph.variable {
  name = "streak.reward", default = 25, min = 0, max = 100, help = "Health for each of them",
}

---@class Streak
---@field name string
---@field kills integer
---@field span? porthole.Span

---@type table<integer, Streak> by bot id
local streaks = {}
local BOT_COUNT <const> = 8

ph.provider {
  owner = world,
  name = "Streaks",
  gather = function(snapshot)
    for id = 1, BOT_COUNT do
      local streak = streaks[id]
      if streak then
        snapshot:number(streak.name, streak.kills)
        if streak.kills >= threshold:get() then
          snapshot:badge("ok", "On a streak")
        end
      end
    end
  end,
}

local hooks = {}

---@param id integer
---@param name string
---@return integer health to give the killer
function hooks.on_kill(id, name)
  local streak = streaks[id] or { name = name, kills = 0 }
  streaks[id] = streak
  streak.kills = streak.kills + 1
  if streak.kills < threshold:get() then
    return 0
  end
  local bot = ph.obj(world, id)
  streak.span = streak.span or ph.span(bot, "Script", "Streak", "%s is on a streak", name)
  ph.event(bot, "Script", "Reward", "info", "%d kills in a row win %d health", streak.kills, reward:get())
  return reward:get()
end

---@param id integer
function hooks.on_spawn(id)
  local streak = streaks[id]
  if streak and streak.span then
    streak.span:finish("info", "Ended at %d kills", streak.kills)
  end
  streaks[id] = nil
end

return hooks
