#include "records/device/identity.h"

#include "records/device/driver_flags.h"
#include "records/device/info.h"
#include "records/device/model_name.h"

#include <string.h>

/*
 * A text too long for its field is cut and ends in its digest, so that all of it affects the key.
 */
static void keep_text(char field[CLR_IDENTITY_TEXT], const char *text)
{
    size_t length = strlen(text);
    if (length < CLR_IDENTITY_TEXT) {
        memcpy(field, text, length + 1);
        return;
    }
    clr_digest digest = clr_digest_of(text, length);
    size_t head = CLR_IDENTITY_TEXT - sizeof digest.hex;
    while (head && (text[head] & 0xC0) == 0x80)
        head--;
    memcpy(field, text, head);
    memcpy(field + head, digest.hex, sizeof digest.hex);
}

/*
 * A query that the driver does not know always fails, and counts as empty. Any other failure may be
 * temporary, so it is an error: an empty answer would give the device another identity.
 */
static clrec_status check(cl_int code, const char *what, clrec_error *error)
{
    if (code == CL_SUCCESS || code == CL_INVALID_VALUE)
        return CLREC_OK;
    if (code == CL_OUT_OF_HOST_MEMORY)
        return clr_fail_memory(error);
    return clr_fail_cl(error, code, "reading %s", what);
}

void clr_identity_derive_keys(clr_identity *identity)
{
    clr_hasher hasher;
    clr_hash_begin(&hasher, "model");
    clr_hash_string(&hasher, identity->vendor);
    clr_hash_string(&hasher, identity->name);
    clr_hash_int(&hasher, identity->compute_units);
    clr_hash_int(&hasher, identity->adreno_model);
    identity->model_key = clr_hash_end(&hasher);

    clr_hash_begin(&hasher, "driver");
    clr_hash_string(&hasher, identity->platform_version);
    clr_hash_string(&hasher, identity->device_version);
    clr_hash_string(&hasher, identity->driver_version);
    identity->driver_key = clr_hash_end(&hasher);
}

clrec_status clr_identity_of(cl_device_id device, clr_identity *identity, clrec_error *error)
{
    memset(identity, 0, sizeof *identity);
    cl_platform_id platform = NULL;
    cl_int code = clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
    if (code != CL_SUCCESS)
        return clr_fail_cl(error, code, "reading CL_DEVICE_PLATFORM");
    const struct {
        cl_device_id device;
        cl_uint query;
        const char *name;
        char *field;
    } texts[] = {
        {device, CL_DEVICE_VENDOR, "CL_DEVICE_VENDOR", identity->vendor},
        {device, CL_DEVICE_NAME, "CL_DEVICE_NAME", identity->name},
        {NULL, CL_PLATFORM_VERSION, "CL_PLATFORM_VERSION", identity->platform_version},
        {device, CL_DEVICE_VERSION, "CL_DEVICE_VERSION", identity->device_version},
        {device, CL_DRIVER_VERSION, "CL_DRIVER_VERSION", identity->driver_version},
    };
    for (size_t i = 0; i < CLR_COUNT(texts); i++) {
        clr_text text = {0};
        code = clr_info_text(platform, texts[i].device, texts[i].query, &text);
        if (code == CL_SUCCESS && texts[i].query == CL_DRIVER_VERSION)
            code = clr_driver_flags(platform, &text);
        keep_text(texts[i].field, clr_text_string(&text));
        clr_text_free(&text);
        CLR_TRY(check(code, texts[i].name, error));
    }
    cl_uint units = 0;
    code = clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL);
    CLR_TRY(check(code, "CL_DEVICE_MAX_COMPUTE_UNITS", error));
    identity->compute_units = units;
    identity->adreno_model = clr_adreno_model(identity->device_version);
    clr_model_name_strip(identity->name, identity->device_version);
    clr_identity_derive_keys(identity);
    return CLREC_OK;
}

json_t *clr_identity_to_json(const clr_identity *identity)
{
    return json_pack("{s:{s:s, s:s, s:I, s:I}, s:{s:s, s:s, s:s}}", "model", "vendor",
                     identity->vendor, "name", identity->name, "compute_units",
                     (json_int_t)identity->compute_units, "adreno_model",
                     (json_int_t)identity->adreno_model, "driver", "platform_version",
                     identity->platform_version, "device_version", identity->device_version,
                     "driver_version", identity->driver_version);
}

static bool text_from(const json_t *object, const char *key, char field[CLR_IDENTITY_TEXT])
{
    const char *text = json_string_value(json_object_get(object, key));
    if (text)
        keep_text(field, text);
    return text != NULL;
}

static bool number_from(const json_t *object, const char *key, uint32_t *field)
{
    const json_t *number = json_object_get(object, key);
    *field = (uint32_t)json_integer_value(number);
    return json_is_integer(number) && json_integer_value(number) == (json_int_t)*field;
}

clrec_status clr_identity_from_json(const json_t *json, clr_identity *identity, clrec_error *error)
{
    memset(identity, 0, sizeof *identity);
    const json_t *model = json_object_get(json, "model");
    const json_t *driver = json_object_get(json, "driver");
    if (!text_from(model, "vendor", identity->vendor) ||
        !text_from(model, "name", identity->name) ||
        !number_from(model, "compute_units", &identity->compute_units) ||
        !number_from(model, "adreno_model", &identity->adreno_model))
        return clr_fail(error, CLREC_BAD_INPUT,
                        "the device's model needs the strings vendor and name, and the counts "
                        "compute_units and adreno_model");
    if (!text_from(driver, "platform_version", identity->platform_version) ||
        !text_from(driver, "device_version", identity->device_version) ||
        !text_from(driver, "driver_version", identity->driver_version))
        return clr_fail(error, CLREC_BAD_INPUT,
                        "the device's driver needs the strings platform_version, device_version "
                        "and driver_version");
    clr_identity_derive_keys(identity);
    return CLREC_OK;
}
