/*
 * Refutations: the evidence that a variant is wrong. Each is a line of a journal, whether a search,
 * an audit or `clrecords run` found it, so a merge unites them as it does all trials. The finals
 * and review.c read them here, in the form that a record's `refuted` has.
 *
 * One holds for every version of the spec with the same kernels (kernel_key.h), and for the card
 * under each of its model keys (records/device/same_card.h). It is lifted by a later pass at its
 * shape, but only if something had changed (the check or the driver) or the pass was meant to
 * overrule it.
 *
 * What Oclgrind finds, such as a race, is in the source, and holds for every card. Such a kernel
 * passes now and then, so only clr_overrule lifts that refutation, and only for the card it names.
 */
#ifndef CLR_MANAGE_REVIEW_REFUTATIONS_H
#define CLR_MANAGE_REVIEW_REFUTATIONS_H

#include "manage/journal/trial.h"
#include "records/store/record.h"

/*
 * Journals that the variant is wrong. `trial` needs its identity, shape, params and message, and
 * may have a cause, every_shape and simulated. It takes no lock. Records learn of it at the next
 * clr_review.
 */
CLR_CHECKED clrec_status clr_refute(clr_store *store, const clr_op *op, const clr_trial *trial,
                                    clrec_error *error);

/*
 * Journals that the variant has passed an audit, which lifts the earlier refutations at its shape
 * and those of every shape. `trial` also needs its time.
 */
CLR_CHECKED clrec_status clr_overrule(clr_store *store, const clr_op *op, const clr_trial *trial,
                                      clrec_error *error);

/* Whether a variant deserves another try under this version of the spec and this driver. */
bool clr_refutation_may_have_lapsed(const json_t *refutation, const clr_digest *op_key,
                                    const clr_digest *driver_key);

/* What is known against some variants of one name. A zeroed struct is empty. */
typedef struct clr_findings {
    json_t *variants;     /* by the digest of their parameters: {"refuted": {}, "passes": []} */
    json_t *kernel_keys;  /* by op_key */
    clr_identity *models; /* that the findings name by their keys */
    size_t model_count;
} clr_findings;

/* Asks for a variant. `refuted` is what its record already holds, or NULL. */
void clr_findings_want(clr_findings *findings, const clr_op *op, const json_t *params,
                       const json_t *refuted);

/* Tells which card a record is of, since its refutations may have outlived their journals. */
void clr_findings_note_model(clr_findings *findings, const clr_identity *identity);

/* Adds what the journals say of the wanted variants. Damaged lines are skipped. */
CLR_CHECKED clrec_status clr_findings_read(clr_findings *findings, clr_store *store,
                                           const char *name, clrec_error *error);

/*
 * A new array of the refutations of a wanted variant that still stand, oldest first, or NULL if
 * none does. It has those of all the vendor's devices, since one may borrow another's record.
 */
json_t *clr_findings_against(const clr_findings *findings, const clr_op *op, const json_t *params,
                             const clr_identity *identity);

/* The kernel key of an operation that was given to clr_findings_want. */
const char *clr_findings_kernel_key(const clr_findings *findings, const clr_op *op);

void clr_findings_clear(clr_findings *findings);

#endif
