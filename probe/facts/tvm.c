#include "probe/facts/tvm.h"

#include "probe/facts/answers.h"
#include "support/base/alloc.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Later releases accept the default's keys too, so it suits both of TVM's tuners. */
enum { OLDEST_VERSION = 8, DEFAULT_VERSION = 14 };

/* TVM's own cap, which it keeps because drivers have crashed on more. */
enum { MAX_FUNCTION_ARGS = 128 };

/* On Adreno and Mali a kernel's work-group limit can be below the device's, and TVM never asks. */
enum { MAX_MOBILE_THREADS = 256 };

clrec_status clr_tvm_version(const char *text, int *version, clrec_error *error)
{
    *version = DEFAULT_VERSION;
    if (!text)
        return CLREC_OK;
    const char *digits = text + (*text == 'v');
    char *end = NULL;
    long major = isdigit((unsigned char)*digits) ? strtol(digits, &end, 10) : -1;
    long minor =
        end && *end == '.' && isdigit((unsigned char)end[1]) ? strtol(end + 1, &end, 10) : -1;
    if (minor < 0 || minor > 999 || major > 999 || (*end && *end != '.') ||
        major * 1000 + minor < OLDEST_VERSION)
        return clr_fail(error, CLREC_BAD_INPUT,
                        "--tvm-version takes a release from 0.8 on, such as 0.19, not '%s'", text);
    *version = (int)(major * 1000 + minor);
    return CLREC_OK;
}

clrec_status clr_tvm_check(const json_t *hw, clrec_error *error)
{
    static const struct {
        const char *key, *flag;
    } needs[] = {{"warp_size", "--warp-size"},
                 {"local_mem_bytes", "--local-mem-bytes"},
                 {"max_work_group_size", "--max-work-group-size"}};
    clr_text keys = {0};
    clr_text flags = {0};
    for (size_t i = 0; i < CLR_COUNT(needs); i++) {
        if (clr_json_int(hw, needs[i].key, 0) > 0)
            continue;
        clr_text_printf(&keys, "%s%s", keys.size ? " or " : "", needs[i].key);
        clr_text_printf(&flags, " %s N", needs[i].flag);
    }
    clrec_status status = CLREC_OK;
    if (keys.size)
        status = clr_fail(error, CLREC_FAILED,
                          "the driver of device %d gave no %s, which TVM needs: pass%s",
                          (int)clr_json_int(hw, "index", 0), keys.data, clr_text_string(&flags));
    clr_text_free(&keys);
    clr_text_free(&flags);
    return status;
}

static int min_int(int a, int b)
{
    return a < b ? a : b;
}

/* TVM's parameters are 32-bit. 0 if unknown. */
static int value_of(const json_t *hw, const char *key)
{
    int64_t value = clr_json_int(hw, key, 0);
    return value > INT32_MAX ? INT32_MAX : (int)value;
}

/* "mali" or "adreno", for which TVM has schedules of its own; or NULL. */
static const char *mobile_family(const json_t *hw)
{
    const char *family = clr_json_string(hw, "vendor_family", "");
    return strcmp(family, "mali") == 0 || strcmp(family, "adreno") == 0 ? family : NULL;
}

static int threads_of(const json_t *hw)
{
    int limit = value_of(hw, "max_work_group_size");
    return mobile_family(hw) ? min_int(limit, MAX_MOBILE_THREADS) : limit;
}

static int warp_of(const json_t *hw)
{
    return min_int(value_of(hw, "warp_size"), threads_of(hw));
}

static json_t *from_rows(const json_t *hw, int version, bool target)
{
    int threads = threads_of(hw);
    int warp = warp_of(hw);
    int shared_bytes = value_of(hw, "local_mem_bytes");
    bool images = clr_json_flag(hw, "image_support");
    int side = min_int(value_of(hw, "image2d_max_width"), value_of(hw, "image2d_max_height"));
    const struct {
        bool target; /* else a hardware parameter */
        int since;   /* the first TVM release that takes the key: 14 for 0.14 */
        const char *key;
        int value; /* 0 leaves TVM its default */
    } rows[] = {
        {false, 0, "num_cores", -1},         /* a real count changes the search on Mali */
        {false, 0, "vector_unit_bytes", 16}, /* a cap: less forbids float4 */
        {false, 0, "cache_line_bytes", 64},
        {false, 0, "max_shared_memory_per_block", shared_bytes},
        {false, 0, "max_local_memory_per_block", INT32_MAX}, /* TVM's word for private */
        {false, 0, "max_threads_per_block", threads},
        {false, 0, "max_vthread_extent", warp < 4 ? 1 : warp / 4}, /* 0 hangs the search */
        {false, 0, "warp_size", warp},
        {true, 8, "max_num_threads", threads},
        {true, 8, "thread_warp_size", 1}, /* with more, TVM puts barriers in divergent code */
        {true, 13, "max_threads_per_block", threads},
        {true, 14, "max_shared_memory_per_block", shared_bytes},
        {true, 14, "texture_spatial_limit", images ? side : 0},
        {true, 14, "max_function_args",
         min_int(MAX_FUNCTION_ARGS, value_of(hw, "max_parameter_bytes") / 8)},
        {true, 20, "image_base_address_alignment",
         images ? value_of(hw, "image_base_align_pixels") : 0},
        {true, 26, "texture_depth_limit", images ? value_of(hw, "image_max_array_size") : 0},
    };
    json_t *object = clr_must(target ? json_pack("{s:s}", "kind", "opencl") : json_object());
    for (size_t i = 0; i < CLR_COUNT(rows); i++)
        if (rows[i].target == target && rows[i].since <= version && rows[i].value)
            clr_put(object, rows[i].key, json_integer(rows[i].value));
    return object;
}

json_t *clr_tvm_describe(const json_t *hw, int version)
{
    if (clr_tvm_check(hw, NULL) != CLREC_OK)
        return clr_must(json_pack("{s:n, s:n, s:n}", "hardware_params", "target", "search_target"));
    json_t *target = from_rows(hw, version, true);
    if (mobile_family(hw))
        clr_put(target, "device", json_string(mobile_family(hw)));
    /* MetaSchedule reads the warp as the smallest work-group that is worth trying. */
    json_t *search_target = clr_must(json_copy(target));
    clr_put(search_target, "thread_warp_size", json_integer(warp_of(hw)));
    return clr_must(json_pack("{s:o, s:o, s:o}", "hardware_params", from_rows(hw, version, false),
                              "target", target, "search_target", search_target));
}
