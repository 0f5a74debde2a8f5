---@meta porthole
-- Types for the Lua Language Server. Add this file's folder to `workspace.library`.
-- Where a function ends in `text, ...`, the text is a format for string.format if any values follow it.

---@alias porthole.World integer? nil is the default world
---@alias porthole.Id integer | string | ffi.cdata* before Lua 5.3, one from 2^53 on is its digits, or a 64-bit cdata
---@alias porthole.Object { world: integer, object: porthole.Id }
---@alias porthole.Place porthole.World | porthole.Object
---@alias porthole.Severity "info" | "warning" | "error"
---@alias porthole.State "off" | "ok" | "busy" | "warning" | "error"
---@alias porthole.Result "success" | "warning" | "failure"
---@alias porthole.Policy "default" | "disabled" | "on_failure" | "always"
---@alias porthole.Vector number[] | { x: number, y: number, z: number? } | userdata
---@alias porthole.Rotation number[] | { x: number, y: number, z: number, w: number } | userdata
---@alias porthole.Transform { position: porthole.Vector?, rotation: porthole.Rotation?, scale: porthole.Vector? }

---@class porthole
---@field CORE integer the log channel for the engine
---@field EDITOR integer the log channel for tools
---@field GAME integer the log channel for the game
---@field WHITE integer
---@field GRAY integer
---@field BLACK integer
---@field RED integer
---@field ORANGE integer
---@field YELLOW integer
---@field GREEN integer
---@field CYAN integer
---@field BLUE integer
---@field PURPLE integer
local porthole = {}

-- Sessions, worlds and objects

---@class porthole.Config
---@field app? string
---@field build? string
---@field dir? string
---@field port? integer -1 picks any, and -2 records without serving
---@field address? string
---@field token? string
---@field read_only? boolean
---@field mcp_commands? boolean
---@field when_full? "drop" | "wait"
---@field journal_bytes? integer
---@field session_bytes? integer
---@field sessions_kept? integer -1 keeps all
---@field gather_ms? number
---@field history_hz? number
---@field report_policy? porthole.Policy
---@field report_files? integer
---@field log_to_console? boolean
---@field no_log_file? boolean
---@field no_crash_hook? boolean
---@field sample_hz? number -1 turns sampling off
---@field hang_seconds? number -1 turns the search for hangs off

---For a program that does not start Porthole itself. Closing the Lua state then stops it.
---@param config? porthole.Config
---@return true? ok
---@return string? cause
function porthole.start(config) end

function porthole.stop() end

---Returns once all earlier records are in the file.
function porthole.flush() end

---@return string
function porthole.url() end

---@return string
function porthole.session_path() end

---Whether the timeline records. Guard text that is expensive to build with it.
---@return boolean
function porthole.recording() end

---@return boolean
function porthole.is_running() end

---@return string
function porthole.version() end

---@return integer records that were dropped since the start
function porthole.dropped() end

---@alias porthole.Switch "timeline" | "reports" | "drawing" | "trace" | "profile"

---@param which porthole.Switch
---@param on boolean
function porthole.set_switch(which, on) end

---@param which porthole.Switch
---@return boolean
function porthole.switch_is_on(which) end

---Keeps the history of providers' state. A rate of 0 turns it off.
---@param rate_hz number
---@param categories? string separated by commas
---@return true? ok
---@return string? cause
function porthole.set_history(rate_hz, categories) end

---@param name string
---@param role? "standalone" | "server" | "listen_server" | "client"
---@return integer world
function porthole.world_open(name, role) end

---@param world porthole.World
function porthole.world_close(world) end

---Hides the world's timeline so far.
---@param world porthole.World
function porthole.world_clear(world) end

---Keeps only the newest rows of the world's timeline. 0 keeps all.
---@param world porthole.World
---@param events integer
function porthole.world_set_capacity(world, events) end

---Tells the dashboard of a pause, which is then left out of frame time, or of a change of speed.
---@param world porthole.World
---@param paused boolean
---@param scale? number
function porthole.time_changed(world, paused, scale) end

---Ends a frame, and runs the providers and commands that are waiting.
---@param world porthole.World
function porthole.tick(world) end

---Runs them without ending a frame.
---@param world porthole.World
function porthole.poll(world) end

---@param world porthole.World
---@param frame integer
function porthole.set_frame(world, frame) end

---@param world porthole.World
---@param id porthole.Id the game's own
---@return porthole.Object
function porthole.obj(world, id) end

---@param object porthole.Object
---@param class string
---@param name string
function porthole.name(object, class, name) end

---@param object porthole.Object
function porthole.forget(object) end

-- The timeline

---@param where porthole.Place
---@param source string
---@param category string
---@param severity porthole.Severity
---@param text string
---@param ... any
function porthole.event(where, source, category, severity, text, ...) end

---In a `<close>` variable it ends with its scope, and as an error if one ends that.
---@class porthole.Span
local Span = {}

---@param severity? porthole.Severity
---@param text? string
---@param ... any
function Span:finish(severity, text, ...) end

---@param where porthole.Place
---@param source string
---@param category string
---@param text string
---@param ... any
---@return porthole.Span
function porthole.span(where, source, category, text, ...) end

---@param text string
---@param ... any
function porthole.marker(text, ...) end

---@param world porthole.World
---@param name string
---@param value number
function porthole.plot(world, name, value) end

---@class porthole.Message
---@field channel string dotted, as in "Combat.Damage"
---@field sender? porthole.Place
---@field target? porthole.Place
---@field tags? string separated by commas
---@field amount? number
---@field payload? string JSON

---@param message porthole.Message
function porthole.message(message) end

---@class porthole.Attachment
---@field data string the file's bytes, up to 16 MiB
---@field where? porthole.Place
---@field name? string a file name
---@field source? string
---@field category? string
---@field severity? porthole.Severity
---@field text? string

---Records an event with a file on it.
---@param attachment porthole.Attachment
---@return true? ok
---@return string? cause
function porthole.attach(attachment) end

---@alias porthole.SeenKind "category" | "source" | "channel"

---Waits for the writer, so do not ask every frame.
---@param kind porthole.SeenKind
---@param name string
---@return boolean
function porthole.was_seen(kind, name) end

---@param kind porthole.SeenKind
---@param name string
function porthole.mark_seen(kind, name) end

-- Zones

---Names a zone ahead of its use, with this line as its call site.
---@param name string
---@param color? integer 0xRRGGBB
---@return integer id
function porthole.zone_id(name, color) end

---@param name string | integer a name, or an id from `zone_id`
---@return number zone
function porthole.zone_begin(name) end

---Ends a zone, and any that are still open inside it.
---@param zone number
function porthole.zone_end(zone) end

---In a `<close>` variable it ends with its scope.
---@class porthole.Zone
local Zone = {}

function Zone:finish() end

---@param name string | integer a name, or an id from `zone_id`
---@return porthole.Zone
---@nodiscard
function porthole.zone(name) end

---Adds to the innermost zone, as the next four do.
---@param text string
---@param ... any
function porthole.zone_text(text, ...) end

---@param number number
function porthole.zone_number(number) end

---@param object porthole.Object
function porthole.zone_object(object) end

---@param color integer
function porthole.zone_color(color) end

---@param name string
function porthole.zone_rename(name) end

---Adds a zone whose times were learnt afterwards, as from a GPU. They are on the clock of `now_ns`.
---@param track string
---@param name string
---@param begin_ns integer
---@param end_ns integer
function porthole.zone_given(track, name, begin_ns, end_ns) end

---@return integer nanoseconds since the start
function porthole.now_ns() end

---Names the operating system's thread that runs this state.
---@param name string
function porthole.thread_name(name) end

-- The write trace

---In a `<close>` variable it ends with its scope.
---@class porthole.Stage
local Stage = {}

function Stage:finish() end

---@param world porthole.World
---@param name string
---@return porthole.Stage
function porthole.stage(world, name) end

---Records that a field now holds this value. A number is stored as a double.
---@param object porthole.Object
---@param field string
---@param value number | boolean
function porthole.wrote(object, field, value) end

---@class porthole.TrackOptions
---@field fields? string[] the keys to track. Default: all that are strings
---@field editable? boolean lets the dashboard change them. The first table of a name decides

---Tracks a table's fields, until it is untracked or collected.
---@param where porthole.Place an object gives the id. With a world, Porthole counts one out
---@param name string what such tables are, such as "Monster"
---@param source table
---@param options? porthole.TrackOptions
---@return porthole.Object
---@return string? cause where it could not be tracked
function porthole.track(where, name, source, options) end

---@param source table
function porthole.untrack(source) end

---@param source table
---@return porthole.Object? object nil if the table is not tracked
function porthole.ref_of(source) end

---Reads the world's tracked tables, and makes the dashboard's edits. A host that ticks or marks stages calls it first.
---@param world porthole.World
function porthole.sync(world) end

-- Drawing

---Its values follow it, and then an optional `porthole.Modifiers`.
---@alias porthole.Shape
---| "point" # at
---| "line" # from, to
---| "arrow" # from, to
---| "vector" # origin, direction
---| "connection" # from, to
---| "circle" # center, normal, radius
---| "arc" # center, normal, start, radians
---| "box" # center, half size
---| "sphere" # center, radius
---| "plane" # center, normal, half size
---| "cone" # apex, base, radius
---| "capsule" # from, to, radius
---| "axes" # origin, rotation, length
---| "polygon" # a list of corners
---| "text" # at, text
---| "screen_message" # text
---| fun(pen: porthole.Pen) # a custom shape, with no values

---@class porthole.Modifiers
---@field channel? integer
---@field tint? integer 0xRRGGBB
---@field opacity? number
---@field filled? number the faces' opacity
---@field pixels? number
---@field aligned? "center"|"left"|"right"|"top"|"top_left"|"top_right"|"bottom"|"bottom_left"|"bottom_right"
---@field lasting? number seconds
---@field static? porthole.Id a group, for `draw_remove`
---@field depth_offset? number
---@field no_perspective? number pixels for each unit
---@field screen_space? boolean
---@field anchored? boolean
---@field transform? porthole.Transform
---@field matrix? number[] 16 of them, with the translation in 13 to 15. It applies inside `transform`

---@alias porthole.ShapeValue porthole.Vector | porthole.Rotation | porthole.Vector[] | number | string

---Valid until the function that was given it returns.
---@class porthole.Pen
local Pen = {}

---Draws one part, which starts with the whole's modifiers.
---@param shape porthole.Shape
---@param ... porthole.ShapeValue | porthole.Modifiers
function Pen:draw(shape, ...) end

---@param where porthole.Place
---@param shape porthole.Shape
---@param ... porthole.ShapeValue | porthole.Modifiers
function porthole.draw(where, shape, ...) end

---@param world porthole.World
---@param group porthole.Id
function porthole.draw_remove(world, group) end

---From now on each tick ages lasting shapes by this much. A negative number goes back to real time.
---@param world porthole.World
---@param seconds number
function porthole.draw_set_frame_time(world, seconds) end

---@param object porthole.Object
---@param transform porthole.Transform
function porthole.anchor_set(object, transform) end

---@param object porthole.Object
function porthole.anchor_remove(object) end

---@param name string
---@param color? integer
---@return integer channel
function porthole.draw_channel(name, color) end

---@param channel integer
---@param on boolean
function porthole.draw_channel_set_on(channel, on) end

---@param channel integer
---@return boolean
function porthole.draw_channel_is_on(channel) end

---@param object porthole.Object
---@param node? porthole.Id
---@return boolean
function porthole.should_draw(object, node) end

---@param object porthole.Object
---@param node? porthole.Id
function porthole.request_draw(object, node) end

---@alias porthole.View { units_per_pixel: number?, is_perspective: boolean?, eye: porthole.Vector?, forward: porthole.Vector? }

---@class porthole.DrawItem
---@field color number[] red, green, blue and opacity, from 0 to 1
---@field is_on_screen boolean its points are in pixels, and not in the world

---@class porthole.DrawLine: porthole.DrawItem
---@field from number[]
---@field to number[]
---@field width_px number

---@class porthole.DrawTriangle: porthole.DrawItem
---@field a number[]
---@field b number[]
---@field c number[]

---@class porthole.DrawText: porthole.DrawItem
---@field text string
---@field at number[]
---@field down_px number
---@field align_x number
---@field align_y number
---@field size_px number
---@field background number[]

---@alias porthole.DrawList { lines: porthole.DrawLine[], triangles: porthole.DrawTriangle[], texts: porthole.DrawText[], left_out: integer }

---Has the world keep its shapes for `draw_list`.
---@param world porthole.World
---@return true? ok
---@return string? cause
function porthole.draw_list_enable(world) end

---The shapes of the frame that the last tick ended.
---@param world porthole.World
---@param view? porthole.View
---@return porthole.DrawList
function porthole.draw_list(world, view) end

---The rows and shapes of the player's and the selected object's providers.
---@param world porthole.World
---@param categories? string separated by commas
---@param view? porthole.View
---@return porthole.DrawList
function porthole.overlay(world, categories, view) end

---@param object porthole.Place a world names none
function porthole.overlay_set_player(object) end

---@param object porthole.Place a world names none
function porthole.overlay_select(object) end

-- LÖVE

---Starts Porthole, and hooks LÖVE's frame, `print` and the error handler.
---@param config? porthole.Config
---@return porthole
function porthole.love_start(config) end

---Draws the last frame's shapes under the current transform.
---@param world porthole.World
function porthole.love_draw(world) end

-- Snapshots

---Valid until the callback that was given it returns.
---@class porthole.Snapshot
local Snapshot = {}

---@param name string
---@return self
function Snapshot:section(name) end

---The next rows go under the last one.
---@return self
function Snapshot:push() end

---@return self
function Snapshot:pop() end

---@param name string
---@param text string
---@param ... any
---@return self
function Snapshot:text(name, text, ...) end

---@param name string
---@param value number
---@return self
function Snapshot:number(name, value) end

---@param name string
---@param value any
---@return self
function Snapshot:bool(name, value) end

---@param name string
---@param state porthole.State
---@param text? string
---@param ... any
---@return self
function Snapshot:status(name, state, text, ...) end

---@param name string
---@param value number 0 to 1
---@param text? string
---@param ... any
---@return self
function Snapshot:ratio(name, value, text, ...) end

---@param name string
---@param id string
---@param state porthole.State
---@param roles? string separated by commas
---@return self
function Snapshot:person(name, id, state, roles) end

---@param name string
---@param path string
---@return self
function Snapshot:asset(name, path) end

---@param label string
---@param shape porthole.Shape
---@param ... porthole.ShapeValue | porthole.Modifiers
---@return self
function Snapshot:shape(label, shape, ...) end

---A row that the dashboard can change, as are the next three. Store the value that it returns.
---@param name string
---@param value boolean
---@return boolean value
---@return boolean is_changed
function Snapshot:edit_bool(name, value) end

---@param name string
---@param value integer
---@param min? integer
---@param max? integer
---@return integer value
---@return boolean is_changed
function Snapshot:edit_int(name, value, min, max) end

---@param name string
---@param value number
---@param min? number
---@param max? number
---@return number value
---@return boolean is_changed
function Snapshot:edit_number(name, value, min, max) end

---@param name string
---@param value string
---@return string value
---@return boolean is_changed
function Snapshot:edit_text(name, value) end

---@param name string
---@return boolean is_pressed once for each press
function Snapshot:button(name) end

---Of the last row.
---@param severity porthole.Severity
---@return self
function Snapshot:severity(severity) end

---On the last row.
---@param state porthole.State
---@param text string
---@param ... any
---@return self
function Snapshot:badge(state, text, ...) end

---@param summary { name: string?, headline: string?, detail: string?, state: porthole.State?, active: boolean? }
---@return self
function Snapshot:summary(summary) end

---Starts a node tree.
---@param name string
---@return integer trunk
function Snapshot:tree(name) end

---@param branch integer
---@param id porthole.Id the game's own, or 0
---@param name string
---@param text? string
---@param ... any
---@return self
function Snapshot:node(branch, id, name, text, ...) end

---@param parent integer
---@param weight number
---@return integer branch
function Snapshot:branch(parent, weight) end

---Links to a subtree that several nodes share.
---@param parent integer
---@param name string
---@return integer branch to describe it in, or 0 where an earlier link has
function Snapshot:shared(parent, name) end

---@class porthole.Provider
local Provider = {}

function Provider:remove() end

---@class porthole.ProviderOptions
---@field owner? porthole.Place
---@field category? string
---@field name? string
---@field gather fun(snapshot: porthole.Snapshot) describes state, and must not change it

---@param options porthole.ProviderOptions
---@return porthole.Provider
---@return string? cause where it could not be added
function porthole.provider(options) end

-- Reports

---In a `<close>` variable it finishes with its scope, and as a failure if an error ends that.
---@class porthole.Report
local Report = {}

---@param name string
---@param ... any
function Report:section_begin(name, ...) end

---@param severity? porthole.Severity
function Report:section_end(severity) end

---@alias porthole.Entry { severity: porthole.Severity?, category: string?, object: porthole.Object?, payload: string? }

---@param severity porthole.Severity | porthole.Entry
---@param text string
---@param ... any
function Report:entry(severity, text, ...) end

---@param key string
---@param text string
---@param ... any
function Report:meta(key, text, ...) end

---@param child porthole.Report
function Report:graft(child) end

---@param result? porthole.Result
---@param options? { without_file: boolean? }
function Report:finish(result, options) end

---@param where porthole.Place
---@param source string
---@param type string
---@param title string
---@param ... any
---@return porthole.Report
function porthole.report(where, source, type, title, ...) end

---@param where porthole.Place
---@param source string
---@param type string
---@param severity porthole.Severity
---@param text string
---@param ... any
function porthole.report_batch(where, source, type, severity, text, ...) end

---@param source? string nil sets the default
---@param policy porthole.Policy
---@return true? ok
---@return string? cause
function porthole.report_set_policy(source, policy) end

---@param source string
---@return boolean
function porthole.report_is_enabled(source) end

-- Logs

---@param channel integer
---@param severity porthole.Severity
---@param text string
---@param ... any
function porthole.log(channel, severity, text, ...) end

---@param object porthole.Object
---@param channel integer
---@param severity porthole.Severity
---@param text string
---@param ... any
function porthole.log_object(object, channel, severity, text, ...) end

---Logs a line with the script's stack under it.
---@param channel integer
---@param severity porthole.Severity
---@param text string
---@param ... any
function porthole.log_stack(channel, severity, text, ...) end

---Logs an error with the script's stack, and returns it. It suits `xpcall` as the message handler.
---@generic T
---@param error T
---@param thread? thread a coroutine that has died of the error
---@return T
function porthole.log_error(error, thread) end

---Does the same for an error that ends the game, which becomes the session's crash.
---@generic T
---@param error T
---@param thread? thread | integer a coroutine, or the level at which the stack starts
---@return T
function porthole.crash(error, thread) end

---@param options { name: string, short_id: string?, icon: string? }
---@return integer channel GAME where it could not be added
---@return string? cause
function porthole.log_channel(options) end

function porthole.log_push() end

function porthole.log_pop() end

---In a `<close>` variable it ends with its scope.
---@class porthole.Indent
local Indent = {}

function Indent:finish() end

---@return porthole.Indent
---@nodiscard
function porthole.log_scope() end

---Returns `condition`. The first time that it is false or nil on this line, an error is recorded.
---@generic T
---@param where porthole.Place
---@param condition T
---@param text? string
---@param ... any
---@return T
function porthole.ensure(where, condition, text, ...) end

-- Commands and variables

---Valid until the callback that was given it returns.
---@class porthole.Call
local Call = {}

---@param text string
---@param ... any
function Call:print(text, ...) end

---@param text string
---@param ... any
function Call:fail(text, ...) end

---@return integer world
function Call:world() end

---@class porthole.Command
local Command = {}

function Command:remove() end

---@class porthole.CommandOptions
---@field name string
---@field params? string such as "bot:object amount:float=100"
---@field help? string
---@field run? fun(call: porthole.Call, args: table<string, any>) a client's copy of a server-only command needs none
---@field world? integer
---@field server_only? boolean

---@param options porthole.CommandOptions
---@return porthole.Command
---@return string? cause where it could not be added
function porthole.command(options) end

---@class porthole.Variable
local Variable = {}

---@return any
function Variable:get() end

---@param value boolean | number | string of the variable's type, and in its range
---@return true? ok
---@return string? cause
function Variable:set(value) end

function Variable:remove() end

---@class porthole.VariableOptions
---@field name string
---@field default boolean | number | string also its type: write 5.0 for a float
---@field integer? boolean makes it an integer. Before Lua 5.3 a number is otherwise a float
---@field min? number
---@field max? number
---@field help? string

---@param options porthole.VariableOptions
---@return porthole.Variable
---@return string? cause where it could not be added
function porthole.variable(options) end

---Has a line run in the world's next tick or poll.
---@param world porthole.World
---@param line string
---@return true? ok
---@return string? cause
function porthole.console_run(world, line) end

---@param world porthole.World
---@return { line: string, output: string, ok: boolean }[]
function porthole.console_read(world) end

---@param world porthole.World
---@param line string
---@return { line: string, usage: string, help: string }[]
function porthole.console_complete(world, line) end

-- Read-back

---@class porthole.EventInfo
---@field seq integer
---@field time_ns integer
---@field frame integer
---@field where { world: integer, object: porthole.Id? }
---@field object_name string
---@field source string
---@field category string
---@field severity porthole.Severity
---@field text string
---@field file string
---@field line integer

---@param world porthole.World
---@param after_seq? integer
---@param limit? integer
---@return porthole.EventInfo[]
function porthole.read_events(world, after_seq, limit) end

---@class porthole.ReportInfo
---@field id integer
---@field time_ns integer
---@field duration_ns integer
---@field where { world: integer, object: porthole.Id? }
---@field source string
---@field type string
---@field title string
---@field result porthole.Result
---@field warnings integer
---@field errors integer

---Newest first.
---@param world porthole.World
---@param limit? integer
---@return porthole.ReportInfo[]
function porthole.read_reports(world, limit) end

---@param world porthole.World
---@return { provider: porthole.Id, owner: { world: integer, object: porthole.Id? }, category: string, name: string }[]
function porthole.read_providers(world) end

---@class porthole.RowInfo
---@field section string
---@field depth integer
---@field kind string
---@field name string
---@field text string
---@field number number
---@field state porthole.State
---@field severity porthole.Severity

---@param provider porthole.Provider | porthole.Id
---@return porthole.RowInfo[]
function porthole.read_snapshot(provider) end

---@param provider porthole.Provider | porthole.Id
---@return string
function porthole.read_snapshot_text(provider) end

return porthole
