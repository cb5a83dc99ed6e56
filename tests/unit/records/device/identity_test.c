#include "records/device/identity.h"

#include "probe/device/find.h"
#include "records/device/model_name.h"
#include "tests/replay/replay.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *name, *version, *model;
} NAMES[] = {
    {"pthread-haswell-AMD EPYC 7763 64-Core", "OpenCL 3.0 PoCL", "AMD EPYC 7763 64-Core"},
    {"cpu-znver3-AMD EPYC 7763 64-Core", "OpenCL 3.0 PoCL", "AMD EPYC 7763 64-Core"},
    {"cpu-skylake-avx512-Intel(R) Xeon(R)", "OpenCL 3.0 PoCL", "Intel(R) Xeon(R)"},
    {"pthread-cortex-a55", "OpenCL 1.2 pocl", "cortex-a55"},
    {"Mali-G610 MC4 r0p0", "", "Mali-G610"},
    {"Mali-LODX r0p0", "", "Mali-G610"},
    {"Radeon RX 5500 XT (NAVI14, DRM 3.40.0, 5.11.7, LLVM 11.1.0)", "",
     "Radeon RX 5500 XT (navi14)"},
    {"Radeon RX 5500 XT (radeonsi, navi14, ACO, DRM 3.57, 6.8)", "", "Radeon RX 5500 XT (navi14)"},
    {"AMD Radeon (TM) R9 (DRM 3.1.0 / 4.6.0, LLVM 3.9.0)", "", "AMD Radeon (TM) R9"},
    {"llvmpipe (LLVM 15.0.7, 256 bits)", "", "llvmpipe"},
    {"gfx90a:sramecc+:xnack-", "", "gfx90a:sramecc+:xnack-"},
    {"Intel(R) HD Graphics 630", "", "Intel(R) HD Graphics 630"},
    {"x (DRM 3, y", "", "x"},
    {"", "", ""},
};

Test(identity, version_text_leaves_the_name)
{
    for (size_t i = 0; i < CLR_COUNT(NAMES); i++) {
        char name[CLR_IDENTITY_TEXT];
        snprintf(name, sizeof name, "%s", NAMES[i].name);
        clr_model_name_strip(name, NAMES[i].version);
        cr_expect_str_eq(name, NAMES[i].model);
    }
}

static cl_device_id find(const char *selector)
{
    clr_device device;
    cr_assert_eq(clr_device_find(selector, &device, NULL), CLREC_OK);
    return device.id;
}

static clr_identity identify(const char *selector)
{
    clr_identity identity;
    cr_assert_eq(clr_identity_of(find(selector), &identity, NULL), CLREC_OK);
    return identity;
}

Test(identity, only_identical_cards_share_a_model)
{
    const clreplay_control *driver =
        clreplay_start(TESTS_DIR "/data/devices/amd_polaris_two_same_name.json");
    cr_expect_str_neq(identify("0").model_key.hex, identify("1").model_key.hex);
    driver->set_answer(find("1"), "CL_DEVICE_MAX_COMPUTE_UNITS", "36");
    clr_identity first = identify("0");
    clr_identity second = identify("1");
    cr_expect(clr_digest_equal(&first.model_key, &second.model_key));
}

Test(identity, each_version_string_counts_whole_for_the_driver_alone)
{
    static const char *const keys[] = {"CL_PLATFORM_VERSION", "CL_DEVICE_VERSION",
                                       "CL_DRIVER_VERSION"};
    const clreplay_control *driver = clreplay_start(TESTS_DIR "/data/devices/adreno_650.json");
    cr_expect_eq(identify("0").adreno_model, 650);
    for (int i = 0; i < 6; i++) {
        clr_identity before = identify("0");
        char longer[1100];
        snprintf(longer, sizeof longer, "\"Adreno(TM) 650 %01000d\"", i);
        driver->set_answer(find("0"), keys[i / 2], longer);
        clr_identity after = identify("0");
        cr_expect(clr_digest_equal(&before.model_key, &after.model_key));
        cr_expect(!clr_digest_equal(&before.driver_key, &after.driver_key));

        json_t *json = clr_identity_to_json(&after);
        clr_identity read;
        cr_assert_eq(clr_identity_from_json(json, &read, NULL), CLREC_OK);
        cr_expect(clr_digest_equal(&read.model_key, &after.model_key));
        cr_expect(clr_digest_equal(&read.driver_key, &after.driver_key));
        json_object_set_new(json_object_get(json, "model"), "compute_units", json_integer(-1));
        cr_expect_eq(clr_identity_from_json(json, &read, NULL), CLREC_BAD_INPUT);
        json_decref(json);
    }
}

Test(identity, a_failed_call_never_gives_another_identity)
{
    const clreplay_control *driver = clreplay_start(TESTS_DIR "/data/devices/adreno_650.json");
    cl_device_id device = find("0");
    for (int nth = 1;; nth++) {
        char script[32];
        snprintf(script, sizeof script, "refuse * nth=%d", nth);
        driver->set_faults(script);
        clr_identity identity;
        clrec_status status = clr_identity_of(device, &identity, NULL);
        cr_assert_eq(status, driver->faults_struck() ? CLREC_OPENCL : CLREC_OK);
        if (status == CLREC_OK) {
            cr_expect_gt(nth, 6);
            break;
        }
    }
}
