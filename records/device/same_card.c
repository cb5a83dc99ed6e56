#include "records/device/same_card.h"

#include "records/device/model_name.h"

#include <stdlib.h>
#include <string.h>

typedef struct plain_name {
    char text[CLR_IDENTITY_TEXT];
} plain_name;

static bool is_word_char(char c)
{
    return (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z') || c & 0x80;
}

/* Words that drivers have added to names, or dropped: NVIDIA's 465 put its brand first. */
static bool is_filler(const char *word, size_t length)
{
    static const char *const fillers[] = {"r",       "tm",   "nvidia", "amd",    "ati",
                                          "intel",   "arm",  "mesa",   "series", "xnack",
                                          "sramecc", "sram", "ecc"};
    for (size_t i = 0; i < CLR_COUNT(fillers); i++)
        if (strlen(fillers[i]) == length && memcmp(fillers[i], word, length) == 0)
            return true;
    return false;
}

/* The name's words in lower case, run together, without fillers or punctuation. */
static plain_name plain(const char *name)
{
    plain_name out;
    size_t size = 0;
    while (*name) {
        size_t length = 0;
        for (; is_word_char(*name); name++)
            out.text[size + length++] = (char)(*name >= 'A' && *name <= 'Z' ? *name | 32 : *name);
        size += is_filler(out.text + size, length) ? 0 : length;
        name += *name != '\0';
    }
    out.text[size] = '\0';
    return out;
}

/* Qualcomm's driver has the model in the device's version, and Mesa says "FD740" or "Adreno 740".
 */
static unsigned long adreno_of(const clr_identity *identity)
{
    if (identity->adreno_model)
        return identity->adreno_model;
    return strncmp(identity->name, "FD", 2) == 0 ? strtoul(identity->name + 2, NULL, 10)
                                                 : clr_adreno_model(identity->name);
}

/* Mesa has renamed these chips. */
static const char *present_chip_name(const char *chip)
{
    static const char *const renamed[][2] = {
        {"(sienna_cichlid)", "(navi21)"},   {"(navy_flounder)", "(navi22)"},
        {"(dimgrey_cavefish)", "(navi23)"}, {"(beige_goby)", "(navi24)"},
        {"(yellow_carp)", "(rembrandt)"},   {"(gfx1036)", "(raphael_mendocino)"},
        {"(gfx1100)", "(navi31)"},          {"(gfx1101)", "(navi32)"},
        {"(gfx1102)", "(navi33)"},          {"(gfx1103_r1)", "(phoenix)"},
        {"(gfx1150)", "(strix1)"},          {"(arcturus)", "(mi100)"},
        {"(aldebaran)", "(mi200)"}};
    for (size_t i = 0; i < CLR_COUNT(renamed); i++)
        if (strcmp(chip, renamed[i][0]) == 0)
            return renamed[i][1];
    return chip;
}

/*
 * The end of a name that identifies the chip, whatever marketing name the driver's list has for it:
 * Intel's "[0x9a49]" or Mesa's "(navi21)". NULL if there is none.
 */
static const char *chip_of(const clr_identity *identity)
{
    const char *id = strstr(identity->name, "[0x");
    const char *open = strrchr(identity->name, '(');
    bool is_mesa = strcmp(identity->vendor, "AMD") == 0 && open && open[1] >= 'a' && open[1] <= 'z';
    return id ? id : is_mesa ? present_chip_name(open) : NULL;
}

/* Intel's driver added the chip's number to its names, and later took it off again. */
static plain_name without_chip_number(const char *name)
{
    plain_name cut = {{0}};
    const char *id = strstr(name, "[0x");
    memcpy(cut.text, name, id ? (size_t)(id - name) : strlen(name));
    return plain(cut.text);
}

bool clr_same_card(const clr_identity *a, const clr_identity *b, bool is_cpu)
{
    if (strcmp(a->vendor, b->vendor) != 0 || !a->compute_units != !b->compute_units ||
        (!is_cpu && a->compute_units != b->compute_units))
        return false;
    if (adreno_of(a) || adreno_of(b))
        return adreno_of(a) == adreno_of(b);
    if (chip_of(a) && chip_of(b))
        return strcmp(chip_of(a), chip_of(b)) == 0;
    return strcmp(without_chip_number(a->name).text, without_chip_number(b->name).text) == 0;
}
