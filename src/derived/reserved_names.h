/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Names that perf would not read as a metric in derived/NAME/. Define
 * DERIVED_RESERVED(name) and include this list, in the kernel or in a tool.
 * Also reserved, by pattern: op_*, addN, subN, and r with hex digits.
 */

/* perf's own terms */
DERIVED_RESERVED("branch_type")
DERIVED_RESERVED("config")
DERIVED_RESERVED("config1")
DERIVED_RESERVED("config2")
DERIVED_RESERVED("config3")
DERIVED_RESERVED("config4")
DERIVED_RESERVED("cpu")
DERIVED_RESERVED("freq")
DERIVED_RESERVED("inherit")
DERIVED_RESERVED("name")
DERIVED_RESERVED("nr")
DERIVED_RESERVED("overwrite")
DERIVED_RESERVED("percore")
DERIVED_RESERVED("period")
DERIVED_RESERVED("time")

/* perf's generic events and caches */
DERIVED_RESERVED("bpc")
DERIVED_RESERVED("bpu")
DERIVED_RESERVED("branch")
DERIVED_RESERVED("branches")
DERIVED_RESERVED("btb")
DERIVED_RESERVED("cs")
DERIVED_RESERVED("cycles")
DERIVED_RESERVED("dtlb")
DERIVED_RESERVED("dummy")
DERIVED_RESERVED("duration_time")
DERIVED_RESERVED("faults")
DERIVED_RESERVED("instructions")
DERIVED_RESERVED("itlb")
DERIVED_RESERVED("l1d")
DERIVED_RESERVED("l1i")
DERIVED_RESERVED("l2")
DERIVED_RESERVED("llc")
DERIVED_RESERVED("migrations")
DERIVED_RESERVED("node")
DERIVED_RESERVED("system_time")
DERIVED_RESERVED("user_time")

/* our format terms */
DERIVED_RESERVED("event")
DERIVED_RESERVED("metric")
DERIVED_RESERVED("operand")
DERIVED_RESERVED("pmu")
DERIVED_RESERVED("signed")
