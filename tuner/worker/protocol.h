/*
 * The messages between the pool, a host and its workers; support/link/message.h frames them. They
 * are no promise to users: raise CLR_PROTOCOL with any change.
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
 *   open      device, model, driver, timeout_ns, check, cold_cache, prepare_compiler
 *                                                        -> opened
 *   case      case, document, shape, hw, offset, expected, fill, reference_variant, over_expect,
 *             copy_from, review, max_launch_ns, blob_sizes; the blobs
 *                                                        -> filled: gaps; if `fill` was set
 *   upload    case                                       makes its buffers now, to have them ready
 *   forget    case                                       frees it, and its data in the shared file
 *   best      case, best_ns, cutoff_ns
 *   trials    program, items [{case, params}], untimed, race, read_twice, keep, free_buffers,
 *             binary_only, rebuild, binary ("always" or "contender"); a binary to load
 *                                                        -> built, result for each item, done
 *   interleave  items [{case, params, program}], budget_ns
 *                                                        -> result for each item, done
 *   audit     program, items [{case, params, shape, reference_variant, more_draws}]; a binary
 *                                                        -> result with checks, done
 *   simulate  program, items [{case, params}]            -> result with Oclgrind's log, done
 *   compile   compiler, options; the source              -> done, with a binary
 *   prove     matrix, an entry of hw.json                -> done
 *   kernel_names  compiler, options; the source          -> done, with the names
 *   sweep     program, items [{case, shape, params, best_ns}], reserve, blob_sizes; the blobs and a
 *             binary                                     -> result for each item, done
 *   sample    items [{case, params}], untimed            -> result with sample, done
 *   self_test [case]                                     -> tested
 *
 * With `second_try`, a `case` or the first item of `trials` has failed before. It is built past the
 * driver's cache, and a failure is reported without another self-test.
 *
 * In `trials`, `keep` caches the program even if it loses, `free_buffers` releases the case's
 * buffers after each item, `binary_only` forbids a build from source if the binary is refused, and
 * `rebuild` ignores the cache. A contender is a variant whose time is under the case's cutoff.
 *
 * `code` is the id of a program with the same code, which serves too. With `source`, that is built
 * within `build_limit_ns` for all items, whose kernels' names have the item's `suffix`.
 * `was_wrong` says that an item failed its check there, so it must now pass many.
 *
 * An item may have `candidate`: {document, hw}, an operation to run in place of its case's. It has
 * the case's arguments, and perhaps more that hold no data.
 *
 * A `result` has outcome, cause, message, time_ns, spread_ns, launches, wait_ns and device_ns. It
 * has in_build if the program did not build, host_clock if the driver has no timer, and retire if
 * the worker exits after it. `fatal` also ends a worker. It blames no variant, unless it names an
 * `item` of an `interleave`. The answer to a failed request has status and message. A failed
 * self-test is a `fatal` or a `died` with that phase, and with advice for people.
 *
 * From a worker to its host
 *   phase     phase, item, limit_ns, racing
 *   lock, unlock
 *
 * `racing` means that limit_ns is the cutoff derived from the best time so far, and not --timeout.
 * A variant that is killed at such a limit is recorded as too slow, and not as hung.
 */
#ifndef CLR_TUNER_WORKER_PROTOCOL_H
#define CLR_TUNER_WORKER_PROTOCOL_H

#include "tuner/compile/build_unit.h" /* the compilers' names */

#define CLR_PHASE_IDLE "idle"
#define CLR_PHASE_SETUP "setup"         /* the worker's own work: no variant is to blame */
#define CLR_PHASE_REFERENCE "reference" /* building or running what gives the expected result */
#define CLR_PHASE_SELF_TEST "self-test" /* a failure here is the machine's */
#define CLR_PHASE_BUILD "build"
#define CLR_PHASE_FIRST_LAUNCH "first launch" /* on a CPU, until the code has been made */
#define CLR_PHASE_LAUNCH "launch"

/* A case's `expected`: where its expected outputs come from. */
/* The spec, unless the case has a `reference_variant` or a `copy_from`. */
#define CLR_EXPECTED_FROM_SPEC "spec"
/* Nowhere: results carry a fingerprint instead. */
#define CLR_EXPECTED_UNCHECKED "unchecked"
/* The case has no data at all: kernels are created but not launched. */
#define CLR_EXPECTED_NO_DATA "no_data"

/* A case's data lies in the host's shared file, after a header whose first byte says "filled". */
enum { CLR_CASE_HEADER_BYTES = 65536 };

#endif
