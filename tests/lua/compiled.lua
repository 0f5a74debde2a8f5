-- For LuaJIT: it is sampled while it runs compiled code and throws errors, and then crashes in compiled code.
local ffi = require "ffi"
local ph = require "porthole"
assert(ph.start { sample_hz = 1000 })
print(ph.url())
print(ph.session_path())
io.stdout:flush()

local function spin()
  local sum = 0
  for i = 1, 20000 do sum = sum + i % 7 end
  return sum
end
local expected = spin()
while os.clock() < 0.4 do
  local zone = ph.zone_begin("spin")
  assert(spin() == expected and not pcall(error, "thrown"))
  ph.zone_end(zone)
  ph.tick()
end
ph.flush()

local cell = ffi.new("int[1]")
local pointers = ffi.new("int *[1000]", cell)
pointers[999] = nil
for i = 0, 999 do pointers[i][0] = i end
