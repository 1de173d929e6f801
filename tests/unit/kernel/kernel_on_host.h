/* SPDX-License-Identifier: GPL-2.0 */
/* As much of the kernel's headers as the module's pure parts need, for one CPU. */
#ifndef KERNEL_ON_HOST_H
#define KERNEL_ON_HOST_H

#include <ctype.h>
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef uint8_t u8;
typedef uint32_t u32;
typedef int32_t s32;
typedef unsigned long long u64;
typedef long long s64;

#define KBUILD_MODNAME		"test"
#define PAGE_SIZE		4096
#define NSEC_PER_SEC		1000000000ULL
#define GFP_KERNEL		0
#define __percpu

#define unlikely(condition)	(condition)
#define pr_debug(...)		((void)0)
#define READ_ONCE(place)	(place)
#define WRITE_ONCE(place, to)	((place) = (to))
#define BIT_ULL(n)		(1ULL << (n))
#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#define DIV_ROUND_UP(a, b)	(((a) + (b) - 1) / (b))
#define min(a, b)		((a) < (b) ? (a) : (b))
#define max(a, b)		((a) > (b) ? (a) : (b))
#define max_t(type, a, b)	max((type)(a), (type)(b))
#define clamp(value, low, high)	min(max(value, low), high)
#define div64_u64(a, b)		((u64)(a) / (b))
#define mul_u64_u64_div_u64(a, b, c)	((u64)((__uint128_t)(a) * (b) / (c)))
#define check_add_overflow	__builtin_add_overflow
#define struct_size(p, member, n)	(sizeof(*(p)) + (n) * sizeof(*(p)->member))
#define local_clock()		0

#define ERR_PTR(error)		((void *)(long)(error))
#define PTR_ERR(pointer)	((long)(pointer))
#define IS_ERR(pointer)		((unsigned long)(pointer) > -4096UL)

#define kzalloc(size, flags)		((void)(flags), calloc(1, size))
#define krealloc(old, size, flags)	((void)(flags), realloc(old, size))
#define kstrdup(text, flags)		((void)(flags), strdup(text))
#define kmemdup(old, size, flags)	memcpy(kzalloc(size, flags), old, size)
#define kfree				free

#define alloc_percpu(type)		((type *)calloc(1, sizeof(type)))
#define free_percpu			free
#define per_cpu_ptr(pointer, cpu)	((pointer) + (cpu))
#define for_each_possible_cpu(cpu)	for (cpu = 0; cpu < 1; cpu++)
#define __this_cpu_add(place, n)		((place) += (n))
#define __this_cpu_sub(place, n)		((place) -= (n))

typedef int atomic_t;
typedef s64 atomic64_t;

#define atomic_read(place)		(*(place))
#define atomic_set(place, to)		(*(place) = (to))
#define atomic_xchg(place, to)		__sync_lock_test_and_set(place, to)
#define atomic_cmpxchg			__sync_val_compare_and_swap
#define atomic64_read			atomic_read
#define atomic64_set			atomic_set
#define atomic64_sub_return(n, place)	(*(place) -= (n))
#define atomic64_try_cmpxchg(place, old, to)	__sync_bool_compare_and_swap(place, *(old), to)

#define sysfs_emit_at(page, at, ...)	snprintf((page) + (at), PAGE_SIZE - (at), __VA_ARGS__)
#define sysfs_emit(page, ...)		sysfs_emit_at(page, 0, __VA_ARGS__)
#define strstarts(text, start)		(!strncmp(text, start, strlen(start)))
#define skip_spaces(text)		((text) + strspn(text, " \t\n"))
#define strscpy(to, from, size)		(snprintf(to, size, "%s", from) < (int)(size) ? 0 : -E2BIG)

static inline char *strim(char *text)
{
	for (size_t end = strlen(text); end && isspace(text[end - 1]); end--)
		text[end - 1] = 0;
	return skip_spaces(text);
}

static inline int parse_number(const char *text, int base, bool is_signed, __int128_t *number)
{
	bool negative = is_signed && *text == '-';
	char *end;

	if (!isxdigit(text[negative]))
		return -EINVAL;
	errno = 0;
	*number = strtoull(text + negative, &end, base);
	if (negative)
		*number = -*number;
	return *end ? -EINVAL : -errno;
}

#define kstrto(text, base, result, is_signed) ({				\
	__int128_t number__ = 0;						\
	parse_number(text, base, is_signed, &number__) ?:			\
	__builtin_add_overflow(number__, 0, result) ? -ERANGE : 0;		\
})
#define kstrtos32(text, base, result)	kstrto(text, base, result, true)
#define kstrtoint			kstrtos32
#define kstrtou32(text, base, result)	kstrto(text, base, result, false)
#define kstrtou64			kstrtou32
#define kstrtouint			kstrtou32

#endif
