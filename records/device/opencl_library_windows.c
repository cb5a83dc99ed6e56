#include "records/device/opencl_library.h"

#include <string.h>
#include <windows.h>

enum { MAX_NAME_CHARS = 1024 };

void *clr_opencl_library_find(const clr_opencl_library *library, const char *name)
{
    FARPROC function = library->handle ? GetProcAddress(library->handle, name) : NULL;
    void *address;
    memcpy(&address, &function, sizeof address);
    return address;
}

static clrec_status open_named(clr_opencl_library *library, const wchar_t *path, clrec_error *error)
{
    library->handle = LoadLibraryW(path);
    DWORD cause = GetLastError();
    if (clr_opencl_library_find(library, CLR_OPENCL_TELLTALE))
        return CLREC_OK;
    char name[3 * MAX_NAME_CHARS] = "";
    WideCharToMultiByte(CP_UTF8, 0, path, -1, name, sizeof name, NULL, NULL);
    if (library->handle)
        return clr_fail(error, CLREC_NOT_FOUND,
                        "CLRECORDS_OPENCL names %s: it is no OpenCL library", name);
    return clr_fail(error, CLREC_NOT_FOUND,
                    "CLRECORDS_OPENCL names %s: it cannot be loaded (Windows error %lu)", name,
                    cause);
}

clrec_status clr_opencl_library_open(clr_opencl_library *library, clrec_error *error)
{
    HMODULE applications = NULL;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN, L"OpenCL.dll", &applications);
    *library = (clr_opencl_library){.handle = applications};
    if (applications)
        return CLREC_OK;
    wchar_t named[MAX_NAME_CHARS];
    DWORD length = GetEnvironmentVariableW(L"CLRECORDS_OPENCL", named, MAX_NAME_CHARS);
    if (length >= MAX_NAME_CHARS)
        return clr_fail(error, CLREC_NOT_FOUND, "the path in CLRECORDS_OPENCL is too long");
    if (length)
        return open_named(library, named, error);
    /* The application's folder and the system's, but not the working folder or the PATH. */
    library->handle = LoadLibraryExW(L"OpenCL.dll", NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    if (clr_opencl_library_find(library, CLR_OPENCL_TELLTALE))
        return CLREC_OK;
    return clr_fail(error, CLREC_NOT_FOUND,
                    "no OpenCL library was found. Install your GPU vendor's driver, which brings "
                    "OpenCL.dll, or name the vendor's library in CLRECORDS_OPENCL");
}
