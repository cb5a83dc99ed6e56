/*
 * Asks the driver whether it still takes a record's binaries, for the rebuild job. A driver can
 * change without changing its version, so intact files under the right key do not show that. The
 * finals worker loads each binary and creates its kernels. Nothing is compiled or launched.
 */
#ifndef CLR_TUNER_SESSION_STORED_BINARIES_H
#define CLR_TUNER_SESSION_STORED_BINARIES_H

#include "tuner/session/final_round.h"

/* Tries those of the session's driver. One that crashes the driver counts as refused. */
CLR_CHECKED clrec_status clr_try_stored_binaries(clr_session *session, const clr_spec *spec,
                                                 const clr_record *record, bool *refused,
                                                 clrec_error *error);

#endif
