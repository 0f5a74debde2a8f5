-- Hunters chase a ball. Run `love` on this folder, and open the address that it prints. E causes a script error.
local ph = require("porthole").love_start { app = "hunt" }
print(ph.url())
print(ph.session_path())

local WIDTH, HEIGHT, REACH = 800, 600, 18
local ball = { x = 400, y = 300, vx = 190, vy = 130, catches = 0 }
local hunters = {}
local sight = ph.variable { name = "hunter.sight", default = 220, min = 20, max = 800 }

function love.load()
  ph.name(ph.track(nil, "Ball", ball, { editable = true }), "Ball", "The ball")
  for i = 1, 4 do
    hunters[i] = { x = 160 * i, y = i % 2 == 0 and 120 or 480, speed = 60 + 25 * i, state = "idle" }
    ph.name(ph.track(nil, "Hunter", hunters[i], { editable = true }), "Hunter", "Hunter " .. i)
  end
end

local function roll(dt)
  ball.x, ball.y = ball.x + ball.vx * dt, ball.y + ball.vy * dt
  if ball.x < 0 or ball.x > WIDTH then ball.vx = ball.x < 0 and math.abs(ball.vx) or -math.abs(ball.vx) end
  if ball.y < 0 or ball.y > HEIGHT then ball.vy = ball.y < 0 and math.abs(ball.vy) or -math.abs(ball.vy) end
end

local function hunt(hunter, dt)
  local dx, dy = ball.x - hunter.x, ball.y - hunter.y
  local distance = math.sqrt(dx * dx + dy * dy)
  local state = distance < sight:get() and "chase" or "idle"
  if distance < REACH then state = "caught" end
  if state == "caught" and hunter.state ~= "caught" then
    ball.catches = ball.catches + 1
    print("Caught at", math.floor(ball.x), math.floor(ball.y))
  end
  hunter.state, hunter.target = state, state == "chase" and ball or nil

  local object = ph.ref_of(hunter)
  ph.draw(object, "circle", hunter, { 0, 0, 1 }, sight:get(), { tint = ph.GRAY, opacity = 0.5 })
  ph.draw(object, "text", { hunter.x, hunter.y - 26 }, state)
  if hunter.target then
    ph.draw(object, "arrow", hunter, ball, { tint = ph.ORANGE })
    hunter.x, hunter.y = hunter.x + dx / distance * hunter.speed * dt, hunter.y + dy / distance * hunter.speed * dt
  end
end

function love.update(dt)
  local stage = ph.stage(nil, "roll")
  roll(dt)
  stage:finish()

  stage = ph.stage(nil, "hunt")
  for _, hunter in ipairs(hunters) do
    local zone = ph.zone_begin("hunter")
    hunt(hunter, dt)
    ph.zone_end(zone)
  end
  stage:finish()
end

function love.draw()
  love.graphics.setColor(1, 1, 1)
  love.graphics.circle("fill", ball.x, ball.y, 8)
  love.graphics.setColor(0.4, 0.6, 1)
  for _, hunter in ipairs(hunters) do love.graphics.rectangle("fill", hunter.x - 10, hunter.y - 10, 20, 20) end
  ph.love_draw()
end

local function feed(hunter)
  hunter.bag.food = 1 -- No hunter has a bag.
end

function love.keypressed(key)
  if key == "e" then feed(hunters[1]) end
end
