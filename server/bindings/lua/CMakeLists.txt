# The Lua module: Porthole::lua for a game's own state, and porthole.so for `require`. Neither links Lua itself, as a
# process must have only one copy. A game with its own Lua sets LUA_INCLUDE_DIR.
# CMake's own FindLua is not used, as only its newest versions can read Lua 5.5's header.
find_path(LUA_INCLUDE_DIR lua.h PATH_SUFFIXES lua5.4 lua54 lua-5.4 lua5.5 lua55 lua-5.5 lua
    luajit-2.1 lua5.3 lua53 lua-5.3 lua5.2 lua52 lua-5.2 lua5.1 lua51 lua-5.1)
set(version_lines "")
if(EXISTS "${LUA_INCLUDE_DIR}/lua.h")
    file(STRINGS "${LUA_INCLUDE_DIR}/lua.h" version_lines REGEX "^#define[ \t]+LUA_VERSION_(MINOR_N|NUM)[ \t]+[0-9]")
endif()
if(NOT version_lines MATCHES "[ \t](50)?([1-5])$")
    message(STATUS "The Lua module is left out: it needs the headers of LuaJIT or of Lua 5.1 to 5.5 "
                   "(libluajit-5.1-dev or liblua5.4-dev on Debian and Ubuntu)")
    return()
endif()
set(lua_minor ${CMAKE_MATCH_2})
set(library_names lua5.${lua_minor} lua5${lua_minor} lua-5.${lua_minor} lua)
if(EXISTS "${LUA_INCLUDE_DIR}/luajit.h")
    list(PREPEND library_names luajit-5.1)
endif()
find_library(LUA_LIBRARY NAMES ${library_names} NAMES_PER_DIR
    HINTS "${LUA_INCLUDE_DIR}/../lib" "${LUA_INCLUDE_DIR}/../../lib")

set(system_libraries $<$<BOOL:${UNIX}>:m> ${CMAKE_DL_LIBS})

# What the demo game links to have a Lua state. Its script needs 5.4.
if(LUA_LIBRARY AND lua_minor GREATER_EQUAL 4)
    add_library(porthole_lua_runtime INTERFACE)
    target_link_libraries(porthole_lua_runtime INTERFACE "${LUA_LIBRARY}" ${system_libraries})
endif()

set(own_folder "$ORIGIN")
if(APPLE)
    set(own_folder "@loader_path")
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)

# The parts that are written in Lua are compiled in, so that the module is one file. zones.lua becomes zones_lua.
set(arrays "")
foreach(part IN ITEMS zones tables love)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${part}.lua)
    file(READ ${part}.lua hex HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
    string(REPLACE "0x0a," "0x0a,\n" bytes "${bytes}")
    string(APPEND arrays "static const unsigned char ${part}_lua[] = {\n${bytes}0};\n")
endforeach()
file(CONFIGURE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/lua_parts.h" CONTENT "@arrays@" @ONLY)

# `lua` is the prefix of the variables that say where Lua is.
function(porthole_add_lua name porthole folder lua)
    add_library(porthole_${name} STATIC ${sources})
    add_library(Porthole::${name} ALIAS porthole_${name})
    target_include_directories(porthole_${name} SYSTEM PUBLIC "$<BUILD_INTERFACE:${${lua}_INCLUDE_DIR}>")
    target_include_directories(porthole_${name} SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
    target_link_libraries(porthole_${name} PUBLIC ${porthole})
    set_target_properties(porthole_${name} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)

    # module.c has the entry point, and draws the rest out of the archive.
    add_library(porthole_${name}_module MODULE module.c)
    target_link_libraries(porthole_${name}_module PRIVATE porthole_${name})
    target_include_directories(porthole_${name}_module SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
    if(WIN32 AND ${lua}_LIBRARY)
        target_link_libraries(porthole_${name}_module PRIVATE "${${lua}_LIBRARY}")
    endif()
    # Closing a state unloads its modules, but Porthole keeps some memory, and perhaps a stuck thread, for good.
    target_link_options(porthole_${name}_module PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:-z,nodelete>
        "$<$<PLATFORM_ID:Darwin>:LINKER:-undefined,dynamic_lookup>")
    set_target_properties(porthole_${name}_module PROPERTIES PREFIX "" OUTPUT_NAME porthole
        LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${folder}" INSTALL_RPATH "${own_folder}/../.."
        WINDOWS_EXPORT_ALL_SYMBOLS ON)
endfunction()

porthole_add_lua(lua Porthole::porthole lua LUA)
porthole_add_lua(lua_disabled porthole_disabled lua/disabled LUA)

# LuaJIT, and with it LÖVE, gets a module beside that one.
find_path(LUAJIT_INCLUDE_DIR luajit.h PATH_SUFFIXES luajit-2.1 luajit)
if(LUAJIT_INCLUDE_DIR)
    find_library(LUAJIT_LIBRARY NAMES luajit-5.1 lua51 HINTS "${LUAJIT_INCLUDE_DIR}/../../lib" "${LUAJIT_INCLUDE_DIR}")
endif()
if(LUAJIT_INCLUDE_DIR AND (LUAJIT_LIBRARY OR NOT WIN32))
    porthole_add_lua(luajit Porthole::porthole luajit LUAJIT)
    if(PORTHOLE_TESTS)
        porthole_add_lua(luajit_disabled porthole_disabled luajit/disabled LUAJIT)
    endif()
endif()

if(PORTHOLE_INSTALL)
    install(TARGETS porthole_lua porthole_lua_disabled EXPORT PortholeTargets)
    install(TARGETS porthole_lua_module DESTINATION "${CMAKE_INSTALL_LIBDIR}/lua/5.${lua_minor}")
    if(TARGET porthole_luajit_module AND NOT lua_minor EQUAL 1)
        install(TARGETS porthole_luajit_module DESTINATION "${CMAKE_INSTALL_LIBDIR}/lua/5.1")
    endif()
    install(FILES porthole.d.lua DESTINATION "${CMAKE_INSTALL_DATADIR}/porthole")
endif()

if(LUA_LIBRARY AND (PORTHOLE_EXAMPLES OR PORTHOLE_TESTS))
    add_executable(lua_example example/embedded.c)
    target_link_libraries(lua_example PRIVATE Porthole::lua "${LUA_LIBRARY}" ${system_libraries})
endif()
if(LUAJIT_LIBRARY AND PORTHOLE_TESTS)
    add_executable(luajit_example example/embedded.c)
    target_link_libraries(luajit_example PRIVATE Porthole::luajit "${LUAJIT_LIBRARY}" ${system_libraries})
endif()
