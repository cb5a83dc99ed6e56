/* clr_probe as the tuner calls it. */
#include "probe/probe.h"

#include "records/base/json.h"
#include "tests/replay/replay.h"

#include <criterion/criterion.h>
#include <string.h>

static const struct {
    const char *devices;
    clrec_status status;
    const char *indexes;
} CASES[] = {
    {"all", CLREC_OK, "0123"},
    {"2,0", CLREC_OK, "20"},
    {"0, 0:0,ryzen", CLREC_OK, "03"},
    {"pci:0c:00.0,2:1", CLREC_OK, "02"},
    {"NAVI14, DRM", CLREC_BAD_INPUT, ""},
    {"0,7", CLREC_NOT_FOUND, ""},
    {"0,", CLREC_BAD_INPUT, ""},
};

static clrec_status probe(const char *devices, json_t **reply)
{
    json_t *request = json_pack("{s:s}", "devices", devices);
    clrec_status status = clr_probe(request, reply, NULL);
    json_decref(request);
    return status;
}

Test(request, several_devices_without_a_driver_call_in_the_caller)
{
    const clreplay_control *driver =
        clreplay_start(TESTS_DIR "/data/devices/amd_rdna1_two_identical_three_platforms.json");
    setenv("CLREPLAY_FAULTS", "crash clCreateContext", 1);
    for (size_t i = 0; i < CLR_COUNT(CASES); i++) {
        json_t *reply = NULL;
        cr_assert_eq(probe(CASES[i].devices, &reply), CASES[i].status, "%s", CASES[i].devices);
        const json_t *result = json_object_get(reply, "result");
        cr_assert_eq(json_array_size(result), strlen(CASES[i].indexes));
        for (size_t k = 0; k < json_array_size(result); k++)
            cr_expect_eq(clr_json_int(json_array_get(result, k), "index", -1),
                         CASES[i].indexes[k] - '0');
        cr_expect_eq(json_array_size(json_object_get(reply, "warnings")), 0);
        json_decref(reply);
    }
    cr_expect_eq(driver->calls("*"), 0);
}

Test(request, a_name_with_commas_is_one_selector)
{
    clreplay_start(TESTS_DIR "/data/devices/amd_rdna3_clover_and_rocm.json");
    json_t *reply = NULL;
    cr_assert_eq(probe("gfx1100, LLVM", &reply), CLREC_OK);
    cr_expect_eq(json_array_size(json_object_get(reply, "result")), 1);
    json_decref(reply);
}
