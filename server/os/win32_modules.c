/* Finds modules by their mappings, which takes no lock of the loader's, and reads their build ids from memory. */
#include "server/os/win32_modules.h"

#include "server/os/win32.h"

#ifndef PSAPI_VERSION
#define PSAPI_VERSION 2 /* This takes its functions from kernel32. */
#endif
#include <psapi.h>

enum { MAX_DEBUG_ENTRIES = 16, PDB_70_SIGNATURE = 0x53445352 };

/* The start of the debug entry that names a module's PDB. MinGW's --build-id writes one too. */
typedef struct pdb_identity {
    DWORD signature;
    GUID guid;
    DWORD age;
} pdb_identity;

static bool read_memory(void *to, uint64_t from, size_t size)
{
    return ReadProcessMemory(GetCurrentProcess(), (const void *)(uintptr_t)from, to, size, NULL);
}

static char *write_hex(char *at, uint64_t value, int digits)
{
    while (digits-- > 0) {
        *at++ = "0123456789abcdef"[value >> 4 * digits & 15];
    }
    *at = '\0';
    return at;
}

static bool find_pdb(pdb_identity *pdb, uint64_t base, IMAGE_DATA_DIRECTORY directory)
{
    IMAGE_DEBUG_DIRECTORY entry;
    for (size_t i = 0; i < directory.Size / sizeof entry && i < MAX_DEBUG_ENTRIES; i++) {
        if (read_memory(&entry, base + directory.VirtualAddress + i * sizeof entry, sizeof entry) &&
            entry.Type == IMAGE_DEBUG_TYPE_CODEVIEW && read_memory(pdb, base + entry.AddressOfRawData, sizeof *pdb) &&
            pdb->signature == PDB_70_SIGNATURE) {
            return true;
        }
    }
    return false;
}

uint64_t pe_read_build_id(char id[OS_BUILD_ID_BYTES], uint64_t base)
{
    IMAGE_DOS_HEADER start;
    IMAGE_NT_HEADERS headers;
    if (!read_memory(&start, base, sizeof start) || start.e_magic != IMAGE_DOS_SIGNATURE ||
        !read_memory(&headers, base + (uint32_t)start.e_lfanew, sizeof headers) ||
        headers.Signature != IMAGE_NT_SIGNATURE || headers.OptionalHeader.Magic != IMAGE_NT_OPTIONAL_HDR_MAGIC) {
        return 0;
    }
    pdb_identity pdb;
    if (find_pdb(&pdb, base, headers.OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_DEBUG])) {
        id = write_hex(id, pdb.guid.Data1, 8);
        id = write_hex(id, pdb.guid.Data2, 4);
        id = write_hex(id, pdb.guid.Data3, 4);
        for (size_t i = 0; i < sizeof pdb.guid.Data4; i++) {
            id = write_hex(id, pdb.guid.Data4[i], 2);
        }
        write_hex(id, pdb.age, 8);
    } else {
        memcpy(id, "file-", sizeof "file-");
        id = write_hex(id + strlen(id), headers.FileHeader.TimeDateStamp, 8);
        id = write_hex(id, headers.OptionalHeader.SizeOfImage, 8);
        write_hex(id, headers.OptionalHeader.CheckSum, 8);
    }
    return headers.OptionalHeader.SizeOfImage;
}

bool os_find_module(os_module *module, uint64_t address, bool is_own)
{
    (void)is_own;
    DWORD games_error = GetLastError();
    MEMORY_BASIC_INFORMATION region = {0};
    VirtualQuery((const void *)(uintptr_t)address, &region, sizeof region);
    module->base = module->begin = (uintptr_t)region.AllocationBase;
    module->path[0] = '\0';
    uint64_t size = region.Type == MEM_IMAGE ? pe_read_build_id(module->build_id, module->base) : 0;
    module->end = module->begin + size;
    SetLastError(games_error);
    return size > 0;
}

/* Unlike GetModuleFileName, this reads the loader's list without its lock. */
void os_complete_module(os_module *module)
{
    DWORD games_error = GetLastError();
    wchar_t path[OS_MODULE_PATH_BYTES];
    if (GetModuleFileNameExW(GetCurrentProcess(), (HMODULE)(uintptr_t)module->base, path, COUNT_OF(path)) == 0 ||
        WideCharToMultiByte(CP_UTF8, 0, path, -1, module->path, sizeof module->path, NULL, NULL) == 0) {
        module->path[0] = '\0';
    }
    SetLastError(games_error);
}

bool os_append_loaded_path(buffer *out, const char *name)
{
    wchar_t *wide_name = win32_wide(name);
    HMODULE loaded = wide_name != NULL ? GetModuleHandleW(wide_name) : NULL;
    win32_free(wide_name);
    wchar_t path[OS_MODULE_PATH_BYTES];
    if (loaded == NULL || GetModuleFileNameW(loaded, path, COUNT_OF(path)) == 0) {
        return false;
    }
    win32_append_utf8(out, path);
    return true;
}
