#include "records/device/opencl_library.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if __SIZEOF_POINTER__ == 8
#define LIB "lib64"
#else
#define LIB "lib"
#endif

/* After the loader's names come Android's places: it has no loader, only the vendor's library. */
static const char *const USUAL[] = {
    "libOpenCL.so.1",
    "libOpenCL.so",
    "/vendor/" LIB "/libOpenCL.so",
    "/system/vendor/" LIB "/libOpenCL.so",
    "/vendor/" LIB "/egl/libOpenCL.so",
    "/system/vendor/" LIB "/egl/libOpenCL.so",
    "libGLES_mali.so",
    "/vendor/" LIB "/libGLES_mali.so",
    "/system/vendor/" LIB "/libGLES_mali.so",
    "/vendor/" LIB "/egl/libGLES_mali.so",
    "/system/vendor/" LIB "/egl/libGLES_mali.so",
    "libOpenCL-pixel.so",
    "/vendor/" LIB "/libOpenCL-pixel.so",
    "/system/vendor/" LIB "/libOpenCL-pixel.so",
};

void *clr_opencl_library_find(const clr_opencl_library *library, const char *name)
{
    if (library->icd.table)
        return clr_icd_driver_find(&library->icd, name);
    if (library->load_pointer)
        return library->load_pointer(name);
    void *function = library->is_global ? dlsym(RTLD_DEFAULT, name) : NULL;
    return function || !library->handle ? function : dlsym(library->handle, name);
}

/* True if the file could be opened and is an OpenCL library. */
static bool try_file(clr_opencl_library *library, const char *path, int flags)
{
    *library = (clr_opencl_library){.handle = dlopen(path, RTLD_LAZY | flags)};
    if (!library->handle)
        return false;
    void (*enable)(void);
    void *functions[] = {dlsym(library->handle, "enableOpenCL"),
                         dlsym(library->handle, "loadOpenCLPointer")};
    if (functions[0] && functions[1]) {
        memcpy((void *)&enable, &functions[0], sizeof enable);
        memcpy((void *)&library->load_pointer, &functions[1], sizeof library->load_pointer);
        enable();
    }
    bool is_opencl = clr_opencl_library_find(library, CLR_OPENCL_TELLTALE) ||
                     clr_icd_driver_open(library->handle, &library->icd);
    library->is_global = flags & RTLD_GLOBAL;
    return is_opencl;
}

/* Python wheels rename the loader that they bring, as in libOpenCL-1a2b3c4d.so.1.0.0. */
bool clr_is_opencl_path(const char *path)
{
    const char *slash = path ? strrchr(path, '/') : NULL;
    const char *name = slash ? slash + 1 : "";
    return strstr(name, "libOpenCL.") == name || strstr(name, "libOpenCL-") == name;
}

static int note_opencl_path(struct dl_phdr_info *loaded, size_t size, void *path)
{
    (void)size;
    if (!clr_is_opencl_path(loaded->dlpi_name))
        return 0;
    snprintf(path, PATH_MAX, "%s", loaded->dlpi_name);
    return 1;
}

static bool take_applications(clr_opencl_library *library)
{
    *library = (clr_opencl_library){.is_global = true};
    char path[PATH_MAX];
    return clr_opencl_library_find(library, CLR_OPENCL_TELLTALE) ||
           (dl_iterate_phdr(note_opencl_path, path) && try_file(library, path, RTLD_NOLOAD));
}

clrec_status clr_opencl_library_open(clr_opencl_library *library, clrec_error *error)
{
    if (take_applications(library))
        return CLREC_OK;
    const char *named = getenv("CLRECORDS_OPENCL");
    if (named && *named) {
        if (try_file(library, named, RTLD_GLOBAL))
            return CLREC_OK;
        return clr_fail(error, CLREC_NOT_FOUND, "CLRECORDS_OPENCL names %s: %s", named,
                        !library->handle                ? dlerror()
                        : library->icd.get_platform_ids ? "that driver finds no device of its own"
                                                        : "it is no OpenCL library");
    }
    char first_cause[256] = "";
    for (size_t i = 0; i < sizeof USUAL / sizeof *USUAL; i++) {
        if (try_file(library, USUAL[i], RTLD_GLOBAL))
            return CLREC_OK;
        if (i == 0 && !library->handle)
            snprintf(first_cause, sizeof first_cause, " (%s)", dlerror());
    }
    return clr_fail(error, CLREC_NOT_FOUND,
                    "no OpenCL library was found%s. Install a loader and a driver (on Debian and "
                    "Ubuntu: apt install ocl-icd-libopencl1 pocl-opencl-icd), or name the "
                    "vendor's library in CLRECORDS_OPENCL",
                    first_cause);
}
