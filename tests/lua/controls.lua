-- A provider with a button and editable rows. It polls on each line of stdin, and at the end prints what they changed.
local ph = require "porthole"
assert(ph.start {})

local speed, lives, is_flying, title, heals, edits = 1, 3, false, "", 0, 0
local function counted(value, is_changed)
  if is_changed then edits = edits + 1 end
  return value
end
ph.provider {
  gather = function(snapshot)
    speed = counted(snapshot:edit_number("Speed", speed))
    lives = counted(snapshot:edit_int("Lives", lives, 0, 9))
    is_flying = counted(snapshot:edit_bool("Flying", is_flying))
    title = counted(snapshot:edit_text("Title", title))
    if snapshot:button("Heal") then heals = heals + 1 end
  end,
}
ph.tick()
ph.flush()
print(ph.url())
print(ph.session_path())
io.stdout:flush()
for _ in io.lines() do ph.poll() end
print(speed, lives, is_flying, title, heals, edits)
