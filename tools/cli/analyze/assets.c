// SPDX-License-Identifier: GPL-2.0
/* The files that go into each page. */
#include "cli/analyze/page.h"

__asm__(".pushsection .rodata\n"
	".globl page_style, page_script, dygraphs_script\n"
	"page_style: .incbin \"cli/analyze/page.css\"\n.byte 0\n"
	"page_script: .incbin \"cli/analyze/page.js\"\n.byte 0\n"
	"dygraphs_script: .incbin \"" DYGRAPHS_COPY "\"\n.byte 0\n"
	".popsection");
