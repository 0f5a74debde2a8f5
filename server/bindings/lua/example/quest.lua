-- A script that tells Porthole about its quest, and can be steered from the dashboard.
local ph = require "porthole"

local quest = { stage = "Find the key", kills = 0 }
local giver = ph.obj(nil, 7)
ph.name(giver, "Npc", "Old Tom")

local kills_needed = ph.variable { name = "quest.kills_needed", default = 5, integer = true, min = 1, max = 50 }

ph.provider {
  owner = giver,
  category = "Quests",
  gather = function(snapshot)
    snapshot:text("Stage", quest.stage)
    snapshot:ratio("Kills", quest.kills / kills_needed:get())
    snapshot:shape("Goal", "sphere", { 10, 0, 4 }, 2, { tint = ph.YELLOW })
  end,
}

ph.command {
  name = "quest.kill",
  params = "count:int=1",
  help = "Counts kills for the quest",
  run = function(call, args)
    quest.kills = quest.kills + args.count
    call:print("%d of %d", quest.kills, kills_needed:get())
  end,
}

local span = ph.span(giver, "Quests", "Start", "Handing out the quest")
ph.event(giver, "Quests", "Stage", "info", "Now: %s", quest.stage)
ph.log(ph.GAME, "info", "Quest started")
ph.draw(giver, "arrow", { 0, 0, 0 }, { 10, 0, 4 }, { lasting = 3 })
span:finish()
