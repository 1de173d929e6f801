// SPDX-License-Identifier: GPL-2.0
/* cc -O2 -fopenmp region.c $(pkg-config --cflags --libs nhm-uncore) && ./a.out [METRICS [FORMAT]] */
#include <err.h>
#include <nhm-uncore.h>

#define N	1000

/* Not static, or the compiler would drop the loops. */
double matrix[N][N];

int main(int argc, char **argv)
{
	struct nhm_session *session = nhm_open_process(NULL, argc > 1 ? argv[1] : "summary", NULL);
	struct nhm_region *rows, *columns;

	if (!session)
		errx(1, "%s", nhm_error_message());
	fputs(nhm_warnings(session), stderr);
	rows = nhm_region_get(session, "by rows");
	columns = nhm_region_get(session, "by columns");

	nhm_begin(rows);
#pragma omp parallel for
	for (int i = 0; i < N * N; i++)
		matrix[i / N][i % N] = i;
	nhm_end(rows);

	nhm_begin(columns);
#pragma omp parallel for
	for (int i = 0; i < N * N; i++)
		matrix[i % N][i / N] = i;
	nhm_end(columns);

	if (nhm_write(session, stdout, argc > 2 ? argv[2] : "table"))
		errx(1, "%s", nhm_error_message());
	nhm_close(session);
	return 0;
}
