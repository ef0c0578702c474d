/* The "C" locale. The host program may have chosen one that writes 1,5 or sorts in another order.
 */
#ifndef CORE_PLAIN_LOCALE_H
#define CORE_PLAIN_LOCALE_H

#include <locale.h>

/* For `uselocale` and `strtod_l`. It is never freed. */
locale_t plain_locale(void);

#endif
