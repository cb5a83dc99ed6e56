/*
 * A preprocessor for OpenCL C, with which the tuner finds variants that are the same code, and puts
 * several into one program. What is shipped is never built from its output.
 *
 * Equal outputs must mean equal code. So it gives up on whatever a compiler might treat otherwise,
 * such as __LINE__ or an #include that is left. The driver's own macros stay in the output as they
 * are. Where it matters whether the driver defines a name, or as what, that becomes a *question*:
 * the expression of an #if, which only the driver's compiler can answer.
 */
#ifndef CLR_TUNER_SHARE_PREPROCESS_H
#define CLR_TUNER_SHARE_PREPROCESS_H

#include "records/base/text.h"

#include <jansson.h>

typedef struct clr_preprocess_input {
    const char *options; /* the build's, for their -D */
    const char *macros;  /* #define lines that go before the source */
    const char *source;
    /* Each question's answer: a boolean, or null if the driver could not tell. May be NULL. */
    const json_t *answers;
} clr_preprocess_input;

/*
 * Appends the tokens to `out`, a space after each, with a line for each directive that reaches the
 * compiler. False if it gave up.
 *
 * A question without an answer is taken as false, and becomes a key of `questions`. The result
 * is only a guess until there is none.
 */
bool clr_preprocess(const clr_preprocess_input *input, clr_text *out, json_t *questions);

/* Appends a program that has the kernel "yes_N" if the answer to the Nth question is yes. */
void clr_questions_source(json_t *questions, clr_text *out);

/* Sets the answers from that program's kernel names, or to null if `names` is NULL. */
void clr_questions_answer(json_t *questions, const char *names, json_t *answers);

#endif
