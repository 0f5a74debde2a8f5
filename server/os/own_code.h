/* The two marks between which all of Porthole's functions lie. Only their addresses are of use.
 *
 * Most builds link the marks' files first and last. The linkers of MSVC and clang-cl take a static library's members in
 * any order, and an incremental link gives a function the address of a stub. But they sort sections by name. So there
 * the build includes this header in every file, and the marks are data in the sections on either side. */
#ifndef OS_OWN_CODE_H
#define OS_OWN_CODE_H

#ifdef _MSC_VER
#pragma section(".text$porthole_a", read, execute)
#pragma section(".text$porthole_z", read, execute)
#pragma code_seg(".text$porthole_m")
extern const char os_own_code_begin[];
extern const char os_own_code_end[];
#else
int os_own_code_begin(void);
int os_own_code_end(void);
#endif

#endif
