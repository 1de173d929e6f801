// SPDX-License-Identifier: GPL-2.0
/* top on a whole terminal. */
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/top/ceiling.h"
#include "cli/top/screen.h"

#define NCURSES_NOMACROS
#include <curses.h>

/* A terminal that sends keys without end must not hold up the counting. */
#define MAX_KEYS	256

/* The notes give way on a terminal that would be left with fewer lines than this. */
#define MIN_ROOM	5

/* A name gets up to this much before the columns on the right get any. */
#define NAME_WIDTH	32

#define KEYS_HELP	"< > sort   r reverse   Up Down scroll   q quit   ~ estimate, or partly counted"

struct layout {
	int x[NR_TOP_COLUMNS], width[NR_TOP_COLUMNS];	/* the width is 0 if it is not drawn */
	int spare;
};

static SCREEN *terminal;

void screen_close(void)
{
	if (!terminal)
		return;
	endwin();
	delscreen(terminal);
	terminal = NULL;
}

static void die_of(int number)
{
	if (terminal)
		endwin();
	raise(number);
}

/* The usual ways to end a program are blocked, and reach the main loop instead. */
static void catch_fatal_signals(void)
{
	static const int harmless[] = {
		SIGCHLD, SIGCONT, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG, SIGWINCH,
	};
	struct sigaction action = { .sa_handler = die_of, .sa_flags = SA_RESETHAND }, old;
	sigset_t fatal;

	sigfillset(&fatal);
	for (size_t i = 0; i < ARRAY_SIZE(harmless); i++)
		sigdelset(&fatal, harmless[i]);
	for (int number = 1; number < NSIG; number++)
		if (sigismember(&fatal, number) == 1 && !sigaction(number, NULL, &old) &&
		    old.sa_handler == SIG_DFL)
			sigaction(number, &action, NULL);
}

const char *screen_open(void)
{
	terminal = newterm(NULL, stdout, stdin);
	if (!terminal)
		return "ncurses does not know this TERM";
	atexit(screen_close);
	catch_fatal_signals();
	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, true);
	nodelay(stdscr, true);
	set_escdelay(25);
	return NULL;
}

void screen_resize(void)
{
	struct winsize size;

	if (!ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) && size.ws_row && size.ws_col)
		resizeterm(size.ws_row, size.ws_col);
	clearok(curscr, true);
}

static void measure_names(struct screen *screen, const struct frame *frame,
			  const struct frame_row **row, size_t nr)
{
	for (int column = 0; column < NR_TOP_COLUMNS; column++) {
		struct names texts __free(names) = {};

		if (column_is_name(column))
			texts = column_texts(frame, row, nr, column, SIZE_MAX, NULL);
		for (size_t i = 0; i < texts.nr; i++)
			screen->widest[column] = MAX(screen->widest[column], (int)strlen(texts.name[i]));
	}
}

/* A column that does not fit is left out, not cut off. */
static void place(struct layout *layout, const struct frame *frame, enum top_column column)
{
	if (layout->width[column] || !column_is_shown(frame, column) ||
	    top_columns[column].width >= layout->spare)
		return;
	layout->width[column] = top_columns[column].width;
	layout->spare -= layout->width[column] + 1;
}

static void widen(struct layout *layout, enum top_column column, int width)
{
	int more = layout->width[column] ? MIN(width - layout->width[column], layout->spare) : 0;

	layout->width[column] += MAX(more, 0);
	layout->spare -= MAX(more, 0);
}

/* Who a row is and how much it reads come first. */
static struct layout lay_out(const struct screen *screen, const struct frame *frame)
{
	const enum top_column first[] = { TOP_PID, TOP_NAME, screen->order.column, TOP_DRAM, TOP_CONTAINER };
	enum top_column who = frame->kind->is_cgroup ? TOP_NAME : TOP_CONTAINER;
	struct layout layout = { .spare = COLS + 1 };
	int x = 0;

	for (size_t i = 0; i < ARRAY_SIZE(first); i++)
		place(&layout, frame, first[i]);
	widen(&layout, who, MIN(screen->widest[who], NAME_WIDTH));
	for (int column = 0; column < TOP_PATH; column++)
		place(&layout, frame, column);
	widen(&layout, who, screen->widest[who]);
	widen(&layout, TOP_NAME, screen->widest[TOP_NAME]);
	widen(&layout, TOP_TOPDOWN, top_columns[TOP_TOPDOWN].width + strlen("~"));
	place(&layout, frame, TOP_PATH);
	widen(&layout, TOP_PATH, screen->widest[TOP_PATH]);
	for (int column = 0; column < NR_TOP_COLUMNS; column++) {
		layout.x[column] = x;
		x += layout.width[column] + !!layout.width[column];
	}
	return layout;
}

/* No character is wider than it has bytes. */
static void draw_cell(const struct layout *layout, int y, enum top_column column, const char *text)
{
	int width = layout->width[column], x = layout->x[column], length = strlen(text);

	if (!width || wmove(stdscr, y, top_columns[column].left ? x : MAX(x + width - length, 0)))
		return;
	wclrtoeol(stdscr);
	waddnstr(stdscr, text, COLS - getcurx(stdscr));
}

static void draw_rows(const struct layout *layout, int y, const struct frame *frame,
		      const struct frame_row **row, size_t nr)
{
	struct display marks = {};

	for (int column = 0; column < NR_TOP_COLUMNS; column++) {
		struct names texts __free(names) = {};

		if (layout->width[column])
			texts = column_texts(frame, row, nr, column, layout->width[column], &marks);
		for (size_t i = 0; i < texts.nr; i++)
			draw_cell(layout, y + i, column, texts.name[i]);
	}
}

static void draw_text(int y, attr_t style, const char *text)
{
	if (wmove(stdscr, y, 0))
		return;
	wclrtoeol(stdscr);
	wattrset(stdscr, style);
	waddnstr(stdscr, text, COLS);
	wattrset(stdscr, A_NORMAL);
}

/* Returns the line after them. */
static int draw_summary(const struct screen *screen, const struct frame *frame)
{
	struct display marks = {};
	struct names sockets __free(names) = socket_lines(frame, &marks);
	char *loss __free(text) = loss_text(frame), *title __free(text) = NULL;
	char *ceiling __free(text) = ceiling_line(frame, &marks, COLS);
	int y = 0;

	if (frame->seconds)
		title = format("nhm-uncore top: %zu %s ran in %.1f s, sorted by %s%s", frame->nr,
			       frame->grouping->by_pod ? "pods and other cgroups" : frame->kind->plural,
			       frame->seconds, top_columns[screen->order.column].key,
			       screen->order.reversed ? " in reverse" : "");
	if (ceiling)
		draw_text(y++, frame->peak_advice ? A_DIM : A_BOLD, ceiling);
	draw_text(y++, A_BOLD, title ?: "nhm-uncore top: counting");
	for (size_t i = 0; i < sockets.nr; i++)
		draw_text(y++, A_NORMAL, sockets.name[i]);
	draw_text(y++, A_BOLD, loss ?: "");
	return y;
}

static void draw_titles(const struct screen *screen, const struct layout *layout, int y,
			const struct frame *frame)
{
	enum top_column sorted = screen->order.column;

	for (int column = 0; column < NR_TOP_COLUMNS; column++)
		draw_cell(layout, y, column, column_title(frame, column));
	mvwchgat(stdscr, y, 0, -1, A_REVERSE, 0, NULL);
	mvwchgat(stdscr, y, layout->x[sorted], layout->width[sorted], A_BOLD | A_UNDERLINE, 0, NULL);
}

void screen_draw(struct screen *screen, struct frame *frame)
{
	const struct names *notes = &frame->sources->notes;
	int y, nr_notes, nr_last = column_is_shown(frame, TOP_DRAM) ? 1 + !!frame->others.value : 0;
	const struct frame_row **row __free(array) = NULL;
	struct layout layout;
	size_t nr;

	frame_sort(frame, screen->order);
	werase(stdscr);
	y = draw_summary(screen, frame) + 1;

	screen->room = MAX(LINES - y - nr_last - 1, 1);
	nr_notes = MIN((int)notes->nr, MAX(screen->room - MIN_ROOM, 0));
	screen->room -= nr_notes;
	screen->first = MIN(screen->first, frame->nr - MIN(frame->nr, (size_t)screen->room));
	nr = screen->room;
	row = table_rows(frame, screen->first, &nr);
	measure_names(screen, frame, row, nr);
	layout = lay_out(screen, frame);
	draw_titles(screen, &layout, y - 1, frame);
	draw_rows(&layout, y, frame, row, nr);

	y = MAX(y + (int)nr, LINES - 1 - nr_notes);
	for (int i = 0; i < nr_notes; i++)
		draw_text(y++, A_DIM, notes->name[i]);
	draw_text(y, A_DIM, KEYS_HELP);
	wrefresh(stdscr);
}

static void step_column(struct screen *screen, const struct frame *frame, int step)
{
	struct order *order = &screen->order;

	do {
		order->column = (order->column + NR_TOP_COLUMNS + step) % NR_TOP_COLUMNS;
	} while (!column_is_shown(frame, order->column));
	order->reversed = false;
	screen->first = 0;
}

static void take_key(struct screen *screen, const struct frame *frame, int key)
{
	switch (key) {
	case '<':
	case KEY_LEFT:
		step_column(screen, frame, -1);
		break;
	case '>':
	case KEY_RIGHT:
		step_column(screen, frame, 1);
		break;
	case 'r':
	case 'R':
		screen->order.reversed = !screen->order.reversed;
		screen->first = 0;
		break;
	case KEY_UP:
	case KEY_PPAGE:
		screen->first -= MIN(screen->first, key == KEY_UP ? 1 : (size_t)screen->room);
		break;
	case KEY_DOWN:
	case KEY_NPAGE:
		screen->first += key == KEY_DOWN ? 1 : screen->room;
		break;
	case CTRL('L'):
		clearok(curscr, true);
		break;
	}
}

bool screen_take_keys(struct screen *screen, const struct frame *frame)
{
	for (int i = 0; i < MAX_KEYS; i++) {
		int key = wgetch(stdscr);

		if (key == ERR)
			break;
		if (key == 'q' || key == 'Q')
			return false;
		take_key(screen, frame, key);
	}
	return true;
}
