# SPDX-License-Identifier: GPL-2.0
"""
Usage: make demo MACHINE=sapphirerapids | python3 tests/demo/picture.py >docs/images/why.svg

Draws the demo's commands and all that they printed, as a terminal would show them.
"""
import html
import sys

CAPTION = 'EMULATED Sapphire Rapids with made-up event rates: no real CPU was measured'
CELL_WIDTH, LINE_HEIGHT, MARGIN = 8.5, 18, 16
BACKGROUND, TEXT, COMMAND, WARNING = '#1c2128', '#d7dde4', '#7ee787', '#f2cc60'


def shown_lines(output: str) -> list[str]:
    lines = [line.rstrip() for line in output[output.index('\n# '):].strip().splitlines()]
    lines = [line for line in lines if not line.startswith('==')]
    return [line for line, before in zip(lines, ['first', *lines]) if line or before]


def text(row: int, line: str, colour: str) -> str:
    """Its length is given, so that the columns line up in any font."""
    return (f'<text x="{MARGIN}" y="{MARGIN + (row + 1) * LINE_HEIGHT}" fill="{colour}" '
            f'textLength="{len(line) * CELL_WIDTH}" xml:space="preserve">'
            f'{html.escape(line)}</text>')


def main() -> None:
    lines = [CAPTION, '', *shown_lines(sys.stdin.read())]
    width = round(max(map(len, lines)) * CELL_WIDTH) + 2 * MARGIN
    height = (len(lines) + 1) * LINE_HEIGHT + 2 * MARGIN
    print(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
          'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="14">')
    print(f'<rect width="{width}" height="{height}" rx="6" fill="{BACKGROUND}"/>')
    for row, line in enumerate(lines):
        if line:
            print(text(row, line, COMMAND if line.startswith('# ') else TEXT if row else WARNING))
    print('</svg>')


if __name__ == '__main__':
    main()
