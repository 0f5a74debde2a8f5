# Builds for MSVC's ABI, options and runtime with clang-cl, to run under Wine. Wine's headers and import libraries stand
# in for the Windows SDK.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
file(GLOB llvm_folders /usr/lib/llvm-*/bin)
find_program(CMAKE_C_COMPILER clang-cl HINTS ${llvm_folders} REQUIRED)
set(CMAKE_CXX_COMPILER "${CMAKE_C_COMPILER}")
set(CMAKE_CROSSCOMPILING_EMULATOR wine)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)

set(headers /usr/include/wine/wine)
set(CMAKE_C_FLAGS_INIT "/O1 /Z7 /GS- /Zl /D_UCRT /imsvc${headers}/msvcrt /imsvc${headers}/windows")
string(APPEND CMAKE_C_FLAGS_INIT " /D_InterlockedCompareExchange128=wine_exchange") # Wine defines Clang's builtin anew
set(CMAKE_CXX_FLAGS_INIT "${CMAKE_C_FLAGS_INIT}")
string(APPEND CMAKE_C_FLAGS_INIT " /FI${CMAKE_CURRENT_LIST_DIR}/dependencies/wine_for_porthole.h")

list(TRANSFORM CMAKE_PREFIX_PATH REPLACE ".+" "/libpath:\\0/lib" OUTPUT_VARIABLE link_flags)
list(JOIN link_flags " " link_flags)
set(CMAKE_EXE_LINKER_FLAGS_INIT "${link_flags} /debug /nodefaultlib /manifest:no")
set(CMAKE_SHARED_LINKER_FLAGS_INIT "${CMAKE_EXE_LINKER_FLAGS_INIT} /entry:DllMainCRTStartup")
foreach(language C CXX)
    set(CMAKE_${language}_STANDARD_LIBRARIES
        "wine_runtime.lib ucrtbase.lib winecrt0.lib kernel32.lib advapi32.lib ntdll.lib" CACHE STRING "")
endforeach()

set(CMAKE_FIND_ROOT_PATH ${CMAKE_PREFIX_PATH})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind LIBRARY INCLUDE PACKAGE)
    set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
