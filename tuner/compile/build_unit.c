#include "tuner/compile/build_unit.h"

#include "support/base/alloc.h"

#include <stdlib.h>

clr_build_unit clr_build_unit_of(const clr_launch *launch, bool wants_signatures)
{
    clr_build_unit unit = {.key = launch->build_key,
                           .compiler = launch->compiler,
                           .options = launch->pipeline->options,
                           .wants_signatures = wants_signatures};
    char *source = clr_must(clr_launch_source(launch));
    clr_text_add(&unit.source, source);
    clr_must(clr_text_reserve(&unit.source, 0));
    free(source);
    return unit;
}

void clr_build_unit_clear(clr_build_unit *unit)
{
    clr_text_free(&unit->source);
}
