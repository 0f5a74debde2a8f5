# The library, compiled once and linked three ways: shared, static, and into the porthole command and the unit tests.

set(patterns storage/*.c server/os/*.c server/core/*.c server/features/*.c server/api/*.c server/http/*.c server/mcp/*.c)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
file(GLOB top_sources CONFIGURE_DEPENDS server/*.c)
if(WIN32)
    list(FILTER sources EXCLUDE REGEX "/posix_[^/]*$")
else()
    list(FILTER sources EXCLUDE REGEX "/win32_[^/]*$")
endif()

# Two files mark the ends of Porthole's code, whose frames are left out of a game's stacks.
list(FILTER sources EXCLUDE REGEX "/own_code_(begin|end).c$")

add_library(porthole_objects OBJECT
    server/os/own_code_begin.c ${sources} ${top_sources} ${PORTHOLE_EMBEDDED_SOURCES} server/os/own_code_end.c)
if(MSVC)
    target_compile_options(porthole_objects PRIVATE "/FI${PROJECT_SOURCE_DIR}/server/os/own_code.h")
endif()
target_include_directories(porthole_objects PUBLIC . server/include)
target_compile_definitions(porthole_objects PUBLIC PORTHOLE_BUILDING)
target_link_libraries(porthole_objects PUBLIC ${PORTHOLE_DEPENDENCIES})
if(ZLIB::ZLIB IN_LIST PORTHOLE_DEPENDENCIES)
    set_source_files_properties(storage/exchange/input.c PROPERTIES COMPILE_DEFINITIONS PORTHOLE_HAS_ZLIB)
endif()
if(PORTHOLE_BACKTRACE_COPY)
    add_dependencies(porthole_objects porthole_backtrace)
    target_link_libraries(porthole_objects PUBLIC "${PORTHOLE_BACKTRACE_COPY}")
    set_source_files_properties(server/os/posix_lines.c PROPERTIES
        COMPILE_DEFINITIONS "${PORTHOLE_BACKTRACE_DEFINITIONS}" INCLUDE_DIRECTORIES "${PROJECT_BINARY_DIR}/backtrace")
endif()
# Link-time optimization is off because the static library is made from machine code.
set_target_properties(porthole_objects PROPERTIES
    POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden INTERPROCEDURAL_OPTIMIZATION OFF UNITY_BUILD OFF)

add_library(porthole_shared SHARED)
target_link_libraries(porthole_shared PRIVATE porthole_objects)
set_target_properties(porthole_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    # Calls inside the library skip the PLT, and dependencies that are linked in statically are not exported.
    target_link_options(porthole_shared PRIVATE LINKER:-Bsymbolic-functions LINKER:--exclude-libs,ALL)
elseif(WIN32)
    # The prefix keeps it apart from the Lua module, porthole.dll, and its PDB from that of porthole.exe.
    target_sources(porthole_shared PRIVATE server/exports.def)
    set_target_properties(porthole_shared PROPERTIES PREFIX lib IMPORT_PREFIX lib)
endif()

# Internal names have no prefix. So that they cannot clash with a game's, the objects are merged into one, in which
# only the public names stay global. The linkers of MSVC and of Clang for Windows cannot do that.
if(WIN32 AND NOT CMAKE_C_COMPILER_ID STREQUAL "GNU")
    add_library(porthole_static STATIC $<TARGET_OBJECTS:porthole_objects>)
else()
    if(MINGW)
        # Otherwise each variable of another file is reached through a stub, and those do not survive the merging.
        target_compile_options(porthole_objects PRIVATE -mcmodel=small)
    endif()
    set(merged "${PROJECT_BINARY_DIR}/porthole-$<CONFIG>${CMAKE_C_OUTPUT_EXTENSION}")
    set(hide_internal_names COMMAND "${CMAKE_OBJCOPY}" --wildcard --keep-global-symbol=ph_* "${merged}")
    if(APPLE)
        set(hide_internal_names "") # Its linker does so while merging.
    endif()
    add_custom_command(OUTPUT "${merged}"
        COMMAND "${CMAKE_LINKER}" -r -o "${merged}" "$<TARGET_OBJECTS:porthole_objects>" ${PORTHOLE_BACKTRACE_COPY}
        ${hide_internal_names}
        DEPENDS porthole_objects "$<TARGET_OBJECTS:porthole_objects>" ${PORTHOLE_BACKTRACE_COPY}
        COMMENT "Merging the static library's objects" COMMAND_EXPAND_LISTS VERBATIM)
    add_library(porthole_static STATIC "${merged}")
endif()
target_link_libraries(porthole_static PRIVATE ${PORTHOLE_DEPENDENCIES})
target_compile_definitions(porthole_static INTERFACE PORTHOLE_STATIC)
# A game that exports the public names has its plugins' calls bound to its own copy, whichever library they link.
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    include(CheckLinkerFlag)
    set(export_flag "-Wl,--export-dynamic-symbol=ph_*")
    check_linker_flag(C "${export_flag}" PORTHOLE_CAN_EXPORT_NAMES)
    if(PORTHOLE_CAN_EXPORT_NAMES)
        target_link_options(porthole_static INTERFACE "${export_flag}")
    endif()
endif()

set(PORTHOLE_LIBRARIES porthole_shared porthole_static)
foreach(library IN LISTS PORTHOLE_LIBRARIES)
    target_include_directories(${library} INTERFACE ${PORTHOLE_PUBLIC_INCLUDES})
    target_compile_options(${library} INTERFACE ${PORTHOLE_PUBLIC_OPTIONS})
    set_target_properties(${library} PROPERTIES OUTPUT_NAME porthole LINKER_LANGUAGE C)
    add_library(Porthole::${library} ALIAS ${library})
    if(NOT PORTHOLE_INSTALL)
        set_target_properties(${library} PROPERTIES EXCLUDE_FROM_ALL ON)
    endif()
endforeach()
if(PORTHOLE_STATIC)
    add_library(Porthole::porthole ALIAS porthole_static)
else()
    add_library(Porthole::porthole ALIAS porthole_shared)
endif()

file(GLOB cli_sources CONFIGURE_DEPENDS server/cli/*.c)
if(PORTHOLE_CLI)
    add_executable(porthole_cli ${cli_sources})
    target_link_libraries(porthole_cli PRIVATE porthole_objects)
    # On Windows, an import library of its own name would replace the static library.
    set_target_properties(porthole_cli PROPERTIES OUTPUT_NAME porthole ARCHIVE_OUTPUT_NAME porthole-command)

    # libcurl is optional, and only the command links it. 7.62 is the first version that parses URLs for its caller.
    option(PORTHOLE_CURL "Let the porthole command talk to ClickHouse, where libcurl is found" ON)
    if(PORTHOLE_CURL)
        find_package(CURL 7.62 QUIET)
    endif()
    if(PORTHOLE_CURL AND CURL_FOUND)
        target_link_libraries(porthole_cli PRIVATE CURL::libcurl)
        set_source_files_properties(server/cli/clickhouse.c PROPERTIES COMPILE_DEFINITIONS PORTHOLE_HAS_CURL)
    endif()
endif()
