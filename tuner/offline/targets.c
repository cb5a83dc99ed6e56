#include "tuner/offline/targets.h"

#include "probe/facts/hw.h"
#include "probe/facts/listing.h"
#include "records/base/json.h"
#include "support/base/alloc.h"
#include "support/process/sandbox.h"
#include "tuner/compile/compiler.h"

#include <string.h>

enum { DESCRIBE_TIMEOUT_S = 60 };

static clrec_status describe_in_sandbox(json_t *index, json_t **reply, clrec_error *error)
{
    clr_text version = {0};
    json_t *targets = clr_must(json_array());
    clrec_status status =
        clr_compiler_at((size_t)json_integer_value(index))->describe(&version, targets, error);
    if (status == CLREC_OK)
        *reply = json_pack("{sbsosO}", "found", true, "version",
                           clr_json_text(clr_text_string(&version)), "targets", targets);
    json_decref(targets);
    clr_text_free(&version);
    return status;
}

static json_t *describe(size_t index)
{
    json_t *row = clr_must(json_pack("{sssbsns[]sn}", "name", clr_compiler_at(index)->name, "found",
                                     false, "version", "targets", "error"));
    json_t *input = clr_must(json_integer((json_int_t)index)), *reply;
    clr_sandbox sandbox = {0};
    clrec_error error;
    if (clr_sandbox_call(&sandbox, describe_in_sandbox, input, DESCRIBE_TIMEOUT_S, &reply,
                         &error) == CLREC_OK)
        json_object_update_new(row, reply);
    else
        json_object_set_new(row, "error", clr_json_text(error.message));
    clr_sandbox_close(&sandbox);
    json_decref(input);
    return row;
}

json_t *clr_offline_compilers(const char *name)
{
    json_t *rows = clr_must(json_array());
    for (size_t i = 0; clr_compiler_at(i); i++)
        if (clr_compiler_at(i)->describe && (!name || strcmp(clr_compiler_at(i)->name, name) == 0))
            json_array_append_new(rows, describe(i));
    return rows;
}

static bool lists(const json_t *names, const char *name)
{
    for (size_t i = 0; i < json_array_size(names); i++)
        if (strcmp(json_string_value(json_array_get(names, i)), name) == 0)
            return true;
    return false;
}

clrec_status clr_offline_compiler_check(const char *name, const clr_target *target,
                                        json_t **version, clrec_error *error)
{
    CLR_TRY(clr_compiler_check_target(name, target, error));
    json_t *rows = clr_offline_compilers(name);
    const json_t *row = json_array_get(rows, 0);
    clrec_status status = CLREC_OK;
    if (!row)
        status = clr_fail(error, CLREC_NOT_FOUND,
                          "there is no compiler '%s' that works without the device", name);
    else if (!clr_json_flag(row, "found"))
        status = clr_fail(error, CLREC_NOT_FOUND, "cannot build for %s: %s", target->name,
                          clr_json_string(row, "error", ""));
    else if (!lists(json_object_get(row, "targets"), target->name))
        status = clr_fail(error, CLREC_NOT_FOUND,
                          "the compiler '%s' here (%s) has no target %s; 'cltuner targets' lists "
                          "what it has",
                          name, clr_json_string(row, "version", ""), target->name);
    else if (version)
        *version = json_incref(json_object_get(row, "version"));
    json_decref(rows);
    return status;
}

clrec_status clr_target_read(const char *text, size_t length, clr_target *target,
                             clrec_error *error)
{
    *target = clr_target_parse(text, length);
    if (target->vendor)
        return CLREC_OK;
    return clr_fail(error, CLREC_BAD_INPUT, "'%.*s' is not a target such as gfx1100 or sm_90; %s",
                    (int)length, text,
                    memchr(text, ':', length) ? "leave the suffix out, and it serves every setting"
                                              : "'cltuner targets' lists them");
}

/* What ROCm answers for every card. */
static json_t *amd_answers(const clr_target *target)
{
    return json_pack("{ss si si s[iii] si si sb}", "CL_DEVICE_EXTENSIONS",
                     "cl_khr_fp64 cl_khr_fp16 cl_khr_subgroups cl_amd_device_attribute_query",
                     "CL_DEVICE_MAX_WORK_GROUP_SIZE", 256, "CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD",
                     1024, "CL_DEVICE_MAX_WORK_ITEM_SIZES", 1024, 1024, 1024,
                     "CL_DEVICE_LOCAL_MEM_SIZE", 65536, "CL_DEVICE_WAVEFRONT_WIDTH_AMD",
                     target->number >= 0x1000 ? 32 : 64, "CL_DEVICE_IMAGE_SUPPORT",
                     clr_target_has_images(target));
}

static json_t *nvidia_answers(const clr_target *target)
{
    return json_pack("{ss si s[iii] si si si si sb}", "CL_DEVICE_EXTENSIONS",
                     "cl_khr_fp64 cl_nv_device_attribute_query", "CL_DEVICE_MAX_WORK_GROUP_SIZE",
                     1024, "CL_DEVICE_MAX_WORK_ITEM_SIZES", 1024, 1024, 64,
                     "CL_DEVICE_LOCAL_MEM_SIZE", 49152, "CL_DEVICE_WARP_SIZE_NV", 32,
                     "CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV", (int)(target->number / 10),
                     "CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV", (int)(target->number % 10),
                     "CL_DEVICE_IMAGE_SUPPORT", true);
}

/* The probe decides what these answers mean, as it does for a real device. */
json_t *clr_target_hw(const clr_target *target)
{
    json_t *device =
        clr_must((target->vendor == CLR_TARGET_AMD ? amd_answers : nvidia_answers)(target));
    json_object_update_new(
        device,
        json_pack("{ss ss ss ss ss si si}", "CL_DEVICE_NAME", target->name, "CL_DEVICE_VENDOR",
                  clr_target_identity(target).vendor, "CL_DEVICE_TYPE", "GPU", "CL_DEVICE_VERSION",
                  "OpenCL 1.2", "CL_DEVICE_LOCAL_MEM_TYPE", "Local", "CL_DEVICE_IMAGE2D_MAX_WIDTH",
                  16384, "CL_DEVICE_IMAGE2D_MAX_HEIGHT", 16384));
    json_t *recording = clr_must(json_pack("{s[{s[o]}]}", "platforms", "devices", device));
    json_t *listing = NULL, *hw = NULL;
    if (clr_listing(recording, &listing, NULL) == CLREC_OK)
        hw = clr_hw_describe(json_array_get(listing, 0), NULL, device, NULL);
    json_decref(listing);
    json_decref(recording);
    return clr_must(hw);
}
