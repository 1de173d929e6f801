/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers as text, without the cost of printf() for the usual ones. */
#ifndef NHM_NUMBER_H
#define NHM_NUMBER_H

#include "lib/record/value.h"

#define NUMBER_SIZE	48

/* Significant digits, for people and for programs. */
#define DIGITS_SHOWN	4
#define DIGITS_LOGGED	9

/* Each writes to @text, and returns it. */
char *number_text(char text[NUMBER_SIZE], long double number, int decimals);

/* With @decimals; or, if that is negative or leaves no digit, with as many as @digits call for. */
char *amount_text(char text[NUMBER_SIZE], long double amount, int decimals, int digits);

/* The share of @value that was counted, times @factor. Only one that was all counted shows so. */
char *counted_text(char text[NUMBER_SIZE], struct value value, int factor, int decimals);

#endif /* NHM_NUMBER_H */
