#include "support/driver/ptx_rewrite.h"

#include <criterion/criterion.h>

static void expect(const char *ptx, const char *wanted)
{
    clr_text live = {0};
    clrec_error error;
    cr_assert_eq(clr_ptx_rewrite(ptx, &live, &error), CLREC_OK, "%s", error.message);
    cr_expect_str_eq(clr_text_string(&live), wanted);
    cr_expect_eq(clr_ptx_check_unmarked(clr_text_string(&live), &error), CLREC_OK);
    clr_text_free(&live);
}

Test(ptx_rewrite, every_marker_goes_and_other_comments_stay)
{
    expect("// .target x\n.version 9.0\n.target sm_90, texmode_independent\n"
           "\t//WGMMA a;\n//WGMMA b;\n//WGMMAc;\n// WGMMA d;\n",
           "// .target x\n.version 9.0\n.target sm_90a, texmode_independent\n"
           "\ta;\nb;\n//WGMMAc;\n// WGMMA d;\n");
}

Test(ptx_rewrite, the_version_is_raised_only_as_far_as_needed)
{
    expect(".version 7.2\r\n.target sm_86\r\n", ".version 8.0\r\n.target sm_90a\r\n");
    expect(".version 8.1\n.target sm_90a\n", ".version 8.1\n.target sm_90a\n");
    expect(".version 8.1\n.target sm_90\n//WGMMA tensormap.replace",
           ".version 8.3\n.target sm_90a\ntensormap.replace");
}

Test(ptx_rewrite, what_is_not_ptx_is_refused)
{
    const char *const texts[] = {"", "\177ELF", ".version 8.0\n", ".target sm_90\n.version 8.0\n"};
    for (size_t i = 0; i < CLR_COUNT(texts); i++) {
        clr_text live = {0};
        clrec_error error;
        cr_expect_eq(clr_ptx_rewrite(texts[i], &live, &error), CLREC_FAILED);
        clr_text_free(&live);
    }
}
