/*
 * ROCm names a GPU by its ISA target, PAL and Mesa by target or by code name, and macOS only by
 * marketing name. Each is turned into a target number, such as 0x1032 for gfx1032.
 */
#include "probe/facts/family.h"

#include "probe/facts/answers.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Code names. Mesa names newer chips by their target, so they need no row. */
static const struct {
    long target; /* the first of the generation */
    const char *code_names;
} CHIPS[] = {
    {0x600, "tahiti pitcairn verde capeverde oland hainan"},
    {0x700, "bonaire hawaii kaveri kabini mullins spectre spooky kalindi"},
    {0x800, "tonga iceland carrizo fiji stoney polaris ellesmere baffin lexa vegam"},
    {0x900, "vega raven renoir picasso"},
    {0x908, "arcturus aldebaran mi100 mi200"},
    {0x1010, "navi1"},
    {0x1030, "navi2 sienna navy dimgrey beige vangogh yellow rembrandt raphael mendocino"},
    {0x1100, "navi3 phoenix strix"},
    {0x1200, "navi4"},
};

static bool has_word_starting(const char *name, const char *start, size_t length)
{
    for (const char *at = name; *at; at++)
        if ((at == name || !isalnum((unsigned char)at[-1])) && strncasecmp(at, start, length) == 0)
            return true;
    return false;
}

static long from_code_name(const char *name)
{
    for (size_t i = 0; i < CLR_COUNT(CHIPS); i++) {
        for (const char *word = CHIPS[i].code_names; *word; word += strspn(word, " ")) {
            size_t length = strcspn(word, " ");
            if (has_word_starting(name, word, length))
                return CHIPS[i].target;
            word += length;
        }
    }
    return 0;
}

/* "RX 580" and "Pro 560X" are GCN; "RX 5700", "Pro 5500M" and "Pro W6800" are RDNA. */
static long from_marketing_name(const char *name)
{
    static const char *const lines[] = {"Radeon RX ", "Radeon Pro W", "Radeon Pro "};
    for (size_t i = 0; i < CLR_COUNT(lines); i++) {
        const char *line = strcasestr(name, lines[i]);
        long model = line ? strtol(line + strlen(lines[i]), NULL, 10) : 0;
        if (model >= 400 && model < 600)
            return 0x800;
        if (model >= 5000 && model < 10000)
            return model < 6000 ? 0x1010 : model < 7000 ? 0x1030 : model < 9000 ? 0x1100 : 0x1200;
    }
    return 0;
}

long clr_amd_generation(const json_t *device)
{
    const char *name = clr_json_string(device, "CL_DEVICE_NAME", "");
    const char *gfx = strcasestr(name, "gfx");
    long target = gfx ? strtol(gfx + 3, NULL, 16) : 0;
    if (target < 0x600)
        target = from_code_name(name);
    if (!target)
        target = from_marketing_name(name);
    int64_t major = clr_json_int(device, "CL_DEVICE_GFXIP_MAJOR_AMD", 0);
    if (!target && major >= 6 && major < 100)
        target = (long)(major / 10 * 0x1000 + major % 10 * 0x100);
    return target;
}

void clr_family_of_amd(const json_t *device, clr_family *family)
{
    long target = clr_amd_generation(device);
    if (!target)
        return;
    bool rdna = target >= 0x1000;
    bool cdna = target == 0x908 || target == 0x90A || target >= 0x940;
    const char *name = target >= 0x1300   ? "RDNA"
                       : target >= 0x1200 ? "RDNA 4"
                       : target >= 0x1100 ? "RDNA 3"
                       : target >= 0x1030 ? "RDNA 2"
                       : rdna             ? "RDNA 1"
                       : cdna             ? "CDNA"
                                          : "GCN";
    snprintf(family->architecture, sizeof family->architecture, "%s", name);
    family->narrowest = family->widest = rdna ? 32 : 64;
    /* Rusticl, which is the Mesa driver with OpenCL 3, chooses 32 or 64 lanes for each kernel. */
    if (strstr(clr_json_string(device, "CL_DEVICE_NAME", ""), "DRM ") &&
        clr_opencl_version(device) >= 300)
        family->widest = 64;
    /* AMD's own drivers count pairs of compute units on RDNA. Mesa and macOS count each one. */
    family->counts_wgps = rdna && clr_has_extension(device, "cl_amd_device_attribute_query");
}
