/*
 * What `cltuner init` has learned about one source. draft.c runs the steps below in their order,
 * and each adds to the study. Whatever a step guesses or cannot find out, it writes into `notes`.
 */
#ifndef CLR_TUNER_SPEC_DRAFT_STUDY_H
#define CLR_TUNER_SPEC_DRAFT_STUDY_H

#include "records/base/text.h"
#include "tuner/spec/draft/clues.h"
#include "tuner/spec/draft/prober.h"

typedef struct clr_study {
    clr_prober prober;
    const char *source; /* the text that is compiled */
    clr_clues clues;
    json_t *tests;      /* from clr_conditions_list */
    clr_text traced;    /* likewise */
    const char *kernel; /* its name; NULL until one is chosen, unless the user did */
    json_t *macros;     /* the texts of the macros with which the source is built */
    json_t *guessed;    /* the clr_role of each of them that the user did not give */
    json_t *build;      /* the result of clr_prober_build with these macros */
    /*
     * For each argument {"name", "type", "access"}, with a spec's words, and "memory" for a
     * pointer. A type that specs lack is "bytes", with its "declared" name and perhaps its "bytes".
     */
    json_t *args;
    clr_text
        type_checks; /* code that compiles only while the arguments' typedefs keep their meaning */
    json_t *params;  /* a list of values for each */
    json_t *local;   /* the expressions of reqd_work_group_size, or NULL if there is none */
    clr_text *notes; /* a line each */
} clr_study;

/*
 * Looks for the macros that the host program would define, until the source compiles and has the
 * kernel. Sets `macros`, `guessed` and `build` to the best attempt. (host_macros.c)
 */
void clr_study_host_macros(clr_study *study);

/* Appends the first error in the log of a failed build. (host_macros.c) */
void clr_study_first_error(const clr_study *study, clr_text *out);

/* Sets `args` and `type_checks` from the driver's list of arguments. (signature.c) */
void clr_study_signature(clr_study *study, const json_t *declared);

/*
 * Sets `params` and `local`. Each value has been built, with the other macros as they are, and
 * leaves the arguments unchanged. (knobs.c)
 */
void clr_study_knobs(clr_study *study);

#endif
