// SPDX-License-Identifier: GPL-2.0
/* The files that go into each flame graph's page. */

__asm__(".pushsection .rodata\n"
	".globl flame_style, flame_script\n"
	"flame_style: .incbin \"cli/stacks/flame.css\"\n.byte 0\n"
	"flame_script: .incbin \"cli/stacks/flame.js\"\n.byte 0\n"
	".popsection");
