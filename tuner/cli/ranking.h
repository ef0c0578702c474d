/* What `tune` prints: one problem's ranking, and the summary of several. */
#ifndef CLI_RANKING_H
#define CLI_RANKING_H

#include "cli/sheet.h"

/* The short form, for people. */
void ranking_print(const autotune_table *ranking);

/* A summary has a row a problem, with the columns of a ranking. */
sheet summary_new(void);
void summary_add(sheet *summary, const autotune_table *ranking);
void summary_add_failure(sheet *summary, const char *problem, const char *reason);
void summary_print(const sheet *summary, table_format how);

/* The row of the kernel that a ranking is about: the winner, else the shipped one, else the first
 * that was compiled. */
size_t ranking_leader(const autotune_table *ranking);

#endif
