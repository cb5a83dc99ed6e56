/*
 * Writes a winner into the store, for finalize.c. The operation, its data and the binaries are
 * written before the record that names them, so a reader or a crash never meets a record with parts
 * missing.
 */
#ifndef CLR_TUNER_SESSION_PUBLISH_H
#define CLR_TUNER_SESSION_PUBLISH_H

#include "tuner/session/final_round.h"

/* Stores the operation's document and data files, and gives the document's digest. */
CLR_CHECKED clrec_status clr_publish_operation(clr_store *store, const clr_spec *spec,
                                               clr_digest *document, clrec_error *error);

/* final->record is the old record, or empty, and becomes the new one. */
CLR_CHECKED clrec_status clr_publish(clr_session *session, clr_final_round *final,
                                     const clr_finalist *winner, clrec_error *error);

#endif
