#include "support/text/label.h"

#include "records/base/error.h"

#include <stdio.h>

/* Three significant digits, with the prefix that leaves the number under 1000. */
static clr_label scaled(double value, const char *const *prefixes, size_t count, const char *unit)
{
    size_t step = 0;
    for (; step + 1 < count && value >= 999.5; step++)
        value /= 1000;
    int decimals = value >= 99.95 || step == 0 ? 0 : value >= 9.995 ? 1 : 2;
    clr_label label;
    snprintf(label.text, sizeof label.text, "%.*f %s%s", decimals, value, prefixes[step], unit);
    return label;
}

clr_label clr_label_time(double time_ns)
{
    static const char *const prefixes[] = {"n", "u", "m", ""};
    return scaled(time_ns, prefixes, CLR_COUNT(prefixes), "s");
}

clr_label clr_label_amount(double amount, const char *unit)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P"};
    return scaled(amount, prefixes, CLR_COUNT(prefixes), unit);
}

clr_sizes_label clr_label_sizes(const json_t *sizes)
{
    clr_sizes_label label = {"auto"};
    for (size_t i = 0, used = 0; i < json_array_size(sizes) && i < 3; i++)
        used += (size_t)snprintf(label.text + used, sizeof label.text - used, "%s%lld",
                                 i ? "x" : "", json_integer_value(json_array_get(sizes, i)));
    return label;
}
