# SPDX-License-Identifier: GPL-2.0
"""Level 3, its evidence, the events to sample and the thresholds, against perf's files."""
import re

from perf_files import Perf

# Each is a share of the cycles, or of the slots if that is our unit. The first that exists counts.
INTEL = {
    'td_l1_bound': 'tma_l1_bound', 'td_l2_bound': 'tma_l2_bound', 'td_l3_bound': 'tma_l3_bound',
    'td_dram_bound': 'tma_dram_bound | tma_l3_miss_bound', 'td_store_bound': 'tma_store_bound',
    'td_divider': 'tma_divider', 'td_ports': 'tma_ports_utilization',
    'td_idle_ports': 'tma_ports_utilized_0', 'td_serializing': 'tma_serializing_operation',
    'td_icache_misses': 'tma_icache_misses', 'td_itlb_misses': 'tma_itlb_misses',
    'td_resteers': 'tma_branch_resteers | tma_branch_resteer',
    'td_branch_detect': 'tma_branch_detect', 'td_dsb_switches': 'tma_dsb_switches',
    'td_mem_scheduler': 'tma_mem_scheduler', 'td_non_mem_scheduler': 'tma_non_mem_scheduler',
    'td_registers': 'tma_register', 'td_reorder_buffer': 'tma_reorder_buffer',
    'td_scoreboard': 'tma_serialization',
}


def of_cycles(end: str, *shares: str) -> str:
    """Arm gives each node in percent of its parent."""
    return f'stall_{end} / cpu_cycles' + ''.join(f' * {end}_{name}_bound / 100' for name in shares)


NEOVERSE = {
    'td_l2_bound': of_cycles('backend', 'mem', 'mem_cache', 'cache_l1d'),
    'td_l2_miss_bound': of_cycles('backend', 'mem', 'mem_cache', 'cache_l2d'),
    'td_dtlb_bound': of_cycles('backend', 'mem', 'mem_tlb'),
    'td_store_bound': of_cycles('backend', 'mem', 'mem_store'),
    'td_rename_bound': of_cycles('backend', 'core', 'core_rename'),
    'td_icache_misses': of_cycles('frontend', 'mem', 'mem_cache'),
    'td_itlb_misses': of_cycles('frontend', 'mem', 'mem_tlb'),
    'td_resteers': of_cycles('frontend', 'core', 'core_flush'),
}
AMPERE = {
    'td_cache_bound': 'd_cache_miss_rate', 'td_l2_miss_bound': 'd_cache_l2_miss_rate',
    'td_dtlb_bound': 'd_tlb_miss_rate', 'td_icache_misses': 'i_cache_miss_rate',
    'td_itlb_misses': 'i_tlb_miss_rate',
}
ARM_EVIDENCE = {
    'l1d_misses_pki': 'l1d_cache_mpki', 'l2_misses_pki': 'l2_cache_mpki',
    'llc_read_misses_pki': 'll_cache_read_mpki', 'dtlb_walks_pki': 'dtlb_mpki',
    'icache_misses_pki': 'l1i_cache_mpki', 'itlb_walks_pki': 'itlb_mpki',
    'mispredicts_pki': 'branch_mpki',
}

# perf has no such metrics for all of Zen, so these are the events.
FILLS = 'ls_dmnd_fills_from_sys'
AMD_EVIDENCE = {
    'l2_fills_pki': f'{FILLS}.local_l2', 'l3_fills_pki': f'{FILLS}.local_ccx',
    'remote_cache_fills_pki': f'{FILLS}.near_cache, {FILLS}.far_cache',
    'dram_fills_pki': f'{FILLS}.dram_io_near, {FILLS}.dram_io_far',
    'dtlb_walks_pki': 'ls_l1_d_tlb_miss.all_l2_miss | ls_l1_d_tlb_miss.l2_miss_all',
    'divisions_pki': 'ex_div_count', 'icache_misses_pki': 'ic_cache_fill_l2 + ic_cache_fill_sys',
    'itlb_walks_pki': 'bp_l1_tlb_miss_l2_tlb_miss.all', 'mispredicts_pki': 'ex_ret_brn_misp',
}

# What a part's key "sample" may name, where that is no event of its own formula.
SAMPLES = {
    'td_l2_bound': 'mem_load_retired.l2_hit', 'td_l3_bound': 'mem_load_retired.l3_hit',
    'td_dram_bound': 'mem_load_retired.l3_miss', 'td_bad_spec': 'br_mis_pred',
    'td_mispredicts': 'br_misp_retired.all_branches',
    'td_resteers': 'br_misp_retired.all_branches | br_mis_pred_retired',
}


def their_formula(perf: Perf, name: str) -> str:
    if perf.cpu.startswith('GenuineIntel'):
        return INTEL[name]
    if perf.folder.startswith('ampere'):
        return AMPERE[name] + (' / 100' if perf.folder.endswith('one') else '')
    if name in NEOVERSE:
        return NEOVERSE[name]
    if perf.cpu.startswith('0x'):
        return ARM_EVIDENCE[name]
    return ' | '.join(f'1000 * ({with_joined_umasks(perf, events)}) / ex_ret_instr'
                      for events in AMD_EVIDENCE[name].split(' | '))


def with_joined_umasks(perf: Perf, events: str) -> str:
    """Two events with a comma between them are one counter with both umasks."""
    first, _, second = events.partition(', ')
    return f'r{perf.raw(first) | perf.raw(second):x}' if second else events


def own_limit(threshold: str) -> float:
    """The first comparison of a threshold is the part's own."""
    return float(re.match(r'\w+ > ([\d.]+)', threshold)[1])
