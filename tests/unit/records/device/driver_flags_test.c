#include "records/device/driver_flags.h"

#include "records/base/error.h"

#include <criterion/criterion.h>

Test(driver_flags, options_that_name_files_are_told_from_values_that_look_alike)
{
    static const struct {
        const char *options;
        bool files, files_or_folders;
    } cases[] = {
        {"", false, false},
        {"-DLOW=-INFINITY -D X=-inf -DAT=@ -cl-mad-enable", false, false},
        {"-Wp,", false, false},
        {"-w -I dir", false, true},
        {"-isystem dir", false, true},
        {"-O2 -include x.h", true, true},
        {"\"--imacros=x.h\"", true, true},
        {"-Xclang=-include", true, true},
        {"-Wp,-DA,-include,x.h", true, true},
        {"@more.txt", true, true},
    };
    for (size_t i = 0; i < CLR_COUNT(cases); i++) {
        const char *options = cases[i].options;
        cr_expect_eq(clr_options_name_files(options, false), cases[i].files, "%s", options);
        cr_expect_eq(clr_options_name_files(options, true), cases[i].files_or_folders, "%s",
                     options);
    }
}
