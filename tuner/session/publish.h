/* Writing a winner into the store: first what the record names, then the record. */
#ifndef CLR_TUNER_SESSION_PUBLISH_H
#define CLR_TUNER_SESSION_PUBLISH_H

#include "tuner/session/finalize.h"

/* The document and its data files. */
CLR_CHECKED clrec_status clr_publish_operation(clr_store *store, const clr_spec *spec,
                                               clr_digest *document, clrec_error *error);

/* final->record is the old record, or empty, and becomes the new one. */
CLR_CHECKED clrec_status clr_publish(clr_session *session, clr_final *final,
                                     const clr_finalist *winner, clrec_error *error);

#endif
