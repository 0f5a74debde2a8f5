# Makes Porthole's private copy of libbacktrace, which reads the files and lines of stacks on Linux, where it is found.
# server/os/posix_lines.c says why some of its calls are redirected. The copy goes into both libraries, with no name
# that a game could see, so a game links nothing more. The C++ runtime's demangler, which is plain C, comes along.
#
# Sets PORTHOLE_BACKTRACE_COPY to the archive, and PORTHOLE_BACKTRACE_DEFINITIONS for posix_lines.c.
if(NOT PORTHOLE_BACKTRACE OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT CMAKE_OBJCOPY)
    return()
endif()

# GCC keeps it among its own files, where Clang finds the library too.
execute_process(COMMAND "${CMAKE_C_COMPILER}" -print-libgcc-file-name
    OUTPUT_VARIABLE libgcc OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
cmake_path(GET libgcc PARENT_PATH gcc_folder)
find_library(PORTHOLE_backtrace_LIBRARY libbacktrace.a HINTS "${gcc_folder}" CMAKE_FIND_ROOT_PATH_BOTH)
find_file(PORTHOLE_backtrace_HEADER backtrace.h HINTS "${gcc_folder}/include" CMAKE_FIND_ROOT_PATH_BOTH)
find_library(PORTHOLE_demangler_LIBRARY libsupc++.a HINTS "${gcc_folder}" CMAKE_FIND_ROOT_PATH_BOTH)
mark_as_advanced(PORTHOLE_backtrace_LIBRARY PORTHOLE_backtrace_HEADER PORTHOLE_demangler_LIBRARY)

# Whether an archive links into a shared library here. One that was built for another C library does not.
function(porthole_can_link result archive function)
    if(NOT DEFINED ${result})
        include(CheckCSourceCompiles)
        set(CMAKE_REQUIRED_QUIET ON)
        set(CMAKE_REQUIRED_FLAGS -fPIC)
        set(CMAKE_REQUIRED_LINK_OPTIONS -shared -Wl,--no-undefined)
        set(CMAKE_REQUIRED_LIBRARIES "${archive}")
        check_c_source_compiles("char ${function}(void); int main(void) { return ${function}(); }" ${result})
    endif()
endfunction()

if(PORTHOLE_backtrace_LIBRARY AND PORTHOLE_backtrace_HEADER)
    porthole_can_link(PORTHOLE_CAN_LINK_BACKTRACE "${PORTHOLE_backtrace_LIBRARY}" backtrace_pcinfo)
endif()
if(NOT PORTHOLE_CAN_LINK_BACKTRACE)
    message(STATUS "Porthole found no libbacktrace, so stacks get their lines only from `porthole symbolize`")
    return()
endif()
if(PORTHOLE_demangler_LIBRARY)
    porthole_can_link(PORTHOLE_CAN_LINK_DEMANGLER "${PORTHOLE_demangler_LIBRARY}" __cxa_demangle)
endif()

set(folder "${PROJECT_BINARY_DIR}/backtrace")
set(PORTHOLE_BACKTRACE_COPY "${folder}/libporthole_backtrace.a")
# Without glibc, the header has to be told that there is a stdint.h.
set(PORTHOLE_BACKTRACE_DEFINITIONS PORTHOLE_HAS_BACKTRACE HAVE_STDINT_H)
set(archives "${PORTHOLE_backtrace_LIBRARY}")
set(wanted "")
set(renames mmap=os_lines_mmap mmap64=os_lines_mmap64 munmap=os_lines_munmap dl_iterate_phdr=os_lines_list_modules)
foreach(name create_state pcinfo syminfo)
    list(APPEND wanted -u backtrace_${name})
    list(APPEND renames backtrace_${name}=os_lines_${name})
    list(APPEND PORTHOLE_BACKTRACE_DEFINITIONS backtrace_${name}=os_lines_${name})
endforeach()
if(PORTHOLE_CAN_LINK_DEMANGLER)
    list(APPEND archives "${PORTHOLE_demangler_LIBRARY}")
    list(APPEND wanted -u __cxa_demangle)
    list(APPEND renames __cxa_demangle=os_lines_demangle)
    list(APPEND PORTHOLE_BACKTRACE_DEFINITIONS PORTHOLE_HAS_DEMANGLER)
endif()
list(TRANSFORM renames PREPEND --redefine-sym=)

# The header's first comment is the licence, which packages must carry.
file(READ "${PORTHOLE_backtrace_HEADER}" header)
string(FIND "${header}" "*/" licence_end)
math(EXPR licence_size "${licence_end} - 2")
string(SUBSTRING "${header}" 2 ${licence_size} licence)
set(PORTHOLE_BACKTRACE_LICENSE "${folder}/libbacktrace-license.txt")
file(WRITE "${PORTHOLE_BACKTRACE_LICENSE}" "${licence}\n")

# The header is copied, as the rest of GCC's folder would confuse another compiler.
configure_file("${PORTHOLE_backtrace_HEADER}" "${folder}/backtrace.h" COPYONLY)
# The compiler runs the linker, because LLD cannot tell the target from archives alone.
set(link "${CMAKE_C_COMPILER}" -r -nostdlib -Wl,--build-id=none)
if(CMAKE_C_COMPILER_TARGET AND CMAKE_C_COMPILE_OPTIONS_TARGET)
    list(APPEND link "${CMAKE_C_COMPILE_OPTIONS_TARGET}${CMAKE_C_COMPILER_TARGET}")
endif()
add_custom_command(OUTPUT "${PORTHOLE_BACKTRACE_COPY}"
    COMMAND ${link} ${wanted} -o "${folder}/backtrace.o" ${archives}
    COMMAND "${CMAKE_OBJCOPY}" ${renames} "${folder}/backtrace.o"
    # In one run, LLVM's objcopy would match the names from before they were changed.
    COMMAND "${CMAKE_OBJCOPY}" --wildcard --keep-global-symbol=os_lines_* "${folder}/backtrace.o"
    COMMAND "${CMAKE_AR}" rcs "${PORTHOLE_BACKTRACE_COPY}" "${folder}/backtrace.o"
    DEPENDS ${archives} COMMENT "Making a private copy of libbacktrace" VERBATIM)
add_custom_target(porthole_backtrace DEPENDS "${PORTHOLE_BACKTRACE_COPY}")
