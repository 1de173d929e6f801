// SPDX-License-Identifier: GPL-2.0
/* nhm_scope ends its pass however the block is left, and does nothing without a session. */
#include <nhm-uncore.h>

int main()
{
	nhm_session *session = nhm_open_process("page-faults:u", nullptr, nullptr);
	nhm_scope unmeasured(nullptr, "nothing");

	for (int i = 0; i < 2; i++) {
		try {
			nhm_scope pass(session, "thrown");

			if (i)
				throw i;
		} catch (int) {
		}
	}
	int ret = nhm_write(session, stdout, "json");

	nhm_close(session);
	return ret;
}
