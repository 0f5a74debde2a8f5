---@meta porthole
-- Types for the Lua Language Server. Add this file's folder to `workspace.library`.
-- Where a function ends in `text, ...`, the text is a format for string.format if any values follow it.

---@alias porthole.World integer? nil is the default world
---@alias porthole.Object { world: integer, object: integer }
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

---@param which "timeline" | "reports" | "drawing" | "trace"
---@param on boolean
function porthole.set_switch(which, on) end

---@param name string
---@param role? "standalone" | "server" | "listen_server" | "client"
---@return integer world
function porthole.world_open(name, role) end

---@param world porthole.World
function porthole.world_close(world) end

---Hides the world's timeline so far.
---@param world porthole.World
function porthole.world_clear(world) end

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
---@param id integer the game's own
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
---@field static? integer a group, for `draw_remove`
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
---@param group integer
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
---@param node? integer
---@return boolean
function porthole.should_draw(object, node) end

---@param object porthole.Object
---@param node? integer
function porthole.request_draw(object, node) end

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
---@param id integer the game's own, or 0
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

---@param options { name: string, short_id: string?, icon: string? }
---@return integer channel GAME where it could not be added
---@return string? cause
function porthole.log_channel(options) end

function porthole.log_push() end

function porthole.log_pop() end

---Indents until the `<close>` variable that holds the result goes out of scope.
---@return userdata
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

-- Read-back

---@class porthole.EventInfo
---@field seq integer
---@field time_ns integer
---@field frame integer
---@field where { world: integer, object: integer? }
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
---@field where { world: integer, object: integer? }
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
---@return { provider: integer, owner: { world: integer, object: integer? }, category: string, name: string }[]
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

---@param provider porthole.Provider | integer
---@return porthole.RowInfo[]
function porthole.read_snapshot(provider) end

---@param provider porthole.Provider | integer
---@return string
function porthole.read_snapshot_text(provider) end

return porthole
