# SPDX-License-Identifier: GPL-2.0
"""perf's event and metric files, and formulas worked out over made-up counts."""
import csv
import functools
import json
import pathlib
import random
import re

import shipped

# perf has no entry for Neoverse V3 but for V3AE, and none for Cobalt 100, an N2.
SAME_CORE = {'0x410fd840': '0x410fd830', '0x6d0fd490': '0x410fd490'}

OPERAND = re.compile(r'''strcmp_cpuid_str\(\w+\) | \#\w+ | \d[\d.]*(?:e\d+)?
                     | [\w*]+/[\w=,]+/ | \w+@[^@]+@ | [A-Za-z_][\w.]*(?:\\?-[a-z]+)*''', re.X)


@functools.cache
def count(encoding, seed=0):
    """Equal only for equal encodings. With a seed they vary enough to take each branch of an if."""
    return random.Random(f'{encoding!r} {seed}').uniform(10 if seed else 1000, 2000)


def work_out(formula, cpu, value_of):
    """Both grammars are Python's, once the operands are numbers. Clamps at 0 are left out."""
    if ' if #has_pmem > 0 else ' in formula:
        formula = formula.rpartition(' if #has_pmem > 0 else ')[2].removesuffix(')')

    def replace(match):
        word = match[0]
        if word.startswith('strcmp_cpuid_str'):
            return str(int(shipped.matches(word[17:-1], cpu)))
        if word[0].isdigit() or word in ('if', 'else', 'max', 'd_ratio', 'at_least', 'at_most'):
            return word
        return f'({value_of(word)!r})'

    functions = {'max': lambda a, b: a or b, 'd_ratio': lambda a, b: a / b,
                 'at_least': lambda a, b: a, 'at_most': lambda a, b: a}
    return eval(f'({OPERAND.sub(replace, formula)})', functions)


@functools.cache
def entries(folder):
    lists = (json.loads(path.read_text()) for path in sorted(folder.glob('*.json')))
    return [entry for found in lists if isinstance(found, list) for entry in found]


@functools.cache
def map_rows(arch):
    rows = csv.reader((arch / 'mapfile.csv').read_text().splitlines())
    return [row for row in rows if len(row) == 4 and row[0][0] != '#']


@functools.cache
def events_and_metrics(arch, folder, core_type):
    standard = {entry.get('EventName', entry.get('MetricName', '')).lower(): entry
                for entry in entries(arch)}
    events, metrics, thresholds = {}, {}, {}
    for entry in entries(arch / folder):
        entry = standard.get(entry.get('ArchStdEvent', '').lower(), {}) | entry
        unit = entry.get('Unit', '')
        if unit.startswith('cpu_') and unit != core_type:
            continue
        if 'MetricName' in entry:
            metrics[entry['MetricName'].lower()] = entry['MetricExpr']
            thresholds[entry['MetricName'].lower()] = entry.get('MetricThreshold')
        elif 'EventName' in entry:
            events[entry['EventName'].lower()] = entry
    return events, metrics, thresholds


def number(entry, key):
    return int(entry.get(key, '0').split(',')[0], 0)


class Perf:
    """What perf knows of one CPU, or of one of its types of core."""

    def __init__(self, linux, cpu, core_type=''):
        self.linux, self.core_type = pathlib.Path(linux), core_type
        self.own_cpu, self.cpu = cpu, SAME_CORE.get(cpu, cpu)
        self.arch = self.linux / 'tools/perf/pmu-events/arch'
        self.arch /= 'powerpc' if cpu[:4] == '0x00' else 'arm64' if cpu[:2] == '0x' else 'x86'
        self.folder = self.find_folder(self.cpu)
        self.events, self.metrics, self.thresholds = self.read(self.folder, core_type)
        self.grouped = self.seed = 0

    def find_folder(self, cpu):
        for row in map_rows(self.arch):
            if shipped.matches(row[0], cpu):
                return row[2]
        raise LookupError('perf has no files for it')

    def read(self, folder, core_type):
        return events_and_metrics(self.arch, folder, core_type)

    def raw(self, name):
        """The config of a core event. One for a fixed counter has a twin for the others."""
        entry = self.events[name.lower()]
        if 'EventCode' not in entry:
            return self.raw(name + '_p')
        code = number(entry, 'EventCode')
        if self.arch.name == 'arm64':
            return code
        return (code & 0xff | code >> 8 << 32 | number(entry, 'UMask') << 8 |
                number(entry, 'EdgeDetect') << 18 | number(entry, 'Invert') << 23 |
                number(entry, 'CounterMask') << 24)

    def count(self, config, extra=0):
        """Of a core event, with the value of the further register that it may need."""
        return count((config, extra) if extra else config, self.seed)

    def source(self, path):
        return (self.linux / path).read_text()
