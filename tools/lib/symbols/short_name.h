/* SPDX-License-Identifier: GPL-2.0 */
/* A function's name where there is little room. */
#ifndef NHM_SYMBOLS_SHORT_NAME_H
#define NHM_SYMBOLS_SHORT_NAME_H

/* A copy of @name. One of C++ or Rust loses its parameters and the arguments of templates. */
char *short_name(const char *name);

#endif /* NHM_SYMBOLS_SHORT_NAME_H */
