# SPDX-License-Identifier: GPL-2.0
"""The shipped metric files, read without the command so that they can be checked."""
import configparser
import dataclasses
import functools
import pathlib
import re

TOP = pathlib.Path(__file__).resolve().parents[3]
REVISION = 0xf0000f


@dataclasses.dataclass
class Section:
    name: str
    keys: dict
    path: pathlib.Path
    title: str  # from the last "# For:" comment above it

    def cpus(self):
        """Each pattern, with its type of core or ''."""
        return split_patterns(self.keys.get('cpu', ''))

    def is_for(self, cpu, core_type=''):
        return not self.cpus() or core_type in types_claimed(self.keys['cpu'], cpu)


@functools.cache
def split_patterns(patterns):
    return [(word + '/').split('/')[:2] for word in patterns.split()]


@functools.cache
def types_claimed(patterns, cpu):
    return {own for pattern, own in split_patterns(patterns) if matches(pattern, cpu)}


@functools.cache
def matches(pattern, cpu):
    """As in perf's mapfile.csv. An Arm identity stands for its later revisions too."""
    if re.fullmatch('0x[0-9a-f]+', pattern) and cpu.startswith('0x'):
        wanted, own = int(pattern, 16), int(cpu, 16)
        return own & ~REVISION == wanted & ~REVISION and own >= wanted
    pattern = pattern.replace('[[:xdigit:]]', '[0-9A-F]')
    return bool(re.fullmatch(f'({pattern})(-[0-9A-F]+)?', cpu, re.IGNORECASE))


def keys_of(text):
    parser = configparser.ConfigParser(interpolation=None, comment_prefixes=('# ', '#\n'),
                                       delimiters='=')
    parser.read_string('[keys]\n' + re.sub(r'(?m)^#.*\n', '', text))
    return dict(parser['keys'])


def read(path):
    head, *rest = re.split(r'(?m)^\[(\w+)\]$', path.read_text())
    above = head
    for name, text in zip(rest[::2], rest[1::2]):
        titles = re.findall(r'(?m)^# For: (.*)', above)
        yield Section(name, keys_of(head) | keys_of(text), path, titles[-1] if titles else '')
        above += text


def sections():
    """In the order in which the command reads them: those for every CPU first."""
    folder = TOP / 'metrics'
    paths = sorted(folder.glob('*.ini')) + sorted(folder.glob('*/*.ini'))
    return [section for path in paths if path.parent.name != 'examples' for section in read(path)]


def all_cpus(sections):
    """Every x86 identity, and each Arm and POWER one that a file is for."""
    families = ('GenuineIntel-6', 'GenuineIntel-18', 'AuthenticAMD-23', 'AuthenticAMD-25',
                'AuthenticAMD-26')
    arm = {pattern for section in sections if section.path.parent.name == 'arm64'
           for pattern, _ in section.cpus()}
    return ([f'{family}-{model:X}-4' for family in families for model in range(256)] +
            sorted(arm | {'0x410fd492', '0x410fd493'}) +
            ['0x003f0203', '0x004d0200', '0x004e1200', '0x00800200'])
