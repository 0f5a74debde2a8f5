-- Tracked tables. Each has a mirror (mirrors.c), to which its changes are copied just before Porthole compares.
--
-- The tables of one name in a world form a class, which has a column for each field that any of them has had. A column
-- has one kind, so a field that changes its type gets another. Columns are only ever added.
local ph, internal = ...

local MAX_COLUMNS = 256
local MAX_KEY_BYTES = 100
local MAX_NAMES = 100 -- Each new name in a column takes a layout, and a process has 4,096 of those.
local MAX_NAME_BYTES = 60
local AXES = { "x", "y", "z", "w" }
local POSITIONS = { x = 1, y = 2, z = 3 }
local NAN = math.abs(0 / 0)

local next, rawequal, rawget, type, ipairs = next, rawequal, rawget, type, ipairs

-- A text column holds a code. These have fixed ones, and a string's is its hash.
local FIXED_NAMES = {
  [0] = "false", "true", "nil", "number", "link", "table", "function", "userdata", "thread", "cdata",
}
local fixed_code, stand_in_for = {}, {}
for code = 0, #FIXED_NAMES do
  fixed_code[FIXED_NAMES[code]] = code
  -- An entry keeps this in place of a table or the like, so that it keeps nothing of the game's alive.
  stand_in_for[FIXED_NAMES[code]] = { code = code }
end

-- For each world, its `classes` by name and its `entries` in the order of tracking.
local worlds = {}
local entry_of = setmetatable({}, { __mode = "k" })
local table_of = setmetatable({}, { __mode = "v" })

-- Reading a table

local component_keys = setmetatable({}, { __mode = "v" })

local function read_vector(key, vector, values)
  local keys = component_keys[key]
  if not keys then
    keys = {}
    for i, axis in ipairs(AXES) do keys[i] = key .. "." .. axis end
    component_keys[key] = keys
  end
  for i = 1, #AXES do
    local component = rawget(vector, AXES[i])
    if type(component) == "number" then values[keys[i]] = component end
  end
end

-- Puts a field into `values` as a number, a boolean, a string, a stand-in, or the entry that it links to.
local function read_field(entry, key, value, values)
  local kind = type(value)
  if kind == "number" or kind == "string" or kind == "boolean" then
    values[key] = value
  elseif kind ~= "table" then
    values[key] = stand_in_for[kind]
  elseif entry_of[value] then
    local target = entry_of[value]
    values[key] = target.class.world == entry.class.world and target or stand_in_for.table
  elseif type(rawget(value, "x")) == "number" and type(rawget(value, "y")) == "number" then
    read_vector(key, value, values)
  else
    values[key] = stand_in_for.table
  end
end

-- Reads the fields that may differ from the entry's values, and returns how many others there are.
local function read_table(entry, source, values)
  local before, wanted, same_count = entry.values, entry.wanted, 0
  for key, value in next, source do
    if rawequal(before[key], value) then
      same_count = same_count + 1
    elseif type(key) == "string" and #key <= MAX_KEY_BYTES and key ~= "" and (not wanted or wanted[key]) then
      read_field(entry, key, value, values)
    end
  end
  return same_count
end

-- Columns

local function kind_of(value)
  if type(value) == "number" then return "number" end
  return type(value) == "table" and value.object and "link" or "text"
end

local function position_of(key)
  return POSITIONS[key:match("^pos%.(.)$") or key:match("^position%.(.)$") or key]
end

-- The first kind that a field has goes by the field's name, and later ones by "name:kind".
local function add_column(class, key, kind)
  if #class.columns == MAX_COLUMNS then
    if not class.is_full then
      class.is_full = true
      ph.log(ph.CORE, "warning", "The tracked tables of %s have over %d fields, so %s and later ones are left out",
        class.name, MAX_COLUMNS, key)
    end
    return
  end
  local is_first = not class.fields[key]
  local column = { key = key, kind = kind, index = #class.columns + 1, name = is_first and key or key .. ":" .. kind }
  column.is_first = is_first
  column.editable = class.is_editable and is_first and kind ~= "link"
  if kind == "text" then
    column.strings, column.name_count, column.value_names = {}, 0, table.concat(FIXED_NAMES, ",", 0)
  elseif kind == "number" and is_first and position_of(key) and not class.positions[position_of(key)] then
    column.position = position_of(key)
    class.positions[column.position] = true
  end
  class.fields[key] = class.fields[key] or {}
  class.fields[key][kind] = column
  class.columns[column.index] = column
  class.is_layout_stale = true
end

-- A string is quoted unless it is a word that cannot be mistaken. A list of names has no way to hold "," or "=".
local function name_for(text)
  if #text <= MAX_NAME_BYTES and text:find("^[%a_][%w_]*$") and not fixed_code[text] then return text end
  local shown = text
  if #text > MAX_NAME_BYTES then shown = text:sub(1, MAX_NAME_BYTES):gsub("[\192-\255][\128-\191]*$", "") .. "..." end
  return '"' .. shown:gsub("[,=%c]", function(byte) return ("\\%03d"):format(byte:byte()) end) .. '"'
end

local function code_of(class, column, value)
  if type(value) ~= "string" then
    if type(value) == "table" then return value.code or fixed_code.link end
    return type(value) == "number" and fixed_code.number or fixed_code[tostring(value)]
  end
  local code = math.max(internal.hash_text(value), #FIXED_NAMES + 1)
  if not column.strings[code] and column.name_count < MAX_NAMES then
    column.strings[code], column.name_count = value, column.name_count + 1
    column.value_names = ("%s,%s=%d"):format(column.value_names, name_for(value), code)
    class.is_layout_stale = true
  end
  return code
end

local function store(class, mirror, column, value)
  if column.kind == "text" then
    mirror:set_text(column.index, code_of(class, column, value))
  elseif column.kind == "link" then
    mirror:set_link(column.index, kind_of(value) == "link" and value.object.object or -1)
  elseif type(value) == "number" then
    mirror:set_number(column.index, value)
  else
    mirror:set_number(column.index, value ~= nil and column.is_first and NAN or nil)
  end
end

local function update_layout(class)
  if not class.is_layout_stale then return end
  class.is_layout_stale = false
  local layout = internal.add_layout(class.name, class.columns)
  if layout ~= 0 then
    class.layout, class.layout_size = layout, #class.columns
    internal.show_layout(class.world, layout)
  end
end

-- Adds the columns that these values need, and returns the highest index among all that they do need.
local function ensure_columns(class, keys, values)
  local missing, highest = nil, 0
  for _, key in ipairs(keys) do
    local value = values[key]
    if value ~= nil then
      local column = class.fields[key] and class.fields[key][kind_of(value)]
      if column then
        highest = math.max(highest, column.index)
      elseif not class.is_full then
        missing = missing or {}
        missing[#missing + 1] = key
      end
    end
  end
  if not missing then return highest end
  table.sort(missing) -- The order of a table's keys differs from run to run.
  for _, key in ipairs(missing) do add_column(class, key, kind_of(values[key])) end
  return #class.columns
end

-- Entries

-- Tracks a new mirror with all of the class's columns, which hold the values as they last were.
local function attach_mirror(entry, place)
  local class = entry.class
  local mirror = internal.new_mirror(#class.columns, entry.mirror)
  for index = entry.size + 1, #class.columns do
    local column = class.columns[index]
    store(class, mirror, column, entry.values[column.key])
  end
  if class.layout_size < #class.columns then update_layout(class) end
  if entry.mirror then entry.mirror:untrack() end
  entry.mirror, entry.size = mirror, #class.columns
  return mirror:track(place, class.layout)
end

-- Reads a table into `now`, and returns the keys whose values have changed or gone, or nil for none.
local function find_changes(entry, source, now)
  local before, changed = entry.values, nil
  local present_count = read_table(entry, source, now)
  for key, value in next, now do
    if before[key] ~= nil then present_count = present_count + 1 end
    if before[key] ~= value then
      changed = changed or {}
      changed[#changed + 1] = key
    end
  end
  if present_count == entry.value_count then return changed end
  for key, value in next, before do
    if now[key] == nil and not rawequal(rawget(source, key), value) then
      changed = changed or {}
      changed[#changed + 1] = key
    end
  end
  return changed
end

local function set_value(entry, key, value)
  if entry.values[key] ~= nil then entry.value_count = entry.value_count - 1 end
  if value ~= nil then entry.value_count = entry.value_count + 1 end
  entry.values[key] = value
end

local NO_COLUMNS = {}

local function copy_changes(entry, source)
  local class, now = entry.class, entry.scratch
  local changed = find_changes(entry, source, now)
  if changed then
    if ensure_columns(class, changed, now) > entry.size then attach_mirror(entry, entry.object) end
    for _, key in ipairs(changed) do
      set_value(entry, key, now[key])
      for _, column in next, class.fields[key] or NO_COLUMNS do
        if column.index <= entry.size then store(class, entry.mirror, column, now[key]) end
      end
    end
  end
  for key in next, now do now[key] = nil end
end

-- Returns what the dashboard has put into an editable column, or nil. An edit cannot change a field's type.
local function edit_in(entry, column)
  local value = entry.values[column.key]
  if column.kind == "number" then
    local number = entry.mirror:get_number(column.index)
    if type(value) ~= "number" or number ~= number or number == value + 0.0 then return nil end
    local is_integer = math.type and math.type(value) == "integer"
    return is_integer and number and math.tointeger(number) or number
  end
  local code = entry.mirror:get_text(column.index)
  if type(value) == "boolean" and code <= fixed_code["true"] then return code == fixed_code["true"] end
  return type(value) == "string" and column.strings[code] or nil
end

local function write_field(source, key, value)
  local vector_key, axis = key:match("^(.+)%.(.)$")
  local vector = rawget(source, key) == nil and vector_key and rawget(source, vector_key)
  if type(vector) == "table" then
    rawset(vector, axis, value)
  else
    rawset(source, key, value)
  end
end

local function copy_edits(entry, source)
  for index = 1, entry.size do
    local column = entry.class.columns[index]
    if column.editable then
      local edited = edit_in(entry, column)
      if edited ~= nil and edited ~= entry.values[column.key] then
        entry.values[column.key] = edited
        write_field(source, column.key, edited)
      end
      -- This undoes an edit that the table could not take.
      store(entry.class, entry.mirror, column, entry.values[column.key])
    end
  end
end

local function remove(entry)
  local source = table_of[entry]
  if source then entry_of[source] = nil end
  table_of[entry] = nil
  entry.mirror:untrack()
end

-- What the C side calls

function internal.copy_edits(world)
  local state = worlds[world]
  if not (state and state.has_editable) then return end
  for _, entry in ipairs(state.entries) do
    local source = table_of[entry]
    if source and entry.class.is_editable then copy_edits(entry, source) end
  end
end

function internal.copy_tables(world)
  local state = worlds[world]
  if not state then return end
  local entries, kept = state.entries, 0
  for index = 1, #entries do
    local entry = entries[index]
    local source = table_of[entry]
    entries[index] = nil
    if source then
      kept = kept + 1
      entries[kept] = entry
      copy_changes(entry, source)
    else
      remove(entry)
    end
  end
  for _, class in next, state.classes do update_layout(class) end
end

function internal.drop_tables(world)
  for id, state in next, worlds do
    if world == nil or id == world then
      internal.copy_tables(id)
      for _, entry in ipairs(state.entries) do remove(entry) end
      worlds[id] = nil
    end
  end
end

-- What scripts call

local function class_for(world, name, is_editable)
  worlds[world] = worlds[world] or { classes = {}, entries = {} }
  local state = worlds[world]
  if not state.classes[name] then
    state.classes[name] = {
      world = world, name = name, is_editable = is_editable,
      columns = {}, fields = {}, positions = {}, layout = 0, layout_size = 0,
    }
    state.has_editable = state.has_editable or is_editable
  end
  return state.classes[name]
end

local function set_of(list)
  local set = {}
  for _, item in ipairs(list) do set[item] = true end
  return set
end

local function start_tracking(place, name, source, options)
  if entry_of[source] then return entry_of[source].object, "the table is tracked already" end
  if not ph.is_running() then return nil, "Porthole is not running" end
  local class = class_for(place.world, name, options.editable or false)
  local wanted = options.fields and set_of(options.fields)
  local entry = { class = class, wanted = wanted, size = 0, values = {}, value_count = 0, scratch = {} }
  local first_values = {}
  local keys = find_changes(entry, source, first_values) or {}
  for _, key in ipairs(keys) do set_value(entry, key, first_values[key]) end
  ensure_columns(class, keys, entry.values)
  -- A layout needs a field, and a table may start empty.
  if #class.columns == 0 then add_column(class, "no_fields", "text") end
  local object, cause = attach_mirror(entry, place)
  if not object then return nil, cause end
  entry.object, entry_of[source], table_of[entry] = object, entry, source
  table.insert(worlds[place.world].entries, entry)
  return object
end

local check_tracking = internal.check_tracking
local protected_call = pcall

function ph.track(where, name, source, options)
  local is_valid, place = protected_call(check_tracking, where, name, source, options)
  if not is_valid then error((place:gsub("to '[^']*'", "to 'track'", 1)), 2) end
  local object, cause = start_tracking(place, name, source, options or {})
  if cause then return ph.obj(place.world, (object or place).object or 0), cause end
  return ph.obj(object.world, object.object)
end

function ph.untrack(source)
  if type(source) ~= "table" then
    error(("bad argument #1 to 'untrack' (table expected, got %s)"):format(type(source)), 2)
  end
  local entry = entry_of[source]
  if entry then
    copy_changes(entry, source)
    remove(entry)
  end
end

function ph.ref_of(source)
  local entry = entry_of[source]
  return entry and ph.obj(entry.object.world, entry.object.object)
end
