#include "tuner/audit/simulator_log.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

bool fuzz_one(clr_text *input, clrec_error *error)
{
    (void)error;
    clr_simulator_report report = clr_simulator_log_read(clr_text_string(input), 0);
    FUZZ_REQUIRE(!report.findings == !report.message[0] && !strchr(report.message, '\n'));
    FUZZ_REQUIRE(!clr_simulator_log_read(clr_text_string(input), report.findings).findings);
    return true;
}
