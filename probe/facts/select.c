#include "probe/facts/select.h"

#include "probe/facts/answers.h"
#include "probe/facts/listing.h"
#include "support/base/alloc.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char DIGITS[] = "0123456789";

/* How well an entry fits. The best fit wins, if only one entry has it. */
typedef enum fit { FITS_NOT, FITS_PLATFORM, FITS_ARCHITECTURE, FITS_PART, FITS_WHOLE } fit;

static bool is_number(const char *text)
{
    return *text && !text[strspn(text, DIGITS)];
}

static fit fit_by_name(const json_t *entry, const char *text)
{
    static const struct {
        const char *key;
        fit part;
    } fields[] = {{"name", FITS_PART},
                  {"board_name", FITS_PART},
                  {"architecture", FITS_ARCHITECTURE}, /* the only place for Adreno's model */
                  {"platform", FITS_PLATFORM}};
    fit best = FITS_NOT;
    for (size_t i = 0; i < CLR_COUNT(fields); i++) {
        const char *field = clr_json_string(entry, fields[i].key, "");
        /* Otherwise "RTX 3080" could not be chosen beside "RTX 3080 Ti". */
        bool whole = fields[i].part == FITS_PART && strcasecmp(field, text) == 0;
        fit found = whole ? FITS_WHOLE : strcasestr(field, text) ? fields[i].part : FITS_NOT;
        best = found > best ? found : best;
    }
    return best;
}

static bool has_address(const json_t *entry, const char *text)
{
    long wanted[4];
    long own[4];
    return clr_pci_parse(text, wanted) &&
           clr_pci_parse(clr_json_string(entry, "pci_address", ""), own) &&
           (wanted[0] < 0 || wanted[0] == own[0]) &&
           memcmp(wanted + 1, own + 1, 3 * sizeof *own) == 0;
}

static fit fit_of(const json_t *entry, const char *selector)
{
    const char *after = selector + strspn(selector, DIGITS);
    bool fits;
    if (is_number(selector))
        fits = strtoll(selector, NULL, 10) == clr_json_int(entry, "index", -1);
    else if (after > selector && *after == ':' && is_number(after + 1))
        fits = strtoll(selector, NULL, 10) == clr_json_int(entry, "platform_index", -1) &&
               strtoll(after + 1, NULL, 10) == clr_json_int(entry, "device_index", -1);
    else if (strncmp(selector, "pci:", 4) == 0)
        fits = has_address(entry, selector + 4);
    else
        return fit_by_name(entry, selector + (strncmp(selector, "name:", 5) == 0 ? 5 : 0));
    return fits ? FITS_WHOLE : FITS_NOT;
}

static clrec_status fail_with_list(const json_t *listing, const char *selector, size_t matches,
                                   clrec_error *error)
{
    clr_text table = {0};
    clr_listing_table(&table, listing);
    clrec_status status;
    if (matches)
        status = clr_fail(error, CLREC_BAD_INPUT,
                          "--device '%s' matches %zu devices. Choose one by its index:\n%s",
                          selector, matches, clr_text_string(&table));
    else
        status = clr_fail(error, CLREC_NOT_FOUND,
                          "no device matches --device '%s'%s. Choose one of these:\n%s", selector,
                          is_number(selector) && strlen(selector) > 2
                              ? " (for digits of a name, put name: before them)"
                              : "",
                          clr_text_string(&table));
    clr_text_free(&table);
    return status;
}

clrec_status clr_select_one(const json_t *listing, const char *selector, json_t **entry,
                            clrec_error *error)
{
    long address[4];
    if (!*selector || strcmp(selector, "name:") == 0)
        return clr_fail(error, CLREC_BAD_INPUT,
                        "--device needs an index, P:D, pci:ADDRESS or part of a name");
    if (strncmp(selector, "pci:", 4) == 0 && !clr_pci_parse(selector + 4, address))
        return clr_fail(error, CLREC_BAD_INPUT,
                        "--device '%s' is no PCI address: write pci:03:00.0 or pci:0000:03:00.0",
                        selector);
    fit best = FITS_PLATFORM;
    size_t matches = 0;
    for (size_t i = 0; i < json_array_size(listing); i++) {
        fit found = fit_of(json_array_get(listing, i), selector);
        if (found < best)
            continue;
        matches = found == best ? matches + 1 : 1;
        best = found;
        *entry = json_array_get(listing, i);
    }
    return matches == 1 ? CLREC_OK : fail_with_list(listing, selector, matches, error);
}

json_t *clr_select_default(const json_t *listing, clr_build_test can_build, void *context)
{
    json_t *first = json_array_get(listing, 0);
    const json_t *others = json_object_get(first, "same_card_as");
    if (!json_array_size(others) || can_build(context, first))
        return first;
    for (size_t i = 0; i < json_array_size(others); i++) {
        json_t *entry =
            json_array_get(listing, (size_t)json_integer_value(json_array_get(others, i)));
        if (can_build(context, entry))
            return entry;
    }
    return first;
}

static clrec_status add_one(const json_t *listing, const char *selector, json_t *entries,
                            clrec_error *error)
{
    json_t *entry = NULL;
    CLR_TRY(clr_select_one(listing, selector, &entry, error));
    for (size_t i = 0; i < json_array_size(entries); i++)
        if (json_array_get(entries, i) == entry)
            return CLREC_OK;
    clr_push(entries, json_incref(entry));
    return CLREC_OK;
}

clrec_status clr_select_many(const json_t *listing, const char *selectors, json_t *entries,
                             clrec_error *error)
{
    if (strcmp(selectors, "all") == 0) {
        for (size_t i = 0; i < json_array_size(listing); i++)
            clr_push(entries, json_incref(json_array_get(listing, i)));
        return CLREC_OK;
    }
    /* Whole first, since Mesa's names have commas in them. */
    clrec_status status = add_one(listing, selectors, entries, error);
    bool ambiguous_name = status == CLREC_BAD_INPUT && strncmp(selectors, "pci:", 4) != 0;
    if (status == CLREC_OK || ambiguous_name || !strchr(selectors, ','))
        return status;
    char *copy = clr_must(strdup(selectors));
    status = CLREC_OK;
    for (char *rest = copy; rest && status == CLREC_OK;) {
        char *part = strsep(&rest, ",");
        status = add_one(listing, part + strspn(part, " "), entries, error);
    }
    free(copy);
    return status;
}
