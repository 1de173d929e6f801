# SPDX-License-Identifier: GPL-2.0
"""
Usage: table.py PAGE

Prints the page with its table made anew: a row for each "# For:" comment in the metric
files. A row has run on a machine if that is one of its CPUs, and a test below names it.
"""
import math
import pathlib
import random
import re
import sys

import shipped
from perf_files import work_out

HEADING = '| CPUs | Kernel metrics | Only in the command | Checked |'

TESTS = {
    'td': ('derived/builtin.c', 'cpus/topdown.sh', 'cpus/scarce.sh'),
    'stall': ('cpus/scarce.sh',),
    'mem': ('tool/mem.sh', 'cpus/memory.sh'),
    'task': ('top/metrics.sh', 'cpus/hybrid.sh'),
    'cpi': ('tool/power_stack.sh',),
}

# The memory controllers that are in the emulator, and on which machine.
MODELLED = {'nhm_uncore': 'nehalem', 'amd_umc': 'zen6'}

IDENTITIES = {
    'zen2': 'AuthenticAMD-23-31-0', 'zen4': 'AuthenticAMD-25-11-0', 'zen5': 'AuthenticAMD-26-2-0',
    'zen6': 'AuthenticAMD-26-50-0', 'POWER7': '0x003f0203', 'POWER8': '0x004d0200',
    'POWER9': '0x004e1200', 'POWER10': '0x00800200', '': '0x414fd0c1',
}

LEVEL_1 = ('td_slots', 'td_retiring', 'td_bad_spec', 'td_fe_bound', 'td_be_bound')
LEVEL_2 = {
    'retiring': ('td_heavy_ops',), 'bad speculation': ('td_mispredicts',),
    'front end': ('td_fetch_latency', 'td_fetch_memory'),
    'back end': ('td_memory_bound', 'td_core_bound'),
}
MEMORY = ('mem_read_bytes', 'mem_write_bytes', 'mem_bytes')


def machines():
    """Each one's name and identity."""
    for line in (shipped.TOP / 'tests/harness/machines').read_text().splitlines():
        options = dict(re.findall(r'(\w+)=(\S+)', line))
        model = options.get('model', '')
        if line and not line.startswith('#'):
            yield line.split()[0], (f'GenuineIntel-6-{model[2:].upper()}-4' if model[:2] == '0x'
                                    else options.get('midr', IDENTITIES[model]))


def tested_on(kind):
    paths = (shipped.TOP / 'tests' / name for name in TESTS[kind])
    return {name for path in paths if path.exists()
            for name in re.search('machines: (.*)', path.read_text())[1].split()}


def claims(section, cpu):
    return any(shipped.matches(pattern, cpu) for pattern, _ in section.cpus())


class Row:
    """The sections under one title, and those of its file that are for the same CPUs."""

    def __init__(self, first, sections):
        self.first = first
        self.file = [section for section in sections if section.path == first.path]
        self.kind = first.name.split('_')[0]
        self.kind = self.kind if self.kind in TESTS else 'cpi'
        self.others = [section for section in sections if section.name == 'td_slots']
        self.cpu = next((cpu for cpu in shipped.all_cpus(sections) if self.is_for(cpu)), '')
        self.metrics = {}
        for section in reversed(self.file):
            for_smt = '#smt_on' in section.keys.get('when', '')
            if claims(section, self.cpu) and self.same_pmu(section) and not for_smt:
                self.metrics[section.name] = section.keys

    def same_pmu(self, section):
        return section.keys.get('pmu') == self.first.keys.get('pmu')

    def is_for(self, cpu):
        """A later title of the file takes its CPUs away from an earlier one."""
        if self.kind == 'stall':
            return not any(claims(section, cpu) for section in self.others)
        titles = [section.title for section in self.file
                  if claims(section, cpu) and self.same_pmu(section)]
        return titles[-1:] == [self.first.title]

    def value(self, word, counts):
        if word in self.metrics:
            return work_out(self.metrics[word]['expr'], self.cpu,
                            lambda word: self.value(word, counts))
        return int(word == '#slots') if word.startswith('#') else counts(word)

    def in_kernel(self, name):
        """Whether it is a sum: the values for two sets of counts add up to that for both."""
        def counts(*seeds):
            return lambda word: sum(random.Random(f'{seed} {word}').random() for seed in seeds)

        apart = self.value(name, counts(1)) + self.value(name, counts(2))
        return ('not_in_kernel' not in self.metrics[name] and
                math.isclose(apart, self.value(name, counts(1, 2))))

    def task_dram(self):
        patterns = {name: {section.keys['cpu'] for section in self.file
                           if section.title == self.first.title and section.name == name}
                    for name in ('task_dram_bytes', 'task_remote_dram_bytes')}
        whole, divided = patterns.values()
        return '`task_dram_bytes`' + ('; local and remote' if whole == divided else
                                      '; local and remote on some' if divided else '')

    def cell(self, in_kernel):
        if self.kind == 'stall':
            return '' if in_kernel else 'Shares of stalled cycles'
        if self.kind == 'task':
            return self.task_dram() if in_kernel else ''
        if self.kind == 'cpi':
            prefix = self.first.name.split('_')[0]
            return f'`{prefix}_*`, the CPI stack' if in_kernel else 'Its parts of the CPI'
        names = [name for name in (*LEVEL_1, *MEMORY, *sum(LEVEL_2.values(), ()))
                 if name in self.metrics and self.in_kernel(name) == in_kernel]
        if 'mem_read_bytes' in names:
            return '`mem_*`'
        words = ', '.join(f'`{name}`' for name in (*LEVEL_1, *MEMORY) if name in names)
        if set(LEVEL_1) <= set(names):
            words = 'Level 1'
        parts = [part for part, own in LEVEL_2.items() if set(own) & set(names)]
        level_2 = 'level 2' if len(parts) == len(LEVEL_2) else f'level 2 of {", ".join(parts)}'
        text = '; '.join(filter(None, (words, level_2 if parts else '')))
        return text[:1].upper() + text[1:]

    def checked(self):
        pmu = self.first.keys.get('pmu')
        names = ', '.join(f'`{name}`' for name, cpu in machines() if name in tested_on(self.kind)
                          and self.is_for(cpu) and MODELLED.get(pmu, name) == name)
        if not names:
            return 'Compared only'
        stand_in = self.kind == 'mem' and pmu not in MODELLED
        return f'Emulated{", with a stand-in driver" if stand_in else ""}: {names}'

    def __str__(self):
        link = self.first.path.relative_to(shipped.TOP)
        return (f'| [{self.first.title}](../{link}) | {self.cell(True)} | {self.cell(False)} '
                f'| {self.checked()} |').replace('|  |', '| |')


def main(page):
    sections = shipped.sections()
    firsts = {}
    for section in sections:
        if section.title:
            firsts.setdefault((section.path, section.title), section)
    rows = [Row(first, sections) for first in firsts.values()]
    rows.sort(key=lambda row: (list(TESTS).index(row.kind), row.first.path.parent.name != 'x86'))
    table = '\n'.join((HEADING, '|---|---|---|---|', *map(str, rows)))
    text, found = re.subn(rf'{re.escape(HEADING)}(\n\|.*)*', lambda _: table,
                          pathlib.Path(page).read_text())
    assert found == 1, f'{page} has no such table'
    print(text, end='')


if __name__ == '__main__':
    main(sys.argv[1])
