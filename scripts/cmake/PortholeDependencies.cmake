# Finds the four libraries that Porthole needs, and lists their targets in PORTHOLE_DEPENDENCIES. A game that has a
# target for one already keeps a single copy. The installed package reads this file too, for the static library.

# Defines Porthole::<name>, on the first of TARGETS that exists, or else on the system's header and library.
function(porthole_find_dependency name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADER;DEBIAN" "TARGETS;LIBRARIES")
    if(TARGET Porthole::${name})
        return()
    endif()
    add_library(Porthole::${name} INTERFACE IMPORTED GLOBAL)
    foreach(target IN LISTS arg_TARGETS)
        if(TARGET ${target})
            target_link_libraries(Porthole::${name} INTERFACE ${target})
            return()
        endif()
    endforeach()

    find_path(PORTHOLE_${name}_INCLUDE_DIR ${arg_HEADER} PATH_SUFFIXES ${name})
    find_library(PORTHOLE_${name}_LIBRARY NAMES ${arg_LIBRARIES})
    mark_as_advanced(PORTHOLE_${name}_INCLUDE_DIR PORTHOLE_${name}_LIBRARY)
    if(NOT PORTHOLE_${name}_INCLUDE_DIR OR NOT PORTHOLE_${name}_LIBRARY)
        list(GET arg_TARGETS 0 usual_target)
        message(FATAL_ERROR "Porthole needs ${name}. Install it (${arg_DEBIAN} on Debian and Ubuntu), add its folder "
                            "to CMAKE_PREFIX_PATH, or define the target ${usual_target} before adding Porthole.")
    endif()
    target_include_directories(Porthole::${name} INTERFACE "${PORTHOLE_${name}_INCLUDE_DIR}")
    target_link_libraries(Porthole::${name} INTERFACE "${PORTHOLE_${name}_LIBRARY}")
endfunction()

porthole_find_dependency(sqlite HEADER sqlite3.h LIBRARIES sqlite3 DEBIAN libsqlite3-dev
    TARGETS SQLite::SQLite3 SQLite3::SQLite3 unofficial::sqlite3::sqlite3 sqlite3)
porthole_find_dependency(cjson HEADER cJSON.h LIBRARIES cjson DEBIAN libcjson-dev
    TARGETS cjson cjson-static cJSON::cJSON)
porthole_find_dependency(civetweb HEADER civetweb.h LIBRARIES civetweb DEBIAN libcivetweb-dev
    TARGETS civetweb::civetweb civetweb-c-library civetweb)
porthole_find_dependency(zstd HEADER zstd.h LIBRARIES zstd zstd_static DEBIAN libzstd-dev
    TARGETS zstd::libzstd zstd::libzstd_shared zstd::libzstd_static libzstd_shared libzstd_static)

if(WIN32)
    set(PORTHOLE_SYSTEM_LIBRARIES ws2_32 bcrypt dbghelp shell32 ole32)
    if(MINGW)
        list(APPEND PORTHOLE_SYSTEM_LIBRARIES winpthread) # for the clock of a static civetweb
    endif()
else()
    find_package(Threads REQUIRED)
    set(PORTHOLE_SYSTEM_LIBRARIES Threads::Threads m ${CMAKE_DL_LIBS})
endif()
set(PORTHOLE_DEPENDENCIES
    Porthole::sqlite Porthole::cjson Porthole::civetweb Porthole::zstd ${PORTHOLE_SYSTEM_LIBRARIES})

# zlib is optional: it only unpacks gzipped files for import.
if(PORTHOLE_ZLIB OR NOT DEFINED PORTHOLE_ZLIB)
    find_package(ZLIB QUIET)
    if(TARGET ZLIB::ZLIB)
        list(APPEND PORTHOLE_DEPENDENCIES ZLIB::ZLIB)
    endif()
endif()
