#include "records/device/driver_flags.h"

#include "records/base/error.h"
#include "records/device/info.h"

#include <string.h>
#include <unistd.h>

/* NVIDIA, Arm and Qualcomm document no such variable. */
static const struct {
    const char *platform; /* a part of CL_PLATFORM_NAME */
    const char *variable; /* how "NAME=VALUE" starts */
} VARIABLES[] = {
    {"Portable Computing Language", "POCL_EXTRA_BUILD_FLAGS="},
    {"Portable Computing Language", "POCL_FORCE_PARALLEL_OUTER_LOOP="},
    {"Portable Computing Language", "POCL_FULL_REPLICATION_THRESHOLD="},
    {"Portable Computing Language", "POCL_KERNELLIB_NAME="},
    {"Portable Computing Language", "POCL_LLVM_CPU_NAME="},
    {"Portable Computing Language", "POCL_WILOOPS_MAX_UNROLL_COUNT="},
    {"Portable Computing Language", "POCL_WORK_GROUP_METHOD="},
    {"Oclgrind", "OCLGRIND_BUILD_OPTIONS="},
    {"AMD", "AMD_OCL_BUILD_OPTIONS"},
    {"AMD", "AMD_OCL_LINK_OPTIONS"},
    {"AMD", "AMD_COMGR_DRIVER_OPTIONS_APPEND="},
    {"AMD", "GPU_ENABLE_WAVE32_MODE="},
    {"AMD", "GPU_ENABLE_WGP_MODE="},
    {"Clover", "CLOVER_EXTRA_"},
    {"rusticl", "RUSTICL_FEATURES="},
    {"Intel", "IGC_"},
    {"Intel", "InjectApiBuildOptions="},
    {"Intel", "InjectInternalBuildOptions="},
    {"Intel", "OverrideDefaultFP64Settings="},
    {"Intel", "CL_CONFIG_CPU_TARGET_ARCH="},
    {"Intel", "CL_CONFIG_CPU_VECTORIZER_MODE="},
    {"Intel", "CL_CONFIG_USE_FAST_RELAXED_MATH="},
    {"Intel", "CL_CONFIG_USE_VECTORIZER="},
    {"clvk", "CLVK_CLSPV_"},
    /* The OpenCL Intercept Layer, in front of any driver. */
    {"", "CLI_AppendBuildOptions="},
};

/* A NULL platform stands for any. */
static bool is_flag(const char *entry, const char *platform)
{
    const char *value = strchr(entry, '=');
    for (size_t i = 0; value && value[1] && i < CLR_COUNT(VARIABLES); i++)
        if (strncmp(entry, VARIABLES[i].variable, strlen(VARIABLES[i].variable)) == 0)
            return !platform || strstr(platform, VARIABLES[i].platform);
    return false;
}

static const char *next_flag(const char *previous, const char *platform)
{
    const char *least = NULL;
    for (char **entry = environ; entry && *entry; entry++)
        if (is_flag(*entry, platform) && strcmp(*entry, previous) > 0 &&
            (!least || strcmp(*entry, least) < 0))
            least = *entry;
    return least;
}

cl_int clr_driver_flags(cl_platform_id platform, clr_text *out)
{
    if (!next_flag("", NULL))
        return CL_SUCCESS;
    clr_text name = {0};
    cl_int code = clr_info_text(platform, NULL, CL_PLATFORM_NAME, &name);
    for (const char *flag = ""; (flag = next_flag(flag, clr_text_string(&name)));) {
        clr_text_add(out, " ");
        clr_text_append_utf8(out, flag, strlen(flag));
    }
    clr_text_free(&name);
    return out->failed ? CL_OUT_OF_HOST_MEMORY : code;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool option_names_files(const char *option, bool or_folders)
{
    if (*option != '-')
        return *option == '@';
    const char *name = option + 1 + (option[1] == '-');
    return starts_with(name, "include") || starts_with(name, "imacros") ||
           (or_folders && (option[1] == 'I' || option[1] == 'i'));
}

bool clr_options_name_files(const char *options, bool or_folders)
{
    for (const char *at = options; *(at += strspn(at, " \t\n\"'")); at += strcspn(at, " \t\n")) {
        if (option_names_files(at, or_folders))
            return true;
        /* These pass other options on, as in -Wp,-include,FILE. */
        bool passes_on = starts_with(at, "-Wp,") || starts_with(at, "-X");
        while (passes_on && *(at += strcspn(at, " \t\n,=")) && strchr(",=", *at))
            if (option_names_files(++at, or_folders))
                return true;
    }
    return false;
}

const char *clr_driver_flag_naming_files(bool or_folders)
{
    for (const char *flag = ""; (flag = next_flag(flag, NULL));)
        if (clr_options_name_files(strchr(flag, '=') + 1, or_folders))
            return flag;
    return NULL;
}
