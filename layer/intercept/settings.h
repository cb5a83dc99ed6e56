/*
 * What the layer has been asked to do, read once from the environment before any hook runs. It
 * either captures launches (`cltuner capture`), or loads binaries from a store and perhaps learns
 * new ones (`clrecords exec`). With neither it hooks nothing. entry.c introduces the layer.
 */
#ifndef CLR_LAYER_INTERCEPT_SETTINGS_H
#define CLR_LAYER_INTERCEPT_SETTINGS_H

#include "layer/runner/capture_state.h"

typedef struct clr_layer_settings {
    clr_capture_state *capture_state; /* NULL unless capturing */
    char *store_path;                 /* NULL unless loading from a store */
    bool learn;                       /* add to the store what had to be compiled */
    bool tuned;                       /* apply tuned local sizes and replacements */
    char *log_path;                   /* may be NULL */
} clr_layer_settings;

extern clr_layer_settings clr_layer;

void clr_layer_read_settings(void);

/* Whether the layer looks at launches, and so must know each kernel's source and arguments. */
static inline bool clr_layer_inspects_launches(void)
{
    return clr_layer.capture_state || clr_layer.tuned;
}

#endif
