# SPDX-License-Identifier: GPL-2.0
# mem --measure-peak has a thread on each CPU.
OWN_LIBS += -pthread
