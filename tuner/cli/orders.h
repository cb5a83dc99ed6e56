/* What `cltuner build` and `clrecords rebuild` share. */
#ifndef CLR_CLI_ORDERS_H
#define CLR_CLI_ORDERS_H

#include "tuner/cli/pool_options.h"
#include "tuner/tune/order.h"

/* A zeroed struct is empty. */
typedef struct clr_order_book {
    json_t *entries; /* clr_order_json of each */
    uint64_t builds, untouched;
    clrec_status worst;
} clr_order_book;

/* Fills the orders, enters them in the book, and clears them. */
CLR_CHECKED clrec_status clr_cli_fill_orders(clr_session *session, clr_build_order *orders,
                                             size_t count, clr_order_book *book,
                                             clrec_error *error);

/* Prints and empties the book, and returns the exit code. */
int clr_cli_report_orders(const clr_arguments *arguments, clr_order_book *book);

#endif
