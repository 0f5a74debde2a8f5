/* The two marks between which all of Porthole's functions lie.
 *
 * Most builds link the marks' files first and last. The linkers of MSVC and clang-cl take a static library's members in
 * any order, but sort sections by name. So there the build includes this header in every file, and the marks are in the
 * sections on either side. They are static functions, as an incremental link gives any other the address of a stub. */
#ifndef OS_OWN_CODE_H
#define OS_OWN_CODE_H

#ifdef _MSC_VER
#pragma code_seg(".text$porthole_m")
#endif

extern int (*const os_own_code_begin)(void);
extern int (*const os_own_code_end)(void);

#endif
