/* Elapsed time, for budgets and deadlines. */
#ifndef CORE_CLOCK_H
#define CORE_CLOCK_H

/* Monotonic, from an arbitrary start. */
double clock_seconds(void);

/* The timeout that ends a `poll` at `deadline`: 0 if that has passed, -1 if it is infinite. */
int clock_timeout_ms(double deadline);

#endif
