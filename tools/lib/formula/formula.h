/* SPDX-License-Identifier: GPL-2.0 */
/* A metric as the kernel takes and shows it: NAME SCALE UNIT COEFFICIENT:TYPE:CONFIG... */
#ifndef NHM_FORMULA_H
#define NHM_FORMULA_H

#include "lib/events/cores.h"

#define NAME_SIZE		(DERIVED_MAX_NAME + 1)

struct term {
	int64_t coefficient;
	struct encoding encoding;
};

enum origin {
	ORIGIN_DEFINED,
	ORIGIN_SHIPPED,		/* it gives way to any other of its name */
	ORIGIN_BUILTIN,
};

/* A zeroed one is empty. Each term counts in the sockets, or on the cores, that have its PMU. */
struct formula {
	char name[NAME_SIZE];
	double scale;
	char unit[UNIT_SIZE];
	bool per_socket;
	enum origin origin;
	struct term *term;
	size_t nr;

	/* For one that has been read from the kernel in the long form. */
	char *text;
	bool unfaithful;	/* its lists say something that @term does not */
};

struct formula formula_copy(const struct formula *formula);
void free_formula(struct formula *formula);

/* Like terms merge, and vanish if they cancel. Returns 0, -E2BIG or -ERANGE. */
int formula_add(struct formula *formula, int64_t coefficient, const struct encoding *encoding);

/* The name of the PMU that serves @formula. */
const char *formula_pmu(const struct formula *formula);

/* Whether @pmu, which may be NULL, has the metric @name; if so, it replaces @formula. */
bool formula_read(const struct pmu *pmu, const char *name, struct formula *formula);

/* The origin of its metric @name, which the metric's number records. */
enum origin formula_origin(const struct pmu *pmu, const char *name);

/* The names of its metrics. */
struct names formula_names(const struct pmu *pmu);

/* With no more digits than it takes to read back the same number. */
char *scale_text(double scale);

/* The line for the PMU's define file, however long. Equal formulas give equal lines. */
char *formula_line(struct machine *machine, const struct formula *formula);

/* Writes it to the kernel, in as many pieces as that takes. Returns 0 or a negative errno. */
int formula_define(struct machine *machine, const struct formula *formula);

/* The formula as an expression, with names for the events that have one. */
char *formula_expression(struct machine *machine, const struct formula *formula);

#endif /* NHM_FORMULA_H */
