// SPDX-License-Identifier: GPL-2.0
/* Numbers as text, without the cost of printf() for the usual ones. */
#include "lib/record/number.h"
#include "lib/util/util.h"

#define MAX_DECIMALS	18

static long double power_of_ten(int exponent)
{
	long double power = 1;

	while (exponent--)
		power *= 10;
	return power;
}

char *number_text(char text[NUMBER_SIZE], long double number, int decimals)
{
	long double whole = fabsl(number) * power_of_ten(decimals) + 0.5;
	char digits[NUMBER_SIZE], *start = digits + sizeof(digits);
	uint64_t rest;

	if (!(whole < 0x1p63L)) {
		snprintf(text, NUMBER_SIZE, fabsl(number) < 1e20L ? "%.*Lf" : "%.*Le",
			 fabsl(number) < 1e20L ? decimals : DIGITS_LOGGED, number);
		return text;
	}
	*--start = '\0';
	rest = whole;
	for (int i = 0; rest || i <= decimals; i++, rest /= 10) {
		if (i && i == decimals)
			*--start = '.';
		*--start = '0' + rest % 10;
	}
	if (number < 0 && whole >= 1)
		*--start = '-';
	return memcpy(text, start, digits + sizeof(digits) - start);
}

char *amount_text(char text[NUMBER_SIZE], long double amount, int decimals, int digits)
{
	long double size = fabsl(amount), enough = power_of_ten(digits - 1);
	char *end;

	/* Only nothing is shown as 0. */
	if (decimals >= 0 && (!size || size * power_of_ten(decimals) >= 0.5))
		return number_text(text, amount, decimals);
	for (decimals = 0; size && size < enough && decimals < MAX_DECIMALS; decimals++)
		size *= 10;
	if (size && size < enough) {
		snprintf(text, NUMBER_SIZE, "%.*Lg", digits, amount);
		return text;
	}
	end = strchr(number_text(text, amount, decimals), '\0');
	while (digits == DIGITS_LOGGED && decimals-- > 0 && end[-1] == '0')
		*--end = '\0';
	if (end[-1] == '.')
		end[-1] = '\0';
	return text;
}

char *counted_text(char text[NUMBER_SIZE], struct value value, int factor, int decimals)
{
	long double steps = factor * power_of_ten(decimals);

	return number_text(text, (long double)(uint64_t)(value.counted * steps) / steps * factor,
			   decimals);
}
