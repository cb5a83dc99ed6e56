#include "records/device/same_card.h"

#include "records/device/target.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *vendor, *before, *after;
    bool same;
} RENAMINGS[] = {
    {"AMD Inc.", "gfx90a:sramecc+:xnack-", "gfx90a", true},
    {"AMD Inc.", "gfx906+sram-ecc", "gfx906:sramecc-:xnack+", true},
    {"AMD Inc.", "gfx906:xnack-", "gfx908:xnack-", false},
    {"NVIDIA", "GeForce RTX 3080", "NVIDIA GeForce RTX 3080", true},
    {"NVIDIA", "GeForce RTX 3080", "NVIDIA GeForce RTX 3080 Ti", false},
    {"AMD", "Radeon Graphics (sienna_cichlid)", "AMD Radeon RX 6800 (navi21)", true},
    {"AMD", "AMD Radeon Graphics (renoir)", "AMD Radeon Graphics (raven)", false},
    {"Intel", "Intel(R) Graphics [0x9a49]", "Intel(R) Iris(R) Xe Graphics [0x9a49]", true},
    {"Intel", "Intel(R) UHD Graphics 630 [0x3e9b]", "Intel(R) UHD Graphics 630", true},
    {"Intel", "Intel(R) Graphics [0x9a49]", "Intel(R) Graphics [0x46a6]", false},
    {"Qualcomm", "FD740", "Adreno (TM) 740", true},
    {"Qualcomm", "FD740", "FD750", false},
};

static clr_identity named(const char *vendor, const char *name, uint32_t units)
{
    clr_identity identity = {.compute_units = units};
    snprintf(identity.vendor, sizeof identity.vendor, "%s", vendor);
    snprintf(identity.name, sizeof identity.name, "%s", name);
    return identity;
}

Test(same_card, a_spelling_is_no_other_card_but_a_size_is)
{
    for (size_t i = 0; i < CLR_COUNT(RENAMINGS); i++) {
        clr_identity before = named(RENAMINGS[i].vendor, RENAMINGS[i].before, 60);
        clr_identity after = named(RENAMINGS[i].vendor, RENAMINGS[i].after, 60);
        cr_expect_eq(clr_same_card(&before, &after, false), RENAMINGS[i].same, "%s", after.name);
        after.compute_units = 40;
        cr_expect_not(clr_same_card(&before, &after, false), "%s", after.name);
        cr_expect_eq(clr_same_card(&after, &before, true), RENAMINGS[i].same, "%s", after.name);
    }
}

Test(same_card, an_adrenos_version_tells_its_model)
{
    clr_identity bare = named("QUALCOMM", "QUALCOMM Adreno(TM)", 3), other = bare;
    clr_identity numbered = named("QUALCOMM", "QUALCOMM Adreno(TM) 650", 3);
    bare.adreno_model = numbered.adreno_model = 650;
    other.adreno_model = 660;
    cr_expect(clr_same_card(&bare, &numbered, false));
    cr_expect_not(clr_same_card(&bare, &other, false));
}

Test(target, only_whole_names_are_targets)
{
    static const char *const others[] = {"",       "gfx", "gfx9",   "gfx90a:xnack-",
                                         "sm_90a", "sm_", "GFX906", "gfx1100000000"};
    for (size_t i = 0; i < CLR_COUNT(others); i++)
        cr_expect_eq(clr_target_parse(others[i], strlen(others[i])).vendor, CLR_NO_TARGET, "%s",
                     others[i]);
    cr_expect_eq(clr_target_parse("gfx90a:xnack-", 6).number, 0x90A);
    cr_expect_eq(clr_target_parse("sm_120", 6).number, 120);
}
