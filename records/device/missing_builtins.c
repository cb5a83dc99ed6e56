#include "records/device/missing_builtins.h"

#include "records/device/info.h"

#include <stdlib.h>
#include <string.h>

/*
 * PoCL before 6.0 has no image queries for an image1d_buffer_t. A kernel that calls one builds, and
 * then aborts the process at its first launch. PoCL describes all images by one struct, so the
 * queries for an image1d_t give the right answers. OpenCL C cannot cast an image, so they are
 * called by their mangled names.
 */
#define QUERY(name, mangled, access, suffix)                                               \
    "int clr_" name "_" suffix "(" access " image1d_buffer_t) __asm__(\"" mangled name     \
    "14ocl_image1d_" suffix "\");\n"                                                       \
    "int __attribute__((overloadable)) " name "(" access " image1d_buffer_t clr_image) { " \
    "return clr_" name "_" suffix "(clr_image); }\n"
#define QUERIES(access, suffix)                                  \
    QUERY("get_image_width", "_Z19_cl_", access, suffix)         \
    QUERY("get_image_channel_order", "_Z27_cl_", access, suffix) \
    QUERY("get_image_channel_data_type", "_Z31_cl_", access, suffix)

/* The empty line ends a last line of the source that has a backslash. */
/* clang-format off */
static const char POCL_IMAGE_QUERIES[] =
    "\n\n#ifdef __IMAGE_SUPPORT__\n"
    QUERIES("__read_only", "ro")
    QUERIES("__write_only", "wo")
    "#if __OPENCL_C_VERSION__ == 200 || "
    "(__OPENCL_C_VERSION__ > 200 && defined(__opencl_c_read_write_images))\n"
    QUERIES("__read_write", "rw")
    "#endif\n#endif\n";
/* clang-format on */

static bool is_old_pocl(cl_device_id device)
{
    enum { MENDED_IN = 6 };
    cl_platform_id platform = NULL;
    clr_text name = {0}, version = {0};
    bool is_old =
        !clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL) &&
        !clr_info_text(platform, NULL, CL_PLATFORM_NAME, &name) &&
        strcmp(clr_text_string(&name), "Portable Computing Language") == 0 &&
        !clr_info_text(NULL, device, CL_DRIVER_VERSION, &version) && version.size &&
        strtol(clr_text_string(&version), NULL, 10) < MENDED_IN;
    clr_text_free(&name);
    clr_text_free(&version);
    return is_old;
}

static bool mentions(const char *source, const char *options, const char *text)
{
    return strstr(source, text) || (options && strstr(options, text));
}

const char *clr_missing_builtins(cl_device_id device, const char *source, const char *options)
{
    return mentions(source, options, "image1d_buffer_t") &&
                   mentions(source, options, "get_image_") && is_old_pocl(device)
               ? POCL_IMAGE_QUERIES
               : NULL;
}
