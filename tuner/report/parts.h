/* The parts of the page. Each appends its markup, and has a file of its own name. */
#ifndef REPORT_PARTS_H
#define REPORT_PARTS_H

#include "report/html.h"
#include "report/number_text.h"
#include "report/statistics.h"

void winners_add(text *page, const device_group *of);  /* against their baselines */
void roofline_add(text *page, const device_group *of); /* against the device's limits */
void devices_add(text *page, const statistics *all);
void curves_add(text *page, const statistics *all, size_t fewest); /* sizes that make a curve */

void run_details_add(text *page, const entry *of, bool name_device); /* how one winner was found */
void progress_add(text *page, const entry *of);
void effects_add(text *page, const entry *of);

/* labels.c */

void label_problem(text *page, const entry *of);
void label_speedup(text *page, const entry *of);

#endif
