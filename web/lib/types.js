// What the REST API sends. scripts/generate-types makes this file from the routes' declarations.

/**
 * @typedef {object} AnyReport
 * @property {number | null} frame
 * @property {string} world
 * @property {ObjectId | null} object
 * @property {string | null} object_name
 * @property {string | null} object_class
 * @property {string} source
 * @property {string} type
 * @property {string} title
 * @property {Result} result
 * @property {number} duration_ns
 * @property {number} warnings
 * @property {number} errors
 * @property {number} dropped
 * @property {number} [id]
 * @property {number} [time_ns]
 * @property {number} [world_id]
 * @property {string} [cursor]
 * @property {string} [path]
 * @property {number} [unix_ms]
 * @property {string} [app]
 * @property {string} [session]
 */

/**
 * @typedef {object} Attachment
 * @property {number} id
 * @property {string} name
 * @property {string} media_type
 * @property {number} size
 */

/**
 * @typedef {object} CallNode
 * @property {number} depth
 * @property {string} name
 * @property {number} count
 * @property {number} self_ns
 * @property {number} total_ns
 * @property {string | null} file
 * @property {number | null} line
 */

/**
 * @typedef {object} CallTree
 * @property {string} world
 * @property {number} world_id
 * @property {number} from_ns
 * @property {number} to_ns
 * @property {ProfileFrame | null} frame Where one frame was asked for
 * @property {CallNode[]} nodes Each is followed by its children, the costliest first. Bottom up, those are its callers,
 *     with the part of the root's count and times that came through them
 * @property {number} nodes_omitted The cheapest are left out
 * @property {string[]} unknowns What this answer cannot know, as sentences to show with it
 */

/**
 * @typedef {object} Catch
 * @property {number} id
 * @property {string} world
 * @property {number} world_id
 * @property {ObjectId | null} object Null for a global
 * @property {string | null} object_name
 * @property {string | null} object_class
 * @property {string} field
 * @property {number | null} only_frame The one frame that was asked for
 * @property {number} begin_ns
 * @property {number} begin_frame
 * @property {number | null} end_ns
 * @property {number | null} end_frame
 * @property {'stopped' | 'untracked' | 'frame_passed' | 'world_ended' | 'too_often' | 'too_many' | 'failed' | null}
 *     ending
 * @property {string | null} note Why it failed
 * @property {boolean} is_running
 * @property {number} writes
 * @property {number} moves How often the field has changed its address
 * @property {string} summary
 * @property {string} cursor
 */

/**
 * @typedef {object} CaughtWrite
 * @property {number} id
 * @property {number} time_ns
 * @property {number} frame
 * @property {number} thread
 * @property {string | null} stage That the writing thread was in
 * @property {TracedValue} old
 * @property {string} [old_text]
 * @property {ObjectId | null} [old_link]
 * @property {TracedValue} new
 * @property {string} [new_text]
 * @property {ObjectId | null} [new_link]
 * @property {number | null} stack_id
 * @property {string} cursor
 */

/**
 * @typedef {object} CaughtWriter
 * @property {number} count
 * @property {number} changes How many of its writes changed the value
 * @property {number} first_frame
 * @property {CaughtWrite} last
 * @property {Stack | null} stack
 */

/**
 * @typedef {object} Cell
 * @property {TracedValue} value
 * @property {string} [value_text]
 * @property {ObjectId | null} [value_link]
 * @property {TracedValue} [before] The value as the frame began, where it differs
 * @property {string} [before_text]
 * @property {ObjectId | null} [before_link]
 */

/**
 * @typedef {object} Change
 * @property {TracedValue} old
 * @property {string} [old_text]
 * @property {ObjectId | null} [old_link]
 * @property {TracedValue} new
 * @property {string} [new_text]
 * @property {ObjectId | null} [new_link]
 * @property {string | null} file
 * @property {number | null} line
 */

/**
 * @typedef {object} CodeModule
 * @property {string} name
 * @property {string} path
 * @property {string} build_id
 * @property {string} load_address
 * @property {number} first_ns When a stack was first seen in it
 * @property {'lines' | 'names' | 'missing' | 'rebuilt' | 'unsupported' | null} symbols What its file gave. Null until
 *     it has been read
 */

/**
 * @typedef {object} Command
 * @property {string} name
 * @property {string} help
 * @property {string} usage
 * @property {boolean} server_only
 * @property {CommandParameter[]} params
 */

/**
 * @typedef {object} CommandParameter
 * @property {string} name
 * @property {string} type
 * @property {boolean} optional
 * @property {string[]} [choices]
 * @property {string} [default]
 */

/**
 * @typedef {object} ComparedStep
 * @property {string[]} path
 * @property {number} depth
 * @property {string} name
 * @property {number | null} a_ns
 * @property {number | null} b_ns
 * @property {number | null} delta_ns
 * @property {boolean} slower
 */

/**
 * @typedef {object} Crash
 * @property {number} seq Of its log line
 * @property {number} time_ns
 * @property {string} cause
 * @property {number | null} thread
 * @property {Stack | null} stack
 * @property {string | null} stack_text The stack as the log has it, which is all an older session has
 * @property {{ name: string, begin_ns: number, file: string | null, line: number | null }[]} zones Those that its
 *     thread had open, innermost first
 * @property {{ seq: number, time_ns: number, channel: string, severity: Severity, text: string, file: string | null,
 *     line: number | null }[]} last_lines The ten log lines before it
 */

/**
 * @typedef {object} DatedChange
 * @property {number} frame
 * @property {number} tick
 * @property {number} time_ns
 * @property {string} stage
 * @property {string} kind
 * @property {TracedValue} old
 * @property {string} [old_text]
 * @property {ObjectId | null} [old_link]
 * @property {TracedValue} new
 * @property {string} [new_text]
 * @property {ObjectId | null} [new_link]
 * @property {string | null} file
 * @property {number | null} line
 */

/**
 * @typedef {object} Diff
 * @property {Difference | null} first
 * @property {string[]} notes
 * @property {{ run: 'a' | 'b', reason: string, first_frame: number, last_frame: number }[]} not_compared
 * @property {boolean} is_sure
 * @property {{ frames: number, first_frame: number | null, last_frame: number | null }} [compared]
 * @property {Difference[]} differences Those of the first frame, causes before effects
 * @property {number} difference_count
 * @property {{ run: 'a' | 'b', frame: number, object: ObjectId | null, object_name: string | null, field: string,
 *     stage: string, kind: string, old: TracedValue, old_text?: string, old_link?: ObjectId | null, new: TracedValue,
 *     new_text?: string, new_link?: ObjectId | null, file: string | null, line: number | null } | null} extra_write The
 *     first explicit write that only one run made
 * @property {LoneWrite | null} caught_write The first caught write that only one run made
 * @property {string | null} catch_command It finds the first difference's line; worlds that differ in name or frame get
 *     one line each
 * @property {{ frame: number, a: string[], b: string[] } | null} stage_order
 * @property {string} summary
 */

/**
 * @typedef {object} DiffRun
 * @property {string} world
 * @property {number} world_id
 * @property {number} frame
 * @property {number} time_ns
 * @property {string | null} stage
 * @property {string | null} [file]
 * @property {number | null} [line]
 */

/**
 * @typedef {object} Difference
 * @property {number} frame
 * @property {string} stage
 * @property {ObjectId | null} object
 * @property {string | null} field
 * @property {TracedValue} a
 * @property {string} [a_text]
 * @property {ObjectId | null} [a_link]
 * @property {TracedValue} b
 * @property {string} [b_text]
 * @property {ObjectId | null} [b_link]
 * @property {string} kind
 * @property {string | null} [object_name]
 * @property {string | null} [layout]
 * @property {number} [count]
 * @property {DiffRun[]} runs
 */

/**
 * @typedef {object} Done
 * @property {boolean} ok
 * @property {number[]} [not_answering] The processes that this answer leaves out
 */

/** @typedef {number | 'NaN' | 'Infinity' | '-Infinity'} Double */

/**
 * @typedef {object} DrawChannel
 * @property {number} number
 * @property {string} name
 * @property {string} color
 * @property {boolean | null} on Null where the game does not run
 */

/**
 * @typedef {object} DrawnFrame
 * @property {number} world_id
 * @property {number} tick
 * @property {number} frame
 * @property {number} begin_ns
 * @property {number | null} end_ns Null for the frame that has not ended
 */

/**
 * @typedef {object} DrawnShape
 * @property {string} kind
 * @property {string} tint
 * @property {Point} [at]
 * @property {Point} [from]
 * @property {Point} [to]
 * @property {Point} [origin]
 * @property {Point} [direction]
 * @property {Point} [center]
 * @property {Point} [normal]
 * @property {Point} [start]
 * @property {Point} [apex]
 * @property {Point} [base]
 * @property {Double} [radius]
 * @property {Double} [radians]
 * @property {Double} [length]
 * @property {Double | Point} [half_size]
 * @property {Double[]} [rotation]
 * @property {Point[]} [corners]
 * @property {string} [text]
 * @property {Double} [opacity]
 * @property {Double} [fill]
 * @property {Double} [size_px]
 * @property {Double} [depth_offset]
 * @property {Double} [pixels_per_unit]
 * @property {boolean} [anchored]
 * @property {boolean} [screen_space]
 * @property {number} [alignment]
 * @property {Double[]} [transform]
 */

/** @typedef {'clean' | 'crashed' | 'killed' | 'copied' | 'imported' | 'trimmed'} Ending */

/**
 * @typedef {object} EventDetails
 * @property {number} seq
 * @property {'event' | 'marker' | 'span'} kind
 * @property {number} time_ns
 * @property {number | null} frame
 * @property {number | null} tick
 * @property {string} world
 * @property {number} world_id
 * @property {ObjectId | null} object
 * @property {string | null} object_name
 * @property {string | null} object_class
 * @property {string} source
 * @property {string} category
 * @property {Severity} severity
 * @property {string} text
 * @property {string | null} file
 * @property {number | null} line
 * @property {number} [stack_id] Its call stack, where it has one
 * @property {number | null} thread
 * @property {string | null} thread_name
 * @property {string} cursor
 * @property {number} [begin_ns]
 * @property {number | null} [end_ns]
 * @property {number | null} [duration_ns]
 * @property {string | null} [end_text]
 * @property {unknown} [payload]
 * @property {number | null} previous_ns The time of the row before it in its world
 * @property {Attachment[]} attachments
 */

/**
 * @typedef {object} EventRow
 * @property {number} seq
 * @property {'event' | 'marker' | 'span'} kind
 * @property {number} time_ns
 * @property {number | null} frame
 * @property {number | null} tick
 * @property {string} world
 * @property {number} world_id
 * @property {ObjectId | null} object
 * @property {string | null} object_name
 * @property {string | null} object_class
 * @property {string} source
 * @property {string} category
 * @property {Severity} severity
 * @property {string} text
 * @property {string | null} file
 * @property {number | null} line
 * @property {number} [stack_id] Its call stack, where it has one
 * @property {number | null} thread
 * @property {string | null} thread_name
 * @property {string} cursor
 * @property {number} [begin_ns]
 * @property {number | null} [end_ns]
 * @property {number | null} [duration_ns]
 * @property {string | null} [end_text]
 * @property {unknown} [payload]
 */

/**
 * @typedef {object} FieldEdit
 * @property {boolean} ok
 * @property {string} old
 * @property {string} new
 */

/**
 * @typedef {object} Finding
 * @property {string} finding
 * @property {string} field
 * @property {string} stage
 * @property {string} kind
 * @property {number} frame
 * @property {number} tick
 * @property {number} time_ns
 * @property {string} text
 */

/**
 * @typedef {object} Flame
 * @property {number} from_ns
 * @property {number} to_ns
 * @property {number} resolution_ns Neighbours that are shorter than this may share a bar
 * @property {{ name: string, color: number | null }[]} names
 * @property {FlameThread[]} threads Those with something in the range
 * @property {ProfileGap[]} gaps Where zones are missing
 * @property {string[]} unknowns What this answer cannot know, as sentences to show with it
 */

/**
 * @typedef {object} FlameThread
 * @property {number} id
 * @property {string} name
 * @property {boolean} is_track The game gave its times, as for a GPU
 * @property {number} levels How many rows its flame chart has
 * @property {number[]} bars Six numbers for each: depth, begin minus `from_ns`, duration, index in `names`, how many
 *     zones it stands for, and 1 if it is open or 2 if it was cut short
 */

/**
 * @typedef {object} Frame
 * @property {number} world_id
 * @property {number} tick
 * @property {number} frame
 * @property {number} begin_ns
 * @property {number} end_ns
 */

/**
 * @typedef {object} FrameBucket
 * @property {number} begin_ns Of its first frame
 * @property {number} end_ns Of its last frame
 * @property {number} count
 * @property {number} mean_ns
 * @property {ProfileFrame} longest
 */

/**
 * @typedef {object} FrameStrip
 * @property {number} world_id
 * @property {number} count
 * @property {number | null} median_ns
 * @property {number | null} p99_ns
 * @property {number | null} max_ns
 * @property {ProfileFrame[]} worst The longest first
 * @property {number | null} over_budget How many took longer than `budget_ns`
 * @property {FrameBucket[]} buckets In time order. Each is one frame where all frames fit
 * @property {string[]} unknowns What this answer cannot know, as sentences to show with it
 */

/**
 * @typedef {object} FrameSummary
 * @property {number} count
 * @property {number | null} median_ns
 * @property {number | null} p99_ns
 * @property {number | null} max_ns
 * @property {ProfileFrame[]} worst The longest first
 */

/**
 * @typedef {object} FunctionStatistics
 * @property {string} name
 * @property {string | null} file
 * @property {number | null} line Its line with the most samples, or else one of its calls
 * @property {number} self_samples The samples in which it was the innermost function
 * @property {number} total_samples The samples in which it was on the stack
 * @property {number} self_ns The running time that its self samples stand for
 * @property {number} total_ns
 */

/**
 * @typedef {object} Global
 * @property {string} field
 * @property {number} components
 * @property {number | null} scale
 * @property {string | null} unit
 * @property {string[]} value_names
 * @property {string[]} bit_names
 * @property {boolean} is_link
 * @property {boolean} is_editable
 * @property {TracedValue} value
 * @property {string} [value_text]
 * @property {ObjectId | null} [value_link]
 * @property {TracedValue} [before] The value as the frame began, where it differs
 * @property {string} [before_text]
 * @property {ObjectId | null} [before_link]
 */

/**
 * @typedef {object} Import
 * @property {string} format
 * @property {Record<string, number>} imported How many rows of each kind
 * @property {{ reason: string, count: number }[]} skipped
 * @property {string[]} notices What was kept, but not understood
 * @property {'utc' | 'local' | 'time_of_day' | 'elapsed' | 'none'} clock
 * @property {boolean} has_wall_clock
 * @property {World[]} worlds
 */

/**
 * @typedef {object} InvalidShapes
 * @property {string} kind
 * @property {string} reason
 * @property {number} count
 * @property {ObjectId | null} object
 * @property {string | null} file
 * @property {number | null} line
 * @property {number | null} time_ns
 */

/**
 * @typedef {object} Lane
 * @property {number} world_id
 * @property {string} source
 * @property {number | null} [thread]
 * @property {string | null} [thread_name]
 * @property {number} start_ns
 * @property {number[]} buckets For each that is not empty: its index, and its rows, warnings and errors
 */

/**
 * @typedef {object} LayerSite
 * @property {number} number
 * @property {string} file
 * @property {number} line
 */

/**
 * @typedef {object} LayerText
 * @property {string} text
 * @property {Vec3} at
 * @property {number} down_px
 * @property {number} align_x
 * @property {number} align_y
 * @property {number} size_px
 * @property {string} color
 * @property {string} background
 * @property {boolean} screen_space
 * @property {number} owner
 */

/**
 * @typedef {object} Layout
 * @property {string} layout
 * @property {number} count
 */

/**
 * @typedef {object} LayoutField
 * @property {string} field
 * @property {number} components
 * @property {number | null} scale
 * @property {string | null} unit
 * @property {string[]} value_names
 * @property {string[]} bit_names
 * @property {boolean} is_link
 * @property {boolean} is_editable
 */

/**
 * @typedef {object} ListedSession
 * @property {string} file
 * @property {string} path
 * @property {number} bytes
 * @property {'ended' | 'unrecovered' | 'running' | 'corrupt' | 'foreign' | 'newer' | 'unreadable'} state
 * @property {string | null} problem Why it cannot be read, or what may be missing from it
 * @property {boolean} is_copy Another file has the same session, and counts in its place
 * @property {string} [id] This and the rest are absent for a file that cannot be read
 * @property {string} [app]
 * @property {string} [build]
 * @property {string} [platform]
 * @property {number} [format_version]
 * @property {number} [started_unix_ms]
 * @property {number} [duration_ns]
 * @property {string | null} [ended]
 * @property {number} [dropped]
 * @property {boolean} [pinned]
 * @property {number} [notes]
 * @property {string | null} [note] The start of the first note
 * @property {number | null} [errors] This and the rest are null while the game runs
 * @property {number | null} [frames]
 * @property {number | null} [median_frame_ns]
 * @property {number | null} [p99_frame_ns]
 */

/**
 * @typedef {object} LogChannel
 * @property {number} id
 * @property {string} name
 * @property {string} short_id
 * @property {string} icon
 * @property {number} count
 * @property {number} warnings
 * @property {number} errors
 */

/**
 * @typedef {object} LogCount
 * @property {string} name
 * @property {number} count
 * @property {number} warnings
 * @property {number} errors
 */

/**
 * @typedef {object} LogLine
 * @property {number} seq
 * @property {number} time_ns
 * @property {number | null} frame
 * @property {string} channel
 * @property {string} short_id
 * @property {Severity} severity
 * @property {number} indent
 * @property {string} text
 * @property {string | null} world
 * @property {number | null} world_id
 * @property {ObjectId | null} object
 * @property {string | null} object_name
 * @property {string | null} object_class
 * @property {string | null} file
 * @property {number | null} line
 * @property {number} [stack_id] Its call stack, where it has one
 * @property {number | null} thread
 * @property {string} cursor
 * @property {{ count: number, warnings: number, errors: number, may_grow: boolean }} [folded] What is hidden under a
 *     line that `fold` names
 */

/**
 * @typedef {object} LoneWrite
 * @property {'a' | 'b'} run
 * @property {ObjectId | null} object
 * @property {string} field
 * @property {number} frame
 * @property {string | null} stage
 * @property {TracedValue} old
 * @property {string} [old_text]
 * @property {ObjectId | null} [old_link]
 * @property {TracedValue} new
 * @property {string} [new_text]
 * @property {ObjectId | null} [new_link]
 * @property {StackFrame[]} stack
 * @property {string} summary
 */

/**
 * @typedef {object} NamedObject
 * @property {string} world
 * @property {number} world_id
 * @property {ObjectId} object
 * @property {string} name
 * @property {string} class
 * @property {number} born_ns
 * @property {number | null} forgotten_ns
 * @property {string} cursor
 */

/**
 * @typedef {object} Note
 * @property {number} id
 * @property {number} time_ns
 * @property {string | null} world
 * @property {number | null} world_id
 * @property {ObjectId | null} object
 * @property {string | null} object_name
 * @property {string | null} object_class
 * @property {number | null} seq
 * @property {string | null} event_text
 * @property {string} text
 * @property {number} unix_ms When it was written
 * @property {string} cursor
 * @property {Attachment[]} attachments
 */

/** @typedef {string} ObjectId */

/**
 * @typedef {object} PackedLayer
 * @property {string} lines In base64, as are triangles and owners
 * @property {string} triangles
 * @property {string} owners
 * @property {LayerText[]} texts
 * @property {LayerSite[]} sites
 * @property {number} left_out
 * @property {number[]} counts Of shapes, by channel number
 */

/**
 * @typedef {object} Paged
 * @property {string | null} next Give it as `after` for more
 * @property {number} [progress] How far a search has got, from 0 to 1
 * @property {number} [complete_ns] Where the list ends for now, as one of its games is behind
 * @property {number[]} [not_answering] The processes that this answer leaves out
 */

/**
 * @typedef {object} PerFrame
 * @property {number} count
 * @property {number} median_ns
 * @property {number} p99_ns
 * @property {number} max_ns
 * @property {number} low_ns With `high_ns`, the median's 99% confidence interval
 * @property {number} high_ns
 * @property {number} p10_ns
 * @property {number} p10_low_ns
 * @property {number} p10_high_ns
 */

/**
 * @typedef {object} Place
 * @property {string} world
 * @property {number} world_id
 * @property {ObjectId | null} object
 * @property {string | null} object_name
 * @property {string | null} object_class
 */

/**
 * @typedef {object} PlacedLayout
 * @property {string} layout
 * @property {number} count
 * @property {ObjectId[]} objects
 * @property {number[]} positions Three scaled numbers for each object
 */

/**
 * @typedef {object} PlaytestBuild
 * @property {string} app
 * @property {string} build
 * @property {string | null} previous_build
 * @property {number} first_started_unix_ms
 * @property {number} sessions
 * @property {number} crashed
 * @property {number} hung
 * @property {number} errors
 * @property {number} frames
 * @property {number | null} median_frame_ns
 * @property {number | null} p99_frame_ns
 * @property {number | null} worst_frame_ns
 * @property {number | null} median_change_percent Against the previous build
 * @property {number | null} p99_change_percent
 * @property {SessionExample} example
 */

/**
 * @typedef {object} PlaytestFindings
 * @property {number} counted_sessions
 * @property {Record<string, number>} left_out How many files are not counted, by their state or as a `copy`
 * @property {PlaytestBuild[]} builds Each app's, in the order in which they first ran
 * @property {PlaytestGroup[]} crashes The commonest comes first
 * @property {PlaytestGroup[]} hangs
 * @property {PlaytestGroup[]} errors
 * @property {number} more_crashes How many groups are left out of a full list
 * @property {number} more_hangs
 * @property {number} more_errors
 * @property {string[]} folders
 * @property {number} files
 * @property {number} pending How many of the files have not been read within `within_ms`
 */

/**
 * @typedef {object} PlaytestGroup
 * @property {string[]} keys For `finding` in GET /sessions
 * @property {string} app
 * @property {number} count
 * @property {number} sessions
 * @property {string | null} function The game's innermost one, for a crash or a hang
 * @property {string | null} file This, the line, the text and the frames are the example's
 * @property {number | null} line
 * @property {string} text
 * @property {string} first_build
 * @property {string} last_build
 * @property {{ build: string, count: number, sessions: number }[]} builds
 * @property {{ function: string, file: string | null, line: number | null, module: string | null }[]} frames
 * @property {SessionExample} example
 */

/**
 * @typedef {object} Plot
 * @property {number} id
 * @property {string} world
 * @property {number} world_id
 * @property {string} name
 * @property {string} cursor
 * @property {Double | null} last
 * @property {PlotPoint[]} points
 */

/**
 * @typedef {object} PlotPoint
 * @property {number} time_ns
 * @property {Double} min
 * @property {Double} max
 * @property {Double} value
 */

/**
 * @typedef {object} PluginPage
 * @property {string} id
 * @property {string} title
 * @property {string} icon
 * @property {number} order
 * @property {string} url
 */

/** @typedef {[Double, Double, Double]} Point */

/**
 * @typedef {object} Positions
 * @property {number} world_id
 * @property {number | null} frame
 * @property {PlacedLayout[]} layouts
 */

/**
 * @typedef {object} Problem
 * @property {string} code
 * @property {string} message
 */

/**
 * @typedef {object} ProblemCounts
 * @property {number} warnings
 * @property {number} errors
 */

/**
 * @typedef {object} Process
 * @property {number} id
 * @property {string} name
 * @property {string | null} app
 * @property {number | null} pid
 * @property {string} url
 * @property {boolean} attached By URL, rather than found on this machine
 * @property {'running' | 'not_answering' | 'ended'} state
 * @property {Ending | null} ended
 * @property {Problem[]} problems
 * @property {number} offset_ns
 */

/**
 * @typedef {object} ProfileComparison
 * @property {number} percent
 * @property {number} percentile What is compared: 50, or 10 where a run was often preempted
 * @property {FrameSummary} base_frames
 * @property {FrameSummary} frames
 * @property {number} compared How many rows could be judged. With 0, an empty `slower` means nothing
 * @property {ZoneChange[]} slower What grew by more than `percent` and the noise, most first
 * @property {ZoneChange[]} zones All of them, by growth
 * @property {string[]} unknowns What this answer cannot know, as sentences to show with it
 */

/**
 * @typedef {object} ProfileFrame
 * @property {number} frame
 * @property {number} tick
 * @property {number} begin_ns
 * @property {number} end_ns
 * @property {number} duration_ns
 */

/**
 * @typedef {object} ProfileGap
 * @property {'dropped' | 'cut'} kind
 * @property {number | null} thread_id Null for all threads
 * @property {number} begin_ns
 * @property {number} end_ns
 */

/**
 * @typedef {object} ProfileStatistics
 * @property {string} world
 * @property {number} world_id
 * @property {number} from_ns
 * @property {number} to_ns
 * @property {ProfileFrame | null} frame Where one frame was asked for
 * @property {FrameSummary} frames
 * @property {number} frames_read How many frames the figures per frame come from
 * @property {PerFrame | null} frame_time
 * @property {ZoneStatistics[]} zones Most self time first
 * @property {number} zones_omitted
 * @property {number | null} [preempted_percent] In about how many of a hundred frames the ticking thread lost much time
 *     to preemption
 * @property {number} dropped About how many zones were dropped while recording
 * @property {FunctionStatistics[]} functions Most self samples first
 * @property {Sampling} sampling
 * @property {string[]} unknowns What this answer cannot know, as sentences to show with it
 */

/**
 * @typedef {object} ProfileThread
 * @property {number} id
 * @property {string} name
 * @property {boolean} is_track The game gave its times, as for a GPU
 * @property {number} levels How many rows its flame chart has
 */

/**
 * @typedef {object} ProfileThreads
 * @property {number | null} begin_ns Of the first zone. Null where there are none
 * @property {number | null} end_ns
 * @property {ProfileThread[]} threads The one that ticks first, and those with no name last
 * @property {string[]} unknowns What this answer cannot know, as sentences to show with it
 */

/**
 * @typedef {object} Provider
 * @property {number} id
 * @property {string} world
 * @property {number} world_id
 * @property {ObjectId | null} object
 * @property {string | null} object_name
 * @property {string | null} object_class
 * @property {string} category
 * @property {string} name
 * @property {number} added_ns
 * @property {number | null} removed_ns
 * @property {number | null} time_ns When this state was first gathered, if ever
 * @property {number | null} gathered_ns How late the state is known to have held, by markers and state history
 * @property {number | null} frame
 * @property {number} warnings
 * @property {number} errors
 * @property {Summary | null} summary
 * @property {string} cursor
 */

/**
 * @typedef {object} RecordedProblem
 * @property {'event' | 'span' | 'log' | 'report' | 'crash'} kind
 * @property {number} id The `seq` of an event, span or log line, or the `id` of a report
 * @property {number} time_ns When it became a problem: for a span or a report, its end
 * @property {number} begin_ns
 * @property {Severity} severity
 * @property {string} source For a log line, its channel
 * @property {string} text Its first 1,000 characters. For a crash, the cause
 * @property {string | null} detail A span's end text, a report's worst entry, or a crash's stack
 * @property {string | null} world
 * @property {number | null} world_id
 * @property {ObjectId | null} object
 * @property {string | null} object_name
 * @property {string | null} object_class
 * @property {number} [stack_id] Its call stack, where it has one
 * @property {string} cursor
 */

/**
 * @typedef {object} Refusal
 * @property {{ code: string, message: string }} error
 */

/**
 * @typedef {object} Report
 * @property {number | null} frame
 * @property {string} world
 * @property {ObjectId | null} object
 * @property {string | null} object_name
 * @property {string | null} object_class
 * @property {string} source
 * @property {string} type
 * @property {string} title
 * @property {Result} result
 * @property {number} duration_ns
 * @property {number} warnings
 * @property {number} errors
 * @property {number} dropped
 * @property {number} id
 * @property {number} time_ns
 * @property {number} world_id
 * @property {string} cursor
 */

/**
 * @typedef {object} ReportFile
 * @property {number | null} frame
 * @property {string} world
 * @property {ObjectId | null} object
 * @property {string | null} object_name
 * @property {string | null} object_class
 * @property {string} source
 * @property {string} type
 * @property {string} title
 * @property {Result} result
 * @property {number} duration_ns
 * @property {number} warnings
 * @property {number} errors
 * @property {number} dropped
 * @property {string} path
 * @property {number} unix_ms
 * @property {string} app
 * @property {string} session
 */

/**
 * @typedef {object} ReportNode
 * @property {number} depth
 * @property {'section' | 'entry'} kind
 * @property {string} text
 * @property {Severity} severity
 * @property {number} offset_ns
 * @property {number | null} duration_ns
 * @property {string | null} category
 * @property {ObjectId | null} object
 * @property {string | null} object_name
 * @property {unknown} payload
 */

/**
 * @typedef {object} ReportTree
 * @property {{ key: string, value: string }[]} metadata
 * @property {ReportNode[]} nodes
 */

/** @typedef {'success' | 'warning' | 'failure'} Result */

/**
 * @typedef {object} RowControl
 * @property {'button' | 'bool' | 'int' | 'float' | 'string'} type
 * @property {Double | null} min
 * @property {Double | null} max
 * @property {string} key For POST /controls
 */

/**
 * @typedef {object} Run
 * @property {number} id As `world`, it stands for the run's default world
 * @property {'game' | 'file' | 'import' | 'process'} kind
 * @property {string} name The name of its file or process, or the app of the server's own game
 * @property {'running' | 'not_answering' | 'ended'} state
 * @property {number} zero_ns Its own time 0, which was at `started_unix_ms`
 * @property {boolean} read_only
 * @property {Problem[]} problems
 * @property {Record<string, boolean> | null} switches
 * @property {string} app
 * @property {string} build
 * @property {string} platform
 * @property {string} version
 * @property {number} format_version
 * @property {string} session_id
 * @property {string} path
 * @property {number} started_unix_ms
 * @property {'utc' | 'local' | 'time_of_day' | 'elapsed' | 'none'} clock How much of the wall-clock time is known
 * @property {number} begin_ns
 * @property {number} now_ns
 * @property {Ending | null} ended
 * @property {number} dropped
 * @property {number} spans_refused
 * @property {boolean} pinned
 * @property {number} last_seq
 * @property {{ part: string, time_ns: number }[]} cuts
 */

/**
 * @typedef {object} Sampling
 * @property {number} samples
 * @property {number} cpu_ns The running time that they stand for, of all threads together
 * @property {number} function_count How many functions there are, of which the list may have only the first
 * @property {string[]} notes What the figures leave out, and why
 */

/**
 * @typedef {object} SessionExample
 * @property {string} session For POST /sessions/open. The ids and the time are its file's own
 * @property {string} build
 * @property {string | null} world The one whose frames were measured
 * @property {number | null} time_ns For a crash, the end of the last frame before it
 * @property {number | null} seq
 * @property {number | null} world_id Null if `seq` is that of a log line
 */

/**
 * @typedef {object} SessionFacts
 * @property {string} app
 * @property {string} build
 * @property {string} platform
 * @property {string} version
 * @property {number} format_version
 * @property {string} session_id
 * @property {string} path
 * @property {number} started_unix_ms
 * @property {'utc' | 'local' | 'time_of_day' | 'elapsed' | 'none'} clock How much of the wall-clock time is known
 * @property {number} begin_ns
 * @property {number} now_ns
 * @property {Ending | null} ended
 * @property {number} dropped
 * @property {number} spans_refused
 * @property {boolean} pinned
 * @property {number} last_seq
 * @property {{ part: string, time_ns: number }[]} cuts
 */

/**
 * @typedef {object} SessionList
 * @property {ListedSession[]} sessions
 * @property {number} matches
 * @property {string[]} folders
 * @property {number} files
 * @property {number} pending How many of the files have not been read within `within_ms`
 */

/** @typedef {'info' | 'warning' | 'error'} Severity */

/**
 * @typedef {object} Shape
 * @property {string} kind
 * @property {string} tint
 * @property {Point} [at]
 * @property {Point} [from]
 * @property {Point} [to]
 * @property {Point} [origin]
 * @property {Point} [direction]
 * @property {Point} [center]
 * @property {Point} [normal]
 * @property {Point} [start]
 * @property {Point} [apex]
 * @property {Point} [base]
 * @property {Double} [radius]
 * @property {Double} [radians]
 * @property {Double} [length]
 * @property {Double | Point} [half_size]
 * @property {Double[]} [rotation]
 * @property {Point[]} [corners]
 * @property {string} [text]
 * @property {Double} [opacity]
 * @property {Double} [fill]
 * @property {Double} [size_px]
 * @property {Double} [depth_offset]
 * @property {Double} [pixels_per_unit]
 * @property {boolean} [anchored]
 * @property {boolean} [screen_space]
 * @property {number} [alignment]
 * @property {Double[]} [transform]
 * @property {Point} position
 * @property {string} color
 * @property {number} lifetime_ns
 * @property {number} age_ns
 * @property {ObjectId | null} static_group
 * @property {number} tick
 * @property {string | null} channel
 * @property {string} world
 * @property {number} world_id
 * @property {ObjectId | null} object
 * @property {string | null} object_name
 * @property {string | null} object_class
 * @property {string | null} file
 * @property {number | null} line
 * @property {string} cursor
 */

/**
 * @typedef {object} SlowFrame
 * @property {string} world
 * @property {number} world_id
 * @property {number} from_ns
 * @property {number} to_ns
 * @property {ProfileFrame} frame
 * @property {number} typical_ns The median frame of the run
 * @property {number} typical_frames
 * @property {'not_slow' | 'work' | 'waiting' | 'preempted' | 'off_cpu' | 'unknown'} cause
 * @property {string[]} summary The answer in sentences
 * @property {number | null} cpu_ns How long the ticking thread was on a processor
 * @property {number | null} typical_cpu_ns
 * @property {number | null} outside_ns The ticking thread's time in no zone
 * @property {number | null} typical_outside_ns
 * @property {ZoneGrowth[]} grew The ticking thread's zones first, by their growth in self time
 * @property {FunctionStatistics[]} functions Most self samples first
 * @property {Sampling} sampling
 * @property {string[]} unknowns What this answer cannot know, as sentences to show with it
 */

/**
 * @typedef {object} Snapshot
 * @property {number} id
 * @property {string} world
 * @property {number} world_id
 * @property {ObjectId | null} object
 * @property {string | null} object_name
 * @property {string | null} object_class
 * @property {string} category
 * @property {string} name
 * @property {number} added_ns
 * @property {number | null} removed_ns
 * @property {number | null} time_ns When this state was first gathered, if ever
 * @property {number | null} gathered_ns How late the state is known to have held, by markers and state history
 * @property {number | null} frame
 * @property {number} warnings
 * @property {number} errors
 * @property {Summary | null} summary
 * @property {string} cursor
 * @property {SnapshotRow[]} rows
 */

/**
 * @typedef {object} SnapshotRow
 * @property {string} section
 * @property {number} depth
 * @property {string} kind
 * @property {string} name
 * @property {Severity} severity
 * @property {string} text
 * @property {{ text: string, state: State }[]} [badges]
 * @property {Double | boolean} [value]
 * @property {RowControl} [control]
 * @property {State} [state]
 * @property {string} [path]
 * @property {string} [person_id]
 * @property {string[]} [roles]
 * @property {ObjectId | null} [node]
 * @property {string} [description]
 * @property {Double} [weight]
 * @property {Double} [branch_weight]
 * @property {{ kind: string, tint: string, at?: Point, from?: Point, to?: Point, origin?: Point, direction?: Point,
 *     center?: Point, normal?: Point, start?: Point, apex?: Point, base?: Point, radius?: Double, radians?: Double,
 *     length?: Double, half_size?: Double | Point, rotation?: Double[], corners?: Point[], text?: string, opacity?:
 *     Double, fill?: Double, size_px?: Double, depth_offset?: Double, pixels_per_unit?: Double, anchored?: boolean,
 *     screen_space?: boolean, alignment?: number, transform?: Double[], channel_number: number }[]} [shapes]
 */

/**
 * @typedef {object} SourceCount
 * @property {number} world_id
 * @property {string} source
 * @property {string} category
 * @property {number} count
 * @property {number} warnings
 * @property {number} errors
 */

/**
 * @typedef {object} SpanRow
 * @property {number} seq
 * @property {'event' | 'marker' | 'span'} kind
 * @property {number} time_ns
 * @property {number | null} frame
 * @property {number | null} tick
 * @property {string} world
 * @property {number} world_id
 * @property {ObjectId | null} object
 * @property {string | null} object_name
 * @property {string | null} object_class
 * @property {string} source
 * @property {string} category
 * @property {Severity} severity
 * @property {string} text
 * @property {string | null} file
 * @property {number | null} line
 * @property {number} [stack_id] Its call stack, where it has one
 * @property {number | null} thread
 * @property {string | null} thread_name
 * @property {string} cursor
 * @property {number} begin_ns
 * @property {number | null} end_ns
 * @property {number | null} duration_ns
 * @property {string | null} end_text
 */

/** @typedef {number | string | null} SqlCell */

/**
 * @typedef {object} SqlResult
 * @property {string[]} columns
 * @property {Record<string, SqlCell>[]} rows Ids and times in them are the file's own
 * @property {boolean} truncated
 * @property {string[]} warnings What the session is known to lack
 */

/**
 * @typedef {object} Stack
 * @property {number} id
 * @property {StackFrame[]} frames Innermost first
 * @property {string[]} notes Why frames have no line, and how to get it
 * @property {boolean} is_cut Its outermost frames were left out
 * @property {boolean} is_pending Some lines are still being looked up
 */

/**
 * @typedef {object} StackFrame
 * @property {string | null} function
 * @property {string | null} file
 * @property {number | null} line
 * @property {string | null} module The name of the program or library
 * @property {string | null} address Within the module, in hex. Null for a script's frame
 * @property {boolean} is_inlined The compiler has put it into the next frame's function
 * @property {number} repeats Above 1 in a recursion
 */

/**
 * @typedef {object} Stage
 * @property {string} stage
 * @property {string} kind
 * @property {number} time_ns
 * @property {number | null} duration_ns
 * @property {boolean} is_complete
 * @property {{ field: string, old: TracedValue, old_text?: string, old_link?: ObjectId | null, new: TracedValue,
 *     new_text?: string, new_link?: ObjectId | null, file: string | null, line: number | null }[]} writes
 * @property {string[]} may_have_written
 */

/** @typedef {'off' | 'ok' | 'busy' | 'warning' | 'error'} State */

/**
 * @typedef {object} Status
 * @property {'live' | 'viewer'} mode
 * @property {boolean} read_only
 * @property {Problem[]} problems
 * @property {Record<string, boolean> | null} switches
 * @property {number} revision
 * @property {string[]} warnings What the sessions are known to lack
 * @property {string} [app]
 * @property {string} [build]
 * @property {string} [platform]
 * @property {string} [version]
 * @property {number} [format_version]
 * @property {string} [session_id]
 * @property {string} [path]
 * @property {number} [started_unix_ms]
 * @property {'utc' | 'local' | 'time_of_day' | 'elapsed' | 'none'} [clock] How much of the wall-clock time is known
 * @property {number} [begin_ns]
 * @property {number} [now_ns]
 * @property {Ending | null} [ended]
 * @property {number} [dropped]
 * @property {number} [spans_refused]
 * @property {boolean} [pinned]
 * @property {number} [last_seq]
 * @property {{ part: string, time_ns: number }[]} [cuts]
 * @property {Run[]} runs Each game, file, import and process. The facts above are the first's
 * @property {World[]} worlds
 * @property {boolean} has_older_worlds
 * @property {Process[]} processes
 */

/**
 * @typedef {object} Story
 * @property {number} frame
 * @property {number} tick
 * @property {number} begin_ns
 * @property {number} end_ns
 * @property {boolean} is_finished
 * @property {number} pass
 * @property {number} passes
 * @property {{ field: string, before: TracedValue, before_text?: string, before_link?: ObjectId | null, after:
 *     TracedValue, after_text?: string, after_link?: ObjectId | null, scale?: number }[]} fields
 * @property {Stage[]} stages
 */

/**
 * @typedef {object} Summary
 * @property {string} name
 * @property {string} headline
 * @property {string} detail
 * @property {State} state
 * @property {boolean} active
 */

/**
 * @typedef {object} TimeControl
 * @property {boolean} paused
 * @property {number} scale
 * @property {boolean} pause_on_error
 * @property {{ since_ns: number, in_any_world: boolean } | null} paused_by_error
 * @property {boolean} can_step
 * @property {boolean} can_scale
 */

/**
 * @typedef {object} Timeline
 * @property {number} from_ns
 * @property {number} to_ns
 * @property {number} bucket_ns
 * @property {Lane[]} lanes
 * @property {string | null} next Give it as `after` for more
 * @property {number} [progress] How far a search has got, from 0 to 1
 * @property {number} [complete_ns] Where the list ends for now, as one of its games is behind
 * @property {number[]} [not_answering] The processes that this answer leaves out
 * @property {boolean} lanes_omitted
 * @property {{ seq: number, world_id: number, source: string, category: string, severity: Severity, text: string,
 *     begin_ns: number, end_ns: number | null, thread: number | null, thread_name: string | null }[]} spans
 * @property {boolean} spans_omitted
 * @property {{ seq: number, world_id: number, time_ns: number, text: string }[]} markers
 */

/**
 * @typedef {object} Total
 * @property {number | null} world_id Null for the log, which belongs to no world
 * @property {string} topic
 * @property {number} count
 * @property {number} warnings
 * @property {number} errors
 * @property {number} [logged_warnings] Those of `warnings` that the log counts too
 * @property {number} [logged_errors] Those of `errors` that the log counts too
 */

/**
 * @typedef {object} Traced
 * @property {number} world_id
 * @property {number | null} first_frame
 * @property {number | null} last_frame
 * @property {string[]} fields
 * @property {string[]} globals
 * @property {TracedObject[]} objects
 * @property {number} object_count
 * @property {{ first_frame: number, last_frame: number, time_ns: number, reason: string }[]} gaps
 */

/**
 * @typedef {object} TracedObject
 * @property {string} world
 * @property {number} world_id
 * @property {ObjectId} object
 * @property {string | null} object_name
 * @property {string | null} object_class
 * @property {string | null} layout
 */

/** @typedef {number | string | boolean | (number | string | boolean)[] | null} TracedValue */

/**
 * @typedef {object} Tracked
 * @property {number} world_id
 * @property {number | null} frame
 * @property {number | null} time_ns
 * @property {Layout[]} layouts
 * @property {Global[]} globals
 * @property {string | null} layout
 * @property {LayoutField[]} fields
 * @property {string[]} columns
 * @property {TrackedObject[]} objects
 * @property {number} offset
 * @property {number} match_count
 * @property {number} new_count How many of the layout's objects began in this frame
 * @property {number} ended_count
 * @property {string | null} doubt Why the values may not be those of the frame that was asked for
 */

/**
 * @typedef {object} TrackedObject
 * @property {ObjectId} object
 * @property {string | null} object_name
 * @property {boolean} is_new
 * @property {Cell[]} cells One for each of `columns`
 */

/**
 * @typedef {object} Variable
 * @property {string} name
 * @property {string} help
 * @property {string} usage
 * @property {'bool' | 'int' | 'float' | 'string'} type
 * @property {boolean | number | string} value
 * @property {boolean | number | string} default
 * @property {number | null} min
 * @property {number | null} max
 */

/** @typedef {[number, number, number]} Vec3 */

/**
 * @typedef {object} WholeCatch
 * @property {number} id
 * @property {string} world
 * @property {number} world_id
 * @property {ObjectId | null} object Null for a global
 * @property {string | null} object_name
 * @property {string | null} object_class
 * @property {string} field
 * @property {number | null} only_frame The one frame that was asked for
 * @property {number} begin_ns
 * @property {number} begin_frame
 * @property {number | null} end_ns
 * @property {number | null} end_frame
 * @property {'stopped' | 'untracked' | 'frame_passed' | 'world_ended' | 'too_often' | 'too_many' | 'failed' | null}
 *     ending
 * @property {string | null} note Why it failed
 * @property {boolean} is_running
 * @property {number} writes
 * @property {number} moves How often the field has changed its address
 * @property {string} summary
 * @property {string} cursor
 * @property {CaughtWriter[]} writers The stacks that have written it, the latest first
 * @property {string[]} notes What it may have missed
 * @property {number[]} [not_answering] The processes that this answer leaves out
 */

/**
 * @typedef {object} Why
 * @property {string} world
 * @property {number} world_id
 * @property {ObjectId | null} object Null for a global
 * @property {string | null} object_name
 * @property {string | null} object_class
 * @property {string | null} layout
 * @property {string | null} field
 * @property {Finding[]} findings
 * @property {Story} story
 * @property {DatedChange[]} changes
 * @property {boolean} has_earlier_changes
 * @property {{ first_frame: number, last_frame: number, time_ns: number, reason: string }[]} gaps
 * @property {string} summary
 * @property {string | null} catch_command It finds the line of the last change
 */

/**
 * @typedef {object} World
 * @property {number} id
 * @property {string} name
 * @property {'standalone' | 'server' | 'listen_server' | 'client'} role
 * @property {'running' | 'ended' | 'imported'} state
 * @property {number} begin_ns
 * @property {number | null} end_ns
 * @property {number | null} frame
 * @property {number | null} tick
 * @property {number | null} capacity
 * @property {number | null} cleared_ns
 * @property {number} run_id Its run in /status
 * @property {string | null} file
 * @property {number} offset_ns
 * @property {Process | null} process
 * @property {number} [instance]
 * @property {boolean | null} [ticking] Null until its first tick
 * @property {number} [silent_ns]
 * @property {{ select: boolean, open: boolean }} [actions]
 * @property {TimeControl | null} [time_control]
 */

/**
 * @typedef {object} Write
 * @property {number} frame
 * @property {number} tick
 * @property {number} time_ns
 * @property {string} stage
 * @property {string} kind
 * @property {TracedValue} old
 * @property {string} [old_text]
 * @property {ObjectId | null} [old_link]
 * @property {TracedValue} new
 * @property {string} [new_text]
 * @property {ObjectId | null} [new_link]
 * @property {string | null} file
 * @property {number | null} line
 * @property {string} world
 * @property {number} world_id
 * @property {ObjectId | null} object Null for a global
 * @property {string | null} object_name
 * @property {string | null} object_class
 * @property {string} field
 * @property {string} cursor
 */

/**
 * @typedef {object} ZoneChange
 * @property {string} name
 * @property {'slower' | 'faster' | 'same' | 'noise' | 'new' | 'gone' | 'too_few'} verdict
 * @property {number} base_ns The self time per frame, at the `percentile`. 0 where it did not run
 * @property {number} ns
 * @property {number | null} percent
 * @property {number} noise_ns A difference up to this is not told from chance
 * @property {number} base_frames In how many frames it ran
 * @property {number} frames
 * @property {string | null} file
 * @property {number | null} line
 */

/**
 * @typedef {object} ZoneDetails
 * @property {string} name
 * @property {string} thread
 * @property {number} thread_id
 * @property {number} depth
 * @property {number} begin_ns
 * @property {number} end_ns
 * @property {number} duration_ns
 * @property {number} self_ns
 * @property {boolean} is_open It has not ended, so `end_ns` is as far as the recording goes
 * @property {boolean} is_cut_short Its end was dropped or never came
 * @property {number | null} frame In which it began
 * @property {number | null} tick
 * @property {string | null} text
 * @property {Double | null} number
 * @property {number | null} color
 * @property {string | null} world
 * @property {number | null} world_id
 * @property {ObjectId | null} object
 * @property {string | null} object_name
 * @property {string | null} object_class
 * @property {string | null} file
 * @property {number | null} line
 * @property {ZoneInstance[]} parents The zones around it, outermost first
 * @property {string[]} unknowns What this answer cannot know, as sentences to show with it
 */

/**
 * @typedef {object} ZoneGrowth
 * @property {string} name
 * @property {string | null} thread That of `slowest`
 * @property {number | null} thread_id
 * @property {boolean} is_ticking_thread Other threads delay a frame only if it waits for them
 * @property {string[]} path The zones around it, outermost first
 * @property {number} self_ns
 * @property {number} typical_self_ns
 * @property {number} growth_ns
 * @property {number} count
 * @property {number} typical_count
 * @property {string | null} file
 * @property {number | null} line
 * @property {ZoneInstance | null} slowest Its longest instance in this frame
 */

/**
 * @typedef {object} ZoneHistogram
 * @property {string} world
 * @property {number} world_id
 * @property {number} from_ns
 * @property {number} to_ns
 * @property {ProfileFrame | null} frame Where one frame was asked for
 * @property {string} name
 * @property {number} count
 * @property {{ low_ns: number, high_ns: number, count: number }[]} buckets Of its instances' durations, on a log scale.
 *     Empty ones are left out
 * @property {ZoneInstance | null} slowest
 * @property {{ file: string | null, line: number | null }[]} sites
 * @property {string[]} unknowns What this answer cannot know, as sentences to show with it
 */

/**
 * @typedef {object} ZoneInstance
 * @property {string} name
 * @property {string} thread
 * @property {number} thread_id
 * @property {number} depth
 * @property {number} begin_ns
 * @property {number} end_ns
 * @property {number} duration_ns
 * @property {number} self_ns
 * @property {boolean} is_open It has not ended, so `end_ns` is as far as the recording goes
 * @property {boolean} is_cut_short Its end was dropped or never came
 * @property {number | null} frame In which it began
 * @property {number | null} tick
 * @property {string | null} text
 * @property {Double | null} number
 * @property {number | null} color
 * @property {string | null} world
 * @property {number | null} world_id
 * @property {ObjectId | null} object
 * @property {string | null} object_name
 * @property {string | null} object_class
 * @property {string | null} file
 * @property {number | null} line
 */

/**
 * @typedef {object} ZoneSearch
 * @property {ZoneInstance[]} zones
 * @property {boolean} has_more
 * @property {number | null} continue_ns In time order, give it as `from` for more, or as `to` when going backwards
 * @property {string[]} unknowns What this answer cannot know, as sentences to show with it
 */

/**
 * @typedef {object} ZoneStatistics
 * @property {string} name
 * @property {number} count
 * @property {number} self_ns
 * @property {number} total_ns A zone inside one of the same name is not counted again
 * @property {number | null} longest_ns Of the instances that have ended
 * @property {string | null} file
 * @property {number | null} line
 * @property {string | null} parent The zone in which it spends most of its time
 * @property {boolean} [is_ticking_thread] Whether its slowest instance was on that thread
 * @property {number} frames In how many of the `frames_read` it ran
 * @property {PerFrame | null} self_per_frame Over the frames in which it ran
 * @property {PerFrame | null} total_per_frame
 */

/**
 * What each GET route answers.
 * @typedef {{
 *   '/status': Status,
 *   '/openapi.json': unknown,
 *   '/worlds': { worlds: World[], next: string | null, progress?: number, complete_ns?: number, not_answering?:
 *     number[], has_older_worlds: boolean },
 *   '/totals': { totals: Total[], next: string | null, progress?: number, complete_ns?: number, not_answering?:
 *     number[] },
 *   '/frame': { frame: Frame | null, first_tick: number | null, last_tick: number | null },
 *   '/objects': { objects: NamedObject[], next: string | null, progress?: number, complete_ns?: number, not_answering?:
 *     number[] },
 *   '/problems': { problems: RecordedProblem[], next: string | null, progress?: number, complete_ns?: number,
 *     not_answering?: number[] },
 *   '/processes': { processes: Process[], next: string | null, progress?: number, complete_ns?: number, not_answering?:
 *     number[], problem: string | null },
 *   '/switches': { switches: Record<string, boolean>, not_answering?: number[] },
 *   '/events': { events: EventRow[], next: string | null, progress?: number, complete_ns?: number, not_answering?:
 *     number[] },
 *   '/events/{seq}': EventDetails,
 *   '/spans': { spans: SpanRow[], next: string | null, progress?: number, complete_ns?: number, not_answering?:
 *     number[] },
 *   '/longest-spans': { spans: SpanRow[], next: string | null, progress?: number, complete_ns?: number, not_answering?:
 *     number[], spans_unread: boolean },
 *   '/sources': { sources: SourceCount[], next: string | null, progress?: number, complete_ns?: number, not_answering?:
 *     number[] },
 *   '/timeline': Timeline,
 *   '/seen': { seen: { kind: 'category' | 'source' | 'channel', name: string }[], next: string | null, progress?:
 *     number, complete_ns?: number, not_answering?: number[] },
 *   '/providers': { providers: Provider[], next: string | null, progress?: number, complete_ns?: number,
 *     not_answering?: number[], not_ticking: number[] },
 *   '/snapshots': { snapshots: Snapshot[], next: string | null, progress?: number, complete_ns?: number,
 *     not_answering?: number[], not_ticking: number[] },
 *   '/history': { rate_hz: number, categories: string[] },
 *   '/reports': { reports: Report[], next: string | null, progress?: number, complete_ns?: number, not_answering?:
 *     number[] },
 *   '/reports/{id}': { frame: number | null, world: string, object: ObjectId | null, object_name: string | null,
 *     object_class: string | null, source: string, type: string, title: string, result: Result, duration_ns: number,
 *     warnings: number, errors: number, dropped: number, id: number, time_ns: number, world_id: number, cursor: string,
 *     metadata: { key: string, value: string }[], nodes: ReportNode[] },
 *   '/reports/compare': { a: AnyReport, b: AnyReport, steps: ComparedStep[] },
 *   '/report-files': { files: ReportFile[], next: string | null, progress?: number, complete_ns?: number,
 *     not_answering?: number[], unreadable: string[] },
 *   '/report-files/content': { frame: number | null, world: string, object: ObjectId | null, object_name: string |
 *     null, object_class: string | null, source: string, type: string, title: string, result: Result, duration_ns:
 *     number, warnings: number, errors: number, dropped: number, path: string, unix_ms: number, app: string, session:
 *     string, metadata: { key: string, value: string }[], nodes: ReportNode[] },
 *   '/plots': { plots: Plot[], next: string | null, progress?: number, complete_ns?: number, not_answering?: number[]
 *     },
 *   '/plots/{id}': { points: { time_ns: number, frame: number | null, value: Double, cursor: string }[], next: string |
 *     null, progress?: number, complete_ns?: number, not_answering?: number[] },
 *   '/notes': { notes: Note[], next: string | null, progress?: number, complete_ns?: number, not_answering?: number[]
 *     },
 *   '/trim/notes': { kept: number, left_out: number },
 *   '/commands': { commands: Command[], next: string | null, progress?: number, complete_ns?: number, not_answering?:
 *     number[] },
 *   '/variables': { variables: Variable[], next: string | null, progress?: number, complete_ns?: number,
 *     not_answering?: number[] },
 *   '/pages': { pages: PluginPage[], next: string | null, progress?: number, complete_ns?: number, not_answering?:
 *     number[] },
 *   '/shapes': { shapes: Shape[], next: string | null, progress?: number, complete_ns?: number, not_answering?:
 *     number[], count: number, frame: DrawnFrame, invalid: InvalidShapes[], dropped: number, truncated: boolean },
 *   '/shapes/geometry': { frame: DrawnFrame, invalid: InvalidShapes[], dropped: number, truncated: boolean, anchor:
 *     Vec3 | null, still_key: string, still: PackedLayer | null, moving: PackedLayer },
 *   '/shapes/channels': { channels: DrawChannel[], next: string | null, progress?: number, complete_ns?: number,
 *     not_answering?: number[] },
 *   '/profile/frames': FrameStrip,
 *   '/profile/threads': ProfileThreads,
 *   '/profile/flame': Flame,
 *   '/profile/zone': ZoneDetails,
 *   '/profile/zones': { zones: ZoneInstance[], next: string | null, progress?: number, complete_ns?: number,
 *     not_answering?: number[], unknowns: string[] },
 *   '/profile/search': ZoneSearch,
 *   '/profile/statistics': ProfileStatistics,
 *   '/profile/tree': CallTree,
 *   '/profile/histogram': ZoneHistogram,
 *   '/profile/slow-frame': SlowFrame,
 *   '/profile/compare': ProfileComparison,
 *   '/traced': Traced,
 *   '/writes': { writes: Write[], next: string | null, progress?: number, complete_ns?: number, not_answering?:
 *     number[] },
 *   '/why': Why,
 *   '/tracked': Tracked,
 *   '/positions': Positions,
 *   '/diff': Diff,
 *   '/logs': { logs: LogLine[], next: string | null, progress?: number, complete_ns?: number, not_answering?: number[]
 *     },
 *   '/logs/counts': { channels: LogCount[], next: string | null, progress?: number, complete_ns?: number,
 *     not_answering?: number[], last_read: string },
 *   '/logs/channels': { channels: LogChannel[], next: string | null, progress?: number, complete_ns?: number,
 *     not_answering?: number[], dropped: number, cleared_lines: number },
 *   '/stacks/{id}': { id: number, frames: StackFrame[], notes: string[], is_cut: boolean, is_pending: boolean,
 *     not_answering?: number[] },
 *   '/modules': { modules: CodeModule[], next: string | null, progress?: number, complete_ns?: number, not_answering?:
 *     number[] },
 *   '/crash': { crash: Crash | null, not_answering?: number[] },
 *   '/samples/functions': { functions: FunctionStatistics[], sampling: Sampling, not_answering?: number[] },
 *   '/catches': { catches: Catch[], next: string | null, progress?: number, complete_ns?: number, not_answering?:
 *     number[] },
 *   '/catches/{id}': WholeCatch,
 *   '/caught-writes': { writes: CaughtWrite[], next: string | null, progress?: number, complete_ns?: number,
 *     not_answering?: number[] },
 *   '/sessions': SessionList,
 *   '/sessions/findings': PlaytestFindings,
 * }} Routes
 */

/**
 * @template {string} Path
 * @typedef {Path extends keyof Routes ? Routes[Path] : any} Answer
 */

export {};
