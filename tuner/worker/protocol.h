/*
 * The messages between the coordinator, a host and its workers (support/link/message.h frames
 * them).
 *
 * A *host* is one `cltuner worker` process at the end of a link. It loads no driver. It starts
 * *workers*, passes their messages on, keeps their launches apart and enforces their time limits,
 * so none of that waits for the link. A worker's number is never used twice.
 *
 * To the host
 *   start     lock, exclusive       workers with one `lock` take turns; `exclusive` pauses the rest
 *   stop
 * From the host
 *   hello     cores, memory_bytes
 *   alive                           every second
 *   died      phase, item, how, output, timed_out, limit_ns, racing, killed
 *
 * To a worker, and its answers
 *   probe     request                                    -> probed: reply
 *   open      device, model, driver, timeout_ns, check, cold_cache, assembler  -> opened
 *   case      case, document, shape, hw, offset, truth, fill, anchor, mirror; the blobs
 *                                                        -> filled, if `fill` was set
 *   upload    case                                       makes its buffers now, to have them ready
 *   best      case, best_ns, cutoff_ns
 *   trials    program, items [{case, params}], untimed, race, keep, forget, strict, rebuild,
 *             binary ("always" or "contender"); a binary to load
 *                                                        -> built, result for each item, done
 *   duel      items [{case, params, program}], budget_ns -> result for each item, done
 *   assemble  options; PTX                               -> done, with a cubin
 * A `result` has outcome, message, time_ns, spread_ns, launches, wait_ns, device_ns, in_build if
 * the program did not build, host_clock if the driver has no timer, and retire if the worker ends
 * after it. `unwell` also ends a worker, for a cause that is not a variant's, unless it names a
 * duel's `item`.
 * A failed request's answer has status and message.
 *
 * From a worker to its host
 *   phase     phase, item, limit_ns, racing
 *   lock, unlock
 */
#ifndef CLR_TUNER_WORKER_PROTOCOL_H
#define CLR_TUNER_WORKER_PROTOCOL_H

#include "tuner/compile/build_unit.h" /* the compilers' names */

#define CLR_PHASE_IDLE "idle"
#define CLR_PHASE_SETUP "setup"         /* the worker's own work: no variant is to blame */
#define CLR_PHASE_REFERENCE "reference" /* building or running what gives the expected result */
#define CLR_PHASE_BUILD "build"
#define CLR_PHASE_FIRST_LAUNCH "first launch" /* on a CPU, until the code has been made */
#define CLR_PHASE_LAUNCH "launch"

/* A case's `reference_kind`. */
#define CLR_EXPECTED_FROM_SPEC \
    "spec" /* what the spec says, or else the `reference_variant` or the `mirror` */
#define CLR_EXPECTED_UNCHECKED "unchecked" /* nothing: results carry a fingerprint */
#define CLR_EXPECTED_NO_DATA "no_data" /* no data at all: kernels are created but not launched */

/* A case's data lies in the host's shared file, after a header whose first byte says "filled". */
enum { CLR_CASE_HEADER_BYTES = 65536 };

#endif
