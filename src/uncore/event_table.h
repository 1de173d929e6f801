/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The named events of the Nehalem and Westmere uncore, one row for each name
 * that sysfs shows. The module and the nhm-uncore command both expand this
 * list, so it has no include guard and includes nothing. Define
 *
 *	NHM_EVENT(name, event, umask, models, extra, description)
 *
 * before including it. models is NHM (0x1A, 0x1E, 0x1F), WSM (0x25, 0x2C) or
 * BOTH; extra holds further perf terms, each with a leading comma. "Cycles"
 * are those of the uncore clock.
 *
 * The encodings are those of the Intel SDM vol. 3 (325384-059), tables 19-18
 * and 19-20, and of D. Levinthal's "Performance Analysis Guide for Intel Core
 * i7 Processor and Intel Xeon 5500 processors". docs/events.md lists the places
 * where the sources disagree.
 */

/* The fixed counter */
NHM_EVENT(clockticks, 0xff, 0x00, BOTH, "",
	  "Uncore clock cycles")
NHM_EVENT(unc_cpu_clk, 0xff, 0x00, BOTH, "",
	  "Uncore clock cycles (another name for clockticks)")
NHM_EVENT(clk_unhalted, 0xff, 0x00, BOTH, "",
	  "Uncore clock cycles (Intel's name for clockticks)")

/* Global queue (GQ): requests of the cores and snoops, on their way to the L3 */
NHM_EVENT(gq_cycles_full_read_tracker, 0x00, 0x01, BOTH, "",
	  "Cycles with the global queue's read tracker full")
NHM_EVENT(gq_cycles_full_write_tracker, 0x00, 0x02, BOTH, "",
	  "Cycles with the global queue's write tracker full")
NHM_EVENT(gq_cycles_full_peer_probe_tracker, 0x00, 0x04, BOTH, "",
	  "Cycles with the global queue's peer probe tracker full")
NHM_EVENT(gq_cycles_not_empty_read_tracker, 0x01, 0x01, BOTH, "",
	  "Cycles with at least one entry in the global queue's read tracker")
NHM_EVENT(gq_cycles_not_empty_write_tracker, 0x01, 0x02, BOTH, "",
	  "Cycles with at least one entry in the global queue's write tracker")
NHM_EVENT(gq_cycles_not_empty_peer_probe_tracker, 0x01, 0x04, BOTH, "",
	  "Cycles with at least one entry in the global queue's peer probe tracker")
NHM_EVENT(gq_occupancy_read_tracker, 0x02, 0x01, BOTH, ",occ_reset=1",
	  "Entries in the global queue's read tracker, added up each cycle")
NHM_EVENT(gq_tracker_occup_rt_llc_miss, 0x02, 0x02, NHM, ",occ_reset=1",
	  "Reads waiting for an L3 miss to be filled, added up each cycle")
NHM_EVENT(gq_tracker_occup_rt_llc_miss_busy, 0x02, 0x02, NHM, ",cmask=1,occ_reset=1",
	  "Cycles with at least one read waiting for an L3 miss to be filled")
NHM_EVENT(gq_tracker_occup_rt_llc_miss_full, 0x02, 0x02, NHM, ",cmask=32,occ_reset=1",
	  "Cycles with 32 (a full tracker) reads waiting for an L3 miss to be filled")
NHM_EVENT(gq_tracker_occup_rt_to_llc_resp, 0x02, 0x04, NHM, ",occ_reset=1",
	  "Reads waiting for their L3 lookup, added up each cycle")
NHM_EVENT(gq_tracker_occup_rt_to_llc_resp_busy, 0x02, 0x04, NHM, ",cmask=1,occ_reset=1",
	  "Cycles with at least one read waiting for its L3 lookup")
NHM_EVENT(gq_tracker_occup_rt_to_llc_resp_full, 0x02, 0x04, NHM, ",cmask=32,occ_reset=1",
	  "Cycles with 32 (a full tracker) reads waiting for their L3 lookup")
NHM_EVENT(gq_tracker_occup_rt_to_rtid_acquired, 0x02, 0x08, NHM, ",occ_reset=1",
	  "L3 read misses waiting for a transaction id, added up each cycle")
NHM_EVENT(gq_tracker_occup_rt_to_rtid_acquired_busy, 0x02, 0x08, NHM, ",cmask=1,occ_reset=1",
	  "Cycles with at least one L3 read miss waiting for a transaction id")
NHM_EVENT(gq_tracker_occup_rt_to_rtid_acquired_full, 0x02, 0x08, NHM, ",cmask=32,occ_reset=1",
	  "Cycles with 32 (a full tracker) L3 read misses waiting for a transaction id")
NHM_EVENT(gq_tracker_occup_wt_to_rtid_acquired, 0x02, 0x10, NHM, ",occ_reset=1",
	  "Writes waiting for a transaction id, added up each cycle")
NHM_EVENT(gq_tracker_occup_wt, 0x02, 0x20, NHM, ",occ_reset=1",
	  "Entries in the global queue's write tracker, added up each cycle")
NHM_EVENT(gq_tracker_occup_ppt, 0x02, 0x40, NHM, ",occ_reset=1",
	  "Entries in the global queue's peer probe tracker, added up each cycle")
NHM_EVENT(gq_alloc_read_tracker, 0x03, 0x01, BOTH, "",
	  "Entries allocated in the global queue's read tracker")
NHM_EVENT(gq_alloc_rt_l3_miss, 0x03, 0x02, BOTH, "",
	  "Read tracker entries that missed the L3")
NHM_EVENT(gq_alloc_rt_to_l3_resp, 0x03, 0x04, BOTH, "",
	  "Read tracker entries that looked up the L3, hit or miss")
NHM_EVENT(gq_alloc_rt_to_rtid_acquired, 0x03, 0x08, BOTH, "",
	  "Read tracker entries that missed the L3 and asked for a transaction id")
NHM_EVENT(gq_alloc_wt_to_rtid_acquired, 0x03, 0x10, BOTH, "",
	  "Write tracker entries that asked for a transaction id")
NHM_EVENT(gq_alloc_write_tracker, 0x03, 0x20, BOTH, "",
	  "Entries allocated in the global queue's write tracker")
NHM_EVENT(gq_alloc_peer_probe_tracker, 0x03, 0x40, BOTH, "",
	  "Entries allocated in the global queue's peer probe tracker")
NHM_EVENT(gq_data_from_qpi, 0x04, 0x01, BOTH, "",
	  "Cycles in which the global queue takes data from QPI (8 or 16 bytes each)")
NHM_EVENT(gq_data_from_qmc, 0x04, 0x02, BOTH, "",
	  "Cycles in which the global queue takes data from the memory controller")
NHM_EVENT(gq_data_from_l3, 0x04, 0x04, BOTH, "",
	  "Cycles in which the global queue takes data from the L3")
NHM_EVENT(gq_data_from_cores_02, 0x04, 0x08, BOTH, "",
	  "Cycles in which the global queue takes data from cores 0 and 2")
NHM_EVENT(gq_data_from_cores_13, 0x04, 0x10, BOTH, "",
	  "Cycles in which the global queue takes data from cores 1 and 3")
NHM_EVENT(gq_data_to_qpi_qmc, 0x05, 0x01, BOTH, "",
	  "Cycles in which the global queue sends data to QPI or the memory controller")
NHM_EVENT(gq_data_to_l3, 0x05, 0x02, BOTH, "",
	  "Cycles in which the global queue sends data to the L3")
NHM_EVENT(gq_data_to_cores, 0x05, 0x04, BOTH, "",
	  "Cycles in which the global queue sends data to the cores")

/* Snoop responses */
NHM_EVENT(snp_resp_to_local_home_i_state, 0x06, 0x01, BOTH, "",
	  "Snoop responses to the local home: line not in the L3")
NHM_EVENT(snp_resp_to_local_home_s_state, 0x06, 0x02, BOTH, "",
	  "Snoop responses to the local home: line held as Shared")
NHM_EVENT(snp_resp_to_local_home_fwd_s_state, 0x06, 0x04, BOTH, "",
	  "Snoop responses to the local home: line forwarded, kept as Shared")
NHM_EVENT(snp_resp_to_local_home_fwd_i_state, 0x06, 0x08, BOTH, "",
	  "Snoop responses to the local home: line forwarded and invalidated")
NHM_EVENT(snp_resp_to_local_home_conflict, 0x06, 0x10, BOTH, "",
	  "Snoop responses to the local home: conflict")
NHM_EVENT(snp_resp_to_local_home_hit, 0x06, 0x1a, NHM, "",
	  "Snoop responses to the local home: clean hit (doubtful umask)")
NHM_EVENT(snp_resp_to_local_home_wb, 0x06, 0x20, BOTH, "",
	  "Snoop responses to the local home: modified line written back")
NHM_EVENT(snp_resp_to_local_home_hitm, 0x06, 0x24, NHM, "",
	  "Snoop responses to the local home: modified hit (doubtful umask)")
NHM_EVENT(snp_resp_to_remote_home_i_state, 0x07, 0x01, BOTH, "",
	  "Snoop responses to a remote home: line not in the L3")
NHM_EVENT(snp_resp_to_remote_home_s_state, 0x07, 0x02, BOTH, "",
	  "Snoop responses to a remote home: line held as Shared")
NHM_EVENT(snp_resp_to_remote_home_fwd_s_state, 0x07, 0x04, BOTH, "",
	  "Snoop responses to a remote home: line forwarded, kept as Shared")
NHM_EVENT(snp_resp_to_remote_home_fwd_i_state, 0x07, 0x08, BOTH, "",
	  "Snoop responses to a remote home: line forwarded and invalidated")
NHM_EVENT(snp_resp_to_remote_home_conflict, 0x07, 0x10, BOTH, "",
	  "Snoop responses to a remote home: conflict")
NHM_EVENT(snp_resp_to_remote_home_hit, 0x07, 0x1a, NHM, "",
	  "Snoop responses to a remote home: clean hit (doubtful umask)")
NHM_EVENT(snp_resp_to_remote_home_wb, 0x07, 0x20, BOTH, "",
	  "Snoop responses to a remote home: modified line written back")
NHM_EVENT(snp_resp_to_remote_home_hitm, 0x07, 0x24, BOTH, "",
	  "Snoop responses to a remote home: modified hit (doubtful umask)")

/* Last-level cache */
NHM_EVENT(l3_hits_read, 0x08, 0x01, BOTH, "",
	  "Code reads, data reads and ownership requests of this socket's cores that hit the L3")
NHM_EVENT(l3_hits_write, 0x08, 0x02, BOTH, "",
	  "Writebacks from this socket's cores that hit the L3")
NHM_EVENT(l3_hits_any, 0x08, 0x03, BOTH, "",
	  "Reads and writebacks of this socket's cores that hit the L3")
NHM_EVENT(l3_hits_probe, 0x08, 0x04, BOTH, "",
	  "Snoops from the other socket or the I/O hub that hit the L3")
NHM_EVENT(l3_miss_read, 0x09, 0x01, BOTH, "",
	  "Code reads, data reads and ownership requests of this socket's cores that miss the L3")
NHM_EVENT(l3_miss_write, 0x09, 0x02, BOTH, "",
	  "Writebacks from this socket's cores that miss the L3 (expect 0)")
NHM_EVENT(l3_miss_any, 0x09, 0x03, BOTH, "",
	  "Reads and writebacks of this socket's cores that miss the L3")
NHM_EVENT(l3_miss_probe, 0x09, 0x04, BOTH, "",
	  "Snoops from the other socket or the I/O hub that miss the L3")
NHM_EVENT(l3_lines_in_m_state, 0x0a, 0x01, BOTH, "",
	  "Lines brought into the L3 in the Modified state")
NHM_EVENT(l3_lines_in_e_state, 0x0a, 0x02, BOTH, "",
	  "Lines brought into the L3 in the Exclusive state")
NHM_EVENT(l3_lines_in_s_state, 0x0a, 0x04, BOTH, "",
	  "Lines brought into the L3 in the Shared state")
NHM_EVENT(l3_lines_in_f_state, 0x0a, 0x08, BOTH, "",
	  "Lines brought into the L3 in the Forward state")
NHM_EVENT(l3_lines_in_any, 0x0a, 0x0f, BOTH, "",
	  "Lines brought into the L3, in any state")
NHM_EVENT(l3_lines_out_m_state, 0x0b, 0x01, BOTH, "",
	  "Lines evicted from the L3 in the Modified state")
NHM_EVENT(l3_lines_out_e_state, 0x0b, 0x02, BOTH, "",
	  "Lines evicted from the L3 in the Exclusive state")
NHM_EVENT(l3_lines_out_s_state, 0x0b, 0x04, BOTH, "",
	  "Lines evicted from the L3 in the Shared state")
NHM_EVENT(l3_lines_out_i_state, 0x0b, 0x08, BOTH, "",
	  "Lines evicted from the L3 in the Invalid state")
NHM_EVENT(l3_lines_out_f_state, 0x0b, 0x10, BOTH, "",
	  "Lines evicted from the L3 in the Forward state")
NHM_EVENT(l3_lines_out_any, 0x0b, 0x1f, BOTH, "",
	  "Lines evicted from the L3, in any state")

/* Incoming snoops */
NHM_EVENT(gq_snoop_goto_s, 0x0c, 0x01, BOTH, "",
	  "Remote snoops that ask for a line to become Shared")
NHM_EVENT(gq_snoop_goto_i, 0x0c, 0x02, BOTH, "",
	  "Remote snoops that ask for a line to become Invalid")
NHM_EVENT(gq_snoop_goto_s_hit_e, 0x0c, 0x04, BOTH, ",mesf=0x02",
	  "Remote snoops that ask for a line to become Shared and find it Exclusive")
NHM_EVENT(gq_snoop_goto_s_hit_f, 0x0c, 0x04, BOTH, ",mesf=0x08",
	  "Remote snoops that ask for a line to become Shared and find it Forward")
NHM_EVENT(gq_snoop_goto_s_hit_m, 0x0c, 0x04, BOTH, ",mesf=0x01",
	  "Remote snoops that ask for a line to become Shared and find it Modified")
NHM_EVENT(gq_snoop_goto_s_hit_s, 0x0c, 0x04, BOTH, ",mesf=0x04",
	  "Remote snoops that ask for a line to become Shared and find it Shared")
NHM_EVENT(gq_snoop_goto_i_hit_e, 0x0c, 0x08, BOTH, ",mesf=0x20",
	  "Remote snoops that ask for a line to become Invalid and find it Exclusive")
NHM_EVENT(gq_snoop_goto_i_hit_f, 0x0c, 0x08, BOTH, ",mesf=0x80",
	  "Remote snoops that ask for a line to become Invalid and find it Forward")
NHM_EVENT(gq_snoop_goto_i_hit_m, 0x0c, 0x08, BOTH, ",mesf=0x10",
	  "Remote snoops that ask for a line to become Invalid and find it Modified")
NHM_EVENT(gq_snoop_goto_i_hit_s, 0x0c, 0x08, BOTH, ",mesf=0x40",
	  "Remote snoops that ask for a line to become Invalid and find it Shared")

/* Home logic (QHL): all requests for this socket's memory */
NHM_EVENT(qhl_requests_ioh_reads, 0x20, 0x01, BOTH, "",
	  "Read requests for this socket's memory from the I/O hub")
NHM_EVENT(qhl_requests_ioh_writes, 0x20, 0x02, BOTH, "",
	  "Write requests for this socket's memory from the I/O hub")
NHM_EVENT(qhl_requests_remote_reads, 0x20, 0x04, BOTH, "",
	  "Read requests for this socket's memory from the other socket")
NHM_EVENT(qhl_requests_remote_writes, 0x20, 0x08, BOTH, "",
	  "Write requests for this socket's memory from the other socket")
NHM_EVENT(qhl_requests_local_reads, 0x20, 0x10, BOTH, "",
	  "Read requests for this socket's memory from this socket")
NHM_EVENT(qhl_requests_local_writes, 0x20, 0x20, BOTH, "",
	  "Write requests for this socket's memory from this socket")
NHM_EVENT(qhl_cycles_full_ioh, 0x21, 0x01, BOTH, "",
	  "Cycles with the home logic's I/O hub tracker full")
NHM_EVENT(qhl_cycles_full_remote, 0x21, 0x02, BOTH, "",
	  "Cycles with the home logic's remote tracker full")
NHM_EVENT(qhl_cycles_full_local, 0x21, 0x04, BOTH, "",
	  "Cycles with the home logic's local tracker full")
NHM_EVENT(qhl_cycles_not_empty_ioh, 0x22, 0x01, BOTH, "",
	  "Cycles with at least one entry in the home logic's I/O hub tracker")
NHM_EVENT(qhl_cycles_not_empty_remote, 0x22, 0x02, BOTH, "",
	  "Cycles with at least one entry in the home logic's remote tracker")
NHM_EVENT(qhl_cycles_not_empty_local, 0x22, 0x04, BOTH, "",
	  "Cycles with at least one entry in the home logic's local tracker")
NHM_EVENT(qhl_occupancy_ioh, 0x23, 0x01, BOTH, ",occ_reset=1",
	  "Reads in the home logic's I/O hub tracker, added up each cycle")
NHM_EVENT(qhl_occupancy_remote, 0x23, 0x02, BOTH, ",occ_reset=1",
	  "Reads in the home logic's remote tracker, added up each cycle")
NHM_EVENT(qhl_occupancy_local, 0x23, 0x04, BOTH, ",occ_reset=1",
	  "Reads in the home logic's local tracker, added up each cycle")
NHM_EVENT(qhl_address_conflicts_2way, 0x24, 0x02, BOTH, "",
	  "Home logic address table entries that peaked at two conflicting requests")
NHM_EVENT(qhl_address_conflicts_3way, 0x24, 0x04, BOTH, "",
	  "Home logic address table entries that peaked at three conflicting requests")
NHM_EVENT(qhl_conflict_cycles_ioh, 0x25, 0x01, BOTH, "",
	  "Cycles with an address conflict in the home logic's I/O hub tracker")
NHM_EVENT(qhl_conflict_cycles_remote, 0x25, 0x02, BOTH, "",
	  "Cycles with an address conflict in the home logic's remote tracker")
NHM_EVENT(qhl_conflict_cycles_local, 0x25, 0x04, BOTH, "",
	  "Cycles with an address conflict in the home logic's local tracker")
NHM_EVENT(qhl_to_qmc_bypass, 0x26, 0x01, BOTH, "",
	  "Requests that reach the memory controller by bypassing the home logic")

/* Memory controller (QMC) */
NHM_EVENT(qmc_normal_full_read_ch0, 0x27, 0x01, NHM, "",
	  "Cycles with the normal-priority queue of memory channel 0 full of reads")
NHM_EVENT(qmc_normal_full_read_ch1, 0x27, 0x02, NHM, "",
	  "Cycles with the normal-priority queue of memory channel 1 full of reads")
NHM_EVENT(qmc_normal_full_read_ch2, 0x27, 0x04, NHM, "",
	  "Cycles with the normal-priority queue of memory channel 2 full of reads")
NHM_EVENT(qmc_normal_full_write_ch0, 0x27, 0x08, NHM, "",
	  "Cycles with the normal-priority queue of memory channel 0 full of writes")
NHM_EVENT(qmc_normal_full_write_ch1, 0x27, 0x10, NHM, "",
	  "Cycles with the normal-priority queue of memory channel 1 full of writes")
NHM_EVENT(qmc_normal_full_write_ch2, 0x27, 0x20, NHM, "",
	  "Cycles with the normal-priority queue of memory channel 2 full of writes")
NHM_EVENT(qmc_isoc_full_read_ch0, 0x28, 0x01, BOTH, "",
	  "Cycles with the high-priority queue of memory channel 0 full of isochronous reads")
NHM_EVENT(qmc_isoc_full_read_ch1, 0x28, 0x02, BOTH, "",
	  "Cycles with the high-priority queue of memory channel 1 full of isochronous reads")
NHM_EVENT(qmc_isoc_full_read_ch2, 0x28, 0x04, BOTH, "",
	  "Cycles with the high-priority queue of memory channel 2 full of isochronous reads")
NHM_EVENT(qmc_isoc_full_write_ch0, 0x28, 0x08, BOTH, "",
	  "Cycles with the high-priority queue of memory channel 0 full of isochronous writes")
NHM_EVENT(qmc_isoc_full_write_ch1, 0x28, 0x10, BOTH, "",
	  "Cycles with the high-priority queue of memory channel 1 full of isochronous writes")
NHM_EVENT(qmc_isoc_full_write_ch2, 0x28, 0x20, BOTH, "",
	  "Cycles with the high-priority queue of memory channel 2 full of isochronous writes")
NHM_EVENT(qmc_busy_read_ch0, 0x29, 0x01, BOTH, "",
	  "Cycles with at least one read outstanding on memory channel 0")
NHM_EVENT(qmc_busy_read_ch1, 0x29, 0x02, BOTH, "",
	  "Cycles with at least one read outstanding on memory channel 1")
NHM_EVENT(qmc_busy_read_ch2, 0x29, 0x04, BOTH, "",
	  "Cycles with at least one read outstanding on memory channel 2")
NHM_EVENT(qmc_busy_write_ch0, 0x29, 0x08, BOTH, "",
	  "Cycles with at least one write outstanding on memory channel 0")
NHM_EVENT(qmc_busy_write_ch1, 0x29, 0x10, BOTH, "",
	  "Cycles with at least one write outstanding on memory channel 1")
NHM_EVENT(qmc_busy_write_ch2, 0x29, 0x20, BOTH, "",
	  "Cycles with at least one write outstanding on memory channel 2")
NHM_EVENT(qmc_occupancy_ch0, 0x2a, 0x01, BOTH, ",occ_reset=1",
	  "Normal-priority memory reads outstanding on channel 0, added up each cycle")
NHM_EVENT(qmc_occupancy_ch1, 0x2a, 0x02, BOTH, ",occ_reset=1",
	  "Normal-priority memory reads outstanding on channel 1, added up each cycle")
NHM_EVENT(qmc_occupancy_ch2, 0x2a, 0x04, BOTH, ",occ_reset=1",
	  "Normal-priority memory reads outstanding on channel 2, added up each cycle")
NHM_EVENT(qmc_occupancy_any, 0x2a, 0x07, WSM, ",occ_reset=1",
	  "Normal-priority memory reads outstanding on all channels, added up each cycle")
NHM_EVENT(qmc_issoc_occupancy_ch0, 0x2b, 0x01, BOTH, ",occ_reset=1",
	  "Isochronous memory reads outstanding on channel 0, added up each cycle")
NHM_EVENT(qmc_issoc_occupancy_ch1, 0x2b, 0x02, BOTH, ",occ_reset=1",
	  "Isochronous memory reads outstanding on channel 1, added up each cycle")
NHM_EVENT(qmc_issoc_occupancy_ch2, 0x2b, 0x04, BOTH, ",occ_reset=1",
	  "Isochronous memory reads outstanding on channel 2, added up each cycle")
NHM_EVENT(qmc_issoc_reads_any, 0x2b, 0x07, BOTH, ",occ_reset=1",
	  "Isochronous memory reads outstanding on all channels, added up each cycle")
NHM_EVENT(qmc_normal_reads_ch0, 0x2c, 0x01, BOTH, "",
	  "Normal-priority memory reads on channel 0, 64 bytes each")
NHM_EVENT(qmc_normal_reads_ch1, 0x2c, 0x02, BOTH, "",
	  "Normal-priority memory reads on channel 1, 64 bytes each")
NHM_EVENT(qmc_normal_reads_ch2, 0x2c, 0x04, BOTH, "",
	  "Normal-priority memory reads on channel 2, 64 bytes each")
NHM_EVENT(qmc_normal_reads_any, 0x2c, 0x07, BOTH, "",
	  "Normal-priority memory reads on all channels, 64 bytes each")
NHM_EVENT(qmc_high_priority_reads_ch0, 0x2d, 0x01, BOTH, "",
	  "High-priority isochronous memory reads on channel 0")
NHM_EVENT(qmc_high_priority_reads_ch1, 0x2d, 0x02, BOTH, "",
	  "High-priority isochronous memory reads on channel 1")
NHM_EVENT(qmc_high_priority_reads_ch2, 0x2d, 0x04, BOTH, "",
	  "High-priority isochronous memory reads on channel 2")
NHM_EVENT(qmc_high_priority_reads_any, 0x2d, 0x07, BOTH, "",
	  "High-priority isochronous memory reads on all channels")
NHM_EVENT(qmc_critical_priority_reads_ch0, 0x2e, 0x01, BOTH, "",
	  "Critical-priority isochronous memory reads on channel 0")
NHM_EVENT(qmc_critical_priority_reads_ch1, 0x2e, 0x02, BOTH, "",
	  "Critical-priority isochronous memory reads on channel 1")
NHM_EVENT(qmc_critical_priority_reads_ch2, 0x2e, 0x04, BOTH, "",
	  "Critical-priority isochronous memory reads on channel 2")
NHM_EVENT(qmc_critical_priority_reads_any, 0x2e, 0x07, BOTH, "",
	  "Critical-priority isochronous memory reads on all channels")
NHM_EVENT(qmc_writes_full_ch0, 0x2f, 0x01, BOTH, "",
	  "Memory writes of a whole line on channel 0, 64 bytes each")
NHM_EVENT(qmc_writes_full_ch1, 0x2f, 0x02, BOTH, "",
	  "Memory writes of a whole line on channel 1, 64 bytes each")
NHM_EVENT(qmc_writes_full_ch2, 0x2f, 0x04, BOTH, "",
	  "Memory writes of a whole line on channel 2, 64 bytes each")
NHM_EVENT(qmc_writes_full_any, 0x2f, 0x07, BOTH, "",
	  "Memory writes of a whole line on all channels, 64 bytes each")
NHM_EVENT(qmc_writes_partial_ch0, 0x2f, 0x08, BOTH, "",
	  "Memory writes of part of a line on channel 0")
NHM_EVENT(qmc_writes_partial_ch1, 0x2f, 0x10, BOTH, "",
	  "Memory writes of part of a line on channel 1")
NHM_EVENT(qmc_writes_partial_ch2, 0x2f, 0x20, BOTH, "",
	  "Memory writes of part of a line on channel 2")
NHM_EVENT(qmc_writes_partial_any, 0x2f, 0x38, BOTH, "",
	  "Memory writes of part of a line on all channels")
NHM_EVENT(qmc_cancel_ch0, 0x30, 0x01, BOTH, "",
	  "Memory requests cancelled on channel 0")
NHM_EVENT(qmc_cancel_ch1, 0x30, 0x02, BOTH, "",
	  "Memory requests cancelled on channel 1")
NHM_EVENT(qmc_cancel_ch2, 0x30, 0x04, BOTH, "",
	  "Memory requests cancelled on channel 2")
NHM_EVENT(qmc_cancel_any, 0x30, 0x07, BOTH, "",
	  "Memory requests cancelled on all channels")
NHM_EVENT(qmc_priority_updates_ch0, 0x31, 0x01, BOTH, "",
	  "Memory requests on channel 0 given the priority of a matching isochronous one")
NHM_EVENT(qmc_priority_updates_ch1, 0x31, 0x02, BOTH, "",
	  "Memory requests on channel 1 given the priority of a matching isochronous one")
NHM_EVENT(qmc_priority_updates_ch2, 0x31, 0x04, BOTH, "",
	  "Memory requests on channel 2 given the priority of a matching isochronous one")
NHM_EVENT(qmc_priority_updates_any, 0x31, 0x07, BOTH, "",
	  "Memory requests on all channels given the priority of a matching isochronous one")
NHM_EVENT(imc_retry_ch0, 0x32, 0x01, WSM, "",
	  "DRAM retries on channel 0, which happen only in a RAS mode")
NHM_EVENT(imc_retry_ch1, 0x32, 0x02, WSM, "",
	  "DRAM retries on channel 1, which happen only in a RAS mode")
NHM_EVENT(imc_retry_ch2, 0x32, 0x04, WSM, "",
	  "DRAM retries on channel 2, which happen only in a RAS mode")
NHM_EVENT(imc_retry_any, 0x32, 0x07, WSM, "",
	  "DRAM retries on all channels, which happen only in a RAS mode")

/* Home logic conflicts */
NHM_EVENT(qhl_frc_ack_cnflts_ioh, 0x33, 0x01, WSM, "",
	  "Force-acknowledge-conflict messages from the home logic to the I/O hub")
NHM_EVENT(qhl_frc_ack_cnflts_remote, 0x33, 0x02, WSM, "",
	  "Force-acknowledge-conflict messages from the home logic to the other socket")
NHM_EVENT(qhl_frc_ack_cnflts_local, 0x33, 0x04, BOTH, "",
	  "Force-acknowledge-conflict messages from the home logic to this socket")
NHM_EVENT(qhl_frc_ack_cnflts_any, 0x33, 0x07, WSM, "",
	  "Force-acknowledge-conflict messages from the home logic to any agent")
NHM_EVENT(qhl_sleeps_ioh_order, 0x34, 0x01, WSM, "",
	  "Home logic requests put to sleep by an I/O hub write-after-read conflict")
NHM_EVENT(qhl_sleeps_remote_order, 0x34, 0x02, WSM, "",
	  "Home logic requests put to sleep by a remote write-after-read conflict")
NHM_EVENT(qhl_sleeps_local_order, 0x34, 0x04, WSM, "",
	  "Home logic requests put to sleep by a local write-after-read conflict")
NHM_EVENT(qhl_sleeps_ioh_conflict, 0x34, 0x08, WSM, "",
	  "Home logic requests put to sleep by an I/O hub address conflict")
NHM_EVENT(qhl_sleeps_remote_conflict, 0x34, 0x10, WSM, "",
	  "Home logic requests put to sleep by a remote address conflict")
NHM_EVENT(qhl_sleeps_local_conflict, 0x34, 0x20, WSM, "",
	  "Home logic requests put to sleep by a local address conflict")

/* Address and opcode match */
NHM_EVENT(addr_opcode_match_ioh, 0x35, 0x01, BOTH, "",
	  "Messages from the I/O hub chosen by the match, addr and opcode terms")
NHM_EVENT(addr_opcode_match_ioh_rspfwdi, 0x35, 0x01, BOTH, ",match=2,opcode=0x19",
	  "RspFwdI snoop responses (forwarded, invalidated) from the I/O hub")
NHM_EVENT(addr_opcode_match_ioh_rspfwds, 0x35, 0x01, BOTH, ",match=2,opcode=0x1a",
	  "RspFwdS snoop responses (forwarded, now shared) from the I/O hub")
NHM_EVENT(addr_opcode_match_ioh_rspiwb, 0x35, 0x01, BOTH, ",match=2,opcode=0x1d",
	  "RspIWb snoop responses (written back, invalidated) from the I/O hub")
NHM_EVENT(addr_opcode_match_remote, 0x35, 0x02, BOTH, "",
	  "Messages from the other socket chosen by the match, addr and opcode terms")
NHM_EVENT(addr_opcode_match_remote_rspfwdi, 0x35, 0x02, BOTH, ",match=2,opcode=0x19",
	  "RspFwdI snoop responses (forwarded, invalidated) from the other socket")
NHM_EVENT(addr_opcode_match_remote_rspfwds, 0x35, 0x02, BOTH, ",match=2,opcode=0x1a",
	  "RspFwdS snoop responses (forwarded, now shared) from the other socket")
NHM_EVENT(addr_opcode_match_remote_rspiwb, 0x35, 0x02, BOTH, ",match=2,opcode=0x1d",
	  "RspIWb snoop responses (written back, invalidated) from the other socket")
NHM_EVENT(addr_opcode_match_local, 0x35, 0x04, BOTH, "",
	  "Messages from this socket chosen by the match, addr and opcode terms")
NHM_EVENT(addr_opcode_match_local_rspfwdi, 0x35, 0x04, BOTH, ",match=2,opcode=0x19",
	  "RspFwdI snoop responses (forwarded, invalidated) from this socket")
NHM_EVENT(addr_opcode_match_local_rspfwds, 0x35, 0x04, BOTH, ",match=2,opcode=0x1a",
	  "RspFwdS snoop responses (forwarded, now shared) from this socket")
NHM_EVENT(addr_opcode_match_local_rspiwb, 0x35, 0x04, BOTH, ",match=2,opcode=0x1d",
	  "RspIWb snoop responses (written back, invalidated) from this socket")

/* QuickPath links */
NHM_EVENT(qpi_tx_stalled_single_flit_home_link_0, 0x40, 0x01, BOTH, "",
	  "Cycles in which outbound QPI link 0 lacks credit for home packets")
NHM_EVENT(qpi_tx_stalled_single_flit_snoop_link_0, 0x40, 0x02, BOTH, "",
	  "Cycles in which outbound QPI link 0 lacks credit for snoop packets")
NHM_EVENT(qpi_tx_stalled_single_flit_ndr_link_0, 0x40, 0x04, BOTH, "",
	  "Cycles in which outbound QPI link 0 lacks credit for non-data response packets")
NHM_EVENT(qpi_tx_stalled_single_flit_link_0, 0x40, 0x07, BOTH, "",
	  "Cycles in which outbound QPI link 0 lacks credit for single-flit packets")
NHM_EVENT(qpi_tx_stalled_single_flit_home_link_1, 0x40, 0x08, BOTH, "",
	  "Cycles in which outbound QPI link 1 lacks credit for home packets")
NHM_EVENT(qpi_tx_stalled_single_flit_snoop_link_1, 0x40, 0x10, BOTH, "",
	  "Cycles in which outbound QPI link 1 lacks credit for snoop packets")
NHM_EVENT(qpi_tx_stalled_single_flit_ndr_link_1, 0x40, 0x20, BOTH, "",
	  "Cycles in which outbound QPI link 1 lacks credit for non-data response packets")
NHM_EVENT(qpi_tx_stalled_single_flit_link_1, 0x40, 0x38, BOTH, "",
	  "Cycles in which outbound QPI link 1 lacks credit for single-flit packets")
NHM_EVENT(qpi_tx_stalled_multi_flit_drs_link_0, 0x41, 0x01, BOTH, "",
	  "Cycles in which outbound QPI link 0 lacks credit for data response packets")
NHM_EVENT(qpi_tx_stalled_multi_flit_ncb_link_0, 0x41, 0x02, BOTH, "",
	  "Cycles in which outbound QPI link 0 lacks credit for non-coherent bypass packets")
NHM_EVENT(qpi_tx_stalled_multi_flit_ncs_link_0, 0x41, 0x04, BOTH, "",
	  "Cycles in which outbound QPI link 0 lacks credit for non-coherent standard packets")
NHM_EVENT(qpi_tx_stalled_multi_flit_link_0, 0x41, 0x07, BOTH, "",
	  "Cycles in which outbound QPI link 0 lacks credit for multi-flit packets")
NHM_EVENT(qpi_tx_stalled_multi_flit_drs_link_1, 0x41, 0x08, BOTH, "",
	  "Cycles in which outbound QPI link 1 lacks credit for data response packets")
NHM_EVENT(qpi_tx_stalled_multi_flit_ncb_link_1, 0x41, 0x10, BOTH, "",
	  "Cycles in which outbound QPI link 1 lacks credit for non-coherent bypass packets")
NHM_EVENT(qpi_tx_stalled_multi_flit_ncs_link_1, 0x41, 0x20, BOTH, "",
	  "Cycles in which outbound QPI link 1 lacks credit for non-coherent standard packets")
NHM_EVENT(qpi_tx_stalled_multi_flit_link_1, 0x41, 0x38, BOTH, "",
	  "Cycles in which outbound QPI link 1 lacks credit for multi-flit packets")
NHM_EVENT(qpi_tx_header_full_link_0, 0x42, 0x01, WSM, "",
	  "Cycles with the header buffer of outbound QPI link 0 full")
NHM_EVENT(qpi_tx_header_busy_link_0, 0x42, 0x02, BOTH, "",
	  "Cycles with the header buffer of outbound QPI link 0 in use")
NHM_EVENT(qpi_tx_header_full_link_1, 0x42, 0x04, WSM, "",
	  "Cycles with the header buffer of outbound QPI link 1 full")
NHM_EVENT(qpi_tx_header_busy_link_1, 0x42, 0x08, BOTH, "",
	  "Cycles with the header buffer of outbound QPI link 1 in use")
NHM_EVENT(qpi_rx_no_ppt_credit_stalls_link_0, 0x43, 0x01, BOTH, "",
	  "Cycles in which snoops arriving on QPI link 0 wait for a peer probe tracker entry")
NHM_EVENT(qpi_rx_no_ppt_credit_stalls_link_1, 0x43, 0x02, BOTH, "",
	  "Cycles in which snoops arriving on QPI link 1 wait for a peer probe tracker entry")

/* DRAM commands */
NHM_EVENT(dram_open_ch0, 0x60, 0x01, BOTH, "",
	  "DRAM pages opened on channel 0")
NHM_EVENT(dram_open_ch1, 0x60, 0x02, BOTH, "",
	  "DRAM pages opened on channel 1")
NHM_EVENT(dram_open_ch2, 0x60, 0x04, BOTH, "",
	  "DRAM pages opened on channel 2")
NHM_EVENT(dram_page_close_ch0, 0x61, 0x01, BOTH, "",
	  "DRAM pages closed by the idle timer on channel 0")
NHM_EVENT(dram_page_close_ch1, 0x61, 0x02, BOTH, "",
	  "DRAM pages closed by the idle timer on channel 1")
NHM_EVENT(dram_page_close_ch2, 0x61, 0x04, BOTH, "",
	  "DRAM pages closed by the idle timer on channel 2")
NHM_EVENT(dram_page_miss_ch0, 0x62, 0x01, BOTH, "",
	  "DRAM pages closed on channel 0 to open another page of the same bank")
NHM_EVENT(dram_page_miss_ch1, 0x62, 0x02, BOTH, "",
	  "DRAM pages closed on channel 1 to open another page of the same bank")
NHM_EVENT(dram_page_miss_ch2, 0x62, 0x04, BOTH, "",
	  "DRAM pages closed on channel 2 to open another page of the same bank")
NHM_EVENT(dram_read_cas_ch0, 0x63, 0x01, BOTH, "",
	  "DRAM read commands (CAS) on channel 0")
NHM_EVENT(dram_read_cas_autopre_ch0, 0x63, 0x02, BOTH, "",
	  "DRAM read commands (CAS) with auto-precharge on channel 0")
NHM_EVENT(dram_read_cas_ch1, 0x63, 0x04, BOTH, "",
	  "DRAM read commands (CAS) on channel 1")
NHM_EVENT(dram_read_cas_autopre_ch1, 0x63, 0x08, BOTH, "",
	  "DRAM read commands (CAS) with auto-precharge on channel 1")
NHM_EVENT(dram_read_cas_ch2, 0x63, 0x10, BOTH, "",
	  "DRAM read commands (CAS) on channel 2")
NHM_EVENT(dram_read_cas_autopre_ch2, 0x63, 0x20, BOTH, "",
	  "DRAM read commands (CAS) with auto-precharge on channel 2")
NHM_EVENT(dram_write_cas_ch0, 0x64, 0x01, BOTH, "",
	  "DRAM write commands (CAS) on channel 0")
NHM_EVENT(dram_write_cas_autopre_ch0, 0x64, 0x02, BOTH, "",
	  "DRAM write commands (CAS) with auto-precharge on channel 0")
NHM_EVENT(dram_write_cas_ch1, 0x64, 0x04, BOTH, "",
	  "DRAM write commands (CAS) on channel 1")
NHM_EVENT(dram_write_cas_autopre_ch1, 0x64, 0x08, BOTH, "",
	  "DRAM write commands (CAS) with auto-precharge on channel 1")
NHM_EVENT(dram_write_cas_ch2, 0x64, 0x10, BOTH, "",
	  "DRAM write commands (CAS) on channel 2")
NHM_EVENT(dram_write_cas_autopre_ch2, 0x64, 0x20, BOTH, "",
	  "DRAM write commands (CAS) with auto-precharge on channel 2")
NHM_EVENT(dram_refresh_ch0, 0x65, 0x01, BOTH, "",
	  "DRAM refresh commands on channel 0")
NHM_EVENT(dram_refresh_ch1, 0x65, 0x02, BOTH, "",
	  "DRAM refresh commands on channel 1")
NHM_EVENT(dram_refresh_ch2, 0x65, 0x04, BOTH, "",
	  "DRAM refresh commands on channel 2")
NHM_EVENT(dram_pre_all_ch0, 0x66, 0x01, BOTH, "",
	  "DRAM commands that close every page of a rank on channel 0")
NHM_EVENT(dram_pre_all_ch1, 0x66, 0x02, BOTH, "",
	  "DRAM commands that close every page of a rank on channel 1")
NHM_EVENT(dram_pre_all_ch2, 0x66, 0x04, BOTH, "",
	  "DRAM commands that close every page of a rank on channel 2")
NHM_EVENT(dram_thermal_throttled, 0x67, 0x01, WSM, "",
	  "Cycles with DRAM throttled because it is too hot")

/* Power and temperature */
NHM_EVENT(thermal_throttling_temp_core_0, 0x80, 0x01, WSM, "",
	  "Cycles with core 0 above its throttling temperature")
NHM_EVENT(thermal_throttling_temp_core_1, 0x80, 0x02, WSM, "",
	  "Cycles with core 1 above its throttling temperature")
NHM_EVENT(thermal_throttling_temp_core_2, 0x80, 0x04, WSM, "",
	  "Cycles with core 2 above its throttling temperature")
NHM_EVENT(thermal_throttling_temp_core_3, 0x80, 0x08, WSM, "",
	  "Cycles with core 3 above its throttling temperature")
NHM_EVENT(thermal_throttled_temp_core_0, 0x81, 0x01, WSM, "",
	  "Cycles with core 0 throttled because it is too hot")
NHM_EVENT(thermal_throttled_temp_core_1, 0x81, 0x02, WSM, "",
	  "Cycles with core 1 throttled because it is too hot")
NHM_EVENT(thermal_throttled_temp_core_2, 0x81, 0x04, WSM, "",
	  "Cycles with core 2 throttled because it is too hot")
NHM_EVENT(thermal_throttled_temp_core_3, 0x81, 0x08, WSM, "",
	  "Cycles with core 3 throttled because it is too hot")
NHM_EVENT(prochot_assertion, 0x82, 0x01, WSM, "",
	  "Assertions of PROCHOT, the signal that the processor is too hot")
NHM_EVENT(thermal_throttling_prochot_core_0, 0x83, 0x01, WSM, "",
	  "Cycles with core 0 in a low-power state because of PROCHOT")
NHM_EVENT(thermal_throttling_prochot_core_1, 0x83, 0x02, WSM, "",
	  "Cycles with core 1 in a low-power state because of PROCHOT")
NHM_EVENT(thermal_throttling_prochot_core_2, 0x83, 0x04, WSM, "",
	  "Cycles with core 2 in a low-power state because of PROCHOT")
NHM_EVENT(thermal_throttling_prochot_core_3, 0x83, 0x08, WSM, "",
	  "Cycles with core 3 in a low-power state because of PROCHOT")
NHM_EVENT(turbo_mode_core_0, 0x84, 0x01, WSM, "",
	  "Cycles with core 0 in turbo mode")
NHM_EVENT(turbo_mode_core_1, 0x84, 0x02, WSM, "",
	  "Cycles with core 1 in turbo mode")
NHM_EVENT(turbo_mode_core_2, 0x84, 0x04, WSM, "",
	  "Cycles with core 2 in turbo mode")
NHM_EVENT(turbo_mode_core_3, 0x84, 0x08, WSM, "",
	  "Cycles with core 3 in turbo mode")
NHM_EVENT(cycles_unhalted_l3_fll_enable, 0x85, 0x02, WSM, "",
	  "Cycles with at least one core unhalted and every L3 way enabled")
NHM_EVENT(cycles_unhalted_l3_fll_disable, 0x86, 0x01, WSM, "",
	  "Cycles with at least one core unhalted and every L3 way disabled")

/* Names that the kernel's intel_uncore driver spells differently */
NHM_EVENT(qhl_request_ioh_reads, 0x20, 0x01, BOTH, "",
	  "The intel_uncore driver's name for qhl_requests_ioh_reads")
NHM_EVENT(qhl_request_ioh_writes, 0x20, 0x02, BOTH, "",
	  "The intel_uncore driver's name for qhl_requests_ioh_writes")
NHM_EVENT(qhl_request_remote_reads, 0x20, 0x04, BOTH, "",
	  "The intel_uncore driver's name for qhl_requests_remote_reads")
NHM_EVENT(qhl_request_remote_writes, 0x20, 0x08, BOTH, "",
	  "The intel_uncore driver's name for qhl_requests_remote_writes")
NHM_EVENT(qhl_request_local_reads, 0x20, 0x10, BOTH, "",
	  "The intel_uncore driver's name for qhl_requests_local_reads")
NHM_EVENT(qhl_request_local_writes, 0x20, 0x20, BOTH, "",
	  "The intel_uncore driver's name for qhl_requests_local_writes")
