# SPDX-License-Identifier: GPL-2.0
"""
Usage: compare.py LINUX-SOURCE

For every CPU that a shipped TopDown or memory metric claims, works out our formula
and perf's own over the same made-up count for each encoding. They agree only if
the encodings and the coefficients do. Where perf has no formula, one over its event
names stands in, and where it has no events, those of the kernel's driver.
"""
import collections
import copy
import functools
import math
import re
import sys

import level3
import shipped
from perf_files import OPERAND, Perf, count, entries, number, work_out
from task_dram import compare_task_dram

# Their formulas are not perf's, so each event is compared by the name that a comment gives it.
BY_NAME = ('nehalem-core.ini', 'sandybridge-to-skylake.ini')
ANY_THREAD = 1 << 21
TERMS = {'event': 0, 'umask': 8, 'edge': 18, 'cmask': 24}

INTEL = {
    'td_retiring': 'tma_retiring', 'td_bad_spec': 'tma_bad_speculation',
    'td_fe_bound': 'tma_frontend_bound', 'td_be_bound': 'tma_backend_bound',
    'td_mispredicts': 'tma_branch_mispredicts', 'td_machine_clears': 'tma_machine_clears',
    'td_fetch_latency': 'tma_fetch_latency | tma_ifetch_latency',
    'td_fetch_bandwidth': 'tma_fetch_bandwidth | tma_ifetch_bandwidth',
    'td_memory_bound': 'tma_memory_bound', 'td_core_bound': 'tma_core_bound',
    'td_resource_bound': 'tma_resource_bound',
    'td_heavy_ops': 'tma_heavy_operations', 'td_light_ops': 'tma_light_operations',
}
TREMONT = {
    ours: f'topdown_{theirs}.all / (4 * cpu_clk_unhalted.core)' for ours, theirs in (
        ('td_retiring', 'retiring'), ('td_bad_spec', 'bad_speculation'),
        ('td_fe_bound', 'fe_bound'), ('td_be_bound', 'be_bound'))
}
PARTS = {'td_retiring': 'topdown_retiring.all_p', 'td_bad_spec': 'topdown_bad_speculation.all_p',
         'td_fe_bound': 'topdown_fe_bound.all_p', 'td_be_bound': 'topdown_be_bound.all_p'}
ARCTIC_WOLF = {ours: f'{event} / ({" + ".join(PARTS.values())})' for ours, event in PARTS.items()}
AMD = {
    'td_retiring': 'retiring', 'td_bad_spec': 'bad_speculation', 'td_fe_bound': 'frontend_bound',
    'td_be_bound': 'backend_bound', 'td_smt_contention': 'smt_contention',
    'td_fetch_latency': 'frontend_bound_latency | frontend_bound_by_latency',
    'td_fetch_bandwidth': 'frontend_bound_bandwidth | frontend_bound_by_bandwidth',
    'td_mispredicts': 'bad_speculation_mispredicts | bad_speculation_from_mispredicts',
    'td_machine_clears':
        'bad_speculation_pipeline_restarts | bad_speculation_from_pipeline_restarts',
    'td_memory_bound': 'backend_bound_memory | backend_bound_by_memory',
    'td_core_bound': 'backend_bound_cpu | backend_bound_by_cpu',
    'td_heavy_ops': 'retiring_microcode | retiring_from_microcode',
    'td_light_ops': 'retiring_fastpath | retiring_from_fastpath',
}
ARM = {
    'td_retiring': 'retiring / 100 | retired_fraction / 100',
    'td_bad_spec': 'bad_speculation / 100 | slots_lost_misspeculation_fraction / 100',
    'td_fe_bound': 'frontend_bound / 100', 'td_be_bound': 'backend_bound / 100',
    'td_memory_bound': 'backend_bound * backend_mem_bound / 1e4 | backend_memory',
    'td_core_bound': 'backend_bound * backend_core_bound / 1e4 | backend_core',
    'td_fetch_memory': 'frontend_bound * frontend_mem_bound / 1e4',
    'td_fetch_core': 'frontend_bound * frontend_core_bound / 1e4',
    'td_mispredicts': 'branch_mispredict / 100', 'td_machine_clears': 'other_miss_pred / 100',
}

# Cores for which perf has events but no formulas take those of the same design.
SAME_DESIGN = {
    ('arrowlake', 'cpu_lowpower'): ('meteorlake', 'cpu_atom'),
    ('clearwaterforest', ''): ('lunarlake', 'cpu_atom'),
    ('novalake', 'cpu_core'): ('lunarlake', 'cpu_core'),
    ('pantherlake', 'cpu_atom'): ('lunarlake', 'cpu_atom'),
    ('pantherlake', 'cpu_core'): ('lunarlake', 'cpu_core'),
}

# What the vendors say that these are equal to.
EQUAL = {
    'slots': 'topdown.slots_p',
    'topdown-retiring': 'uops_retired.slots',
    'topdown-fe-bound': 'idq_bubbles.core | idq_uops_not_delivered.core',
    'topdown-be-bound': 'topdown.backend_bound_slots',
    'topdown-heavy-ops': 'uops_retired.heavy',
    'topdown-br-mispredict': 'topdown.br_mispredict_slots',
    'topdown-mem-bound': 'topdown.memory_bound_slots',
    'topdown-fetch-lat':
        '8 * idq_bubbles.fetch_latency | 6 * idq_bubbles.cycles_0_uops_deliv.core',
    'stall_slot': 'stall_slot_frontend + stall_slot_backend',
}

RENAMED = {'mem_load_retired.l2_hit': 'mem_load_retired.l2_hit_local'}

# The general counters' parts add up to the slots. The four of the group need not.
BAD_SPEC = ('slots - topdown-retiring - topdown-fe-bound - topdown-be-bound', 'slots / 7')

# caps/slots, which perf's formulas use. AmpereOne's is used by ours too, so any will do.
WIDTHS = {'d40': 8, 'd49': 5, 'd4f': 8, 'd8e': 5, 'd83': 10, 'd84': 10, 'ac3': 4, 'ac4': 4}

MEMORY = {
    'mem_read_bytes':
        '32 * unc_m_rd_data | 64 * unc_mc0_rdcas_count_freerun | 64 * unc_m_cas_count.rd'
        ' | 64 * (unc_m_cas_count_sch0.rd + unc_m_cas_count_sch1.rd)',
    'mem_write_bytes':
        '32 * unc_m_wr_data | 64 * unc_mc0_wrcas_count_freerun | 64 * unc_m_cas_count.wr'
        ' | 64 * (unc_m_cas_count_sch0.wr + unc_m_cas_count_sch1.wr)',
}


def first_of(choices, cpu, value_of):
    """The value of the first of the formulas whose names all exist."""
    for formula in choices.split(' | '):
        try:
            return work_out(formula, cpu, value_of)
        except KeyError:
            pass
    raise KeyError(f'perf has none of: {choices}')


def their_value(perf, word):
    name, *terms = re.sub(r'^\w+@|[@\\]', '', word).lower().split(',')
    if name not in perf.events:
        name = RENAMED.get(name, name)
    if name == '#slots':
        return WIDTHS[perf.cpu[-4:-1]]
    if name == 'topdown-bad-spec':
        return first_of(BAD_SPEC[perf.grouped], perf.cpu, lambda word: their_value(perf, word))
    if name in EQUAL:
        return first_of(EQUAL[name], perf.cpu, lambda word: their_value(perf, word))
    if name in perf.metrics:
        return work_out(perf.metrics[name], perf.cpu, lambda word: their_value(perf, word))
    if re.fullmatch('r[0-9a-f]+', name):
        return perf.count(int(name[1:], 16))
    return perf.count(with_terms(perf.raw(name), terms), number(perf.events[name], 'MSRValue'))


def with_terms(config, terms):
    for key, _, value in (term.partition('=') for term in terms):
        config = config & ~(0xff << TERMS[key] if value else 0) | int(value or '1', 0) << TERMS[key]
    return config


class Absent(Exception):
    pass


def our_value(perf, ours, word):
    if word in ours:
        return work_out(ours[word], perf.own_cpu, lambda word: our_value(perf, ours, word))
    if word == '#topdown_group':
        return perf.grouped
    if re.fullmatch('r[0-9a-f]+', word):
        return perf.count(int(word[1:], 16))
    if word.startswith('armv*/event='):
        return perf.count(int(word[12:-1], 16))
    if word.startswith('cpu*/'):
        terms, _, extra = word[5:-1].partition(',frontend=')
        return perf.count(with_terms(0, terms.split(',')), int(extra, 0))
    if word == 'instructions':
        return their_value(perf, 'inst_retired' if perf.cpu[:2] == '0x' else 'ex_ret_instr')
    if word.startswith('td_'):
        raise Absent
    return their_value(perf, word.removeprefix('armv*/').rstrip('/'))


def compare_topdown(perf, ours):
    theirs = {'G': INTEL, 'A': AMD, '0': ARM}[perf.cpu[0]]
    if perf.folder in ('elkhartlake', 'snowridgex'):
        theirs = TREMONT
    if (perf.folder, perf.core_type) in SAME_DESIGN:
        perf.metrics = perf.read(*SAME_DESIGN[perf.folder, perf.core_type])[1]
    if (perf.folder, perf.core_type) == ('novalake', 'cpu_atom'):
        theirs = ARCTIC_WOLF
    compared = set()
    for name in ours:
        for perf.grouped in (0, 1) if not re.search('_(slots|scale|share)$', name) else ():
            try:
                got = our_value(perf, ours, name)
            except Absent:
                continue
            got /= our_value(perf, ours, 'td_slots')
            want = first_of(theirs[name], perf.cpu, lambda word: their_value(perf, word))
            assert math.isclose(got, want), f'{name} is {got}, not {want}'
            compared.add(name)
    assert compared >= set(TREMONT), 'level 1 is not complete'


def compare_level3(perf, own, section):
    """Level 1 has its own check, so that retiring is the same made-up share on both sides."""
    ours = {name: other.keys['expr'] for name, other in own.items()}
    ours['td_retiring'] = 'td_slots / 3'
    if (perf.folder, perf.core_type) in SAME_DESIGN:
        perf.metrics = perf.read(*SAME_DESIGN[perf.folder, perf.core_type])[1]
    perf.metrics = perf.metrics | {'tma_retiring': '1 / 3'}
    if any(other.path.name in BY_NAME for other in own.values()):
        ours['td_slots'] = '4 * r3c'
    whole = {'cycles': 'td_cycles', 'slots': 'td_slots', None: '1'}[section.keys.get('unit')]
    for perf.seed in range(1, 9) if ' if ' in section.keys['expr'] else (1,):
        got = work_out(f'{section.name} / {whole}', perf.own_cpu,
                       lambda word: our_value(perf, ours, word))
        want = first_of(level3.their_formula(perf, section.name), perf.cpu,
                        lambda word: their_value(perf, word))
        assert math.isclose(got, want), f'{section.name} is {got}, not {want}'


def compare_sample(perf, section):
    operands = OPERAND.findall(section.keys['expr'])
    for word in OPERAND.findall(section.keys['sample'].partition('#')[0]):
        assert word in operands or our_value(perf, {}, word) == first_of(
            level3.SAMPLES[section.name], perf.cpu, lambda word: their_value(perf, word)
        ), f'{section.name} samples {word}'


def compare_thresholds(perf, own):
    names = INTEL | level3.INTEL
    for part in own.keys() & names.keys():
        share = own.get(part + '_share')
        theirs = [perf.thresholds[name] for name in names[part].split(' | ')
                  if name in perf.thresholds]
        if share and theirs:
            got, want = level3.own_limit(share.keys['threshold']), level3.own_limit(theirs[0])
            assert math.isclose(got, 100 * want), f'{part} is flagged above {got}%'


def uncore_count(**terms):
    return count(tuple(sorted((key, value) for key, value in terms.items() if value)))


def terms_count(terms):
    pairs = (term.split('=') for term in terms.split(','))
    return uncore_count(**{key: int(value, 0) for key, value in pairs})


def perf_uncore_count(perf, name):
    entry = perf.events[name]
    return uncore_count(event=number(entry, 'EventCode'), umask=number(entry, 'UMask'),
                        rdwrmask=number(entry, 'RdWrMask'), config=number(entry, 'ConfigCode'))


def intel_driver(perf):
    """The name under which intel_uncore sets this model up."""
    _, series, model, _ = perf.cpu.split('-')
    family = perf.source('arch/x86/include/asm/intel-family.h')
    name = re.search(rf'define (\w+)\s+IFM\({series}, 0x0?{model}\)', family)[1]
    found = re.search(rf'\({name},\s+&(\w+)_uncore_init',
                      perf.source('arch/x86/events/intel/uncore.c'))
    assert found, 'intel_uncore does not know this model'
    return found[1]


def their_bytes(perf, section):
    reads = section.name.startswith('mem_read_')
    channel = section.name.partition('_ch')[2]
    pmu = section.keys['pmu']
    formula = MEMORY.get(section.name)

    if pmu.startswith('uncore_imc') and intel_driver(perf) in 'snb ivb hsw bdw skl icl rkl':
        event = re.search(rf'DESC\(data_{"reads" if reads else "writes"}, +"(.*)"',
                          perf.source('arch/x86/events/intel/uncore_snb.c'))
        return 64 * terms_count(event[1])
    if pmu == 'nvidia_scf_pmu':
        name, size = ('cmem_rd_data', 32) if reads else ('cmem_wr_total_bytes', 1)
        code = re.search(rf'\({name},\s+(\w+)',
                         perf.source('drivers/perf/arm_cspmu/nvidia_cspmu.c'))
        return size * terms_count(f'event={code[1]}')
    if pmu == 'arm_cmn':
        driver = perf.source('drivers/perf/arm-cmn.c')
        assert 'HNF(CMN_ANY, mc_reqs,' in driver and 'HNS_SNH(CMN_ANY, mc_reqs_local,' in driver
        return 64 * count('hns_mc_reqs_local_all' if 'd4f' in perf.cpu else 'hnf_mc_reqs')
    if pmu == 'ali_drw':
        perf.events = perf.read('thead/yitian710/sys', '')[0]
        formula = '64 * hif_rd' if reads else '64 * (hif_wr + hif_rmw)'
    elif pmu == 'amd_umc':
        formula = '64 * umc_cas_cmd.' + ('rd' if reads else 'wr')
    elif pmu == 'amd_df' and section.name == 'mem_bytes':
        formula = f'64 * ({perf.metrics["nps1_die_to_dram"]})'
    elif section.name.startswith('mem_bandwidth_ch'):
        formula = f'64 * dram_channel_data_controller_{channel} / 1e6'
    elif pmu == 'amd_df':
        # perf takes models D0 to D7 for Zen 6, and the kernel for Zen 5.
        perf.events = perf.read('amdzen5', '')[0]
        formula = ' + '.join(
            f'64 * local_or_remote_socket_{"read" if reads else "write"}_data_beats_dram_{n}'
            + (' / 1e6' if channel else '') for n in ([channel] if channel else range(12)))
    return first_of(formula, perf.cpu, lambda name: perf_uncore_count(perf, name))


def compare_memory(perf, section):
    def value_of(word):
        if word == 'duration_time':
            return 1
        pmu, terms, _ = word.split('/')
        assert pmu == section.keys['pmu']
        return terms_count(terms) if '=' in terms else count(terms)

    got, want = work_out(section.keys['expr'], perf.cpu, value_of), their_bytes(perf, section)
    assert math.isclose(got, want), f'{section.name} is {got}, not {want}'


def compare_nest(perf, section):
    """perf reads the same firmware counts through hv_24x7, and gives their size to two digits."""
    kind = '128B_RD' if section.name.startswith('mem_read_') else '64B_WR'
    channel = section.name.partition('_ch')[2] or '.'
    want = sum(
        float(entry['ScaleUnit'][:-2]) * count(name) * (1e6 if channel == '.' else 1)
        for entry in entries(perf.arch / perf.folder)
        for name in re.findall(rf'^\(hv_24x7@(PM_MCS_{kind}_DATA_BLOCKS_MC{channel}_\w+)[^+]*$',
                               entry.get('MetricExpr', '')))
    got = work_out(section.keys['expr'], perf.cpu,
                   lambda word: count(word.split('/')[1]) if '/' in word else 1)
    assert math.isclose(got, want, rel_tol=0.01), f'{section.name} is {got}, not {want}'


def compare_names(perf, section):
    names = dict(re.findall(r'\br([0-9a-f]+) +([a-z_]+\.[\w.]+)', section.path.read_text()))
    for code in re.findall(r'\br([0-9a-f]+)\b', section.keys['expr']):
        ours = int(code, 16) & ~ANY_THREAD
        name = names.get(f'{ours:x}') or names[code]
        assert ours == perf.raw(name.replace('.thread', '.thread_p')), f'r{code} is not {name}'


def is_level3(section):
    return section.path.stem.endswith(('-level3', '-evidence', '-thresholds'))


def deeper_checks(cpu, core_type, sections):
    """A later file's section takes the place of an earlier one's. In one file, the first holds."""
    own = {}
    for section in sections:
        if section.name not in own or own[section.name].path != section.path:
            own[section.name] = section
    for name, section in own.items():
        if name == 'td_vendor_thresholds':
            yield section.path, cpu, core_type, compare_thresholds, own
        elif is_level3(section) and not name.endswith(('_share', 'td_cycles')):
            yield section.path, cpu, core_type, compare_level3, own, section
        if name.startswith('td_') and 'sample' in section.keys:
            yield section.path, cpu, core_type, compare_sample, section


def checks(sections):
    """Each is a file, a CPU, and a function with its arguments."""
    for cpu in shipped.all_cpus(sections):
        for core_type in '', 'cpu_core', 'cpu_atom', 'cpu_lowpower':
            own = [section for section in sections if section.is_for(cpu, core_type)]
            ours, files = {}, {}
            yield from deeper_checks(cpu, core_type, own)
            for section in own:
                if is_level3(section):
                    continue
                if section.path.name in BY_NAME:
                    yield section.path, cpu, '', compare_names, section
                elif section.keys.get('pmu', '').startswith('nest_'):
                    yield section.path, cpu, '', compare_nest, section
                elif section.name.startswith('td_') and files.get(section.name) != section.path:
                    ours[section.name], files[section.name] = section.keys['expr'], section.path
                elif section.name.startswith('task_') and section.cpus():
                    yield section.path, cpu, core_type, compare_task_dram, section
                elif section.name.startswith('mem_') and section.cpus():
                    yield section.path, cpu, '', compare_memory, section
            if 'td_slots' in ours:
                yield files['td_slots'], cpu, core_type, compare_topdown, ours


def main(linux):
    # tests/outside compares the module's own events with libpfm4's. memory.ini names no event.
    sections = [section for section in shipped.sections()
                if section.keys.get('pmu') != 'nhm_uncore' and section.path.name != 'memory.ini']
    failures, compared = collections.defaultdict(list), collections.defaultdict(set)
    perf_for = functools.cache(functools.partial(Perf, linux))
    for path, cpu, core_type, compare, *arguments in checks(sections):
        compared[path].add((cpu, core_type))
        try:
            compare(copy.copy(perf_for(cpu, core_type)), *arguments)
        except (AssertionError, LookupError) as error:
            failures[path].append(f'{cpu} {core_type}: {error!r}')

    for path in sorted({section.path for section in sections if section.cpus()
                        and (section.name.startswith(('td_', 'mem_', 'task_'))
                             or is_level3(section))}):
        print(*failures[path], f'{path.name}: {len(compared[path])} models or types', sep='\n')
        verdict = 'FAIL' if failures[path] or not compared[path] else 'PASS'
        print(verdict, f'{path.parent.name}/{path.name} agrees with its sources')


if __name__ == '__main__':
    main(sys.argv[1])
