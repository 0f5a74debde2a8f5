# Builds Porthole's dependencies as static libraries for a platform that Debian has no packages for. SOURCES is the
# folder into which scripts/test-platforms has unpacked Debian's source packages.
cmake_minimum_required(VERSION 3.21)
project(Dependencies C)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-w)

# FILES and HEADERS are patterns inside the package's folder.
function(add_dependency name package)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "FILES;HEADERS;DEFINE")
    set(folder "${SOURCES}/${package}")
    list(TRANSFORM arg_FILES PREPEND "${folder}/")
    list(TRANSFORM arg_HEADERS PREPEND "${folder}/")
    file(GLOB files ${arg_FILES})
    file(GLOB headers ${arg_HEADERS})
    list(FILTER files EXCLUDE REGEX "/(lua|luac|cpHastySpace)\\.c$")
    add_library(${name} STATIC ${files})
    target_include_directories(${name} PRIVATE "${folder}/include")
    target_compile_definitions(${name} PRIVATE ${arg_DEFINE})
    install(TARGETS ${name})
    install(FILES ${headers} TYPE INCLUDE)
endfunction()

add_dependency(sqlite3 sqlite3 FILES sqlite3.c HEADERS sqlite3.h DEFINE SQLITE_OMIT_LOAD_EXTENSION)
add_dependency(cjson cjson FILES cJSON.c HEADERS cJSON.h DEFINE CJSON_HIDE_SYMBOLS ENABLE_LOCALES)
add_dependency(civetweb civetweb FILES src/civetweb.c HEADERS include/civetweb.h DEFINE NO_SSL NO_CGI USE_WEBSOCKET)
add_dependency(zstd libzstd FILES lib/common/*.c lib/compress/*.c lib/decompress/*.c HEADERS lib/zstd*.h
    DEFINE ZSTD_DISABLE_ASM ZSTD_NO_INLINE ZSTD_NO_INTRINSICS ZSTD_TRACE=0 DYNAMIC_BMI2=0)
add_dependency(cmocka cmocka FILES src/cmocka.c HEADERS include/cmocka.h
    DEFINE HAVE_SIGNAL_H HAVE_INTTYPES_H HAVE_MALLOC_H HAVE_VSNPRINTF HAVE_SNPRINTF)

if(MINGW)
    add_dependency(lua5.4 lua5.4 FILES src/*.c HEADERS src/lua*.h src/lauxlib.h)
    add_dependency(chipmunk chipmunk FILES src/*.c DEFINE NDEBUG)
    install(DIRECTORY "${SOURCES}/chipmunk/include/" TYPE INCLUDE)
elseif(MSVC)
    target_compile_options(civetweb PRIVATE "/FI${CMAKE_CURRENT_SOURCE_DIR}/wine_for_civetweb.h")
    target_compile_definitions(sqlite3 PRIVATE SQLITE_DISABLE_INTRINSIC)
    add_library(wine_runtime STATIC wine_runtime.c)
    install(TARGETS wine_runtime)
    foreach(name advapi32 bcrypt dbghelp kernel32 ntdll ole32 shell32 ucrtbase winecrt0 ws2_32)
        install(FILES /usr/lib/x86_64-linux-gnu/wine/x86_64-windows/lib${name}.a TYPE LIB RENAME ${name}.lib)
    endforeach()
endif()
