/*
 * Loads the specs that a session's jobs work on, and refuses those that cannot be run. The commands
 * call this before they open a session, so a mistake in a spec is reported without waiting for a
 * driver.
 */
#ifndef CLR_TUNER_SPEC_SPEC_SET_H
#define CLR_TUNER_SPEC_SPEC_SET_H

#include "tuner/spec/spec.h"

/* A zeroed struct is empty. */
typedef struct clr_spec_set {
    clr_spec *specs;
    size_t count;
    bool is_folder, is_tvm_module;
    json_t *warnings; /* an array of strings, or NULL */
} clr_spec_set;

/* As clr_spec_load, but a spec that can only be counted is CLREC_BAD_INPUT. */
CLR_CHECKED clrec_status clr_spec_load_runnable(const char *name, clr_spec *spec,
                                                clrec_error *error);

/*
 * Loads a spec, a template, every spec under a folder, or the kernels of a TVM module (*.cl). No
 * two of them would overwrite each other's record. Clear the set afterwards, also after a failure.
 */
CLR_CHECKED clrec_status clr_spec_set_load(const char *path, clr_spec_set *set, clrec_error *error);

/* Whether `cltuner tune` takes the name for a folder of specs. A template's name never is one. */
bool clr_spec_set_is_folder(const char *name);

/*
 * Varies the local sizes of the specs that have no parameters, such as captured ones, or with `all`
 * of every spec. One whose local sizes are parameters already stays as it is.
 */
void clr_spec_set_search_local(clr_spec_set *set, bool all);

/* Loads one spec or template for each name, in order. Clear the set as above. */
CLR_CHECKED clrec_status clr_spec_set_load_each(char *const *names, size_t count, clr_spec_set *set,
                                                clrec_error *error);

/* Fails if `shape` has a variable that none of the specs has. */
CLR_CHECKED clrec_status clr_spec_set_check_shape(const clr_spec_set *set, json_t *shape,
                                                  clrec_error *error);
void clr_spec_set_clear(clr_spec_set *set);

#endif
